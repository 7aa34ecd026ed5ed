/* Water in thin cups and behind thin walls. */
#include "scenes/liquid/vessels.h"

#include "scenes/geometry_models.h"
#include "scenes/liquid/liquid.h"

#include <stdlib.h>

static const ffx_box DOMAIN_BOX = {{0, 0, 0}, {30, 3, 1}};
/* Its walls lie between grid lines, each differently. */
static const ffx_box CUP = {{0.511f, 0.425f, 0.233f}, {0.751f, 1.025f, 0.453f}};
static const float DEPTH = 0.2f;

/* In 2D the cup must reach through the plane z = 0. */
static ffx_box inside_of_cup(int dimensions)
{
    ffx_box inside = CUP;
    if (dimensions == 2)
        inside.lower.z = -inside.upper.z;
    return inside;
}

static liquid_tank water_for_cup(tank_setup setup)
{
    const liquid_tank tank = tank_create(setup, DOMAIN_BOX);
    scene_fill_box(tank.context, tank.water, CUP.lower,
                   v3(CUP.upper.x, CUP.lower.y + DEPTH, CUP.upper.z));
    return tank;
}

liquid_tank cup_of_water(tank_setup setup, float thickness, ffx_shape **cup)
{
    liquid_tank tank = water_for_cup(setup);
    *cup = tank_add_cup(&tank, inside_of_cup(setup.dimensions), thickness);
    return tank;
}

size_t cup_count_outside(const liquid_tank *tank, ffx_vec3 moved)
{
    ffx_particles_config config;
    must(ffx_particles_get_config(tank->water, &config, sizeof config));
    const ffx_box inside = inside_of_cup(config.dimensions);
    ffx_vec3 *positions = scene_positions(tank->water);
    size_t outside = 0;
    for (size_t i = 0; i < ffx_particles_count(tank->water); i++)
        outside += !box_contains(inside, v3_sub(positions[i], moved));
    free(positions);
    return outside;
}

resting_cup cup_rest(tank_setup setup, float thickness, double span)
{
    ffx_shape *cup;
    liquid_tank tank = cup_of_water(setup, thickness, &cup);
    tank_run(&tank, 2 - span);
    tank_step(&tank, span);
    const resting_cup result = {
        .lost = cup_count_outside(&tank, v3_all(0)),
        .weight = -tank_force(&tank, cup).y / (FFX_STANDARD_GRAVITY * 1000 * tank_volume(&tank)),
        .depth = 2 * (liquid_measure(tank.water).position.y - CUP.lower.y) / DEPTH,
        .max_speed = liquid_max_speed(tank.water),
    };
    tank_destroy(&tank);
    return result;
}

carried_cup carried_cup_measure(tank_setup setup, float thickness)
{
    ffx_shape *cup;
    liquid_tank tank = cup_of_water(setup, thickness, &cup);
    const size_t count = ffx_particles_count(tank.water);
    const ffx_vec3 heading = {0.994f, 0.1f, setup.dimensions == 3 ? 0.04f : 0};
    carried_cup result = {0};
    ffx_vec3 moved = {0};
    for (int frame = 0; frame < 180; frame++) {
        const float speed = 5 * clamp_f(1.5f - fabsf((frame + 0.5f) * TANK_FRAME - 1.5f), 0, 1);
        const ffx_vec3 velocity = v3_scale(heading, speed);
        must(ffx_shape_set_velocity(cup, velocity, v3_all(0)));
        tank_run(&tank, TANK_FRAME);
        moved = v3_add_scaled(moved, velocity, TANK_FRAME);
        must(ffx_shape_set_pose(cup, moved, UPRIGHT));
        const size_t gone = count - ffx_particles_count(tank.water);
        result.lost = max_z(result.lost, gone + cup_count_outside(&tank, moved));
    }
    must(ffx_shape_set_velocity(cup, v3_all(0), v3_all(0)));
    result.depth = (tank_settled_depth(&tank) - 2 * (CUP.lower.y + moved.y)) / DEPTH;
    tank_destroy(&tank);
    return result;
}

size_t cup_throw(tank_setup setup)
{
    liquid_tank tank = water_for_cup(setup);
    const size_t count = ffx_particles_count(tank.water);
    triangle_soup soup = {0};
    soup_add_box(&soup, inside_of_cup(setup.dimensions));
    ffx_shape *cup = tank_add_mesh(&tank, soup_to_mesh(tank.context, &soup), true);
    const ffx_vec3 velocity = {30, 60, 0};
    must(ffx_shape_set_velocity(cup, velocity, v3_all(0)));
    tank_run(&tank, TANK_FRAME);
    const size_t lost = count - ffx_particles_count(tank.water) +
                        cup_count_outside(&tank, v3_scale(velocity, TANK_FRAME));
    tank_destroy(&tank);
    return lost;
}

static double count_inside(const liquid_tank *tank, const ffx_shape *shape)
{
    ffx_vec3 *positions = scene_positions(tank->water);
    double inside = 0;
    for (size_t i = 0; i < ffx_particles_count(tank->water); i++) {
        float distance;
        must(ffx_shape_get_distances(shape, &positions[i], 1, &distance, NULL));
        inside += distance < 0;
    }
    free(positions);
    return inside;
}

divided_pool divided_pool_measure(tank_setup setup)
{
    ffx_context *context = setup.context;
    liquid_tank tank = tank_create(setup, (ffx_box){.upper = {1, 0.8f, 0.2f}});
    ffx_mesh *sheet;
    must(ffx_mesh_create_grid(context, v3(0.37f, -0.1f, -1), v3(0.3f, 1, 0), v3(0, 0, 2), 4, 3,
                              &sheet));
    tank_add_mesh(&tank, sheet, true);
    ffx_shape *right;
    must(ffx_shape_create_half_space(context, v3(0.4f, 0, 0), v3(-1, 0.3f, 0), &right));
    scene_fill_box(context, tank.water, v3_all(0), v3(1, 0.48f, 0.2f));
    must(ffx_particles_remove_inside(tank.water, right, NULL));
    scene_fill_box(context, tank.water, v3_all(0), v3(1, 0.2f, 0.2f));
    const double height = liquid_measure(tank.water).position.y;
    const double on_the_right = count_inside(&tank, right);

    tank_run(&tank, 2);
    const divided_pool result = {(size_t)fabs(count_inside(&tank, right) - on_the_right),
                                 liquid_measure(tank.water).position.y / height,
                                 liquid_max_speed(tank.water)};
    ffx_shape_destroy(right);
    tank_destroy(&tank);
    return result;
}
