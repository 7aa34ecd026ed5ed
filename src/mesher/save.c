/* A mesher in a checkpoint: its settings and colliders. No build depends on an earlier one. */
#include "mesher/mesher.h"

#include "bodies/colliders_save.h"

static ffx_status save(const void *handle, ffx_sink *sink)
{
    const ffx_mesher *mesher = handle;
    ffx_put_sized(sink, &mesher->config, sizeof mesher->config);
    ffx_put_sized(sink, &mesher->stats, sizeof mesher->stats);
    FFX_TRY(ffx_colliders_save(&mesher->walls.colliders, sink));
    return ffx_colliders_save(&mesher->walls.shells, sink);
}

typedef struct draft {
    ffx_mesher_config config;
    ffx_mesher_stats stats;
    ffx_colliders_draft colliders, shells;
} draft;

static ffx_status read_walls(const ffx_mesher *mesher, ffx_source *source, bool shells,
                             ffx_colliders_draft *walls)
{
    const ffx_colliders *own = shells ? &mesher->walls.shells : &mesher->walls.colliders;
    FFX_TRY(ffx_colliders_read(mesher->handle.context, own, source, walls));
    for (size_t k = 0; k < walls->list.count; k++)
        if (ffx_posed_is_shell(&walls->list.items[k].posed) != shells)
            ffx_source_fail(source, FFX_ERROR_FORMAT, "its solids and shells are mixed up");
    return source->status;
}

static ffx_status read_draft(void *handle, ffx_source *source, void *opaque)
{
    const ffx_mesher *mesher = handle;
    draft *next = opaque;
    ffx_mesher_config config;
    ffx_get_sized(source, "the config", &config, sizeof config);
    ffx_get_sized(source, "the stats", &next->stats, sizeof next->stats);
    FFX_TRY(ffx_mesher_read_config(&next->config, &config));
    FFX_TRY(read_walls(mesher, source, false, &next->colliders));
    return read_walls(mesher, source, true, &next->shells);
}

static void apply(void *handle, void *opaque)
{
    ffx_mesher *mesher = handle;
    draft *next = opaque;
    mesher->config = next->config;
    mesher->stats = next->stats;
    ffx_colliders_apply(&mesher->walls.colliders, &next->colliders);
    ffx_colliders_apply(&mesher->walls.shells, &next->shells);
}

static void discard(void *opaque)
{
    ffx_colliders_discard(&((draft *)opaque)->colliders);
    ffx_colliders_discard(&((draft *)opaque)->shells);
}

static void release(void *handle)
{
    ffx_mesher_destroy(handle);
}

const ffx_saver ffx_mesher_saver = {
    9, "a mesher", release, save, sizeof(draft), read_draft, apply, discard,
};
