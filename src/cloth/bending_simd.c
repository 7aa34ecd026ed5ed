/* Bending forces within a substep: first the moment of each kink, then their sum at each vertex. */
#include "cloth/blocks.h"

/* How many floats from a woven block its neighbours lie. Past the end of a strip is the other end
 * of the row, one lane over. What that reads beyond the cloth has no stiffness and no moment. */
typedef struct neighbours {
    ptrdiff_t before, after;
} neighbours;

FFX_INLINE neighbours along_row(size_t k, size_t strip)
{
    const ptrdiff_t wrap = (ptrdiff_t)(strip - 1) * FFX_BLOCK_FLOATS - 1;
    return (neighbours){k == 0 ? wrap : -FFX_BLOCK_FLOATS,
                        k + 1 == strip ? -wrap : FFX_BLOCK_FLOATS};
}

FFX_INLINE wide3 second_difference(const float *middle, neighbours around)
{
    const wide3 here = load_columns(middle).xyz;
    return wide3_add(wide3_sub(load_columns(middle + around.before).xyz, here),
                     wide3_sub(load_columns(middle + around.after).xyz, here));
}

FFX_INLINE void visit_weave(const ffx_cloth *cloth, ffx_range places, float length, bool pushing)
{
    const ffx_bending bending = cloth->bending;
    const ffx_cloth_blocks blocks = cloth->blocks;
    const size_t strip = cloth->springs.strip;
    const ptrdiff_t row = (ptrdiff_t)strip * FFX_BLOCK_FLOATS;
    const neighbours across = {-row, row};
    size_t k = places.begin / FFX_GROUP % strip;
    for (size_t first = places.begin; first < places.end; first += FFX_GROUP) {
        const neighbours along = along_row(k, strip);
        k = k + 1 == strip ? 0 : k + 1;
        for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES) {
            const size_t i = 4 * first + lane;
            if (pushing) {
                const wide3 sum = wide3_add(second_difference(bending.moments[0] + i, along),
                                            second_difference(bending.moments[1] + i, across));
                const wide gain = load_columns(blocks.position + i).w * -length;
                store_columns(blocks.velocity + i,
                              wide3_add_scaled(load_columns(blocks.velocity + i).xyz, sum, gain));
                continue;
            }
            FFX_UNROLL
            for (size_t axis = 0; axis < 2; axis++) {
                const wide3 kink = second_difference(bending.ahead + i, axis ? across : along);
                const wide share = wide_load(bending.shares[axis] + first + lane);
                store_columns(bending.moments[axis] + i,
                              wide3_scale(kink, share * bending.stiffness));
            }
        }
    }
}

static void bend_hinges(const ffx_bending bending, ffx_range hinges)
{
    for (size_t h = hinges.begin; h < hinges.end; h++) {
        const ffx_hinge *hinge = &bending.hinges[h];
        const quad base = quad_load(bending.ahead + 4 * (size_t)hinge->place[0]);
        quad kink = {0};
        FFX_UNROLL
        for (size_t k = 1; k < 4; k++)
            kink +=
                (quad_load(bending.ahead + 4 * (size_t)hinge->place[k]) - base) * hinge->weight[k];
        const float pull = ffx_hinge_pull(hinge, v3(kink[0], kink[1], kink[2]), bending.stiffness);
        quad_store(bending.moments[0] + 4 * h, kink * pull);
    }
}

static void push_by_hinges(const ffx_cloth *cloth, ffx_range places, float length)
{
    const ffx_bending bending = cloth->bending;
    const ffx_cloth_blocks blocks = cloth->blocks;
    for (size_t p = places.begin; p < places.end; p++) {
        quad sum = {0};
        for (size_t k = bending.corners.start[p]; k < bending.corners.start[p + 1]; k++)
            sum += quad_load(bending.moments[0] + (bending.corners.order[k] & ~3u)) *
                   bending.corner_weights[k];
        quad_add_to(blocks.velocity + 4 * p,
                    only_xyz(sum * (blocks.position[4 * p + 3] * -length)));
    }
}

void FFX_KERNEL(ffx_cloth_find_moments)(const ffx_cloth *cloth, ffx_range places, ffx_range hinges)
{
    if (cloth->springs.strip)
        visit_weave(cloth, places, 0, false);
    else
        bend_hinges(cloth->bending, hinges);
}

void FFX_KERNEL(ffx_cloth_apply_moments)(const ffx_cloth *cloth, ffx_range places, float length)
{
    if (cloth->springs.strip)
        visit_weave(cloth, places, length, true);
    else
        push_by_hinges(cloth, places, length);
}
