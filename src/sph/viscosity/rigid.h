/* Rigid motions in the viscosity solve: of bodies that it drags, and of the liquid as a whole. */
#ifndef FFX_SPH_VISCOSITY_RIGID_H
#define FFX_SPH_VISCOSITY_RIGID_H

#include "bodies/colliders.h"
#include "math/spatial_vector.h"

/* The sums of w, w x and w x x^T over weighted points x. */
typedef struct ffx_point_moments {
    double weight, first[3], second[3][3];
} ffx_point_moments;

/* A collider in the solve. Its motion follows from the particles', so it is no unknown. Loads are
 * impulses, divided by a particle's mass. */
typedef struct ffx_viscous_body {
    ffx_vec3 pivot; /* In world space. Arms, loads and motions are about it. */
    ffx_point_moments drag_moments;
    ffx_spatial response[6]; /* The motion per unit of each entry of the load. */
    ffx_spatial load, motion;
} ffx_viscous_body;

/* Sets `response` from `drag_moments`, for particles of `mass` kg. */
void ffx_viscous_body_find_response(ffx_viscous_body *body, const ffx_collider *collider,
                                    double mass);

/* Sets `motion` from `load`, and returns their dot product. */
double ffx_viscous_body_move(ffx_viscous_body *body);

/* Gives the collider the friction that remains of `load` once the body has its `motion`. */
void ffx_viscous_body_push(const ffx_viscous_body *body, ffx_collider *collider, double mass);

/* The rigid motion that gives this momentum to weighted points, which are `spacing` metres wide. */
ffx_spatial ffx_rigid_motion_of(const ffx_point_moments *moments, ffx_spatial momentum,
                                double spacing);

static inline void add_point(ffx_point_moments *moments, ffx_precise arm, double weight)
{
    const double x[3] = {arm.x, arm.y, arm.z};
    moments->weight += weight;
    FFX_UNROLL
    for (int a = 0; a < 3; a++) {
        moments->first[a] += weight * x[a];
        FFX_UNROLL
        for (int b = 0; b < 3; b++)
            moments->second[a][b] += weight * x[a] * x[b];
    }
}

#endif
