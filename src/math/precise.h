/* Vectors in the highest precision at hand, for products that cancel. The device compiles this too.
 *
 * An ffx_real is a double on the CPU and a float on the device. There the vectors hold floats too,
 * or pairs of floats if the program defines FFX_COMPENSATED. */
#ifndef FFX_MATH_PRECISE_H
#define FFX_MATH_PRECISE_H

#include "math/vec.h"

#ifdef FFX_ON_DEVICE
typedef float ffx_real;
#define FFX_REAL_EPSILON 0x1p-23f
#else
typedef double ffx_real;
#define FFX_REAL_EPSILON 0x1p-52
#endif

static inline ffx_real real_min(ffx_real a, ffx_real b)
{
    return a < b ? a : b;
}

static inline ffx_real real_max(ffx_real a, ffx_real b)
{
    return a > b ? a : b;
}

#ifndef FFX_ON_DEVICE
/* amount / seconds, such as a mean force from an impulse, kept finite however short the time. */
static inline ffx_vec3 ffx_rate_of(const double amount[3], double seconds)
{
    float rate[3];
    for (int axis = 0; axis < 3; axis++)
        rate[axis] = (float)fmax(-1e18, fmin(amount[axis] / seconds, 1e18));
    return v3(rate[0], rate[1], rate[2]);
}
#endif

#ifdef FFX_COMPENSATED
#include "math/compensated.h"
#else

/* a d - b c */
static inline ffx_real real_determinant(ffx_real a, ffx_real b, ffx_real c, ffx_real d)
{
    return a * d - b * c;
}

typedef struct ffx_precise {
    ffx_real x, y, z;
} ffx_precise;

static inline ffx_precise d3_of(ffx_vec3 v)
{
    return (ffx_precise){v.x, v.y, v.z};
}

static inline ffx_precise d3_load(const ffx_real v[3])
{
    return (ffx_precise){v[0], v[1], v[2]};
}

static inline void d3_store(ffx_real to[3], ffx_precise v)
{
    to[0] = v.x;
    to[1] = v.y;
    to[2] = v.z;
}

static inline ffx_vec3 d3_rounded(ffx_precise v)
{
    return v3(v.x, v.y, v.z);
}

/* a - b */
static inline ffx_precise d3_difference(ffx_vec3 a, ffx_vec3 b)
{
    return (ffx_precise){(ffx_real)a.x - b.x, (ffx_real)a.y - b.y, (ffx_real)a.z - b.z};
}

static inline ffx_precise d3_scale(ffx_precise v, ffx_real factor)
{
    return (ffx_precise){v.x * factor, v.y * factor, v.z * factor};
}

static inline ffx_precise d3_add_scaled(ffx_precise a, ffx_precise b, ffx_real factor)
{
    return (ffx_precise){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}

static inline ffx_real d3_dot(ffx_precise a, ffx_precise b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline ffx_real d3_square(ffx_precise v)
{
    return d3_dot(v, v);
}

static inline ffx_precise d3_cross(ffx_precise a, ffx_precise b)
{
    return (ffx_precise){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

#endif
#endif
