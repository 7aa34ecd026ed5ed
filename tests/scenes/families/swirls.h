/* Eddies in open water, whose strain draws a lattice of particles into strings. */
#ifndef TESTS_SCENES_FAMILIES_SWIRLS_H
#define TESTS_SCENES_FAMILIES_SWIRLS_H

#include "scenes/families/families.h"

/* One or two Taylor-Green eddies fill the domain or a square cup: upright in 2D, and about the
 * vertical in 3D. */
scene_metrics family_swirl(ffx_context *context, tank_solver solver, unsigned seed);

#endif
