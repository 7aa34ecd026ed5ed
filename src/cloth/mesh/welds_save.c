/* Saves and reads a cloth's welds. They are listed, and not found again, so that a checkpoint does
 * not depend on the tolerance. */
#include "cloth/mesh/welds_save.h"

#include "core/memory.h"

#include <string.h>

void ffx_cloth_welds_save(const ffx_cloth_welds *welds, const ffx_mesh *mesh, ffx_sink *sink)
{
    ffx_put_u32(sink, (uint32_t)welds->copy_count);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const uint32_t copy[3] = {i, welds->original[i], welds->representative[i]};
        if (welds->representative[i] != i)
            ffx_put(sink, copy, sizeof copy);
    }
    ffx_put_u32(sink, (uint32_t)welds->repeat_count);
    for (uint32_t t = 0; t < mesh->triangle_count; t++)
        if (welds->is_repeat[t])
            ffx_put_u32(sink, t);
    ffx_put_u32(sink, welds->sewn_shape != NULL);
    if (welds->sewn_shape)
        ffx_put(sink, welds->sewn_shape, mesh->vertex_count * sizeof *welds->sewn_shape);
}

static ffx_status read_copies(ffx_cloth_welds *welds, const ffx_mesh *mesh, ffx_source *source)
{
    const uint32_t last = (uint32_t)mesh->vertex_count - 1;
    const uint32_t count = ffx_get_u32(source, "the count of welded copies", last);
    for (uint32_t k = 0, previous = 0; k < count && source->status == FFX_OK; k++) {
        const uint32_t copy = ffx_get_u32(source, "a welded copy", last);
        const uint32_t original = ffx_get_u32(source, "a copy's original", copy);
        const uint32_t first = ffx_get_u32(source, "a copy's representative", original);
        welds->original[copy] = original;
        welds->representative[copy] = first;
        if (copy <= previous || first == copy || welds->original[original] != original ||
            welds->representative[first] != first || welds->representative[original] != first)
            ffx_source_fail(source, FFX_ERROR_FORMAT, "the weld of vertex %u is impossible", copy);
        previous = copy;
    }
    return source->status;
}

static ffx_status read_repeats(ffx_cloth_welds *welds, const ffx_mesh *mesh, ffx_source *source)
{
    const uint32_t last = (uint32_t)mesh->triangle_count - 1;
    const uint32_t count = ffx_get_u32(source, "the count of repeated faces", last);
    for (uint32_t k = 0; k < count && source->status == FFX_OK; k++)
        welds->is_repeat[ffx_get_u32(source, "a repeated face", last)] = true;
    return source->status;
}

ffx_status ffx_cloth_welds_read(ffx_cloth_welds *welds, const ffx_mesh *mesh, ffx_source *source)
{
    FFX_TRY(read_copies(welds, mesh, source));
    FFX_TRY(read_repeats(welds, mesh, source));
    ffx_cloth_welds_link(welds, mesh);
    if (!ffx_get_u32(source, "sewn", welds->copy_count > 0))
        return source->status;
    const size_t count = mesh->vertex_count;
    const uint8_t *shape = ffx_get_floats(source, "the sewn shape", 3 * count, FFX_MAX_SAVED);
    FFX_TRY(source->status);
    FFX_TRY(FFX_RESERVE(mesh->handle.context, welds->sewn_shape, count));
    memcpy(welds->sewn_shape, shape, count * sizeof *welds->sewn_shape);
    return FFX_OK;
}
