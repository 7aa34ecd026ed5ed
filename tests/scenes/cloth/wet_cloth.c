/* Scenes in which cloth holds water, and what they measure. */
#include "scenes/cloth/wet_cloth.h"

#include "geometry/mesh.h"
#include "math/facet.h"
#include "scenes/liquid/liquid.h"

#include <stdlib.h>

typedef struct wet_scene {
    liquid_tank tank;
    ffx_cloth *cloth;
    bool closed;   /* The water belongs inside the cloth, and not above it. */
    double weight; /* Newtons that should hang on the pins; 0 if they are not watched. */
    wet_figures figures;
} wet_scene;

size_t wet_layers_above(const ffx_mesh *cloth, ffx_vec3 point)
{
    /* A hair aside, so that the ray misses the edges of a grid. */
    const double x = point.x + 1.3e-9, z = point.z + 2.9e-9;
    size_t layers = 0;
    for (size_t t = 0; t < cloth->triangle_count; t++) {
        const ffx_facet facet = ffx_facet_of(cloth->vertices, cloth->triangles[t]);
        double weight[3], height = 0;
        for (int k = 0; k < 3; k++) {
            const ffx_vec3 a = facet.corners[(k + 1) % 3], b = facet.corners[(k + 2) % 3];
            weight[k] = (a.z - z) * (b.x - x) - (a.x - x) * (b.z - z);
            height += weight[k] * (facet.corners[k].y - point.y);
        }
        layers += weight[0] * weight[1] > 0 && weight[1] * weight[2] > 0 && height * weight[0] > 0;
    }
    return layers;
}

static ffx_cloth_config fabric_of(wet_setup setup)
{
    ffx_cloth_config config;
    must(ffx_cloth_defaults(&config, sizeof config));
    config.areal_density = setup.areal_density;
    config.gravity = setup.tank.weightless ? v3_all(0) : config.gravity;
    return config;
}

/* Destroys the mesh. */
static wet_scene scene_of(wet_setup setup, ffx_box domain, ffx_mesh *mesh,
                          const ffx_cloth_config *fabric)
{
    wet_scene scene = {.tank = tank_create(setup.tank, domain)};
    ffx_coupling_config config;
    must(ffx_coupling_defaults(&config, sizeof config));
    config.method = setup.method;
    must(ffx_coupling_create(setup.tank.context, &config, &scene.tank.coupling));
    must(ffx_cloth_create(setup.tank.context, mesh, fabric, &scene.cloth));
    must(ffx_coupling_add_cloth(scene.tank.coupling, scene.cloth));
    ffx_mesh_destroy(mesh);
    return scene;
}

/* A square of `side` x `side` vertices, half a metre up. */
static ffx_mesh *square(wet_setup setup, float width, uint32_t side)
{
    ffx_mesh *mesh;
    must(ffx_mesh_create_grid(setup.tank.context, v3(0, 0.5f, 0), v3(width, 0, 0), v3(0, 0, width),
                              side, side, &mesh));
    return mesh;
}

static void pin_border(ffx_cloth *cloth, uint32_t side)
{
    for (uint32_t k = 0; k < side; k++)
        must(ffx_cloth_pin(
            cloth, (uint32_t[]){k, (side - 1) * side + k, k * side, k * side + side - 1}, 4));
}

/* A globe of 15 rings of 32 vertices, and two poles. */
static ffx_mesh *bag_mesh(wet_setup setup, ffx_vec3 centre, float radius)
{
    enum {
        RINGS = 15,
        AROUND = 32,
        POLE = RINGS * AROUND
    };
    ffx_mesh *mesh;
    must(ffx_mesh_allocate(setup.tank.context, POLE + 2, 2 * (size_t)POLE, &mesh));
    for (uint32_t k = 0; k < POLE; k++) {
        const uint32_t ring = k / AROUND, next = ring * AROUND + (k + 1) % AROUND;
        const float down = FFX_PI * (float)(ring + 1) / (RINGS + 1),
                    turn = 2 * FFX_PI * (float)k / AROUND;
        mesh->vertices[k] = v3_add_scaled(
            centre, v3(sinf(down) * cosf(turn), cosf(down), sinf(down) * sinf(turn)), radius);
        mesh->triangles[2 * (size_t)k] = (ffx_triangle){k, next, ring > 0 ? k - AROUND : POLE};
        mesh->triangles[2 * (size_t)k + 1] =
            (ffx_triangle){next, k, ring + 1 < RINGS ? next + AROUND : POLE + 1};
    }
    mesh->vertices[POLE] = v3_add(centre, v3(0, radius, 0));
    mesh->vertices[POLE + 1] = v3_sub(centre, v3(0, radius, 0));
    return mesh;
}

static void fill(wet_scene *scene, ffx_shape *shape, ffx_vec3 velocity)
{
    must(ffx_particles_fill(scene->tank.water, shape, velocity));
    ffx_shape_destroy(shape);
}

static void fill_box(wet_scene *scene, ffx_vec3 lower, ffx_vec3 upper, ffx_vec3 velocity)
{
    ffx_shape *box;
    must(ffx_shape_create_box(scene->tank.context, lower, upper, &box));
    fill(scene, box, velocity);
}

static wet_scene bag_of(wet_setup setup, ffx_box domain, float fill_radius, ffx_vec3 velocity)
{
    const ffx_vec3 centre = {0.3f, 0.4f, 0.4f};
    const ffx_cloth_config fabric = fabric_of(setup);
    wet_scene scene = scene_of(setup, domain, bag_mesh(setup, centre, 0.15f), &fabric);
    scene.closed = true;
    ffx_shape *ball;
    must(ffx_shape_create_sphere(setup.tank.context, centre, fill_radius, &ball));
    fill(&scene, ball, velocity);
    return scene;
}

static void count_leaks(wet_scene *scene)
{
    ffx_mesh *mesh;
    must(ffx_cloth_get_mesh(scene->cloth, &mesh));
    ffx_vec3 *position = scene_positions(scene->tank.water);
    size_t leaks = 0;
    for (size_t i = 0; i < ffx_particles_count(scene->tank.water); i++)
        leaks += wet_layers_above(mesh, position[i]) % 2 != scene->closed;
    scene->figures.leaks = leaks > scene->figures.leaks ? leaks : scene->figures.leaks;
    free(position);
    ffx_mesh_destroy(mesh);
}

static double carried_share(const wet_scene *scene)
{
    ffx_vec3 force;
    must(ffx_cloth_get_pin_force(scene->cloth, &force));
    return -force.y / scene->weight;
}

static void run(wet_scene *scene, double seconds, ffx_emitter *jet)
{
    for (long left = lround(60 * seconds); left > 0; left--) {
        if (jet)
            must(ffx_emitter_step(jet, scene->tank.water, TANK_FRAME));
        tank_step(&scene->tank, TANK_FRAME);
        ffx_coupling_stats stats;
        must(ffx_coupling_get_stats(scene->tank.coupling, &stats, sizeof stats));
        scene->figures.corrections += stats.corrections;
        if (scene->weight > 0)
            scene_plot("carried", seconds - (double)(left - 1) / 60, carried_share(scene));
        if (left % 30 == 1)
            count_leaks(scene);
    }
}

/* In a disc of 15 cm round the middle of the shaft, where the cloth is nearly level. */
static double crowding_at_cloth(const wet_scene *scene, float middle, float spacing)
{
    ffx_mesh *mesh;
    must(ffx_cloth_get_mesh(scene->cloth, &mesh));
    ffx_vec3 *position = scene_positions(scene->tank.water);
    double count = 0;
    for (size_t i = 0; i < ffx_particles_count(scene->tank.water); i++)
        if (hypotf(position[i].x - middle, position[i].z - middle) < 0.15f)
            count += (double)(wet_layers_above(mesh, v3_sub(position[i], v3(0, spacing, 0))) % 2);
    free(position);
    ffx_mesh_destroy(mesh);
    return count * spacing * spacing / (FFX_PI * 0.15 * 0.15);
}

static wet_figures finish(wet_scene *scene)
{
    scene->figures.particles = ffx_particles_count(scene->tank.water);
    scene->figures.speed = sqrt(2 * liquid_measure(scene->tank.water).kinetic);
    ffx_cloth_destroy(scene->cloth);
    tank_destroy(&scene->tank);
    return scene->figures;
}

/* Returns the total mass, and adds the momentum. */
static double sum_mass_and_momentum(const wet_scene *scene, ffx_vec3 *momentum)
{
    const size_t count = ffx_cloth_vertex_count(scene->cloth);
    float *masses = malloc(count * sizeof *masses);
    ffx_vec3 *velocities = malloc(count * sizeof *velocities);
    must(ffx_cloth_get_masses(scene->cloth, masses, count));
    must(ffx_cloth_get_velocities(scene->cloth, velocities, count));
    double mass = 1000 * tank_volume(&scene->tank);
    *momentum = v3_scale(liquid_measure(scene->tank.water).velocity, (float)mass);
    for (size_t a = 0; a < count; a++) {
        mass += masses[a];
        *momentum = v3_add_scaled(*momentum, velocities[a], masses[a]);
    }
    free(masses);
    free(velocities);
    return mass;
}

wet_figures wet_hammock(wet_setup setup, double seconds)
{
    const uint32_t side = 25;
    const ffx_cloth_config fabric = fabric_of(setup);
    ffx_mesh *mesh = square(setup, 0.6f, side);
    for (size_t a = 0; a < mesh->vertex_count; a++) {
        ffx_vec3 *v = &mesh->vertices[a];
        v->y -= 0.1f * (1 - powf(v->x / 0.3f - 1, 4)) * (1 - powf(v->z / 0.3f - 1, 4));
    }
    wet_scene scene = scene_of(setup, (ffx_box){.upper = {0.6f, 1.2f, 0.6f}}, mesh, &fabric);
    pin_border(scene.cloth, side);
    fill_box(&scene, v3(0.1f, 0.46f, 0.1f), v3(0.5f, 0.58f, 0.52f), v3_all(0));
    ffx_vec3 momentum;
    scene.weight = FFX_STANDARD_GRAVITY * sum_mass_and_momentum(&scene, &momentum);
    run(&scene, seconds - 1, NULL);
    tank_step(&scene.tank, 1);
    count_leaks(&scene);
    scene.figures.carried = carried_share(&scene);
    scene.figures.crowding = crowding_at_cloth(&scene, 0.3f, setup.tank.spacing);
    return finish(&scene);
}

static void throw_bag(wet_scene *scene, ffx_vec3 velocity)
{
    const size_t particles = ffx_particles_count(scene->tank.water);
    const size_t vertices = ffx_cloth_vertex_count(scene->cloth);
    ffx_vec3 *velocities = malloc((particles + vertices) * sizeof *velocities);
    for (size_t k = 0; k < particles + vertices; k++)
        velocities[k] = velocity;
    must(ffx_particles_set_velocities(scene->tank.water, velocities, particles));
    must(ffx_cloth_set_velocities(scene->cloth, velocities, vertices));
    free(velocities);
}

wet_figures wet_bag(wet_setup setup, double seconds)
{
    const ffx_vec3 throws[] = {{3, 0, 0.5f}, {-2, 3, 2}, {1, 0, -3}, {-3, 2, 1}};
    wet_scene scene = bag_of(setup, (ffx_box){.upper = {1, 1, 0.8f}}, 0.138f, v3_all(0));
    for (long k = 0; k < lround(2 * seconds); k++) {
        throw_bag(&scene, throws[k % 4]);
        run(&scene, 0.5, NULL);
    }
    return finish(&scene);
}

wet_figures wet_jet(wet_setup setup, double seconds)
{
    const ffx_cloth_config fabric = fabric_of(setup);
    wet_scene scene =
        scene_of(setup, (ffx_box){.upper = {0.6f, 1.1f, 0.6f}}, square(setup, 0.6f, 25), &fabric);
    pin_border(scene.cloth, 25);
    const ffx_emitter_config nozzle = {sizeof nozzle, {0.3f, 0.7f, 0.3f}, {0, -10, 0}, 0.05f};
    ffx_emitter *jet;
    must(ffx_emitter_create(setup.tank.context, &nozzle, &jet));
    run(&scene, 0.2, jet);
    ffx_emitter_destroy(jet);
    run(&scene, seconds - 0.2, NULL);
    return finish(&scene);
}

wet_figures wet_stretched_sheet(wet_setup setup, double seconds)
{
    enum {
        SIDE = 16,
        VERTICES = SIDE * SIDE
    };
    ffx_cloth_config fabric = fabric_of(setup);
    fabric.strain_limit = 0;
    wet_scene scene =
        scene_of(setup, (ffx_box){.upper = {0.6f, 1.1f, 0.6f}}, square(setup, 0.3f, SIDE), &fabric);
    pin_border(scene.cloth, SIDE);
    ffx_mesh *stretched = square(setup, 0.6f, SIDE);
    must(ffx_cloth_set_positions(scene.cloth, stretched->vertices, VERTICES));
    ffx_mesh_destroy(stretched);
    fill_box(&scene, v3(0.2f, 0.54f, 0.2f), v3(0.4f, 0.8f, 0.4f), v3(0, -3, 0));
    run(&scene, seconds, NULL);
    return finish(&scene);
}

double wet_momentum_drift(wet_setup setup, double seconds)
{
    setup.tank.weightless = true;
    wet_scene scene = bag_of(setup, (ffx_box){v3_all(-20), v3_all(20)}, 0.1f, v3(2, 1, 0.5f));
    ffx_vec3 before, after;
    sum_mass_and_momentum(&scene, &before);
    run(&scene, seconds, NULL);
    sum_mass_and_momentum(&scene, &after);
    return finish(&scene).leaks > 0 ? INFINITY : v3_distance(after, before) / v3_length(before);
}

double wet_speed_behind_sheet(wet_setup setup, double seconds)
{
    setup.tank.weightless = true;
    const ffx_cloth_config fabric = fabric_of(setup);
    wet_scene scene =
        scene_of(setup, (ffx_box){.upper = {0.32f, 1, 0.32f}}, square(setup, 0.32f, 9), &fabric);
    for (uint32_t a = 0; a < 9 * 9; a++)
        must(ffx_cloth_pin(scene.cloth, &a, 1));
    fill_box(&scene, v3(0, 0.38f, 0), v3(0.32f, 0.5f, 0.32f), v3_all(0));
    const uint64_t still = ffx_particles_count(scene.tank.water);
    fill_box(&scene, v3(0.04f, 0.52f, 0.08f), v3(0.2f, 0.68f, 0.24f), v3(1, -2, 0));

    double highest = 0;
    for (long left = lround(60 * seconds); left > 0; left--) {
        tank_step(&scene.tank, TANK_FRAME);
        ffx_vec3 *position = scene_positions(scene.tank.water);
        ffx_vec3 *velocity = scene_velocities(scene.tank.water);
        uint64_t below = 0;
        for (size_t i = 0; i < ffx_particles_count(scene.tank.water); i++) {
            below += position[i].y < 0.5f;
            highest = fmax(highest, position[i].y < 0.5f ? v3_length(velocity[i]) : 0);
        }
        highest = below == still ? highest : INFINITY;
        free(position);
        free(velocity);
    }
    finish(&scene);
    return highest;
}
