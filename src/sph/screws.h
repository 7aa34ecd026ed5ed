/* Rigid motions in the viscosity solve: of bodies that it drags, and of the liquid as a whole. */
#ifndef FFX_SPH_SCREWS_H
#define FFX_SPH_SCREWS_H

#include "bodies/colliders.h"
#include "exec/parallel.h"
#include "math/precise.h"

/* A rigid motion or a load: three linear entries, and three angular ones. */
typedef struct ffx_screw {
    double at[6];
} ffx_screw;

/* The sums of w, w x and w x x^T over weighted points x. */
typedef struct ffx_spread {
    double weight, first[3], second[3][3];
} ffx_spread;

/* A collider in the solve. Its motion follows from the particles', so it is no unknown. Loads are
 * in particles' masses. */
typedef struct ffx_sph_dragged {
    ffx_vec3 pivot; /* In the world: arms and screws are about it. */
    ffx_spread grips;
    ffx_screw yield[6]; /* The motion per unit of each entry of the load. */
    ffx_screw load, motion;
} ffx_sph_dragged;

/* Sets `yield` from `grips`, for particles of `mass` kg. */
void ffx_sph_dragged_find_yield(ffx_sph_dragged *body, const ffx_collider *collider, double mass);

/* Sets `motion` from `load`, and returns the work. */
double ffx_sph_dragged_move(ffx_sph_dragged *body);

/* Gives the collider the friction that its `motion` leaves of `load`. */
void ffx_sph_dragged_push(const ffx_sph_dragged *body, ffx_collider *collider, double mass);

/* The motion that gives this momentum to weighted points, which are `spacing` metres wide. */
ffx_screw ffx_spread_motion(const ffx_spread *spread, ffx_screw momentum, double spacing);

static inline ffx_precise velocity_at(const ffx_screw *motion, ffx_precise arm)
{
    return d3_add_scaled(d3_load(motion->at), d3_cross(d3_load(motion->at + 3), arm), 1);
}

static inline void add_load(ffx_screw *load, ffx_precise arm, ffx_precise force)
{
    const ffx_precise moment = d3_cross(arm, force);
    const double entries[6] = {force.x, force.y, force.z, moment.x, moment.y, moment.z};
    FFX_UNROLL
    for (int k = 0; k < 6; k++)
        load->at[k] += entries[k];
}

static inline void add_point(ffx_spread *spread, ffx_precise arm, double weight)
{
    const double x[3] = {arm.x, arm.y, arm.z};
    spread->weight += weight;
    FFX_UNROLL
    for (int a = 0; a < 3; a++) {
        spread->first[a] += weight * x[a];
        FFX_UNROLL
        for (int b = 0; b < 3; b++)
            spread->second[a][b] += weight * x[a] * x[b];
    }
}

#endif
