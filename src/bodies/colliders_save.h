/* A list of colliders within the checkpoint of the solver that owns it. */
#ifndef FFX_BODIES_COLLIDERS_SAVE_H
#define FFX_BODIES_COLLIDERS_SAVE_H

#include "bodies/colliders.h"
#include "geometry/shape_save.h"

/* A list that has been read from a checkpoint but not yet applied. It must be zeroed before
 * reading. */
typedef struct ffx_colliders_draft {
    ffx_colliders list;
    const uint8_t **starts; /* Per collider: its deformed vertices in the source, or NULL. */
} ffx_colliders_draft;

/* The four steps of an ffx_saver, for a list: write it; read and check it into a draft; swap the
 * draft in, which cannot fail; and free the draft. */
ffx_status ffx_colliders_save(const ffx_colliders *colliders, ffx_sink *sink);
ffx_status ffx_colliders_read(ffx_context *context, const ffx_colliders *colliders,
                              ffx_source *source, ffx_colliders_draft *draft);
void ffx_colliders_apply(ffx_colliders *colliders, ffx_colliders_draft *draft);
void ffx_colliders_discard(ffx_colliders_draft *draft);

#endif
