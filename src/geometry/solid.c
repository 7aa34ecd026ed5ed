/* Poses a shape, and bounds it. */
#include "geometry/solid.h"

#include "geometry/box.h"
#include "geometry/shape.h"

static ffx_vec3 turned_half_size(const ffx_solid *solid, ffx_vec3 half_size)
{
    ffx_vec3 sum = v3_all(0);
    for (int i = 0; i < 3; i++)
        sum = v3_add_scaled(sum, ffx_absolute(solid->axes[i]), v3_get(half_size, i));
    return sum;
}

static ffx_box box_round(const ffx_solid *solid, ffx_vec3 local_center, ffx_vec3 half_size)
{
    const ffx_vec3 center = ffx_solid_to_world(solid, local_center);
    if (solid->dimensions == 2)
        half_size.z = 0;
    return (ffx_box){v3_sub(center, half_size), v3_add(center, half_size)};
}

ffx_box ffx_solid_box_to_world(const ffx_solid *solid, ffx_box box)
{
    return box_round(solid, ffx_box_center(box),
                     turned_half_size(solid, v3_scale(ffx_box_size(box), 0.5f)));
}

float ffx_half_space_gap(const ffx_solid *solid, ffx_box box)
{
    const ffx_vec3 normal = ffx_solid_turn_to_world(solid, solid->form->axis);
    const ffx_vec3 center = ffx_solid_turn_to_world(solid, solid->form->center);
    float gap = 0, size = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float slope = v3_get(normal, axis), position = v3_get(solid->position, axis);
        if (slope == 0)
            continue;
        const float corner = v3_get(slope > 0 ? box.lower : box.upper, axis);
        gap += slope * (corner - position - v3_get(center, axis));
        size += fabsf(corner) + fabsf(position) + fabsf(v3_get(center, axis));
    }
    return gap - 1e-6f * size; /* Less what rounding may have added. */
}

void ffx_solid_set_skin(ffx_solid *solid, const ffx_skin *skin)
{
    solid->skin = skin;
    solid->bounds = ffx_solid_box_to_world(solid, ffx_skin_bounds(skin));
}

/* Half the size of the form's bounds in the world. */
static ffx_vec3 world_half_size(const ffx_solid *solid, const ffx_form *form)
{
    const ffx_vec3 axis = ffx_absolute(ffx_solid_turn_to_world(solid, form->axis));
    const ffx_vec3 to_end = v3_scale(axis, form->half_length);
    switch (form->kind) {
    case FFX_SHAPE_CAPSULE:
        return v3_add(to_end, v3_all(form->radius));
    case FFX_SHAPE_CYLINDER: {
        const ffx_vec3 rim =
            v3(hypotf(axis.y, axis.z), hypotf(axis.z, axis.x), hypotf(axis.x, axis.y));
        return v3_add_scaled(to_end, rim, form->radius);
    }
    case FFX_SHAPE_HALF_SPACE:
        return v3_all(INFINITY);
    default:
        return turned_half_size(solid, form->half_size);
    }
}

/* A box that ignores z can only turn about it. */
static ffx_pose turned_about_z_only(ffx_pose pose)
{
    const double z = pose.rotation[2], w = pose.rotation[3], length = hypot(z, w);
    pose.rotation[0] = pose.rotation[1] = 0;
    pose.rotation[2] = length > 0 ? z / length : 0;
    pose.rotation[3] = length > 0 ? w / length : 1;
    return pose;
}

ffx_solid ffx_solid_at(const ffx_shape *shape, int dimensions, const ffx_pose *pose,
                       ffx_vec3 linear, ffx_vec3 angular)
{
    const ffx_form *form = &shape->form;
    const ffx_pose used =
        dimensions == 2 && form->kind == FFX_SHAPE_BOX ? turned_about_z_only(*pose) : *pose;
    ffx_solid solid = {.form = form,
                       .dimensions = dimensions,
                       .position = v3(used.position[0], used.position[1], used.position[2]),
                       .linear = linear,
                       .angular = angular};
    ffx_pose_axes(&used, solid.axes);

    solid.bounds = box_round(&solid, form->center, world_half_size(&solid, form));
    if (shape->model.skin.hull.count > 0)
        ffx_solid_set_skin(&solid, &shape->model.skin);
    if (dimensions == 2)
        solid.linear.z = solid.angular.x = solid.angular.y = 0;
    return solid;
}

ffx_solid ffx_solid_of(const ffx_shape *shape, int dimensions)
{
    return ffx_solid_at(shape, dimensions, &shape->pose, shape->linear, shape->angular);
}
