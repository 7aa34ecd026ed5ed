/* Saves and restores a coupling: its cloths, and each one's subdivision into samples, which depends
 * on the past. */
#include "coupling/coupling.h"

#include "core/memory.h"
#include "exec/device.h"
#include "storage/stream.h"

#include <float.h>
#include <string.h>

static void put_subdivision(ffx_sink *sink, const ffx_cloth *cloth,
                            const ffx_cloth_samples *samples)
{
    ffx_put_f32(sink, samples->spacing);
    if (samples->spacing == 0)
        return;
    ffx_put(sink, samples->edge_parts, cloth->topology.edge_count * sizeof(uint32_t));
    ffx_put(sink, samples->shapes, cloth->topology.triangle_count * sizeof(ffx_sampled_shape));
}

static ffx_status put_piece(ffx_sink *sink, const ffx_cloth_set *cloth_set, size_t index)
{
    const ffx_cloth_set_piece *piece = &cloth_set->pieces[index];
    ffx_cloth_samples fetched = {.spacing = ffx_cloth_set_device_spacing(cloth_set)};
    const ffx_status status =
        FFX_IF_DEVICE(fetched.spacing > 0 && sink->block,
                      ffx_cloth_set_fetch_subdivision(cloth_set, index, &fetched), FFX_OK);
    if (status == FFX_OK)
        put_subdivision(sink, piece->cloth, fetched.spacing > 0 ? &fetched : &piece->samples);
    ffx_cloth_samples_free(&fetched);
    return status;
}

static ffx_status save(const void *handle, ffx_sink *sink)
{
    const ffx_coupling *coupling = handle;
    ffx_put_sized(sink, &coupling->config, sizeof coupling->config);
    ffx_put_sized(sink, &coupling->stats, sizeof coupling->stats);
    ffx_put_u32(sink, (uint32_t)coupling->cloth_set.piece_count);
    for (size_t k = 0; k < coupling->cloth_set.piece_count; k++)
        FFX_TRY(ffx_put_handle(sink, coupling->cloth_set.pieces[k].cloth, "cloth"));
    const bool is_outdated = ffx_cloth_set_is_outdated(&coupling->cloth_set);
    for (size_t k = 0; k < coupling->cloth_set.piece_count; k++) {
        if (is_outdated)
            ffx_put_f32(sink, 0);
        else
            FFX_TRY(put_piece(sink, &coupling->cloth_set, k));
    }
    return FFX_OK;
}

/* Any finite subdivision is harmless, since a step renews what does not fit the cloth. */
static ffx_status read_subdivision(ffx_source *source, ffx_cloth_set_piece *piece)
{
    const ffx_cloth *cloth = piece->cloth->restored ? piece->cloth->restored : piece->cloth;
    const ffx_cloth_topology *topology = &cloth->topology;
    ffx_cloth_samples *samples = &piece->samples;
    piece->revision = cloth->revision;
    const float spacing = ffx_get_f32(source, "the sample spacing", 0, FFX_MAX_MAGNITUDE);
    if (spacing == 0)
        return source->status;
    const uint8_t *parts = ffx_get(source, "the edges", topology->edge_count, sizeof(uint32_t));
    const uint8_t *shapes =
        ffx_get_floats(source, "the triangles", 4 * topology->triangle_count, FLT_MAX);
    FFX_TRY(source->status);
    FFX_TRY(ffx_cloth_samples_reset(samples, cloth, spacing));
    memcpy(samples->edge_parts, parts, topology->edge_count * sizeof(uint32_t));
    memcpy(samples->shapes, shapes, topology->triangle_count * sizeof(ffx_sampled_shape));
    return FFX_OK;
}

static ffx_status read_draft(void *handle, ffx_source *source, void *draft)
{
    ffx_coupling *saved = draft;
    ffx_cloth_set *cloth_set = &saved->cloth_set;
    cloth_set->context = ((ffx_coupling *)handle)->handle.context;
    ffx_coupling_config config;
    ffx_get_sized(source, "the config", &config, sizeof config);
    ffx_get_sized(source, "the stats", &saved->stats, sizeof saved->stats);
    FFX_TRY(ffx_coupling_read_config(&saved->config, &config));
    const size_t count =
        ffx_get_u32(source, "the cloth count", (uint32_t)source->handle_list->count);
    for (size_t k = 0; k < count; k++) {
        ffx_cloth *cloth = ffx_get_handle(source, &ffx_cloth_saver);
        FFX_TRY(source->status);
        if (ffx_cloth_set_check_context(cloth_set, "cloth", cloth->handle.context) != FFX_OK)
            return ffx_source_fail(source, FFX_ERROR_ARGUMENT,
                                   "one of its cloths is in another context, and one of the two "
                                   "has an OpenCL device; create both in the same context");
        FFX_TRY(ffx_cloth_set_add(cloth_set, cloth));
    }
    for (size_t k = 0; k < count; k++)
        FFX_TRY(read_subdivision(source, &cloth_set->pieces[k]));
    return FFX_OK;
}

static void apply(void *handle, void *draft)
{
    ffx_coupling *coupling = handle, *saved = draft;
    ffx_cloth_set *cloth_set = &coupling->cloth_set, *other = &saved->cloth_set;
    coupling->config = saved->config;
    coupling->stats = saved->stats;
    bool same_cloths = cloth_set->piece_count == other->piece_count;
    for (size_t k = 0; same_cloths && k < cloth_set->piece_count; k++) {
        same_cloths = cloth_set->pieces[k].cloth == other->pieces[k].cloth &&
                      cloth_set->pieces[k].revision == other->pieces[k].revision;
        /* Keep the memory of the samples. */
        FFX_SWAP(cloth_set->pieces[k].samples.points, other->pieces[k].samples.points);
    }
    if (!same_cloths)
        cloth_set->boundary.tree.node_count = 0;
    ffx_cloth_set_forget_device_subdivision(cloth_set);
    FFX_SWAP(cloth_set->pieces, other->pieces);
    FFX_SWAP(cloth_set->piece_count, other->piece_count);
}

static void discard(void *draft)
{
    ffx_cloth_set_free(&((ffx_coupling *)draft)->cloth_set);
}

static void release(void *handle)
{
    ffx_coupling_destroy(handle);
}

const ffx_saver ffx_coupling_saver = {
    7, "a coupling", release, save, sizeof(ffx_coupling), read_draft, apply, discard,
};
