/* Stitches pairs of vertices together. */
#include "cloth/cloth.h"
#include "core/memory.h"

ffx_status ffx_cloth_sew(ffx_cloth *cloth, const uint32_t *vertex_pairs, size_t count)
{
    FFX_ENTER();
    FFX_TRY(ffx_check_range("count", (double)count, 0, UINT32_MAX / 2));
    FFX_TRY(ffx_cloth_check_indices(cloth, "vertex_pairs", vertex_pairs, 2 * count));
    for (size_t k = 0; k < 2 * count; k++)
        if (cloth->area[vertex_pairs[k]] == 0)
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "vertex_pairs[%zu] is %u, which no triangle uses, so it cannot be sewn",
                            k, vertex_pairs[k]);
    ffx_cloth_ties *ties = &cloth->ties;
    FFX_TRY(FFX_GROW(cloth->handle.context, ties->stitches, ties->stitch_count + count));
    for (size_t k = 0; k < count; k++) {
        const ffx_stitch stitch = {vertex_pairs[2 * k], vertex_pairs[2 * k + 1]};
        if (stitch.a != stitch.b)
            ties->stitches[ties->stitch_count++] = stitch;
    }
    cloth->changes.ties = true;
    ffx_cloth_wake(cloth);
    return FFX_OK;
}
