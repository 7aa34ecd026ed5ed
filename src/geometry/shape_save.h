/* Meshes and poses within the checkpoints of other handles. */
#ifndef FFX_GEOMETRY_SHAPE_SAVE_H
#define FFX_GEOMETRY_SHAPE_SAVE_H

#include "math/pose.h"
#include "storage/stream.h"

/* A hash of the vertices and triangles, which tells a checkpoint's mesh from another. */
uint64_t ffx_mesh_fingerprint(const ffx_mesh *mesh);

/* Write and check a mesh's vertex count and fingerprint. They start a record that can only be
 * restored into a handle made from the same mesh. */
void ffx_put_mesh_identity(ffx_sink *sink, size_t vertex_count, uint64_t fingerprint);
void ffx_check_mesh_identity(ffx_source *source, size_t vertex_count, uint64_t fingerprint);

void ffx_put_pose(ffx_sink *sink, const ffx_pose *pose);
ffx_pose ffx_get_pose(ffx_source *source, const char *what);

#endif
