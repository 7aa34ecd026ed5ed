/* A mesh's data per vertex: normals, velocities and named attributes. */
#include "geometry/mesh.h"

#include "core/memory.h"
#include "math/facet.h"

static ffx_status ensure_vectors(const ffx_mesh *mesh, ffx_vec3 **vectors)
{
    if (!*vectors)
        *vectors = ffx_allocate(mesh->handle.context, mesh->vertex_count, sizeof **vectors);
    return *vectors ? FFX_OK : FFX_ERROR_MEMORY;
}

ffx_status ffx_mesh_allocate_motion(ffx_mesh *mesh)
{
    FFX_TRY(ensure_vectors(mesh, &mesh->normals));
    return ensure_vectors(mesh, &mesh->velocities);
}

static ffx_status set_vectors(const ffx_mesh *mesh, ffx_vec3 **vectors, const char *name,
                              const ffx_vec3 *values, size_t count)
{
    if (count != mesh->vertex_count)
        return ffx_fail(FFX_ERROR_ARGUMENT, "%s has %zu entries, but the mesh has %zu vertices",
                        name, count, mesh->vertex_count);
    FFX_TRY(ffx_check_vec3_array(name, values, count));
    FFX_TRY(ensure_vectors(mesh, vectors));
    for (size_t i = 0; i < count; i++)
        (*vectors)[i] = values[i];
    return FFX_OK;
}

/* Copies `vectors` into `values`, or writes zeros if `vectors` is NULL. */
static ffx_status get_vectors(const ffx_mesh *mesh, const ffx_vec3 *vectors, const char *name,
                              ffx_vec3 *values, size_t capacity)
{
    FFX_TRY(ffx_check_capacity(name, values, capacity, mesh->vertex_count));
    for (size_t i = 0; i < mesh->vertex_count; i++)
        values[i] = vectors ? vectors[i] : v3_all(0);
    return FFX_OK;
}

void ffx_mesh_find_normals(const ffx_mesh *mesh, ffx_vec3 *normals)
{
    for (size_t i = 0; i < mesh->vertex_count; i++)
        normals[i] = v3_all(0);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const ffx_triangle t = mesh->triangles[i];
        const ffx_facet facet = ffx_facet_of(mesh->vertices, t);
        const ffx_vec3 area = ffx_facet_area(&facet);
        normals[t.a] = v3_add(normals[t.a], area);
        normals[t.b] = v3_add(normals[t.b], area);
        normals[t.c] = v3_add(normals[t.c], area);
    }
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        /* The square of an area may lie beyond a float's range. */
        const double x = normals[i].x, y = normals[i].y, z = normals[i].z;
        const double length = sqrt(x * x + y * y + z * z);
        if (length > 0)
            normals[i] = v3(x / length, y / length, z / length);
    }
}

ffx_status ffx_mesh_get_normals(const ffx_mesh *mesh, ffx_vec3 *normals, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(mesh);
    FFX_TRY(get_vectors(mesh, mesh->normals, "normals", normals, capacity));
    if (!mesh->normals)
        ffx_mesh_find_normals(mesh, normals);
    return FFX_OK;
}

ffx_status ffx_mesh_get_velocities(const ffx_mesh *mesh, ffx_vec3 *velocities, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(mesh);
    return get_vectors(mesh, mesh->velocities, "velocities", velocities, capacity);
}

ffx_status ffx_mesh_set_normals(ffx_mesh *mesh, const ffx_vec3 *normals, size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(mesh);
    return set_vectors(mesh, &mesh->normals, "normals", normals, count);
}

ffx_status ffx_mesh_set_velocities(ffx_mesh *mesh, const ffx_vec3 *velocities, size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(mesh);
    return set_vectors(mesh, &mesh->velocities, "velocities", velocities, count);
}

ffx_status ffx_mesh_ensure_attribute(ffx_mesh *mesh, const char *name, int components,
                                     ffx_attribute **attribute)
{
    return ffx_attributes_ensure(mesh->handle.context, &mesh->attributes, mesh->vertex_count, name,
                                 components, attribute);
}

ffx_status ffx_mesh_set_attribute(ffx_mesh *mesh, const char *name, int32_t components,
                                  const float *values, size_t count)
{
    FFX_ENTER();
    FFX_REQUIRE(mesh);
    return ffx_attributes_set(mesh->handle.context, &mesh->attributes, mesh->vertex_count,
                              mesh->vertex_count, name, components, values, count);
}

ffx_status ffx_mesh_get_attribute(const ffx_mesh *mesh, const char *name, float *values,
                                  size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(mesh);
    return ffx_attributes_get(mesh->handle.context, &mesh->attributes, mesh->vertex_count, name,
                              values, capacity);
}

ffx_status ffx_mesh_get_attribute_components(const ffx_mesh *mesh, const char *name,
                                             int32_t *components)
{
    FFX_ENTER();
    FFX_REQUIRE(mesh);
    return ffx_attributes_get_components(&mesh->attributes, name, components);
}

ffx_status ffx_mesh_remove_attribute(ffx_mesh *mesh, const char *name)
{
    FFX_ENTER();
    FFX_REQUIRE(mesh);
    return ffx_attributes_remove(&mesh->attributes, name);
}

const char *ffx_mesh_attribute_name(const ffx_mesh *mesh, size_t index)
{
    return mesh ? ffx_attributes_name(&mesh->attributes, index) : NULL;
}
