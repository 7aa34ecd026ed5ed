/* Bodies with mass, which the caller moves at 60 Hz from the reported force and torque. */
#ifndef TESTS_SCENES_LIQUID_FLOATING_H
#define TESTS_SCENES_LIQUID_FLOATING_H

#include "scenes/liquid/tank.h"

/* The draught and the tilt are means over the last two seconds. */
typedef struct floating_box {
    double draught_error; /* In metres, from Archimedes'. */
    double tilt;          /* The sine of half the angle. */
    double speed;
} floating_box;

/* A box 0.2 m high is dropped in, tilted. The host is symplectic or explicit Euler. */
floating_box box_float(tank_setup setup, float density, bool explicit_host, double seconds);

/* The acceleration of a ball with a hundredth of the water's density, over its first frames, as a
 * fraction of that with the added mass of a sphere, which is half its volume: about 2 g. */
double ball_rise(tank_setup setup, int frames);

typedef struct floating_boat {
    double draught_error; /* In metres, from 0.08. */
    size_t aboard;        /* Particles. */
} floating_boat;

floating_boat boat_float(tank_setup setup);

#endif
