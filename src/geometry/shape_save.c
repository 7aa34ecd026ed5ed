/* Saves and restores a shape. Its geometry is only compared with the checkpoint's, not restored, as
 * a distance field takes long to build. */
#include "geometry/shape_save.h"

#include "core/memory.h"
#include "geometry/mesh.h"
#include "geometry/sdf/field.h"
#include "geometry/shape.h"

#include <float.h>
#include <inttypes.h>
#include <string.h>

uint64_t ffx_mesh_fingerprint(const ffx_mesh *mesh)
{
    const uint64_t seed = ffx_xxh64(mesh->vertices, mesh->vertex_count * sizeof(ffx_vec3), 0);
    return ffx_xxh64(mesh->triangles, mesh->triangle_count * sizeof(ffx_triangle), seed);
}

void ffx_put_mesh_identity(ffx_sink *sink, size_t vertex_count, uint64_t fingerprint)
{
    ffx_put_u64(sink, vertex_count);
    ffx_put_u64(sink, fingerprint);
}

void ffx_check_mesh_identity(ffx_source *source, size_t vertex_count, uint64_t fingerprint)
{
    const uint64_t saved_count = ffx_get_u64(source, "the mesh", UINT64_MAX);
    if (saved_count != vertex_count)
        ffx_source_fail(source, FFX_ERROR_ARGUMENT,
                        "its mesh has %zu vertices, not %" PRIu64 "; make it from the same mesh",
                        vertex_count, saved_count);
    if (ffx_get_u64(source, "the mesh", UINT64_MAX) != fingerprint)
        ffx_source_fail(source, FFX_ERROR_ARGUMENT,
                        "its mesh has other vertices or triangles; make it from the same mesh");
}

void ffx_put_pose(ffx_sink *sink, const ffx_pose *pose)
{
    ffx_put(sink, pose->position, sizeof pose->position);
    ffx_put(sink, pose->rotation, sizeof pose->rotation);
}

ffx_pose ffx_get_pose(ffx_source *source, const char *what)
{
    ffx_pose pose;
    double squared = 0;
    for (int k = 0; k < 3; k++)
        pose.position[k] = ffx_get_f64(source, what, -FFX_MAX_POSE_DISTANCE, FFX_MAX_POSE_DISTANCE);
    for (int k = 0; k < 4; k++) {
        pose.rotation[k] = ffx_get_f64(source, what, -2, 2);
        squared += pose.rotation[k] * pose.rotation[k];
    }
    if (fabs(squared - 1) > 1e-6)
        ffx_source_fail(source, FFX_ERROR_FORMAT, "%s has no unit quaternion", what);
    return pose;
}

/* The kinds of shape as the file numbers them, and the floats that describe an analytic one. */
enum {
    BOX,
    CAPSULE,
    CYLINDER,
    HALF_SPACE,
    SOLID_MESH,
    SHELL,
    PARAMETERS = 11
};

static uint32_t kind_in_file(const ffx_shape *shape)
{
    static const uint32_t numbers[] = {[FFX_SHAPE_BOX] = BOX,
                                       [FFX_SHAPE_CAPSULE] = CAPSULE,
                                       [FFX_SHAPE_CYLINDER] = CYLINDER,
                                       [FFX_SHAPE_HALF_SPACE] = HALF_SPACE,
                                       [FFX_SHAPE_MESH] = SOLID_MESH};
    return shape->mesh.mesh_query.shell ? SHELL : numbers[shape->geometry.kind];
}

static void list_parameters(const ffx_shape_geometry *geometry, float parameters[PARAMETERS])
{
    memcpy(parameters, (ffx_vec3[]){geometry->center, geometry->half_size, geometry->axis},
           9 * sizeof(float));
    parameters[9] = geometry->half_length;
    parameters[10] = geometry->radius;
}

static void put_geometry(ffx_sink *sink, const ffx_shape *shape)
{
    ffx_put_u32(sink, kind_in_file(shape));
    if (shape->geometry.kind == FFX_SHAPE_MESH) {
        ffx_put_mesh_identity(sink, shape->mesh.vertex_count, shape->mesh.fingerprint);
        ffx_put_u32(sink, shape->mesh.resolution);
        return;
    }
    float parameters[PARAMETERS];
    list_parameters(&shape->geometry, parameters);
    ffx_put(sink, parameters, sizeof parameters);
}

/* Release 1.0 made solids of meshes with a mouth. Those can now only be made as shells, so such a
 * shell takes the saved solid's place. */
static ffx_status check_shell_for_solid(ffx_source *source, const ffx_shape *shape)
{
    const ffx_shape_mesh *own = &shape->mesh;
    ffx_check_mesh_identity(source, own->vertex_count, own->fingerprint);
    const uint32_t resolution = ffx_get_u32(source, "the resolution", INT16_MAX);
    FFX_TRY(source->status);
    const ffx_mesh mesh = {.vertices = own->rest_vertices,
                           .vertex_count = own->vertex_count,
                           .triangles = own->triangles,
                           .triangle_count = own->triangle_count};
    bool has_mouth = false;
    const ffx_status status =
        ffx_field_find_mouth(shape->handle.context, &mesh, max_i((int)resolution, 1), &has_mouth);
    if (status != FFX_OK && status != FFX_ERROR_ARGUMENT)
        return status;
    return has_mouth
               ? FFX_OK
               : ffx_source_fail(source, FFX_ERROR_ARGUMENT, "it is a shell, not a solid mesh");
}

static void check_geometry(ffx_source *source, const ffx_shape *shape, uint32_t kind)
{
    static const char *const nouns[] = {"a box",        "a sphere or capsule", "a cylinder",
                                        "a half-space", "a solid mesh",        "a shell"};
    if (kind != kind_in_file(shape))
        ffx_source_fail(source, FFX_ERROR_ARGUMENT, "it is %s, not %s", nouns[kind_in_file(shape)],
                        nouns[kind]);
    if (shape->geometry.kind == FFX_SHAPE_MESH) {
        ffx_check_mesh_identity(source, shape->mesh.vertex_count, shape->mesh.fingerprint);
        const uint32_t resolution = ffx_get_u32(source, "the resolution", UINT32_MAX);
        if (resolution != shape->mesh.resolution)
            ffx_source_fail(source, FFX_ERROR_ARGUMENT, "its resolution is %u, not %u",
                            shape->mesh.resolution, resolution);
        return;
    }
    float parameters[PARAMETERS];
    list_parameters(&shape->geometry, parameters);
    for (int k = 0; k < PARAMETERS; k++)
        if (ffx_get_f32(source, "the shape's size", -FLT_MAX, FLT_MAX) != parameters[k])
            ffx_source_fail(source, FFX_ERROR_ARGUMENT,
                            "it is %s of another size or place; make it with the same arguments",
                            nouns[kind]);
}

static ffx_status save(const void *handle, ffx_sink *sink)
{
    const ffx_shape *shape = handle;
    const ffx_shape_mesh *shape_mesh = &shape->mesh;
    put_geometry(sink, shape);
    ffx_put_pose(sink, &shape->pose);
    ffx_put_pose(sink, shape->teleports > 0 ? &shape->last_teleport : &shape->pose);
    ffx_put_u64(sink, shape->poses);
    ffx_put_u64(sink, shape->teleports);
    ffx_put_vec3(sink, shape->linear);
    ffx_put_vec3(sink, shape->angular);
    ffx_put_f32(sink, shape->friction);
    ffx_put_f32(sink, shape->body.mass);
    ffx_put_vec3(sink, shape->body.center);
    ffx_put(sink, shape->body.inertia, sizeof shape->body.inertia);
    ffx_put_u32(sink, shape_mesh->vertices != NULL);
    if (shape_mesh->vertices)
        ffx_put(sink, shape_mesh->vertices,
                shape_mesh->vertex_count * sizeof *shape_mesh->vertices);
    if (shape->loads > 0) {
        ffx_put_u64(sink, shape->loads);
        ffx_put_vec3(sink, shape->force);
        ffx_put_vec3(sink, shape->torque);
    }
    return FFX_OK;
}

typedef struct draft {
    /* The state that was read. Of saved.mesh only `vertices` and `mesh_query` are set, and only if
     * the restore changes whether the shape is deformed. */
    ffx_shape saved;
    const uint8_t *vertices;
} draft;

static ffx_status read_body(ffx_source *source, ffx_shape *saved)
{
    const float mass = ffx_get_f32(source, "the mass", 0, FFX_MAX_MAGNITUDE);
    const ffx_vec3 center = ffx_get_vec3(source, "the centre of mass", FFX_MAX_MAGNITUDE);
    float inertia[9];
    for (int k = 0; k < 9; k++)
        inertia[k] = ffx_get_f32(source, "the inertia", -FLT_MAX, FLT_MAX);
    return ffx_shape_set_mass(saved, mass, center, inertia);
}

static void read_load(ffx_source *source, ffx_shape *saved)
{
    saved->loads = ffx_get_u64(source, "the count of loads", INT64_MAX);
    saved->force = ffx_get_vec3(source, "the load", FFX_MAX_MAGNITUDE);
    saved->torque = ffx_get_vec3(source, "the load", FFX_MAX_MAGNITUDE);
    if (saved->loads == 0)
        ffx_source_fail(source, FFX_ERROR_FORMAT, "it has a load that was never set");
}

static ffx_pose get_given_pose(ffx_source *source, const char *what)
{
    const ffx_pose pose = ffx_get_pose(source, what);
    for (int axis = 0; axis < 3; axis++)
        if (fabs(pose.position[axis]) > FFX_MAX_MAGNITUDE)
            ffx_source_fail(source, FFX_ERROR_FORMAT, "%s is beyond %g m", what, FFX_MAX_MAGNITUDE);
    return pose;
}

static ffx_status read_draft(void *handle, ffx_source *source, void *opaque)
{
    const ffx_shape *shape = handle;
    draft *next = opaque;
    ffx_shape *saved = &next->saved;
    const uint32_t kind = ffx_get_u32(source, "the kind of shape", SHELL);
    if (kind == SOLID_MESH && kind_in_file(shape) == SHELL)
        FFX_TRY(check_shell_for_solid(source, shape));
    else
        check_geometry(source, shape, kind);
    saved->geometry.kind = shape->geometry.kind;
    saved->pose = get_given_pose(source, "the pose");
    saved->last_teleport = get_given_pose(source, "the last teleport");
    saved->poses = ffx_get_u64(source, "the count of poses", INT64_MAX);
    saved->teleports = ffx_get_u64(source, "the count of teleports", INT64_MAX);
    saved->linear = ffx_get_vec3(source, "the velocity", FFX_MAX_MAGNITUDE);
    saved->angular = ffx_get_vec3(source, "the velocity", FFX_MAX_MAGNITUDE);
    saved->friction = ffx_get_f32(source, "the friction", 0, 1);
    FFX_TRY(read_body(source, saved));
    const bool deformed = ffx_get_u32(source, "deformed", shape->geometry.kind == FFX_SHAPE_MESH);
    if (deformed)
        next->vertices =
            ffx_get_floats(source, "the vertices", 3 * shape->mesh.vertex_count, FFX_MAX_MAGNITUDE);
    if (source->next < source->end)
        read_load(source, saved);
    FFX_TRY(source->status);
    if (deformed == (shape->mesh.vertices != NULL))
        return FFX_OK;
    if (deformed)
        FFX_TRY(FFX_RESERVE(shape->handle.context, saved->mesh.vertices, shape->mesh.vertex_count));
    return ffx_shape_mesh_build_query(shape, deformed, &saved->mesh.mesh_query);
}

static void apply(void *handle, void *opaque)
{
    ffx_shape *shape = handle;
    draft *next = opaque;
    ffx_shape *saved = &next->saved;
    ffx_shape_mesh *shape_mesh = &shape->mesh;
    shape->pose = saved->pose;
    shape->last_teleport = saved->last_teleport;
    shape->poses = saved->poses;
    shape->teleports = saved->teleports;
    shape->linear = saved->linear;
    shape->angular = saved->angular;
    shape->friction = saved->friction;
    shape->body = saved->body;
    shape->force = saved->force;
    shape->torque = saved->torque;
    shape->loads = saved->loads;
    if (!next->vertices != !shape_mesh->vertices) {
        FFX_SWAP(shape_mesh->vertices, saved->mesh.vertices);
        FFX_SWAP(shape_mesh->mesh_query, saved->mesh.mesh_query);
    }
    if (next->vertices && shape_mesh->vertices) {
        memcpy(shape_mesh->vertices, next->vertices,
               shape_mesh->vertex_count * sizeof *shape_mesh->vertices);
        ffx_mesh_query_move(&shape_mesh->mesh_query, shape_mesh->vertices, shape_mesh->triangles);
    }
    shape->deformations++; /* Not restored, or the device would keep stale vertices. */
    shape->edits++;
}

static void discard(void *opaque)
{
    ffx_shape_mesh_free(&((draft *)opaque)->saved.mesh);
}

static void release(void *handle)
{
    ffx_shape_destroy(handle);
}

const ffx_saver ffx_shape_saver = {
    3, "a shape", release, save, sizeof(draft), read_draft, apply, discard,
};
