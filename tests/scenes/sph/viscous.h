/* Thick SPH liquid in flows with known answers. */
#ifndef TESTS_SCENES_SPH_VISCOUS_H
#define TESTS_SCENES_SPH_VISCOUS_H

#include "scenes/sph/sph_scenes.h"

#define HONEY 0.007f /* m^2/s. */
#define VISCOUS_SPACING 0.002f

typedef struct viscous_setup {
    ffx_context *context;
    ffx_sph_method method;
    float viscosity;
    int dimensions;
    double max_substep;
} viscous_setup;

/* The defaults but for the setup, with no-slip walls. The set is empty. */
sph_scene viscous_scene(viscous_setup setup, ffx_box domain, ffx_vec3 gravity);

ffx_sph_stats viscous_stats(const sph_scene *scene);

typedef struct steady_flow {
    double profile_error; /* In the worst layer, as a fraction of that layer's true speed. */
    double drag;          /* On the collider, as a fraction of the true shear force. */
    bool implicit;
} steady_flow;

/* A film on a no-slip slope, `layers` deep and `length` depths long, after `age` times
 * depth^2 / viscosity. The profile is that of its middle. */
steady_flow film_flow(viscous_setup setup, float degrees, int layers, float length, double age);

/* Liquid falls between a wall and a collider, `layers` apart. */
steady_flow channel_flow(viscous_setup setup, int layers);

/* A weightless block of `size` in spacings, round the origin, with the velocity `field`. */
sph_scene viscous_block(viscous_setup setup, ffx_vec3 size, ffx_vec3 (*field)(ffx_vec3));

/* A square rod that is set stretching comes to rest. Both figures are from the root mean square of
 * its particles' coordinates. */
typedef struct stretched_rod {
    double strain;   /* As a fraction of that with Trouton's viscosity, 3 times the shear one. */
    double thinning; /* Over the strain: 1/2 if the volume is kept. */
} stretched_rod;

stretched_rod rod_stretch(viscous_setup setup);

/* A square column, `side` particles wide, in the corner of a tank. */
sph_scene viscous_column(viscous_setup setup, int side);

/* A nozzle of 3 spacings' radius, `height` above the floor, pours at `speed`. */
sph_scene viscous_pour(viscous_setup setup, float height, float speed);

#endif
