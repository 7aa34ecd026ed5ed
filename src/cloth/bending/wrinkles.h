/* The faces of a general mesh, as they wrinkle. Without wrinkles a mesh would lock: it could bend
 * only along its own edges. */
#ifndef FFX_CLOTH_BENDING_WRINKLES_H
#define FFX_CLOTH_BENDING_WRINKLES_H

#include "cloth/bending/wrinkle_math.h"
#include "cloth/springs/springs.h"

typedef struct ffx_wrinkles {
    ffx_wrinkle_batch *batches; /* Those of triangles, and then those of quads. */
    size_t triangle_batches, batch_count;
    float *shortening;  /* Scratch, by ffx_shortening_index. */
    uint32_t *faces[2]; /* Per slot of the springs: its faces' entries in `shortening`, or 0. */
} ffx_wrinkles;

/* `index_of` gives each vertex's packed vertex. */
ffx_status ffx_wrinkles_build(ffx_context *context, ffx_wrinkles *wrinkles,
                              const ffx_cloth_topology *topology, const ffx_springs *springs,
                              const uint32_t *index_of);
void ffx_wrinkles_free(ffx_wrinkles *wrinkles);

#endif
