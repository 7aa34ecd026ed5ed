/* A cloth's ties within its checkpoint record. */
#ifndef FFX_CLOTH_TIES_TIES_SAVE_H
#define FFX_CLOTH_TIES_TIES_SAVE_H

#include "cloth/cloth.h"
#include "storage/stream.h"

static inline bool ffx_cloth_has_ties(const ffx_cloth_ties *ties)
{
    return ties->skin.to || ties->attachment_count > 0 || ties->stitch_count > 0 ||
           ties->has_teleported;
}

void ffx_cloth_ties_save(const ffx_cloth *cloth, ffx_sink *sink);
/* Reads zeroed `ties`, and checks them against the cloth's tables and the record's `colliders`.
 * Free them after a failure too. */
ffx_status ffx_cloth_ties_read(const ffx_cloth *cloth, const ffx_colliders *colliders,
                               ffx_source *source, ffx_cloth_ties *ties);

#endif
