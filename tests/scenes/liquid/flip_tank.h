/* FLIP scenes that the tests and the benchmarks share. */
#ifndef TESTS_SCENES_LIQUID_FLIP_TANK_H
#define TESTS_SCENES_LIQUID_FLIP_TANK_H

#include "scenes/liquid/tank.h"

/* The defaults, in a domain from the origin to `corner`. */
ffx_flip_config flip_tank_config(ffx_vec3 corner);

/* An empty tank. */
liquid_tank flip_tank_create(ffx_context *context, const ffx_flip_config *config, float spacing,
                             int dimensions);

/* A liquid_step. */
void flip_tank_step(void *flip, ffx_particles *water, double dt);
ffx_flip_stats flip_tank_stats(const liquid_tank *tank);

/* A cubic metre of water in the corner of a 3 x 2 x 1 m tank. */
liquid_tank flip_tank_dam_break(ffx_context *context, float spacing, int dimensions,
                                ffx_transfer transfer);

/* The 2D demo of Ten Minute Physics 18, with its packing and settings. */
liquid_tank flip_tank_reference(ffx_context *context);

#endif
