/* Measures of cloth that share nothing with the library, for meshes in plain arrays. Each takes the
 * faces and the rest shape from a mesh, and the positions now from an array. */
#ifndef TESTS_SCENES_CLOTH_CLOTH_MEASURES_H
#define TESTS_SCENES_CLOTH_CLOTH_MEASURES_H

#include "scenes/cloth/plain_mesh.h"

/* Length over rest length, less 1. Compression counts as 0. */
typedef struct cloth_strain {
    double greatest, mean;    /* Of the sides of faces. */
    double greatest_diagonal; /* Of quads. */
} cloth_strain;

cloth_strain measure_strain(const plain_mesh *mesh, const ffx_vec3 *positions);

/* How many sides of the triangles of `a` pass through triangles of `b`, by trying all pairs in
 * double precision. If `a` is `b`, pairs that share a vertex are left out. */
size_t count_crossings(const plain_mesh *a, const ffx_vec3 *a_positions, const plain_mesh *b,
                       const ffx_vec3 *b_positions);

/* If FFX_TEST_FRAMES names a folder, writes <name>_<frame>.obj there. */
void dump_frame(const char *name, int frame, const plain_mesh *mesh, const ffx_vec3 *positions);

#endif
