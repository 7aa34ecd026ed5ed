/* The queries of mesh_query.h. The device compiles this too. */
#include "geometry/sdf/mesh_query.h"

#include "math/box.h"

#ifndef FFX_ON_DEVICE
#include "geometry/bvh/bvh8.h"
#endif

#define EXACT_WITHIN 0.05f  /* Distances below this many metres are exact. */
#define USEFUL_BOUND 0.8f   /* Farther off, a lower bound of this share of the distance will do. */
#define OFF_THE_FACET 1e-4f /* Metres. An offset this long has a direction. */
#define SHORT_REACH 0.5f    /* In coarse cells. Up to this reach the BVH alone is faster. */

ffx_vec3 ffx_mesh_query_section_point(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point,
                                      const ffx_vec3 *section)
{
    if (!section)
        return point;
    const ffx_box bounds = ffx_mesh_query_bounds(mesh_query);
    const float depth = v3_dot(ffx_box_size(bounds), v3_abs(*section));
    const float height = v3_dot(v3_sub(point, ffx_box_center(bounds)), *section);
    return fabsf(height) < 0.49f * depth
               ? point
               : v3_add_scaled(point, *section, -copysignf(1e-4f * depth, height));
}

/* A facet that is near `point`, and a lower bound on the distance to any facet. */
static ffx_coarse_cell bound_from_grid(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point)
{
    GLOBAL const ffx_coarse_grid *grid = &mesh_query->grid;
    const ffx_vec3 in_cells = v3_scale(v3_sub(point, grid->origin), 1 / grid->cell_size);
    const int i = (int)clamp_f(in_cells.x, 0, (float)grid->size[0] - 1);
    const int j = (int)clamp_f(in_cells.y, 0, (float)grid->size[1] - 1);
    const int k = (int)clamp_f(in_cells.z, 0, (float)grid->size[2] - 1);
    const ffx_coarse_cell cell =
        FFX_DEREF(ffx_coarse_cell, grid->cells)[(k * grid->size[1] + j) * grid->size[0] + i];
    const float to_bounds =
        sqrtf(ffx_box_distance_squared(ffx_mesh_query_bounds(mesh_query), point));
    const float beyond = cell.distance - v3_distance(point, ffx_coarse_cell_center(grid, i, j, k));
    return (ffx_coarse_cell){cell.item, max_f(beyond, to_bounds)};
}

/* On the facet itself the offset has no direction, so the facet's normal stands in. */
static ffx_vec3 outward_normal(GLOBAL const ffx_mesh_query *mesh_query, ffx_nearest nearest,
                               const ffx_vec3 *section, bool inside)
{
    const ffx_facet facet = ffx_oriented_mesh_facets(&mesh_query->oriented)[nearest.item];
    const float rounding = 1e-7f * v3_distance(facet.corners[0], facet.corners[1]);
    ffx_vec3 direction = v3_scale(nearest.offset, inside ? -1 : 1);
    if (v3_length(direction) <= (mesh_query->shell ? 1e-6f * rounding : rounding))
        direction = ffx_facet_area(&facet);
    if (section)
        direction = v3_add_scaled(direction, *section, -v3_dot(direction, *section));
    if (v3_length(direction) > 1e-18f)
        return v3_unit(direction);
    return section ? v3_perpendicular(*section) : v3(1, 0, 0);
}

bool ffx_mesh_query_contains(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point)
{
    return !mesh_query->shell && box_contains(ffx_mesh_query_bounds(mesh_query), point) &&
           ffx_oriented_mesh_contains(&mesh_query->oriented, point);
}

float ffx_mesh_query_distance(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point,
                              const ffx_vec3 *section, float reach, ffx_vec3 *normal)
{
    GLOBAL const ffx_oriented_mesh *oriented = &mesh_query->oriented;
    point = ffx_mesh_query_section_point(mesh_query, point, section);
    *normal = section ? v3_perpendicular(*section) : v3(1, 0, 0);
    ffx_nearest known = {.item = FFX_BVH_NONE};
    float within = max_f(reach, 0);
    if (mesh_query->grid.cells && reach > SHORT_REACH * mesh_query->grid.cell_size) {
        const ffx_coarse_cell bound = bound_from_grid(mesh_query, point);
        if (bound.distance >= reach)
            return reach;
        /* The cell's facet bounds the distance from above. Up to two cells, `reach` is as tight. */
        if (!section && reach > 2 * mesh_query->grid.cell_size) {
            const ffx_facet facet = ffx_oriented_mesh_facets(oriented)[bound.item];
            const ffx_nearest guess = {bound.item, ffx_facet_offset(&facet, point)};
            const float upper_bound = v3_length(guess.offset);
            if (bound.distance > max_f(EXACT_WITHIN, USEFUL_BOUND * upper_bound)) {
                *normal = v3_unit(guess.offset);
                return bound.distance;
            }
            if (upper_bound < reach) {
                known = guess;
                within = upper_bound;
            }
        }
    }

    const bool inside = ffx_mesh_query_contains(mesh_query, point);
    ffx_nearest nearest = ffx_bvh_nearest_within(&oriented->bvh, ffx_oriented_mesh_facets(oriented),
                                                 point, section, inside ? INFINITY : within);
    if (nearest.item == FFX_BVH_NONE)
        nearest = known;
    if (nearest.item == FFX_BVH_NONE)
        return reach;
    *normal = outward_normal(mesh_query, nearest, section, inside);
    return inside ? -v3_length(nearest.offset) : v3_length(nearest.offset);
}

ffx_vec3 ffx_mesh_query_velocity(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point,
                                 const ffx_vec3 *section)
{
    GLOBAL const ffx_oriented_mesh *oriented = &mesh_query->oriented;
    point = ffx_mesh_query_section_point(mesh_query, point, section);
    const ffx_nearest nearest = ffx_bvh_nearest_within(
        &oriented->bvh, ffx_oriented_mesh_facets(oriented), point, section, INFINITY);
    if (nearest.item == FFX_BVH_NONE)
        return v3_all(0);
    const ffx_facet facet = ffx_oriented_mesh_facets(oriented)[nearest.item];
    const ffx_facet velocities = FFX_DEREF(ffx_facet, mesh_query->velocities)[nearest.item];
    float weights[3];
    ffx_facet_weights(&facet, v3_sub(point, nearest.offset), weights);
    return ffx_facet_blend(&velocities, weights);
}

typedef struct nearest_facet {
    ffx_nearest nearest;
    float weights[3]; /* Of the closest point. */
    bool in_front;    /* If false, the point may be on either side. */
    uint32_t hint;
} nearest_facet;

#ifdef FFX_ON_DEVICE

/* The device walks the binary tree, and knows a point's side only over a facet's interior. */
static nearest_facet find_nearest_facet(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point,
                                        float reach, uint32_t hint)
{
    (void)hint;
    GLOBAL const ffx_oriented_mesh *oriented = &mesh_query->oriented;
    nearest_facet found = {.nearest = ffx_bvh_nearest_within(&oriented->bvh,
                                                             ffx_oriented_mesh_facets(oriented),
                                                             point, NULL, reach)};
    if (found.nearest.item == FFX_BVH_NONE)
        return found;
    const ffx_facet facet = ffx_oriented_mesh_facets(oriented)[found.nearest.item];
    ffx_facet_weights(&facet, v3_sub(point, found.nearest.offset), found.weights);
    found.in_front = min_f(min_f(found.weights[0], found.weights[1]), found.weights[2]) > 0.01f &&
                     v3_dot(ffx_facet_area(&facet), found.nearest.offset) > 0;
    return found;
}

#else

static inline nearest_facet find_nearest_facet(const ffx_mesh_query *mesh_query, ffx_vec3 point,
                                               float reach, uint32_t hint)
{
    const ffx_bvh8 *tree = mesh_query->bvh8;
    const ffx_bvh8_nearest best =
        FFX_DISPATCH(tree->context, ffx_bvh8_search)(tree, point, reach, hint - 1);
    nearest_facet found = {{best.item, v3_all(0)},
                           {1 - best.u - best.v, best.u, best.v},
                           best.in_front,
                           best.leaf + 1};
    if (best.item != FFX_BVH_NONE)
        found.nearest.offset = ffx_facet_offset(&mesh_query->oriented.facets[best.item], point);
    return found;
}

#endif

/* A point in front of all the facets that share its closest point is in front of their
 * pseudonormal, and so outside (Baerentzen and Aanaes 2005, "Signed distance computation using the
 * angle weighted pseudonormal"). Only other points need the inside test's ray. */
ffx_nearest_surface ffx_mesh_query_closest(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point,
                                           float reach, uint32_t hint)
{
    const float to_bounds2 = ffx_box_distance_squared(ffx_mesh_query_bounds(mesh_query), point);
    const bool may_be_inside = !mesh_query->shell && to_bounds2 == 0;
    if (!may_be_inside && !(to_bounds2 < reach * reach))
        return (ffx_nearest_surface){.distance = max_f(sqrtf(to_bounds2), reach)};
    const nearest_facet found =
        find_nearest_facet(mesh_query, point, may_be_inside ? INFINITY : reach, hint);
    if (found.nearest.item == FFX_BVH_NONE)
        return (ffx_nearest_surface){.distance = reach};

    const bool inside = may_be_inside && !(found.in_front && mesh_query->oriented.closed) &&
                        ffx_oriented_mesh_contains(&mesh_query->oriented, point);
    const float length = v3_length(found.nearest.offset);
    ffx_nearest_surface closest = {.distance = inside ? -length : length, .hint = found.hint};
    if (!(closest.distance < reach))
        return closest;
    closest.normal = length > OFF_THE_FACET
                         ? v3_scale(found.nearest.offset, 1 / closest.distance)
                         : outward_normal(mesh_query, found.nearest, NULL, inside);
    if (mesh_query->velocities) {
        const ffx_facet corners = FFX_DEREF(ffx_facet, mesh_query->velocities)[found.nearest.item];
        closest.velocity = ffx_facet_blend(&corners, found.weights);
    }
    return closest;
}
