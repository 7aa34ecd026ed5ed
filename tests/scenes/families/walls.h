/* Families of water that moves along a slippery wall: a shell, a thin solid or a thick one. */
#ifndef TESTS_SCENES_FAMILIES_WALLS_H
#define TESTS_SCENES_FAMILIES_WALLS_H

#include "scenes/families/families.h"

/* A block of water on a slope of 5 to 30 degrees, which may also be a half-space. However it
 * spreads, its centre of mass gains g sin a. Its metrics, after a second:
 * gain     the relative error of the speed gained
 * crossed  the particles that passed the wall or vanished */
scene_metrics family_slope(ffx_context *context, tank_solver solver, unsigned seed);

/* Rigid rotation in a full round tank, in 2D and without gravity, which is a steady flow.
 * energy   the relative change in five turns
 * crossed  as above */
scene_metrics family_round_tank(ffx_context *context, tank_solver solver, unsigned seed);

/* A wall divides the domain. A pool lies on one side, and a dam breaks on the other.
 * speed    the pool's highest in 1.5 s, over sqrt(g spacing)
 * crossed  as above, from either side */
scene_metrics family_divided_pool(ffx_context *context, tank_solver solver, unsigned seed);

#endif
