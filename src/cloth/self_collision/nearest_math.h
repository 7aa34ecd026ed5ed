/* The closest points of a vertex and a triangle, or of two edges, in each lane. The device compiles
 * this too. */
#ifndef FFX_CLOTH_SELF_COLLISION_NEAREST_MATH_H
#define FFX_CLOTH_SELF_COLLISION_NEAREST_MATH_H

#include "cloth/self_collision/search_math.h"
#include "math/closest_point_math.h"

#define TINY 1e-36f /* Keeps divisors above zero. */

/* The four vertices of a vertex-triangle or edge-edge pair, relative to the first. */
typedef struct features {
    wide3 at[4];
} features;

typedef struct nearest {
    wide weight[4]; /* Positive on the first feature and negative on the second. */
    wide3 offset;   /* The weighted sum: from the second to the first. */
    wide square;    /* The squared length of `offset`. */
} nearest;

/* The closest points of two edges. Projecting onto each edge in turn also corrects the poor first
 * guess for nearly parallel edges. */
FFX_INLINE nearest nearest_of_edges(const features *f)
{
    const wide3 u = f->at[1], v = wide3_sub(f->at[3], f->at[2]), r = f->at[2];
    const wide uu = wide3_dot(u, u), uv = wide3_dot(u, v), vv = wide3_dot(v, v);
    const wide ur = wide3_dot(u, r), vr = wide3_dot(v, r);
    const wide3 across = wide3_cross(u, v);
    wide s = clamped_ratio(wide3_dot(wide3_cross(r, v), across), wide3_dot(across, across));
    const wide t = clamped_ratio(s * uv - vr, vv);
    s = clamped_ratio(t * uv + ur, uu);
    const wide3 offset = wide3_sub(wide3_scale(u, s), wide3_add_scaled(r, v, t));
    return (nearest){{1 - s, s, t - 1, -t}, offset, wide3_dot(offset, offset)};
}

FFX_INLINE nearest nearest_of_vertex_and_triangle(const features *f)
{
    const wide_triangle_point point = closest_on_triangle(f->at[1], f->at[2], f->at[3]);
    return (nearest){
        {wide_set(1), point.u + point.v - 1, -point.u, -point.v}, point.offset, point.distance2};
}

FFX_INLINE nearest nearest_of(ffx_feature_kind kind, const features *f)
{
    return kind == FFX_TWO_EDGES ? nearest_of_edges(f) : nearest_of_vertex_and_triangle(f);
}

#endif
