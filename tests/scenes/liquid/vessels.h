/* Water that thin walls hold. A cup of thickness 0 is a shell. */
#ifndef TESTS_SCENES_LIQUID_VESSELS_H
#define TESTS_SCENES_LIQUID_VESSELS_H

#include "scenes/liquid/tank.h"

/* A cup with water 0.2 m deep, in a long tank. */
liquid_tank cup_of_water(tank_setup setup, float thickness, ffx_shape **cup);

/* The particles outside that cup, once it has moved so far. */
size_t cup_count_outside(const liquid_tank *tank, ffx_vec3 moved);

typedef struct resting_cup {
    size_t lost;
    double weight, depth; /* As fractions of the true ones. */
    double max_speed;
} resting_cup;

/* After two seconds. The weight is the mean over the last `span` of them. */
resting_cup cup_rest(tank_setup setup, float thickness, double span);

typedef struct carried_cup {
    size_t lost;  /* The most that were outside or gone, at any frame. */
    double depth; /* Once settled again, as a fraction of that at the start. */
} carried_cup;

/* Up to 5 m/s in a second, on for a second, and to rest in another. */
carried_cup carried_cup_measure(tank_setup setup, float thickness);

/* The particles lost by a shell with a lid that jumps to 67 m/s for a frame. */
size_t cup_throw(tank_setup setup);

typedef struct divided_pool {
    size_t crossed; /* Net. */
    double height;  /* Of the centre of mass, as a fraction of that at the start. */
    double max_speed;
} divided_pool;

/* Levels of 0.48 and 0.2 m on the two sides of a slanted shell, after two seconds. */
divided_pool divided_pool_measure(tank_setup setup);

#endif
