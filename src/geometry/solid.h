/* A shape at one moment: what solvers measure distances to. */
#ifndef FFX_GEOMETRY_SOLID_H
#define FFX_GEOMETRY_SOLID_H

#include "core/context.h"
#include "geometry/pose.h"

typedef struct ffx_solid {
    const ffx_shape *shape;
    int dimensions;
    ffx_vec3 position;
    ffx_vec3 axes[3];         /* The shape's own x, y and z in the world. */
    ffx_vec3 linear, angular; /* m/s and rad/s, of and about the position. */
    ffx_box bounds;           /* In the world; infinite for a half-space. In 2D its z is 0. */
} ffx_solid;

/* The shape as the caller has posed it. In 2D it is its section with the plane z = 0, except that
 * a box ignores z, and normals and velocities lie in that plane. */
ffx_solid ffx_solid_of(const ffx_shape *shape, int dimensions);

/* The same at another pose and velocity. */
ffx_solid ffx_solid_at(const ffx_shape *shape, int dimensions, const ffx_pose *pose,
                       ffx_vec3 linear, ffx_vec3 angular);

/* Signed distance in metres, negative inside. `normal`, unless NULL, gets the unit direction out
 * of the solid. Away from the surface its size may fall short of the true distance, but exceeds it
 * by no more than a fraction of a mesh's cell, so one query can cull a whole tile. Safe on worker
 * threads. */
float ffx_solid_distance(const ffx_solid *solid, ffx_vec3 point, ffx_vec3 *normal);

/* A shell has no inside: its distance is never negative, and its normal points to the side of the
 * point. */
bool ffx_solid_is_shell(const ffx_solid *solid);

/* Whether the segment from `a` to `b` meets the solid or shell. None slips between triangles. */
bool ffx_solid_blocks(const ffx_solid *solid, ffx_vec3 a, ffx_vec3 b);

/* Velocity of the solid's material at a point on or near it. */
ffx_vec3 ffx_solid_velocity(const ffx_solid *solid, ffx_vec3 point);

#endif
