#include "geometry/model.h"

#include "core/memory.h"
#include "geometry/mesh.h"
#include "geometry/sdf/field.h"
#include "geometry/shape.h"
#include "geometry/shape_save.h"
#include "math/box.h"

#include <string.h>

static ffx_status copy_triangles(ffx_context *context, ffx_model *model,
                                 const ffx_triangle *triangles, size_t count)
{
    FFX_TRY(FFX_RESERVE(context, model->triangles, count));
    memcpy(model->triangles, triangles, count * sizeof *triangles);
    model->triangle_count = count;
    return FFX_OK;
}

static ffx_status take_shell(ffx_context *context, ffx_model *model, const ffx_mesh *mesh)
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
    return copy_triangles(context, model, mesh->triangles, mesh->triangle_count);
}

ffx_status ffx_model_build_mesh_query(const ffx_shape *shape, bool deformed,
                                      ffx_mesh_query *mesh_query)
{
    ffx_context *context = shape->handle.context;
    const ffx_model *model = &shape->model;
    const ffx_field *field = shape->geometry.field;
    if (field && !deformed)
        return FFX_OK;
    FFX_TRY(ffx_mesh_query_build(context, mesh_query, model->made, model->triangles,
                                 model->triangle_count));
    mesh_query->shell = !field;
    mesh_query->oriented.closed = field && field->oriented.closed;
    if (deformed)
        return FFX_OK;
    FFX_TRY(ffx_oriented_mesh_check_overlaps(&mesh_query->oriented));
    return ffx_mesh_query_survey(context, mesh_query);
}

ffx_status ffx_model_build(ffx_shape *shape, const ffx_mesh *mesh,
                           const ffx_shape_mesh_config *config)
{
    ffx_context *context = shape->handle.context;
    ffx_model *model = &shape->model;
    ffx_shape_geometry *geometry = &shape->geometry;
    FFX_TRY(FFX_RESERVE(context, model->made, mesh->vertex_count));
    memcpy(model->made, mesh->vertices, mesh->vertex_count * sizeof *model->made);
    model->vertex_count = mesh->vertex_count;
    model->fingerprint = ffx_mesh_fingerprint(mesh);
    ffx_box bounds;
    if (config->shell) {
        FFX_TRY(take_shell(context, model, mesh));
        FFX_TRY(ffx_model_build_mesh_query(shape, false, &model->mesh_query));
        bounds = ffx_mesh_query_bounds(&model->mesh_query);
    } else {
        FFX_TRY(ffx_field_create(context, mesh, config->resolution, &bounds, &geometry->field));
        FFX_SWAP(model->triangles, geometry->field->oriented.triangles);
        model->triangle_count = geometry->field->oriented.count;
        model->resolution = (uint32_t)config->resolution;
    }
    geometry->center = ffx_box_center(bounds);
    geometry->half_size = v3_scale(ffx_box_size(bounds), 0.5f);

    return FFX_OK;
}

void ffx_model_free(ffx_model *model)
{
    ffx_free(model->made);
    ffx_free(model->vertices);
    ffx_free(model->triangles);
    ffx_mesh_query_free(&model->mesh_query);
}

/* Leaves the shape as it was after a failure. */
static ffx_status prepare_to_deform(ffx_shape *shape)
{
    ffx_context *context = shape->handle.context;
    ffx_model *model = &shape->model;
    if (model->mesh_query.shell)
        return FFX_RESERVE(context, model->vertices, model->vertex_count);
    ffx_status status = ffx_model_build_mesh_query(shape, true, &model->mesh_query);
    if (status == FFX_OK)
        status = FFX_RESERVE(context, model->vertices, model->vertex_count);
    if (status != FFX_OK)
        ffx_mesh_query_free(&model->mesh_query);
    return status;
}

ffx_status ffx_shape_set_vertices(ffx_shape *shape, const ffx_vec3 *vertices, size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    ffx_model *model = &shape->model;
    if (shape->geometry.kind != FFX_SHAPE_MESH)
        return ffx_fail(FFX_ERROR_ARGUMENT, "shape has no vertices; make it from a mesh");
    if (count != model->vertex_count)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "count is %zu but the shape's mesh has %zu vertices; give them all", count,
                        model->vertex_count);
    FFX_REQUIRE(vertices);
    FFX_TRY(ffx_check_vec3_array("vertices", vertices, count));
    if (!model->vertices)
        FFX_TRY(prepare_to_deform(shape));
    memcpy(model->vertices, vertices, count * sizeof *vertices);
    ffx_mesh_query_move(&model->mesh_query, vertices, model->triangles);
    shape->deformations++;
    shape->edits++;
    return FFX_OK;
}

size_t ffx_shape_vertex_count(const ffx_shape *shape)
{
    return shape ? shape->model.vertex_count : 0;
}

ffx_status ffx_shape_get_vertices(const ffx_shape *shape, ffx_vec3 *vertices, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    const ffx_model *model = &shape->model;
    FFX_TRY(ffx_check_capacity("vertices", vertices, capacity, model->vertex_count));
    if (model->vertex_count > 0)
        memcpy(vertices, model->vertices ? model->vertices : model->made,
               model->vertex_count * sizeof *vertices);
    return FFX_OK;
}
