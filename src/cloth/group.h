/* Cloths that advance together, in contact with shapes, themselves and each other. One step is
 *
 *     ffx_cloth_group_clear(group), and ffx_cloth_group_add for each cloth
 *     ffx_cloth_group_begin_step(group, dt);
 *     any number of ffx_cloth_group_advance
 *     ffx_cloth_group_end_step(group);      after a failure too
 *
 * between each cloth's own ffx_cloth_begin_step and ffx_cloth_end_step. Nothing but memory is kept
 * from one step for the next. */
#ifndef FFX_CLOTH_GROUP_H
#define FFX_CLOTH_GROUP_H

#include "cloth/self_collision/search.h"
#include "cloth/collision/obstacles.h"
#include "cloth/self_collision/zones.h"
#include "core/substeps.h"

/* Seconds: the longest run after one without contact, with contact, and with a deep one. */
#define FFX_FREE_RUN 0.002
#define FFX_CONTACT_RUN 0.001
#define FFX_DEEP_CONTACT_RUN 0.0005

/* What the cloths meet besides their own colliders. */
typedef struct ffx_surroundings {
    ffx_box room;
    ffx_colliders *colliders; /* May be NULL. */
    double elapsed;           /* Seconds of their legs that have passed. */
} ffx_surroundings;

/* What a failure must put back, of a vertex and of a cloth. */
typedef struct ffx_vertex_mark {
    ffx_vec3 position, velocity;
    double time_left; /* Of a pin's glide. */
} ffx_vertex_mark;

typedef struct ffx_member_mark {
    double advanced;
    uint32_t substeps;
    bool pins_move;
} ffx_member_mark;

/* Zeroed, it is empty. */
typedef struct ffx_cloth_group {
    ffx_cloth_run run;
    ffx_self_collision self_collision;
    ffx_zone *zones;
    ffx_plane_cache *plane_caches; /* For each cloth in turn, its own colliders and then the others. */
    size_t plane_cache_count;
    uint64_t run_number; /* A rewind skips one, which voids the obstacles' probes. */
    double time;         /* Seconds into the step. */
    double longest_run;  /* Seconds, for the next one. */
    ffx_substeps progress;
    ffx_vertex_mark *vertex_marks;
    ffx_member_mark *member_marks;
    double marked_time;
    struct ffx_gpu_cloths *device; /* NULL until it runs on one. */
} ffx_cloth_group;

void ffx_cloth_group_clear(ffx_cloth_group *group, ffx_context *context);
ffx_status ffx_cloth_group_add(ffx_cloth_group *group, ffx_cloth *cloth);
/* Writes the members' vertices at rest, with the cloths side by side. A tree that is shaped on
 * these has no history, and its neighbours stay neighbours. */
void ffx_cloth_group_spread_out(const ffx_cloth_group *group, ffx_cloth_vector *positions);
/* Both for the cloth's own group. */
ffx_status ffx_cloth_group_single_out(ffx_cloth *cloth);
/* It takes the cloths from their device, if they have one. */
ffx_status ffx_cloth_group_begin_step(ffx_cloth_group *group, double dt);
/* All three for the cloth's own group. With a `dt` of 0 it only sets memory aside. */
ffx_status ffx_cloth_group_begin_alone(ffx_cloth *cloth, double dt);

/* `force` is NULL, or has newtons for the vertices of all cloths in turn. `around` may be NULL. */
ffx_status ffx_cloth_group_advance(ffx_cloth_group *group, double dt, const ffx_vec3 *force,
                                   const ffx_surroundings *around);
/* Advances through the whole step without force or surroundings, and reports progress. */
ffx_status ffx_cloth_group_advance_alone(ffx_cloth_group *group, double dt);

/* A failed advance may stop anywhere. These return the cloths to where the substep began. */
void ffx_cloth_group_mark(ffx_cloth_group *group);
void ffx_cloth_group_return_to_mark(ffx_cloth_group *group);

/* The schedule, which the device follows too. */
ffx_status ffx_cloth_group_open_step(ffx_cloth_group *group, double dt);
/* Moves the cloths' own colliders on by `dt` seconds. */
void ffx_cloth_group_place_colliders(ffx_cloth_group *group, double dt);
/* The run that follows `done` of `dt` seconds. */
ffx_interval ffx_cloth_group_next_run(const ffx_cloth_group *group, double done, double dt);
/* Sets `longest_run` from whether there was contact, and from ffx_contacts_deepest. */
void ffx_cloth_group_choose_run_length(ffx_cloth_group *group, bool touching, float deepest);
/* Tells it that the cloths were put back to where they were `time` seconds into the step. */
void ffx_cloth_group_rewind(ffx_cloth_group *group, double time);

void ffx_cloth_group_end_step(ffx_cloth_group *group);
void ffx_cloth_group_free(ffx_cloth_group *group);

#endif
