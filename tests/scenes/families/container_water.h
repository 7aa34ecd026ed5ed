/* Families of water in the drawn containers. */
#ifndef TESTS_SCENES_FAMILIES_CONTAINER_WATER_H
#define TESTS_SCENES_FAMILIES_CONTAINER_WATER_H

#include "scenes/families/families.h"

/* Two seconds at rest. Its figures:
 * depth    the relative change in the height of the centre of mass over the lowest point
 * speed    the highest in the last half second, over sqrt(g spacing)
 * crossed  the particles that passed a wall or vanished
 * weight   the relative error of the colliders' load in that time, if they bear all of it */
law_figures family_still(ffx_context *context, tank_solver solver, unsigned seed);

/* Each moves the water, and then damps it to rest. Their figures:
 * volume   the relative error of the volume that would have the same centre of mass
 * crossed  as above
 * spilt    the share that left over the rim; a limit keeps the other figures meaningful */
law_figures family_carried(ffx_context *context, tank_solver solver, unsigned seed);
law_figures family_tipped(ffx_context *context, tank_solver solver, unsigned seed);
law_figures family_poured(ffx_context *context, tank_solver solver, unsigned seed);

#endif
