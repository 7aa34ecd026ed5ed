/* Chooses a particle's one or two closest points on a boundary's triangles. The device compiles
 * this too. */
#ifndef FFX_CONTACT_CLOSEST_MATH_H
#define FFX_CONTACT_CLOSEST_MATH_H

#include "math/closest_point_math.h"

/* Search radii in spacings: for a particle's first contact, and for a second one, as in a crease. A
 * particle that pressed on the boundary in the last substep is likely still within PRESSED_REACH,
 * so that quicker search comes first. */
#define PENALTY_REACH 1.2f
#define SECOND_PENALTY_REACH 0.7f
#define PRESSED_REACH 0.5f

/* Covers rounding in the distance to a box, which must not hide a triangle that ties. */
#define TIE_MARGIN 1.01f

typedef struct wide_closest {
    wide_int triangle;
    wide u, v, distance2;
    wide3 offset; /* From the closest point to the particle. */
} wide_closest;

FFX_INLINE wide_closest closest_on(const ffx_facet *facet, uint32_t triangle, wide3 point)
{
    const wide_triangle_point found = closest_on_facet(facet, point);
    return (wide_closest){(wide_int){0} + (int32_t)triangle, found.u, found.v, found.distance2,
                          found.offset};
}

FFX_INLINE wide_closest select_closest(wide_int mask, wide_closest yes, wide_closest no)
{
    return (wide_closest){wide_select_int(mask, yes.triangle, no.triangle),
                          wide_select(mask, yes.u, no.u), wide_select(mask, yes.v, no.v),
                          wide_select(mask, yes.distance2, no.distance2),
                          wide3_select(mask, yes.offset, no.offset)};
}

/* Whether, in any of `lanes`, a corner stands well in front of the tangent plane at the `first`
 * closest point. */
FFX_INLINE bool is_in_front(const ffx_facet *facet, wide3 point, const wide_closest *first,
                            wide_int lanes)
{
    wide least = wide_set(INFINITY);
    FFX_UNROLL
    for (int c = 0; c < 3; c++)
        least = wide_min(least,
                         wide3_dot(wide3_sub(point, wide3_set(facet->corners[c])), first->offset));
    return wide_bits(lanes & (least < 0.5f * TIE_MARGIN * first->distance2));
}

/* The nearer of two points. Unless `first` is NULL, only a point well in front of the tangent plane
 * there can win. */
FFX_INLINE wide_closest nearer_of(wide_closest next, wide_closest best, const wide_closest *first)
{
    wide_int wins = (next.distance2 < best.distance2) |
                    ((next.distance2 == best.distance2) & (next.triangle < best.triangle));
    if (first)
        wins &= wide3_dot(next.offset, first->offset) < 0.5f * first->distance2;
    return select_closest(wins, next, best);
}

#endif
