/* Meshes liquids for the tests, and measures the meshes. */
#include "scenes/surface/surfaces.h"

#include <stdlib.h>

static void *zeros(size_t count, size_t size)
{
    void *array = calloc(count + 1, size);
    if (!array)
        abort();
    return array;
}

static float spacing_of(const ffx_particles *water)
{
    ffx_particles_config config;
    must(ffx_particles_get_config(water, &config, sizeof config));
    return config.spacing;
}

ffx_mesher_config mesher_config_in(ffx_box domain)
{
    ffx_mesher_config config;
    must(ffx_mesher_defaults(&config, sizeof config));
    config.domain = domain;
    return config;
}

ffx_mesher *mesher_from(ffx_context *context, ffx_mesher_config config)
{
    ffx_mesher *mesher;
    must(ffx_mesher_create(context, &config, &mesher));
    return mesher;
}

plain_mesh surface_copy(const ffx_mesh *mesh)
{
    const size_t vertices = ffx_mesh_vertex_count(mesh), triangles = ffx_mesh_triangle_count(mesh);
    const plain_mesh copy = {
        .vertex_count = vertices,
        .triangle_count = triangles,
        .vertices = zeros(vertices, sizeof(ffx_vec3)),
        .normals = zeros(vertices, sizeof(ffx_vec3)),
        .velocities = zeros(vertices, sizeof(ffx_vec3)),
        .triangles = zeros(triangles, sizeof(ffx_triangle)),
    };
    must(ffx_mesh_get_vertices(mesh, copy.vertices, vertices));
    must(ffx_mesh_get_normals(mesh, copy.normals, vertices));
    must(ffx_mesh_get_velocities(mesh, copy.velocities, vertices));
    must(ffx_mesh_get_triangles(mesh, copy.triangles, triangles));
    return copy;
}

plain_mesh mesher_run(ffx_mesher *mesher, const ffx_particles *water, const ffx_turbulence *waves)
{
    ffx_mesh *mesh;
    must(ffx_mesher_build(mesher, water, waves, &mesh));
    const plain_mesh copy = surface_copy(mesh);
    ffx_mesh_destroy(mesh);
    return copy;
}

plain_mesh surface_of(ffx_context *context, ffx_mesher_config config, const ffx_particles *water)
{
    ffx_mesher *mesher = mesher_from(context, config);
    const plain_mesh mesh = mesher_run(mesher, water, NULL);
    ffx_mesher_destroy(mesher);
    return mesh;
}

void surface_free(plain_mesh *mesh)
{
    free(mesh->vertices);
    free(mesh->normals);
    free(mesh->velocities);
    free(mesh->triangles);
}

/* A triangle as one of its vertices sees it: the far edge. The wedges of a vertex form a list. */
typedef struct wedge {
    uint32_t from, to;
    size_t next; /* 0 ends the list. */
} wedge;

/* True if the wedges make a single ring, in which each spoke is left once and entered once. */
static bool make_one_ring(const wedge *wedges, size_t first)
{
    size_t count = 0;
    for (size_t k = first; k; k = wedges[k].next)
        count++;
    size_t at = first;
    for (size_t step = 1; step <= count; step++) {
        size_t following = 0, matches = 0;
        for (size_t k = first; k; k = wedges[k].next) {
            if (wedges[k].from == wedges[at].to) {
                following = k;
                matches++;
            }
        }
        at = following;
        if (matches != 1 || (at == first) != (step == count))
            return false;
    }
    return count >= 3;
}

static bool is_manifold(const plain_mesh *mesh)
{
    wedge *wedges = zeros(3 * mesh->triangle_count, sizeof *wedges);
    size_t *first = zeros(mesh->vertex_count, sizeof *first);
    for (size_t i = 0, count = 0; i < mesh->triangle_count; i++) {
        const uint32_t of[3] = {mesh->triangles[i].a, mesh->triangles[i].b, mesh->triangles[i].c};
        for (int k = 0; k < 3; k++) {
            wedges[++count] = (wedge){of[(k + 1) % 3], of[(k + 2) % 3], first[of[k]]};
            first[of[k]] = count;
        }
    }
    bool manifold = true;
    for (size_t i = 0; i < mesh->vertex_count && manifold; i++)
        manifold = make_one_ring(wedges, first[i]);
    free(wedges);
    free(first);
    return manifold;
}

const char *surface_flaw(const plain_mesh *mesh)
{
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const ffx_triangle t = mesh->triangles[i];
        if (max_z(t.a, max_z(t.b, t.c)) >= mesh->vertex_count)
            return "an index is out of range";
        if (t.a == t.b || t.b == t.c || t.c == t.a)
            return "a triangle has a vertex twice";
    }
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (!v3_is_finite(mesh->vertices[i]) || !v3_is_finite(mesh->velocities[i]))
            return "a vertex or its velocity is not finite";
        if (!(fabsf(v3_length(mesh->normals[i]) - 1) < 1e-4f))
            return "a normal is no unit vector";
    }
    return is_manifold(mesh) ? NULL : "the triangles round a vertex are not one closed fan";
}

long surface_euler(const plain_mesh *mesh)
{
    return (long)mesh->vertex_count - (long)mesh->triangle_count / 2;
}

static ffx_vec3 twice_the_area(const plain_mesh *mesh, ffx_triangle t)
{
    const ffx_vec3 *at = mesh->vertices;
    return v3_cross(v3_sub(at[t.b], at[t.a]), v3_sub(at[t.c], at[t.a]));
}

double surface_volume(const plain_mesh *mesh)
{
    double sum = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const ffx_triangle t = mesh->triangles[i];
        sum += v3_dot(v3_sub(mesh->vertices[t.a], mesh->vertices[0]), twice_the_area(mesh, t));
    }
    return sum / 6;
}

double surface_area(const plain_mesh *mesh)
{
    double sum = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        sum += v3_length(twice_the_area(mesh, mesh->triangles[i]));
    return sum / 2;
}

double surface_fullness(const plain_mesh *mesh, const ffx_particles *water)
{
    return surface_volume(mesh) / ((double)ffx_particles_count(water) * pow(spacing_of(water), 3));
}

uint64_t surface_hash(const plain_mesh *mesh)
{
    const size_t size = mesh->vertex_count * sizeof(ffx_vec3);
    uint64_t hash = scene_hash(0, mesh->triangles, mesh->triangle_count * sizeof(ffx_triangle));
    hash = scene_hash(hash, mesh->vertices, size);
    return scene_hash(scene_hash(hash, mesh->normals, size), mesh->velocities, size);
}

surface_top surface_measure_top(const plain_mesh *mesh)
{
    surface_top top = {.lowest = INFINITY, .highest = -INFINITY};
    double count = 0, squares = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (mesh->normals[i].y < 0.75f)
            continue;
        const double y = mesh->vertices[i].y, angle = acos(fmin(mesh->normals[i].y, 1));
        count++;
        top.height += y;
        squares += y * y;
        top.tilt += angle * angle;
        top.lowest = fmin(top.lowest, y);
        top.highest = fmax(top.highest, y);
    }
    top.height /= count;
    top.roughness = sqrt(fmax(squares / count - top.height * top.height, 0));
    top.tilt = sqrt(top.tilt / count) * 180 / FFX_PI;
    return top;
}

/* In the unit cube. */
static ffx_vec3 random_point(uint64_t seed)
{
    return v3(hash_unit(3 * seed), hash_unit(3 * seed + 1), hash_unit(3 * seed + 2));
}

void liquid_add_lattice(ffx_particles *water, ffx_vec3 corner, const int counts[3], float jitter,
                        uint64_t seed)
{
    ffx_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    if (seed) {
        axes[0] = v3_unit(v3_sub(random_point(~seed), v3_all(0.5f)));
        axes[1] = v3_unit(v3_cross(axes[0], v3_sub(random_point(seed), v3_all(0.5f))));
        axes[2] = v3_cross(axes[0], axes[1]);
    }
    const float spacing = spacing_of(water);
    const int count = counts[0] * counts[1] * counts[2];
    ffx_vec3 *points = zeros((size_t)count, sizeof *points);
    for (int i = 0; i < count; i++) {
        const ffx_vec3 shift = random_point(hash_u64(seed) + (uint64_t)i);
        ffx_vec3 offset = v3_all(0);
        for (int axis = 0, rest = i; axis < 3; rest /= counts[axis++]) {
            const float along = (float)(rest % counts[axis]) + 0.5f;
            offset =
                v3_add_scaled(offset, axes[axis], along + jitter * (v3_get(shift, axis) - 0.5f));
        }
        points[i] = v3_add_scaled(corner, offset, spacing);
    }
    must(ffx_particles_add(water, points, NULL, NULL, (size_t)count));
    free(points);
}

void liquid_add_cloud(ffx_particles *water, ffx_box box, size_t count, uint64_t seed)
{
    const ffx_vec3 size = v3_sub(box.upper, box.lower);
    ffx_vec3 *points = zeros(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        const ffx_vec3 unit = random_point(hash_u64(seed) + i);
        points[i] = v3_add(box.lower, v3(unit.x * size.x, unit.y * size.y, unit.z * size.z));
    }
    must(ffx_particles_add(water, points, NULL, NULL, count));
    free(points);
}
