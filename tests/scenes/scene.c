#include "scenes/scene.h"

#include <stdio.h>
#include <stdlib.h>

void must(ffx_status status)
{
    if (status != FFX_OK) {
        fprintf(stderr, "%s\n", ffx_last_error());
        exit(EXIT_FAILURE);
    }
}

void scene_plot(const char *curve, double x, double y)
{
    if (getenv("FFX_TEST_CURVES"))
        printf("curve %s %.6g %.6g\n", curve, x, y);
}

ffx_particles *scene_water(ffx_context *context, float spacing, int dimensions)
{
    ffx_particles_config config;
    must(ffx_particles_defaults(&config, sizeof config));
    config.spacing = spacing;
    config.dimensions = dimensions;
    ffx_particles *water;
    must(ffx_particles_create(context, &config, &water));
    return water;
}

void scene_fill_box(ffx_context *context, ffx_particles *water, ffx_vec3 lower, ffx_vec3 upper)
{
    ffx_shape *box;
    must(ffx_shape_create_box(context, lower, upper, &box));
    must(ffx_particles_fill(water, box, v3_all(0)));
    ffx_shape_destroy(box);
}

static void *array_for(const ffx_particles *particles, size_t element_size)
{
    return calloc(ffx_particles_count(particles) + 1, element_size);
}

ffx_shape *scene_mesh_shape(ffx_context *context, ffx_mesh *mesh, bool shell, int resolution)
{
    ffx_shape_mesh_config config;
    must(ffx_shape_mesh_defaults(&config, sizeof config));
    config.shell = shell;
    config.resolution = shell ? config.resolution : resolution;
    ffx_shape *shape;
    must(ffx_shape_create_mesh(context, mesh, &config, &shape));
    ffx_mesh_destroy(mesh);
    return shape;
}

ffx_vec3 *scene_positions(const ffx_particles *particles)
{
    ffx_vec3 *positions = array_for(particles, sizeof *positions);
    must(ffx_particles_get_positions(particles, positions, ffx_particles_count(particles)));
    return positions;
}

ffx_vec3 *scene_velocities(const ffx_particles *particles)
{
    ffx_vec3 *velocities = array_for(particles, sizeof *velocities);
    must(ffx_particles_get_velocities(particles, velocities, ffx_particles_count(particles)));
    return velocities;
}

uint64_t *scene_ids(const ffx_particles *particles)
{
    uint64_t *ids = array_for(particles, sizeof *ids);
    must(ffx_particles_get_ids(particles, ids, ffx_particles_count(particles)));
    return ids;
}

float *scene_attribute(const ffx_particles *particles, const char *name)
{
    int32_t components;
    must(ffx_particles_get_attribute_components(particles, name, &components));
    float *values = array_for(particles, (size_t)components * sizeof *values);
    must(ffx_particles_get_attribute(particles, name, values,
                                     ffx_particles_count(particles) * (size_t)components));
    return values;
}

uint64_t scene_hash(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = hash_u64(hash ^ ((const uint8_t *)bytes)[i]);
    return hash;
}

uint64_t scene_hash_particles(const ffx_particles *particles)
{
    const size_t count = ffx_particles_count(particles);
    ffx_vec3 *positions = scene_positions(particles), *velocities = scene_velocities(particles);
    uint64_t *ids = scene_ids(particles);
    uint64_t hash = scene_hash(0, positions, count * sizeof *positions);
    hash = scene_hash(hash, velocities, count * sizeof *velocities);
    hash = scene_hash(hash, ids, count * sizeof *ids);
    free(positions);
    free(velocities);
    free(ids);
    return hash;
}
