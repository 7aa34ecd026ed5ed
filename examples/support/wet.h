/* What the examples of water and cloth share: SPH water in a room, coupled to one cloth. */
#ifndef EXAMPLES_SUPPORT_WET_H
#define EXAMPLES_SUPPORT_WET_H

#include <libfluidfx.h>

typedef struct wet {
    ffx_box room;
    ffx_particles *water;
    ffx_sph *sph;
    ffx_cloth *cloth;
    ffx_coupling *coupling;
} wet;

/* There is no water yet. The scene takes over the cloth. `spacing` is in metres. */
wet wet_create(ffx_box room, float spacing, ffx_cloth *cloth, ffx_coupling_method method);
void wet_destroy(wet *scene);

/* Advances by one frame. */
void wet_step(wet *scene);

/* Starts a new image with the room, the cloth and the water. */
void wet_draw(const wet *scene, ffx_preview *preview, const ffx_preview_style *style);

#endif
