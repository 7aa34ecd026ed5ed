/* A FLIP solver in a checkpoint. The liquid's state is saved with the particles. */
#include "flip/flip.h"

#include "bodies/colliders_save.h"

static ffx_status save(const void *handle, ffx_sink *sink)
{
    const ffx_flip *flip = handle;
    ffx_put_sized(sink, &flip->config, sizeof flip->config);
    ffx_put_sized(sink, &flip->stats, sizeof flip->stats);
    return ffx_colliders_save(&flip->colliders, sink);
}

typedef struct draft {
    ffx_flip_config config;
    ffx_flip_stats stats;
    ffx_colliders_draft colliders;
} draft;

static ffx_status read_draft(void *handle, ffx_source *source, void *opaque)
{
    const ffx_flip *flip = handle;
    draft *next = opaque;
    ffx_flip_config config;
    ffx_get_sized(source, "the config", &config, sizeof config);
    ffx_get_sized(source, "the stats", &next->stats, sizeof next->stats);
    FFX_TRY(ffx_flip_read_config(&next->config, &config));
    return ffx_colliders_read(flip->handle.context, &flip->colliders, source, &next->colliders);
}

static void apply(void *handle, void *opaque)
{
    ffx_flip *flip = handle;
    draft *next = opaque;
    flip->config = next->config;
    flip->stats = next->stats;
    ffx_colliders_apply(&flip->colliders, &next->colliders);
}

static void discard(void *opaque)
{
    ffx_colliders_discard(&((draft *)opaque)->colliders);
}

static void release(void *handle)
{
    ffx_flip_destroy(handle);
}

const ffx_saver ffx_flip_saver = {
    4, "a FLIP solver", release, save, sizeof(draft), read_draft, apply, discard,
};
