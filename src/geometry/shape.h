/* A shape as it was made, and the pose and velocity that the caller has given it. */
#ifndef FFX_GEOMETRY_SHAPE_H
#define FFX_GEOMETRY_SHAPE_H

#include "core/context.h"
#include "geometry/shape_geometry.h"
#include "geometry/shape_mesh.h"
#include "math/pose.h"
#include "math/precise.h"

/* The farthest, in metres, that a step may leave a shape from the origin: FFX_MAX_MAGNITUDE m/s for
 * as many seconds. A checkpoint accepts the same. */
#define FFX_MAX_POSE_DISTANCE 1e30

/* A shape's mass properties, in its local frame. */
typedef struct ffx_body {
    float mass;       /* In kg, or 0 if nothing can push the shape. */
    ffx_vec3 center;  /* The centre of mass. */
    float inertia[9]; /* About the centre of mass, in kg m^2. */
    ffx_precise inverse_inertia[3];
} ffx_body;

struct ffx_shape {
    ffx_handle handle;
    uint64_t edits; /* Changes of any kind so far. It never goes back, even in a restore. */
    ffx_shape_geometry geometry;
    ffx_shape_mesh mesh; /* Zeroed for an analytic shape. */
    ffx_body body;
    ffx_pose pose, last_teleport;
    ffx_vec3 linear, angular; /* Velocities, in m/s and rad/s. */
    float friction;           /* From 0 for free slip to 1 for no slip. */
    ffx_vec3 force, torque;   /* The load that was last set, about the position. */
    /* How often the shape was posed, teleported, deformed and loaded. A step may not modify a
     * shape, so it compares these counts with those that it last saw to learn what is new. */
    uint64_t poses, teleports, deformations, loads;
};

/* Sets the pose and velocity without the checks and the rounding of the public calls. */
void ffx_shape_move(ffx_shape *shape, ffx_pose pose, ffx_vec3 linear, ffx_vec3 angular);

#endif
