/* The public calls that create, pose and measure shapes. */
#include "geometry/shape.h"

#include "exec/context.h"
#include "exec/parallel.h"
#include "geometry/posed_shape.h"
#include "geometry/sdf/field.h"
#include "math/box.h"

static const ffx_shape_mesh_config mesh_defaults = {.size = sizeof mesh_defaults, .resolution = 96};

static ffx_status create(ffx_context *context, ffx_shape_geometry geometry, ffx_shape **shape)
{
    ffx_shape *made = ffx_handle_create(context, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    made->geometry = geometry;
    made->pose.rotation[3] = 1;
    *shape = made;
    return FFX_OK;
}

/* Splits `v` into a length and a direction, in doubles because its square may underflow. */
static float length_and_direction(ffx_vec3 v, ffx_vec3 *direction)
{
    const double length = sqrt((double)v.x * v.x + (double)v.y * v.y + (double)v.z * v.z);
    *direction = length > 0 ? v3(v.x / length, v.y / length, v.z / length) : v3(0, 0, 1);
    return (float)length;
}

static ffx_status create_round(ffx_context *context, ffx_shape_kind kind, ffx_vec3 a, ffx_vec3 b,
                               float radius, ffx_shape **shape)
{
    FFX_TRY(ffx_check_vec3("a", a));
    FFX_TRY(ffx_check_vec3("b", b));
    FFX_TRY(ffx_check_positive("radius", radius));
    ffx_shape_geometry geometry = {.kind = kind, .center = v3_lerp(a, b, 0.5f), .radius = radius};
    geometry.half_length = 0.5f * length_and_direction(v3_sub(b, a), &geometry.axis);
    if (kind == FFX_SHAPE_CYLINDER && geometry.half_length == 0)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "a and b are both (%g, %g, %g); a cylinder's ends must lie apart", a.x, a.y,
                        a.z);
    return create(context, geometry, shape);
}

ffx_status ffx_shape_create_box(ffx_context *context, ffx_vec3 lower, ffx_vec3 upper,
                                ffx_shape **shape)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(shape);
    const ffx_box box = {lower, upper};
    FFX_TRY(ffx_check_vec3("lower", lower));
    FFX_TRY(ffx_check_vec3("upper", upper));
    FFX_TRY(ffx_check_box("box", box, lower.z == upper.z ? 2 : 3));
    const ffx_shape_geometry geometry = {.kind = FFX_SHAPE_BOX,
                                         .center = ffx_box_center(box),
                                         .half_size = v3_scale(ffx_box_size(box), 0.5f)};
    return create(context, geometry, shape);
}

ffx_status ffx_shape_create_sphere(ffx_context *context, ffx_vec3 center, float radius,
                                   ffx_shape **shape)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(shape);
    FFX_TRY(ffx_check_vec3("center", center));
    return create_round(context, FFX_SHAPE_CAPSULE, center, center, radius, shape);
}

ffx_status ffx_shape_create_capsule(ffx_context *context, ffx_vec3 a, ffx_vec3 b, float radius,
                                    ffx_shape **shape)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(shape);
    return create_round(context, FFX_SHAPE_CAPSULE, a, b, radius, shape);
}

ffx_status ffx_shape_create_cylinder(ffx_context *context, ffx_vec3 a, ffx_vec3 b, float radius,
                                     ffx_shape **shape)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(shape);
    return create_round(context, FFX_SHAPE_CYLINDER, a, b, radius, shape);
}

ffx_status ffx_shape_create_half_space(ffx_context *context, ffx_vec3 point, ffx_vec3 normal,
                                       ffx_shape **shape)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(shape);
    FFX_TRY(ffx_check_vec3("point", point));
    FFX_TRY(ffx_check_vec3("normal", normal));
    ffx_shape_geometry geometry = {.kind = FFX_SHAPE_HALF_SPACE, .center = point};
    if (length_and_direction(normal, &geometry.axis) == 0)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "normal is (0, 0, 0); give the direction out of the solid");
    return create(context, geometry, shape);
}

ffx_status ffx_shape_mesh_defaults(ffx_shape_mesh_config *config, size_t size)
{
    FFX_ENTER();
    return ffx_struct_write("config", config, size, &mesh_defaults, sizeof mesh_defaults);
}

ffx_status ffx_shape_create_mesh(ffx_context *context, const ffx_mesh *mesh,
                                 const ffx_shape_mesh_config *config, ffx_shape **shape)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(shape);
    FFX_REQUIRE(mesh);
    ffx_shape_mesh_config settings = mesh_defaults;
    if (config)
        FFX_TRY(ffx_struct_read("config", &settings, sizeof settings, config));
    FFX_TRY(ffx_check_range("resolution", settings.resolution, 8, 1024));
    FFX_TRY(ffx_check_enum("shell", settings.shell, 2, "0 (a solid) or 1 (a shell)"));
    if (settings.shell && settings.resolution != mesh_defaults.resolution)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "resolution is %d, but a shell has no distance field; leave it at %d",
                        settings.resolution, mesh_defaults.resolution);

    ffx_shape *made;
    FFX_TRY(create(context, (ffx_shape_geometry){.kind = FFX_SHAPE_MESH}, &made));
    const ffx_status status = ffx_shape_mesh_build(made, mesh, &settings);
    if (status != FFX_OK) {
        ffx_shape_destroy(made);
        return status;
    }
    *shape = made;
    return FFX_OK;
}

void ffx_shape_destroy(ffx_shape *shape)
{
    if (!shape || !ffx_handle_release(&shape->handle))
        return;
    ffx_field_destroy(shape->geometry.field);
    ffx_shape_mesh_free(&shape->mesh);
    ffx_handle_free(&shape->handle);
}

void ffx_shape_move(ffx_shape *shape, ffx_pose pose, ffx_vec3 linear, ffx_vec3 angular)
{
    const double *q = pose.rotation;
    const double length = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (int k = 0; k < 4; k++)
        pose.rotation[k] /= length;
    shape->pose = pose;
    shape->linear = linear;
    shape->angular = angular;
    shape->poses++;
    shape->edits++;
}

ffx_status ffx_shape_set_pose(ffx_shape *shape, ffx_vec3 position, ffx_quat rotation)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    FFX_TRY(ffx_check_vec3("position", position));
    FFX_TRY(ffx_check_rotation(rotation));
    const double x = rotation.x, y = rotation.y, z = rotation.z, w = rotation.w;
    ffx_shape_move(shape, (ffx_pose){{position.x, position.y, position.z}, {x, y, z, w}},
                   shape->linear, shape->angular);
    return FFX_OK;
}

ffx_status ffx_shape_teleport(ffx_shape *shape, ffx_vec3 position, ffx_quat rotation)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    FFX_TRY(ffx_shape_set_pose(shape, position, rotation));
    shape->last_teleport = shape->pose;
    shape->teleports++;
    return FFX_OK;
}

ffx_status ffx_shape_get_pose(const ffx_shape *shape, ffx_vec3 *position, ffx_quat *rotation)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    const double *p = shape->pose.position, *q = shape->pose.rotation;
    if (position)
        *position = v3(p[0], p[1], p[2]);
    if (rotation)
        *rotation = (ffx_quat){q[0], q[1], q[2], q[3]};
    return FFX_OK;
}

ffx_status ffx_shape_set_velocity(ffx_shape *shape, ffx_vec3 linear, ffx_vec3 angular)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    FFX_TRY(ffx_check_vec3("linear", linear));
    FFX_TRY(ffx_check_vec3("angular", angular));
    shape->linear = linear;
    shape->angular = angular;
    shape->edits++;
    return FFX_OK;
}

ffx_status ffx_shape_get_velocity(const ffx_shape *shape, ffx_vec3 *linear, ffx_vec3 *angular)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    if (linear)
        *linear = shape->linear;
    if (angular)
        *angular = shape->angular;
    return FFX_OK;
}

ffx_status ffx_shape_set_load(ffx_shape *shape, ffx_vec3 force, ffx_vec3 torque)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    FFX_TRY(ffx_check_vec3("force", force));
    FFX_TRY(ffx_check_vec3("torque", torque));
    if (shape->body.mass == 0 && !(v3_equals(force, v3_all(0)) && v3_equals(torque, v3_all(0))))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "shape has no mass, so no load can move it; set its mass first");
    shape->force = force;
    shape->torque = torque;
    shape->loads++;
    shape->edits++;
    return FFX_OK;
}

ffx_status ffx_shape_get_load(const ffx_shape *shape, ffx_vec3 *force, ffx_vec3 *torque)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    if (force)
        *force = shape->force;
    if (torque)
        *torque = shape->torque;
    return FFX_OK;
}

ffx_status ffx_shape_set_friction(ffx_shape *shape, float friction)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    FFX_TRY(ffx_check_range("friction", friction, 0, 1));
    shape->friction = friction;
    shape->edits++;
    return FFX_OK;
}

ffx_status ffx_shape_get_friction(const ffx_shape *shape, float *friction)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    FFX_REQUIRE(friction);
    *friction = shape->friction;
    return FFX_OK;
}

ffx_status ffx_shape_get_bounds(const ffx_shape *shape, ffx_box *bounds)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    FFX_REQUIRE(bounds);
    *bounds = ffx_posed_shape_of(shape, 3).bounds;
    return FFX_OK;
}

typedef struct distance_job {
    ffx_posed_shape posed;
    const ffx_vec3 *points;
    float *distances;
    ffx_vec3 *normals; /* May be NULL. */
} distance_job;

static void measure_distances(const void *opaque, ffx_range range)
{
    const distance_job job = *(const distance_job *)opaque;
    for (size_t i = range.begin; i < range.end; i++)
        job.distances[i] =
            ffx_posed_distance(&job.posed, job.points[i], job.normals ? &job.normals[i] : NULL);
}

ffx_status ffx_shape_get_distances(const ffx_shape *shape, const ffx_vec3 *points, size_t count,
                                   float *distances, ffx_vec3 *normals)
{
    FFX_ENTER();
    FFX_REQUIRE(shape);
    if (count == 0)
        return FFX_OK;
    FFX_REQUIRE(points);
    FFX_REQUIRE(distances);
    FFX_TRY(ffx_check_vec3_array("points", points, count));

    const distance_job job = {ffx_posed_shape_of(shape, 3), points, distances, normals};
    ffx_parallel_for(shape->handle.context, 0, count, count, measure_distances, &job);
    return FFX_OK;
}
