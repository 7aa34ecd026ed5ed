/* Vectors in the highest precision at hand, for products that cancel. The device compiles this too.
 */
#ifndef FFX_GEOMETRY_PRECISE_H
#define FFX_GEOMETRY_PRECISE_H

#include "core/vec.h"

#ifdef FFX_ON_DEVICE
typedef float ffx_real;
#else
typedef double ffx_real;
#endif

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

static inline ffx_precise d3_cross(ffx_precise a, ffx_precise b)
{
    return (ffx_precise){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

#endif
