/* The broad phase: finds the colliders near a box without looking at the others. Its answers do not
 * depend on the shape of its trees, so the trees may depend on earlier steps and are not saved. */
#ifndef FFX_BODIES_BROAD_PHASE_H
#define FFX_BODIES_BROAD_PHASE_H

#include "geometry/bvh/bvh.h"

struct ffx_colliders;

/* When zeroed, or after a collider is added or removed, the broad phase is not `ready`, and queries
 * visit every collider. */
typedef struct ffx_broad_phase {
    ffx_box *boxes; /* Per collider: contains its last_sweep.bounds and its step_bounds. */
    /* Colliders at rest, kept from step to step. One that has since moved leaves a stale leaf. */
    ffx_bvh static_tree;
    /* The other colliders, except half-spaces. Built for each step, refitted for each substep. */
    ffx_bvh dynamic_tree;
    uint32_t *half_spaces;
    uint32_t half_space_count;
    bool ready;
} ffx_broad_phase;

/* Makes room for `count` colliders, so that steps allocate nothing. It keeps the contents. */
ffx_status ffx_broad_phase_reserve(ffx_context *context, ffx_broad_phase *broad, size_t count);
void ffx_broad_phase_free(ffx_broad_phase *broad);

/* Sorts the colliders into the trees, once their step is planned. */
void ffx_broad_phase_build(struct ffx_colliders *colliders);
/* Refits the dynamic tree to the moving colliders, once they are placed. */
void ffx_broad_phase_refit(struct ffx_colliders *colliders);

#endif
