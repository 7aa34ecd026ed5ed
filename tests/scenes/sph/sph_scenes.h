/* Scenes of SPH liquid, alone and with cloth. */
#ifndef TESTS_SCENES_SPH_SPH_SCENES_H
#define TESTS_SCENES_SPH_SPH_SCENES_H

#include "scenes/scene.h"

#define SPH_FRAME (1.0 / 60)

/* The last three are NULL in scenes that do without them. */
typedef struct sph_scene {
    ffx_particles *water;
    ffx_sph *sph;
    ffx_emitter *emitter;
    ffx_cloth *cloth;
    ffx_coupling *coupling;
} sph_scene;

/* The defaults, in a domain from the origin to `size`. */
ffx_sph_config sph_tank_config(ffx_vec3 size);

/* A block of water from the origin to `block`; none if that is 0 wide. */
sph_scene sph_scene_create(ffx_context *context, const ffx_sph_config *config, float spacing,
                           int dimensions, ffx_vec3 block);

/* Jitters the particles by a tenth of a spacing, since a lattice would hide faults that cancel.
 * Each gets the `mean` velocity, plus up to half of `variation` in m/s along each axis. */
void sph_scene_stir(sph_scene *scene, float spacing, ffx_vec3 mean, float variation);

/* A level square of side x side vertices, whose least corner is `origin`. */
ffx_cloth *sph_sheet_create(ffx_context *context, const ffx_cloth_config *config, ffx_vec3 origin,
                            float width, uint32_t side, bool pin_border);

/* Couples a cloth with the default settings. The scene owns the first one that it gets. */
void sph_scene_add_cloth(ffx_context *context, sph_scene *scene, ffx_cloth *cloth);
void sph_scene_add_jet(ffx_context *context, sph_scene *scene, ffx_vec3 position, ffx_vec3 velocity,
                       float radius);
void sph_scene_stop_jet(sph_scene *scene);

/* Particles that have a triangle of the cloth straight above them, by brute force. */
size_t sph_scene_count_under(const sph_scene *scene, const ffx_cloth *cloth);

void sph_scene_run(sph_scene *scene, int frames);
void sph_scene_destroy(sph_scene *scene);

/* For benchmarks: a scene moved to the heap, and the callbacks that take it. */
sph_scene *sph_scene_keep(sph_scene scene);
void sph_scene_step(void *scene);
size_t sph_scene_count(const void *scene);
void sph_scene_free(void *scene);

#endif
