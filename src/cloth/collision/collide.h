/* Resolves the collisions of one run on the CPU. contact_device.h is the device's counterpart. */
#ifndef FFX_CLOTH_COLLISION_COLLIDE_H
#define FFX_CLOTH_COLLISION_COLLIDE_H

#include "cloth/collision/obstacles.h"
#include "cloth/self_collision/resolve.h"

/* What the cloths can hit besides their own colliders. */
typedef struct ffx_surroundings {
    ffx_box domain;           /* Its finite sides are walls. */
    ffx_colliders *colliders; /* May be NULL. */
    double elapsed;           /* Seconds of those colliders' last sweep that have passed. */
} ffx_surroundings;

/* Scratch for collisions, and the caches that last from run to run. A zeroed struct is empty. */
typedef struct ffx_cloth_collisions {
    ffx_self_collision search;
    /* For each cloth in turn: its own colliders, then the surroundings'. */
    ffx_plane_cache *caches;
    size_t cache_count;
    uint64_t run_number; /* Counts the runs. Skipping a number invalidates the plane caches. */
} ffx_cloth_collisions;

typedef struct ffx_collision_summary {
    bool in_contact;
    float deepest; /* Metres by which anything was pushed out of a wall or collider. */
} ffx_collision_summary;

ffx_status ffx_cloth_collisions_begin_step(ffx_cloth_collisions *collisions,
                                           const ffx_cloth_run *run);
/* Drops what earlier runs found, once the vertices have been moved by other means. */
void ffx_cloth_collisions_forget(ffx_cloth_collisions *collisions);
void ffx_cloth_collisions_free(ffx_cloth_collisions *collisions);

/* Corrects the members' positions and velocities, from the run's `start` and `motion`. `time` is
 * the run's part of the last sweep of the cloths' own colliders. `around` may be NULL. */
ffx_status ffx_cloth_collide(ffx_cloth_collisions *collisions, ffx_cloth_run *run,
                             ffx_time_span time, const ffx_surroundings *around,
                             ffx_collision_summary *summary);

#endif
