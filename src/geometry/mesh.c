/* The public calls that create meshes and read their vertices and triangles. */
#include "geometry/mesh.h"

#include "core/memory.h"
#include "exec/context.h"
#include "math/vec.h"

#include <string.h>

ffx_status ffx_mesh_check_counts(size_t vertex_count, size_t triangle_count)
{
    if (vertex_count > FFX_MAX_MESH_ELEMENTS || triangle_count > FFX_MAX_MESH_ELEMENTS)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "vertex_count is %zu and triangle_count is %zu, but a mesh holds at most "
                        "%zu of each; use a coarser one",
                        vertex_count, triangle_count, FFX_MAX_MESH_ELEMENTS);
    return FFX_OK;
}

static ffx_status check_indices(const ffx_triangle *triangles, size_t count, size_t vertex_count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t highest = max_z(triangles[i].a, max_z(triangles[i].b, triangles[i].c));
        if (highest >= vertex_count)
            return ffx_fail(FFX_ERROR_ARGUMENT,
                            "triangles[%zu] has the index %zu, but there are %zu vertices; "
                            "indices start at 0",
                            i, highest, vertex_count);
    }
    return FFX_OK;
}

ffx_status ffx_mesh_allocate(ffx_context *context, size_t vertex_count, size_t triangle_count,
                             ffx_mesh **mesh)
{
    FFX_TRY(ffx_mesh_check_counts(vertex_count, triangle_count));
    ffx_mesh *made = ffx_handle_create(context, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    made->vertex_count = vertex_count;
    made->triangle_count = triangle_count;
    if (ffx_check_budget(made->handle.context,
                         vertex_count * sizeof(ffx_vec3) + triangle_count * sizeof(ffx_triangle))) {
        ffx_mesh_destroy(made);
        return FFX_ERROR_MEMORY;
    }
    made->vertices = ffx_allocate(made->handle.context, vertex_count, sizeof(ffx_vec3));
    made->triangles = ffx_allocate(made->handle.context, triangle_count, sizeof(ffx_triangle));
    if (!made->vertices || !made->triangles) {
        ffx_mesh_destroy(made);
        return FFX_ERROR_MEMORY;
    }
    *mesh = made;
    return FFX_OK;
}

ffx_status ffx_mesh_create(ffx_context *context, const ffx_vec3 *vertices, size_t vertex_count,
                           const ffx_triangle *triangles, size_t triangle_count, ffx_mesh **mesh)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(mesh);
    if (vertex_count > 0)
        FFX_REQUIRE(vertices);
    if (triangle_count > 0)
        FFX_REQUIRE(triangles);
    FFX_TRY(ffx_mesh_check_counts(vertex_count, triangle_count));
    FFX_TRY(ffx_check_vec3_array("vertices", vertices, vertex_count));
    FFX_TRY(check_indices(triangles, triangle_count, vertex_count));

    FFX_TRY(ffx_mesh_allocate(context, vertex_count, triangle_count, mesh));
    if (vertex_count > 0)
        memcpy((*mesh)->vertices, vertices, vertex_count * sizeof *vertices);
    if (triangle_count > 0)
        memcpy((*mesh)->triangles, triangles, triangle_count * sizeof *triangles);
    return FFX_OK;
}

static void fill_grid(ffx_mesh *mesh, ffx_vec3 origin, ffx_vec3 u, ffx_vec3 v, uint32_t columns,
                      uint32_t rows)
{
    ffx_triangle *next = mesh->triangles;
    for (uint32_t j = 0; j < rows; j++) {
        const ffx_vec3 row_start = v3_add_scaled(origin, v, (float)j / (float)(rows - 1));
        for (uint32_t i = 0; i < columns; i++) {
            const uint32_t here = j * columns + i, above = here + columns;
            mesh->vertices[here] = v3_add_scaled(row_start, u, (float)i / (float)(columns - 1));
            if (i + 1 < columns && j + 1 < rows) {
                *next++ = (ffx_triangle){here, here + 1, above + 1};
                *next++ = (ffx_triangle){here, above + 1, above};
            }
        }
    }
    mesh->grid_columns = columns;
}

ffx_status ffx_mesh_create_grid(ffx_context *context, ffx_vec3 origin, ffx_vec3 u, ffx_vec3 v,
                                size_t columns, size_t rows, ffx_mesh **mesh)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(mesh);
    FFX_TRY(ffx_check_vec3("origin", origin));
    FFX_TRY(ffx_check_vec3("u", u));
    FFX_TRY(ffx_check_vec3("v", v));
    FFX_TRY(ffx_check_range("columns", (double)columns, 2, FFX_MAX_MESH_ELEMENTS));
    FFX_TRY(ffx_check_range("rows", (double)rows, 2, FFX_MAX_MESH_ELEMENTS));
    if (v3_length(v3_cross(v3_unit(u), v3_unit(v))) < 1e-6f)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "u (%g, %g, %g) and v (%g, %g, %g) span no area; give two edges that are "
                        "neither zero nor parallel",
                        u.x, u.y, u.z, v.x, v.y, v.z);

    FFX_TRY(ffx_mesh_allocate(context, columns * rows, 2 * (columns - 1) * (rows - 1), mesh));
    fill_grid(*mesh, origin, u, v, (uint32_t)columns, (uint32_t)rows);
    return FFX_OK;
}

void ffx_mesh_destroy(ffx_mesh *mesh)
{
    if (!mesh || !ffx_handle_release(&mesh->handle))
        return;
    ffx_free(mesh->vertices);
    ffx_free(mesh->normals);
    ffx_free(mesh->velocities);
    ffx_attributes_free(&mesh->attributes);
    ffx_free(mesh->triangles);
    ffx_free(mesh->opens_quad);
    ffx_handle_free(&mesh->handle);
}

size_t ffx_mesh_vertex_count(const ffx_mesh *mesh)
{
    return mesh ? mesh->vertex_count : 0;
}

size_t ffx_mesh_triangle_count(const ffx_mesh *mesh)
{
    return mesh ? mesh->triangle_count : 0;
}

ffx_status ffx_mesh_get_bounds(const ffx_mesh *mesh, ffx_box *bounds)
{
    FFX_ENTER();
    FFX_REQUIRE(mesh);
    FFX_REQUIRE(bounds);
    ffx_box box = mesh->vertex_count > 0 ? box_empty() : (ffx_box){v3_all(0), v3_all(0)};
    for (size_t i = 0; i < mesh->vertex_count; i++)
        box = box_include(box, mesh->vertices[i]);
    *bounds = box;
    return FFX_OK;
}

ffx_status ffx_mesh_get_vertices(const ffx_mesh *mesh, ffx_vec3 *vertices, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(mesh);
    FFX_TRY(ffx_check_capacity("vertices", vertices, capacity, mesh->vertex_count));
    if (mesh->vertex_count > 0)
        memcpy(vertices, mesh->vertices, mesh->vertex_count * sizeof *vertices);
    return FFX_OK;
}

ffx_status ffx_mesh_get_triangles(const ffx_mesh *mesh, ffx_triangle *triangles, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(mesh);
    FFX_TRY(ffx_check_capacity("triangles", triangles, capacity, mesh->triangle_count));
    if (mesh->triangle_count > 0)
        memcpy(triangles, mesh->triangles, mesh->triangle_count * sizeof *triangles);
    return FFX_OK;
}
