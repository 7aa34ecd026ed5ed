/* Measurements of a liquid under gravity along -y, whichever solver moves it. */
#ifndef TESTS_SCENES_LIQUID_LIQUID_H
#define TESTS_SCENES_LIQUID_LIQUID_H

#include "scenes/scene.h"

/* Means over the particles. */
typedef struct liquid_means {
    ffx_vec3 position, velocity;
    double kinetic, potential; /* J/kg, from y = 0. */
} liquid_means;

liquid_means liquid_measure(const ffx_particles *water);
float liquid_max_speed(const ffx_particles *water);

/* The least signed distance of a particle from the shape as it is posed. */
float liquid_clearance(const ffx_particles *water, const ffx_shape *shape);

/* Multiplies every velocity by `kept`. */
void liquid_damp(ffx_particles *water, float kept);

typedef void (*liquid_step)(void *solver, ffx_particles *water, double dt);

/* The depth over a level floor at y = 0, after damping the liquid to rest for three seconds. */
double liquid_settled_depth(ffx_particles *water, liquid_step step, void *solver);

/* Against the collapsing column of Martin and Moyce 1952, Phil. Trans. R. Soc. A 244, 312-324. */
typedef struct surge_error {
    double front_speed; /* As a fraction of the experiment's. */
    double height;      /* The largest, as a fraction of the initial height. */
} surge_error;

extern const ffx_vec3 surge_tank;
extern const float surge_spacing;

/* Fills the empty set, and runs the solver, whose domain is from the origin to surge_tank. */
surge_error surge_measure(ffx_context *context, ffx_particles *water, liquid_step step,
                          void *solver);

#endif
