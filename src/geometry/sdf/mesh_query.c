/* The device compiles this too. */
#include "geometry/sdf/mesh_query.h"

#include "math/box.h"

#define EXACT_WITHIN 0.05f /* Metres. */
#define USEFUL_BOUND 0.8f  /* Farther off, a bound will do if it is this share of the distance. */
#define SHORT_REACH 0.5f   /* In survey cells. Up to this reach the tree alone is faster. */

ffx_vec3 ffx_mesh_query_cut(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point,
                            const ffx_vec3 *across)
{
    if (!across)
        return point;
    const ffx_box bounds = ffx_mesh_query_bounds(mesh_query);
    const float depth = v3_dot(ffx_box_size(bounds), ffx_absolute(*across));
    const float height = v3_dot(v3_sub(point, ffx_box_center(bounds)), *across);
    return fabsf(height) < 0.49f * depth
               ? point
               : v3_add_scaled(point, *across, -copysignf(1e-4f * depth, height));
}

/* A facet that is near `point`, and a distance within which there is none. */
static ffx_landmark look_up_survey(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point)
{
    GLOBAL const ffx_survey *survey = &mesh_query->survey;
    const ffx_vec3 place = v3_scale(v3_sub(point, survey->origin), 1 / survey->cell_size);
    const int i = (int)clamp_f(place.x, 0, (float)survey->size[0] - 1);
    const int j = (int)clamp_f(place.y, 0, (float)survey->size[1] - 1);
    const int k = (int)clamp_f(place.z, 0, (float)survey->size[2] - 1);
    const ffx_landmark cell =
        FFX_FOLLOW(ffx_landmark, survey->cells)[(k * survey->size[1] + j) * survey->size[0] + i];
    const float to_bounds =
        sqrtf(ffx_box_distance_squared(ffx_mesh_query_bounds(mesh_query), point));
    const float beyond = cell.distance - v3_distance(point, ffx_survey_center(survey, i, j, k));
    return (ffx_landmark){cell.item, max_f(beyond, to_bounds)};
}

/* On the facet itself the offset has no direction, so its front stands in. */
static ffx_vec3 way_out_of_skin(GLOBAL const ffx_mesh_query *mesh_query, ffx_nearest nearest,
                                const ffx_vec3 *across, bool inside)
{
    const ffx_facet facet = ffx_oriented_mesh_facets(&mesh_query->oriented)[nearest.item];
    const float rounding = 1e-7f * v3_distance(facet.corners[0], facet.corners[1]);
    ffx_vec3 way = v3_scale(nearest.offset, inside ? -1 : 1);
    if (v3_length(way) <= (mesh_query->shell ? 1e-6f * rounding : rounding))
        way = ffx_facet_area(&facet);
    if (across)
        way = v3_add_scaled(way, *across, -v3_dot(way, *across));
    if (v3_length(way) > 1e-18f)
        return v3_unit(way);
    return across ? v3_perpendicular(*across) : v3(1, 0, 0);
}

bool ffx_mesh_query_contains(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point)
{
    return !mesh_query->shell && box_contains(ffx_mesh_query_bounds(mesh_query), point) &&
           ffx_oriented_mesh_contains(&mesh_query->oriented, point);
}

float ffx_mesh_query_distance(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point,
                              const ffx_vec3 *across, float reach, ffx_vec3 *normal)
{
    GLOBAL const ffx_oriented_mesh *oriented = &mesh_query->oriented;
    point = ffx_mesh_query_cut(mesh_query, point, across);
    *normal = across ? v3_perpendicular(*across) : v3(1, 0, 0);
    ffx_nearest known = {.item = FFX_BVH_NONE};
    float within = max_f(reach, 0);
    if (mesh_query->survey.cells && reach > SHORT_REACH * mesh_query->survey.cell_size) {
        const ffx_landmark bound = look_up_survey(mesh_query, point);
        if (bound.distance >= reach)
            return reach;
        if (!across &&
            reach > 2 * mesh_query->survey.cell_size) { /* Or the reach is as good a bound. */
            const ffx_facet facet = ffx_oriented_mesh_facets(oriented)[bound.item];
            const ffx_nearest guess = {bound.item, ffx_facet_offset(&facet, point)};
            const float most = v3_length(guess.offset);
            if (bound.distance > max_f(EXACT_WITHIN, USEFUL_BOUND * most)) {
                *normal = v3_unit(guess.offset);
                return bound.distance;
            }
            if (most < reach) {
                known = guess;
                within = most;
            }
        }
    }

    const bool inside = ffx_mesh_query_contains(mesh_query, point);
    ffx_nearest nearest = ffx_bvh_nearest_within(&oriented->bvh, ffx_oriented_mesh_facets(oriented),
                                                 point, across, inside ? INFINITY : within);
    if (nearest.item == FFX_BVH_NONE)
        nearest = known;
    if (nearest.item == FFX_BVH_NONE)
        return reach;
    *normal = way_out_of_skin(mesh_query, nearest, across, inside);
    return inside ? -v3_length(nearest.offset) : v3_length(nearest.offset);
}

ffx_vec3 ffx_mesh_query_velocity(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point,
                                 const ffx_vec3 *across)
{
    GLOBAL const ffx_oriented_mesh *oriented = &mesh_query->oriented;
    point = ffx_mesh_query_cut(mesh_query, point, across);
    const ffx_nearest nearest = ffx_bvh_nearest_within(
        &oriented->bvh, ffx_oriented_mesh_facets(oriented), point, across, INFINITY);
    if (nearest.item == FFX_BVH_NONE)
        return v3_all(0);
    const ffx_facet facet = ffx_oriented_mesh_facets(oriented)[nearest.item];
    const ffx_facet velocities = FFX_FOLLOW(ffx_facet, mesh_query->velocities)[nearest.item];
    float weights[3];
    ffx_facet_weights(&facet, v3_sub(point, nearest.offset), weights);
    return ffx_facet_blend(&velocities, weights);
}
