/* Arithmetic on rigid poses. */
#include "math/pose.h"

#include "math/vec.h"

#include <string.h>

static double length3(const double v[3])
{
    return sqrt(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

/* The quaternion product: the rotation b, then a. */
static void multiply(const double a[4], const double b[4], double product[4])
{
    const double result[4] = {a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
                              a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
                              a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
                              a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2]};
    memcpy(product, result, sizeof result);
}

bool ffx_pose_equals(const ffx_pose *a, const ffx_pose *b)
{
    bool equal = a->rotation[3] == b->rotation[3];
    for (int axis = 0; axis < 3; axis++)
        equal &= a->position[axis] == b->position[axis] && a->rotation[axis] == b->rotation[axis];
    return equal;
}

/* x + 2 u x (u x x + w x) for the unit quaternion (u, w). */
ffx_precise ffx_pose_rotate(const ffx_pose *pose, ffx_precise vector)
{
    const ffx_precise u = d3_load(pose->rotation);
    return d3_add_scaled(
        vector, d3_cross(u, d3_add_scaled(d3_cross(u, vector), vector, pose->rotation[3])), 2);
}

ffx_precise ffx_pose_apply(const ffx_pose *pose, ffx_precise point)
{
    return d3_add_scaled(ffx_pose_rotate(pose, point), d3_load(pose->position), 1);
}

ffx_pose ffx_pose_product(const ffx_pose *a, const ffx_pose *b)
{
    ffx_pose product;
    d3_store(product.position, ffx_pose_apply(a, d3_load(b->position)));
    multiply(a->rotation, b->rotation, product.rotation);
    return product;
}

ffx_pose ffx_pose_inverse(const ffx_pose *pose)
{
    const double *q = pose->rotation;
    ffx_pose inverse = {.rotation = {-q[0], -q[1], -q[2], q[3]}};
    d3_store(inverse.position, d3_scale(ffx_pose_rotate(&inverse, d3_load(pose->position)), -1));
    return inverse;
}

ffx_pose ffx_pose_moved(ffx_pose pose, const double translation[3], const double rotation_vector[3],
                        double factor)
{
    for (int axis = 0; axis < 3; axis++)
        pose.position[axis] += translation[axis] * factor;

    const double angle = length3(rotation_vector);
    if (angle > 0) {
        const double sine = sin(0.5 * angle * factor) / angle, cosine = cos(0.5 * angle * factor);
        const double rotation[4] = {rotation_vector[0] * sine, rotation_vector[1] * sine,
                                    rotation_vector[2] * sine, cosine};
        multiply(rotation, pose.rotation, pose.rotation);
    }
    return pose;
}

void ffx_pose_difference(const ffx_pose *from, const ffx_pose *to, double translation[3],
                         double rotation_vector[3])
{
    const double *q = from->rotation;
    const double inverse[4] = {-q[0], -q[1], -q[2], q[3]};
    double relative[4];
    multiply(to->rotation, inverse, relative);

    /* A smaller sine is only rounding, and a shape at rest must get a velocity of exactly 0. */
    const double sine = length3(relative), least_sine = 1e-14;
    const double angle = copysign(2 * atan2(sine, fabs(relative[3])), relative[3]);
    for (int axis = 0; axis < 3; axis++) {
        translation[axis] = to->position[axis] - from->position[axis];
        rotation_vector[axis] = sine > least_sine ? relative[axis] * angle / sine : 0;
    }
}

void ffx_pose_axes(const ffx_pose *pose, ffx_vec3 axes[3])
{
    const double x = pose->rotation[0], y = pose->rotation[1], z = pose->rotation[2];
    const double w = pose->rotation[3];
    axes[0] = v3(1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w));
    axes[1] = v3(2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w));
    axes[2] = v3(2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y));
}
