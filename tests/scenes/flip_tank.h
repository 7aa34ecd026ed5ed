/* FLIP scenes that the tests and the benchmarks share. */
#ifndef TESTS_SCENES_FLIP_TANK_H
#define TESTS_SCENES_FLIP_TANK_H

#include "scenes/scene.h"

typedef struct flip_tank {
    ffx_context *context;
    ffx_particles *water;
    ffx_flip *flip;
} flip_tank;

/* The defaults, in a domain from the origin to `corner`. */
ffx_flip_config flip_tank_config(ffx_vec3 corner);

/* An empty tank. */
flip_tank flip_tank_create(ffx_context *context, const ffx_flip_config *config, float spacing,
                           int dimensions);
void flip_tank_destroy(flip_tank *tank);

/* Each adds a collider that the solver alone holds. */
ffx_shape *flip_tank_adopt(flip_tank *tank, ffx_shape *shape);
ffx_shape *flip_tank_add_box(flip_tank *tank, ffx_vec3 lower, ffx_vec3 upper);
ffx_shape *flip_tank_add_sphere(flip_tank *tank, ffx_vec3 centre, float radius);
ffx_shape *flip_tank_add_half_space(flip_tank *tank, ffx_vec3 point, ffx_vec3 normal);

/* A box without a lid round `inside`: a shell, or a solid with walls of that thickness. */
ffx_shape *flip_tank_add_cup(flip_tank *tank, ffx_box inside, float thickness);

ffx_vec3 flip_tank_force(const flip_tank *tank, const ffx_shape *collider);

/* A liquid_step. */
void flip_tank_step(void *flip, ffx_particles *water, double dt);
/* Steps at 60 Hz. */
void flip_tank_run(flip_tank *tank, double seconds);
ffx_flip_stats flip_tank_stats(const flip_tank *tank);

/* A cubic metre of water in the corner of a 3 x 2 x 1 m tank. */
flip_tank flip_tank_dam_break(ffx_context *context, float spacing, int dimensions,
                              ffx_transfer transfer);

/* The 2D demo of Ten Minute Physics 18, with its packing and settings. */
flip_tank flip_tank_reference(ffx_context *context);

#endif
