/* Scalar helpers, 3-vectors and axis-aligned boxes. The device compiles this too. */
#ifndef FFX_MATH_VEC_H
#define FFX_MATH_VEC_H

#include "math/simd.h"

#include <libfluidfx.h>
#include <math.h>
#include <stdbool.h>

/* Marks a pointer into a buffer, in code that the device compiles too. */
#ifndef FFX_ON_DEVICE
#define GLOBAL
#endif

#define FFX_PI 3.14159265358979323846
#define FFX_STANDARD_GRAVITY 9.81f /* m/s^2 */

/* Unlike fminf and fmaxf, min_f and max_f are one instruction. If `a` is NaN they give `b`. */
static inline float min_f(float a, float b)
{
    return a < b ? a : b;
}

static inline float max_f(float a, float b)
{
    return a > b ? a : b;
}

static inline float clamp_f(float value, float low, float high)
{
    return min_f(max_f(value, low), high);
}

static inline int min_i(int a, int b)
{
    return a < b ? a : b;
}

static inline int max_i(int a, int b)
{
    return a > b ? a : b;
}

static inline size_t min_z(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t max_z(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* A mask of the lowest `count` bits, for counts up to 64. */
static inline uint64_t low_bits(size_t count)
{
    return count < 64 ? ((uint64_t)1 << count) - 1 : ~(uint64_t)0;
}

/* Well-mixed bits from a seed such as a particle's id (Steele et al. 2014, SplitMix64). */
static inline uint64_t hash_u64(uint64_t seed)
{
    seed += 0x9e3779b97f4a7c15u;
    seed = (seed ^ (seed >> 30)) * 0xbf58476d1ce4e5b9u;
    seed = (seed ^ (seed >> 27)) * 0x94d049bb133111ebu;
    return seed ^ (seed >> 31);
}

/* A repeatable random number in [0, 1). */
static inline float hash_unit(uint64_t seed)
{
    return (float)(hash_u64(seed) >> 40) * 0x1p-24f;
}

static inline ffx_vec3 v3(float x, float y, float z)
{
    return (ffx_vec3){x, y, z};
}

static inline ffx_vec3 v3_all(float value)
{
    return v3(value, value, value);
}

static inline float v3_get(ffx_vec3 v, int axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

/* A vector of the given length along one axis. */
static inline ffx_vec3 v3_along(int axis, float length)
{
    return v3(axis == 0 ? length : 0, axis == 1 ? length : 0, axis == 2 ? length : 0);
}

static inline ffx_vec3 v3_load(float *const columns[3], size_t index)
{
    return v3(columns[0][index], columns[1][index], columns[2][index]);
}

static inline void v3_store(float *const columns[3], size_t index, ffx_vec3 v)
{
    columns[0][index] = v.x;
    columns[1][index] = v.y;
    columns[2][index] = v.z;
}

static inline ffx_vec3 v3_add(ffx_vec3 a, ffx_vec3 b)
{
    return v3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline ffx_vec3 v3_sub(ffx_vec3 a, ffx_vec3 b)
{
    return v3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline ffx_vec3 v3_scale(ffx_vec3 v, float factor)
{
    return v3(v.x * factor, v.y * factor, v.z * factor);
}

/* a + b * factor */
static inline ffx_vec3 v3_add_scaled(ffx_vec3 a, ffx_vec3 b, float factor)
{
    return v3_add(a, v3_scale(b, factor));
}

static inline ffx_vec3 v3_lerp(ffx_vec3 a, ffx_vec3 b, float t)
{
    return v3_add_scaled(a, v3_sub(b, a), t);
}

static inline ffx_vec3 v3_min(ffx_vec3 a, ffx_vec3 b)
{
    return v3(min_f(a.x, b.x), min_f(a.y, b.y), min_f(a.z, b.z));
}

static inline ffx_vec3 v3_max(ffx_vec3 a, ffx_vec3 b)
{
    return v3(max_f(a.x, b.x), max_f(a.y, b.y), max_f(a.z, b.z));
}

static inline float v3_dot(ffx_vec3 a, ffx_vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline ffx_vec3 v3_cross(ffx_vec3 a, ffx_vec3 b)
{
    return v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float v3_length(ffx_vec3 v)
{
    return sqrtf(v3_dot(v, v));
}

static inline float v3_distance(ffx_vec3 a, ffx_vec3 b)
{
    return v3_length(v3_sub(a, b));
}

/* `v` scaled to length 1. The zero vector stays zero. */
static inline ffx_vec3 v3_unit(ffx_vec3 v)
{
    const float length = v3_length(v);
    return length > 0 ? v3_scale(v, 1 / length) : v3_all(0);
}

/* Some unit vector at a right angle to `v`, which is not zero. */
static inline ffx_vec3 v3_perpendicular(ffx_vec3 v)
{
    const float x = fabsf(v.x), y = fabsf(v.y), z = fabsf(v.z);
    const int least_aligned = z <= x && z <= y ? 2 : y <= x ? 1 : 0;
    return v3_unit(v3_cross(v, v3_along(least_aligned, 1)));
}

static inline bool v3_equals(ffx_vec3 a, ffx_vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline bool v3_is_finite(ffx_vec3 v)
{
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

/* A box that contains no point, and changes nothing in box_union. */
static inline ffx_box box_empty(void)
{
    return (ffx_box){v3_all(INFINITY), v3_all(-INFINITY)};
}

static inline ffx_box box_union(ffx_box a, ffx_box b)
{
    return (ffx_box){v3_min(a.lower, b.lower), v3_max(a.upper, b.upper)};
}

static inline ffx_box box_include(ffx_box box, ffx_vec3 point)
{
    return box_union(box, (ffx_box){point, point});
}

static inline ffx_box box_expand(ffx_box box, float margin)
{
    return (ffx_box){v3_sub(box.lower, v3_all(margin)), v3_add(box.upper, v3_all(margin))};
}

static inline bool box_overlaps(ffx_box a, ffx_box b)
{
    return a.lower.x <= b.upper.x && b.lower.x <= a.upper.x && a.lower.y <= b.upper.y &&
           b.lower.y <= a.upper.y && a.lower.z <= b.upper.z && b.lower.z <= a.upper.z;
}

static inline bool box_contains(ffx_box box, ffx_vec3 point)
{
    return box_overlaps(box, (ffx_box){point, point});
}

#endif
