/* Building blocks for the scenes that tests and benchmarks share. They exit on any failure. */
#ifndef TESTS_SCENES_SCENE_H
#define TESTS_SCENES_SCENE_H

#include "math/vec.h"

#include <libfluidfx.h>

void must(ffx_status status);

/* Makes `handle` in `context`. The further arguments may change the default `config`. */
#define CREATE(kind, handle, ...)                                                                  \
    do {                                                                                           \
        ffx_##kind##_config config;                                                                \
        must(ffx_##kind##_defaults(&config, sizeof config));                                       \
        __VA_ARGS__;                                                                               \
        must(ffx_##kind##_create(context, &config, &(handle)));                                    \
    } while (0)

/* With FFX_TEST_CURVES set, prints a point of a curve, for `make plots` to draw. */
void scene_plot(const char *curve, double x, double y);

/* An empty set of water. */
ffx_particles *scene_water(ffx_context *context, float spacing, int dimensions);
void scene_fill_box(ffx_context *context, ffx_particles *water, ffx_vec3 lower, ffx_vec3 upper);

/* Destroys the mesh. `resolution` is for a solid: a shell has none. */
ffx_shape *scene_mesh_shape(ffx_context *context, ffx_mesh *mesh, bool shell, int resolution);

/* Copies that the caller frees. */
ffx_vec3 *scene_positions(const ffx_particles *particles);
ffx_vec3 *scene_velocities(const ffx_particles *particles);
uint64_t *scene_ids(const ffx_particles *particles);
float *scene_attribute(const ffx_particles *particles, const char *name);

/* Folds bytes into `hash`, which may start as 0. */
uint64_t scene_hash(uint64_t hash, const void *bytes, size_t size);
/* Of the positions, velocities and ids. */
uint64_t scene_hash_particles(const ffx_particles *particles);

#endif
