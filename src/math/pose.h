/* Rigid poses. They are in double precision because the difference of two is divided by a short
 * time. */
#ifndef FFX_MATH_POSE_H
#define FFX_MATH_POSE_H

#include "math/precise.h"

#include <libfluidfx.h>
#include <stdbool.h>

typedef struct ffx_pose {
    double position[3];
    double rotation[4]; /* A unit quaternion: x, y, z, w. */
} ffx_pose;

#define FFX_IDENTITY_POSE ((const ffx_pose){.rotation = {0, 0, 0, 1}})

bool ffx_pose_equals(const ffx_pose *a, const ffx_pose *b);

/* A pose as a motion: it rotates about the origin, and then translates. */
ffx_precise ffx_pose_rotate(const ffx_pose *pose, ffx_precise vector);
ffx_precise ffx_pose_apply(const ffx_pose *pose, ffx_precise point);
/* The motion b, then a. */
ffx_pose ffx_pose_product(const ffx_pose *a, const ffx_pose *b);
ffx_pose ffx_pose_inverse(const ffx_pose *pose);

/* Translates the pose, and rotates it about its position by a rotation vector in world axes. Both
 * are scaled by `factor`. */
ffx_pose ffx_pose_moved(ffx_pose pose, const double translation[3], const double rotation_vector[3],
                        double factor);

/* The translation and the shortest rotation that move `from` to `to`. */
void ffx_pose_difference(const ffx_pose *from, const ffx_pose *to, double translation[3],
                         double rotation_vector[3]);

/* The pose's x, y and z axes in the world: the columns of its rotation matrix. */
void ffx_pose_axes(const ffx_pose *pose, ffx_vec3 axes[3]);

#endif
