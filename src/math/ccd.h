/* Continuous collision test of a moving point against a moving triangle (Provot 1997; Bridson,
 * Fedkiw and Anderson 2002). math/ccd_math.h has the formulas. The device compiles this too. */
#ifndef FFX_MATH_CCD_H
#define FFX_MATH_CCD_H

#include "math/portable.h"

/* Every point moves on a straight line, from time 0 to time 1. */
typedef struct ffx_path {
    ffx_vec3 start, end;
} ffx_path;

typedef struct ffx_crossing {
    float time;
    float weight[3]; /* Barycentric, of the point that is hit; none is negative. */
    ffx_vec3 normal; /* The triangle's unit normal at time 1, towards the side the point left. */
} ffx_crossing;

/* Finds the first moment at which the point passes through the triangle. If there is none, a point
 * that ends over the triangle and nearer to it than `thickness` counts as a hit at time 1. Edges
 * are widened a little, so that no path slips between two triangles. */
FFX_QUERY bool ffx_find_crossing(ffx_path point, const ffx_path corners[3], float thickness,
                                 ffx_crossing *crossing);

/* ffx_find_crossing with edges widened only by rounding, so that a point which passes close by a
 * ridge is never taken to be behind it. */
FFX_QUERY bool ffx_find_exact_crossing(ffx_path point, const ffx_path corners[3], float thickness,
                                       ffx_crossing *crossing);

#endif
