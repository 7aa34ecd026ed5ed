/* Chooses a particle's one or two closest points on a boundary's triangles. The includer supplies
 * the wide float. The device compiles this too. */
#ifndef FFX_CONTACT_CLOSEST_MATH_H
#define FFX_CONTACT_CLOSEST_MATH_H

#include "math/facet.h"

/* In spacings: the furthest contact, and the furthest second contact, as in a crease. A particle
 * that pressed on the boundary in the last substep is likely still within the third, so that
 * quicker search comes first. */
#define PENALTY_REACH 1.2f
#define SECOND_PENALTY_REACH 0.7f
#define PRESSED_REACH 0.5f

/* A triangle whose squared sine is less than this counts only by its sides. */
#define LEAST_SINE2 1e-6f

/* Covers rounding in the distance to a box, which must not hide a triangle that ties. */
#define TIE_MARGIN 1.01f

typedef struct wide_closest {
    wide_int triangle;
    wide u, v, distance2;
    wide3 offset; /* To the particle. */
} wide_closest;

FFX_INLINE wide_closest closest_on(const ffx_facet *facet, uint32_t triangle, wide3 point)
{
    const ffx_vec3 e = v3_sub(facet->corners[1], facet->corners[0]);
    const ffx_vec3 f = v3_sub(facet->corners[2], facet->corners[0]);
    const float ee = v3_dot(e, e), ef = v3_dot(e, f), ff = v3_dot(f, f), area2 = ee * ff - ef * ef;
    float inverse[4] = {ee, ff, fabsf(ee + ff - 2 * ef), fabsf(area2)};
    for (int k = 0; k < 4; k++)
        inverse[k] = 1 / (inverse[k] + 1e-37f);
    const wide3 p = wide3_sub(point, wide3_set(facet->corners[0]));
    const wide s = wide3_dot(p, wide3_set(e)), t = wide3_dot(p, wide3_set(f));

    /* The best of the three sides, by the squared distance less p . p. */
    const wide on_e = wide_clamp(s * inverse[0], 0, 1), on_f = wide_clamp(t * inverse[1], 0, 1);
    const wide rise = t - s + (ee - ef), across = wide_clamp(rise * inverse[2], 0, 1);
    const wide by_e = on_e * (on_e * ee - 2 * s), by_f = on_f * (on_f * ff - 2 * t);
    const wide by_third = ee - 2 * s + across * (across * (ee + ff - 2 * ef) - 2 * rise);
    const wide_int third = by_third < wide_min(by_e, by_f);
    wide u = wide_select(third, 1 - across, wide_keep(by_e <= by_f, on_e));
    wide v = wide_select(third, across, wide_keep(by_e > by_f, on_f));
    if (area2 > LEAST_SINE2 * ee * ff) {
        const wide inner_u = (s * ff - t * ef) * inverse[3],
                   inner_v = (t * ee - s * ef) * inverse[3];
        const wide_int inside = (inner_u >= 0) & (inner_v >= 0) & (inner_u + inner_v <= 1);
        u = wide_select(inside, inner_u, u);
        v = wide_select(inside, inner_v, v);
    }
    const wide3 offset = wide3_add_scaled(wide3_add_scaled(p, wide3_set(e), -u), wide3_set(f), -v);
    return (wide_closest){(wide_int){0} + (int32_t)triangle, u, v, wide3_dot(offset, offset),
                          offset};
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
