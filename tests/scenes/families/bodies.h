/* Bodies of 20 to 8000 kg/m^3 that a host leaves free, holds or carries. */
#ifndef TESTS_SCENES_FAMILIES_BODIES_H
#define TESTS_SCENES_FAMILIES_BODIES_H

#include "scenes/families/families.h"

/* A box, ball or cylinder in a pool. By turns it is free, moved by the library, clamped, tethered,
 * hinged, carried, and let go. */
scene_metrics family_pool_body(ffx_context *context, tank_solver solver, unsigned seed);

/* A cup of water. By turns it is clamped, stands on a table, is carried, and is carried by poses
 * alone. */
scene_metrics family_held_cup(ffx_context *context, tank_solver solver, unsigned seed);

#endif
