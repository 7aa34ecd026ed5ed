/* An emitter in a checkpoint. */
#include "particles/emitter.h"

#include "storage/stream.h"

static ffx_status save(const void *handle, ffx_sink *sink)
{
    const ffx_emitter *emitter = handle;
    ffx_put_sized(sink, &emitter->config, sizeof emitter->config);
    ffx_put_sized(sink, &emitter->stats, sizeof emitter->stats);
    ffx_put_f64(sink, emitter->progress);
    return FFX_OK;
}

static ffx_status read_draft(void *handle, ffx_source *source, void *draft)
{
    (void)handle;
    ffx_emitter *saved = draft;
    ffx_emitter_config config;
    ffx_get_sized(source, "the config", &config, sizeof config);
    ffx_get_sized(source, "the stats", &saved->stats, sizeof saved->stats);
    saved->progress = ffx_get_f64(source, "the remainder", 0, 1);
    return ffx_emitter_read_config(&saved->config, &config);
}

static void apply(void *handle, void *draft)
{
    ffx_emitter *emitter = handle;
    const ffx_emitter *saved = draft;
    emitter->config = saved->config;
    emitter->stats = saved->stats;
    emitter->progress = saved->progress;
}

static void release(void *handle)
{
    ffx_emitter_destroy(handle);
}

const ffx_saver ffx_emitter_saver = {
    2, "an emitter", release, save, sizeof(ffx_emitter), read_draft, apply, NULL,
};
