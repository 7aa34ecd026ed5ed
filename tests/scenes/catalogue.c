#include "scenes/catalogue.h"

#include "scenes/cloth/cloth_drapes.h"
#include "scenes/cloth/cloth_sheets.h"
#include "scenes/liquid/flip_tank.h"
#include "scenes/shots.h"
#include "scenes/sph/obstacle_course.h"
#include "scenes/tour.h"

#include <stdlib.h>

#define FRAME (1.0 / 60)

static const shot_plan plans[] = {
    {"", SHOT_FLIP, FFX_TRANSFER_FLIP, .solids = true, .waves = true},
    {"", SHOT_FLIP, FFX_TRANSFER_APIC, .thick = true, .solids = true},
    {"", SHOT_FLIP, FFX_TRANSFER_PIC, .flat = true, .solids = true},
    {"", SHOT_FLIP, FFX_TRANSFER_FLIP, .solids = true, .cloths = 2},
    {"", SHOT_SPH, FFX_SPH_DFSPH, .thick = true, .solids = true},
    {"", SHOT_SPH, FFX_SPH_WCSPH, .solids = true},
    {"", SHOT_SPH, FFX_SPH_MULLER, .thick = true, .flat = true, .solids = true},
    {"", SHOT_SPH, FFX_SPH_DFSPH, .solids = true, .cloths = 2},
    {"", SHOT_SPH, FFX_SPH_WCSPH, .cloths = 1, .coupling = FFX_COUPLING_CCD},
    {"", SHOT_DRY, .solids = true, .cloths = 2},
};

static uint64_t run_shot(ffx_context *context, int plan)
{
    shot scene = shot_begin(context, plans[plan]);
    for (int beat = 0; beat < 12; beat++)
        shot_play(&scene, beat);
    const shot_save save = shot_saved(&scene);
    const uint64_t hash = scene_hash(shot_hash(&scene), save.bytes, save.size);
    free(save.bytes);
    shot_free(&scene);
    return hash;
}

static uint64_t run_tour(ffx_context *context, int unused)
{
    (void)unused;
    return tour_run(context);
}

static uint64_t hash_cloth(uint64_t hash, const ffx_cloth *cloth)
{
    ffx_vec3 *positions = sheet_positions(cloth);
    hash = scene_hash(hash, positions, ffx_cloth_vertex_count(cloth) * sizeof *positions);
    free(positions);
    return hash;
}

static ffx_shape *floating_obstacle(ffx_context *context, obstacle_kind kind, ffx_vec3 position)
{
    ffx_shape *obstacle = obstacle_create(context, kind);
    must(ffx_shape_set_pose(obstacle, position, (ffx_quat){0.1f, 0.2f, 0.3f, 0.9f}));
    must(ffx_shape_set_velocity(obstacle, v3(-0.5f, 0, 0), v3(0, 1, 2)));
    if (kind == OBSTACLE_BOX)
        must(ffx_shape_set_mass(obstacle, 0.5f, v3_all(0), NULL));
    return obstacle;
}

/* A FLIP dam break onto one collider of each kind, which is then meshed with turbulence. */
static uint64_t run_flip_dam(ffx_context *context, int transfer)
{
    ffx_flip_config settings = flip_tank_config(v3(0.9f, 0.6f, 0.4f));
    settings.transfer = transfer;
    liquid_tank tank = flip_tank_create(context, &settings, 0.0125f, 3);
    scene_fill_box(context, tank.water, v3_all(0), v3(0.4f, 0.3f, 0.4f));
    for (obstacle_kind kind = 0; kind < OBSTACLE_KINDS; kind++) {
        const ffx_vec3 position = v3(0.44f, 0.06f + 0.08f * (float)(kind % 3), 0.05f * (float)kind);
        if (kind != OBSTACLE_HALF_SPACE)
            tank_adopt(&tank, floating_obstacle(context, kind, position));
    }
    ffx_turbulence *waves;
    ffx_mesher *mesher;
    CREATE(turbulence, waves, config.domain = settings.domain, config.detail = 2);
    CREATE(mesher, mesher, config.domain = settings.domain);
    for (int frame = 0; frame < 8; frame++) {
        tank_step(&tank, FRAME);
        if (frame > 4)
            must(ffx_turbulence_step(waves, tank.water, FRAME));
    }
    ffx_mesh *mesh;
    must(ffx_mesher_build(mesher, tank.water, waves, &mesh));
    const uint64_t hash = tour_hash_mesh(scene_hash_particles(tank.water), mesh);
    ffx_mesh_destroy(mesh);
    ffx_mesher_destroy(mesher);
    ffx_turbulence_destroy(waves);
    tank_destroy(&tank);
    return hash;
}

static uint64_t run_sph_obstacles(ffx_context *context, int method)
{
    uint64_t hash = 0;
    for (obstacle_kind kind = 0; kind < OBSTACLE_KINDS; kind++) {
        ffx_shape *obstacle = obstacle_create(context, kind);
        sph_scene scene = obstacle_course_create(context, method, 3, 0.16f, obstacle);
        obstacle_stretch(obstacle, kind, 1.1f);
        must(ffx_sph_step(scene.sph, scene.water, 0.01));
        hash = hash_u64(hash ^ scene_hash_particles(scene.water));
        sph_scene_destroy(&scene);
        ffx_shape_destroy(obstacle);
    }
    return hash;
}

/* With implicit viscosity, surface tension and a body that has mass. */
static uint64_t run_sph_honey(ffx_context *context, int method)
{
    ffx_sph_config config = sph_tank_config(v3_all(0.5f));
    config.method = method;
    config.viscosity = 0.05f;
    config.surface_tension = 0.5f;
    config.wall_friction = 0.5f;
    sph_scene scene = sph_scene_create(context, &config, 0.0125f, 3, v3(0.3f, 0.25f, 0.25f));
    ffx_shape *body = floating_obstacle(context, OBSTACLE_BOX, v3(0.33f, 0.1f, 0.1f));
    must(ffx_sph_add_collider(scene.sph, body));
    must(ffx_sph_step(scene.sph, scene.water, 0.004));
    const uint64_t hash = scene_hash_particles(scene.water);
    ffx_shape_destroy(body);
    sph_scene_destroy(&scene);
    return hash;
}

static uint64_t finish_cloth(ffx_cloth *cloth, int steps, double dt)
{
    for (int step = 0; step < steps; step++)
        must(ffx_cloth_step(cloth, dt));
    const uint64_t hash = hash_cloth(0, cloth);
    ffx_cloth_destroy(cloth);
    return hash;
}

static uint64_t run_flag(ffx_context *context, int kind)
{
    ffx_cloth_config config = sheet_defaults();
    config.wind = v3(2, 3, 1);
    config.air_density = 1.2f;
    ffx_cloth *cloth = sheet_create(context, kind, 80, &config);
    sheet_pin_corners(cloth, 80, 2);
    return finish_cloth(cloth, 2, FRAME);
}

static uint64_t run_drape(ffx_context *context, int side)
{
    const ffx_cloth_config config = sheet_defaults();
    return finish_cloth(drape_over_sphere(context, (size_t)side, &config), 30, FRAME);
}

static uint64_t run_pleats(ffx_context *context, int side)
{
    return finish_cloth(drape_pleats(context, (size_t)side), 2, 0.001);
}

/* Water that lies on a sheet with a pinned border. */
static uint64_t run_hammock(ffx_context *context, int solver)
{
    liquid_tank tank = tank_create(tank_setup_of(context, solver, 3),
                                   (ffx_box){v3(0, -0.3f, 0), v3(0.5f, 0.5f, 0.5f)});
    scene_fill_box(context, tank.water, v3(0.04f, 0.01f, 0.04f), v3(0.46f, 0.21f, 0.46f));
    const ffx_cloth_config fabric = sheet_defaults();
    ffx_cloth *sheet = sph_sheet_create(context, &fabric, v3_all(0), 0.5f, 32, true);
    CREATE(coupling, tank.coupling, config.friction = 0.2f);
    must(ffx_coupling_add_cloth(tank.coupling, sheet));
    for (int frame = 0; frame < 4; frame++)
        tank_step(&tank, FRAME);
    const uint64_t hash = hash_cloth(scene_hash_particles(tank.water), sheet);
    ffx_cloth_destroy(sheet);
    tank_destroy(&tank);
    return hash;
}

const catalogue_entry catalogue[] = {
    {"tour", run_tour, 0, true},
    {"flip shot, turbulence", run_shot, 0, false},
    {"flip shot, APIC", run_shot, 1, false},
    {"flip shot, PIC in 2D", run_shot, 2, false},
    {"flip shot, cloth", run_shot, 3, false},
    {"flip dam, mesher", run_flip_dam, FFX_TRANSFER_FLIP, false},
    {"flip dam, APIC, mesher", run_flip_dam, FFX_TRANSFER_APIC, false},
    {"flip hammock, cloth", run_hammock, TANK_FLIP, false},
    {"sph shot, viscous DFSPH", run_shot, 4, true},
    {"sph shot, WCSPH", run_shot, 5, true},
    {"sph shot, Muller in 2D", run_shot, 6, true},
    {"sph shot, cloth samples", run_shot, 7, true},
    {"sph shot, cloth CCD", run_shot, 8, true},
    {"sph obstacles", run_sph_obstacles, FFX_SPH_DFSPH, true},
    {"sph honey, DFSPH", run_sph_honey, FFX_SPH_DFSPH, true},
    {"sph honey, WCSPH", run_sph_honey, FFX_SPH_WCSPH, true},
    {"sph hammock, cloth", run_hammock, TANK_DFSPH, true},
    {"cloth shot", run_shot, 9, true},
    {"cloth flag, grid", run_flag, SHEET_GRID, true},
    {"cloth flag, triangles", run_flag, SHEET_IRREGULAR, true},
    {"cloth drape", run_drape, 24, true},
    {"cloth pleats", run_pleats, 16, true},
};

const size_t catalogue_count = sizeof catalogue / sizeof *catalogue;
