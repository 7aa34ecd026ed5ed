/* Liquids whose motion is prescribed, so that turbulence can be studied without a solver. */
#ifndef TESTS_SCENES_SURFACE_TURBULENCE_LIQUIDS_H
#define TESTS_SCENES_SURFACE_TURBULENCE_LIQUIDS_H

#include "scenes/scene.h"

#define LIQUID_SPACING 0.02f
#define LIQUID_FRAME (1.0 / 60)

/* Fills `box` with a lattice, each particle moved at random by up to jitter / 2 spacings. */
ffx_particles *liquid_block(ffx_context *context, ffx_box box, float jitter);
/* A very round ball, made of shells. The outermost has the given radius. */
ffx_particles *liquid_ball(ffx_context *context, ffx_vec3 centre, float radius);
/* Direction `index` of `count` that cover the sphere evenly. */
ffx_vec3 even_direction(size_t index, size_t count);

/* Steep crossing waves in a square tank, into which drops keep falling. */
typedef struct liquid_splash {
    ffx_box tank;
    ffx_particles *water;
    ffx_vec3 *rest; /* The pool's particles, and then the drops'. */
    size_t pool_count;
    double time;
} liquid_splash;

liquid_splash splash_create(ffx_context *context, float width);
void splash_advance(liquid_splash *splash, double dt);
void splash_destroy(liquid_splash *splash);

ffx_turbulence_config turbulence_config_in(ffx_box domain);
ffx_turbulence *turbulence_from(ffx_context *context, ffx_turbulence_config config);
ffx_turbulence_stats turbulence_stats(const ffx_turbulence *waves);
void turbulence_run(ffx_turbulence *waves, const ffx_particles *water, int frames);

/* A snapshot of the points as plain arrays. */
typedef struct surface_points {
    size_t count;
    ffx_vec3 *positions, *velocities, *normals;
    float *heights;
    uint64_t *ids;
} surface_points;

surface_points surface_points_of(const ffx_turbulence *waves);
void surface_points_free(surface_points *points);

#endif
