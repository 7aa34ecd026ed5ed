/* Distance queries against a mesh's own triangles, for a shell or a deformed solid, which have no
 * distance field. Lengths are in metres, in the shape's local frame. Queries are safe on worker
 * threads. The device compiles this too. */
#ifndef FFX_GEOMETRY_SDF_MESH_QUERY_H
#define FFX_GEOMETRY_SDF_MESH_QUERY_H

#include "geometry/posed_shape.h"
#include "geometry/sdf/oriented_mesh.h"

/* The facet that is nearest to the centre of a cell, and its distance from there. */
typedef struct ffx_coarse_cell {
    uint32_t item;
    float distance;
} ffx_coarse_cell;

/* A coarse grid round a rigid shell, which bounds distances from below and from above. */
typedef struct ffx_coarse_grid {
    FFX_POINTER(ffx_coarse_cell) cells; /* x fastest. NULL if there is no grid. */
    ffx_vec3 origin;
    float cell_size;
    int size[3];
} ffx_coarse_grid;

typedef struct ffx_mesh_query {
    ffx_oriented_mesh oriented;
    int32_t shell;
    ffx_coarse_grid grid;
    FFX_POINTER(struct ffx_bvh8) bvh8; /* For ffx_mesh_query_closest, and only on the host. */
    /* Only while the mesh deforms: its facets at the start of the substep, and their corners'
     * velocities. Otherwise NULL. */
    FFX_POINTER(ffx_facet) previous_facets;
    FFX_POINTER(ffx_facet) velocities;
    ffx_box velocity_bounds; /* Of all corners' velocities, while the mesh deforms. */
} ffx_mesh_query;

static inline ffx_box ffx_mesh_query_bounds(GLOBAL const ffx_mesh_query *mesh_query)
{
    return ffx_bvh_nodes(&mesh_query->oriented.bvh)->bounds;
}

static inline ffx_vec3 ffx_coarse_cell_center(GLOBAL const ffx_coarse_grid *grid, int i, int j,
                                              int k)
{
    return v3_add_scaled(grid->origin, v3_add(v3(i, j, k), v3_all(0.5f)), grid->cell_size);
}

/* In the queries below, `section` is the unit normal of a 2D scene's plane, or NULL in 3D. */

/* The point to query in place of `point`. A 2D outline is often extruded from the plane itself,
 * whose section would be degenerate, so near the mesh's ends the point moves a little towards the
 * middle. */
FFX_QUERY ffx_vec3 ffx_mesh_query_section_point(GLOBAL const ffx_mesh_query *mesh_query,
                                                ffx_vec3 point, const ffx_vec3 *section);

FFX_QUERY bool ffx_mesh_query_contains(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point);

/* The signed distance, or `reach` with any normal if the distance is no less than that. */
FFX_QUERY float ffx_mesh_query_distance(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point,
                                        const ffx_vec3 *section, float reach, ffx_vec3 *normal);

/* The velocity of deformation at the closest point. The mesh must have `velocities`. */
FFX_QUERY ffx_vec3 ffx_mesh_query_velocity(GLOBAL const ffx_mesh_query *mesh_query, ffx_vec3 point,
                                           const ffx_vec3 *section);

/* ffx_posed_closest for the mesh. */
FFX_QUERY ffx_nearest_surface ffx_mesh_query_closest(GLOBAL const ffx_mesh_query *mesh_query,
                                                     ffx_vec3 point, float reach, uint32_t hint);

#ifndef FFX_ON_DEVICE

/* Builds a zeroed `mesh_query`, which is to be freed after a failure too. */
ffx_status ffx_mesh_query_build(ffx_context *context, ffx_mesh_query *mesh_query,
                                const ffx_vec3 *vertices, const ffx_triangle *triangles,
                                size_t count);
/* Adds the coarse grid, which speeds up queries far from a rigid shell. */
ffx_status ffx_mesh_query_build_grid(ffx_context *context, ffx_mesh_query *mesh_query);
/* Gives the same triangles new vertices, and drops the coarse grid. */
void ffx_mesh_query_move(ffx_mesh_query *mesh_query, const ffx_vec3 *vertices,
                         const ffx_triangle *triangles);
void ffx_mesh_query_free(ffx_mesh_query *mesh_query);

#endif

#endif
