/* Drapes, a dress on a walker, capes, stacks of napkins and swinging sheets. */
#include "scenes/cloth/cloth_benchmarks.h"

#include "scenes/cloth/walker.h"
#include "scenes/families/lathe.h"

#include <stdlib.h>

enum {
    CAPE_COLUMNS = 16,
    SWING_SIDE = 64
};

/* Takes over `rest`, and destroys `mesh`. */
static ffx_cloth *add_cloth(cloth_scene *scene, plain_mesh rest, ffx_mesh *mesh, float air_density)
{
    ffx_cloth_config config;
    must(ffx_cloth_defaults(&config, sizeof config));
    config.air_density = air_density;
    ffx_cloth *cloth;
    must(ffx_cloth_create(scene->context, mesh, &config, &cloth));
    ffx_mesh_destroy(mesh);
    scene->rest[scene->cloth_count] = rest;
    return scene->cloths[scene->cloth_count++] = cloth;
}

static ffx_cloth *add_sheet(cloth_scene *scene, panel_style style, ffx_vec3 origin, ffx_vec3 u,
                            ffx_vec3 v, uint32_t columns, uint32_t rows, float air_density)
{
    const plain_mesh rest = plain_panel(style, origin, u, v, columns, rows);
    ffx_mesh *mesh;
    if (style == PANEL_GRID)
        must(ffx_mesh_create_grid(scene->context, origin, u, v, columns, rows, &mesh));
    else
        mesh = plain_to_mesh(scene->context, &rest);
    return add_cloth(scene, rest, mesh, air_density);
}

static ffx_shape **new_collider(cloth_scene *scene)
{
    return &scene->colliders[scene->collider_count++];
}

static void add_floor(cloth_scene *scene, float height)
{
    must(ffx_shape_create_half_space(scene->context, v3(0, height, 0), v3(0, 1, 0),
                                     new_collider(scene)));
}

/* The scene of tests/bench/peers/drape.py. */
static void create_drape(cloth_scene *scene, int side)
{
    add_sheet(scene, PANEL_GRID, v3(-0.5f, 0.6f, -0.5f), v3(1, 0, 0), v3(0, 0, 1), side, side, 0);
    must(ffx_shape_create_sphere(scene->context, v3(0, 0.25f, 0), 0.2f, new_collider(scene)));
    add_floor(scene, 0);
}

static void create_folds(cloth_scene *scene, int side)
{
    add_sheet(scene, PANEL_GRID, v3(-0.5f, 0.25f, -0.03f), v3(1, 0, 0.02f), v3(0, 0.995f, 0.1f),
              side, side, 0);
    must(ffx_shape_create_sphere(scene->context, v3_all(0), 0.2f, new_collider(scene)));
    add_floor(scene, -0.2f);
}

static void create_garment(cloth_scene *scene, int variant)
{
    (void)variant;
    const plain_mesh dress = walker_dress();
    add_cloth(scene, dress, plain_to_mesh(scene->context, &dress), 0);
    scene->body = walker_body();
    scene->body_pose = calloc(scene->body.vertex_count, sizeof *scene->body_pose);
    ffx_mesh *mesh = plain_to_mesh(scene->context, &scene->body);
    must(ffx_shape_create_mesh(scene->context, mesh, NULL, new_collider(scene)));
    ffx_mesh_destroy(mesh);
}

static void walk(cloth_scene *scene, int frame)
{
    (void)frame;
    must(ffx_shape_set_vertices(scene->colliders[0], scene->body_pose, scene->body.vertex_count));
}

static void pin_collar(cloth_scene *scene, ffx_quat turn, ffx_vec3 shift)
{
    uint32_t pins[CAPE_COLUMNS];
    ffx_vec3 targets[CAPE_COLUMNS];
    for (uint32_t i = 0; i < CAPE_COLUMNS; i++) {
        pins[i] = i;
        targets[i] = v3_add(quat_rotate(turn, scene->rest[0].vertices[i]), shift);
    }
    if (ffx_cloth_pin_count(scene->cloths[0]) == 0)
        must(ffx_cloth_pin(scene->cloths[0], pins, CAPE_COLUMNS));
    must(ffx_cloth_move_pins(scene->cloths[0], pins, targets, CAPE_COLUMNS, CLOTH_FRAME));
}

static void create_cape(cloth_scene *scene, int has_wearer)
{
    add_sheet(scene, PANEL_GRID, v3(-0.25f, 1.5f, -0.22f), v3(0.5f, 0, 0), v3(0, -1.1f, -0.1f),
              CAPE_COLUMNS, 24, 1.2f);
    if (!has_wearer)
        return;
    must(ffx_shape_create_capsule(scene->context, v3(0, 0.95f, 0), v3(0, 1.45f, 0), 0.17f,
                                  new_collider(scene)));
    for (int side = -1; side <= 1; side += 2)
        must(ffx_shape_create_capsule(scene->context, v3(0.27f * (float)side, 0.85f, 0),
                                      v3(0.27f * (float)side, 1.4f, 0), 0.05f,
                                      new_collider(scene)));
}

static void jump(cloth_scene *scene, int frame)
{
    pin_collar(scene, (ffx_quat){0, 0, 0, 1}, v3(frame < CALM_FRAMES ? 0 : 5, 0, 0));
}

static void turn_about(cloth_scene *scene, int frame)
{
    const ffx_quat turn = quat_about(v3(0, 1, 0), frame < CALM_FRAMES ? 0 : 178 * DEGREE);
    for (size_t i = 0; i < scene->collider_count; i++)
        must(ffx_shape_set_pose(scene->colliders[i], v3_all(0), turn));
    pin_collar(scene, turn, v3_all(0));
}

static void create_stack(cloth_scene *scene, int napkins)
{
    ffx_context *context = scene->context;
    CREATE(coupling, scene->coupling, (void)config);
    for (int k = 0; k < napkins; k++) {
        const ffx_vec3 corner = {0.003f * (float)k, 0.0021f * (float)(k + 1), 0.002f * (float)k};
        must(ffx_coupling_add_cloth(
            scene->coupling,
            add_sheet(scene, PANEL_GRID, corner, v3(0.4f, 0, 0), v3(0, 0, 0.4f), 16, 16, 0)));
    }
    add_floor(scene, 0);
}

static void create_swing(cloth_scene *scene, int style)
{
    ffx_cloth *cloth = add_sheet(scene, (panel_style)style, v3_all(0), v3(1, 0, 0), v3(0, 0, 1),
                                 SWING_SIDE, SWING_SIDE, 0);
    must(ffx_cloth_pin(cloth, (uint32_t[]){0, SWING_SIDE - 1}, 2));
}

const cloth_benchmark cloth_benchmarks[] = {
    {"drape", "64 x 64, dropped flat on a sphere and a floor", create_drape, NULL, 64, 120, false},
    {"folds", "40 x 40, dropped on edge on a sphere and a floor", create_folds, NULL, 40, 90,
     false},
    {"garment", "a dress on a body that walks", create_garment, walk, 0, 120, false},
    {"cape-jump", "its pins go 5 m in one frame", create_cape, jump, 0, 130, true},
    {"cape-turn", "its wearer turns about in one frame", create_cape, turn_about, 1, 130, true},
    {"stack-01", "1 napkin of 16 x 16 on a floor", create_stack, NULL, 1, 15, false},
    {"stack-02", "2 napkins", create_stack, NULL, 2, 15, false},
    {"stack-05", "5 napkins", create_stack, NULL, 5, 15, false},
    {"stack-10", "10 napkins", create_stack, NULL, 10, 15, false},
    {"stack-20", "20 napkins", create_stack, NULL, 20, 15, false},
    {"swing-grid", "64 x 64, from two corners", create_swing, NULL, PANEL_GRID, 90, false},
    {"swing-split", "64 x 64 in split quads", create_swing, NULL, PANEL_SPLIT_QUADS, 90, false},
    {"swing-irregular", "as many, in irregular triangles", create_swing, NULL, PANEL_IRREGULAR, 90,
     false},
    {0},
};

cloth_scene cloth_scene_create(ffx_context *context, const cloth_benchmark *benchmark)
{
    cloth_scene scene = {.context = context};
    benchmark->create(&scene, benchmark->variant);
    for (size_t i = 0; i < scene.cloth_count; i++)
        for (size_t k = 0; k < scene.collider_count; k++)
            must(ffx_cloth_add_collider(scene.cloths[i], scene.colliders[k]));
    return scene;
}

void cloth_scene_prepare(cloth_scene *scene, int frame)
{
    if (scene->body_pose)
        walker_pose(&scene->body, frame * CLOTH_FRAME, scene->body_pose);
}

void cloth_scene_step(cloth_scene *scene, const cloth_benchmark *benchmark, int frame)
{
    if (benchmark->animate)
        benchmark->animate(scene, frame);
    must(scene->coupling ? ffx_coupling_step_cloth(scene->coupling, CLOTH_FRAME)
                         : ffx_cloth_step(scene->cloths[0], CLOTH_FRAME));
}

void cloth_scene_destroy(cloth_scene *scene)
{
    ffx_coupling_destroy(scene->coupling);
    for (size_t i = 0; i < scene->cloth_count; i++) {
        ffx_cloth_destroy(scene->cloths[i]);
        plain_free(&scene->rest[i]);
    }
    for (size_t i = 0; i < scene->collider_count; i++)
        ffx_shape_destroy(scene->colliders[i]);
    plain_free(&scene->body);
    free(scene->body_pose);
}
