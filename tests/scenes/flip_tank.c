#include "scenes/flip_tank.h"

#include "scenes/geometry_models.h"

ffx_flip_config flip_tank_config(ffx_vec3 corner)
{
    ffx_flip_config config;
    must(ffx_flip_defaults(&config, sizeof config));
    config.domain.upper = corner;
    return config;
}

flip_tank flip_tank_create(ffx_context *context, const ffx_flip_config *config, float spacing,
                           int dimensions)
{
    flip_tank tank = {context, scene_water(context, spacing, dimensions), NULL};
    must(ffx_flip_create(context, config, &tank.flip));
    return tank;
}

void flip_tank_destroy(flip_tank *tank)
{
    ffx_flip_destroy(tank->flip);
    ffx_particles_destroy(tank->water);
}

ffx_shape *flip_tank_adopt(flip_tank *tank, ffx_shape *shape)
{
    must(ffx_flip_add_collider(tank->flip, shape));
    ffx_shape_destroy(shape);
    return shape;
}

ffx_shape *flip_tank_add_box(flip_tank *tank, ffx_vec3 lower, ffx_vec3 upper)
{
    ffx_shape *shape;
    must(ffx_shape_create_box(tank->context, lower, upper, &shape));
    return flip_tank_adopt(tank, shape);
}

ffx_shape *flip_tank_add_sphere(flip_tank *tank, ffx_vec3 centre, float radius)
{
    ffx_shape *shape;
    must(ffx_shape_create_sphere(tank->context, centre, radius, &shape));
    return flip_tank_adopt(tank, shape);
}

ffx_shape *flip_tank_add_half_space(flip_tank *tank, ffx_vec3 point, ffx_vec3 normal)
{
    ffx_shape *shape;
    must(ffx_shape_create_half_space(tank->context, point, normal, &shape));
    return flip_tank_adopt(tank, shape);
}

ffx_shape *flip_tank_add_cup(flip_tank *tank, ffx_box inside, float thickness)
{
    model soup = {0};
    if (thickness == 0) {
        model_add_box(&soup, inside);
        size_t kept = 0;
        for (size_t i = 0; i < soup.count; i++)
            if (ffx_facet_bounds(&soup.facets[i]).lower.y < inside.upper.y)
                soup.facets[kept++] = soup.facets[i];
        soup.count = kept;
    } else {
        const ffx_box outside = box_expand(inside, thickness);
        const ffx_vec3 low = outside.lower,
                       high = {outside.upper.x, inside.upper.y, outside.upper.z};
        model_add_box(&soup, (ffx_box){low, {high.x, inside.lower.y, high.z}});
        model_add_box(&soup, (ffx_box){low, {inside.lower.x, high.y, high.z}});
        model_add_box(&soup, (ffx_box){low, {high.x, high.y, inside.lower.z}});
        model_add_box(&soup, (ffx_box){{inside.upper.x, low.y, low.z}, high});
        model_add_box(&soup, (ffx_box){{low.x, low.y, inside.upper.z}, high});
    }
    ffx_shape_mesh_config config;
    must(ffx_shape_mesh_defaults(&config, sizeof config));
    config.shell = thickness == 0;
    if (!config.shell)
        config.resolution = 16;
    ffx_mesh *mesh = model_to_mesh(tank->context, &soup);
    ffx_shape *cup;
    must(ffx_shape_create_mesh(tank->context, mesh, &config, &cup));
    ffx_mesh_destroy(mesh);
    return flip_tank_adopt(tank, cup);
}

ffx_vec3 flip_tank_force(const flip_tank *tank, const ffx_shape *collider)
{
    ffx_vec3 force;
    must(ffx_flip_get_collider_force(tank->flip, collider, &force, NULL));
    return force;
}

void flip_tank_run(flip_tank *tank, double seconds)
{
    for (long step = lround(60 * seconds); step > 0; step--)
        must(ffx_flip_step(tank->flip, tank->water, 1.0 / 60));
}

ffx_flip_stats flip_tank_stats(const flip_tank *tank)
{
    ffx_flip_stats stats;
    must(ffx_flip_get_stats(tank->flip, &stats, sizeof stats));
    return stats;
}

flip_tank flip_tank_dam_break(ffx_context *context, float spacing, int dimensions,
                              ffx_transfer transfer)
{
    ffx_flip_config config = flip_tank_config(v3(3, 2, 1));
    config.transfer = transfer;
    flip_tank tank = flip_tank_create(context, &config, spacing, dimensions);
    scene_fill_box(context, tank.water, v3_all(0), v3_all(1));
    return tank;
}

flip_tank flip_tank_reference(ffx_context *context)
{
    const float h = 0.03f, radius = 0.3f * h, across = 2 * radius, up = sqrtf(3) * radius;
    ffx_flip_config config = flip_tank_config(v3(5.377f, 3, 0));
    config.cell_size = h;
    config.pic_time = -1 / (60 * logf(0.9f));
    config.max_cfl = 100; /* No substeps, */
    config.pressure_solver = FFX_PRESSURE_GAUSS_SEIDEL;
    config.max_iterations = 50;
    config.tolerance = 1e-9f; /* and every sweep. */
    config.drift_correction = FFX_DRIFT_VELOCITY;
    config.drift_rate = 1.8f;
    config.push_apart_passes = 2;
    config.particle_radius = radius;
    flip_tank tank = flip_tank_create(context, &config, sqrtf(across * up), 2);
    for (int row = 0; row < 148; row++) {
        for (int column = 0; column < 174; column++) {
            const ffx_vec3 point = {radius * (1 + row % 2) + across * column, radius + up * row, 0};
            must(ffx_particles_add(tank.water, &point, NULL, NULL, 1));
        }
    }
    flip_tank_add_sphere(&tank, v3(3.4f, 2, 0), 0.15f);
    return tank;
}

void flip_tank_step(void *flip, ffx_particles *water, double dt)
{
    must(ffx_flip_step(flip, water, dt));
}
