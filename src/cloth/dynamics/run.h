/* One cloth's run: pins, loads, and the substeps over its constraints. */
#ifndef FFX_CLOTH_DYNAMICS_RUN_H
#define FFX_CLOTH_DYNAMICS_RUN_H

#include "cloth/cloth.h"
#include "cloth/held/rows.h"

/* How a run is cut into substeps. */
typedef struct ffx_substep_plan {
    double duration; /* Of the run, in seconds. */
    uint32_t count;
    float length; /* Of each substep, in seconds. */
    ffx_limit_share limit;
    float warm_start_scale; /* Scales the springs' warm start in the first substep. */
    bool bears_loads;
} ffx_substep_plan;

/* Whether a body has stiffened the strain limit so far that moving a vertex by a hair, to correct a
 * contact, would whip the cloth. Only the substeps then keep the contacts, in shorter runs. */
bool ffx_cloth_is_taut(const ffx_cloth *cloth);
/* After vertices have been moved all the same: keeps a taut cloth's limit soft for the next run,
 * after which its knee is at the strain that they have made. */
void ffx_cloth_slacken(ffx_cloth *cloth);
/* In seconds, for the present load. */
double ffx_cloth_longest_run(const ffx_cloth *cloth);
/* How many substeps the cloth needs for `duration` seconds. `bears_loads` says that a liquid or
 * another cloth may press on it. */
uint32_t ffx_cloth_count_substeps(const ffx_cloth *cloth, double duration, bool bears_loads);
/* Sets overstrain and knee_shift, after the greatest strain beyond the limit has gone from `first`
 * to `last` in `seconds`. */
void ffx_cloth_expect_overstrain(ffx_cloth *cloth, bool bears_loads, float first, float last,
                                 double seconds);
/* `count` is at least what the cloth needs. */
ffx_substep_plan ffx_cloth_plan_substeps(const ffx_cloth *cloth, double duration, bool bears_loads,
                                         uint32_t count);

/* For how many substeps bending is held. */
static inline uint32_t ffx_cloth_bend_every(const ffx_cloth *cloth, ffx_substep_plan plan)
{
    return (uint32_t)fmax(fmin(cloth->bending.longest_hold / plan.length, plan.count), 1);
}

/* A cloth's run on the CPU, as its loops see it. */
typedef struct ffx_substep_job {
    ffx_cloth *cloth;
    ffx_substep_plan plan;
    ffx_held_rows *rows; /* The contacts that its vertices have alone. */
    bool falls_freely;   /* Nothing in the group has a contact. */

    /* The rest is set by ffx_cloth_begin_substeps. */
    size_t work; /* For the parallel loops. */
    ffx_vec3 origin;
    ffx_blocks chunks; /* Of packed vertices, each with a partial sum of the pins' impulse. */
    ffx_spring_sweep sweep;
    uint32_t bend_every;    /* Substeps for which bending is held. */
    uint32_t substep;       /* From 0. */
    float overstrain;       /* The greatest strain beyond the limit at the start of this substep. */
    float first_overstrain; /* And of the first. */
} ffx_substep_job;

/* Puts the cloth back to where ffx_cloth_find_loads found it. */
void ffx_cloth_undo_run(ffx_cloth *cloth);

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
 * having only if it gets 1024 vertices and a tile of each phase. */
static inline size_t ffx_cloth_loop_work(const ffx_cloth *cloth)
{
    const size_t threads =
        min_z(cloth->vertex_count / 1024, cloth->springs.tile_count / cloth->springs.phase_count);
    return threads > 1 ? threads * FFX_WORK_A_THREAD : 0;
}

/* Fills cloth->load for a run of `duration` seconds, and saves positions and velocities. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_cloth_find_loads,
                          (ffx_cloth * cloth, const ffx_vec3 *force, float duration));

/* The stages of a run under cloth->load. The middle two alternate, once for each substep, and
 * contacts that share vertices are solved between them. The last returns whether the cloth is still
 * finite. None allocates. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_cloth_begin_substeps, (ffx_substep_job * job));
FFX_DECLARE_SIMD_FUNCTION(void, ffx_cloth_solve_fabric, (ffx_substep_job * job));
FFX_DECLARE_SIMD_FUNCTION(void, ffx_cloth_finish_substep, (ffx_substep_job * job));
FFX_DECLARE_SIMD_FUNCTION(bool, ffx_cloth_end_substeps, (const ffx_substep_job *job));

#endif
