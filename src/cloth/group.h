/* Cloths that advance together, in contact with colliders, themselves and each other.
 *
 * Time is cut four ways. The caller's step consists of intervals, such as the liquid's substeps,
 * each of which is either completed or undone. An interval consists of runs of at most 2 ms, for
 * each of which contacts are found once. A run consists of substeps, which hold those contacts.
 *
 * After ffx_cloth_group_clear, and ffx_cloth_group_add for each cloth, a step is either
 * ffx_cloth_group_step or
 *
 *     ffx_cloth_group_begin_step, or _begin_on_device; if it succeeds, the last line must follow
 *     for each interval:
 *         ffx_cloth_group_mark
 *         any number of ffx_cloth_group_advance and ffx_cloth_apply_impulse
 *         ffx_cloth_group_check
 *         after a failure, or to redo the interval: ffx_cloth_group_rewind
 *     ffx_cloth_group_end_step
 *
 * A group keeps nothing but memory from one step to the next. */
#ifndef FFX_CLOTH_GROUP_H
#define FFX_CLOTH_GROUP_H

#include "cloth/collision/collide.h"
#include "cloth/held/team.h"
#include "core/substeps.h"

/* Cloths that are stepped together. A zeroed struct is an empty group. */
typedef struct ffx_cloth_group {
    const struct ffx_cloth_passes *passes; /* The CPU's or the device's, for this step. */
    ffx_cloth_run run;                     /* The members, and the arrays of the current run. */
    double time, marked_time;              /* Seconds into the step: now, and at the last mark. */
    bool is_rushed, was_rushed; /* The last runs needed impact zones: now, and at the last mark. */
    ffx_substeps progress;      /* The intervals of ffx_cloth_group_step. */

    ffx_cloth_collisions collisions;      /* For the CPU's passes. */
    ffx_cloth_team team;                  /* For the CPU's passes. */
    struct ffx_vertex_mark *vertex_marks; /* For the CPU's passes. */
    struct ffx_gpu_cloths *device;        /* For the device's passes; NULL until they run. */
} ffx_cloth_group;

void ffx_cloth_group_clear(ffx_cloth_group *group, ffx_context *context);
ffx_status ffx_cloth_group_add(ffx_cloth_group *group, ffx_cloth *cloth);
/* Allocates for a step, on the device if the context has one. Crumpled cloth may need more. */
ffx_status ffx_cloth_group_reserve(ffx_cloth_group *group);
void ffx_cloth_group_free(ffx_cloth_group *group);

/* Writes the members' vertices at rest, with the cloths side by side. A tree that is built on these
 * does not depend on the simulation's past, and keeps neighbours together. */
void ffx_cloth_group_spread_out(const ffx_cloth_group *group, ffx_vec4 *positions);

/* Takes a whole step without outside forces or surroundings, on the context's device if it has one,
 * and reports progress. After a failure the cloths are at the end of the last whole interval. */
ffx_status ffx_cloth_group_step_awake(ffx_cloth_group *group, double dt);
/* The same, unless the cloths sleep through the step. */
ffx_status ffx_cloth_group_step(ffx_cloth_group *group, double dt);

/* Begins a step of `dt` seconds on the CPU, even in a context with a device, and marks. */
ffx_status ffx_cloth_group_begin_step(ffx_cloth_group *group, double dt);
/* Begins a step on the context's device, which stays entered until ffx_cloth_group_end_step. */
ffx_status ffx_cloth_group_begin_on_device(ffx_cloth_group *group, double dt);

/* Remembers the state that ffx_cloth_group_rewind returns to. */
void ffx_cloth_group_mark(ffx_cloth_group *group);
void ffx_cloth_group_rewind(ffx_cloth_group *group);

/* Advances by `dt` seconds. `force` has newtons for the vertices of all cloths in turn: an array of
 * ffx_vec3 on the CPU, or an ffx_buffer of ffx_vec4 on the device. `force` and `around` may be
 * NULL. After a failure the state is undefined until a rewind. */
ffx_status ffx_cloth_group_advance(ffx_cloth_group *group, double dt, const void *force,
                                   const ffx_surroundings *around);

/* Reports the device's failures since the mark, because the host does not wait for it while
 * advancing. Sets `*redo` if a buffer was too small, and has now grown. */
ffx_status ffx_cloth_group_check(ffx_cloth_group *group, bool *redo);

ffx_status ffx_cloth_group_end_step(ffx_cloth_group *group);

/* The passes that the CPU and the device each implement. group.c says in which order they run. */
typedef struct ffx_cloth_passes {
    ffx_status (*reserve)(ffx_cloth_group *group);
    /* Allocates, moves the members' state to the CPU or the device, and stops pins that have
     * arrived. */
    ffx_status (*begin_step)(ffx_cloth_group *group);
    /* `mark` saves the vertices, and `rewind` restores them. */
    void (*mark)(ffx_cloth_group *group);
    void (*rewind)(ffx_cloth_group *group);
    /* The three parts of a run. `around` may be NULL, and its time is that of the run's start. */
    ffx_status (*find_contacts)(ffx_cloth_group *group, const ffx_surroundings *around);
    ffx_status (*take_substeps)(ffx_cloth_group *group, const void *force);
    ffx_status (*correct)(ffx_cloth_group *group, const ffx_surroundings *around);
    /* Implements ffx_cloth_group_check. NULL if the parts of a run report their own failures;
     * `take_substeps` then undoes a failed run of a single cloth. */
    ffx_status (*check)(ffx_cloth_group *group, bool *redo);
    /* Completes the members' stats and the impulse on their pins. */
    ffx_status (*end_step)(ffx_cloth_group *group);
} ffx_cloth_passes;

extern const ffx_cloth_passes ffx_cloth_cpu_passes, ffx_cloth_device_passes;

/* Whether any member has something to collide with or is tied to something. */
bool ffx_cloth_group_may_have_contacts(const ffx_cloth_group *group,
                                       const ffx_surroundings *around);

#endif
