/* Bending forces within a substep: first the moment of each hinge, then their sum at each
 * vertex. */
#include "cloth/dynamics/packed_wide.h"

/* The offsets, in floats, from an interleaved block to its two neighbours. At the end of a strip
 * the neighbour is the block at the row's other end, shifted by one lane. What is read beyond the
 * cloth's border has no stiffness and no moment. */
typedef struct neighbours {
    ptrdiff_t before, after;
} neighbours;

FFX_INLINE neighbours along_row(size_t k, size_t blocks_per_row)
{
    const ptrdiff_t wrap = (ptrdiff_t)(blocks_per_row - 1) * FFX_BLOCK_FLOATS - 1;
    return (neighbours){k == 0 ? wrap : -FFX_BLOCK_FLOATS,
                        k + 1 == blocks_per_row ? -wrap : FFX_BLOCK_FLOATS};
}

FFX_INLINE wide3 second_difference(const float *middle, neighbours around)
{
    const wide3 here = load_columns(middle).xyz;
    return wide3_add(wide3_sub(load_columns(middle + around.before).xyz, here),
                     wide3_sub(load_columns(middle + around.after).xyz, here));
}

/* Finds a grid's moments or, if `applying`, adds their second differences to the velocities. */
FFX_INLINE void bend_grid(const ffx_cloth *cloth, ffx_range range, float length, bool applying)
{
    const ffx_bending bending = cloth->bending;
    const ffx_packed_vertices packed = cloth->packed;
    const size_t blocks_per_row = cloth->springs.blocks_per_row;
    const ptrdiff_t row = (ptrdiff_t)blocks_per_row * FFX_BLOCK_FLOATS;
    const neighbours across = {-row, row};
    size_t k = range.begin / FFX_GROUP % blocks_per_row;
    for (size_t first = range.begin; first < range.end; first += FFX_GROUP) {
        const neighbours along = along_row(k, blocks_per_row);
        k = k + 1 == blocks_per_row ? 0 : k + 1;
        for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES) {
            const size_t i = 4 * first + lane;
            if (applying) {
                const wide3 sum = wide3_add(second_difference(bending.moments[0] + i, along),
                                            second_difference(bending.moments[1] + i, across));
                const wide gain = load_columns(packed.position + i).w * -length;
                store_columns(
                    packed.delta_v + i,
                    wide3_add_scaled(load_columns(packed.load_delta_v + i).xyz, sum, gain));
                continue;
            }
            FFX_UNROLL
            for (size_t axis = 0; axis < 2; axis++) {
                const wide3 deflection =
                    second_difference(bending.predicted + i, axis ? across : along);
                const wide scale = wide_load(bending.scales[axis] + first + lane);
                store_columns(bending.moments[axis] + i,
                              wide3_scale(deflection, scale * bending.stiffness));
            }
        }
    }
}

static void find_hinge_moments(const ffx_bending bending, ffx_range hinges)
{
    for (size_t h = hinges.begin; h < hinges.end; h++) {
        const ffx_hinge *hinge = &bending.hinges[h];
        const quad base = quad_load(bending.predicted + 4 * (size_t)hinge->index[0]);
        quad deflection = {0};
        FFX_UNROLL
        for (size_t k = 1; k < 4; k++)
            deflection += (quad_load(bending.predicted + 4 * (size_t)hinge->index[k]) - base) *
                          hinge->weight[k];
        const float stiffness = ffx_hinge_stiffness(
            hinge, v3(deflection[0], deflection[1], deflection[2]), bending.stiffness);
        quad_store(bending.moments[0] + 4 * h, deflection * stiffness);
    }
}

static void apply_hinge_moments(const ffx_cloth *cloth, ffx_range range, float length)
{
    const ffx_bending bending = cloth->bending;
    const ffx_packed_vertices packed = cloth->packed;
    for (size_t p = range.begin; p < range.end; p++) {
        quad sum = {0};
        for (size_t k = bending.corners.start[p]; k < bending.corners.start[p + 1]; k++)
            sum += quad_load(bending.moments[0] + (bending.corners.order[k] & ~3u)) *
                   bending.corner_weights[k];
        quad_store(packed.delta_v + 4 * p,
                   quad_load(packed.load_delta_v + 4 * p) +
                       only_xyz(sum * (packed.position[4 * p + 3] * -length)));
    }
}

void FFX_SIMD_FUNCTION(ffx_cloth_bend)(const ffx_cloth *cloth, float ahead, float length)
{
    const ffx_range all = {0, cloth->springs.block_count * FFX_GROUP};
    for (size_t i = 0; i < 4 * all.end; i += FFX_LANES)
        wide_store(cloth->bending.predicted + i, wide_load(cloth->packed.position + i) +
                                                     wide_load(cloth->packed.velocity + i) * ahead);
    if (cloth->springs.blocks_per_row) {
        bend_grid(cloth, all, 0, false);
        bend_grid(cloth, all, length, true);
    } else {
        find_hinge_moments(cloth->bending, (ffx_range){0, cloth->bending.hinge_count});
        apply_hinge_moments(cloth, all, length);
    }
}
