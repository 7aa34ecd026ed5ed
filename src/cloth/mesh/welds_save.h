/* A cloth's welds within its checkpoint record. */
#ifndef FFX_CLOTH_MESH_WELDS_SAVE_H
#define FFX_CLOTH_MESH_WELDS_SAVE_H

#include "cloth/mesh/welds.h"
#include "storage/stream.h"

void ffx_cloth_welds_save(const ffx_cloth_welds *welds, const ffx_mesh *mesh, ffx_sink *sink);
/* Reads and checks them, into welds that were just created. */
ffx_status ffx_cloth_welds_read(ffx_cloth_welds *welds, const ffx_mesh *mesh, ffx_source *source);

#endif
