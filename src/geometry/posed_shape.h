/* A shape at one moment: what solvers measure distances to. The device compiles this too. */
#ifndef FFX_GEOMETRY_POSED_SHAPE_H
#define FFX_GEOMETRY_POSED_SHAPE_H

#include "geometry/shape_geometry.h"

typedef struct ffx_posed_shape {
    FFX_LINK(const ffx_shape_geometry) geometry;
    FFX_LINK(const struct ffx_mesh_query)
    mesh_query; /* Of a shell or a deformed mesh, or else NULL. */
    int dimensions;
    ffx_vec3 position;
    ffx_vec3 axes[3];         /* The shape's own x, y and z in the world. */
    ffx_vec3 linear, angular; /* m/s and rad/s, of and about the position. */
    ffx_box bounds;           /* In the world; infinite for a half-space. In 2D its z is 0. */
} ffx_posed_shape;

static inline GLOBAL const ffx_shape_geometry *
ffx_posed_geometry(GLOBAL const ffx_posed_shape *posed)
{
    return FFX_FOLLOW(ffx_shape_geometry, posed->geometry);
}

static inline GLOBAL const struct ffx_mesh_query *
ffx_posed_mesh_query(GLOBAL const ffx_posed_shape *posed)
{
    return FFX_FOLLOW(struct ffx_mesh_query, posed->mesh_query);
}

/* Vectors and points between the world and the solid's own frame. In 2D a point's z in the world is
 * 0. They are macros so that a kernel may point them into a buffer or at a variable. */
#define ffx_posed_turn_to_world(posed, v) ffx_frame_turn_to_world(FFX_FRAME_OF(posed), v)
#define ffx_posed_turn_to_local(posed, v) ffx_frame_turn_to_local(FFX_FRAME_OF(posed), v)
#define ffx_posed_to_world(posed, point) ffx_frame_to_world(FFX_FRAME_OF(posed), point)
#define ffx_posed_to_local(posed, point) ffx_frame_to_local(FFX_FRAME_OF(posed), point)

typedef struct ffx_frame {
    bool flat;
    ffx_vec3 position, x, y, z;
} ffx_frame;

#define FFX_FRAME_OF(posed)                                                                        \
    ((ffx_frame){(posed)->dimensions == 2, (posed)->position, (posed)->axes[0], (posed)->axes[1],  \
                 (posed)->axes[2]})

static inline ffx_vec3 ffx_frame_turn_to_world(ffx_frame frame, ffx_vec3 v)
{
    return v3_add_scaled(v3_add_scaled(v3_scale(frame.x, v.x), frame.y, v.y), frame.z, v.z);
}

static inline ffx_vec3 ffx_frame_turn_to_local(ffx_frame frame, ffx_vec3 v)
{
    return v3(v3_dot(v, frame.x), v3_dot(v, frame.y), v3_dot(v, frame.z));
}

static inline ffx_vec3 ffx_frame_to_local(ffx_frame frame, ffx_vec3 point)
{
    if (frame.flat)
        point.z = 0;
    return ffx_frame_turn_to_local(frame, v3_sub(point, frame.position));
}

static inline ffx_vec3 ffx_frame_to_world(ffx_frame frame, ffx_vec3 own)
{
    const ffx_vec3 point = v3_add(frame.position, ffx_frame_turn_to_world(frame, own));
    return v3(point.x, point.y, frame.flat ? 0 : point.z);
}

/* The world's z in the solid's own frame. */
static inline ffx_vec3 ffx_posed_across(GLOBAL const ffx_posed_shape *posed)
{
    return v3(posed->axes[0].z, posed->axes[1].z, posed->axes[2].z);
}

/* Signed distance in metres, negative inside. `normal`, unless NULL, gets the unit direction out
 * of the solid. Away from the surface its size may fall short of the true distance, but exceeds it
 * by no more than a fraction of a mesh's cell, so one query can cull a whole tile. Safe on worker
 * threads. */
FFX_QUERY float ffx_posed_distance(GLOBAL const ffx_posed_shape *posed, ffx_vec3 point,
                                   ffx_vec3 *normal);

/* The same if it is below `reach`, or else at least `reach` with any normal. Shells and deformed
 * meshes answer much sooner for a short reach. */
FFX_QUERY float ffx_posed_distance_within(GLOBAL const ffx_posed_shape *posed, ffx_vec3 point,
                                          float reach, ffx_vec3 *normal);

/* Whether the distance is negative. A deformed mesh answers this much sooner. */
FFX_QUERY bool ffx_posed_contains(GLOBAL const ffx_posed_shape *posed, ffx_vec3 point);

/* How far a distance may exceed the true one, in metres. */
FFX_QUERY float ffx_posed_error(GLOBAL const ffx_posed_shape *posed);

typedef struct ffx_impact {
    float fraction;         /* Of the segment. */
    ffx_vec3 point, normal; /* On the surface, and towards the segment's start. */
} ffx_impact;

/* Where the segment from `a` to `b` first meets a shell or enters a solid. One that starts within
 * a solid that is no mesh meets it at once, at the nearest point of the surface. None slips
 * between triangles. */
FFX_QUERY bool ffx_posed_cast(GLOBAL const ffx_posed_shape *posed, ffx_vec3 a, ffx_vec3 b,
                              ffx_impact *impact);

/* A shell has no inside: its distance is never negative, and its normal points to the side of the
 * point. */
FFX_QUERY bool ffx_posed_is_shell(GLOBAL const ffx_posed_shape *posed);

/* Velocity of the solid's material at a point on or near it, with the deformation of the
 * nearest point of its surface. */
FFX_QUERY ffx_vec3 ffx_posed_velocity(GLOBAL const ffx_posed_shape *posed, ffx_vec3 point);

#ifndef FFX_ON_DEVICE

#include "math/pose.h"

/* The shape as the caller has posed it. In 2D it is its section with the plane z = 0, except that
 * a box ignores z, and normals and velocities lie in that plane. */
ffx_posed_shape ffx_posed_shape_of(const ffx_shape *shape, int dimensions);

/* The same at another pose and velocity. */
ffx_posed_shape ffx_posed_shape_at(const ffx_shape *shape, int dimensions, const ffx_pose *pose,
                                   ffx_vec3 linear, ffx_vec3 angular);

/* Measures it against other triangles of the same mesh from now on. */
void ffx_posed_set_mesh_query(ffx_posed_shape *posed, const struct ffx_mesh_query *mesh_query);

/* No more than the distance from a half-space to `box`, or not above 0 if they may touch. */
float ffx_half_space_gap(const ffx_posed_shape *posed, ffx_box box);

/* A box in the world that holds one in the solid's own frame. */
ffx_box ffx_posed_box_to_world(const ffx_posed_shape *posed, ffx_box box);

#endif

#endif
