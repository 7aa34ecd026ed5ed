/* What colliders cost, as ratios within one run. A ratio is printed if BENCH_TITLE lets both of its
 * scenes run: "mesh", "dry", "sparse" and "energy" each choose a group. */
#include "scenes/families/lathe.h"
#include "scenes/geometry_models.h"
#include "scenes/liquid/flip_tank.h"
#include "scenes/liquid/flows.h"
#include "support/bench.h"

#include <stdio.h>
#include <stdlib.h>

typedef enum obstacle {
    NOTHING,
    SOLID_MESH,
    SHELL_MESH,
    DEFORMING_MESH,
    DRY_BOXES,
    DRY_BULLET,
    BUCKET
} obstacle;

typedef struct timed_tank {
    liquid_tank tank;
    int frame;
    ffx_shape *deforming; /* Or NULL. */
    ffx_vec3 *rest, *moved;
} timed_tank;

typedef struct variant {
    void (*build)(timed_tank *scene, ffx_context *context);
    tank_solver solver;
    obstacle obstacle;
    int warm_up_steps, steps, frame_rate;
    double max_substep;
} variant;

/* A benchmark's callbacks take no settings, and its scene is gone when it returns. */
static variant current;
static double energy_kept;

/* A lumpy ball of 10,000 triangles, with hollows. */
static ffx_mesh *blob_mesh(ffx_context *context, float radius)
{
    enum {
        RINGS = 52,
        SIDES = 100,
        TRIANGLES = 2 * SIDES * (RINGS - 2)
    };
    lathe_ring rings[RINGS];
    for (int i = 0; i < RINGS; i++) {
        const float angle = 180 * DEGREE * (float)i / (RINGS - 1);
        rings[i] = (lathe_ring){i + 1 < RINGS ? sinf(angle) : 0, -cosf(angle)};
    }
    ffx_mesh *mesh = lathe_mesh(context, rings, RINGS, SIDES, 1, 1);
    static ffx_vec3 vertices[RINGS * SIDES];
    static ffx_triangle triangles[TRIANGLES];
    const size_t count = ffx_mesh_vertex_count(mesh);
    must(ffx_mesh_get_vertices(mesh, vertices, count));
    must(ffx_mesh_get_triangles(mesh, triangles, TRIANGLES));
    ffx_mesh_destroy(mesh);
    for (size_t i = 0; i < count; i++) {
        const ffx_vec3 p = vertices[i];
        const float lumps = sinf(4 * p.x + 1) * sinf(5 * p.y) * sinf(4 * p.z + 2);
        const float ripples = sinf(11 * p.x + 7 * p.y) * sinf(13 * p.z);
        vertices[i] = v3_scale(p, radius * (1 + 0.3f * lumps + 0.04f * ripples));
    }
    must(ffx_mesh_create(context, vertices, count, triangles, TRIANGLES, &mesh));
    return mesh;
}

static void add_blob(timed_tank *scene, ffx_vec3 centre, float radius)
{
    ffx_context *context = scene->tank.context;
    ffx_mesh *mesh = blob_mesh(context, radius);
    ffx_shape *blob = scene_mesh_shape(context, mesh, current.obstacle == SHELL_MESH, 96);
    must(ffx_shape_set_pose(blob, centre, UPRIGHT));
    tank_adopt(&scene->tank, blob);
    if (current.obstacle != DEFORMING_MESH)
        return;
    const size_t count = ffx_shape_vertex_count(blob);
    scene->deforming = blob;
    scene->rest = calloc(count, sizeof *scene->rest);
    scene->moved = calloc(count, sizeof *scene->moved);
    must(ffx_shape_get_vertices(blob, scene->rest, count));
}

static void dam_break(timed_tank *scene, ffx_context *context)
{
    scene->tank = flip_tank_dam_break(context, 1.0f / 64, 3, FFX_TRANSFER_FLIP);
    if (current.obstacle != NOTHING)
        add_blob(scene, v3(1.5f, 0.3f, 0.5f), 0.4f);
}

/* Whatever else there is stays 14 m or more from the pool. */
static void far_pool(timed_tank *scene, ffx_context *context)
{
    const tank_setup setup = {context, current.solver, .spacing = 0.08f, .dimensions = 3};
    const float breadth = current.solver == TANK_FLIP ? 4.8f : 1.6f;
    liquid_tank *tank = &scene->tank;
    *tank = tank_create(setup, (ffx_box){.upper = {200, 10, breadth}});
    scene_fill_box(context, tank->water, v3_all(0), v3(6.4f, 0.96f, breadth));
    for (int i = 0; current.obstacle == DRY_BOXES && i < 1000; i++) {
        const float x = 24 + 0.15f * (float)i;
        tank_add_box(tank, v3(x, 0, 0.4f), v3(x + 0.1f, 1, 1.2f));
    }
    if (current.obstacle == DRY_BULLET)
        must(ffx_shape_set_velocity(tank_add_sphere(tank, v3(30, 8, 0.8f), 0.01f), v3(200, 0, 0),
                                    v3_all(0)));
}

/* 57,600 particles at rest, or some 1,600 in a shell of 72 triangles. */
static void resting_water(timed_tank *scene, ffx_context *context)
{
    const tank_setup setup = {context, current.solver, .spacing = 0.015f, .dimensions = 3};
    liquid_tank *tank = &scene->tank;
    if (current.obstacle != BUCKET) {
        *tank = tank_create(setup, (ffx_box){.upper = {1.2f, 1, 0.9f}});
        scene_fill_box(context, tank->water, v3_all(0), v3(1.2f, 0.18f, 0.9f));
        return;
    }
    *tank = tank_create(setup, (ffx_box){v3_all(-1), v3_all(1)});
    const lathe_ring profile[] = {{0, 0}, {0.1f, 0}, {0.1f, 0.3f}};
    tank_add_mesh(tank, lathe_mesh(context, profile, 3, 24, 1, 1), true);
    ffx_shape *contents;
    must(ffx_shape_create_cylinder(context, v3_all(0), v3(0, 0.18f, 0), 0.097f, &contents));
    must(ffx_particles_fill(tank->water, contents, v3_all(0)));
    ffx_shape_destroy(contents);
}

/* A thousand single drops fall at 6 m/s on and around the blob. */
static void rain(timed_tank *scene, ffx_context *context)
{
    const tank_setup setup = {context, current.solver, .spacing = 0.005f, .dimensions = 3};
    scene->tank = tank_create(setup, (ffx_box){v3_all(-1), {1, 2, 1}});
    add_blob(scene, v3(0, -0.1f, 0), 0.35f);
    const ffx_box cloud = {{-0.6f, 0.3f, -0.5f}, {0.6f, 1.6f, 0.5f}};
    const ffx_vec3 velocity = {0, -6, 0};
    for (uint64_t i = 0; i < 1000; i++) {
        const ffx_vec3 drop = random_point(cloud, i);
        must(ffx_particles_add(scene->tank.water, &drop, &velocity, NULL, 1));
    }
}

static void column(timed_tank *scene, ffx_context *context)
{
    const tank_setup setup = {context, current.solver, .spacing = 0.01f, .dimensions = 3};
    scene->tank = column_in_tank(setup, 0.4f);
    tank_cap_substep(&scene->tank, current.max_substep);
}

static void *create(ffx_context *context)
{
    timed_tank *scene = calloc(1, sizeof *scene);
    if (!scene)
        abort();
    current.build(scene, context);
    return scene;
}

/* The blob sways by 5% of its height, once a second. */
static void animate(void *opaque)
{
    timed_tank *scene = opaque;
    const float sway =
        0.05f * sinf(360 * DEGREE * (float)scene->frame++ / (float)current.frame_rate);
    for (size_t i = 0; i < ffx_shape_vertex_count(scene->deforming); i++) {
        const ffx_vec3 p = scene->rest[i];
        scene->moved[i] = v3(p.x + sway * p.y, p.y * (1 + sway), p.z);
    }
}

/* Handing over the vertices is timed, since the library may do its work then. */
static void step(void *opaque)
{
    timed_tank *scene = opaque;
    if (scene->deforming)
        must(ffx_shape_set_vertices(scene->deforming, scene->moved,
                                    ffx_shape_vertex_count(scene->deforming)));
    tank_step(&scene->tank, 1.0 / current.frame_rate);
}

static size_t count(const void *scene)
{
    return ffx_particles_count(((const timed_tank *)scene)->tank.water);
}

static double stage_seconds(const void *scene, const char *name)
{
    const liquid_tank *tank = &((const timed_tank *)scene)->tank;
    double seconds;
    must(tank->flip ? ffx_flip_get_stage_time(tank->flip, name, &seconds)
                    : ffx_sph_get_stage_time(tank->sph, name, &seconds));
    return seconds;
}

static void destroy(void *opaque)
{
    timed_tank *scene = opaque;
    if (current.build == column)
        energy_kept = column_energy(&scene->tank);
    tank_destroy(&scene->tank);
    free(scene->rest);
    free(scene->moved);
    free(scene);
}

/* Nanoseconds for each particle and step, or 0 if the scene was left out. */
static double run(const char *name, variant scene, obstacle what)
{
    const bool flip = scene.solver == TANK_FLIP;
    char title[128];
    snprintf(title, sizeof title, "%s %s, steps of 1/%d s", flip ? "FLIP" : "SPH", name,
             scene.frame_rate);
    current = scene;
    current.obstacle = what;
    const benchmark bench = {title,         scene.warm_up_steps,
                             scene.steps,   create,
                             animate,       step,
                             count,         flip ? ffx_flip_stage_name : ffx_sph_stage_name,
                             stage_seconds, destroy};
    return bench_run_fastest(&bench).nanoseconds;
}

static void compare(double cost, double base, const char *base_name)
{
    if (cost > 0 && base > 0)
        printf("per particle: %.2f times the time of %s\n", cost / base, base_name);
}

static void time_meshes(void)
{
    const variant scene = {dam_break, TANK_FLIP, .steps = 120, .frame_rate = 120};
    const char *const base = "the empty tank";
    const double empty = run("dam break without a mesh", scene, NOTHING);
    compare(run("dam break round a solid mesh", scene, SOLID_MESH), empty, base);
    compare(run("dam break round a shell mesh", scene, SHELL_MESH), empty, base);
    compare(run("dam break round a deforming mesh", scene, DEFORMING_MESH), empty, base);
}

static void time_dry_colliders(tank_solver solver)
{
    const variant scene = {far_pool, solver, .warm_up_steps = 1,
                           .steps = solver == TANK_FLIP ? 40 : 10, .frame_rate = 60};
    const char *const base = "the pool alone";
    const double alone = run("pool with nothing dry", scene, NOTHING);
    compare(run("pool with 1,000 dry boxes", scene, DRY_BOXES), alone, base);
    compare(run("pool with a dry bullet", scene, DRY_BULLET), alone, base);
}

static void time_sparse_liquid(tank_solver solver)
{
    const variant resting = {resting_water, solver, .warm_up_steps = 1,
                             .steps = solver == TANK_FLIP ? 50 : 10, .frame_rate = 60};
    const variant raining = {rain, solver, .steps = 3, .frame_rate = 24};
    const char *const base = "the resting tank";
    const double tank = run("yardstick for sparse liquid: a resting tank", resting, NOTHING);
    compare(run("sparse liquid: a bucket", resting, BUCKET), tank, base);
    compare(run("sparse liquid: rain on a rigid blob", raining, SOLID_MESH), tank, base);
    compare(run("sparse liquid: rain on a deforming blob", raining, DEFORMING_MESH), tank, base);
}

static double run_column(const char *name, double max_substep)
{
    const variant scene = {column, TANK_FLIP, .steps = 60, .frame_rate = 60,
                           .max_substep = max_substep};
    const double cost = run(name, scene, NOTHING);
    if (cost > 0)
        printf("energy left after 1 s: %.1f%%\n", 100 * energy_kept);
    return cost;
}

int main(void)
{
    time_meshes();
    time_dry_colliders(TANK_FLIP);
    time_dry_colliders(TANK_DFSPH);
    time_sparse_liquid(TANK_FLIP);
    time_sparse_liquid(TANK_DFSPH);
    const double capped = run_column("energy with max_substep=1/240", 1.0 / 240);
    compare(run_column("energy with the defaults", 0), capped, "max_substep=1/240");
    return 0;
}
