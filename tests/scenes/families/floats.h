/* Bodies at the edges of the liquid: on its surface, on its floor, and where it parts from them. */
#ifndef TESTS_SCENES_FAMILIES_FLOATS_H
#define TESTS_SCENES_FAMILIES_FLOATS_H

#include "scenes/families/families.h"

/* A box, a ball, a log or a shell tray of 2 to 100 kg/m^3 is dropped on a pool, and must come to
 * rest at its draught. */
scene_metrics family_light_float(ffx_context *context, tank_solver solver, unsigned seed);

/* A crate is held on a floor, and perhaps against a wall, in shallow or deep water. The floor is
 * the domain's, a solid or a shell. The crate must feel its buoyancy and no other load. */
scene_metrics family_sunken_crate(ffx_context *context, tank_solver solver, unsigned seed);

/* A free crate or ball of 20 to 600 kg/m^3 starts on such a floor. It must reach the surface, with
 * no energy from nowhere. */
scene_metrics family_rising_body(ffx_context *context, tank_solver solver, unsigned seed);

/* A ball is towed along a pool. Its force must stay near its mean in every frame. */
scene_metrics family_towed_ball(ffx_context *context, tank_solver solver, unsigned seed);

#endif
