/* Undoes crossings by intersection contour minimisation (Volino and Magnenat-Thalmann 2006,
 * "Resolving surface collisions through intersection contour minimization"). Where an edge passes
 * through a triangle, the two are pushed so that the line in which their surfaces meet gets
 * shorter. That needs no history, and no inside or outside. The device compiles this too.
 *
 * A straight contour has no gradient of its own, so each crossing also follows the mean gradient of
 * its two strips: the triangles that the contour runs through, on either surface. Unlike in the
 * paper, that includes the gradient for moving a strip along its normals, which does not cancel
 * where a contour goes round a fold. */
#ifndef FFX_CLOTH_TANGLES_TANGLE_MATH_H
#define FFX_CLOTH_TANGLES_TANGLE_MATH_H

#include "cloth/self_collision/search_math.h"

/* A crossing is pushed until it parts at this speed in m/s, and a run adds no more than that. */
#define UNTANGLING_SPEED 0.5f
/* Gradients are 1 where a contour ends. Where surfaces cross at a shallow angle they are far
 * larger, and count for no more than this. */
#define STEEPEST_GRADIENT 3.0f
/* A crossing's own gradient, and a strip's mean, push with most of their strength from these
 * lengths on. The mesh alone makes the first as large as that. */
#define OWN_GRADIENT 0.5f
#define STRIP_GRADIENT 0.05f
/* A straight contour from border to border is as short in one place as in the next, so contours are
 * also drawn outwards. Up to about 0.7 that is too weak to keep a closed one from shrinking. */
#define OUTWARD_PULL 0.5f
/* An edge that misses a triangle by this barycentric weight passes through it, so that rounding
 * lets none slip between two triangles. */
#define CROSSING_SLACK 1e-5f

/* A patch, and where its cloth begins among the run's patches and vertices. */
typedef struct ffx_placed_patch {
    GLOBAL const ffx_patch *of_cloth;
    GLOBAL const ffx_vec4 *rest;               /* That cloth's mesh. */
    uint32_t index, first_patch, first_vertex; /* `index` is into `of_cloth`. */
} ffx_placed_patch;

/* An edge that passes through a triangle. */
typedef struct ffx_crossing {
    uint32_t vertex[5]; /* The edge's ends, and the triangle's corners. */
    float weight[5];    /* Of the point where they meet; negative on the triangle. */
    /* The edge's two triangles, or its only one twice, and the crossed triangle: each as
     * FFX_PATCH_TRIANGLES times its patch in the run, plus its place there. */
    uint32_t triangle[3];
    ffx_vec3 normal[2]; /* Of the edge's surface, and of the triangle. */
    ffx_vec3 gradient;  /* How the contour shortens as the edge moves, per metre. */
} ffx_crossing;

/* Sums over the crossings of a strip, on either of their sides. */
typedef struct ffx_strip {
    ffx_vec3 gradient;
    float along_normals, count;
} ffx_strip;

/* Sets the weights, if the edge passes through the triangle. An end that only touches the
 * triangle's plane does not count. */
static inline bool locate_crossing(ffx_crossing *crossing, ffx_vec3 edge, const ffx_vec3 corner[3],
                                   float gap)
{
    const ffx_vec3 normal = v3_cross(v3_sub(corner[1], corner[0]), v3_sub(corner[2], corner[0]));
    const float before = v3_dot(corner[0], normal), through = v3_dot(edge, normal);
    const float after = through - before, touch = SIDELESS * gap;
    if ((before > 0) != (after > 0) ||
        !(min_f(before * before, after * after) > touch * touch * v3_dot(normal, normal)))
        return false;
    for (int k = 0; k < 3; k++) {
        crossing->weight[2 + k] =
            v3_dot(edge, v3_cross(corner[(k + 2) % 3], corner[(k + 1) % 3])) / through;
        if (!(crossing->weight[2 + k] < CROSSING_SLACK))
            return false;
    }
    crossing->weight[0] = after / through;
    crossing->weight[1] = before / through;
    crossing->normal[1] = v3_unit(normal);
    return true;
}

/* `vector`, less as much of `direction` as puts it in the plane that has this normal. */
static inline ffx_vec3 project_along(ffx_vec3 vector, ffx_vec3 direction, ffx_vec3 normal)
{
    return v3_add_scaled(vector, direction, -v3_dot(vector, normal) / v3_dot(direction, normal));
}

/* A vector that is much shorter than `knee` over that, and one that is much longer as a unit. */
static inline ffx_vec3 saturated(ffx_vec3 vector, float knee)
{
    return v3_scale(vector, 1 / sqrtf(v3_dot(vector, vector) + knee * knee));
}

/* The metres of contour that it is worth to move a crossing from the start of its edge to the end,
 * if that is further from the middle of the cloth. */
static inline float outward_gain(const ffx_crossing *crossing, ffx_placed_patch ours)
{
    GLOBAL const ffx_patch *patch = ours.of_cloth + ours.index;
    const ffx_vec3 a =
        v3_sub(ours.rest[crossing->vertex[0] - ours.first_vertex].xyz, patch->center);
    const ffx_vec3 b =
        v3_sub(ours.rest[crossing->vertex[1] - ours.first_vertex].xyz, patch->center);
    /* A long strip reaches further than a square of its area. */
    const float size = max_f(patch->area, 2 * (v3_dot(a, a) + v3_dot(b, b)));
    return OUTWARD_PULL * v3_distance(a, b) * (v3_dot(b, b) - v3_dot(a, a)) / size;
}

/* Whether side `side` of triangle `t` in `ours` passes through triangle `s` in `theirs`, with which
 * it shares no vertex. If so, it fills in `crossing`. */
static inline bool ffx_find_crossing(ffx_crossing *crossing, ffx_placed_patch ours, uint32_t t,
                                     uint32_t side, ffx_placed_patch theirs, uint32_t s,
                                     GLOBAL const ffx_vec4 *position, float gap)
{
    GLOBAL const ffx_patch *own = ours.of_cloth + ours.index;
    for (uint32_t k = 0; k < 2; k++)
        crossing->vertex[k] = ours.first_vertex + own->corners[(side + k) % 3][t];
    const ffx_vec3 from = position[crossing->vertex[0]].xyz;
    const ffx_vec3 edge = v3_sub(position[crossing->vertex[1]].xyz, from);
    ffx_vec3 corner[3];
    for (int k = 0; k < 3; k++) {
        const uint32_t vertex = theirs.first_vertex + theirs.of_cloth[theirs.index].corners[k][s];
        if (vertex == crossing->vertex[0] || vertex == crossing->vertex[1])
            return false;
        crossing->vertex[2 + k] = vertex;
        corner[k] = v3_sub(position[vertex].xyz, from);
    }
    if (!locate_crossing(crossing, edge, corner, gap))
        return false;

    const uint32_t sides[2] = {3 * (ours.index * FFX_PATCH_TRIANGLES + t) + side,
                               own->across[side][t]};
    ffx_vec3 pull = v3_all(0); /* The sum of the contour's directions into the edge's triangles. */
    for (int k = 0; k < 2 && sides[k] != FFX_NO_SIDE; k++) {
        const uint32_t triangle = sides[k] / 3;
        GLOBAL const ffx_patch *patch = ours.of_cloth + triangle / FFX_PATCH_TRIANGLES;
        const uint32_t tip = patch->corners[(sides[k] + 2) % 3][triangle % FFX_PATCH_TRIANGLES];
        const ffx_vec3 wing = v3_sub(position[ours.first_vertex + tip].xyz, from);
        pull = v3_add(pull, v3_unit(project_along(wing, edge, crossing->normal[1])));
        crossing->triangle[k] = crossing->triangle[1] =
            ours.first_patch * FFX_PATCH_TRIANGLES + triangle;
        if (k == 0)
            crossing->normal[0] = v3_unit(v3_cross(edge, wing));
    }
    crossing->triangle[2] = (theirs.first_patch + theirs.index) * FFX_PATCH_TRIANGLES + s;
    const float gain = v3_dot(pull, edge) + outward_gain(crossing, ours);
    crossing->gradient =
        v3_add_scaled(pull, crossing->normal[1], -gain / v3_dot(edge, crossing->normal[1]));
    return true;
}

/* What a crossing adds to the strip of its edge (`side` 0) or of its triangle (1). */
static inline ffx_strip ffx_strip_term(const ffx_crossing *crossing, int side)
{
    const ffx_vec3 gradient = v3_scale(saturated(crossing->gradient, STEEPEST_GRADIENT),
                                       side == 0 ? STEEPEST_GRADIENT : -STEEPEST_GRADIENT);
    return (ffx_strip){gradient, v3_dot(gradient, crossing->normal[side]), 1};
}

/* The velocity that a crossing's edge should have, relative to its triangle. */
static inline ffx_vec3 untangling_velocity(const ffx_crossing *crossing, ffx_strip ours,
                                           ffx_strip theirs)
{
    /* The longer strip may hold other contours too, so the shorter one's mean counts for more. */
    const ffx_vec3 shift = v3_scale(v3_sub(v3_scale(ours.gradient, theirs.count / ours.count),
                                           v3_scale(theirs.gradient, ours.count / theirs.count)),
                                    1 / (ours.count + theirs.count));
    const ffx_vec3 swell =
        v3_sub(v3_scale(crossing->normal[0], 0.5f * ours.along_normals / ours.count),
               v3_scale(crossing->normal[1], 0.5f * theirs.along_normals / theirs.count));
    const ffx_vec3 sum =
        v3_add_scaled(v3_add(saturated(shift, STRIP_GRADIENT), saturated(swell, STRIP_GRADIENT)),
                      saturated(crossing->gradient, OWN_GRADIENT), 0.5f);
    return v3_scale(sum, UNTANGLING_SPEED / max_f(v3_length(sum), 1));
}

/* A vertex's inverse mass as one crossing sees it. `load` is the sum of its weights' sizes in all
 * crossings, which share its mass, so that together they add no more speed than one. */
static inline float ffx_shared_inverse_mass(float weight, float load, float inverse_mass)
{
    return fabsf(weight) * max_f(load, 1) * inverse_mass;
}

/* The impulse on a crossing's edge in N s, from its velocity relative to the triangle and the sum
 * of its vertices' ffx_shared_inverse_mass. It is bounded, unlike a contact's: crossings that
 * contradict each other, or cannot move, would otherwise throw the cloth about. */
static inline ffx_vec3 ffx_untangling_impulse(const ffx_crossing *crossing, ffx_strip ours,
                                              ffx_strip theirs, ffx_vec3 velocity,
                                              float inverse_mass)
{
    const ffx_vec3 wanted = untangling_velocity(crossing, ours, theirs);
    const float square = v3_dot(wanted, wanted);
    if (!(inverse_mass > 0 && square > 0))
        return v3_all(0);
    return v3_scale(wanted, clamp_f(1 - v3_dot(velocity, wanted) / square, 0, 1) / inverse_mass);
}

#endif
