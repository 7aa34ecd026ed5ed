/* Poses a shape, and finds its bounds in the world. */
#include "geometry/posed_shape.h"

#include "geometry/shape.h"
#include "math/box.h"

static ffx_vec3 rotated_half_size(const ffx_posed_shape *posed, ffx_vec3 half_size)
{
    ffx_vec3 sum = v3_all(0);
    for (int i = 0; i < 3; i++)
        sum = v3_add_scaled(sum, v3_abs(posed->axes[i]), v3_get(half_size, i));
    return sum;
}

static ffx_box box_around(const ffx_posed_shape *posed, ffx_vec3 local_center, ffx_vec3 half_size)
{
    const ffx_vec3 center = ffx_posed_to_world(posed, local_center);
    if (posed->dimensions == 2)
        half_size.z = 0;
    return (ffx_box){v3_sub(center, half_size), v3_add(center, half_size)};
}

ffx_box ffx_posed_box_to_world(const ffx_posed_shape *posed, ffx_box box)
{
    return box_around(posed, ffx_box_center(box),
                      rotated_half_size(posed, v3_scale(ffx_box_size(box), 0.5f)));
}

float ffx_half_space_gap(const ffx_posed_shape *posed, ffx_box box)
{
    const ffx_vec3 normal = ffx_posed_rotate_to_world(posed, posed->geometry->axis);
    const ffx_vec3 center = ffx_posed_rotate_to_world(posed, posed->geometry->center);
    float gap = 0, size = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float slope = v3_get(normal, axis), position = v3_get(posed->position, axis);
        if (slope == 0)
            continue;
        const float corner = v3_get(slope > 0 ? box.lower : box.upper, axis);
        gap += slope * (corner - position - v3_get(center, axis));
        size += fabsf(corner) + fabsf(position) + fabsf(v3_get(center, axis));
    }
    return gap - 1e-6f * size; /* Allows for rounding, to stay a lower bound. */
}

void ffx_posed_set_mesh_query(ffx_posed_shape *posed, const ffx_mesh_query *mesh_query)
{
    posed->mesh_query = mesh_query;
    posed->bounds = ffx_posed_box_to_world(posed, ffx_mesh_query_bounds(mesh_query));
}

/* Half the size of the geometry's bounds in the world. */
static ffx_vec3 world_half_size(const ffx_posed_shape *posed, const ffx_shape_geometry *geometry)
{
    const ffx_vec3 axis = v3_abs(ffx_posed_rotate_to_world(posed, geometry->axis));
    const ffx_vec3 to_end = v3_scale(axis, geometry->half_length);
    switch (geometry->kind) {
    case FFX_SHAPE_CAPSULE:
        return v3_add(to_end, v3_all(geometry->radius));
    case FFX_SHAPE_CYLINDER: {
        const ffx_vec3 rim =
            v3(hypotf(axis.y, axis.z), hypotf(axis.z, axis.x), hypotf(axis.x, axis.y));
        return v3_add_scaled(to_end, rim, geometry->radius);
    }
    case FFX_SHAPE_HALF_SPACE:
        return v3_all(INFINITY);
    default:
        return rotated_half_size(posed, geometry->half_size);
    }
}

/* A box in 2D ignores z, so it can only rotate about z. */
static ffx_pose rotated_about_z_only(ffx_pose pose)
{
    const double z = pose.rotation[2], w = pose.rotation[3], length = hypot(z, w);
    pose.rotation[0] = pose.rotation[1] = 0;
    pose.rotation[2] = length > 0 ? z / length : 0;
    pose.rotation[3] = length > 0 ? w / length : 1;
    return pose;
}

ffx_posed_shape ffx_posed_shape_at(const ffx_shape *shape, int dimensions, const ffx_pose *pose,
                                   ffx_vec3 linear, ffx_vec3 angular)
{
    const ffx_shape_geometry *geometry = &shape->geometry;
    const ffx_pose used =
        dimensions == 2 && geometry->kind == FFX_SHAPE_BOX ? rotated_about_z_only(*pose) : *pose;
    ffx_posed_shape posed = {.geometry = geometry,
                             .dimensions = dimensions,
                             .position = v3(used.position[0], used.position[1], used.position[2]),
                             .linear = linear,
                             .angular = angular};
    ffx_pose_axes(&used, posed.axes);

    posed.bounds = box_around(&posed, geometry->center, world_half_size(&posed, geometry));
    if (shape->mesh.mesh_query.oriented.count > 0)
        ffx_posed_set_mesh_query(&posed, &shape->mesh.mesh_query);
    if (dimensions == 2)
        posed.linear.z = posed.angular.x = posed.angular.y = 0;
    return posed;
}

ffx_posed_shape ffx_posed_shape_of(const ffx_shape *shape, int dimensions)
{
    return ffx_posed_shape_at(shape, dimensions, &shape->pose, shape->linear, shape->angular);
}
