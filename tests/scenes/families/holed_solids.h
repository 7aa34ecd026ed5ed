/* Solid meshes that are not watertight, as tools export them. */
#ifndef TESTS_SCENES_FAMILIES_HOLED_SOLIDS_H
#define TESTS_SCENES_FAMILIES_HOLED_SOLIDS_H

#include "scenes/families/families.h"

/* A pool rests around a torus that lacks scattered triangles or a patch, or is cracked all over.
 * Every other one counts as deformed. In 2D the ring seals some of the water in. */
scene_metrics family_holed_solid(ffx_context *context, tank_solver solver, unsigned seed);

#endif
