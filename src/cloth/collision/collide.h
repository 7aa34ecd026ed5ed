/* The collisions of one run on the CPU, before and after its substeps. contact_device.h is the
 * device's counterpart. */
#ifndef FFX_CLOTH_COLLISION_COLLIDE_H
#define FFX_CLOTH_COLLISION_COLLIDE_H

#include "cloth/obstacles/obstacles.h"
#include "cloth/self_collision/resolve.h"

/* Scratch for collisions, and the caches that last from run to run. A zeroed struct is empty. */
typedef struct ffx_cloth_collisions {
    ffx_obstacle_search obstacles;
    ffx_self_collision search;
} ffx_cloth_collisions;

ffx_status ffx_cloth_collisions_begin_step(ffx_cloth_collisions *collisions,
                                           const ffx_cloth_run *run);
/* Drops what earlier runs found, once the vertices have been moved by other means. */
void ffx_cloth_collisions_forget(ffx_cloth_collisions *collisions);
void ffx_cloth_collisions_free(ffx_cloth_collisions *collisions);

/* Finds the contacts that the substeps are to hold, and which members touch others. `around` may be
 * NULL. */
ffx_status ffx_cloth_find_contacts(ffx_cloth_collisions *collisions, ffx_cloth_run *run,
                                   const ffx_surroundings *around);
/* Corrects the members' positions and velocities, where the substeps broke a contact or went where
 * none was foreseen. */
ffx_status ffx_cloth_correct_run(ffx_cloth_collisions *collisions, ffx_cloth_run *run,
                                 const ffx_surroundings *around);

#endif
