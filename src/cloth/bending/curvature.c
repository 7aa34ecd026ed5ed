/* The curvature of a triangle, from normals at the middles of its sides (Grinspun, Gingold, Reisman
 * and Zorin 2006, "Computing discrete shape operators on general meshes").
 *
 * The paper's normals are unknowns of their own. The usual stand-in, the mean of the two triangles'
 * normals, makes an irregular mesh a sixth too stiff, however fine it is. Ours weighs the two by
 * the triangles' heights, and adds the least correction from the four hinges nearby that makes it
 * exact on any quadratic surface. So the energy converges on any mesh, without more unknowns. */
#include "cloth/bending/curvature.h"

/* Keeps the correction small where the hinges nearby hardly tell some curvature apart. */
#define REGULARISATION 0.02
/* A normal whose error is below this fraction of the hinge's angle is not corrected. The energy
 * then errs by under 1%, and a smooth mesh gets far fewer terms. */
#define NEGLIGIBLE_ERROR 0.1

typedef struct point {
    double x, y;
} point;

/* Where the tip of `side` lies if that runs from `from` to `to`: on the left for a `hand` of 1, and
 * on the right for -1. */
static point unfold(const ffx_hinge_side *side, point from, point to, double hand)
{
    const point edge = {to.x - from.x, to.y - from.y};
    const double along = side->along / side->length, across = hand * side->height / side->length;
    return (point){from.x + along * edge.x - across * edge.y,
                   from.y + along * edge.y + across * edge.x};
}

/* The rotation across the side from a to b of a triangle, on the three surfaces of unit curvature
 * x^2 / 2, y^2 / 2 and x y / sqrt(2). */
static ffx_vec3 exact_rotation(point a, point b, point tip)
{
    const point half = {(b.x - a.x) / 2, (b.y - a.y) / 2};
    const point arm = {tip.x - a.x - half.x, tip.y - a.y - half.y};
    const double height = fabs(half.x * arm.y - half.y * arm.x) / hypot(half.x, half.y);
    return v3((float)((arm.x * arm.x - half.x * half.x) / (2 * height)),
              (float)((arm.y * arm.y - half.y * half.y) / (2 * height)),
              (float)((arm.x * arm.y - half.x * half.y) / (sqrt(2) * height)));
}

/* The hinges that a rotation is made of, and their angles on those three surfaces. */
typedef struct stencil {
    const ffx_hinge_side *sides;
    uint32_t hinges[FFX_ROTATION_TERMS];
    float signs[FFX_ROTATION_TERMS];
    ffx_vec3 angles[FFX_ROTATION_TERMS];
    size_t count;
} stencil;

/* Adds the hinge of `side`, whose triangle lies at `from`, `to` and `tip`. `hand` is 1 if that runs
 * anticlockwise. Returns the tip on the hinge's other side. */
static point add_hinge(stencil *terms, size_t side, point from, point to, point tip, double hand)
{
    const ffx_hinge_side *own = &terms->sides[side];
    if (own->opposite == FFX_NO_SIDE)
        return tip;
    const ffx_hinge_side *other = &terms->sides[own->opposite];
    const point far =
        own->runs_along ? unfold(other, from, to, -hand) : unfold(other, to, from, hand);
    terms->hinges[terms->count] = own->hinge;
    terms->signs[terms->count] = own->sign * (float)hand;
    terms->angles[terms->count++] =
        v3_add(exact_rotation(from, to, tip), exact_rotation(from, to, far));
    return far;
}

static void add_other_hinges(stencil *terms, size_t side, point from, point to, point tip,
                             double hand)
{
    add_hinge(terms, ffx_side_after(side, 1), to, tip, from, hand);
    add_hinge(terms, ffx_side_after(side, 2), tip, from, to, hand);
}

/* Adds the least weights with which the stencil's angles make up `error`, by ridge regression. */
static void correct(const stencil *terms, ffx_vec3 error, float weights[FFX_ROTATION_TERMS])
{
    const float ridge = (float)REGULARISATION;
    ffx_vec3 rows[3] = {{ridge, 0, 0}, {0, ridge, 0}, {0, 0, ridge}};
    for (size_t k = 0; k < terms->count; k++) {
        const ffx_vec3 angle = terms->angles[k];
        for (int axis = 0; axis < 3; axis++)
            rows[axis] =
                v3_add_scaled(rows[axis], angle, v3_get(angle, axis) / v3_dot(angle, angle));
    }
    ffx_vec3 solution = v3_all(0);
    for (int axis = 0; axis < 3; axis++) {
        const ffx_vec3 normal = v3_cross(rows[(axis + 1) % 3], rows[(axis + 2) % 3]);
        solution =
            v3_add_scaled(solution, normal, v3_get(error, axis) / v3_dot(normal, rows[axis]));
    }
    for (size_t k = 0; k < terms->count; k++)
        weights[k] +=
            v3_dot(terms->angles[k], solution) / v3_dot(terms->angles[k], terms->angles[k]);
}

ffx_side_rotation ffx_side_rotation_of(const ffx_hinge_side *sides, size_t side)
{
    const ffx_hinge_side *own = &sides[side];
    ffx_side_rotation rotation = {{0}, {0}};
    if (own->opposite == FFX_NO_SIDE)
        return rotation;
    stencil terms = {.sides = sides};
    const point a = {0, 0}, b = {1, 0}, tip = unfold(own, a, b, 1);
    const point far = add_hinge(&terms, side, a, b, tip, 1);
    add_other_hinges(&terms, side, a, b, tip, 1);
    if (own->runs_along)
        add_other_hinges(&terms, own->opposite, a, b, far, -1);
    else
        add_other_hinges(&terms, own->opposite, b, a, far, 1);

    rotation.weights[0] = (float)(tip.y / (tip.y - far.y));
    const ffx_vec3 error =
        v3_add_scaled(exact_rotation(a, b, tip), terms.angles[0], -rotation.weights[0]);
    if (v3_length(error) > NEGLIGIBLE_ERROR * v3_length(terms.angles[0]))
        correct(&terms, error, rotation.weights);
    for (size_t k = 0; k < terms.count; k++) {
        rotation.hinges[k] = terms.hinges[k];
        rotation.weights[k] *= terms.signs[k];
    }
    return rotation;
}

/* The curvature is the sum over the sides of 2 r n n^T / height, for each one's outward normal n in
 * the triangle's plane, and the energy its squared norm times the area. A side without a hinge
 * bears no moment: it takes the rotation that costs the least, and is eliminated. */
void ffx_rotation_stiffness(const ffx_hinge_side sides[3], float matrix[3][3])
{
    double full[3][3] = {{0}};
    const double area = sides[0].length * sides[0].height / 2;
    for (size_t i = 0; i < 3 && area > 0; i++) {
        const ffx_hinge_side *side = &sides[i];
        const size_t last = (i + 2) % 3;
        const double cosine = side->along / sides[last].length;
        full[i][i] = side->length * side->length / area;
        full[i][last] = full[last][i] = cosine * cosine * side->length * sides[last].length / area;
    }
    for (size_t free = 0; free < 3; free++) {
        if (sides[free].opposite != FFX_NO_SIDE || !(full[free][free] > 0))
            continue;
        for (size_t i = 1; i < 3; i++)
            for (size_t j = 1; j < 3; j++)
                full[(free + i) % 3][(free + j) % 3] -=
                    full[(free + i) % 3][free] * full[free][(free + j) % 3] / full[free][free];
        for (size_t i = 0; i < 3; i++)
            full[i][free] = full[free][i] = 0;
    }
    for (size_t k = 0; k < 9; k++)
        matrix[k / 3][k % 3] = (float)full[k / 3][k % 3];
}
