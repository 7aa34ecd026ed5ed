/* Draws waves, stirred pools, wedges and slits. Lengths in the drawing are in spacings. */
#include "scenes/families/stirred.h"

#include "scenes/liquid/flows.h"
#include "scenes/liquid/liquid.h"

#include <stdlib.h>

scene_metrics family_small_wave(ffx_context *context, tank_solver solver, unsigned seed)
{
    uint64_t state = seed;
    const int length = draw_integer(&state, 30, 80);
    const int depth = draw_integer(&state, 8, length / 2);
    const float height = draw_uniform(&state, 0.2f, 1.2f);
    const scene_scale scale = {2, 1 / (float)length, 60, v3_all(0)};
    const tank_setup setup = {context, solver, scale.spacing, .dimensions = 2};
    const standing_wave wave =
        standing_wave_measure(setup, (float)depth * scale.spacing, height * scale.spacing, 16);
    scene_metrics result = {.metrics = {{"growth", fmax(wave.amplitude - 1, 0), 0.1}}};
    describe_scene(&result, &scale, "%d long, %d deep, %.2f high", length, depth, height);
    return result;
}

static liquid_tank pool_of(ffx_context *context, tank_solver solver, scene_scale *scale,
                           float width, float depth)
{
    scale->offset = v3_all(0);
    const ffx_box domain = {.upper = {width, 3 * depth, 1}};
    const liquid_tank tank = scaled_tank(context, solver, scale, domain, v3(0, 1, 0));
    scene_fill_box(context, tank.water, v3_all(0), scaled_to_world(scale, v3(width, depth, 1)));
    return tank;
}

static void run_frames(liquid_tank *tank, const scene_scale *scale, int frames)
{
    for (int frame = 0; frame < frames; frame++)
        tank_step(tank, scaled_frame(scale));
}

scene_metrics family_stirred_pool(ffx_context *context, tank_solver solver, unsigned seed)
{
    uint64_t state = seed;
    scene_scale scale = draw_scale(&state, 2);
    const float width = (float)draw_integer(&state, 16, 24);
    const float depth = (float)draw_integer(&state, 25, 80);
    liquid_tank tank = pool_of(context, solver, &scale, width, depth);
    if (seed % 2)
        tank_cap_substep(&tank, scaled_frame(&scale) * scale.frame_rate / 1000);
    const double level = liquid_measure(tank.water).potential;
    run_frames(&tank, &scale, scale.frame_rate / 6);

    const size_t count = ffx_particles_count(tank.water);
    ffx_vec3 *velocities = scene_velocities(tank.water);
    for (size_t i = 0; i < count; i++)
        velocities[i] = v3_scale(draw_direction(&state, 2), 5 * scaled_speed(&scale));
    must(ffx_particles_set_velocities(tank.water, velocities, count));
    free(velocities);
    run_frames(&tank, &scale, 4 * scale.frame_rate);

    const liquid_means end = liquid_measure(tank.water);
    tank_destroy(&tank);
    /* A few large eddies remain. */
    scene_metrics result = {.metrics = {{"speed", sqrt(2 * end.kinetic) / scaled_speed(&scale), 1},
                                        {"depth", end.potential / level - 1, 0.02}}};
    describe_scene(&result, &scale, "%g wide and %g deep", width, depth);
    return result;
}

/* Destroys the tank. */
static scene_metrics judge_rest(liquid_tank *tank, const scene_scale *scale)
{
    run_frames(tank, scale, scale->frame_rate);
    const double level = liquid_measure(tank->water).potential;
    run_frames(tank, scale, 4 * scale->frame_rate);
    const liquid_means end = liquid_measure(tank->water);
    tank_destroy(tank);
    return (scene_metrics){.metrics = {{"speed", sqrt(2 * end.kinetic) / scaled_speed(scale), 0.2},
                                       {"change of depth", end.potential / level - 1, 0.01}}};
}

scene_metrics family_wedge(ffx_context *context, tank_solver solver, unsigned seed)
{
    uint64_t state = seed;
    scene_scale scale = draw_scale(&state, 2);
    const float radius = draw_uniform(&state, 4, 8), middle = 15 + scale.offset.x;
    const float gap = draw_uniform(&state, -1, 1);
    liquid_tank tank = pool_of(context, solver, &scale, 30, 32);
    tank_add_sphere(&tank, scaled_to_world(&scale, v3(middle, radius + gap, 0)),
                    radius * scale.spacing);
    scene_metrics result = judge_rest(&tank, &scale);
    describe_scene(&result, &scale, "radius %.1f, %.2f over the floor", radius, gap);
    return result;
}

scene_metrics family_slit(ffx_context *context, tank_solver solver, unsigned seed)
{
    uint64_t state = seed;
    scene_scale scale = draw_scale(&state, 2);
    const float length = draw_uniform(&state, 10, 20);
    const float gap = draw_uniform(&state, 0.9f, 2.1f);
    liquid_tank tank = pool_of(context, solver, &scale, 30, 40);
    tank_add_box(&tank, scaled_to_world(&scale, v3(5, gap, -1)),
                 scaled_to_world(&scale, v3(5 + length, 16, 1)));
    scene_metrics result = judge_rest(&tank, &scale);
    describe_scene(&result, &scale, "%.1f long and %.2f high", length, gap);
    return result;
}
