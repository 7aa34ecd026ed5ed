/* Cloth with default settings in the scenes of cloth_script.h, against laws that need no solver. */
#ifndef TESTS_SCENES_CLOTH_DRAWN_CLOTH_H
#define TESTS_SCENES_CLOTH_DRAWN_CLOTH_H

#include "scenes/families/families.h"

/* Plays the script, lets the pins go, and waits for rest. `solver` is unused. After each frame it
 * takes these metrics, and keeps the worst:
 *
 *   self-crossings   sides of triangles that pass through other triangles
 *   solid-crossings  the same between cloth and solids, and vertices under the floor
 *   strain           of sides and diagonals; at most twice the limit
 *   seam             the gap between repeated vertices, over the scene's size
 *   energy           gained beyond the work of pins and solids, over weight times size
 *   speed            of the fastest vertex in the last quarter second, in m/s
 *
 * Crossings do not count during a pinch or a jump, or in the second after it. Nor does strain then,
 * if there are solids to catch the cloth. Energy is not judged across a frame whose work is
 * unknown: that of a jump, or one in which a solid deforms. A seed that has failed is not waited on
 * to rest, since tangled cloth is slow, and has no speed.
 *
 * FFX_TEST_FRAMES=folder writes every frame there as OBJ. */
scene_metrics family_cloth(ffx_context *context, tank_solver solver, unsigned seed);

#endif
