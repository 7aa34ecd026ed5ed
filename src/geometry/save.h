/* Geometry within the checkpoints of other handles. */
#ifndef FFX_GEOMETRY_SAVE_H
#define FFX_GEOMETRY_SAVE_H

#include "bodies/colliders.h"
#include "storage/stream.h"

/* Of the vertices and triangles. It tells a checkpoint's mesh from another. */
uint64_t ffx_mesh_fingerprint(const ffx_mesh *mesh);

/* The start of a record whose handle must be of the same mesh. */
void ffx_put_mesh_mark(ffx_sink *sink, size_t vertex_count, uint64_t fingerprint);
void ffx_check_mesh_mark(ffx_source *source, size_t vertex_count, uint64_t fingerprint);

void ffx_put_pose(ffx_sink *sink, const ffx_pose *pose);
ffx_pose ffx_get_pose(ffx_source *source, const char *what);

/* Zeroed, it is ready for reading. */
typedef struct ffx_colliders_draft {
    ffx_colliders list;
    const uint8_t **starts; /* For each: its morph's vertices in the source, or NULL. */
} ffx_colliders_draft;

/* These do for a list what an ffx_saver does for a handle. */
ffx_status ffx_colliders_save(const ffx_colliders *colliders, ffx_sink *sink);
ffx_status ffx_colliders_read(ffx_context *context, const ffx_colliders *colliders,
                              ffx_source *source, ffx_colliders_draft *draft);
void ffx_colliders_apply(ffx_colliders *colliders, ffx_colliders_draft *draft);
void ffx_colliders_discard(ffx_colliders_draft *draft);

#endif
