/* precise.h for a device without doubles. Each component is the sum of two floats (Dekker 1971, "A
 * floating-point technique for extending the available precision"), so a dot product is rounded
 * only after its terms have cancelled, and has the sign that it has in doubles. */
#ifndef FFX_MATH_COMPENSATED_H
#define FFX_MATH_COMPENSATED_H

#include "math/vec.h"

typedef struct ffx_double_float {
    float high, low;
} ffx_double_float;

typedef struct ffx_precise {
    ffx_double_float x, y, z;
} ffx_precise;

/* a + b, and the error of rounding it. */
static inline ffx_double_float df_two_sum(float a, float b)
{
    const float sum = a + b, from_b = sum - a;
    return (ffx_double_float){sum, (a - (sum - from_b)) + (b - from_b)};
}

static inline ffx_double_float df_add(ffx_double_float a, ffx_double_float b)
{
    const ffx_double_float sum = df_two_sum(a.high, b.high);
    return (ffx_double_float){sum.high, sum.low + (a.low + b.low)};
}

/* The high part uses fmaf because a compiler may fuse a plain product into the next sum, after
 * which the low part would no longer be its rounding error. */
static inline ffx_double_float df_multiply(ffx_double_float a, ffx_double_float b)
{
    const float high = fmaf(a.high, b.high, 0.0f);
    return (ffx_double_float){high,
                              fmaf(a.high, b.high, -high) + (a.high * b.low + a.low * b.high)};
}

/* a d - b c */
static inline ffx_double_float df_determinant(ffx_double_float a, ffx_double_float b,
                                              ffx_double_float c, ffx_double_float d)
{
    const ffx_double_float sum =
        df_add(df_multiply(a, d), df_multiply((ffx_double_float){-b.high, -b.low}, c));
    return df_two_sum(sum.high, sum.low);
}

/* a d - b c by Kahan's algorithm, whose sign is exact. */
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
    return (ffx_precise){df_two_sum(a.x, -b.x), df_two_sum(a.y, -b.y), df_two_sum(a.z, -b.z)};
}

static inline ffx_precise d3_scale(ffx_precise v, float factor)
{
    const ffx_double_float f = {factor, 0};
    return (ffx_precise){df_multiply(v.x, f), df_multiply(v.y, f), df_multiply(v.z, f)};
}

static inline ffx_precise d3_add_scaled(ffx_precise a, ffx_precise b, float factor)
{
    b = d3_scale(b, factor);
    return (ffx_precise){df_add(a.x, b.x), df_add(a.y, b.y), df_add(a.z, b.z)};
}

static inline float d3_dot(ffx_precise a, ffx_precise b)
{
    const ffx_double_float sum =
        df_add(df_add(df_multiply(a.x, b.x), df_multiply(a.y, b.y)), df_multiply(a.z, b.z));
    return sum.high + sum.low;
}

/* The squared length. Nothing cancels in it, so floats will do. */
static inline float d3_square(ffx_precise v)
{
    return v3_dot(d3_rounded(v), d3_rounded(v));
}

static inline ffx_precise d3_cross(ffx_precise a, ffx_precise b)
{
    return (ffx_precise){df_determinant(a.y, a.z, b.y, b.z), df_determinant(a.z, a.x, b.z, b.x),
                         df_determinant(a.x, a.y, b.x, b.y)};
}

#endif
