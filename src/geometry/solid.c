/* Distances are measured in the shape's own frame. The analytic ones are exact in 3D. */
#include "geometry/solid.h"

#include "geometry/box.h"
#include "geometry/field.h"
#include "geometry/shape.h"

/* Stands for a surface that the plane of a 2D scene never meets. */
#define FAR_AWAY FFX_MAX_MAGNITUDE

typedef struct measure {
    float distance;
    ffx_vec3 normal;
} measure;

/* Three dimensions. `p` is relative to the form's centre. */

static inline measure to_box(ffx_vec3 half_size, ffx_vec3 p)
{
    const ffx_vec3 gap = v3_sub(ffx_absolute(p), half_size), beyond = v3_max(gap, v3_all(0));
    const float length = v3_length(beyond);
    if (length > 0) {
        const ffx_vec3 n = v3_scale(beyond, 1 / length);
        return (measure){length, v3(copysignf(n.x, p.x), copysignf(n.y, p.y), copysignf(n.z, p.z))};
    }
    const int axis = gap.x >= gap.y && gap.x >= gap.z ? 0 : gap.y >= gap.z ? 1 : 2;
    return (measure){v3_get(gap, axis), v3_along(axis, copysignf(1, v3_get(p, axis)))};
}

/* `offset` is from the ball's centre. At the very centre, the way out is across `axis`. */
static inline measure to_ball(float radius, ffx_vec3 offset, ffx_vec3 axis)
{
    const float length = v3_length(offset);
    return (measure){length - radius,
                     length > 1e-18f ? v3_scale(offset, 1 / length) : v3_perpendicular(axis)};
}

static inline ffx_vec3 offset_from_axis(const ffx_form *form, ffx_vec3 p, float half_length)
{
    const float along = clamp_f(v3_dot(p, form->axis), -half_length, half_length);
    return v3_add_scaled(p, form->axis, -along);
}

static inline measure to_ends(const ffx_form *form, ffx_vec3 p)
{
    const float along = v3_dot(p, form->axis);
    return (measure){fabsf(along) - form->half_length, v3_scale(form->axis, copysignf(1, along))};
}

/* The intersection of two solids whose surfaces meet at a right angle. */
static inline measure to_both(measure a, measure b)
{
    if (a.distance > 0 && b.distance > 0) {
        const ffx_vec3 way = v3_add_scaled(v3_scale(a.normal, a.distance), b.normal, b.distance);
        return to_ball(0, way, b.normal);
    }
    return a.distance > b.distance ? a : b;
}

static inline measure to_form(const ffx_form *form, ffx_vec3 p, bool with_normal)
{
    switch (form->kind) {
    case FFX_SHAPE_MESH: {
        measure found = {0};
        found.distance = ffx_field_distance(form->field, p, with_normal ? &found.normal : NULL);
        return found;
    }
    case FFX_SHAPE_BOX:
        return to_box(form->half_size, p);
    case FFX_SHAPE_CAPSULE:
        return to_ball(form->radius, offset_from_axis(form, p, form->half_length), form->axis);
    case FFX_SHAPE_CYLINDER:
        return to_both(to_ball(form->radius, offset_from_axis(form, p, INFINITY), form->axis),
                       to_ends(form, p));
    case FFX_SHAPE_HALF_SPACE:
    default:
        return (measure){v3_dot(p, form->axis), form->axis};
    }
}

/* Sections with the plane through `p` whose normal is `across`. They are exact where the form's
 * axis lies in the plane or across it, and otherwise exact to first order at the surface. */

static inline measure to_plane_section(measure plane, ffx_vec3 across)
{
    const ffx_vec3 within = v3_add_scaled(plane.normal, across, -v3_dot(plane.normal, across));
    const float slope = v3_length(within);
    if (slope < 1e-6f)
        return (measure){plane.distance > 0 ? FAR_AWAY : -FAR_AWAY, v3_perpendicular(across)};
    return (measure){plane.distance / slope, v3_scale(within, 1 / slope)};
}

/* A ball that slides along the axis. Inside, its nearest place is a bound on the depth; outside,
 * its tangent plane is a bound on the distance. */
static inline measure to_round_section(const ffx_form *form, ffx_vec3 p, float half_length,
                                       ffx_vec3 across)
{
    const ffx_vec3 offset = offset_from_axis(form, p, half_length);
    const float height = v3_dot(offset, across), radius = form->radius;
    const bool inside = v3_dot(offset, offset) < radius * radius;
    if (fabsf(height) < radius && (inside || half_length == 0))
        return to_ball(sqrtf(radius * radius - height * height),
                       v3_add_scaled(offset, across, -height), across);
    return to_plane_section(to_ball(radius, offset, across), across);
}

static inline measure to_section(const ffx_form *form, ffx_vec3 p, ffx_vec3 across)
{
    switch (form->kind) {
    case FFX_SHAPE_MESH: {
        ffx_vec3 normal;
        const float distance = ffx_field_section_distance(form->field, p, across, &normal);
        return (measure){min_f(distance, FAR_AWAY), normal};
    }
    case FFX_SHAPE_BOX:
        return to_box(v3(form->half_size.x, form->half_size.y, INFINITY), p);
    case FFX_SHAPE_CAPSULE:
        return to_round_section(form, p, form->half_length, across);
    case FFX_SHAPE_CYLINDER: {
        const measure side = to_round_section(form, p, INFINITY, across);
        const measure ends = to_plane_section(to_ends(form, p), across);
        if (fabsf(v3_dot(form->axis, across)) < 1e-6f)
            return to_both(side, ends);
        return side.distance > ends.distance ? side : ends;
    }
    case FFX_SHAPE_HALF_SPACE:
    default:
        return to_plane_section((measure){v3_dot(p, form->axis), form->axis}, across);
    }
}

float ffx_solid_distance_within(const ffx_solid *solid, ffx_vec3 point, float reach,
                                ffx_vec3 *normal)
{
    const ffx_form *form = &solid->shape->form;
    const bool flat = solid->dimensions == 2;
    const ffx_vec3 local = ffx_solid_to_local(solid, point), across = ffx_solid_across(solid);
    measure found;
    if (solid->skin)
        found.distance =
            ffx_skin_distance(solid->skin, local, flat ? &across : NULL, reach, &found.normal);
    else if (flat)
        found = to_section(form, v3_sub(local, form->center), across);
    else
        found = to_form(form, v3_sub(local, form->center), normal != NULL);
    if (normal) {
        *normal = ffx_solid_turn_to_world(solid, found.normal);
        if (flat)
            normal->z = 0;
    }
    return found.distance;
}

float ffx_solid_distance(const ffx_solid *solid, ffx_vec3 point, ffx_vec3 *normal)
{
    return ffx_solid_distance_within(solid, point, FAR_AWAY, normal);
}

float ffx_solid_error(const ffx_solid *solid)
{
    const ffx_field *field = solid->shape->form.field;
    return field && !solid->skin ? 0.25f * field->cell_size : 0;
}

bool ffx_solid_is_shell(const ffx_solid *solid)
{
    return solid->skin && solid->skin->shell;
}

ffx_vec3 ffx_solid_velocity(const ffx_solid *solid, ffx_vec3 point)
{
    const ffx_vec3 rigid =
        v3_add(solid->linear, v3_cross(solid->angular, v3_sub(point, solid->position)));
    if (!solid->skin || !solid->skin->velocities)
        return rigid;
    const bool flat = solid->dimensions == 2;
    const ffx_vec3 across = ffx_solid_across(solid);
    const ffx_vec3 own = ffx_solid_turn_to_world(
        solid,
        ffx_skin_velocity(solid->skin, ffx_solid_to_local(solid, point), flat ? &across : NULL));
    return v3_add(rigid, v3(own.x, own.y, flat ? 0 : own.z));
}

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
    ffx_solid solid = {.shape = shape,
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
