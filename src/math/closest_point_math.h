/* The closest point of a triangle, in each lane of the wide float. The device compiles this too.
 *
 * It tries the point's projection on the plane and on each edge, and keeps the nearest. Each of the
 * four is clamped into the triangle, so there is no branch, and a sliver, a segment or a single
 * point needs no case of its own. The offset's error is about 1e-7 of the distance to the corners.
 * Where its direction must be right at any distance, use ffx_facet_offset in math/facet.h. */
#ifndef FFX_MATH_CLOSEST_POINT_MATH_H
#define FFX_MATH_CLOSEST_POINT_MATH_H

#include "math/facet.h"
#ifdef FFX_ON_DEVICE
#include "math/wide.clh"
#else
#include "math/wide.h"
#endif

typedef struct wide_triangle_point {
    wide u, v;      /* Barycentric weights of the second and third corners. */
    wide3 offset;   /* From the triangle's point to the query point. */
    wide distance2; /* The offset's squared length. */
} wide_triangle_point;

/* part / whole, clamped to [0, 1]. `whole` is a squared length, and may be 0. */
FFX_INLINE wide clamped_ratio(wide part, wide whole)
{
    return wide_clamp(part / wide_max(whole, wide_set(1e-36f)), 0, 1);
}

/* The corners a, b and c are relative to the query point. */
FFX_INLINE wide_triangle_point closest_on_triangle(wide3 a, wide3 b, wide3 c)
{
    const wide3 ab = wide3_sub(b, a), ac = wide3_sub(c, a), bc = wide3_sub(ac, ab);
    const wide3 normal = wide3_cross(ab, ac);
    const wide zero = wide_set(0), normal2 = wide3_dot(normal, normal);
    const wide face_u = clamped_ratio(wide3_dot(wide3_cross(ac, a), normal), normal2);
    const wide face_v = clamped_ratio(wide3_dot(wide3_cross(a, ab), normal), normal2);
    const wide along_ab = clamped_ratio(-wide3_dot(a, ab), wide3_dot(ab, ab));
    const wide along_ac = clamped_ratio(-wide3_dot(a, ac), wide3_dot(ac, ac));
    const wide along_bc = clamped_ratio(-wide3_dot(b, bc), wide3_dot(bc, bc));

    const wide u[4] = {face_u, along_ab, zero, 1 - along_bc};
    const wide v[4] = {wide_min(face_v, 1 - face_u), zero, along_ac, along_bc};
    wide best_u = zero, best_v = zero, least = wide_set(INFINITY);
    FFX_UNROLL
    for (int k = 0; k < 4; k++) {
        const wide3 candidate = wide3_add_scaled(wide3_add_scaled(a, ab, u[k]), ac, v[k]);
        const wide distance2 = wide3_dot(candidate, candidate);
        best_u = wide_select(distance2 < least, u[k], best_u);
        best_v = wide_select(distance2 < least, v[k], best_v);
        least = wide_min(distance2, least);
    }
    const wide3 closest = wide3_add_scaled(wide3_add_scaled(a, ab, best_u), ac, best_v);
    return (wide_triangle_point){best_u, best_v, wide3_scale(closest, wide_set(-1)), least};
}

/* The closest point of one facet to each lane's `point`. */
FFX_INLINE wide_triangle_point closest_on_facet(const ffx_facet *facet, wide3 point)
{
    return closest_on_triangle(wide3_sub(wide3_set(facet->corners[0]), point),
                               wide3_sub(wide3_set(facet->corners[1]), point),
                               wide3_sub(wide3_set(facet->corners[2]), point));
}

#endif
