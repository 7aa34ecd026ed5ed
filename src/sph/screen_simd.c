/* Keeps liquid from feeling liquid through a thin wall. Both particles of a pair make the same
 * test, so the lists stay symmetric. */
#include "sph/liquid.h"

#include "core/parallel.h"
#include "sph/records.h"

FFX_INLINE wide_int hides(wide_field screen, wide3 towards)
{
    return wide3_dot(screen.vector, towards) < -screen.scalar;
}

void FFX_KERNEL(ffx_sph_screen)(const ffx_context *context, ffx_sph_liquid *liquid,
                                const uint8_t *flags)
{
    const size_t count = liquid->set->count;
    const float *places = liquid->places, *screens = liquid->motions;
    uint32_t *indices = liquid->neighbours.indices;
    FFX_PARALLEL_FOR(context, count / 8)
    for (size_t i = 0; i < count; i += FFX_LANES)
        store_field(liquid->places + 4 * i, 4, wide3_load(liquid->set->position, i), wide_set(0));
    ffx_sph_pad_records(liquid->places, 4, count, FFX_SPH_FAR);

    const ffx_blocks blocks = ffx_blocks_of(count, FFX_SPH_BLOCK);
    FFX_PARALLEL_TASKS(context, count)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
            if (!flags[i / FFX_GROUP])
                continue;
            const wide3 position = wide3_load(liquid->set->position, i);
            const wide_field own = load_field(screens + 4 * i, 4);
            const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
            for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
                const wide3 other = gather_field(places, 4, row).vector;
                const wide_int hidden =
                    hides(own, wide3_sub(other, position)) |
                    hides(gather_field(screens, 4, row), wide3_sub(position, other));
                if (wide_bits(hidden))
                    wide_store_int(indices + (row - indices),
                                   (hidden & (int32_t)count) | (~hidden & wide_load_int(row)));
            }
        }
    }
}
