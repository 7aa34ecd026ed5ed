/* A shape at one moment: what solvers measure distances to. */
#ifndef FFX_GEOMETRY_SOLID_H
#define FFX_GEOMETRY_SOLID_H

#include "core/context.h"
#include "core/vec.h"
#include "geometry/pose.h"

typedef struct ffx_solid {
    const ffx_shape *shape;
    const struct ffx_skin *skin; /* Of a shell or a deformed mesh, or else NULL. */
    int dimensions;
    ffx_vec3 position;
    ffx_vec3 axes[3];         /* The shape's own x, y and z in the world. */
    ffx_vec3 linear, angular; /* m/s and rad/s, of and about the position. */
    ffx_box bounds;           /* In the world; infinite for a half-space. In 2D its z is 0. */
} ffx_solid;

/* The shape as the caller has posed it. In 2D it is its section with the plane z = 0, except that
 * a box ignores z, and normals and velocities lie in that plane. */
ffx_solid ffx_solid_of(const ffx_shape *shape, int dimensions);

/* The same at another pose and velocity. */
ffx_solid ffx_solid_at(const ffx_shape *shape, int dimensions, const ffx_pose *pose,
                       ffx_vec3 linear, ffx_vec3 angular);

/* Measures it against other triangles of the same mesh from now on. */
void ffx_solid_set_skin(ffx_solid *solid, const struct ffx_skin *skin);

/* A box in the world that holds one in the solid's own frame. */
ffx_box ffx_solid_box_to_world(const ffx_solid *solid, ffx_box box);

static inline ffx_vec3 ffx_solid_turn_to_world(const ffx_solid *solid, ffx_vec3 v)
{
    const ffx_vec3 *axes = solid->axes;
    return v3_add_scaled(v3_add_scaled(v3_scale(axes[0], v.x), axes[1], v.y), axes[2], v.z);
}

static inline ffx_vec3 ffx_solid_turn_to_local(const ffx_solid *solid, ffx_vec3 v)
{
    return v3(v3_dot(v, solid->axes[0]), v3_dot(v, solid->axes[1]), v3_dot(v, solid->axes[2]));
}

/* Points between the world and the solid's own frame. In 2D their z in the world is 0. */
static inline ffx_vec3 ffx_solid_to_local(const ffx_solid *solid, ffx_vec3 point)
{
    if (solid->dimensions == 2)
        point.z = 0;
    return ffx_solid_turn_to_local(solid, v3_sub(point, solid->position));
}

static inline ffx_vec3 ffx_solid_to_world(const ffx_solid *solid, ffx_vec3 local)
{
    const ffx_vec3 point = v3_add(solid->position, ffx_solid_turn_to_world(solid, local));
    return v3(point.x, point.y, solid->dimensions == 2 ? 0 : point.z);
}

/* The world's z in the solid's own frame. */
static inline ffx_vec3 ffx_solid_across(const ffx_solid *solid)
{
    return v3(solid->axes[0].z, solid->axes[1].z, solid->axes[2].z);
}

/* Signed distance in metres, negative inside. `normal`, unless NULL, gets the unit direction out
 * of the solid. Away from the surface its size may fall short of the true distance, but exceeds it
 * by no more than a fraction of a mesh's cell, so one query can cull a whole tile. Safe on worker
 * threads. */
float ffx_solid_distance(const ffx_solid *solid, ffx_vec3 point, ffx_vec3 *normal);

/* The same if it is below `reach`, or else at least `reach` with any normal. Shells and deformed
 * meshes answer much sooner for a short reach. */
float ffx_solid_distance_within(const ffx_solid *solid, ffx_vec3 point, float reach,
                                ffx_vec3 *normal);

/* How far a distance may exceed the true one, in metres. */
float ffx_solid_error(const ffx_solid *solid);

typedef struct ffx_impact {
    float fraction;         /* Of the segment. */
    ffx_vec3 point, normal; /* On the surface, and towards the segment's start. */
} ffx_impact;

/* Where the segment from `a` to `b` first meets a shell or enters a solid. One that starts within
 * a solid that is no mesh meets it at once, at the nearest point of the surface. None slips
 * between triangles. */
bool ffx_solid_cast(const ffx_solid *solid, ffx_vec3 a, ffx_vec3 b, ffx_impact *impact);

/* A shell has no inside: its distance is never negative, and its normal points to the side of the
 * point. */
bool ffx_solid_is_shell(const ffx_solid *solid);

/* Velocity of the solid's material at a point on or near it, with the deformation of the
 * nearest point of its surface. */
ffx_vec3 ffx_solid_velocity(const ffx_solid *solid, ffx_vec3 point);

#endif
