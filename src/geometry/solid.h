/* A shape at one moment: what solvers measure distances to. */
#ifndef FFX_GEOMETRY_SOLID_H
#define FFX_GEOMETRY_SOLID_H

#include "core/context.h"

typedef struct ffx_solid {
    const ffx_shape *shape;
    int dimensions;
    ffx_vec3 position;
    ffx_vec3 axes[3];         /* The shape's own x, y and z in the world. */
    ffx_vec3 linear, angular; /* m/s and rad/s, of and about the position. */
    ffx_box bounds;           /* In the world; infinite for a half-space. */
} ffx_solid;

/* The shape as the caller has posed it. In 2D it is its section with the plane z = 0, except that
 * a box ignores z, and normals and velocities lie in that plane. */
ffx_solid ffx_solid_of(const ffx_shape *shape, int dimensions);

/* Signed distance in metres, negative inside. `normal`, unless NULL, gets the unit direction out
 * of the solid. Safe on worker threads. */
float ffx_solid_distance(const ffx_solid *solid, ffx_vec3 point, ffx_vec3 *normal);

/* Velocity of the solid's material at a point on or near it. */
ffx_vec3 ffx_solid_velocity(const ffx_solid *solid, ffx_vec3 point);

#endif
