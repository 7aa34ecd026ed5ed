/* A small scene with all that implicit viscosity and surface tension act on. */
#ifndef TESTS_SCENES_SPH_STICKY_H
#define TESTS_SCENES_SPH_STICKY_H

#include "scenes/sph/sph_scenes.h"

#define STICKY_SPACING 0.002f
#define STICKY_SUBSTEP 1e-4

typedef struct sticky_setup {
    ffx_sph_method method;
    int dimensions;
    float viscosity, tension;
    int side; /* Of the block, in particles. */
    bool colliders;
} sticky_setup;

typedef struct sticky_scene {
    sph_scene liquid;
    ffx_shape *colliders[2]; /* A driven lid and a light free ball, or NULL. */
} sticky_scene;

/* A stirred block in a corner, a jet, and a few drops so far off that grids wrap round. */
sticky_scene sticky_create(ffx_context *context, sticky_setup setup);
void sticky_run(sticky_scene *scene, int substeps);
void sticky_destroy(sticky_scene *scene);

#endif
