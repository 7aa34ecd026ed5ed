/* Small inputs that ask for enormous work. */
#ifndef TESTS_SCENES_TANGLES_H
#define TESTS_SCENES_TANGLES_H

#include "scenes/scene.h"

/* A point in the unit cube. */
ffx_vec3 tangle_point(uint64_t seed);

/* Tetrahedra with their corners anywhere in the unit cube. With `shared`, all have the same four.
 */
ffx_mesh *tangle_tetrahedra(ffx_context *context, size_t count, bool shared);

/* Water of the default spacing, with every particle at the centre of that cube. */
ffx_particles *tangle_pile(ffx_context *context, size_t count);

#endif
