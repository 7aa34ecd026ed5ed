#include "sph/wetting.h"

#include "sph/records.h"

/* In sheets. Folds behind the nearest sheet must not push the liquid off. */
#define MOST_COVER 1.25f

/* Of a layer of liquid. The samples' sum varies by 15%, and must not stir a fill. */
#define COVER_AT_REST 0.8f

void FFX_KERNEL(ffx_wetting_cover)(const ffx_context *context, const ffx_sph_model *model,
                                   ffx_wetting *wetting)
{
    const ffx_touch *touch = &wetting->touch;
    const float support = FFX_SAMPLE_SUPPORT * model->spacing, inverse2 = 1 / (support * support);
    /* A flat sheet gives `sheet` times nearness2^4. Liquid rests half a spacing from it.
     */
    const float sheet = 0.25f * FFX_PI * support * support;
    const float scale = COVER_AT_REST * model->layer_density /
                        (sheet * powf(1 - 0.25f / (FFX_SAMPLE_SUPPORT * FFX_SAMPLE_SUPPORT), 4));
    FFX_PARALLEL_FOR(context, touch->count)
    for (size_t k = 0; k < touch->count; k += FFX_LANES) {
        const wide3 position = wide3_load(touch->origin, k), normal = wide3_load(touch->normal, k);
        const ffx_neighbour_list list = ffx_neighbours_of(&wetting->near, k);
        wide cover = wide_set(0), slope = wide_set(0);
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wide_field sample = gather_field(wetting->records, 4, row);
            const wide3 offset = wide3_sub(position, sample.vector);
            const wide nearness2 = wide_positive_part(1 - wide3_dot(offset, offset) * inverse2);
            cover += sample.scalar * poly6(nearness2);
            slope += sample.scalar * poly6_slope(nearness2) * wide3_dot(offset, normal);
        }
        const wide_int free = cover < MOST_COVER * sheet;
        wide_store(wetting->cover + k, scale * wide_min(cover, wide_set(MOST_COVER * sheet)));
        wide_store(wetting->slope + k,
                   wide_keep(free, wide_positive_part(slope) * (scale * inverse2)));
    }
}
