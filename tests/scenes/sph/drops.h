/* Drops of SPH liquid that surface tension shapes. Results are in spacings, or over the theory. */
#ifndef TESTS_SCENES_SPH_DROPS_H
#define TESTS_SCENES_SPH_DROPS_H

#include "scenes/sph/sph_scenes.h"

typedef struct drop_setup {
    ffx_context *context;
    ffx_sph_method method;
    int dimensions;
    int side; /* Particles along the cube or square that it starts as. */
    float spacing, tension;
} drop_setup;

/* Water at a spacing of 1 mm. */
static inline drop_setup drop_setup_of(ffx_context *owner, ffx_sph_method method, int dimensions,
                                       int side)
{
    return (drop_setup){owner, method, dimensions, side, 0.001f, 0.072f};
}

/* A weightless cube round the origin, far from any wall. */
sph_scene drop_create(drop_setup setup);

/* Rayleigh's, for the slowest oscillation, in seconds. */
double drop_period(drop_setup setup);

typedef struct drop_figures {
    double bulge;    /* Of the furthest particle beyond the sphere of the same volume. */
    double drift;    /* Of the centre of mass, while the cube turns round. */
    double period;   /* Over Rayleigh's. */
    double pressure; /* Over Laplace's: the mean in the core during that period. */
} drop_figures;

/* Lets the cube settle, and then sets it oscillating by about a tenth of its radius. */
drop_figures drop_measure(drop_setup setup);

/* In degrees: that of the spherical cap with the same volume and centre of mass as the weightless
 * cube, once it has settled on the domain's floor or on a collider. */
double drop_contact_angle(drop_setup setup, bool collider);

/* The pull of a weightless column between two plates, over pi R sigma; in 2D, over 2 sigma. */
double drop_bridge_force(drop_setup setup);

/* The depth of a long puddle over sqrt(2 sigma / (density g)), which gravity makes `side` spacings.
 * It starts `start` times as deep. */
double drop_puddle_depth(drop_setup setup, float start);

#endif
