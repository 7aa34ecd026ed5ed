/* Flows with known answers, for any solver. Steps are of 1/60 s unless a frame rate is given. A
 * scene that is marked 2D or 3D ignores the setup's dimensions. */
#ifndef TESTS_SCENES_LIQUID_FLOWS_H
#define TESTS_SCENES_LIQUID_FLOWS_H

#include "scenes/liquid/tank.h"

void tank_cap_substep(liquid_tank *tank, double seconds);

/* A column 0.4 m long and high, at the end of a tank 1.2 m long that it fills from side to side. */
liquid_tank column_in_tank(tank_setup setup, float breadth);
/* Its energy above that of the level pool, as a fraction of that at the start. */
double column_energy(const liquid_tank *tank);
/* column_energy after a second. */
double column_energy_kept(tank_setup setup, float breadth, int frame_rate);

/* A ball of water is thrown up at 3 m/s. Its centre's farthest from the parabola in half a second,
 * as a fraction of the height that it should then have. */
double throw_error(tank_setup setup, int frame_rate);

typedef struct standing_wave {
    double amplitude; /* In the last period, as a fraction of that at the start. */
    double period;    /* As a fraction of Airy's. */
} standing_wave;

/* The lowest mode of a tank 1 m long, in 2D. */
standing_wave standing_wave_measure(tank_setup setup, float depth, float amplitude, int periods);

/* The relative error of the time in which a tank drains from 0.7 to 0.3 m through a sharp slot 6 cm
 * wide, in 2D. `offset` moves the slot, in spacings. The reference is Torricelli's speed with
 * Kirchhoff's contraction. It leaves out the fall to the jet's narrowest place, so it is itself too
 * long by up to DRAIN_UNCERTAINTY. */
double drain_time_error(tank_setup setup, float offset, double max_substep);
#define DRAIN_UNCERTAINTY 0.03

typedef struct wall_impact {
    double impulse;   /* On the far wall, in N s for each metre of breadth. */
    double imbalance; /* Momentum that the walls' reports do not explain, as a fraction of that. */
} wall_impact;

/* The dam break of Lobovsky et al. 2014 in 2D, up to 0.97 s. A `max_substep` of 0 is the default.
 */
wall_impact wall_impact_measure(tank_setup setup, double max_substep);

typedef enum ceiling_kind {
    CEILING_DOMAIN,
    CEILING_BOX,
    CEILING_SHELL
} ceiling_kind;

/* The time in which a layer 0.2 m thick falls 0.3 m from a ceiling, as a fraction of free fall's.
 */
double ceiling_fall_time(tank_setup setup, ceiling_kind kind);

/* A tap under water adds half the pool's volume in 2 s, in 3D. The largest relative error of the
 * depth meanwhile, which is taken from the centre of mass. */
double submerged_tap_error(tank_setup setup, int frame_rate);

/* What leaves a conical shell in half a second, as a fraction of the neck's area times Torricelli's
 * speed, in 3D. The jet's contraction makes that about 0.7. `neck` is a diameter, and `offset`
 * moves the funnel; both are in spacings. */
double funnel_discharge(tank_setup setup, float neck, float offset);

typedef struct stacked_loads {
    double share[3]; /* Of the hydrostatic force, from the lowest box up. */
} stacked_loads;

/* A pool 30 spacings deep leans on a wall of three boxes. The lowest is wet for `seam` spacings,
 * and the next is two spacings high. */
stacked_loads stacked_wall_loads(tank_setup setup, float seam);

typedef struct resting_piston {
    double height; /* Of its underside, as a fraction of the water's depth at the start. */
    double force;  /* As a fraction of its weight. */
} resting_piston;

/* A piston of twice the water's mass seals the tank, and is let go `drop` metres above the water.
 * The figures are means over the second of two seconds. */
resting_piston piston_rest(tank_setup setup, float drop);

#endif
