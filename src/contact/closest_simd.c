/* The nearest points of a boundary to each particle. They do not depend on the tree's shape. */
#include "contact/penalty.h"
#include "geometry/bvh/packet.h"

#include "contact/closest_math.h"

/* Unless `first` is NULL, only among points that stand well in front of that one's plane. */
FFX_INLINE wide_foot nearest_foot(const ffx_boundary *boundary, wide3 point, wide reach2,
                                  const wide_foot *first)
{
    wide_foot best = {.triangle = (wide_int){0} - 1, .distance2 = reach2};
    for (uint32_t cursor = 0, triangle; packet_next(
             &boundary->tree, point, point, best.distance2 * TIE_MARGIN, &cursor, &triangle);) {
        const ffx_facet facet = ffx_facet_of(boundary->position, boundary->triangles[triangle]);
        if (first && !juts_out(&facet, point, first,
                               packet_distance2(point, point, boundary->sweeps[triangle]) <=
                                   best.distance2 * TIE_MARGIN))
            continue;
        best = nearer_foot(foot_on(&facet, triangle, point), best, first);
    }
    return best;
}

FFX_INLINE wide_foot first_foot(const ffx_penalty *penalty, const ffx_boundary *boundary, size_t i,
                                wide3 point, wide_int present)
{
    const wide area = wide_set(penalty->units.spacing * penalty->units.spacing),
               nowhere = wide_set(-1);
    const wide reach2 = TOUCH_REACH * TOUCH_REACH * area;
    const wide_int pressed =
        present & (wide_load(penalty->memory->columns[0] + i) > penalty->units.weight);
    const wide_foot guess = nearest_foot(boundary, point,
                                         wide_select(pressed, PRESSED_REACH * PRESSED_REACH * area,
                                                     wide_select(present, reach2, nowhere)),
                                         NULL);
    const wide_int missed = pressed & (guess.triangle < 0);
    if (!wide_bits(missed))
        return guess;
    return choose_foot(
        missed, nearest_foot(boundary, point, wide_select(missed, reach2, nowhere), NULL), guess);
}

FFX_INLINE void store_feet(ffx_closest_point *to, wide_foot foot)
{
    for (size_t lane = 0; lane < FFX_LANES; lane++)
        to[2 * lane] =
            (ffx_closest_point){(uint32_t)foot.triangle[lane], {foot.u[lane], foot.v[lane]}};
}

void FFX_KERNEL(ffx_penalty_find_closest)(const ffx_context *context, ffx_penalty *penalty,
                                          const ffx_boundary *boundary, const ffx_particles *set)
{
    const float second_reach = SECOND_TOUCH_REACH * penalty->units.spacing;
    const wide nowhere = wide_set(-1), second_reach2 = wide_set(second_reach * second_reach);
    const ffx_blocks blocks = ffx_blocks_of(set->count, 16 * (size_t)FFX_GROUP);
    FFX_PARALLEL_TASKS(context, set->count)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
            const wide3 point = wide3_load(set->position, i);
            const wide_foot first =
                first_foot(penalty, boundary, i, point, wide_before(i, range.end));
            const wide_int close = (first.triangle >= 0) & (first.distance2 < second_reach2);
            store_feet(penalty->closest + 2 * i, first);
            store_feet(
                penalty->closest + 2 * i + 1,
                nearest_foot(boundary, point, wide_select(close, second_reach2, nowhere), &first));
        }
    }
}
