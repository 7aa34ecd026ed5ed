#include "geometry/skin.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "geometry/box.h"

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
        const ffx_vec3 center = ffx_survey_center(survey, at % row, at % slice / row, at / slice);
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
