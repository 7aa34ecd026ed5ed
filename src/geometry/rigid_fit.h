/* The rigid motion that best takes some points to others. */
#ifndef FFX_GEOMETRY_RIGID_FIT_H
#define FFX_GEOMETRY_RIGID_FIT_H

#include "math/pose.h"
#include "math/precise.h"

/* Sums over pairs of points. Zeroed, it has none. */
typedef struct ffx_rigid_fit {
    double count;
    ffx_precise first_from, first_to; /* The other sums are relative to the first pair. */
    ffx_precise from, to;
    double from2, to2, travel2; /* Squared lengths of each end, and of the way between them. */
    ffx_precise products[3];    /* Of each coordinate of `from` with `to`. */
} ffx_rigid_fit;

void ffx_rigid_fit_add(ffx_rigid_fit *fit, ffx_vec3 from, ffx_vec3 to);

/* The motion of least squared error, for a fit that is not empty. A rotation that the points leave
 * open, as one point or a line of them does, is chosen to turn `up` as `guess` does, and then to be
 * nearest to `guess`. `up` is a unit vector or 0. */
ffx_pose ffx_rigid_fit_solve(const ffx_rigid_fit *fit, const ffx_pose *guess, ffx_vec3 up);

/* How far the points move about their centroid, over their distance from it, both as roots of mean
 * squares. For a small turn of a ring it is the angle. `size` is added to that distance in
 * quadrature, and must be positive. */
double ffx_rigid_fit_turn(const ffx_rigid_fit *fit, double size);

/* The root of the squared error that `motion` leaves, as a share of the error without motion. It is
 * infinite if no point moves. */
double ffx_rigid_fit_error(const ffx_rigid_fit *fit, const ffx_pose *motion);

#endif
