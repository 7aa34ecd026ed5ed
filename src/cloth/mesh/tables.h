/* A cloth's tables are all that follows from its mesh and its welds: the topology, areas, springs,
 * hinges, patches, and the mirror on a device. Sewing and restoring replace them. */
#ifndef FFX_CLOTH_MESH_TABLES_H
#define FFX_CLOTH_MESH_TABLES_H

#include "cloth/cloth.h"

/* Copies vertices, faces and attributes. A grid's cells become quads too. Destroy the copy after a
 * failure as well. */
ffx_status ffx_cloth_copy_source(ffx_context *context, const ffx_mesh *mesh, ffx_mesh **copy);

/* Fails early if the memory will not do: no cloth of these counts takes fewer bytes. */
ffx_status ffx_cloth_check_budget(const ffx_context *context, size_t vertices, size_t triangles);
/* Builds the arrays and tables of a new cloth that has its config, source and welds. */
ffx_status ffx_cloth_build(ffx_cloth *cloth);
/* Builds the same cloth with other welds, which it takes over. Destroy it after a failure too. */
ffx_status ffx_cloth_build_variant(const ffx_cloth *cloth, ffx_cloth_welds *welds,
                                   ffx_cloth **variant);
/* Exchanges the welds and tables of a cloth, whose state must be on the host, and its variant. */
void ffx_cloth_adopt_tables(ffx_cloth *cloth, ffx_cloth *variant);

#endif
