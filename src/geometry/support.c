/* A shape's support function: its farthest point in a direction. */
#include "geometry/posed_shape.h"
#include "geometry/shape.h"

static ffx_vec3 farthest_vertex(const ffx_shape_mesh *mesh, ffx_vec3 direction)
{
    const ffx_vec3 *vertices = mesh->vertices ? mesh->vertices : mesh->rest_vertices;
    ffx_vec3 farthest = vertices[0];
    for (size_t i = 1; i < mesh->vertex_count; i++)
        if (v3_dot(vertices[i], direction) > v3_dot(farthest, direction))
            farthest = vertices[i];
    return farthest;
}

static float sign_of(float value)
{
    return (float)((value > 0) - (value < 0));
}

static ffx_vec3 local_support(const ffx_shape *shape, ffx_vec3 normal, ffx_vec3 direction)
{
    const ffx_shape_geometry *geometry = &shape->geometry;
    if (geometry->kind == FFX_SHAPE_MESH)
        return farthest_vertex(&shape->mesh, direction);
    if (geometry->kind == FFX_SHAPE_BOX) {
        const ffx_vec3 half = geometry->half_size;
        return v3_add(geometry->center,
                      v3(sign_of(direction.x) * half.x, sign_of(direction.y) * half.y,
                         sign_of(direction.z) * half.z));
    }
    const ffx_vec3 axis = geometry->axis;
    const ffx_vec3 end = v3_add_scaled(geometry->center, axis,
                                       sign_of(v3_dot(direction, axis)) * geometry->half_length);
    /* Cross products stay across the axis even where the direction nearly lies along it. */
    const ffx_vec3 outward =
        geometry->kind == FFX_SHAPE_CYLINDER ? v3_cross(v3_cross(axis, direction), axis) : normal;
    return v3_add_scaled(end, v3_unit(outward), geometry->radius);
}

ffx_vec3 ffx_shape_support(const ffx_shape *shape, const ffx_posed_shape *posed, ffx_vec3 direction,
                           ffx_vec3 tilt)
{
    if (posed->dimensions == 2)
        direction.z = tilt.z = 0;
    ffx_vec3 arm = ffx_posed_rotate_to_world(
        posed, local_support(shape, ffx_posed_rotate_to_local(posed, direction),
                             ffx_posed_rotate_to_local(posed, v3_add(direction, tilt))));
    if (posed->dimensions == 2)
        arm.z = 0;
    return arm;
}
