/* The dam break that two examples share: a wall of water at one end of a tank, and an obstacle. */
#ifndef EXAMPLES_SUPPORT_DAM_H
#define EXAMPLES_SUPPORT_DAM_H

#include <libfluidfx.h>

typedef struct dam {
    ffx_box tank;
    ffx_particles *water;
    ffx_shape *obstacle;
    ffx_mesh *mesh; /* What the obstacle was made from, or NULL for the built-in pillar. */
} dam;

/* `spacing` is in metres; the tank is 2.4 m long. The OBJ file, whose up is y, is scaled and placed
 * to fit. With NULL for its path, the obstacle is a pillar. */
dam dam_create(float spacing, const char *obj_path);
void dam_destroy(dam *scene);

/* A preview that looks at the tank. */
ffx_preview *dam_preview(const dam *scene, int width, int height);

/* Starts a new image with the tank, the obstacle and the water. */
void dam_draw(const dam *scene, ffx_preview *preview);

#endif
