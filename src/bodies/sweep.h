/* The motion of one collider through a step. */
#ifndef FFX_BODIES_SWEEP_H
#define FFX_BODIES_SWEEP_H

#include "bodies/colliders.h"

/* The `duration` of the sweep for a step of `dt` seconds. */
double ffx_sweep_duration(const ffx_collider *collider, double dt);
/* Sets `sweep` and `at_rest` for a step of `dt` seconds. ffx_sweep_place at time 0 must follow. */
void ffx_sweep_plan(ffx_collider *collider, double dt, int dimensions);
/* Moves the collider to `time` seconds into the step, and describes that move in `last_sweep`. */
void ffx_sweep_place(ffx_collider *collider, double time);
/* Sets `previous` to where the collider is after `advanced` seconds. */
void ffx_sweep_end(ffx_collider *collider, double advanced);

/* A collider without mass at any time of the step. */
ffx_posed_shape ffx_sweep_posed_at(const ffx_collider *collider, int dimensions, double time);
/* Bounds a collider without mass from where it was last placed until `time`. */
ffx_box ffx_sweep_bounds_until(const ffx_collider *collider, double time);
/* An upper bound on the collider's angular speed in this step, in rad/s. For a body it holds until
 * the next impulse. */
float ffx_sweep_highest_spin(const ffx_collider *collider);

#endif
