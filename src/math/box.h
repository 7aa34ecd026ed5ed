/* Distances, intersections and corners of axis-aligned boxes. The device compiles this too. */
#ifndef FFX_MATH_BOX_H
#define FFX_MATH_BOX_H

#include "math/vec.h"

static inline ffx_vec3 v3_abs(ffx_vec3 v)
{
    return v3(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}

/* The point of the box that is nearest to `point`. */
static inline ffx_vec3 ffx_box_nearest(ffx_box box, ffx_vec3 point)
{
    return v3_min(v3_max(point, box.lower), box.upper);
}

/* The squared distance from `point` to the box, which is 0 inside. */
static inline float ffx_box_distance_squared(ffx_box box, ffx_vec3 point)
{
    const ffx_vec3 gap = v3_sub(point, ffx_box_nearest(box, point));
    return v3_dot(gap, gap);
}

/* A box with a NaN counts as empty. */
static inline bool ffx_box_is_empty(ffx_box box)
{
    return !box_overlaps(box, box);
}

static inline ffx_box ffx_box_intersection(ffx_box a, ffx_box b)
{
    return (ffx_box){v3_max(a.lower, b.lower), v3_min(a.upper, b.upper)};
}

static inline ffx_vec3 ffx_box_center(ffx_box box)
{
    return v3_scale(v3_add(box.lower, box.upper), 0.5f);
}

static inline ffx_vec3 ffx_box_size(ffx_box box)
{
    return v3_sub(box.upper, box.lower);
}

/* Bits 0, 1 and 2 of `corner` choose the upper side along x, y and z. */
static inline ffx_vec3 ffx_box_corner(ffx_box box, int corner)
{
    return v3(corner & 1 ? box.upper.x : box.lower.x, corner & 2 ? box.upper.y : box.lower.y,
              corner & 4 ? box.upper.z : box.lower.z);
}

#endif
