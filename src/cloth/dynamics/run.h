/* What the cloth's own files share. */
#ifndef FFX_CLOTH_DYNAMICS_RUN_H
#define FFX_CLOTH_DYNAMICS_RUN_H

#include "cloth/cloth.h"

/* Seconds. Default fabric takes about 20 ms to follow a wind of 15 m/s. */
#define FFX_CLOTH_LONGEST_RUN 0.002

static inline float ffx_cloth_inverse_mass(const ffx_cloth *cloth, size_t vertex)
{
    const float mass = cloth->mass[vertex];
    return cloth->pinned[vertex] || mass == 0 ? 0 : 1 / mass;
}

/* The `work` of a run's parallel loops. Each takes microseconds, so it is 0, for no threads, unless
 * two threads would each get tiles of their own and 2048 vertices. */
static inline size_t ffx_cloth_loop_work(const ffx_cloth *cloth)
{
    const bool has_tiles = cloth->springs.tile_count >= 2 * cloth->springs.phase_count;
    return has_tiles && cloth->vertex_count >= 4096 ? cloth->vertex_count : 0;
}

ffx_status ffx_cloth_read_config(ffx_cloth_config *config, const ffx_cloth_config *theirs);
/* For a checked config. A change of fabric needs the state on the host. */
void ffx_cloth_use_config(ffx_cloth *cloth, const ffx_cloth_config *config);

/* How a run is cut into substeps. */
typedef struct ffx_substep_plan {
    uint32_t count;
    float length;   /* Of each, in seconds. */
    float limit_scale; /* The share of its excess that the strain limit takes up in each. */
    float warm_start_scale;    /* Scales the warm start of the first. */
} ffx_substep_plan;

/* The schedule, which the device follows too. ffx_cloth_open_step is the part of
 * ffx_cloth_begin_step that needs no positions. */
void ffx_cloth_open_step(ffx_cloth *cloth);
ffx_status ffx_cloth_check_substep_count(const ffx_cloth *cloth, double dt);
ffx_substep_plan ffx_cloth_plan_substeps(const ffx_cloth *cloth, double duration);
void ffx_cloth_count_run(ffx_cloth *cloth, ffx_substep_plan plan, double duration);
/* The failure of a run that began `time` seconds into the step. */
ffx_status ffx_cloth_fail_unstable(double time, float substep);

/* Moves `reaction` into `pin_impulse`. */
void ffx_cloth_collect_reactions(ffx_cloth *cloth);

/* Finds each vertex's nearest pin. */
void ffx_cloth_find_tethers(ffx_cloth *cloth);

/* Gives the pins their velocities for a run of `duration` seconds; 0 only stops those that have
 * arrived. After the run, its time is taken off their glides. */
void ffx_cloth_update_pin_velocities(ffx_cloth *cloth, double duration);
void ffx_cloth_update_pin_velocity(ffx_cloth *cloth, size_t vertex, double duration);
void ffx_cloth_advance_pin_targets(ffx_cloth *cloth, double duration);

/* Fills cloth->load for a run of `duration` seconds, and saves positions and velocities. */
FFX_DECLARE_KERNEL(void, ffx_cloth_find_loads,
                   (ffx_cloth * cloth, const ffx_vec3 *force, float duration));

/* Takes a run's substeps under the springs and cloth->load. Returns whether the cloth is still
 * finite. */
FFX_DECLARE_KERNEL(bool, ffx_cloth_take_substeps, (ffx_cloth * cloth, ffx_substep_plan plan));

/* The two halves of bending, for a thread's share. All moments must be found before any is applied,
 * for `length` seconds, to the velocities. */
FFX_DECLARE_KERNEL(void, ffx_cloth_find_moments,
                   (const ffx_cloth *cloth, ffx_range range, ffx_range hinges));
FFX_DECLARE_KERNEL(void, ffx_cloth_apply_moments,
                   (const ffx_cloth *cloth, ffx_range range, float length));

typedef enum ffx_sweep_kind {
    FFX_SWEEP_XPBD,
    FFX_SWEEP_FORCES,
    FFX_SWEEP_LIMIT,
} ffx_sweep_kind;

/* What a sweep needs of the springs, the blocks and the substep. */
typedef struct ffx_spring_sweep {
    ffx_spring_batch *batches;
    const uint32_t *a, *b;
    const float *position, *old_velocity;
    float *velocity;
    float length, limit; /* The substep's seconds, and the strain limit. */
    float warm_start_scale;         /* Scales the warm start. */
    float limit_scale;      /* Scales the strain limit's impulses. */
    bool interleaved;
} ffx_spring_sweep;

/* The first two kinds return whether any of the groups has a spring beyond the strain limit. */
FFX_DECLARE_KERNEL(bool, ffx_cloth_sweep,
                   (const ffx_spring_sweep *sweep, ffx_range batches, ffx_sweep_kind kind));

#endif
