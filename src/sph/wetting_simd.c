#include "sph/wetting.h"

#include "sph/records.h"

#include "sph/cover_math.h"

void FFX_KERNEL(ffx_wetting_cover)(const ffx_context *context, const ffx_sph_model *model,
                                   ffx_wetting *wetting)
{
    const ffx_penalty *penalty = &wetting->penalty;
    const cover_law law = cover_law_of(model->spacing, model->layer_density);
    FFX_PARALLEL_FOR(context, penalty->count)
    for (size_t k = 0; k < penalty->count; k += FFX_LANES) {
        const wide3 position = wide3_load(penalty->origin, k),
                    normal = wide3_load(penalty->normal, k);
        const ffx_neighbour_list list = ffx_neighbours_of(&wetting->near, k);
        wide_cover sum = {wide_set(0), wide_set(0)};
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wide_field sample = gather_field(wetting->records, 4, row);
            sum = add_sample(sum, law, wide3_sub(position, sample.vector), sample.scalar, normal);
        }
        const wide_cover found = cover_of(sum, law);
        wide_store(wetting->cover + k, found.cover);
        wide_store(wetting->slope + k, found.slope);
    }
}
