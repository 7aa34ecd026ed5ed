/* FLIP in thin containers. */
#include "scenes/flip_tank.h"
#include "scenes/liquid.h"
#include "support/testing.h"

static const float G = FFX_STANDARD_GRAVITY, SPACING = 0.02f, DT = 1.0f / 60;
static const ffx_quat UPRIGHT = {0, 0, 0, 1};

/* Its walls lie between grid lines, each differently. */
static const ffx_box CUP = {{0.511f, 0.425f, 0.233f}, {0.751f, 1.025f, 0.453f}};

static flip_tank cup_of_water(float thickness, int dimensions, ffx_shape **cup)
{
    const ffx_flip_config config = flip_tank_config(v3(30, 3, 1));
    flip_tank tank = flip_tank_create(context, &config, SPACING, dimensions);
    ffx_box inside = CUP;
    if (dimensions == 2)
        inside.lower.z = -inside.upper.z;
    *cup = flip_tank_add_cup(&tank, inside, thickness);
    scene_fill_box(context, tank.water, CUP.lower,
                   v3(CUP.upper.x, CUP.lower.y + 0.2f, CUP.upper.z));
    return tank;
}

static void assert_all_in_cup(const flip_tank *tank, ffx_vec3 moved)
{
    ffx_particles_stats stats;
    assert_ok(ffx_particles_get_stats(tank->water, &stats, sizeof stats));
    if (stats.bounds.upper.z == 0)
        stats.bounds.lower.z = stats.bounds.upper.z = CUP.upper.z;
    ck_assert(box_contains(CUP, v3_sub(stats.bounds.lower, moved)));
    ck_assert(box_contains(CUP, v3_sub(stats.bounds.upper, moved)));
}

/* Loop tests take a shell, and a solid with walls of a tenth of a cell. */
#define THICKNESS (_i % 2 ? 0.004f : 0)

START_TEST(a_thin_cup_holds_water_at_rest_and_carries_its_weight)
{
    ffx_shape *cup;
    flip_tank tank = cup_of_water(THICKNESS, 3 - _i / 2, &cup);
    flip_tank_run(&tank, 2);
    assert_all_in_cup(&tank, v3_all(0));
    const double weight = G * 1000 * pow(SPACING, 3) * (double)ffx_particles_count(tank.water);
    assert_near(-flip_tank_force(&tank, cup).y / weight, 1, 0.05);
    assert_near(liquid_measure(tank.water).position.y - CUP.lower.y, 0.1, 0.002);
    assert_between(liquid_max_speed(tank.water), 0, 0.01);
    flip_tank_destroy(&tank);
}
END_TEST

/* Up to 5 m/s in a second, on for a second, and to rest in another. */
START_TEST(a_thin_cup_carried_at_five_metres_a_second_loses_nothing)
{
    ffx_shape *cup;
    flip_tank tank = cup_of_water(THICKNESS, 3, &cup);
    const size_t count = ffx_particles_count(tank.water);
    ffx_vec3 moved = {0};
    for (int frame = 0; frame < 180; frame++) {
        const float speed = 5 * clamp_f(1.5f - fabsf((frame + 0.5f) * DT - 1.5f), 0, 1);
        const ffx_vec3 velocity = v3_scale(v3(0.994f, 0.1f, 0.04f), speed);
        assert_ok(ffx_shape_set_velocity(cup, velocity, v3_all(0)));
        flip_tank_run(&tank, DT);
        moved = v3_add_scaled(moved, velocity, DT);
        assert_ok(ffx_shape_set_pose(cup, moved, UPRIGHT));
        assert_all_in_cup(&tank, moved);
    }
    assert_ok(ffx_shape_set_velocity(cup, v3_all(0), v3_all(0)));
    ck_assert_uint_eq(ffx_particles_count(tank.water), count);
    const double depth = liquid_settled_depth(tank.water, flip_tank_step, tank.flip);
    assert_near((depth - 2 * (CUP.lower.y + moved.y)) / 0.2, 1, 0.05);
    flip_tank_destroy(&tank);
}
END_TEST

START_TEST(no_speed_takes_liquid_through_a_shell)
{
    ffx_shape *cup;
    flip_tank tank = cup_of_water(0, 3, &cup);
    ffx_flip_config config = flip_tank_config(v3(30, 3, 1));
    config.max_cfl = 100; /* Only the crossing test can help. */
    assert_ok(ffx_flip_set_config(tank.flip, &config));
    assert_ok(ffx_shape_set_velocity(cup, v3(0, 60, 0), v3_all(0)));
    flip_tank_run(&tank, DT);
    ck_assert_uint_eq(flip_tank_stats(&tank).substeps, 1);
    assert_all_in_cup(&tank, v3(0, 1, 0));
    flip_tank_destroy(&tank);
}
END_TEST

START_TEST(a_slanted_shell_keeps_two_levels_apart)
{
    const ffx_flip_config config = flip_tank_config(v3(1, 0.8f, 0.2f));
    flip_tank tank = flip_tank_create(context, &config, SPACING, 3);
    ffx_mesh *sheet;
    assert_ok(ffx_mesh_create_grid(context, v3(0.37f, -0.1f, -1), v3(0.3f, 1, 0), v3(0, 0, 2), 4, 3,
                                   &sheet));
    ffx_shape *wall, *right;
    assert_ok(ffx_shape_create_mesh(
        context, sheet, &(ffx_shape_mesh_config){sizeof(ffx_shape_mesh_config), 96, 1}, &wall));
    flip_tank_adopt(&tank, wall);
    assert_ok(ffx_shape_create_half_space(context, v3(0.4f, 0, 0), v3(-1, 0.3f, 0), &right));
    scene_fill_box(context, tank.water, v3_all(0), v3(1, 0.48f, 0.2f));
    assert_ok(ffx_particles_remove_inside(tank.water, right, NULL));
    scene_fill_box(context, tank.water, v3_all(0), v3(1, 0.2f, 0.2f));
    const double height = liquid_measure(tank.water).position.y;
    ffx_particles *probe = scene_water(context, SPACING, 3);
    size_t on_the_right[2];
    for (int run = 0; run < 2; run++) {
        flip_tank_run(&tank, 2 * run);
        ffx_vec3 *positions = scene_positions(tank.water);
        assert_ok(ffx_particles_add(probe, positions, NULL, NULL, ffx_particles_count(tank.water)));
        assert_ok(ffx_particles_remove_inside(probe, right, &on_the_right[run]));
        free(positions);
    }
    ck_assert_uint_eq(on_the_right[1], on_the_right[0]);
    assert_near(liquid_measure(tank.water).position.y / height, 1, 0.01);
    assert_between(liquid_max_speed(tank.water), 0, 0.01);
    ffx_particles_destroy(probe);
    ffx_shape_destroy(right);
    ffx_mesh_destroy(sheet);
    flip_tank_destroy(&tank);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_thin_cup_holds_water_at_rest_and_carries_its_weight, 0, 4);
    tcase_add_loop_test(tests, a_thin_cup_carried_at_five_metres_a_second_loses_nothing, 0, 2);
    tcase_add_test(tests, no_speed_takes_liquid_through_a_shell);
    tcase_add_test(tests, a_slanted_shell_keeps_two_levels_apart);
}
