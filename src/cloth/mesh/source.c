/* The caller's mesh: the cloth's copy of it, and snapshots in its likeness. */
#include "cloth/mesh/tables.h"

#include "core/memory.h"

#include <string.h>

static ffx_status copy_contents(ffx_mesh *copy, const ffx_mesh *mesh)
{
    memcpy(copy->vertices, mesh->vertices, mesh->vertex_count * sizeof *mesh->vertices);
    memcpy(copy->triangles, mesh->triangles, mesh->triangle_count * sizeof *mesh->triangles);
    if (mesh->opens_quad || mesh->grid_columns) {
        FFX_TRY(FFX_RESERVE(copy->handle.context, copy->opens_quad, mesh->triangle_count));
        for (size_t t = 0; t < mesh->triangle_count; t++)
            copy->opens_quad[t] = mesh->opens_quad ? mesh->opens_quad[t] : t % 2 == 0;
    }
    for (size_t k = 0; k < mesh->attributes.count; k++) {
        const ffx_attribute *from = &mesh->attributes.list[k];
        ffx_attribute *to;
        FFX_TRY(ffx_mesh_ensure_attribute(copy, from->name, from->components, &to));
        for (int c = 0; c < from->components; c++)
            memcpy(to->columns[c], from->columns[c], mesh->vertex_count * sizeof(float));
    }
    return FFX_OK;
}

ffx_status ffx_cloth_copy_source(ffx_context *context, const ffx_mesh *mesh, ffx_mesh **copy)
{
    FFX_TRY(ffx_mesh_allocate(context, mesh->vertex_count, mesh->triangle_count, copy));
    (*copy)->grid_columns = mesh->grid_columns;
    return copy_contents(*copy, mesh);
}

/* Gives the vertices of a weld one normal, so that its seam does not show. Each keeps its side,
 * since the back of a two-sided mesh faces the other way. */
static void smooth_normals(const ffx_cloth_welds *welds, uint32_t first, ffx_vec3 *normals)
{
    ffx_vec3 sum = normals[first];
    for (uint32_t i = welds->next_copy[first]; i; i = welds->next_copy[i])
        sum = v3_add_scaled(sum, normals[i], v3_dot(sum, normals[i]) < 0 ? -1 : 1);
    if (!(v3_length(sum) > 0))
        return;
    uint32_t i = first;
    do
        normals[i] = v3_scale(v3_unit(sum), v3_dot(sum, normals[i]) < 0 ? -1 : 1);
    while ((i = welds->next_copy[i]));
}

static ffx_status take_snapshot(const ffx_cloth *cloth, ffx_mesh **snapshot)
{
    ffx_context *context = cloth->handle.context;
    const ffx_cloth_welds *welds = &cloth->welds;
    FFX_TRY(ffx_cloth_copy_source(context, cloth->source, snapshot));
    ffx_mesh *mesh = *snapshot;
    mesh->grid_columns = 0; /* A grid is flat. */
    FFX_TRY(FFX_RESERVE(context, mesh->velocities, mesh->vertex_count));
    FFX_TRY(ffx_cloth_get_positions(cloth, mesh->vertices, mesh->vertex_count));
    FFX_TRY(ffx_cloth_get_velocities(cloth, mesh->velocities, mesh->vertex_count));
    if (welds->copy_count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(context, mesh->normals, mesh->vertex_count));
    ffx_mesh_find_normals(mesh, mesh->normals);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        if (welds->representative[i] == i && welds->next_copy[i])
            smooth_normals(welds, i, mesh->normals);
    return FFX_OK;
}

ffx_status ffx_cloth_get_mesh(const ffx_cloth *cloth, ffx_mesh **mesh)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(mesh);
    FFX_REQUIRE(cloth);
    ffx_mesh *snapshot = NULL;
    const ffx_status status = take_snapshot(cloth, &snapshot);
    if (status == FFX_OK)
        *mesh = snapshot;
    else
        ffx_mesh_destroy(snapshot);
    return status;
}
