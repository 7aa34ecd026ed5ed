/* Bodies that move through deep water, for any solver. */
#ifndef TESTS_SCENES_LIQUID_IMMERSED_H
#define TESTS_SCENES_LIQUID_IMMERSED_H

#include "scenes/liquid/tank.h"

typedef struct settling {
    double
        way; /* After 1.5 s, as a fraction of that with an added mass of 1/2 and a drag of 0.47. */
    double
        distance; /* At the end, from the floor or the surface that it makes for, in diameters. */
} settling;

/* A ball 12 cm across, of `ratio` times the water's density, starts at rest in a pool `depth`
 * metres deep, 20 cm from the end that it leaves. It is in 3D. */
settling ball_settle(tank_setup setup, float ratio, float depth, double seconds);

/* The mean drag coefficient of a disc 8 spacings across, towed at 0.5 m/s at a depth of 32, in 2D.
 */
double disc_drag(tank_setup setup);

#endif
