/* Surfaces of revolution, and the rotations that pose them, worked out without the library. */
#ifndef TESTS_SCENES_FAMILIES_LATHE_H
#define TESTS_SCENES_FAMILIES_LATHE_H

#include "scenes/scene.h"

typedef struct lathe_ring {
    float radius, height;
} lathe_ring;

/* Joins each ring to the next with `sides` flat quads. The first corner of a ring lies along x. The
 * axis is y (1) or z (2), and lengths are multiplied by `unit`. A profile that runs anticlockwise
 * faces outwards. */
ffx_mesh *lathe_mesh(ffx_context *context, const lathe_ring *rings, int count, int sides, int axis,
                     float unit);

/* The radius of the ring whose polygon passes through the point (a, b) of its plane. */
float lathe_radius(float a, float b, int sides);

/* `axis` is a unit vector. */
static inline ffx_quat quat_about(ffx_vec3 axis, float radians)
{
    const ffx_vec3 v = v3_scale(axis, sinf(radians / 2));
    return (ffx_quat){v.x, v.y, v.z, cosf(radians / 2)};
}

/* First `b`, then `a`. */
static inline ffx_quat quat_product(ffx_quat a, ffx_quat b)
{
    const ffx_vec3 u = {a.x, a.y, a.z}, v = {b.x, b.y, b.z};
    const ffx_vec3 w = v3_add_scaled(v3_add_scaled(v3_cross(u, v), v, a.w), u, b.w);
    return (ffx_quat){w.x, w.y, w.z, a.w * b.w - v3_dot(u, v)};
}

static inline ffx_vec3 quat_rotate(ffx_quat q, ffx_vec3 v)
{
    const ffx_vec3 axis = {q.x, q.y, q.z}, twice = v3_scale(v3_cross(axis, v), 2);
    return v3_add(v3_add_scaled(v, twice, q.w), v3_cross(axis, twice));
}

static inline ffx_vec3 quat_unrotate(ffx_quat q, ffx_vec3 v)
{
    return quat_rotate((ffx_quat){-q.x, -q.y, -q.z, q.w}, v);
}

#define DEGREE ((float)FFX_PI / 180)

#endif
