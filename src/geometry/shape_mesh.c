/* Builds and deforms the mesh of a shape. */
#include "geometry/shape_mesh.h"

#include "core/memory.h"
#include "geometry/mesh.h"
#include "geometry/sdf/field.h"
#include "geometry/shape.h"
#include "geometry/shape_save.h"
#include "math/box.h"

#include <string.h>

static ffx_status copy_triangles(ffx_context *context, ffx_shape_mesh *shape_mesh,
                                 const ffx_triangle *triangles, size_t count)
{
    FFX_TRY(FFX_RESERVE(context, shape_mesh->triangles, count));
    memcpy(shape_mesh->triangles, triangles, count * sizeof *triangles);
    shape_mesh->triangle_count = count;
    return FFX_OK;
}

static ffx_status copy_shell(ffx_context *context, ffx_shape_mesh *shape_mesh, const ffx_mesh *mesh)
{
    bool has_area = false;
    for (size_t i = 0; i < mesh->triangle_count && !has_area; i++) {
        const ffx_facet facet = ffx_facet_of(mesh->vertices, mesh->triangles[i]);
        has_area = v3_length(ffx_facet_area(&facet)) > 0;
    }
    if (!has_area)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "mesh has no area in its %zu triangles; a shell needs at least one with "
                        "three corners that are not in line",
                        mesh->triangle_count);
    return copy_triangles(context, shape_mesh, mesh->triangles, mesh->triangle_count);
}

ffx_status ffx_shape_mesh_build_query(const ffx_shape *shape, bool deformed,
                                      ffx_mesh_query *mesh_query)
{
    ffx_context *context = shape->handle.context;
    const ffx_shape_mesh *shape_mesh = &shape->mesh;
    const ffx_field *field = shape->geometry.field;
    if (field && !deformed)
        return FFX_OK;
    FFX_TRY(ffx_mesh_query_build(context, mesh_query, shape_mesh->rest_vertices,
                                 shape_mesh->triangles, shape_mesh->triangle_count));
    mesh_query->shell = !field;
    mesh_query->oriented.closed = field && field->oriented.closed;
    if (deformed)
        return FFX_OK;
    FFX_TRY(ffx_oriented_mesh_check_overlaps(&mesh_query->oriented));
    return ffx_mesh_query_build_grid(context, mesh_query);
}

ffx_status ffx_shape_mesh_build(ffx_shape *shape, const ffx_mesh *mesh,
                                const ffx_shape_mesh_config *config)
{
    ffx_context *context = shape->handle.context;
    ffx_shape_mesh *shape_mesh = &shape->mesh;
    ffx_shape_geometry *geometry = &shape->geometry;
    FFX_TRY(FFX_RESERVE(context, shape_mesh->rest_vertices, mesh->vertex_count));
    memcpy(shape_mesh->rest_vertices, mesh->vertices,
           mesh->vertex_count * sizeof *shape_mesh->rest_vertices);
    shape_mesh->vertex_count = mesh->vertex_count;
    shape_mesh->fingerprint = ffx_mesh_fingerprint(mesh);
    ffx_box bounds;
    if (config->shell) {
        FFX_TRY(copy_shell(context, shape_mesh, mesh));
        FFX_TRY(ffx_shape_mesh_build_query(shape, false, &shape_mesh->mesh_query));
        bounds = ffx_mesh_query_bounds(&shape_mesh->mesh_query);
    } else {
        FFX_TRY(ffx_field_create(context, mesh, config->resolution, &bounds, &geometry->field));
        FFX_SWAP(shape_mesh->triangles, geometry->field->oriented.triangles);
        shape_mesh->triangle_count = geometry->field->oriented.count;
        shape_mesh->resolution = (uint32_t)config->resolution;
    }
    geometry->center = ffx_box_center(bounds);
    geometry->half_size = v3_scale(ffx_box_size(bounds), 0.5f);

    return FFX_OK;
}

void ffx_shape_mesh_free(ffx_shape_mesh *shape_mesh)
{
    ffx_free(shape_mesh->rest_vertices);
    ffx_free(shape_mesh->vertices);
    ffx_free(shape_mesh->triangles);
    ffx_mesh_query_free(&shape_mesh->mesh_query);
}

/* Allocates what a deformed shape needs. A failure leaves the shape as it was. */
static ffx_status prepare_to_deform(ffx_shape *shape)
{
    ffx_context *context = shape->handle.context;
    ffx_shape_mesh *shape_mesh = &shape->mesh;
    if (shape_mesh->mesh_query.shell)
        return FFX_RESERVE(context, shape_mesh->vertices, shape_mesh->vertex_count);
    ffx_status status = ffx_shape_mesh_build_query(shape, true, &shape_mesh->mesh_query);
    if (status == FFX_OK)
        status = FFX_RESERVE(context, shape_mesh->vertices, shape_mesh->vertex_count);
    if (status != FFX_OK)
        ffx_mesh_query_free(&shape_mesh->mesh_query);
    return status;
}

ffx_status ffx_shape_set_vertices(ffx_shape *shape, const ffx_vec3 *vertices, size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    ffx_shape_mesh *shape_mesh = &shape->mesh;
    if (shape->geometry.kind != FFX_SHAPE_MESH)
        return ffx_fail(FFX_ERROR_ARGUMENT, "shape has no vertices; make it from a mesh");
    if (count != shape_mesh->vertex_count)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "count is %zu but the shape's mesh has %zu vertices; give them all", count,
                        shape_mesh->vertex_count);
    FFX_REQUIRE(vertices);
    FFX_TRY(ffx_check_vec3_array("vertices", vertices, count));
    const size_t bytes = count * sizeof *vertices;
    /* A character that stands still is sent the same vertices in every frame. */
    const bool same = shape_mesh->vertices && memcmp(shape_mesh->vertices, vertices, bytes) == 0;
    if (!shape_mesh->vertices)
        FFX_TRY(prepare_to_deform(shape));
    if (!same) {
        memcpy(shape_mesh->vertices, vertices, bytes);
        ffx_mesh_query_move(&shape_mesh->mesh_query, vertices, shape_mesh->triangles);
    }
    shape->deformations++;
    shape->edits++;
    return FFX_OK;
}

size_t ffx_shape_vertex_count(const ffx_shape *shape)
{
    return shape ? shape->mesh.vertex_count : 0;
}

ffx_status ffx_shape_get_vertices(const ffx_shape *shape, ffx_vec3 *vertices, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    const ffx_shape_mesh *shape_mesh = &shape->mesh;
    FFX_TRY(ffx_check_capacity("vertices", vertices, capacity, shape_mesh->vertex_count));
    if (shape_mesh->vertex_count > 0)
        memcpy(vertices, shape_mesh->vertices ? shape_mesh->vertices : shape_mesh->rest_vertices,
               shape_mesh->vertex_count * sizeof *vertices);
    return FFX_OK;
}
