/* Drops, bridges and puddles of SPH liquid, against the theory of surface tension. */
#include "scenes/sph/drops.h"

#include "scenes/liquid/liquid.h"

#include <stdlib.h>

#define DENSITY 1000.0
#define HALF_WIDTH 200.0f /* Spacings from the origin to the walls. */

static double radius_of(drop_setup setup)
{
    return setup.side * setup.spacing *
           (setup.dimensions == 3 ? cbrt(0.75 / FFX_PI) : sqrt(1 / FFX_PI));
}

double drop_period(drop_setup setup)
{
    return 2 * FFX_PI *
           sqrt(DENSITY * pow(radius_of(setup), 3) / (setup.dimensions == 3 ? 8 : 6) /
                setup.tension);
}

static ffx_sph_config config_of(drop_setup setup)
{
    ffx_sph_config config = sph_tank_config(v3_all(HALF_WIDTH * setup.spacing));
    config.domain.lower = v3_all(-HALF_WIDTH * setup.spacing);
    config.method = setup.method;
    config.gravity = v3_all(0);
    config.surface_tension = setup.tension;
    return config;
}

/* The block is in spacings. It is centred on the y axis, and starts at the height `bottom`. */
static sph_scene block_of(drop_setup setup, const ffx_sph_config *config, ffx_vec3 size,
                          float bottom)
{
    sph_scene scene =
        sph_scene_create(setup.context, config, setup.spacing, setup.dimensions, v3_all(0));
    const ffx_vec3 lower = v3(-size.x / 2, bottom, -size.z / 2);
    scene_fill_box(setup.context, scene.water, v3_scale(lower, setup.spacing),
                   v3_scale(v3_add(lower, size), setup.spacing));
    return scene;
}

sph_scene drop_create(drop_setup setup)
{
    const ffx_sph_config config = config_of(setup);
    return block_of(setup, &config, v3_all(setup.side), -0.5f * setup.side);
}

/* Runs with a viscosity that damps the drop within about a period. */
static void settle(drop_setup setup, sph_scene *scene, double periods)
{
    ffx_sph_config config;
    must(ffx_sph_get_config(scene->sph, &config, sizeof config));
    ffx_sph_config thick = config;
    thick.viscosity = (float)(0.5 * pow(radius_of(setup), 2) / drop_period(setup));
    must(ffx_sph_set_config(scene->sph, &thick));
    must(ffx_sph_step(scene->sph, scene->water, periods * drop_period(setup)));
    must(ffx_sph_set_config(scene->sph, &config));
}

typedef struct drop_state {
    double furthest; /* Metres from the centre. */
    double stretch;  /* The second moment along x, less that across. */
    double pressure; /* The mean, deeper than surface tension reaches. */
} drop_state;

static drop_state state_of(drop_setup setup, const ffx_particles *water)
{
    const ffx_vec3 centre = liquid_measure(water).position;
    ffx_vec3 *position = scene_positions(water);
    float *pressure = scene_attribute(water, "pressure");
    drop_state state = {0};
    size_t core = 0;
    for (size_t i = 0; i < ffx_particles_count(water); i++) {
        const ffx_vec3 arm = v3_sub(position[i], centre);
        state.furthest = fmax(state.furthest, v3_length(arm));
        state.stretch += setup.dimensions * arm.x * arm.x - v3_dot(arm, arm);
        if (v3_length(arm) < radius_of(setup) - 5.5 * setup.spacing) {
            state.pressure += pressure[i];
            core++;
        }
    }
    state.pressure /= (double)core;
    free(position);
    free(pressure);
    return state;
}

static void stretch_along_x(drop_setup setup, ffx_particles *water)
{
    const size_t count = ffx_particles_count(water);
    const ffx_vec3 centre = liquid_measure(water).position;
    const float rate = (float)(0.1 * 2 * FFX_PI / drop_period(setup));
    const float across = -rate / (float)(setup.dimensions - 1);
    ffx_vec3 *velocity = scene_positions(water);
    for (size_t i = 0; i < count; i++) {
        const ffx_vec3 arm = v3_sub(velocity[i], centre);
        velocity[i] = v3(rate * arm.x, across * arm.y, across * arm.z);
    }
    must(ffx_particles_set_velocities(water, velocity, count));
    free(velocity);
}

drop_figures drop_measure(drop_setup setup)
{
    const double radius = radius_of(setup), frame = 1.0 / 40;
    sph_scene scene = drop_create(setup);
    const ffx_vec3 start = liquid_measure(scene.water).position;
    settle(setup, &scene, 1.5);
    drop_state before = state_of(setup, scene.water);
    drop_figures figures = {
        (before.furthest - radius) / setup.spacing,
        v3_distance(liquid_measure(scene.water).position, start) / setup.spacing, INFINITY, 0};
    const double rest = before.stretch;
    stretch_along_x(setup, scene.water);
    for (int frames = 1; frames <= 80 && isinf(figures.period); frames++) {
        must(ffx_sph_step(scene.sph, scene.water, frame * drop_period(setup)));
        const drop_state now = state_of(setup, scene.water);
        const double pressure = now.pressure * radius / (setup.tension * (setup.dimensions - 1));
        scene_plot("stretch", frame * frames, now.stretch - rest);
        figures.pressure += (pressure - figures.pressure) / frames;
        if (before.stretch < rest && now.stretch >= rest)
            figures.period =
                frame * (frames - (now.stretch - rest) / (now.stretch - before.stretch));
        before = now;
    }
    sph_scene_destroy(&scene);
    return figures;
}

/* The height of a cap's centre of mass, at a volume of 1. */
static double cap_centre(int dimensions, double angle)
{
    const double c = cos(angle), s = sin(angle), area = angle - s * c, h = 1 - c;
    return dimensions == 2
               ? (2 * s * s * s / (3 * area) - c) / sqrt(area)
               : (0.75 * (2 - h) * (2 - h) / (3 - h) - c) / cbrt(FFX_PI * h * h * (3 - h) / 3);
}

static ffx_shape *add_plate(drop_setup setup, sph_scene *scene, float height, float up)
{
    ffx_shape *plate;
    must(ffx_shape_create_half_space(setup.context, v3(0, height * setup.spacing, 0), v3(0, up, 0),
                                     &plate));
    must(ffx_sph_add_collider(scene->sph, plate));
    return plate;
}

double drop_contact_angle(drop_setup setup, bool collider)
{
    ffx_sph_config config = config_of(setup);
    config.domain.lower.y = collider ? config.domain.lower.y : 0;
    sph_scene scene = block_of(setup, &config, v3_all(setup.side), 0);
    if (collider)
        ffx_shape_destroy(add_plate(setup, &scene, 0, 1));
    settle(setup, &scene, 4);
    const double centre = liquid_measure(scene.water).position.y / (setup.side * setup.spacing);
    sph_scene_destroy(&scene);
    int degrees = 1;
    while (degrees < 180 && cap_centre(setup.dimensions, (degrees + 0.5) * FFX_PI / 180) < centre)
        degrees++;
    return degrees;
}

double drop_bridge_force(drop_setup setup)
{
    const float side = setup.side;
    ffx_sph_config config = config_of(setup);
    config.domain.lower.y = 0;
    sph_scene scene = block_of(setup, &config, v3_all(side), 0);
    ffx_shape *lid = add_plate(setup, &scene, side, -1);
    settle(setup, &scene, 2);
    settle(setup, &scene, 1);
    ffx_vec3 force, torque;
    must(ffx_sph_get_collider_force(scene.sph, lid, &force, &torque));
    ffx_shape_destroy(lid);
    sph_scene_destroy(&scene);
    return -force.y /
           (setup.tension * setup.spacing * (setup.dimensions == 3 ? sqrt(FFX_PI) * side : 2));
}

double drop_puddle_depth(drop_setup setup, float start)
{
    const float depth = setup.side * setup.spacing, height = roundf(start * setup.side);
    ffx_sph_config config = config_of(setup);
    config.gravity.y = (float)(-2 * setup.tension / (DENSITY * depth * depth));
    config.domain.lower.y = 0;
    config.domain.lower.z = -4 * setup.spacing;
    config.domain.upper.z = 4 * setup.spacing;
    const float length = 2 * roundf(4 * setup.side * setup.side / height);
    sph_scene scene = block_of(setup, &config, v3(length, height, 8), 0);
    for (int k = 0; k < 10; k++)
        settle(setup, &scene, 2);

    ffx_vec3 *position = scene_positions(scene.water);
    const float middle = liquid_measure(scene.water).position.x;
    double heights = 0, count = 0;
    for (size_t i = 0; i < ffx_particles_count(scene.water); i++)
        if (fabsf(position[i].x - middle) < 1.5f * depth) {
            heights += position[i].y;
            count++;
        }
    free(position);
    sph_scene_destroy(&scene);
    return 2 * heights / count / depth;
}
