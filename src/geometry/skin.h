/* A mesh that is measured against its triangles: a shell, or a solid that has been deformed.
 * Lengths are in metres, in the shape's own frame. Queries are safe on worker threads. The device
 * compiles this too. */
#ifndef FFX_GEOMETRY_SKIN_H
#define FFX_GEOMETRY_SKIN_H

#include "geometry/hull.h"

/* The facet that is nearest to the centre of a cell. */
typedef struct ffx_landmark {
    uint32_t item;
    float distance;
} ffx_landmark;

/* A coarse grid round a rigid shell, which bounds distances from below and from above. */
typedef struct ffx_survey {
    FFX_LINK(ffx_landmark) cells; /* x fastest. NULL if there is no grid. */
    ffx_vec3 origin;
    float cell_size;
    int size[3];
} ffx_survey;

typedef struct ffx_skin {
    ffx_hull hull;
    int32_t shell;
    ffx_survey survey;
    /* Only while it deforms: the facets at the moment before, and their corners' velocities. */
    FFX_LINK(ffx_facet) earlier;
    FFX_LINK(ffx_facet) velocities;
} ffx_skin;

static inline ffx_box ffx_skin_bounds(GLOBAL const ffx_skin *skin)
{
    return ffx_bvh_nodes(&skin->hull.bvh)->bounds;
}

static inline ffx_vec3 ffx_survey_center(GLOBAL const ffx_survey *survey, int i, int j, int k)
{
    return v3_add_scaled(survey->origin, v3_add(v3(i, j, k), v3_all(0.5f)), survey->cell_size);
}

/* In 2D, `across` is the unit normal of the scene's plane, and otherwise it is NULL. */

/* The point at which a 2D scene cuts the skin. An outline is often extruded from the plane itself,
 * so that is a little towards the middle. */
FFX_QUERY ffx_vec3 ffx_skin_cut(GLOBAL const ffx_skin *skin, ffx_vec3 point,
                                const ffx_vec3 *across);

FFX_QUERY bool ffx_skin_contains(GLOBAL const ffx_skin *skin, ffx_vec3 point);

/* The distance, or `reach` with any normal if it is no less than that. */
FFX_QUERY float ffx_skin_distance(GLOBAL const ffx_skin *skin, ffx_vec3 point,
                                  const ffx_vec3 *across, float reach, ffx_vec3 *normal);

/* Of the nearest point of a skin that has velocities. */
FFX_QUERY ffx_vec3 ffx_skin_velocity(GLOBAL const ffx_skin *skin, ffx_vec3 point,
                                     const ffx_vec3 *across);

#ifndef FFX_ON_DEVICE

/* Makes a zeroed skin, which is to be freed after a failure too. */
ffx_status ffx_skin_build(ffx_context *context, ffx_skin *skin, const ffx_vec3 *vertices,
                          const ffx_triangle *triangles, size_t count);
ffx_status ffx_skin_survey(ffx_context *context, ffx_skin *skin);
/* Gives the same triangles new vertices, and drops the survey. */
void ffx_skin_move(ffx_skin *skin, const ffx_vec3 *vertices, const ffx_triangle *triangles);
void ffx_skin_free(ffx_skin *skin);

#endif

#endif
