/* Signed distances to a posed shape, measured in its local frame. Those of analytic shapes are
 * exact in 3D. The device compiles this too. */
#include "geometry/posed_shape.h"
#include "geometry/sdf/field.h"
#include "geometry/sdf/mesh_query.h"
#include "math/box.h"

/* The distance, in metres, to a surface that the plane of a 2D scene never meets. */
#define FAR_AWAY 1e12f

typedef struct signed_distance {
    float distance;
    ffx_vec3 normal;
} signed_distance;

/* Three dimensions. `p` is relative to the geometry's centre. */

static inline signed_distance distance_to_box(ffx_vec3 half_size, ffx_vec3 p)
{
    const ffx_vec3 gap = v3_sub(v3_abs(p), half_size), beyond = v3_max(gap, v3_all(0));
    const float length = v3_length(beyond);
    if (length > 0) {
        const ffx_vec3 n = v3_scale(beyond, 1 / length);
        return (signed_distance){length,
                                 v3(copysignf(n.x, p.x), copysignf(n.y, p.y), copysignf(n.z, p.z))};
    }
    const int axis = gap.x >= gap.y && gap.x >= gap.z ? 0 : gap.y >= gap.z ? 1 : 2;
    return (signed_distance){v3_get(gap, axis), v3_along(axis, copysignf(1, v3_get(p, axis)))};
}

/* `offset` is from the ball's centre. At the very centre, the normal is any perpendicular of
 * `axis`. */
static inline signed_distance distance_to_ball(float radius, ffx_vec3 offset, ffx_vec3 axis)
{
    const float length = v3_length(offset);
    return (signed_distance){length - radius, length > 1e-18f ? v3_scale(offset, 1 / length)
                                                              : v3_perpendicular(axis)};
}

static inline ffx_vec3 offset_from_axis(GLOBAL const ffx_shape_geometry *geometry, ffx_vec3 p,
                                        float half_length)
{
    const float along = clamp_f(v3_dot(p, geometry->axis), -half_length, half_length);
    return v3_add_scaled(p, geometry->axis, -along);
}

static inline signed_distance distance_to_caps(GLOBAL const ffx_shape_geometry *geometry,
                                               ffx_vec3 p)
{
    const float along = v3_dot(p, geometry->axis);
    return (signed_distance){fabsf(along) - geometry->half_length,
                             v3_scale(geometry->axis, copysignf(1, along))};
}

/* The intersection of two solids whose surfaces meet at a right angle. */
static inline signed_distance distance_to_intersection(signed_distance a, signed_distance b)
{
    if (a.distance > 0 && b.distance > 0) {
        const ffx_vec3 offset = v3_add_scaled(v3_scale(a.normal, a.distance), b.normal, b.distance);
        return distance_to_ball(0, offset, b.normal);
    }
    return a.distance > b.distance ? a : b;
}

static inline signed_distance distance_to_geometry(GLOBAL const ffx_shape_geometry *geometry,
                                                   ffx_vec3 p, bool with_normal)
{
    switch (geometry->kind) {
    case FFX_SHAPE_MESH: {
        signed_distance found = {0};
        found.distance = ffx_field_distance(ffx_shape_geometry_field(geometry), p,
                                            with_normal ? &found.normal : NULL);
        return found;
    }
    case FFX_SHAPE_BOX:
        return distance_to_box(geometry->half_size, p);
    case FFX_SHAPE_CAPSULE:
        return distance_to_ball(
            geometry->radius, offset_from_axis(geometry, p, geometry->half_length), geometry->axis);
    case FFX_SHAPE_CYLINDER:
        return distance_to_intersection(distance_to_ball(geometry->radius,
                                                         offset_from_axis(geometry, p, INFINITY),
                                                         geometry->axis),
                                        distance_to_caps(geometry, p));
    case FFX_SHAPE_HALF_SPACE:
    default:
        return (signed_distance){v3_dot(p, geometry->axis), geometry->axis};
    }
}

/* Two dimensions: distances within the plane through `p` whose normal is `section`. They are exact
 * where the shape's axis lies in the plane or is normal to it, and otherwise exact to first order
 * at the surface. */

static inline signed_distance distance_to_plane_section(signed_distance plane, ffx_vec3 section)
{
    const ffx_vec3 within = v3_add_scaled(plane.normal, section, -v3_dot(plane.normal, section));
    const float slope = v3_length(within);
    if (slope < 1e-6f)
        return (signed_distance){plane.distance > 0 ? FAR_AWAY : -FAR_AWAY,
                                 v3_perpendicular(section)};
    return (signed_distance){plane.distance / slope, v3_scale(within, 1 / slope)};
}

/* A capsule or an endless cylinder, as a ball that slides along the axis. From inside, the nearest
 * ball bounds the depth; from outside, its tangent plane bounds the distance. */
static inline signed_distance distance_to_round_section(GLOBAL const ffx_shape_geometry *geometry,
                                                        ffx_vec3 p, float half_length,
                                                        ffx_vec3 section)
{
    const ffx_vec3 offset = offset_from_axis(geometry, p, half_length);
    const float height = v3_dot(offset, section), radius = geometry->radius;
    const bool inside = v3_dot(offset, offset) < radius * radius;
    if (fabsf(height) < radius && (inside || half_length == 0))
        return distance_to_ball(sqrtf(radius * radius - height * height),
                                v3_add_scaled(offset, section, -height), section);
    return distance_to_plane_section(distance_to_ball(radius, offset, section), section);
}

static inline signed_distance distance_to_section(GLOBAL const ffx_shape_geometry *geometry,
                                                  ffx_vec3 p, ffx_vec3 section)
{
    switch (geometry->kind) {
    case FFX_SHAPE_MESH: {
        ffx_vec3 normal;
        const float distance =
            ffx_field_section_distance(ffx_shape_geometry_field(geometry), p, section, &normal);
        return (signed_distance){min_f(distance, FAR_AWAY), normal};
    }
    case FFX_SHAPE_BOX:
        return distance_to_box(v3(geometry->half_size.x, geometry->half_size.y, INFINITY), p);
    case FFX_SHAPE_CAPSULE:
        return distance_to_round_section(geometry, p, geometry->half_length, section);
    case FFX_SHAPE_CYLINDER: {
        const signed_distance side = distance_to_round_section(geometry, p, INFINITY, section);
        const signed_distance ends =
            distance_to_plane_section(distance_to_caps(geometry, p), section);
        if (fabsf(v3_dot(geometry->axis, section)) < 1e-6f)
            return distance_to_intersection(side, ends);
        return side.distance > ends.distance ? side : ends;
    }
    case FFX_SHAPE_HALF_SPACE:
    default:
        return distance_to_plane_section(
            (signed_distance){v3_dot(p, geometry->axis), geometry->axis}, section);
    }
}

float ffx_posed_distance_within(GLOBAL const ffx_posed_shape *posed, ffx_vec3 point, float reach,
                                ffx_vec3 *normal)
{
    GLOBAL const ffx_shape_geometry *geometry = ffx_posed_geometry(posed);
    const bool is_2d = posed->dimensions == 2;
    const ffx_vec3 local_point = ffx_posed_to_local(posed, point),
                   section = ffx_posed_section_normal(posed);
    signed_distance found;
    if (posed->mesh_query)
        found.distance = ffx_mesh_query_distance(ffx_posed_mesh_query(posed), local_point,
                                                 is_2d ? &section : NULL, reach, &found.normal);
    else if (is_2d)
        found = distance_to_section(geometry, v3_sub(local_point, geometry->center), section);
    else
        found =
            distance_to_geometry(geometry, v3_sub(local_point, geometry->center), normal != NULL);
    if (normal) {
        *normal = ffx_posed_rotate_to_world(posed, found.normal);
        if (is_2d)
            normal->z = 0;
    }
    return found.distance;
}

float ffx_posed_distance(GLOBAL const ffx_posed_shape *posed, ffx_vec3 point, ffx_vec3 *normal)
{
    return ffx_posed_distance_within(posed, point, FAR_AWAY, normal);
}

ffx_nearest_surface ffx_posed_closest(GLOBAL const ffx_posed_shape *posed, ffx_vec3 local_point,
                                      float reach, uint32_t hint)
{
    if (posed->mesh_query)
        return ffx_mesh_query_closest(ffx_posed_mesh_query(posed), local_point, reach, hint);
    GLOBAL const ffx_shape_geometry *geometry = ffx_posed_geometry(posed);
    const signed_distance found =
        distance_to_geometry(geometry, v3_sub(local_point, geometry->center), true);
    return (ffx_nearest_surface){.distance = found.distance,
                                 .normal = found.distance < reach ? found.normal : v3_all(0)};
}

bool ffx_posed_contains(GLOBAL const ffx_posed_shape *posed, ffx_vec3 point)
{
    if (!posed->mesh_query)
        return ffx_posed_distance_within(posed, point, 0, NULL) < 0;
    GLOBAL const ffx_mesh_query *mesh_query = ffx_posed_mesh_query(posed);
    const ffx_vec3 section = ffx_posed_section_normal(posed);
    return ffx_mesh_query_contains(
        mesh_query, ffx_mesh_query_section_point(mesh_query, ffx_posed_to_local(posed, point),
                                                 posed->dimensions == 2 ? &section : NULL));
}

float ffx_posed_error(GLOBAL const ffx_posed_shape *posed)
{
    GLOBAL const ffx_shape_geometry *geometry = ffx_posed_geometry(posed);
    return geometry->field && !posed->mesh_query
               ? 0.25f * ffx_shape_geometry_field(geometry)->cell_size
               : 0;
}

bool ffx_posed_is_shell(GLOBAL const ffx_posed_shape *posed)
{
    return posed->mesh_query && ffx_posed_mesh_query(posed)->shell;
}

ffx_vec3 ffx_posed_velocity(GLOBAL const ffx_posed_shape *posed, ffx_vec3 point)
{
    const ffx_vec3 rigid =
        v3_add(posed->linear, v3_cross(posed->angular, v3_sub(point, posed->position)));
    if (!posed->mesh_query || !ffx_posed_mesh_query(posed)->velocities)
        return rigid;
    const bool is_2d = posed->dimensions == 2;
    const ffx_vec3 section = ffx_posed_section_normal(posed);
    const ffx_vec3 deformation = ffx_posed_rotate_to_world(
        posed, ffx_mesh_query_velocity(ffx_posed_mesh_query(posed),
                                       ffx_posed_to_local(posed, point), is_2d ? &section : NULL));
    return v3_add(rigid, v3(deformation.x, deformation.y, is_2d ? 0 : deformation.z));
}
