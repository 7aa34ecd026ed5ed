/* The limits on size and work that docs/guide/limits.md states. Exceeding one is FFX_ERROR_LIMIT.
 * Limits that follow from how one module packs its data stand beside that data. */
#ifndef FFX_CORE_LIMITS_H
#define FFX_CORE_LIMITS_H

#include <stddef.h>
#include <stdint.h>

/* Sizes. Indices are 32 bits wide. */

enum {
    FFX_MAX_PARTICLES = 1 << 30
};

/* Lattice points in the bounds of a shape that is filled. */
#define FFX_MAX_FILL_POINTS ((uint64_t)1 << 33)
/* Particles across an emitter's opening. */
#define FFX_MAX_EMITTER_LAYER ((size_t)1 << 24)
/* The most vertices, and the most triangles. Both leave room in 32 bits to index a mesh's corners,
 * and the ends of a cloth's springs. */
#define FFX_MAX_MESH_ELEMENTS ((size_t)1 << 30)
#define FFX_MAX_CLOTH_ELEMENTS ((size_t)1 << 26)
/* Bytes in an OBJ file, and in one of its statements. */
#define FFX_MAX_OBJ_FILE ((uint64_t)1 << 33)
#define FFX_MAX_OBJ_STATEMENT ((uint64_t)1 << 26)

/* The substeps that one step may take: FFX_MAX_SUBSTEPS, or fewer for a large scene, but never
 * fewer than FFX_ASSURED_SUBSTEPS, which is enough for any frame. */

enum {
    FFX_MAX_SUBSTEPS = 1000000,
    FFX_ASSURED_SUBSTEPS = 20000
};

/* The limit on a step's substeps times its particles, vertices or points. */
#define FFX_MAX_STEP_WORK 2e10

/* Work that grows as the square of a tangled input. Each allowance has a fixed part, so that any
 * small input passes, and a part for each element, so that any orderly one does. */

#define FFX_ALLOWANCE(log2_fixed, each, count)                                                     \
    (((uint64_t)1 << (log2_fixed)) + (each) * (uint64_t)(count))

/* Corners compared with an ear while polygons are cut. */
#define FFX_MAX_EAR_TESTS(corners) FFX_ALLOWANCE(26, 256, corners)
/* Ordered pairs of a shape's triangles whose boxes overlap. */
#define FFX_MAX_OVERLAPS(triangles) FFX_ALLOWANCE(30, 1024, triangles)
/* Triangles compared with a fragment while the buried parts of a solid are cut away. */
#define FFX_MAX_CUT_TESTS(triangles) FFX_ALLOWANCE(28, 1024, triangles)
/* Ordered pairs of points that share a cell of the neighbour search. */
#define FFX_MAX_CELL_PAIRS(points) FFX_ALLOWANCE(33, 4096, points)
/* Pairs of cloth patches that are near each other. */
#define FFX_MAX_PATCH_PAIRS(vertices) FFX_ALLOWANCE(20, 64, vertices)
/* Pairs of a vertex and a triangle, or of two edges, that are near each other. */
#define FFX_MAX_CANDIDATES_PER_VERTEX 4096
/* Times that one drawing may cover the image, beyond a small square for each thing drawn. */
#define FFX_MAX_OVERDRAW 16384

#endif
