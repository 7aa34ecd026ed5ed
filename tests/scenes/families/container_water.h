/* Families of water in the random containers. */
#ifndef TESTS_SCENES_FAMILIES_CONTAINER_WATER_H
#define TESTS_SCENES_FAMILIES_CONTAINER_WATER_H

#include "scenes/families/families.h"

/* Two seconds at rest. Its metrics:
 * depth    the relative change in the height of the centre of mass over the lowest point
 * speed    the highest in the last half second, over sqrt(g spacing)
 * crossed  the particles that passed a wall or vanished
 * weight   the relative error of the colliders' load in that time, if they bear all of it */
scene_metrics family_still(ffx_context *context, tank_solver solver, unsigned seed);

/* Each moves the water, and then damps it to rest. Their metrics:
 * volume   the relative error of the volume that would have the same centre of mass
 * crossed  as above
 * spilt    the fraction that left over the rim; a limit keeps the other metrics meaningful */
scene_metrics family_carried(ffx_context *context, tank_solver solver, unsigned seed);
scene_metrics family_tipped(ffx_context *context, tank_solver solver, unsigned seed);
scene_metrics family_poured(ffx_context *context, tank_solver solver, unsigned seed);

#endif
