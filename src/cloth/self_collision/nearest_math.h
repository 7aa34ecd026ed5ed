/* The nearest points of two features, in each lane. It follows math/wide.h or math/wide.clh. The
 * device compiles this too. */
#ifndef FFX_CLOTH_SELF_COLLISION_NEAREST_MATH_H
#define FFX_CLOTH_SELF_COLLISION_NEAREST_MATH_H

#include "cloth/self_collision/search_math.h"

#define TINY 1e-36f

/* Four vertices, relative to the first. */
typedef struct features {
    wide3 at[4];
} features;

typedef struct nearest {
    wide weight[4]; /* Positive on the first feature and negative on the second. */
    wide3 offset;   /* The weighted sum: from the second to the first. */
    wide square;    /* Of its length. */
} nearest;

/* part / whole, held between 0 and 1. */
FFX_INLINE wide clamped_ratio(wide part, wide whole)
{
    return wide_clamp(part / wide_max(whole, wide_set(TINY)), 0, 1);
}

/* Going back and forth also mends the poor first guess for nearly parallel edges. */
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
    const wide3 r = f->at[1], u = wide3_sub(f->at[2], r), v = wide3_sub(f->at[3], r);
    const wide3 w = wide3_sub(v, u), normal = wide3_cross(u, v);
    const wide zero = wide_set(0), area = wide3_dot(normal, normal);
    const wide inner = clamped_ratio(wide3_dot(wide3_cross(v, r), normal), area);
    const wide far = clamped_ratio(-wide3_dot(f->at[2], w), wide3_dot(w, w));

    /* The place r + s u + t v within the triangle, and on each side. */
    const wide s[4] = {inner, clamped_ratio(-wide3_dot(r, u), wide3_dot(u, u)), zero, 1 - far};
    const wide t[4] = {wide_min(clamped_ratio(wide3_dot(wide3_cross(r, u), normal), area), 1 - inner), zero,
                       clamped_ratio(-wide3_dot(r, v), wide3_dot(v, v)), far};
    wide best_s = zero, best_t = zero, least = wide_set(INFINITY);
    FFX_UNROLL
    for (int k = 0; k < 4; k++) {
        const wide3 place = wide3_add_scaled(wide3_add_scaled(r, u, s[k]), v, t[k]);
        const wide square = wide3_dot(place, place);
        best_s = wide_select(square < least, s[k], best_s);
        best_t = wide_select(square < least, t[k], best_t);
        least = wide_min(square, least);
    }
    const wide3 place = wide3_add_scaled(wide3_add_scaled(r, u, best_s), v, best_t);
    return (nearest){{wide_set(1), best_s + best_t - 1, -best_s, -best_t},
                     wide3_scale(place, wide_set(-1)),
                     least};
}

FFX_INLINE nearest nearest_of(ffx_feature_kind kind, const features *f)
{
    return kind == FFX_TWO_EDGES ? nearest_of_edges(f) : nearest_of_vertex_and_triangle(f);
}

#endif
