#include "geometry/skin.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "geometry/box.h"

#define EXACT_WITHIN 0.05f /* Metres. */
#define USEFUL_BOUND 0.8f  /* Farther off, a bound will do if it is this share of the distance. */

enum {
    SURVEY_CELLS = 32, /* Along the longest side of the shell. */
    SURVEY_MARGIN = 3
};

static void place_facets(ffx_hull *hull, const ffx_vec3 *vertices, const ffx_triangle *triangles)
{
    for (size_t i = 0; i < hull->count; i++)
        hull->facets[i] = ffx_facet_of(vertices, triangles[i]);
}

ffx_status ffx_skin_build(ffx_context *context, ffx_skin *skin, const ffx_vec3 *vertices,
                          const ffx_triangle *triangles, size_t count)
{
    ffx_hull *hull = &skin->hull;
    FFX_TRY(FFX_RESERVE(context, hull->facets, count));
    hull->count = count;
    place_facets(hull, vertices, triangles);
    return ffx_bvh_build_facets(context, &hull->bvh, hull->facets, count);
}

static ffx_vec3 cell_center(const ffx_survey *survey, int i, int j, int k)
{
    return v3_add_scaled(survey->origin, v3_add(v3(i, j, k), v3_all(0.5f)), survey->cell_size);
}

ffx_status ffx_skin_survey(ffx_context *context, ffx_skin *skin)
{
    ffx_survey *survey = &skin->survey;
    const ffx_box bounds = ffx_skin_bounds(skin);
    const ffx_vec3 size = ffx_box_size(bounds);
    survey->cell_size = max_f(size.x, max_f(size.y, size.z)) / SURVEY_CELLS;
    survey->origin = box_expand(bounds, SURVEY_MARGIN * survey->cell_size).lower;
    for (int axis = 0; axis < 3; axis++)
        survey->size[axis] = (int)ceilf(v3_get(size, axis) / survey->cell_size) + 2 * SURVEY_MARGIN;
    const int row = survey->size[0], slice = row * survey->size[1], count = slice * survey->size[2];
    FFX_TRY(FFX_RESERVE(context, survey->cells, count));

    FFX_PARALLEL_FOR(context, count)
    for (int at = 0; at < count; at++) {
        const ffx_vec3 center = cell_center(survey, at % row, at % slice / row, at / slice);
        const ffx_nearest nearest = ffx_bvh_nearest(&skin->hull.bvh, skin->hull.facets, center);
        survey->cells[at] = (ffx_landmark){nearest.item, v3_length(nearest.offset)};
    }
    return FFX_OK;
}

void ffx_skin_move(ffx_skin *skin, const ffx_vec3 *vertices, const ffx_triangle *triangles)
{
    place_facets(&skin->hull, vertices, triangles);
    ffx_bvh_refit_facets(&skin->hull.bvh, skin->hull.facets, skin->hull.facets);
    ffx_free(skin->survey.cells);
    skin->survey.cells = NULL;
}

void ffx_skin_free(ffx_skin *skin)
{
    ffx_hull_free(&skin->hull);
    ffx_free(skin->survey.cells);
    ffx_free(skin->earlier);
    ffx_free(skin->velocities);
    *skin = (ffx_skin){0};
}

ffx_vec3 ffx_skin_cut(const ffx_skin *skin, ffx_vec3 point, const ffx_vec3 *across)
{
    if (!across)
        return point;
    const ffx_box bounds = ffx_skin_bounds(skin);
    const float depth = v3_dot(ffx_box_size(bounds), ffx_absolute(*across));
    const float height = v3_dot(v3_sub(point, ffx_box_center(bounds)), *across);
    return fabsf(height) < 0.49f * depth
               ? point
               : v3_add_scaled(point, *across, -copysignf(1e-4f * depth, height));
}

/* A facet that is near `point`, and a distance within which there is none. */
static ffx_landmark look_up(const ffx_skin *skin, ffx_vec3 point)
{
    const ffx_survey *survey = &skin->survey;
    const ffx_vec3 place = v3_scale(v3_sub(point, survey->origin), 1 / survey->cell_size);
    const int i = (int)clamp_f(place.x, 0, (float)survey->size[0] - 1);
    const int j = (int)clamp_f(place.y, 0, (float)survey->size[1] - 1);
    const int k = (int)clamp_f(place.z, 0, (float)survey->size[2] - 1);
    const ffx_landmark cell = survey->cells[(k * survey->size[1] + j) * survey->size[0] + i];
    const float to_bounds = sqrtf(ffx_box_distance_squared(ffx_skin_bounds(skin), point));
    const float beyond = cell.distance - v3_distance(point, cell_center(survey, i, j, k));
    return (ffx_landmark){cell.item, max_f(beyond, to_bounds)};
}

/* On the facet itself the offset has no direction, so its front stands in. */
static ffx_vec3 way_out(const ffx_skin *skin, ffx_nearest nearest, const ffx_vec3 *across,
                        bool inside)
{
    const ffx_facet *facet = &skin->hull.facets[nearest.item];
    const float rounding = 1e-7f * v3_distance(facet->corners[0], facet->corners[1]);
    ffx_vec3 way = v3_scale(nearest.offset, inside ? -1 : 1);
    if (v3_length(way) <= (skin->shell ? 1e-6f * rounding : rounding))
        way = ffx_facet_area(facet);
    if (across)
        way = v3_add_scaled(way, *across, -v3_dot(way, *across));
    if (v3_length(way) > 1e-18f)
        return v3_unit(way);
    return across ? v3_perpendicular(*across) : v3(1, 0, 0);
}

float ffx_skin_distance(const ffx_skin *skin, ffx_vec3 point, const ffx_vec3 *across, float reach,
                        ffx_vec3 *normal)
{
    const ffx_hull *hull = &skin->hull;
    point = ffx_skin_cut(skin, point, across);
    *normal = across ? v3_perpendicular(*across) : v3(1, 0, 0);
    ffx_nearest known = {.item = FFX_BVH_NONE};
    float within = max_f(reach, 0);
    if (skin->survey.cells) {
        const ffx_landmark bound = look_up(skin, point);
        if (bound.distance >= reach)
            return reach;
        if (!across) {
            const ffx_nearest guess = {bound.item,
                                       ffx_facet_offset(&hull->facets[bound.item], point)};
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

    const bool inside = !skin->shell && box_contains(ffx_skin_bounds(skin), point) &&
                        ffx_hull_contains(hull, point);
    ffx_nearest nearest =
        ffx_bvh_nearest_within(&hull->bvh, hull->facets, point, across, inside ? INFINITY : within);
    if (nearest.item == FFX_BVH_NONE)
        nearest = known;
    if (nearest.item == FFX_BVH_NONE)
        return reach;
    *normal = way_out(skin, nearest, across, inside);
    return inside ? -v3_length(nearest.offset) : v3_length(nearest.offset);
}

ffx_vec3 ffx_skin_velocity(const ffx_skin *skin, ffx_vec3 point, const ffx_vec3 *across)
{
    const ffx_hull *hull = &skin->hull;
    point = ffx_skin_cut(skin, point, across);
    const ffx_nearest nearest =
        ffx_bvh_nearest_within(&hull->bvh, hull->facets, point, across, INFINITY);
    if (nearest.item == FFX_BVH_NONE)
        return v3_all(0);
    float weights[3];
    ffx_facet_weights(&hull->facets[nearest.item], v3_sub(point, nearest.offset), weights);
    return ffx_facet_blend(&skin->velocities[nearest.item], weights);
}
