/* Builds, moves and frees an ffx_mesh_query. */
#include "geometry/sdf/mesh_query.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "geometry/bvh/bvh8.h"
#include "math/box.h"

enum {
    GRID_CELLS = 32, /* Along the longest side of the shell. */
    GRID_MARGIN = 3  /* Cells beyond the shell's bounds, on each side. */
};

static void place_facets(ffx_oriented_mesh *oriented, const ffx_vec3 *vertices,
                         const ffx_triangle *triangles)
{
    for (size_t i = 0; i < oriented->count; i++)
        oriented->facets[i] = ffx_facet_of(vertices, triangles[i]);
}

ffx_status ffx_mesh_query_build(ffx_context *context, ffx_mesh_query *mesh_query,
                                const ffx_vec3 *vertices, const ffx_triangle *triangles,
                                size_t count)
{
    ffx_oriented_mesh *oriented = &mesh_query->oriented;
    FFX_TRY(FFX_RESERVE(context, oriented->facets, count));
    oriented->count = count;
    place_facets(oriented, vertices, triangles);
    FFX_TRY(ffx_bvh_build_facets(context, &oriented->bvh, oriented->facets, count));
    FFX_TRY(ffx_bvh8_create(context, &oriented->bvh, &mesh_query->bvh8));
    ffx_bvh8_fit(mesh_query->bvh8, oriented->facets);
    return FFX_OK;
}

static void find_nearest_facets(const void *job, ffx_range cells)
{
    const ffx_mesh_query *mesh_query = job;
    const ffx_coarse_grid *grid = &mesh_query->grid;
    const int row = grid->size[0], slice = row * grid->size[1];
    for (int at = (int)cells.begin; at < (int)cells.end; at++) {
        const ffx_vec3 center =
            ffx_coarse_cell_center(grid, at % row, at % slice / row, at / slice);
        const ffx_nearest nearest =
            ffx_bvh_nearest(&mesh_query->oriented.bvh, mesh_query->oriented.facets, center);
        grid->cells[at] = (ffx_coarse_cell){nearest.item, v3_length(nearest.offset)};
    }
}

ffx_status ffx_mesh_query_build_grid(ffx_context *context, ffx_mesh_query *mesh_query)
{
    ffx_coarse_grid *grid = &mesh_query->grid;
    const ffx_box bounds = ffx_mesh_query_bounds(mesh_query);
    const ffx_vec3 size = ffx_box_size(bounds);
    grid->cell_size = max_f(size.x, max_f(size.y, size.z)) / GRID_CELLS;
    grid->origin = box_expand(bounds, GRID_MARGIN * grid->cell_size).lower;
    for (int axis = 0; axis < 3; axis++)
        grid->size[axis] = (int)ceilf(v3_get(size, axis) / grid->cell_size) + 2 * GRID_MARGIN;
    const size_t count = (size_t)grid->size[0] * grid->size[1] * grid->size[2];
    FFX_TRY(FFX_RESERVE(context, grid->cells, count));
    ffx_parallel_for(context, 0, count, count, find_nearest_facets, mesh_query);
    return FFX_OK;
}

void ffx_mesh_query_move(ffx_mesh_query *mesh_query, const ffx_vec3 *vertices,
                         const ffx_triangle *triangles)
{
    place_facets(&mesh_query->oriented, vertices, triangles);
    ffx_bvh_refit_facets(&mesh_query->oriented.bvh, mesh_query->oriented.facets,
                         mesh_query->oriented.facets);
    ffx_bvh8_fit(mesh_query->bvh8, mesh_query->oriented.facets);
    ffx_free(mesh_query->grid.cells);
    mesh_query->grid.cells = NULL;
}

void ffx_mesh_query_free(ffx_mesh_query *mesh_query)
{
    ffx_oriented_mesh_free(&mesh_query->oriented);
    ffx_free(mesh_query->grid.cells);
    ffx_bvh8_destroy(mesh_query->bvh8);
    ffx_free(mesh_query->previous_facets);
    ffx_free(mesh_query->velocities);
    *mesh_query = (ffx_mesh_query){0};
}
