/* Runs small scenes on the CPU and on a device, and compares them. */
#include "scenes/sph/agreement.h"

#include <stdlib.h>

#define SPACING 0.02f
#define DURATION 0.002

enum {
    SIDE = 9 /* Of the cloth, in vertices. */
};

const agreement_case agreement_cases[AGREEMENT_CASES] = {
    {"dfsph", FFX_SPH_DFSPH, .dimensions = 3},
    {"wcsph", FFX_SPH_WCSPH, .dimensions = 3},
    {"muller", FFX_SPH_MULLER, .dimensions = 3},
    {"dfsph in 2D", FFX_SPH_DFSPH, .dimensions = 2},
    {"wcsph in 2D", FFX_SPH_WCSPH, .dimensions = 2},
    {"dfsph, a little viscous", FFX_SPH_DFSPH, .dimensions = 3, .viscosity = 1e-3f},
    {"dfsph, thick", FFX_SPH_DFSPH, .dimensions = 3, .viscosity = 1},
    {"dfsph with tension", FFX_SPH_DFSPH, .dimensions = 3, .surface_tension = 1},
    {"dfsph on a ball", FFX_SPH_DFSPH, .dimensions = 3, .collider = true},
    {"wcsph on a ball", FFX_SPH_WCSPH, .dimensions = 3, .collider = true},
    {"dfsph on cloth", FFX_SPH_DFSPH, .dimensions = 3, .cloth = true},
    {"dfsph on cloth, ccd", FFX_SPH_DFSPH, .dimensions = 3, .cloth = true, .ccd = true},
    {"wcsph on cloth", FFX_SPH_WCSPH, .dimensions = 3, .cloth = true},
    {"muller on cloth", FFX_SPH_MULLER, .dimensions = 3, .cloth = true},
};

static void add_cloth(const agreement_case *which, ffx_context *context, sph_scene *scene)
{
    sph_scene_add_cloth(context, scene,
                        sph_sheet_create(context, NULL, v3(0.01f, 0, 0.01f), 0.2f, SIDE, true));
    ffx_coupling_config config;
    must(ffx_coupling_get_config(scene->coupling, &config, sizeof config));
    config.method = which->ccd ? FFX_COUPLING_CCD : FFX_COUPLING_SAMPLES;
    must(ffx_coupling_set_config(scene->coupling, &config));
}

/* Particles by id, and then the cloth's vertices. */
typedef struct outcome {
    size_t count;
    ffx_vec3 *position, *velocity;
} outcome;

static outcome outcome_of(const sph_scene *scene)
{
    const size_t particles = ffx_particles_count(scene->water);
    const size_t vertices = scene->cloth ? SIDE * SIDE : 0, count = particles + vertices;
    const outcome end = {count, calloc(count, sizeof(ffx_vec3)), calloc(count, sizeof(ffx_vec3))};
    ffx_vec3 *position = scene_positions(scene->water), *velocity = scene_velocities(scene->water);
    uint64_t *ids = scene_ids(scene->water);
    for (size_t i = 0; i < particles; i++) {
        end.position[ids[i]] = position[i];
        end.velocity[ids[i]] = velocity[i];
    }
    if (scene->cloth) {
        must(ffx_cloth_get_positions(scene->cloth, end.position + particles, vertices));
        must(ffx_cloth_get_velocities(scene->cloth, end.velocity + particles, vertices));
    }
    free(position);
    free(velocity);
    free(ids);
    return end;
}

static outcome run(const agreement_case *which, ffx_context *context)
{
    ffx_sph_config config = sph_tank_config(v3_all(0.4f));
    config.domain.lower.y = which->cloth ? -0.1f : 0;
    config.method = which->method;
    config.viscosity = which->viscosity;
    config.surface_tension = which->surface_tension;
    config.wall_friction = 0.5f;
    config.max_substep = DURATION / 2;
    sph_scene scene = sph_scene_create(context, &config, SPACING, which->dimensions, v3_all(0.16f));
    sph_scene_stir(&scene, SPACING, v3_all(-0.3f), 0.2f); /* It runs into its corner. */
    if (which->cloth)
        add_cloth(which, context, &scene);
    if (which->collider) {
        ffx_shape *ball;
        must(ffx_shape_create_sphere(context, v3(0.21f, 0.07f, 0.07f), 0.05f, &ball));
        must(ffx_shape_set_velocity(ball, v3(-1, 0, 0), v3(0, 0, 1)));
        must(ffx_sph_add_collider(scene.sph, ball));
        ffx_shape_destroy(ball);
    }
    must(scene.coupling ? ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, DURATION)
                        : ffx_sph_step(scene.sph, scene.water, DURATION));
    const outcome end = outcome_of(&scene);
    sph_scene_destroy(&scene);
    return end;
}

static uint64_t hash_of(outcome end)
{
    const size_t bytes = end.count * sizeof(ffx_vec3);
    return scene_hash(scene_hash(0, end.position, bytes), end.velocity, bytes);
}

/* Unlike fmax, it keeps a NaN. */
static double worse(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

agreement agreement_measure(const agreement_case *which, ffx_context *cpu, ffx_context *device)
{
    const outcome ends[] = {run(which, cpu), run(which, device), run(which, device)};
    agreement found = {.repeats = hash_of(ends[1]) == hash_of(ends[2])};
    double speed = 0;
    for (size_t i = 0; i < ends[0].count; i++) {
        found.position =
            worse(found.position, v3_distance(ends[0].position[i], ends[1].position[i]));
        found.velocity =
            worse(found.velocity, v3_distance(ends[0].velocity[i], ends[1].velocity[i]));
        speed = fmax(speed, v3_length(ends[0].velocity[i]));
    }
    found.position /= SPACING;
    found.velocity /= speed;
    for (size_t k = 0; k < 3; k++) {
        free(ends[k].position);
        free(ends[k].velocity);
    }
    return found;
}
