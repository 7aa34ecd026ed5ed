/* A shape with its pose and velocity at one moment, and the queries that solvers ask of it. The
 * device compiles this too. */
#ifndef FFX_GEOMETRY_POSED_SHAPE_H
#define FFX_GEOMETRY_POSED_SHAPE_H

#include "geometry/shape_geometry.h"

typedef struct ffx_posed_shape {
    FFX_POINTER(const ffx_shape_geometry) geometry;
    /* The triangles of a shell or a deformed mesh. NULL for any other shape. */
    FFX_POINTER(const struct ffx_mesh_query) mesh_query;
    int dimensions;
    ffx_vec3 position;
    ffx_vec3 axes[3];         /* The shape's local x, y and z in the world. */
    ffx_vec3 linear, angular; /* Velocity of `position` in m/s, and about it in rad/s. */
    ffx_box bounds;           /* In the world; infinite for a half-space. In 2D its z is 0. */
} ffx_posed_shape;

static inline GLOBAL const ffx_shape_geometry *
ffx_posed_geometry(GLOBAL const ffx_posed_shape *posed)
{
    return FFX_DEREF(ffx_shape_geometry, posed->geometry);
}

static inline GLOBAL const struct ffx_mesh_query *
ffx_posed_mesh_query(GLOBAL const ffx_posed_shape *posed)
{
    return FFX_DEREF(struct ffx_mesh_query, posed->mesh_query);
}

/* Rotate vectors, and transform points, between the world and the shape's local frame. In 2D a
 * point's z in the world is 0. They are macros so that in a kernel `posed` may point into a buffer
 * or at a variable. */
#define ffx_posed_rotate_to_world(posed, v) ffx_frame_rotate_to_world(FFX_FRAME_OF(posed), v)
#define ffx_posed_rotate_to_local(posed, v) ffx_frame_rotate_to_local(FFX_FRAME_OF(posed), v)
#define ffx_posed_to_world(posed, point) ffx_frame_to_world(FFX_FRAME_OF(posed), point)
#define ffx_posed_to_local(posed, point) ffx_frame_to_local(FFX_FRAME_OF(posed), point)

typedef struct ffx_frame {
    bool is_2d;
    ffx_vec3 position, x, y, z;
} ffx_frame;

#define FFX_FRAME_OF(posed)                                                                        \
    ((ffx_frame){(posed)->dimensions == 2, (posed)->position, (posed)->axes[0], (posed)->axes[1],  \
                 (posed)->axes[2]})

static inline ffx_vec3 ffx_frame_rotate_to_world(ffx_frame frame, ffx_vec3 v)
{
    return v3_add_scaled(v3_add_scaled(v3_scale(frame.x, v.x), frame.y, v.y), frame.z, v.z);
}

static inline ffx_vec3 ffx_frame_rotate_to_local(ffx_frame frame, ffx_vec3 v)
{
    return v3(v3_dot(v, frame.x), v3_dot(v, frame.y), v3_dot(v, frame.z));
}

static inline ffx_vec3 ffx_frame_to_local(ffx_frame frame, ffx_vec3 point)
{
    if (frame.is_2d)
        point.z = 0;
    return ffx_frame_rotate_to_local(frame, v3_sub(point, frame.position));
}

static inline ffx_vec3 ffx_frame_to_world(ffx_frame frame, ffx_vec3 local_point)
{
    const ffx_vec3 point = v3_add(frame.position, ffx_frame_rotate_to_world(frame, local_point));
    return v3(point.x, point.y, frame.is_2d ? 0 : point.z);
}

/* The world's z axis in the shape's local frame: the normal of the plane in which a 2D scene cuts
 * the shape. Queries take it as `section`. */
static inline ffx_vec3 ffx_posed_section_normal(GLOBAL const ffx_posed_shape *posed)
{
    return v3(posed->axes[0].z, posed->axes[1].z, posed->axes[2].z);
}

/* Signed distance in metres, negative inside. `normal`, unless NULL, gets the outward unit normal.
 * Away from the surface the magnitude may fall short of the true distance, but exceeds it by no
 * more than a fraction of a distance field's cell, so one query can cull a whole tile. Safe on
 * worker threads. */
FFX_QUERY float ffx_posed_distance(GLOBAL const ffx_posed_shape *posed, ffx_vec3 point,
                                   ffx_vec3 *normal);

/* ffx_posed_distance if that is below `reach`, or else at least `reach` with any normal. For shells
 * and deformed meshes a short reach is much faster. */
FFX_QUERY float ffx_posed_distance_within(GLOBAL const ffx_posed_shape *posed, ffx_vec3 point,
                                          float reach, ffx_vec3 *normal);

/* The point of a surface that is closest to a query point, in the shape's local frame. */
typedef struct ffx_nearest_surface {
    float distance;    /* Signed. If it is no less than the reach, it is only a lower bound. */
    ffx_vec3 normal;   /* Outward and unit, or zero if the surface is out of reach. */
    ffx_vec3 velocity; /* Of the deformation alone, in m/s. Zero if it is out of reach. */
    uint32_t hint;     /* For the next query nearby. */
} ffx_nearest_surface;

/* Distance, normal and velocity in one search, for a 3D scene and a point in the shape's local
 * frame. `hint` is 0, or that of an earlier query nearby. Any hint gives the same bits.
 *
 * A point in front of the nearest facets of a deformed mesh counts as outside, even where the mesh
 * overlaps itself and those facets are buried. */
FFX_QUERY ffx_nearest_surface ffx_posed_closest(GLOBAL const ffx_posed_shape *posed,
                                                ffx_vec3 local_point, float reach, uint32_t hint);

/* Whether ffx_posed_distance is negative. For a deformed mesh this test is much faster. */
FFX_QUERY bool ffx_posed_contains(GLOBAL const ffx_posed_shape *posed, ffx_vec3 point);

/* How far ffx_posed_distance may exceed the true distance, in metres. */
FFX_QUERY float ffx_posed_error(GLOBAL const ffx_posed_shape *posed);

typedef struct ffx_cast_hit {
    float fraction;         /* How far along the segment, from 0 to 1. */
    ffx_vec3 point, normal; /* On the surface. The normal faces the segment's start. */
} ffx_cast_hit;

/* Finds where the segment from `a` to `b` first meets a shell or enters a solid. A segment that
 * starts inside an analytic shape hits at once, at the closest point of the surface. No segment
 * slips between two triangles. */
FFX_QUERY bool ffx_posed_cast(GLOBAL const ffx_posed_shape *posed, ffx_vec3 a, ffx_vec3 b,
                              ffx_cast_hit *hit);

/* A shell has no inside: its distance is never negative, and its normal points towards the query
 * point. */
FFX_QUERY bool ffx_posed_is_shell(GLOBAL const ffx_posed_shape *posed);

/* The velocity of the shape's material at a point on or near it. It includes the deformation of the
 * closest point of the surface. */
FFX_QUERY ffx_vec3 ffx_posed_velocity(GLOBAL const ffx_posed_shape *posed, ffx_vec3 point);

#ifndef FFX_ON_DEVICE

#include "math/pose.h"

/* The shape as the caller has posed it. In 2D it is its section with the plane z = 0, except that
 * a box ignores z, and normals and velocities lie in that plane. */
ffx_posed_shape ffx_posed_shape_of(const ffx_shape *shape, int dimensions);

/* ffx_posed_shape_of at another pose and velocity. */
ffx_posed_shape ffx_posed_shape_at(const ffx_shape *shape, int dimensions, const ffx_pose *pose,
                                   ffx_vec3 linear, ffx_vec3 angular);

/* Makes queries use `mesh_query`, which holds the same mesh in another deformation. */
void ffx_posed_set_mesh_query(ffx_posed_shape *posed, const struct ffx_mesh_query *mesh_query);

/* A lower bound on the distance from a half-space to `box`. It is 0 or less if they may touch. */
float ffx_half_space_gap(const ffx_posed_shape *posed, ffx_box box);

/* The offset from the position to the shape's farthest point along `direction`, in world axes. A
 * small `tilt` of the direction chooses among corners, rims and ends, but does not move the point
 * on a rounded end. In 2D the shape is its outline seen along z. Not for a half-space. */
ffx_vec3 ffx_shape_support(const ffx_shape *shape, const ffx_posed_shape *posed, ffx_vec3 direction,
                           ffx_vec3 tilt);

/* A box in the world that contains `box`, which is in the shape's local frame. */
ffx_box ffx_posed_box_to_world(const ffx_posed_shape *posed, ffx_box box);

#endif

#endif
