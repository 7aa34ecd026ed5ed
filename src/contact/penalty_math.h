/* The geometry, preload and stiffness of one penalty contact, before its contact substeps. The
 * device compiles this too. */
#ifndef FFX_CONTACT_PENALTY_MATH_H
#define FFX_CONTACT_PENALTY_MATH_H

#include "contact/penalty_units.h"
#include "math/facet.h"

#define PENALTY_REAL float
#include "contact/penalty_force_math.h"

typedef struct penalty_plane {
    float weight[3];
    ffx_vec3 normal;
    float gap;
} penalty_plane;

/* `u` and `v` are the closest point's weights of the second and third corner. */
static inline penalty_plane penalty_plane_of(const ffx_facet *facet, float u, float v,
                                             ffx_vec3 point, float spacing)
{
    penalty_plane plane = {.weight = {max_f(1 - u - v, 0), u, v}};
    const ffx_vec3 offset = v3_sub(point, ffx_facet_blend(facet, plane.weight));
    plane.gap = v3_length(offset);
    /* A particle that was made on the surface has no side until CCD gives it one. */
    plane.normal = v3_scale(offset, plane.gap > 0.01f * spacing ? 1 / plane.gap : 0);
    return plane;
}

static inline float penalty_depth(ffx_penalty_units units, float gap)
{
    return clamp_f(PENALTY_GAP - gap / units.spacing, 0, PENALTY_GAP) / PENALTY_DEPTH;
}

/* The force that the liquid gets before its pressure solve, per unit of mass. It is at most the
 * last substep's force, so a new overlap starts from none and opens gently. */
static inline float penalty_preload(ffx_penalty_units units, float gap, float load,
                                    float last_force)
{
    return min_f(units.weight * penalty_force(penalty_depth(units, gap)) + load, last_force);
}

/* What one corner adds to the inverse mass at a contact. All of a vertex's contacts push it at
 * once, so each has only a share of its mass (mass splitting: Tonge, Benevolenski and Voroshilov
 * 2012). `weight_sum` is the sum of their weights. */
static inline float penalty_corner_mobility(float weight, float weight_sum, float inverse_mass)
{
    return weight * weight_sum * inverse_mass;
}

/* The stiffness in 1/s^2, at the gap that the particle would reach half-way through the substep. */
static inline float penalty_expected_stiffness(ffx_penalty_units units, float gap, float approach,
                                               float load_stiffness, float dt)
{
    const float depth = penalty_depth(units, gap - 0.5f * max_f(approach, 0) * dt);
    return units.weight / (PENALTY_DEPTH * units.spacing) * penalty_stiffness(depth) +
           load_stiffness;
}

/* Whether the facet lies between two points. */
static inline bool facet_separates(const ffx_facet *facet, ffx_vec3 a, ffx_vec3 b)
{
    const ffx_vec3 along = v3_sub(b, a);
    const ffx_vec3 p = v3_sub(facet->corners[0], a), q = v3_sub(facet->corners[1], a),
                   r = v3_sub(facet->corners[2], a);
    const ffx_vec3 opposite = v3_cross(q, r);
    const float u = v3_dot(along, opposite), v = v3_dot(along, v3_cross(r, p)),
                w = v3_dot(along, v3_cross(p, q));
    const float least = min_f(min_f(u, v), w), most = max_f(max_f(u, v), w);
    const float share = v3_dot(p, opposite) / (u + v + w);
    return (least >= 0 || most <= 0) && share > 0 && share < 1;
}

#endif
