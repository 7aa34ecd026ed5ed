/* The nearest points of a boundary to each particle. They do not depend on the tree's shape. */
#include "particles/packet.h"
#include "particles/touch.h"

/* A triangle whose squared sine is less than this counts only by its sides. */
#define LEAST_SINE2 1e-6f

/* Covers rounding in the distance to a box, which must not hide a triangle that ties. */
#define TIE_MARGIN 1.01f

typedef struct wide_foot {
    wide_int triangle;
    wide u, v, distance2;
    wide3 offset; /* To the particle. */
} wide_foot;

FFX_INLINE wide_foot foot_on(const ffx_boundary *boundary, uint32_t triangle, wide3 point)
{
    const ffx_facet facet = ffx_facet_of(boundary->position, boundary->triangles[triangle]);
    const ffx_vec3 e = v3_sub(facet.corners[1], facet.corners[0]);
    const ffx_vec3 f = v3_sub(facet.corners[2], facet.corners[0]);
    const float ee = v3_dot(e, e), ef = v3_dot(e, f), ff = v3_dot(f, f), area2 = ee * ff - ef * ef;
    const quad inverse = 1 / ((quad){ee, ff, fabsf(ee + ff - 2 * ef), fabsf(area2)} + 1e-37f);
    const wide3 p = wide3_sub(point, wide3_set(facet.corners[0]));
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
    return (wide_foot){(wide_int){0} + (int32_t)triangle, u, v, wide3_dot(offset, offset), offset};
}

FFX_INLINE wide_foot choose_foot(wide_int mask, wide_foot yes, wide_foot no)
{
    return (wide_foot){wide_select_int(mask, yes.triangle, no.triangle),
                       wide_select(mask, yes.u, no.u), wide_select(mask, yes.v, no.v),
                       wide_select(mask, yes.distance2, no.distance2),
                       wide3_select(mask, yes.offset, no.offset)};
}

/* Whether any corner stands well in front of the plane of a lane's first foot. */
FFX_INLINE bool juts_out(const ffx_boundary *boundary, uint32_t triangle, wide3 point,
                         const wide_foot *first, wide_int lanes)
{
    const ffx_facet facet = ffx_facet_of(boundary->position, boundary->triangles[triangle]);
    wide least = wide_set(INFINITY);
    FFX_UNROLL
    for (int c = 0; c < 3; c++)
        least = wide_min(least,
                         wide3_dot(wide3_sub(point, wide3_set(facet.corners[c])), first->offset));
    return wide_bits(lanes & (least < 0.5f * TIE_MARGIN * first->distance2));
}

/* Unless `first` is NULL, only among points that stand well in front of that one's plane. */
FFX_INLINE wide_foot nearest_foot(const ffx_boundary *boundary, wide3 point, wide reach2,
                                  const wide_foot *first)
{
    wide_foot best = {.triangle = (wide_int){0} - 1, .distance2 = reach2};
    for (uint32_t cursor = 0, triangle; packet_next(
             &boundary->tree, point, point, best.distance2 * TIE_MARGIN, &cursor, &triangle);) {
        if (first && !juts_out(boundary, triangle, point, first,
                               packet_distance2(point, point, boundary->sweeps[triangle]) <=
                                   best.distance2 * TIE_MARGIN))
            continue;
        const wide_foot next = foot_on(boundary, triangle, point);
        wide_int wins = (next.distance2 < best.distance2) |
                        ((next.distance2 == best.distance2) & (next.triangle < best.triangle));
        if (first)
            wins &= wide3_dot(next.offset, first->offset) < 0.5f * first->distance2;
        best = choose_foot(wins, next, best);
    }
    return best;
}

/* A particle that pressed on the boundary is likely still close to it, and a short reach is quick.
 */
FFX_INLINE wide_foot first_foot(const ffx_touch *touch, const ffx_boundary *boundary, size_t i,
                                wide3 point, wide_int present)
{
    const wide area = wide_set(touch->spacing * touch->spacing), nowhere = wide_set(-1);
    const wide reach2 = FFX_TOUCH_REACH * FFX_TOUCH_REACH * area;
    const wide_int pressed =
        present & (wide_load(touch->memory->columns[0] + i) > touch->weight_unit);
    const wide_foot guess = nearest_foot(
        boundary, point, wide_select(pressed, 0.25f * area, wide_select(present, reach2, nowhere)),
        NULL);
    const wide_int missed = pressed & (guess.triangle < 0);
    if (!wide_bits(missed))
        return guess;
    return choose_foot(
        missed, nearest_foot(boundary, point, wide_select(missed, reach2, nowhere), NULL), guess);
}

FFX_INLINE void store_feet(ffx_foot *to, wide_foot foot)
{
    for (size_t lane = 0; lane < FFX_LANES; lane++)
        to[2 * lane] = (ffx_foot){(uint32_t)foot.triangle[lane], {foot.u[lane], foot.v[lane]}};
}

void FFX_KERNEL(ffx_touch_find_feet)(const ffx_context *context, ffx_touch *touch,
                                     const ffx_boundary *boundary, const ffx_particles *set)
{
    const float second_reach = FFX_SECOND_TOUCH_REACH * touch->spacing;
    const wide nowhere = wide_set(-1), second_reach2 = wide_set(second_reach * second_reach);
    const ffx_blocks blocks = ffx_blocks_of(set->count, 16 * (size_t)FFX_GROUP);
    FFX_PARALLEL_TASKS(context, set->count)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
            const wide3 point = wide3_load(set->position, i);
            const wide_foot first =
                first_foot(touch, boundary, i, point, wide_before(i, range.end));
            const wide_int close = (first.triangle >= 0) & (first.distance2 < second_reach2);
            store_feet(touch->feet + 2 * i, first);
            store_feet(
                touch->feet + 2 * i + 1,
                nearest_foot(boundary, point, wide_select(close, second_reach2, nowhere), &first));
        }
    }
}
