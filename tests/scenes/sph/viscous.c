/* Films, channels, rods and threads of thick SPH liquid. */
#include "scenes/sph/viscous.h"

#include "scenes/liquid/liquid.h"

#include <stdlib.h>

static const float G = FFX_STANDARD_GRAVITY, SPACING = VISCOUS_SPACING;

sph_scene viscous_scene(viscous_setup setup, ffx_box domain, ffx_vec3 gravity)
{
    ffx_sph_config config = sph_tank_config(domain.upper);
    config.domain = domain;
    config.gravity = gravity;
    config.method = setup.method;
    config.viscosity = setup.viscosity;
    config.max_substep = setup.max_substep;
    config.wall_friction = 1;
    return sph_scene_create(setup.context, &config, SPACING, setup.dimensions, v3_all(0));
}

ffx_sph_stats viscous_stats(const sph_scene *scene)
{
    ffx_sph_stats stats;
    must(ffx_sph_get_stats(scene->sph, &stats, sizeof stats));
    return stats;
}

/* Liquid on a floor at y = 0, driven along x. Its true speed is g y (2 crest - y) / (2 nu). */
typedef struct layered_flow {
    int layers;
    float length, crest; /* Metres. */
    ffx_box domain;
    ffx_vec3 gravity;
    double seconds;
} layered_flow;

static double profile_error(const sph_scene *scene, const layered_flow *flow, float viscosity)
{
    ffx_vec3 *position = scene_positions(scene->water), *velocity = scene_velocities(scene->water);
    const ffx_vec3 middle = liquid_measure(scene->water).position;
    const double fastest = flow->gravity.x * flow->crest * flow->crest / (2 * viscosity);
    double worst = 0;
    for (int layer = 0; layer < flow->layers; layer++) {
        double found = 0, expected = 0;
        for (size_t i = 0; i < ffx_particles_count(scene->water); i++) {
            const ffx_vec3 at = position[i];
            if ((int)(at.y / SPACING) != layer || fabsf(at.x - middle.x) > 0.1f * flow->length ||
                fabsf(at.z - middle.z) > 2 * SPACING)
                continue;
            found += velocity[i].x;
            expected += flow->gravity.x * at.y * (2 * flow->crest - at.y) / (2 * viscosity);
            scene_plot("speed", at.y / flow->crest, velocity[i].x / fastest);
        }
        worst = fmax(worst, expected > 0 ? fabs(found / expected - 1) : INFINITY);
    }
    free(position);
    free(velocity);
    return worst;
}

static steady_flow run_layers(viscous_setup setup, const layered_flow *flow)
{
    const float depth = (float)flow->layers * SPACING;
    sph_scene scene = viscous_scene(setup, flow->domain, flow->gravity);
    scene_fill_box(setup.context, scene.water, v3_all(0), v3(flow->length, depth, 6 * depth));
    ffx_shape *floor;
    must(ffx_shape_create_half_space(setup.context, v3_all(0), v3(0, 1, 0), &floor));
    must(ffx_shape_set_friction(floor, 1));
    must(ffx_sph_add_collider(scene.sph, floor));
    must(ffx_sph_step(scene.sph, scene.water, 0.8 * flow->seconds));
    must(ffx_sph_step(scene.sph, scene.water, 0.2 * flow->seconds));

    ffx_vec3 force, torque;
    must(ffx_sph_get_collider_force(scene.sph, floor, &force, &torque));
    const double area = (double)ffx_particles_count(scene.water) * pow(SPACING, 3) / depth;
    const steady_flow result = {profile_error(&scene, flow, setup.viscosity),
                                force.x / (1000 * flow->gravity.x * flow->crest * area),
                                viscous_stats(&scene).viscosity_iterations > 0};
    ffx_shape_destroy(floor);
    sph_scene_destroy(&scene);
    return result;
}

steady_flow film_flow(viscous_setup setup, float degrees, int layers, float length, double age)
{
    const float depth = (float)layers * SPACING, angle = degrees * (float)FFX_PI / 180;
    const layered_flow flow = {layers,
                               length * depth,
                               depth,
                               {v3_all(-1), v3_all(9)},
                               v3(G * sinf(angle), -G * cosf(angle), 0),
                               fmax(age * depth * depth / setup.viscosity, 0.02)};
    return run_layers(setup, &flow);
}

steady_flow channel_flow(viscous_setup setup, int layers)
{
    const float width = (float)layers * SPACING;
    const layered_flow flow = {layers,      12 * width,
                               width / 2,   {v3_all(-1), v3(9, width, 9)},
                               v3(G, 0, 0), fmax(0.7 * width * width / setup.viscosity, 0.02)};
    return run_layers(setup, &flow);
}

sph_scene viscous_block(viscous_setup setup, ffx_vec3 size, ffx_vec3 (*field)(ffx_vec3))
{
    sph_scene scene = viscous_scene(setup, (ffx_box){v3_all(-1), v3_all(1)}, v3_all(0));
    scene_fill_box(setup.context, scene.water, v3_scale(size, -SPACING / 2),
                   v3_scale(size, SPACING / 2));
    const size_t count = ffx_particles_count(scene.water);
    ffx_vec3 *vectors = scene_positions(scene.water);
    for (size_t i = 0; i < count; i++)
        vectors[i] = field(vectors[i]);
    must(ffx_particles_set_velocities(scene.water, vectors, count));
    free(vectors);
    return scene;
}

#define STRETCH_RATE 1.5f /* Per second. */

static ffx_vec3 stretching(ffx_vec3 at)
{
    return v3(STRETCH_RATE * at.x, 0, 0);
}

/* The root of the sum of squares along one axis. */
static double root_sum_of_squares(const sph_scene *scene, int axis)
{
    ffx_vec3 *position = scene_positions(scene->water);
    double sum = 0;
    for (size_t i = 0; i < ffx_particles_count(scene->water); i++)
        sum += pow(v3_get(position[i], axis), 2);
    free(position);
    return sqrt(sum);
}

/* Each section's stress takes up the momentum beyond it: its strain is rate (L^2 - x^2) / (6 nu),
 * with the half length L. The spread then grows by 2 rate L^2 / (15 nu). */
stretched_rod rod_stretch(viscous_setup setup)
{
    sph_scene scene = viscous_block(setup, v3(60, 6, 6), stretching);
    const double time = pow(30 * SPACING, 2) / setup.viscosity;
    const double length = root_sum_of_squares(&scene, 0), width = root_sum_of_squares(&scene, 1);
    must(ffx_sph_step(scene.sph, scene.water, time));
    const double strain = root_sum_of_squares(&scene, 0) / length - 1;
    const double thinning = 1 - root_sum_of_squares(&scene, 1) / width;
    sph_scene_destroy(&scene);
    return (stretched_rod){strain / (2 * STRETCH_RATE * time / 15), thinning / strain};
}

sph_scene viscous_column(viscous_setup setup, int side)
{
    const float width = (float)side * SPACING;
    sph_scene scene =
        viscous_scene(setup, (ffx_box){.upper = {4 * width, 3 * width, width}}, v3(0, -G, 0));
    scene_fill_box(setup.context, scene.water, v3_all(0), v3_all(width));
    return scene;
}

sph_scene viscous_pour(viscous_setup setup, float height, float speed)
{
    sph_scene scene = viscous_scene(setup, (ffx_box){{-1, 0, -1}, v3_all(1)}, v3(0, -G, 0));
    /* The slight tilt lets the thread choose a side to buckle to. */
    sph_scene_add_jet(setup.context, &scene, v3(0, height, 0),
                      v3_scale(v3(0.006f, -1, 0.003f), speed), 3 * SPACING);
    return scene;
}
