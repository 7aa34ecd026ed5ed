/* The formulas for one hinge: two triangles that share an edge. The device compiles this too.
 *
 * Its vertices are the edge's ends a and b, and the tips of the left and the right triangle. The
 * dihedral angle is positive where the tips rise along (b - a) x (left - a). */
#ifndef FFX_CLOTH_BENDING_BENDING_MATH_H
#define FFX_CLOTH_BENDING_BENDING_MATH_H

#include "math/simd.h"
#include "math/vec.h"
#ifdef FFX_ON_DEVICE
#include "math/wide.clh"
#else
#include "math/wide.h"
#endif

typedef struct ffx_hinge {
    uint32_t index[4];
    float weight[4]; /* Only of a grid's finite difference, which the device treats as a hinge. */
    float rest_cosine, rest_sine;
    float greatest_gradient; /* In 1/m. See wide_hinge_angle. */
} ffx_hinge;

/* One entry in each of FFX_GROUP rows of the hinges' stiffness matrix, which gives their moments
 * from their bends for a bend_stiffness of 1. */
typedef struct ffx_stiffness_batch {
    uint32_t hinge[FFX_GROUP];
    float stiffness[FFX_GROUP];
} ffx_stiffness_batch;

/* Where the device's tables have what bending needs. They begin with this. */
typedef struct ffx_bending_layout {
    uint32_t is_grid;
    uint32_t hinge_count; /* The cloth's layout counts the wrinkles' faces too, after these. */
    uint32_t row_starts, stiffness;             /* As in ffx_hinges. */
    uint32_t wrinkle_batches, triangle_batches; /* As `batches` and the count in ffx_wrinkles. */
    uint32_t spring_faces; /* For each spring: its two entries of ffx_wrinkles.faces. */
} ffx_bending_layout;

/* The shape of a hinge, in lengths that are multiplied by its greatest_gradient. That keeps their
 * fourth powers in range at any scale. */
typedef struct wide_hinge_shape {
    wide3 left_normal, right_normal; /* As long as twice their triangle's area. */
    wide squared_length;             /* Of the edge. */
    wide left_along, right_along;    /* The tips' offsets from a, dotted with the edge. */
    wide volume;                     /* The right tip's offset, dotted with the left normal. */
} wide_hinge_shape;

FFX_INLINE wide_hinge_shape ffx_hinge_shape(const wide3 at[4], wide greatest_gradient)
{
    const wide3 edge = wide3_scale(wide3_sub(at[1], at[0]), greatest_gradient);
    const wide3 left = wide3_scale(wide3_sub(at[2], at[0]), greatest_gradient);
    const wide3 right = wide3_scale(wide3_sub(at[3], at[0]), greatest_gradient);
    const wide3 left_normal = wide3_cross(edge, left);
    return (wide_hinge_shape){
        left_normal,           wide3_cross(right, edge), wide3_dot(edge, edge) + 1e-6f,
        wide3_dot(left, edge), wide3_dot(right, edge),   wide3_dot(right, left_normal)};
}

typedef struct wide_hinge_angle {
    wide x, y; /* A vector that bisects the angle from rest. */
    /* The gradient grows without bound as a triangle is crushed, which no substep could follow. So
     * a hinge fades, by this factor of 1 or more, once the sizes of its gradient's terms add up to
     * more than its greatest_gradient. It is the square of that ratio, because the gradient of a
     * crushed hinge may lie all at one vertex. */
    wide fading;
    wide left_gain, right_gain;   /* The angle's gradient at each tip, over its normal. */
    wide left_share, right_share; /* Where the tips lie along the edge, from 0 at a to 1 at b. */
} wide_hinge_angle;

FFX_INLINE wide_hinge_angle ffx_hinge_angle(const wide_hinge_shape *shape, wide rest_cosine,
                                            wide rest_sine)
{
    const wide length = wide_sqrt(shape->squared_length), per_square = 1 / shape->squared_length;
    const wide per_left = 1 / wide_sqrt(wide3_dot(shape->left_normal, shape->left_normal) + 1e-12f);
    const wide per_right =
        1 / wide_sqrt(wide3_dot(shape->right_normal, shape->right_normal) + 1e-12f);
    const wide cosine = wide3_dot(shape->left_normal, shape->right_normal) * per_left * per_right;
    const wide sine = shape->volume * length * per_left * per_right;
    const wide left = shape->left_along * per_square, right = shape->right_along * per_square;
    const wide size = (1 + wide_abs(left) + wide_abs(1 - left)) * length * per_left +
                      (1 + wide_abs(right) + wide_abs(1 - right)) * length * per_right;
    return (wide_hinge_angle){1 + cosine * rest_cosine + sine * rest_sine,
                              sine * rest_cosine - cosine * rest_sine,
                              wide_max(size * size, wide_set(1)),
                              length * per_left * per_left,
                              length * per_right * per_right,
                              left,
                              right};
}

typedef struct wide_hinge {
    wide bend;         /* Twice the sine of half the angle from rest. */
    wide3 gradient[4]; /* Of `bend`, in 1/m. */
} wide_hinge;

FFX_INLINE wide_hinge ffx_hinge_bend(const wide_hinge_shape *shape, const wide_hinge_angle *angle,
                                     wide greatest_gradient)
{
    const wide scale =
        1 / (angle->fading * wide_sqrt(angle->x * angle->x + angle->y * angle->y + 1e-6f));
    const wide slope = angle->x * greatest_gradient * scale;
    const wide3 left = wide3_scale(shape->left_normal, angle->left_gain * slope);
    const wide3 right = wide3_scale(shape->right_normal, angle->right_gain * slope);
    const wide3 at_b =
        wide3_add_scaled(wide3_scale(left, -angle->left_share), right, -angle->right_share);
    const wide3 at_a = wide3_sub(wide3_sub(wide3_scale(left, wide_set(-1)), right), at_b);
    return (wide_hinge){2 * angle->y * scale, {at_a, at_b, left, right}};
}

/* The bend as it will be in `damping_time`, which damps it. The gradient must not look ahead too:
 * that would feed any mode in which a bent hinge's force turns with the motion. */
FFX_INLINE wide ffx_damped_bend(const wide_hinge *hinge, const wide3 velocity[4],
                                float damping_time)
{
    wide rate = wide_set(0);
    FFX_UNROLL
    for (int k = 1; k < 4; k++)
        rate += wide3_dot(hinge->gradient[k], wide3_sub(velocity[k], velocity[0]));
    return hinge->bend + rate * damping_time;
}

#endif
