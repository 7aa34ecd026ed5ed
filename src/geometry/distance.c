/* Distances are measured in the shape's own frame. The analytic ones are exact in 3D. The device
 * compiles this too. */
#include "geometry/box.h"
#include "geometry/field.h"
#include "geometry/skin.h"
#include "geometry/solid.h"

/* Stands for a surface that the plane of a 2D scene never meets. */
#define NEVER_MET 1e12f

typedef struct form_distance {
    float distance;
    ffx_vec3 normal;
} form_distance;

/* Three dimensions. `p` is relative to the form's centre. */

static inline form_distance distance_to_box(ffx_vec3 half_size, ffx_vec3 p)
{
    const ffx_vec3 gap = v3_sub(ffx_absolute(p), half_size), beyond = v3_max(gap, v3_all(0));
    const float length = v3_length(beyond);
    if (length > 0) {
        const ffx_vec3 n = v3_scale(beyond, 1 / length);
        return (form_distance){length,
                               v3(copysignf(n.x, p.x), copysignf(n.y, p.y), copysignf(n.z, p.z))};
    }
    const int axis = gap.x >= gap.y && gap.x >= gap.z ? 0 : gap.y >= gap.z ? 1 : 2;
    return (form_distance){v3_get(gap, axis), v3_along(axis, copysignf(1, v3_get(p, axis)))};
}

/* `offset` is from the ball's centre. At the very centre, the way out is across `axis`. */
static inline form_distance distance_to_ball(float radius, ffx_vec3 offset, ffx_vec3 axis)
{
    const float length = v3_length(offset);
    return (form_distance){length - radius,
                           length > 1e-18f ? v3_scale(offset, 1 / length) : v3_perpendicular(axis)};
}

static inline ffx_vec3 offset_from_axis(GLOBAL const ffx_form *form, ffx_vec3 p, float half_length)
{
    const float along = clamp_f(v3_dot(p, form->axis), -half_length, half_length);
    return v3_add_scaled(p, form->axis, -along);
}

static inline form_distance to_ends(GLOBAL const ffx_form *form, ffx_vec3 p)
{
    const float along = v3_dot(p, form->axis);
    return (form_distance){fabsf(along) - form->half_length,
                           v3_scale(form->axis, copysignf(1, along))};
}

/* The intersection of two solids whose surfaces meet at a right angle. */
static inline form_distance to_both(form_distance a, form_distance b)
{
    if (a.distance > 0 && b.distance > 0) {
        const ffx_vec3 way = v3_add_scaled(v3_scale(a.normal, a.distance), b.normal, b.distance);
        return distance_to_ball(0, way, b.normal);
    }
    return a.distance > b.distance ? a : b;
}

static inline form_distance to_form(GLOBAL const ffx_form *form, ffx_vec3 p, bool with_normal)
{
    switch (form->kind) {
    case FFX_SHAPE_MESH: {
        form_distance found = {0};
        found.distance =
            ffx_field_distance(ffx_form_field(form), p, with_normal ? &found.normal : NULL);
        return found;
    }
    case FFX_SHAPE_BOX:
        return distance_to_box(form->half_size, p);
    case FFX_SHAPE_CAPSULE:
        return distance_to_ball(form->radius, offset_from_axis(form, p, form->half_length),
                                form->axis);
    case FFX_SHAPE_CYLINDER:
        return to_both(
            distance_to_ball(form->radius, offset_from_axis(form, p, INFINITY), form->axis),
            to_ends(form, p));
    case FFX_SHAPE_HALF_SPACE:
    default:
        return (form_distance){v3_dot(p, form->axis), form->axis};
    }
}

/* Sections with the plane through `p` whose normal is `across`. They are exact where the form's
 * axis lies in the plane or across it, and otherwise exact to first order at the surface. */

static inline form_distance to_plane_section(form_distance plane, ffx_vec3 across)
{
    const ffx_vec3 within = v3_add_scaled(plane.normal, across, -v3_dot(plane.normal, across));
    const float slope = v3_length(within);
    if (slope < 1e-6f)
        return (form_distance){plane.distance > 0 ? NEVER_MET : -NEVER_MET,
                               v3_perpendicular(across)};
    return (form_distance){plane.distance / slope, v3_scale(within, 1 / slope)};
}

/* A ball that slides along the axis. Inside, its nearest place is a bound on the depth; outside,
 * its tangent plane is a bound on the distance. */
static inline form_distance to_round_section(GLOBAL const ffx_form *form, ffx_vec3 p,
                                             float half_length, ffx_vec3 across)
{
    const ffx_vec3 offset = offset_from_axis(form, p, half_length);
    const float height = v3_dot(offset, across), radius = form->radius;
    const bool inside = v3_dot(offset, offset) < radius * radius;
    if (fabsf(height) < radius && (inside || half_length == 0))
        return distance_to_ball(sqrtf(radius * radius - height * height),
                                v3_add_scaled(offset, across, -height), across);
    return to_plane_section(distance_to_ball(radius, offset, across), across);
}

static inline form_distance to_section(GLOBAL const ffx_form *form, ffx_vec3 p, ffx_vec3 across)
{
    switch (form->kind) {
    case FFX_SHAPE_MESH: {
        ffx_vec3 normal;
        const float distance = ffx_field_section_distance(ffx_form_field(form), p, across, &normal);
        return (form_distance){min_f(distance, NEVER_MET), normal};
    }
    case FFX_SHAPE_BOX:
        return distance_to_box(v3(form->half_size.x, form->half_size.y, INFINITY), p);
    case FFX_SHAPE_CAPSULE:
        return to_round_section(form, p, form->half_length, across);
    case FFX_SHAPE_CYLINDER: {
        const form_distance side = to_round_section(form, p, INFINITY, across);
        const form_distance ends = to_plane_section(to_ends(form, p), across);
        if (fabsf(v3_dot(form->axis, across)) < 1e-6f)
            return to_both(side, ends);
        return side.distance > ends.distance ? side : ends;
    }
    case FFX_SHAPE_HALF_SPACE:
    default:
        return to_plane_section((form_distance){v3_dot(p, form->axis), form->axis}, across);
    }
}

float ffx_solid_distance_within(GLOBAL const ffx_solid *solid, ffx_vec3 point, float reach,
                                ffx_vec3 *normal)
{
    GLOBAL const ffx_form *form = ffx_solid_form(solid);
    const bool flat = solid->dimensions == 2;
    const ffx_vec3 own = ffx_solid_to_local(solid, point), across = ffx_solid_across(solid);
    form_distance found;
    if (solid->skin)
        found.distance = ffx_skin_distance(ffx_solid_skin(solid), own, flat ? &across : NULL, reach,
                                           &found.normal);
    else if (flat)
        found = to_section(form, v3_sub(own, form->center), across);
    else
        found = to_form(form, v3_sub(own, form->center), normal != NULL);
    if (normal) {
        *normal = ffx_solid_turn_to_world(solid, found.normal);
        if (flat)
            normal->z = 0;
    }
    return found.distance;
}

float ffx_solid_distance(GLOBAL const ffx_solid *solid, ffx_vec3 point, ffx_vec3 *normal)
{
    return ffx_solid_distance_within(solid, point, NEVER_MET, normal);
}

bool ffx_solid_contains(GLOBAL const ffx_solid *solid, ffx_vec3 point)
{
    if (!solid->skin)
        return ffx_solid_distance_within(solid, point, 0, NULL) < 0;
    GLOBAL const ffx_skin *skin = ffx_solid_skin(solid);
    const ffx_vec3 across = ffx_solid_across(solid);
    return ffx_skin_contains(skin, ffx_skin_cut(skin, ffx_solid_to_local(solid, point),
                                                solid->dimensions == 2 ? &across : NULL));
}

float ffx_solid_error(GLOBAL const ffx_solid *solid)
{
    GLOBAL const ffx_form *form = ffx_solid_form(solid);
    return form->field && !solid->skin ? 0.25f * ffx_form_field(form)->cell_size : 0;
}

bool ffx_solid_is_shell(GLOBAL const ffx_solid *solid)
{
    return solid->skin && ffx_solid_skin(solid)->shell;
}

ffx_vec3 ffx_solid_velocity(GLOBAL const ffx_solid *solid, ffx_vec3 point)
{
    const ffx_vec3 rigid =
        v3_add(solid->linear, v3_cross(solid->angular, v3_sub(point, solid->position)));
    if (!solid->skin || !ffx_solid_skin(solid)->velocities)
        return rigid;
    const bool flat = solid->dimensions == 2;
    const ffx_vec3 across = ffx_solid_across(solid);
    const ffx_vec3 own = ffx_solid_turn_to_world(
        solid, ffx_skin_velocity(ffx_solid_skin(solid), ffx_solid_to_local(solid, point),
                                 flat ? &across : NULL));
    return v3_add(rigid, v3(own.x, own.y, flat ? 0 : own.z));
}
