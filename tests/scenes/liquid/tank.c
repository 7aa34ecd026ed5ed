/* One interface to a tank of FLIP or SPH water. */
#include "scenes/liquid/tank.h"

#include "scenes/geometry_models.h"
#include "scenes/liquid/liquid.h"

liquid_tank tank_create(tank_setup setup, ffx_box domain)
{
    liquid_tank tank = {.context = setup.context,
                        .water = scene_water(setup.context, setup.spacing, setup.dimensions)};
    if (setup.solver == TANK_FLIP) {
        ffx_flip_config config;
        must(ffx_flip_defaults(&config, sizeof config));
        config.domain = domain;
        config.gravity = setup.weightless ? v3_all(0) : config.gravity;
        must(ffx_flip_create(setup.context, &config, &tank.flip));
    } else {
        ffx_sph_config config;
        must(ffx_sph_defaults(&config, sizeof config));
        config.domain = domain;
        config.gravity = setup.weightless ? v3_all(0) : config.gravity;
        config.method = setup.solver == TANK_WCSPH    ? FFX_SPH_WCSPH
                        : setup.solver == TANK_MULLER ? FFX_SPH_MULLER
                                                      : FFX_SPH_DFSPH;
        must(ffx_sph_create(setup.context, &config, &tank.sph));
    }
    return tank;
}

void tank_destroy(liquid_tank *tank)
{
    ffx_coupling_destroy(tank->coupling);
    ffx_flip_destroy(tank->flip);
    ffx_sph_destroy(tank->sph);
    ffx_particles_destroy(tank->water);
}

ffx_shape *tank_adopt(liquid_tank *tank, ffx_shape *shape)
{
    must(tank->flip ? ffx_flip_add_collider(tank->flip, shape)
                    : ffx_sph_add_collider(tank->sph, shape));
    ffx_shape_destroy(shape);
    return shape;
}

ffx_shape *tank_add_box(liquid_tank *tank, ffx_vec3 lower, ffx_vec3 upper)
{
    ffx_shape *shape;
    must(ffx_shape_create_box(tank->context, lower, upper, &shape));
    return tank_adopt(tank, shape);
}

ffx_shape *tank_add_sphere(liquid_tank *tank, ffx_vec3 centre, float radius)
{
    ffx_shape *shape;
    must(ffx_shape_create_sphere(tank->context, centre, radius, &shape));
    return tank_adopt(tank, shape);
}

ffx_shape *tank_add_cylinder(liquid_tank *tank, ffx_vec3 end, float radius)
{
    ffx_shape *shape;
    must(ffx_shape_create_cylinder(tank->context, v3_scale(end, -1), end, radius, &shape));
    return tank_adopt(tank, shape);
}

ffx_shape *tank_add_half_space(liquid_tank *tank, ffx_vec3 point, ffx_vec3 normal)
{
    ffx_shape *shape;
    must(ffx_shape_create_half_space(tank->context, point, normal, &shape));
    return tank_adopt(tank, shape);
}

ffx_shape *tank_add_mesh(liquid_tank *tank, ffx_mesh *mesh, bool shell)
{
    return tank_adopt(tank, scene_mesh_shape(tank->context, mesh, shell, 16));
}

ffx_shape *tank_add_cup(liquid_tank *tank, ffx_box inside, float thickness)
{
    triangle_soup soup = {0};
    if (thickness == 0) {
        soup_add_box(&soup, inside);
        size_t kept = 0;
        for (size_t i = 0; i < soup.count; i++)
            if (ffx_facet_bounds(&soup.facets[i]).lower.y < inside.upper.y)
                soup.facets[kept++] = soup.facets[i];
        soup.count = kept;
    } else {
        const ffx_box outside = box_expand(inside, thickness);
        const ffx_vec3 low = outside.lower,
                       high = {outside.upper.x, inside.upper.y, outside.upper.z};
        soup_add_box(&soup, (ffx_box){low, {high.x, inside.lower.y, high.z}});
        soup_add_box(&soup, (ffx_box){low, {inside.lower.x, high.y, high.z}});
        soup_add_box(&soup, (ffx_box){low, {high.x, high.y, inside.lower.z}});
        soup_add_box(&soup, (ffx_box){{inside.upper.x, low.y, low.z}, high});
        soup_add_box(&soup, (ffx_box){{low.x, low.y, inside.upper.z}, high});
    }
    return tank_add_mesh(tank, soup_to_mesh(tank->context, &soup), thickness == 0);
}

void tank_load(const liquid_tank *tank, const ffx_shape *collider, ffx_vec3 *force,
               ffx_vec3 *torque)
{
    must(tank->flip ? ffx_flip_get_collider_force(tank->flip, collider, force, torque)
                    : ffx_sph_get_collider_force(tank->sph, collider, force, torque));
}

ffx_vec3 tank_force(const liquid_tank *tank, const ffx_shape *collider)
{
    ffx_vec3 force;
    tank_load(tank, collider, &force, NULL);
    return force;
}

static void step(void *scene, ffx_particles *water, double dt)
{
    const liquid_tank *tank = scene;
    if (tank->coupling)
        must(tank->flip ? ffx_coupling_step_flip(tank->coupling, tank->flip, water, dt)
                        : ffx_coupling_step_sph(tank->coupling, tank->sph, water, dt));
    else
        must(tank->flip ? ffx_flip_step(tank->flip, water, dt)
                        : ffx_sph_step(tank->sph, water, dt));
}

void tank_step(liquid_tank *tank, double dt)
{
    step(tank, tank->water, dt);
}

void tank_run(liquid_tank *tank, double seconds)
{
    for (long frame = lround(60 * seconds); frame > 0; frame--)
        tank_step(tank, 1.0 / 60);
}

double tank_settled_depth(liquid_tank *tank)
{
    return liquid_settled_depth(tank->water, step, tank);
}

double tank_volume(const liquid_tank *tank)
{
    ffx_particles_config config;
    must(ffx_particles_get_config(tank->water, &config, sizeof config));
    return (double)ffx_particles_count(tank->water) * pow(config.spacing, 3);
}
