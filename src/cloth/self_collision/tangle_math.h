/* Undoes crossings by intersection contour minimisation (Volino and Magnenat-Thalmann 2006,
 * "Resolving surface collisions through intersection contour minimization"). Where an edge passes
 * through a triangle, the two are moved so that the line in which their surfaces meet gets shorter.
 * That needs no history, and no inside or outside. The device compiles this too. */
#ifndef FFX_CLOTH_SELF_COLLISION_TANGLE_MATH_H
#define FFX_CLOTH_SELF_COLLISION_TANGLE_MATH_H

#include "cloth/self_collision/search_math.h"

/* The most that a crossing is pushed, in m/s. */
#define UNTANGLING_SPEED 0.03f
/* A gradient of this length pushes at 0.7 of that speed. It is 1 where the contour ends. */
#define UNTANGLING_SLOPE 0.5f
/* An edge that misses a triangle by this barycentric weight passes through it, so that rounding
 * lets none slip between two triangles. */
#define CROSSING_SLACK 1e-5f

/* An edge that passes through a triangle. */
typedef struct ffx_crossing {
    uint32_t ends[2], corners[3];
    float along, weight[3]; /* Where they meet, on each. */
    ffx_vec3 edge, normal;
} ffx_crossing;

/* Whether the edge and the triangle of `crossing` cross, and if so fills in the rest. An end that
 * only touches the triangle's plane does not count. */
static inline bool ffx_find_crossing(ffx_crossing *crossing, GLOBAL const ffx_vec4 *position,
                                     float gap)
{
    const ffx_vec3 from = position[crossing->ends[0]].xyz;
    const ffx_vec3 edge = v3_sub(position[crossing->ends[1]].xyz, from);
    ffx_vec3 corner[3];
    for (int k = 0; k < 3; k++)
        corner[k] = v3_sub(position[crossing->corners[k]].xyz, from);
    const ffx_vec3 normal = v3_cross(v3_sub(corner[1], corner[0]), v3_sub(corner[2], corner[0]));
    const float before = v3_dot(corner[0], normal), through = v3_dot(edge, normal);
    const float after = through - before, touch = SIDELESS * gap;
    if ((before > 0) != (after > 0) ||
        !(min_f(before * before, after * after) > touch * touch * v3_dot(normal, normal)))
        return false;
    for (int k = 0; k < 3; k++) {
        crossing->weight[k] =
            v3_dot(edge, v3_cross(corner[(k + 1) % 3], corner[(k + 2) % 3])) / through;
        if (!(crossing->weight[k] > -CROSSING_SLACK))
            return false;
    }
    crossing->along = before / through;
    crossing->edge = edge;
    crossing->normal = normal;
    return true;
}

/* By how much the contour shortens for each metre that the edge moves, relative to the triangle.
 * `rings` are those of the edge's cloth. */
static inline ffx_vec3 contour_gradient(const ffx_crossing *crossing, const ffx_rings *rings,
                                        GLOBAL const ffx_vec4 *position)
{
    const uint32_t own = crossing->ends[0] - rings->first, other = crossing->ends[1] - rings->first;
    const float through = v3_dot(crossing->edge, crossing->normal);
    ffx_vec3 pull = v3_all(0); /* The sum of the contour's directions into the edge's triangles. */
    for (uint32_t at = rings->start[own]; at < rings->start[own + 1]; at++) {
        const ffx_triangle t = rings->triangles[rings->corners[at] / 3];
        if (!ffx_triangle_has(t, other))
            continue;
        const uint32_t tip = rings->first + (t.a ^ t.b ^ t.c ^ own ^ other);
        const ffx_vec3 wing = v3_sub(position[tip].xyz, position[crossing->ends[0]].xyz);
        pull = v3_add(pull, v3_unit(v3_add_scaled(wing, crossing->edge,
                                                  -v3_dot(wing, crossing->normal) / through)));
    }
    return v3_add_scaled(pull, crossing->normal, -v3_dot(crossing->edge, pull) / through);
}

/* The frictionless contact that moves a crossing along that gradient. A
 * contact has four vertices, so the triangle's corner with the least weight is left out. */
static inline ffx_layer_contact ffx_untangling_contact(const ffx_crossing *crossing,
                                                       const ffx_rings *rings,
                                                       GLOBAL const ffx_vec4 *position)
{
    const float *w = crossing->weight;
    const int least = w[0] < w[1] && w[0] < w[2] ? 0 : w[1] < w[2] ? 1 : 2;
    const int i = (least + 1) % 3, k = (least + 2) % 3;
    const ffx_vec3 gradient = contour_gradient(crossing, rings, position);
    const float slope = v3_length(gradient);
    const float speed = UNTANGLING_SPEED * slope / hypotf(slope, UNTANGLING_SLOPE);
    return (ffx_layer_contact){
        {crossing->ends[0], crossing->ends[1], crossing->corners[i], crossing->corners[k]},
        {1 - crossing->along, crossing->along, -w[i] / (w[i] + w[k]), -w[k] / (w[i] + w[k])},
        v3_unit(gradient),
        0,
        speed,
        0};
}

static inline bool ffx_untangling_acts(const ffx_layer_contact *contact,
                                       GLOBAL const ffx_vec4 *position)
{
    return v3_dot(contact->normal, contact->normal) > 0.5f &&
           ffx_contact_has_free_vertex(contact, position);
}

#endif
