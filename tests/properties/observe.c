#include "properties/observe.h"

static uint64_t seen;

/* These loops are most of the work, and touch only the tests' own memory. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

UNCHECKED uint64_t fold(uint64_t hash, const void *bytes, size_t size)
{
    typedef uint32_t __attribute__((may_alias, aligned(1))) word;
    for (size_t i = 0; i < size / 4; i++)
        hash = (hash ^ (hash >> 32) ^ ((const word *)bytes)[i]) * 0x9e3779b97f4a7c15u;
    return scene_hash(hash + size, (const char *)bytes + size / 4 * 4, size % 4);
}

UNCHECKED void require_finite(const char *what, const void *floats, size_t bytes)
{
    const float *values = floats;
    for (size_t i = 0; i < bytes / sizeof *values; i++)
        if (!isfinite(values[i]))
            broken("float %zu of %s is %g", i, what, values[i]);
}

#define READ(call) ((call) == FFX_OK ? (void)0 : broken("%s", ffx_last_error()))

static void see(const void *bytes, size_t size)
{
    seen = fold(seen, bytes, size);
}

static void see_floats(const char *what, const void *floats, size_t bytes)
{
    require_finite(what, floats, bytes);
    see(floats, bytes);
}

/* Good until the next call. */
static void *scratch(size_t bytes)
{
    static void *block;
    static size_t capacity;
    if (bytes >= capacity) {
        free(block);
        block = malloc(capacity = 2 * bytes + 1);
    }
    return block;
}

#define SEE_ARRAY(get, handle, count, type)                                                        \
    do {                                                                                           \
        void *values = scratch((count) * sizeof(type));                                            \
        READ(get(handle, values, count));                                                          \
        see_floats(#get, values, (count) * sizeof(type));                                          \
    } while (0)

/* Declares `name`. */
#define SEE_STRUCT(kind, name, handle)                                                             \
    ffx_##kind##_##name name;                                                                      \
    READ(ffx_##kind##_get_##name(handle, &(name), sizeof(name)));                                  \
    see(&(name), sizeof(name))

#define SEE_ATTRIBUTES(kind, handle, count)                                                        \
    for (size_t a = 0; ffx_##kind##_attribute_name(handle, a); a++) {                              \
        const char *name = ffx_##kind##_attribute_name(handle, a);                                 \
        int32_t components;                                                                        \
        READ(ffx_##kind##_get_attribute_components(handle, name, &components));                    \
        const size_t length = (count) * (size_t)components;                                        \
        float *values = scratch(length * sizeof *values);                                          \
        READ(ffx_##kind##_get_attribute(handle, name, values, length));                            \
        see(name, strlen(name));                                                                   \
        see_floats(name, values, length * sizeof *values);                                         \
    }

static void see_mesh(const ffx_mesh *mesh)
{
    const size_t count = ffx_mesh_vertex_count(mesh), corners = 3 * ffx_mesh_triangle_count(mesh);
    SEE_ARRAY(ffx_mesh_get_vertices, mesh, count, ffx_vec3);
    SEE_ARRAY(ffx_mesh_get_normals, mesh, count, ffx_vec3);
    SEE_ARRAY(ffx_mesh_get_velocities, mesh, count, ffx_vec3);
    SEE_ATTRIBUTES(mesh, mesh, count)
    uint32_t *corner = scratch(corners * sizeof *corner);
    READ(ffx_mesh_get_triangles(mesh, (ffx_triangle *)corner, corners / 3));
    for (size_t i = 0; i < corners; i++)
        if (corner[i] >= count)
            broken("a triangle has vertex %u of %zu", corner[i], count);
    see(corner, corners * sizeof *corner);
}

static void see_shape(const ffx_shape *shape)
{
    struct {
        ffx_vec3 position, linear, angular, center;
        ffx_quat rotation;
        float friction, mass, inertia[9];
    } s;
    READ(ffx_shape_get_pose(shape, &s.position, &s.rotation));
    READ(ffx_shape_get_velocity(shape, &s.linear, &s.angular));
    READ(ffx_shape_get_friction(shape, &s.friction));
    READ(ffx_shape_get_mass(shape, &s.mass, &s.center, s.inertia));
    see_floats("a shape's pose, motion and mass", &s, sizeof s);
    const ffx_quat q = s.rotation;
    if (fabsf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) > 1e-5f)
        broken("the rotation (%g, %g, %g, %g) is not normalised", q.x, q.y, q.z, q.w);
    if (ffx_shape_vertex_count(shape) > 0)
        SEE_ARRAY(ffx_shape_get_vertices, shape, ffx_shape_vertex_count(shape), ffx_vec3);
}

static void see_ids(const ffx_particles *set, size_t count)
{
    const size_t length = 2 * count;
    uint64_t *ids = scratch(3 * count * sizeof *ids), *taken = ids + count;
    READ(ffx_particles_get_ids(set, ids, count));
    see(ids, count * sizeof *ids);
    memset(taken, 0, length * sizeof *taken);
    for (size_t i = 0; i < count; i++) {
        size_t at = hash_u64(ids[i]) % length;
        for (; taken[at]; at = (at + 1) % length)
            if (taken[at] == ids[i] + 1)
                broken("two particles have the id %ju", (uintmax_t)ids[i]);
        taken[at] = ids[i] + 1;
    }
}

static void see_particles(const ffx_particles *set)
{
    SEE_STRUCT(particles, config, set);
    ffx_particles_stats stats; /* Left out of the hash: a device rounds max_speed differently. */
    READ(ffx_particles_get_stats(set, &stats, sizeof stats));
    const size_t count = ffx_particles_count(set);
    if (stats.count != count)
        broken("the stats count %ju of %zu particles", (uintmax_t)stats.count, count);
    require_finite("max_speed", &stats.max_speed, sizeof stats.max_speed);
    SEE_ARRAY(ffx_particles_get_velocities, set, count, ffx_vec3);
    SEE_ARRAY(ffx_particles_get_positions, set, count, ffx_vec3);
    if (config.dimensions == 2 && (stats.bounds.lower.z != 0 || stats.bounds.upper.z != 0))
        broken("a 2D set reaches from z = %g to %g", stats.bounds.lower.z, stats.bounds.upper.z);
    SEE_ATTRIBUTES(particles, set, count)
    see_ids(set, count);
}

static void see_cloth(const ffx_cloth *cloth)
{
    SEE_STRUCT(cloth, config, cloth);
    const size_t count = ffx_cloth_vertex_count(cloth);
    ffx_cloth_stats stats;
    READ(ffx_cloth_get_stats(cloth, &stats, sizeof stats));
    require(isfinite(stats.max_strain) && isfinite(stats.max_speed));
    SEE_ARRAY(ffx_cloth_get_positions, cloth, count, ffx_vec3);
    SEE_ARRAY(ffx_cloth_get_velocities, cloth, count, ffx_vec3);
    SEE_ARRAY(ffx_cloth_get_forces, cloth, count, ffx_vec3);
    SEE_ARRAY(ffx_cloth_get_masses, cloth, count, float);
    SEE_ARRAY(ffx_cloth_get_pins, cloth, ffx_cloth_pin_count(cloth), uint32_t);
}

static void see_turbulence(const ffx_turbulence *turbulence)
{
    SEE_STRUCT(turbulence, config, turbulence);
    ffx_particles *points;
    READ(ffx_turbulence_get_points(turbulence, &points));
    see_particles(points);
    ffx_turbulence_stats stats;
    READ(ffx_turbulence_get_stats(turbulence, &stats, sizeof stats));
    require(stats.points == ffx_particles_count(points));
    require(isfinite(stats.speed + stats.damping + stats.max_height));
    ffx_particles_destroy(points);
}

static void see_preview(ffx_preview *preview)
{
    SEE_STRUCT(preview, config, preview);
    const size_t bytes = 4 * (size_t)config.width * (size_t)config.height;
    uint8_t *rgba = scratch(bytes);
    READ(ffx_preview_get_pixels(preview, rgba, bytes));
    for (size_t i = 3; i < bytes; i += 4)
        if (rgba[i] != 255)
            broken("pixel %zu has an alpha of %d", i / 4, rgba[i]);
    see(rgba, bytes);
}

#define SEE_SETTINGS(kind, handle)                                                                 \
    do {                                                                                           \
        SEE_STRUCT(kind, config, handle);                                                          \
    } while (0)

uint64_t observe(handle_kind kind, void *handle)
{
    seen = 0;
    switch (kind) {
    case MESH:
        see_mesh(handle);
        break;
    case SHAPE:
        see_shape(handle);
        break;
    case PARTICLES:
        see_particles(handle);
        break;
    case EMITTER:
        SEE_SETTINGS(emitter, handle);
        break;
    case FLIP:
        SEE_SETTINGS(flip, handle);
        break;
    case SPH:
        SEE_SETTINGS(sph, handle);
        break;
    case CLOTH:
        see_cloth(handle);
        break;
    case COUPLING:
        SEE_SETTINGS(coupling, handle);
        break;
    case TURBULENCE:
        see_turbulence(handle);
        break;
    case MESHER:
        SEE_SETTINGS(mesher, handle);
        break;
    case PREVIEW:
        see_preview(handle);
        break;
    default:
        break;
    }
    return seen;
}
