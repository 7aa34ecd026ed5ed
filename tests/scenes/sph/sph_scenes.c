/* Builds and runs scenes of SPH liquid, alone and with cloth. */
#include "scenes/sph/sph_scenes.h"

#include "scenes/cloth/wet_cloth.h"

#include <stdlib.h>

ffx_sph_config sph_tank_config(ffx_vec3 size)
{
    ffx_sph_config config;
    must(ffx_sph_defaults(&config, sizeof config));
    config.domain.upper = size;
    return config;
}

sph_scene sph_scene_create(ffx_context *context, const ffx_sph_config *config, float spacing,
                           int dimensions, ffx_vec3 block)
{
    sph_scene scene = {.water = scene_water(context, spacing, dimensions)};
    if (block.x > 0)
        scene_fill_box(context, scene.water, v3_all(0), block);
    must(ffx_sph_create(context, config, &scene.sph));
    return scene;
}

static ffx_vec3 noise(uint64_t seed)
{
    return v3_sub(v3(hash_unit(3 * seed), hash_unit(3 * seed + 1), hash_unit(3 * seed + 2)),
                  v3_all(0.5f));
}

void sph_scene_stir(sph_scene *scene, float spacing, ffx_vec3 mean, float variation)
{
    const size_t count = ffx_particles_count(scene->water);
    ffx_vec3 *position = scene_positions(scene->water), *velocity = scene_velocities(scene->water);
    for (size_t i = 0; i < count; i++) {
        position[i] = v3_add_scaled(position[i], noise(i), 0.1f * spacing);
        velocity[i] = v3_add_scaled(mean, noise(count + i), variation);
    }
    must(ffx_particles_set_positions(scene->water, position, count));
    must(ffx_particles_set_velocities(scene->water, velocity, count));
    free(position);
    free(velocity);
}

ffx_cloth *sph_sheet_create(ffx_context *context, const ffx_cloth_config *config, ffx_vec3 origin,
                            float width, uint32_t side, bool pin_border)
{
    ffx_mesh *mesh;
    must(
        ffx_mesh_create_grid(context, origin, v3(width, 0, 0), v3(0, 0, width), side, side, &mesh));
    ffx_cloth_config defaults;
    must(ffx_cloth_defaults(&defaults, sizeof defaults));
    ffx_cloth *cloth;
    must(ffx_cloth_create(context, mesh, config ? config : &defaults, &cloth));
    ffx_mesh_destroy(mesh);
    for (uint32_t k = 0; pin_border && k < side; k++) {
        const uint32_t border[] = {k, (side - 1) * side + k, k * side, k * side + side - 1};
        must(ffx_cloth_pin(cloth, border, 4));
    }
    return cloth;
}

void sph_scene_add_cloth(ffx_context *context, sph_scene *scene, ffx_cloth *cloth)
{
    if (!scene->coupling) {
        ffx_coupling_config config;
        must(ffx_coupling_defaults(&config, sizeof config));
        must(ffx_coupling_create(context, &config, &scene->coupling));
        scene->cloth = cloth;
    }
    must(ffx_coupling_add_cloth(scene->coupling, cloth));
}

void sph_scene_add_jet(ffx_context *context, sph_scene *scene, ffx_vec3 position, ffx_vec3 velocity,
                       float radius)
{
    const ffx_emitter_config config = {sizeof config, position, velocity, radius};
    must(ffx_emitter_create(context, &config, &scene->emitter));
}

void sph_scene_stop_jet(sph_scene *scene)
{
    ffx_emitter_destroy(scene->emitter);
    scene->emitter = NULL;
}

size_t sph_scene_count_under(const sph_scene *scene, const ffx_cloth *cloth)
{
    ffx_mesh *mesh;
    must(ffx_cloth_get_mesh(cloth, &mesh));
    ffx_vec3 *position = scene_positions(scene->water);
    size_t count = 0;
    for (size_t i = 0; i < ffx_particles_count(scene->water); i++)
        count += wet_layers_above(mesh, position[i]) % 2;
    free(position);
    ffx_mesh_destroy(mesh);
    return count;
}

void sph_scene_run(sph_scene *scene, int frames)
{
    for (int frame = 0; frame < frames; frame++) {
        if (scene->emitter)
            must(ffx_emitter_step(scene->emitter, scene->water, SPH_FRAME));
        must(scene->coupling
                 ? ffx_coupling_step_sph(scene->coupling, scene->sph, scene->water, SPH_FRAME)
                 : ffx_sph_step(scene->sph, scene->water, SPH_FRAME));
    }
}

void sph_scene_destroy(sph_scene *scene)
{
    ffx_particles_destroy(scene->water);
    ffx_sph_destroy(scene->sph);
    ffx_emitter_destroy(scene->emitter);
    ffx_cloth_destroy(scene->cloth);
    ffx_coupling_destroy(scene->coupling);
}

sph_scene *sph_scene_keep(sph_scene scene)
{
    sph_scene *kept = malloc(sizeof *kept);
    if (!kept)
        abort();
    *kept = scene;
    return kept;
}

void sph_scene_step(void *scene)
{
    sph_scene_run(scene, 1);
}

size_t sph_scene_count(const void *scene)
{
    return ffx_particles_count(((const sph_scene *)scene)->water);
}

void sph_scene_free(void *scene)
{
    sph_scene_destroy(scene);
    free(scene);
}
