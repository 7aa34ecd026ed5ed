/* Taylor-Green eddies in open water. */
#include "scenes/families/swirls.h"

#include "scenes/liquid/liquid.h"

#include <stdlib.h>

/* The stream function is sin(k.x x) sin(k.y y + k.z z), and one of k.y and k.z is 0. */
static void start_eddies(liquid_tank *tank, ffx_vec3 k, float speed)
{
    const size_t count = ffx_particles_count(tank->water);
    const float across = k.y + k.z, stream = speed / max_f(k.x, across);
    ffx_vec3 *values = scene_positions(tank->water);
    for (size_t i = 0; i < count; i++) {
        const float a = k.x * values[i].x, b = k.y * values[i].y + k.z * values[i].z;
        const float other = -stream * k.x * cosf(a) * sinf(b) / across;
        values[i] = v3(stream * across * sinf(a) * cosf(b), other * k.y, other * k.z);
    }
    must(ffx_particles_set_velocities(tank->water, values, count));
    free(values);
}

scene_metrics family_swirl(ffx_context *context, tank_solver solver, unsigned seed)
{
    uint64_t state = seed;
    scene_scale scale = draw_scale(&state, seed % 4 == 3 ? 3 : 2);
    const ffx_vec3 margin = v3_add(scale.offset, v3_all(4));
    const bool in_cup = seed / 4 % 2;
    scale.offset = v3_all(0);
    const bool flat = scale.dimensions == 2;
    const float width = (float)draw_integer(&state, flat ? 40 : 20, flat ? 70 : 30);
    const float depth = (float)draw_integer(&state, flat ? 25 : 12, flat ? 50 : 20);
    const int eddies = draw_integer(&state, 1, 2);
    const float speed = draw_uniform(&state, 0.1f, 0.4f) * sqrtf(depth);
    scene_metrics result = {0};
    describe_scene(&result, &scale, "%s %g wide and %g deep, %d eddies at %.2f sqrt(g spacing)",
                   in_cup ? "cup" : "domain", width, depth, eddies, speed);

    const ffx_box box = {.upper = {width, 2 * depth, width}};
    const ffx_box domain =
        in_cup ? (ffx_box){v3_scale(margin, -1), v3_add(box.upper, margin)} : box;
    liquid_tank tank = scaled_tank(context, solver, &scale, domain, v3(0, 1, 0));
    const ffx_vec3 size = scaled_to_world(&scale, v3(width, depth, width));
    if (in_cup)
        tank_add_cup(&tank,
                     (ffx_box){{0, 0, flat ? -size.z : 0}, scaled_to_world(&scale, box.upper)},
                     (float)draw_integer(&state, 0, 3) * scale.spacing);
    scene_fill_box(context, tank.water, v3_all(0), size);
    const ffx_vec3 half_waves = v3((float)eddies / size.x, flat / size.y, !flat / size.z);
    start_eddies(&tank, v3_scale(half_waves, FFX_PI), speed * scaled_speed(&scale));

    const liquid_means start = liquid_measure(tank.water);
    double gain = 0, sinking = 0;
    for (int frame = 0; frame < 8 * scale.frame_rate; frame++) {
        tank_step(&tank, scaled_frame(&scale));
        const liquid_means now = liquid_measure(tank.water);
        gain = fmax(gain, now.kinetic / start.kinetic - 1);
        sinking = fmax(sinking, fabs(now.potential / start.potential - 1));
    }
    tank_destroy(&tank);
    result.metrics[0] = (scene_metric){"gain of kinetic energy", gain, 0.05};
    result.metrics[1] = (scene_metric){"depth", sinking, 0.02};
    return result;
}
