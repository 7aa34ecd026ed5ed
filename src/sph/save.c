/* Saves and restores an SPH solver. Its per-particle state is saved with the particles, as
 * attributes. */
#include "sph/sph.h"

#include "bodies/colliders_save.h"

static ffx_status save(const void *handle, ffx_sink *sink)
{
    const ffx_sph *sph = handle;
    ffx_put_sized(sink, &sph->config, sizeof sph->config);
    ffx_put_sized(sink, &sph->stats, sizeof sph->stats);
    return ffx_colliders_save(&sph->solids.colliders, sink);
}

typedef struct draft {
    ffx_sph_config config;
    ffx_sph_stats stats;
    ffx_colliders_draft colliders;
} draft;

static ffx_status read_draft(void *handle, ffx_source *source, void *opaque)
{
    const ffx_sph *sph = handle;
    draft *next = opaque;
    ffx_sph_config config;
    ffx_get_sized(source, "the config", &config, sizeof config);
    ffx_get_sized(source, "the stats", &next->stats, sizeof next->stats);
    FFX_TRY(ffx_sph_read_config(&next->config, &config));
    return ffx_colliders_read(sph->handle.context, &sph->solids.colliders, source,
                              &next->colliders);
}

static void apply(void *handle, void *opaque)
{
    ffx_sph *sph = handle;
    draft *next = opaque;
    sph->config = next->config;
    sph->stats = next->stats;
    ffx_colliders_apply(&sph->solids.colliders, &next->colliders);
}

static void discard(void *opaque)
{
    ffx_colliders_discard(&((draft *)opaque)->colliders);
}

static void release(void *handle)
{
    ffx_sph_destroy(handle);
}

const ffx_saver ffx_sph_saver = {
    5, "an SPH solver", release, save, sizeof(draft), read_draft, apply, discard,
};
