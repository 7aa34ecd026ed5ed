#include "scenes/shots.h"

#include "storage/checksum.h"

#include <stdlib.h>
#include <string.h>

#define SPACING 0.02f
#define DT 0.008f

enum {
    SIDE = 5, /* Of a cloth, in vertices. */
    VERTICES = SHOT_VERTICES,
    TRIANGLES = 2 * (SIDE - 1) * (SIDE - 1),
};

static const ffx_box tank = {{0, 0, 0}, {0.25f, 0.3f, 0.125f}};
static const ffx_quat upright = {0, 0, 0, 1};
static const ffx_vec3 blob[] = {{0.125f, 0.03f, 0},     {0.065f, 0.03f, 0},
                                {0.095f, 0.06f, 0},     {0.095f, 0, 0},
                                {0.095f, 0.03f, 0.05f}, {0.095f, 0.03f, -0.05f}};
static const ffx_vec3 flap[] = {
    {0.14f, 0, -0.01f}, {0.14f, 0.12f, -0.01f}, {0.14f, 0, 0.09f}, {0.14f, 0.12f, 0.09f}};

/* Making */

static void make_shapes(ffx_context *context, ffx_shape **shapes)
{
    static const ffx_triangle faces[] = {{0, 2, 4}, {2, 1, 4}, {1, 3, 4}, {3, 0, 4},
                                         {2, 0, 5}, {1, 2, 5}, {3, 1, 5}, {0, 3, 5}};
    must(ffx_shape_create_box(context, v3(-0.03125f, 0, 0), v3(0, 0.125f, 0.125f),
                              &shapes[SHOT_PADDLE]));
    must(ffx_shape_create_sphere(context, v3_all(0), 0.025f, &shapes[SHOT_BALL]));
    ffx_mesh *mesh;
    must(ffx_mesh_create(context, blob, 6, faces, 8, &mesh));
    shapes[SHOT_BLOB] = scene_mesh_shape(context, mesh, false, 8);
    must(ffx_mesh_create(context, flap, 4, (ffx_triangle[]){{0, 1, 2}, {2, 1, 3}}, 2, &mesh));
    shapes[SHOT_FLAP] = scene_mesh_shape(context, mesh, true, 0);
    must(
        ffx_shape_create_half_space(context, v3(0.1875f, 0, 0), v3(-1, 0, 0), &shapes[SHOT_DRAIN]));
}

static void make_cloths(ffx_context *context, ffx_cloth **cloths)
{
    ffx_cloth_config config;
    must(ffx_cloth_defaults(&config, sizeof config));
    ffx_mesh *grid, *plain;
    must(ffx_mesh_create_grid(context, v3(0.03125f, 0.125f, 0.015625f), v3(0.15625f, 0, 0),
                              v3(0, 0, 0.078125f), SIDE, SIDE, &grid));
    must(ffx_cloth_create(context, grid, &config, &cloths[0]));
    ffx_vec3 vertices[VERTICES];
    ffx_triangle triangles[TRIANGLES];
    must(ffx_mesh_get_vertices(grid, vertices, VERTICES));
    must(ffx_mesh_get_triangles(grid, triangles, TRIANGLES));
    must(ffx_mesh_create(context, vertices, VERTICES, triangles, TRIANGLES, &plain));
    must(ffx_cloth_create(context, plain, &config, &cloths[1]));
    ffx_mesh_destroy(grid);
    ffx_mesh_destroy(plain);
}

static void list_handles(ffx_context *context, shot *scene)
{
    static const char *const names[] = {"paddle", "ball", "blob", "flap", "drain"};
    must(ffx_checkpoint_create(context, &scene->checkpoint));
    ffx_checkpoint *list = scene->checkpoint;
    must(ffx_checkpoint_add_particles(list, "water", scene->water));
    must(ffx_checkpoint_add_emitter(list, "tap", scene->tap));
    for (int k = 0; k < SHOT_SHAPES; k++)
        must(ffx_checkpoint_add_shape(list, names[k], scene->shapes[k]));
    must(ffx_checkpoint_add_flip(list, "flip", scene->flip));
    must(ffx_checkpoint_add_sph(list, "sph", scene->sph));
    must(ffx_checkpoint_add_cloth(list, "sheet", scene->cloths[0]));
    must(ffx_checkpoint_add_cloth(list, "rag", scene->cloths[1]));
    must(ffx_checkpoint_add_coupling(list, "coupling", scene->coupling));
    must(ffx_checkpoint_add_turbulence(list, "waves", scene->waves));
    must(ffx_checkpoint_add_mesher(list, "mesher", scene->mesher));
}

#define CONFIGURE(kind, handle, ...)                                                               \
    do {                                                                                           \
        ffx_##kind##_config config;                                                                \
        must(ffx_##kind##_get_config(handle, &config, sizeof config));                             \
        __VA_ARGS__;                                                                               \
        must(ffx_##kind##_set_config(handle, &config));                                            \
    } while (0)

static shot make_handles(ffx_context *context, shot_plan plan, ffx_particles *water)
{
    const ffx_box elsewhere = {{1, 1, 1}, {2, 2, 2}};
    shot scene = {.plan = plan, .water = water};
    make_shapes(context, scene.shapes);
    make_cloths(context, scene.cloths);
    CREATE(emitter, scene.tap, );
    CREATE(flip, scene.flip, config.domain = elsewhere);
    CREATE(sph, scene.sph, config.domain = elsewhere);
    CREATE(coupling, scene.coupling, );
    CREATE(turbulence, scene.waves, );
    CREATE(mesher, scene.mesher, );
    list_handles(context, &scene);
    return scene;
}

shot shot_blank(ffx_context *context, shot_plan plan)
{
    return make_handles(context, plan, scene_water(context, 1, plan.flat ? 3 : 2));
}

static void set_up_liquid(ffx_context *context, const shot *scene)
{
    const shot_plan *plan = &scene->plan;
    scene_fill_box(context, scene->water, v3_all(0),
                   plan->puddle ? v3(0.06f, 0.04f, 0.04f) : v3(0.18f, 0.08f, 0.12f));
    if (plan->cloths > 0 && !plan->puddle)
        scene_fill_box(context, scene->water, v3(0.08f, 0.14f, 0.02f), v3(0.14f, 0.16f, 0.08f));
    float dye[2 * 256];
    const size_t count = 2 * ffx_particles_count(scene->water);
    for (size_t i = 0; i < count; i++)
        dye[i] = (float)i;
    must(ffx_particles_set_attribute(scene->water, "dye", 2, dye, count));
    CONFIGURE(emitter, scene->tap, config.position = v3(0.06f, 0.16f, 0.06f),
              config.velocity = v3(0.2f, -1.3f, 0), config.radius = plan->puddle ? 0.01f : 0.025f);
    CONFIGURE(flip, scene->flip, config.domain = tank, config.transfer = plan->method,
              config.wall_friction = 0.5f * plan->thick, config.push_apart_passes = plan->thick);
    CONFIGURE(sph, scene->sph, config.domain = tank, config.method = plan->method,
              config.viscosity = plan->thick ? 0.5f : 1e-6f,
              config.surface_tension = 0.07f * plan->thick, config.wall_friction = 0.5f,
              config.sound_speed = plan->method == FFX_SPH_DFSPH ? 0 : 10);
    CONFIGURE(turbulence, scene->waves, config.domain = tank, config.detail = 1, config.rounds = 1);
    CONFIGURE(mesher, scene->mesher, config.domain = tank, config.cell_size = SPACING);
}

static void set_up_solids(const shot *scene)
{
    ffx_shape *const *shapes = scene->shapes;
    must(ffx_shape_set_mass(shapes[SHOT_BALL], 0.03f, v3(0, 0.002f, 0), NULL));
    must(ffx_shape_set_pose(shapes[SHOT_BALL], v3(0.05f, 0.098f, scene->plan.flat ? 0 : 0.05f),
                            upright));
    must(ffx_shape_set_friction(shapes[SHOT_PADDLE], 0.3f));
    for (int k = 0; k < SHOT_DRAIN; k++) {
        must(ffx_flip_add_collider(scene->flip, shapes[k]));
        must(ffx_sph_add_collider(scene->sph, shapes[k]));
        must(ffx_turbulence_add_collider(scene->waves, shapes[k]));
        must(ffx_mesher_add_collider(scene->mesher, shapes[k]));
        if (scene->plan.solver == SHOT_DRY)
            must(ffx_cloth_add_collider(scene->cloths[0], shapes[k]));
    }
}

static void set_up_cloths(const shot *scene)
{
    const shot_plan *plan = &scene->plan;
    CONFIGURE(cloth, scene->cloths[0], config.areal_density = 0.5f, config.stretch_stiffness = 200,
              config.air_density = 1.2f, config.wind = v3(1, 0, 0), config.thickness = 0.004f);
    CONFIGURE(cloth, scene->cloths[1], config.stretch_stiffness = 20, config.shear_stiffness = 5,
              config.method = FFX_CLOTH_FORCES);
    must(ffx_cloth_pin(scene->cloths[0], (uint32_t[]){0, SIDE - 1, VERTICES - SIDE, VERTICES - 1},
                       4));
    ffx_vec3 above[VERTICES];
    must(ffx_cloth_get_positions(scene->cloths[1], above, VERTICES));
    for (int i = 0; i < VERTICES; i++)
        above[i] = v3_add(above[i], v3(0.01f, 0.004f, 0.005f));
    must(ffx_cloth_set_positions(scene->cloths[1], above, VERTICES));
    CONFIGURE(coupling, scene->coupling, config.method = plan->coupling, config.friction = 0.4f);
    must(ffx_coupling_add_cloth(scene->coupling, scene->cloths[0]));
}

shot shot_begin(ffx_context *context, shot_plan plan)
{
    shot scene = make_handles(context, plan, scene_water(context, SPACING, plan.flat ? 2 : 3));
    if (plan.solver != SHOT_DRY)
        set_up_liquid(context, &scene);
    if (plan.solids)
        set_up_solids(&scene);
    if (plan.cloths > 0)
        set_up_cloths(&scene);
    return scene;
}

void shot_free(shot *scene)
{
    ffx_particles_destroy(scene->water);
    ffx_emitter_destroy(scene->tap);
    for (int k = 0; k < SHOT_SHAPES; k++)
        ffx_shape_destroy(scene->shapes[k]);
    ffx_flip_destroy(scene->flip);
    ffx_sph_destroy(scene->sph);
    ffx_cloth_destroy(scene->cloths[0]);
    ffx_cloth_destroy(scene->cloths[1]);
    ffx_coupling_destroy(scene->coupling);
    ffx_turbulence_destroy(scene->waves);
    ffx_mesher_destroy(scene->mesher);
    ffx_checkpoint_destroy(scene->checkpoint);
}

/* Playing */

static void move_ball(const shot *scene)
{
    ffx_shape *ball = scene->shapes[SHOT_BALL];
    ffx_vec3 force, position, velocity;
    must(scene->plan.solver == SHOT_FLIP
             ? ffx_flip_get_collider_force(scene->flip, ball, &force, NULL)
         : scene->plan.solver == SHOT_SPH
             ? ffx_sph_get_collider_force(scene->sph, ball, &force, NULL)
             : ffx_cloth_get_collider_force(scene->cloths[0], ball, &force, NULL));
    must(ffx_shape_get_pose(ball, &position, NULL));
    must(ffx_shape_get_velocity(ball, &velocity, NULL));
    velocity = v3_add_scaled(velocity, v3_add_scaled(v3(0, -9.81f, 0), force, 1 / 0.03f), DT);
    must(ffx_shape_set_pose(ball, v3_add_scaled(position, velocity, DT), upright));
    must(ffx_shape_set_velocity(ball, velocity, v3(0, 0, 3)));
}

static void deform(ffx_shape *shape, const ffx_vec3 *made, size_t count, float lean)
{
    ffx_vec3 vertices[6];
    for (size_t i = 0; i < count; i++)
        vertices[i] = v3_add(made[i], v3(lean * made[i].y, lean * made[i].y, 0));
    must(ffx_shape_set_vertices(shape, vertices, count));
}

static void direct_solids(const shot *scene, int frame)
{
    ffx_shape *paddle = scene->shapes[SHOT_PADDLE];
    const ffx_quat tilted = {0, 0, -0.004f * (float)frame, 1};
    if (frame == 3)
        must(ffx_shape_teleport(paddle, v3(0.005f, 0, 0), upright));
    /* It is a conveyor in frame 1, and stops in frame 2. */
    must(ffx_shape_set_pose(paddle, v3(frame < 3 ? 0 : 0.003f * (float)frame, 0, 0),
                            frame < 3 ? upright : tilted));
    must(ffx_shape_set_velocity(paddle, v3(frame == 2 ? 0 : 0.3f, 0, 0), v3_all(0)));
    move_ball(scene);
    if (frame == 2 || frame == 3)
        must(ffx_shape_set_load(scene->shapes[SHOT_BALL], v3(0.01f, 0.02f, 0), v3(0, 0, 1e-5f)));
    if (frame >= 1) {
        deform(scene->shapes[SHOT_BLOB], blob, 6, 0.04f * (float)frame);
        deform(scene->shapes[SHOT_FLAP], flap, 4, 0.03f * (float)frame);
    }
    if (frame == 4) {
        must(ffx_flip_remove_collider(scene->flip, paddle));
        must(ffx_sph_remove_collider(scene->sph, paddle));
        must(ffx_mesher_remove_collider(scene->mesher, paddle));
    }
}

static void direct_cloths(const shot *scene, int frame)
{
    ffx_cloth *sheet = scene->cloths[0];
    const float late = 0.003f * (float)frame;
    if (frame == 0) /* It moves on through several frames, and folds the sheet onto itself. */
        must(ffx_cloth_move_pins(sheet, (uint32_t[]){SIDE - 1}, &(ffx_vec3){0.12f, 0.13f, 0.05f}, 1,
                                 3.5 * DT));
    must(ffx_cloth_move_pins(sheet, (uint32_t[]){0}, &(ffx_vec3){0.03f - late, 0.125f, 0.016f}, 1,
                             DT));
    if (frame == 1) {
        ffx_vec3 forces[VERTICES] = {[12] = {0, -0.02f, 0.01f}};
        must(ffx_cloth_set_forces(sheet, forces, VERTICES));
        must(ffx_cloth_set_pin_velocities(sheet, (uint32_t[]){VERTICES - 1},
                                          &(ffx_vec3){0.1f, 0.2f, 0}, 1));
        if (scene->plan.cloths > 1)
            must(ffx_coupling_add_cloth(scene->coupling, scene->cloths[1]));
    }
    if (frame == 4) {
        must(ffx_cloth_unpin(sheet, (uint32_t[]){VERTICES - SIDE}, 1));
        must(ffx_cloth_set_forces(sheet, NULL, 0));
        CONFIGURE(cloth, sheet, config.areal_density = 0.4f);
    }
}

static void direct(const shot *scene, int frame)
{
    if (scene->plan.solids)
        direct_solids(scene, frame);
    if (scene->plan.cloths > 0)
        direct_cloths(scene, frame);
    if (scene->plan.solver == SHOT_DRY)
        return;
    must(ffx_particles_remove_inside(scene->water, scene->shapes[SHOT_DRAIN], NULL));
    must(ffx_emitter_step(scene->tap, scene->water, DT));
    must(ffx_particles_add(scene->water, &(ffx_vec3){1, 1, 1}, NULL, NULL, 1)); /* A stray. */
    if (frame == 4)
        must(ffx_particles_remove_attribute(scene->water, "dye"));
}

static ffx_status step_solver(const shot *scene)
{
    const bool coupled = scene->plan.cloths > 0;
    if (scene->plan.solver == SHOT_FLIP)
        return coupled ? ffx_coupling_step_flip(scene->coupling, scene->flip, scene->water, DT)
                       : ffx_flip_step(scene->flip, scene->water, DT);
    if (scene->plan.solver == SHOT_SPH)
        return coupled ? ffx_coupling_step_sph(scene->coupling, scene->sph, scene->water, DT)
                       : ffx_sph_step(scene->sph, scene->water, DT);
    return scene->plan.cloths > 1 ? ffx_coupling_step_cloth(scene->coupling, DT)
                                  : ffx_cloth_step(scene->cloths[0], DT);
}

void shot_play(shot *scene, int beat)
{
    if (beat % 2 == 0) {
        direct(scene, beat / 2);
        return;
    }
    must(step_solver(scene));
    if (!scene->plan.waves)
        return;
    must(ffx_turbulence_step(scene->waves, scene->water, DT));
    ffx_mesh *mesh;
    must(ffx_mesher_build(scene->mesher, scene->water, scene->waves, &mesh));
    ffx_mesh_destroy(mesh);
}

/* Looking */

#define HASH(value) (hash = scene_hash(hash, &(value), sizeof(value)))

#define HASH_SIZED(kind, what, handle)                                                             \
    do {                                                                                           \
        ffx_##kind##_##what sized;                                                                 \
        must(ffx_##kind##_get_##what(handle, &sized, sizeof sized));                               \
        HASH(sized);                                                                               \
    } while (0)

#define HASH_HANDLE(kind, handle)                                                                  \
    do {                                                                                           \
        HASH_SIZED(kind, config, handle);                                                          \
        HASH_SIZED(kind, stats, handle);                                                           \
    } while (0)

static uint64_t hash_particles(uint64_t hash, const ffx_particles *set)
{
    hash ^= scene_hash_particles(set);
    HASH_HANDLE(particles, set);
    const char *name;
    for (size_t a = 0; (name = ffx_particles_attribute_name(set, a)); a++) {
        int32_t components;
        must(ffx_particles_get_attribute_components(set, name, &components));
        float *values = scene_attribute(set, name);
        hash = scene_hash(hash, values, ffx_particles_count(set) * components * sizeof *values);
        free(values);
    }
    return hash;
}

static uint64_t hash_shape(uint64_t hash, const shot *scene, const ffx_shape *shape)
{
    struct {
        ffx_vec3 position, linear, angular, center, vertices[6], normal, loads[6];
        ffx_quat rotation;
        float friction, mass, inertia[9], distance;
        ffx_status listed[3];
    } all = {0};
    must(ffx_shape_get_pose(shape, &all.position, &all.rotation));
    must(ffx_shape_get_velocity(shape, &all.linear, &all.angular));
    must(ffx_shape_get_friction(shape, &all.friction));
    must(ffx_shape_get_mass(shape, &all.mass, &all.center, all.inertia));
    must(ffx_shape_get_vertices(shape, all.vertices, 6));
    must(ffx_shape_get_distances(shape, &(ffx_vec3){0.12f, 0.05f, 0.02f}, 1, &all.distance,
                                 &all.normal));
    all.listed[0] = ffx_flip_get_collider_force(scene->flip, shape, &all.loads[0], &all.loads[1]);
    all.listed[1] = ffx_sph_get_collider_force(scene->sph, shape, &all.loads[2], &all.loads[3]);
    all.listed[2] =
        ffx_cloth_get_collider_force(scene->cloths[0], shape, &all.loads[4], &all.loads[5]);
    return HASH(all);
}

static uint64_t hash_cloth(uint64_t hash, const ffx_cloth *cloth)
{
    struct {
        ffx_vec3 positions[VERTICES], velocities[VERTICES], forces[VERTICES], pin_force;
        float masses[VERTICES];
        uint32_t pins[VERTICES];
    } all = {0};
    must(ffx_cloth_get_positions(cloth, all.positions, VERTICES));
    must(ffx_cloth_get_velocities(cloth, all.velocities, VERTICES));
    must(ffx_cloth_get_forces(cloth, all.forces, VERTICES));
    must(ffx_cloth_get_pin_force(cloth, &all.pin_force));
    must(ffx_cloth_get_masses(cloth, all.masses, VERTICES));
    must(ffx_cloth_get_pins(cloth, all.pins, VERTICES));
    HASH_HANDLE(cloth, cloth);
    return HASH(all);
}

/* With a mesher of its own, which leaves the stats of the shot's alone. */
static uint64_t hash_surface(uint64_t hash, const shot *scene)
{
    ffx_context *context = NULL;
    ffx_mesher *mesher;
    ffx_mesh *mesh;
    CREATE(mesher, mesher, config.cell_size = SPACING);
    must(ffx_mesher_build(mesher, scene->water, scene->waves, &mesh));
    const size_t count = ffx_mesh_vertex_count(mesh);
    ffx_vec3 *vertices = calloc(count + 1, sizeof *vertices);
    must(ffx_mesh_get_vertices(mesh, vertices, count));
    hash = scene_hash(hash, vertices, count * sizeof *vertices);
    free(vertices);
    ffx_mesh_destroy(mesh);
    ffx_mesher_destroy(mesher);
    return hash;
}

uint64_t shot_hash(const shot *scene)
{
    uint64_t hash = hash_particles(0, scene->water);
    for (int k = 0; k < SHOT_SHAPES; k++)
        hash = hash_shape(hash, scene, scene->shapes[k]);
    hash = hash_cloth(hash_cloth(hash, scene->cloths[0]), scene->cloths[1]);
    HASH_HANDLE(emitter, scene->tap);
    HASH_HANDLE(flip, scene->flip);
    HASH_HANDLE(sph, scene->sph);
    HASH_HANDLE(coupling, scene->coupling);
    HASH_HANDLE(turbulence, scene->waves);
    HASH_HANDLE(mesher, scene->mesher);
    ffx_particles *points;
    must(ffx_turbulence_get_points(scene->waves, &points));
    hash = hash_particles(hash, points);
    const bool has_waves = ffx_particles_count(points) > 0 && !scene->plan.puddle;
    ffx_particles_destroy(points);
    return has_waves ? hash_surface(hash, scene) : hash;
}

shot_save shot_saved(const shot *scene)
{
    shot_save save;
    must(ffx_checkpoint_get_size(scene->checkpoint, &save.size));
    save.bytes = malloc(save.size);
    must(ffx_checkpoint_save_bytes(scene->checkpoint, save.bytes, save.size, NULL));
    return save;
}

void shot_seal(ffx_context *context, shot_save save)
{
    const uint64_t size = save.size;
    memcpy(save.bytes + 16, &size, sizeof size);
    const uint64_t checksum = ffx_checksum(context, save.bytes, size - sizeof checksum);
    memcpy(save.bytes + size - sizeof checksum, &checksum, sizeof checksum);
}
