/* The shortest vector that lies in front of a few planes. The device compiles this too. */
#ifndef FFX_MATH_PLANES_H
#define FFX_MATH_PLANES_H

#include "math/portable.h"
#include "math/precise.h"

/* Admits the vectors whose product with the unit normal is at least `least`. */
typedef struct ffx_plane {
    ffx_vec3 normal;
    ffx_real least;
} ffx_plane;

typedef struct ffx_foothold {
    ffx_precise vector; /* The sum of share x normal over the planes that hold it back. */
    int count, planes[3];
    ffx_real shares[3];
} ffx_foothold;

/* False if the planes admit nothing. */
FFX_QUERY bool ffx_project_on_planes(const ffx_plane *planes, int count, ffx_foothold *result);

#endif
