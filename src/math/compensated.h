/* precise.h for a device without doubles. Each component is the sum of two floats (Dekker 1971, "A
 * floating-point technique for extending the available precision"), so a dot product is rounded
 * only after its terms have cancelled, and has the sign that it has in doubles. */
#ifndef FFX_MATH_COMPENSATED_H
#define FFX_MATH_COMPENSATED_H

#include "math/vec.h"

typedef struct ffx_twofold {
    float high, low;
} ffx_twofold;

typedef struct ffx_precise {
    ffx_twofold x, y, z;
} ffx_precise;

static inline ffx_twofold twofold_exact_sum(float a, float b)
{
    const float sum = a + b, from_b = sum - a;
    return (ffx_twofold){sum, (a - (sum - from_b)) + (b - from_b)};
}

static inline ffx_twofold twofold_sum(ffx_twofold a, ffx_twofold b)
{
    const ffx_twofold sum = twofold_exact_sum(a.high, b.high);
    return (ffx_twofold){sum.high, sum.low + (a.low + b.low)};
}

/* A compiler may fuse a plain product into the next sum, which would spoil that. */
static inline ffx_twofold twofold_product(ffx_twofold a, ffx_twofold b)
{
    const float high = fmaf(a.high, b.high, 0.0f);
    return (ffx_twofold){high, fmaf(a.high, b.high, -high) + (a.high * b.low + a.low * b.high)};
}

/* a d - b c */
static inline ffx_twofold twofold_determinant(ffx_twofold a, ffx_twofold b, ffx_twofold c,
                                              ffx_twofold d)
{
    const ffx_twofold sum =
        twofold_sum(twofold_product(a, d), twofold_product((ffx_twofold){-b.high, -b.low}, c));
    return twofold_exact_sum(sum.high, sum.low);
}

/* Kahan's way, whose sign is exact. */
static inline float real_determinant(float a, float b, float c, float d)
{
    const float bc = fmaf(b, c, 0.0f);
    return fmaf(a, d, -bc) - fmaf(b, c, -bc);
}

static inline ffx_precise d3_of(ffx_vec3 v)
{
    return (ffx_precise){{v.x, 0}, {v.y, 0}, {v.z, 0}};
}

static inline ffx_vec3 d3_rounded(ffx_precise v)
{
    return v3(v.x.high + v.x.low, v.y.high + v.y.low, v.z.high + v.z.low);
}

static inline ffx_precise d3_load(const float v[3])
{
    return d3_of(v3(v[0], v[1], v[2]));
}

static inline void d3_store(float to[3], ffx_precise v)
{
    for (int axis = 0; axis < 3; axis++)
        to[axis] = v3_get(d3_rounded(v), axis);
}

static inline ffx_precise d3_difference(ffx_vec3 a, ffx_vec3 b)
{
    return (ffx_precise){twofold_exact_sum(a.x, -b.x), twofold_exact_sum(a.y, -b.y),
                         twofold_exact_sum(a.z, -b.z)};
}

static inline ffx_precise d3_scale(ffx_precise v, float factor)
{
    const ffx_twofold f = {factor, 0};
    return (ffx_precise){twofold_product(v.x, f), twofold_product(v.y, f), twofold_product(v.z, f)};
}

static inline ffx_precise d3_add_scaled(ffx_precise a, ffx_precise b, float factor)
{
    b = d3_scale(b, factor);
    return (ffx_precise){twofold_sum(a.x, b.x), twofold_sum(a.y, b.y), twofold_sum(a.z, b.z)};
}

static inline float d3_dot(ffx_precise a, ffx_precise b)
{
    const ffx_twofold sum =
        twofold_sum(twofold_sum(twofold_product(a.x, b.x), twofold_product(a.y, b.y)),
                    twofold_product(a.z, b.z));
    return sum.high + sum.low;
}

/* Nothing cancels in it. */
static inline float d3_square(ffx_precise v)
{
    return v3_dot(d3_rounded(v), d3_rounded(v));
}

static inline ffx_precise d3_cross(ffx_precise a, ffx_precise b)
{
    return (ffx_precise){twofold_determinant(a.y, a.z, b.y, b.z),
                         twofold_determinant(a.z, a.x, b.z, b.x),
                         twofold_determinant(a.x, a.y, b.x, b.y)};
}

#endif
