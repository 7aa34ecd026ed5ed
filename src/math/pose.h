/* Rigid poses, in double precision: the gap between two is divided by a short time. */
#ifndef FFX_MATH_POSE_H
#define FFX_MATH_POSE_H

#include <libfluidfx.h>
#include <stdbool.h>

typedef struct ffx_pose {
    double position[3];
    double rotation[4]; /* A unit quaternion: x, y, z, w. */
} ffx_pose;

bool ffx_pose_equals(const ffx_pose *a, const ffx_pose *b);

/* Shifts the position, and turns about it by a rotation vector in world axes, both `factor` times.
 */
ffx_pose ffx_pose_moved(ffx_pose pose, const double shift[3], const double turn[3], double factor);

/* The shift and the shortest turn that move `from` to `to`. */
void ffx_pose_gap(const ffx_pose *from, const ffx_pose *to, double shift[3], double turn[3]);

/* The images of x, y and z. */
void ffx_pose_axes(const ffx_pose *pose, ffx_vec3 axes[3]);

#endif
