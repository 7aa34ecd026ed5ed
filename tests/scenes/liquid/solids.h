/* Solids that stand in water, or that the caller moves through it. */
#ifndef TESTS_SCENES_LIQUID_SOLIDS_H
#define TESTS_SCENES_LIQUID_SOLIDS_H

#include "scenes/liquid/tank.h"

typedef enum sunken_body {
    SUNKEN_BALL,
    SUNKEN_BOX,
    SUNKEN_TILTED_BOX,
    SUNKEN_BODIES
} sunken_body;

typedef struct buoyancy {
    double lift, sideways; /* As fractions of rho g V. */
    double arm;            /* Torque over lift, as a fraction of the centroid's arm of 0.5 m. */
} buoyancy;

/* The means over `span` seconds, after the pool has had `settling` seconds. */
buoyancy buoyancy_measure(tank_setup setup, sunken_body body, double settling, double span);

typedef struct stirring {
    double torque;    /* Its impulse, as a fraction of the angular momentum that the water gains. */
    double clearance; /* Of the water from the paddle, afterwards. */
} stirring;

/* A paddle turns in a weightless blob, in 2D. */
stirring paddle_stir(ffx_context *context, tank_solver solver, float spacing);

typedef struct swelling {
    double least_clearance, most_clearance; /* Of the water from the mesh, over the frames. */
    double height; /* Of the centre of mass, as a fraction of what the mesh's volume gives. */
} swelling;

/* A mesh under water doubles its length and width in half a second. */
swelling mesh_swell(tank_setup setup);

#endif
