/* FLIP tanks for tests and benchmarks. */
#include "scenes/liquid/flip_tank.h"

ffx_flip_config flip_tank_config(ffx_vec3 corner)
{
    ffx_flip_config config;
    must(ffx_flip_defaults(&config, sizeof config));
    config.domain.upper = corner;
    return config;
}

liquid_tank flip_tank_create(ffx_context *context, const ffx_flip_config *config, float spacing,
                             int dimensions)
{
    liquid_tank tank = {.context = context, .water = scene_water(context, spacing, dimensions)};
    must(ffx_flip_create(context, config, &tank.flip));
    return tank;
}

ffx_flip_stats flip_tank_stats(const liquid_tank *tank)
{
    ffx_flip_stats stats;
    must(ffx_flip_get_stats(tank->flip, &stats, sizeof stats));
    return stats;
}

liquid_tank flip_tank_dam_break(ffx_context *context, float spacing, int dimensions,
                                ffx_transfer transfer)
{
    ffx_flip_config config = flip_tank_config(v3(3, 2, 1));
    config.transfer = transfer;
    liquid_tank tank = flip_tank_create(context, &config, spacing, dimensions);
    scene_fill_box(context, tank.water, v3_all(0), v3_all(1));
    return tank;
}

liquid_tank flip_tank_reference(ffx_context *context)
{
    const float h = 0.03f, radius = 0.3f * h, across = 2 * radius, up = sqrtf(3) * radius;
    ffx_flip_config config = flip_tank_config(v3(5.377f, 3, 0));
    config.cell_size = h;
    config.pic_time = -1 / (60 * logf(0.9f));
    config.max_cfl = 100; /* No substeps. */
    config.pressure_solver = FFX_PRESSURE_GAUSS_SEIDEL;
    config.max_iterations = 50;
    config.tolerance = 1e-9f; /* Every sweep runs. */
    config.drift_correction = FFX_DRIFT_VELOCITY;
    config.drift_rate = 1.8f;
    config.push_apart_passes = 2;
    config.particle_radius = radius;
    liquid_tank tank = flip_tank_create(context, &config, sqrtf(across * up), 2);
    for (int row = 0; row < 148; row++) {
        for (int column = 0; column < 174; column++) {
            const ffx_vec3 point = {radius * (1 + row % 2) + across * column, radius + up * row, 0};
            must(ffx_particles_add(tank.water, &point, NULL, NULL, 1));
        }
    }
    tank_add_sphere(&tank, v3(3.4f, 2, 0), 0.15f);
    return tank;
}

void flip_tank_step(void *flip, ffx_particles *water, double dt)
{
    must(ffx_flip_step(flip, water, dt));
}
