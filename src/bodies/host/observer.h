/* Infers how the host holds a body from how the body moved: which directions yield to the solver,
 * and what load the host adds. docs/methods/colliders.md has the equations.
 *
 * All vectors are accelerations in m/s^2, in coordinates that make the body's mass matrix a
 * multiple of the identity. There a joint's free and held directions are orthogonal. */
#ifndef FFX_BODIES_HOST_OBSERVER_H
#define FFX_BODIES_HOST_OBSERVER_H

#include "bodies/host/matrix6.h"

enum {
    FFX_OBSERVED_STEPS = 3
};

/* What has been seen so far. Zeroed, it has seen nothing. It holds only doubles. */
typedef struct ffx_observer {
    /* The body's acceleration in the last steps, the latest first, and the host's part of it. */
    ffx_spatial motions[FFX_OBSERVED_STEPS], loads[FFX_OBSERVED_STEPS];
    /* Fading sums of e e^T, where e is what the step before did not predict. */
    ffx_matrix6 motion_surprise, load_surprise;
    /* Fading sums of the squares of each entry of the limited load, and of its change. */
    ffx_spatial load_power, change_power;
} ffx_observer;

/* The host is expected to give the body the acceleration mobility * f + drive, where f is that of a
 * free body. */
typedef struct ffx_host_model {
    bool is_free;         /* The mobility is the identity and the drive 0. Neither is then set. */
    ffx_matrix6 mobility; /* Its eigenvalues lie between nearly 0, held, and 1, free. */
    ffx_spatial drive;
} ffx_host_model;

typedef struct ffx_observed_step {
    ffx_spatial motion, free; /* The body's acceleration, and that of a free one. */
    ffx_spatial pace;         /* Its velocity after the step, over the step's length. */
    bool touched;             /* The solver reported a force or a torque. */
} ffx_observed_step;

/* Differences up to `noise` are rounding. */
void ffx_observer_add_step(ffx_observer *observer, const ffx_observed_step *step, double noise);

/* Turns what has been seen by a rotation, for a joint that turns with the body. */
void ffx_observer_turn(ffx_observer *observer, const ffx_matrix6 *rotation);

/* The model for the next step. It also drops the memories that the last steps contradict. */
ffx_host_model ffx_observer_predict(ffx_observer *observer, double noise);

#endif
