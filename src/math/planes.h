/* The shortest vector that satisfies a few linear inequalities. The device compiles this too. */
#ifndef FFX_MATH_PLANES_H
#define FFX_MATH_PLANES_H

#include "math/portable.h"
#include "math/precise.h"

/* The constraint dot(normal, vector) >= offset, with a unit normal. */
typedef struct ffx_plane {
    ffx_vec3 normal;
    ffx_real offset;
} ffx_plane;

/* A solution, with the planes that it lies on and their Lagrange multipliers. */
typedef struct ffx_active_set {
    ffx_precise vector; /* The sum of multiplier times normal over the active planes. */
    int count, planes[3];
    ffx_real multipliers[3];
} ffx_active_set;

/* Finds the shortest vector in front of all planes. False if there is none. */
FFX_QUERY bool ffx_project_on_planes(const ffx_plane *planes, int count, ffx_active_set *result);

#endif
