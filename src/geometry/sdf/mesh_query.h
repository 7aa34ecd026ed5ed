/* A mesh that is measured against its triangles: a shell, or a solid that has been deformed.
 * Lengths are in metres, in the shape's own frame. Queries are safe on worker threads. The device
 * compiles this too. */
#ifndef FFX_GEOMETRY_SDF_MESH_QUERY_H
#define FFX_GEOMETRY_SDF_MESH_QUERY_H

#include "geometry/sdf/oriented_mesh.h"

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

typedef struct ffx_mesh_query {
    ffx_oriented_mesh oriented;
    int32_t shell;
    ffx_survey survey;
    /* Only while it deforms: the facets at the moment before, and their corners' velocities. */
    FFX_LINK(ffx_facet) earlier;
    FFX_LINK(ffx_facet) velocities;
} ffx_mesh_query;

static inline ffx_box ffx_mesh_query_bounds(GLOBAL const ffx_mesh_query *mesh_query)
{
    return ffx_bvh_nodes(&mesh_query->oriented.bvh)->bounds;
}

static inline ffx_vec3 ffx_survey_center(GLOBAL const ffx_survey *survey, int i, int j, int k)
{
    return v3_add_scaled(survey->origin, v3_add(v3(i, j, k), v3_all(0.5f)), survey->cell_size);
}

/* In 2D, `across` is the unit normal of the scene's plane, and otherwise it is NULL. */

/* The point at which a 2D scene cuts the skin. An outline is often extruded from the plane itself,
 * so that is a little towards the middle. */
FFX_QUERY ffx_vec3 ffx_mesh_query_cut(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point,
                                      const ffx_vec3 *across);

FFX_QUERY bool ffx_mesh_query_contains(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point);

/* The distance, or `reach` with any normal if it is no less than that. */
FFX_QUERY float ffx_mesh_query_distance(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point,
                                        const ffx_vec3 *across, float reach, ffx_vec3 *normal);

/* Of the nearest point of a skin that has velocities. */
FFX_QUERY ffx_vec3 ffx_mesh_query_velocity(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point,
                                           const ffx_vec3 *across);

#ifndef FFX_ON_DEVICE

/* Makes a zeroed skin, which is to be freed after a failure too. */
ffx_status ffx_mesh_query_build(ffx_context *context, ffx_mesh_query *mesh_query,
                                const ffx_vec3 *vertices, const ffx_triangle *triangles,
                                size_t count);
ffx_status ffx_mesh_query_survey(ffx_context *context, ffx_mesh_query *mesh_query);
/* Gives the same triangles new vertices, and drops the survey. */
void ffx_mesh_query_move(ffx_mesh_query *mesh_query, const ffx_vec3 *vertices,
                         const ffx_triangle *triangles);
void ffx_mesh_query_free(ffx_mesh_query *mesh_query);

#endif

#endif
