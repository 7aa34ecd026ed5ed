/* One cloth's run without collisions: pins, loads, and the substeps over its constraints. */
#ifndef FFX_CLOTH_DYNAMICS_RUN_H
#define FFX_CLOTH_DYNAMICS_RUN_H

#include "cloth/cloth.h"

/* How a run is cut into substeps. */
typedef struct ffx_substep_plan {
    double duration; /* Of the run, in seconds. */
    uint32_t count;
    float length;           /* Of each substep, in seconds. */
    float limit_scale;      /* The fraction of the excess length that the strain limit removes. */
    float warm_start_scale; /* Scales the springs' warm start in the first substep. */
} ffx_substep_plan;

ffx_substep_plan ffx_cloth_plan_substeps(const ffx_cloth *cloth, double duration);

/* Takes a run on the CPU, under gravity, the air and a steady `force` in newtons on each vertex (or
 * NULL). It does not allocate. If the cloth blows up, it undoes the run and fails. */
ffx_status ffx_cloth_integrate(ffx_cloth *cloth, ffx_substep_plan plan, const ffx_vec3 *force);

/* FFX_ERROR_UNSTABLE, for a run that began `time` seconds into the step. */
ffx_status ffx_cloth_fail_unstable(double time, float substep);

/* Moves `reaction` into `pin_impulse`. */
void ffx_cloth_collect_reactions(ffx_cloth *cloth);

/* Finds each vertex's nearest pin. */
void ffx_cloth_find_tethers(ffx_cloth *cloth);

/* Gives each pin the velocity that takes it towards its target in a run of `duration` seconds.
 * Before a step it is called with 0, to stop the pins that have arrived. */
void ffx_cloth_update_pin_velocities(ffx_cloth *cloth, double duration);
void ffx_cloth_update_pin_velocity(ffx_cloth *cloth, size_t vertex, double duration);
/* Counts down the pins' `time_left`, and snaps each pin that arrives to its target. */
void ffx_cloth_advance_pin_targets(ffx_cloth *cloth, double duration);

/* The `work` of a run's parallel loops. Each loop takes only microseconds, so a thread is worth
 * having only if it gets 2048 vertices and a tile of each phase. */
static inline size_t ffx_cloth_loop_work(const ffx_cloth *cloth)
{
    const size_t threads =
        min_z(cloth->vertex_count / 2048, cloth->springs.tile_count / cloth->springs.phase_count);
    return threads > 1 ? threads * FFX_WORK_A_THREAD : 0;
}

/* Fills cloth->load for a run of `duration` seconds, and saves positions and velocities. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_cloth_find_loads,
                          (ffx_cloth * cloth, const ffx_vec3 *force, float duration));

/* Takes a run's substeps under cloth->load. Returns whether the cloth is still finite. */
FFX_DECLARE_SIMD_FUNCTION(bool, ffx_cloth_take_substeps,
                          (ffx_cloth * cloth, ffx_substep_plan plan));

#endif
