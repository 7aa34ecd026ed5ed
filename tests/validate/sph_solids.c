/* SPH against solids, shells and floating bodies, in 3D with default settings. */
#include "scenes/liquid/floating.h"
#include "scenes/liquid/solids.h"
#include "scenes/liquid/vessels.h"
#include "support/testing.h"

/* Even loops run DFSPH, and odd ones WCSPH. */
#define SOLVER (_i % 2 ? TANK_WCSPH : TANK_DFSPH)
#define SPH tank_setup_of(context, SOLVER, 3)
#define THICKNESS (_i / 2 ? 0.004f : 0)

START_TEST(buoyancy_is_rho_g_v_and_acts_at_the_centroid)
{
    const buoyancy body = buoyancy_measure(SPH, (sunken_body)(_i / 2), 0.5, 0.5);
    assert_near(body.lift, 1, 0.05);
    assert_between(body.sideways, 0, 0.01);
    assert_near(body.arm, 1, 0.01);
}
END_TEST

START_TEST(a_paddle_gives_the_liquid_the_spin_that_it_reports)
{
    const stirring paddle = paddle_stir(context, SOLVER, 0.01f);
    assert_near(paddle.torque, 1, 0.05);
    assert_between(paddle.clearance, 0, 0.01);
}
END_TEST

START_TEST(a_swelling_mesh_raises_the_level_by_its_volume)
{
    const swelling mesh = mesh_swell(SPH);
    assert_between(mesh.least_clearance, 0, 0.02);
    assert_between(mesh.most_clearance, 0, 0.02);
    assert_near(mesh.height, 1, 0.02);
}
END_TEST

START_TEST(a_thin_cup_holds_water_at_rest_and_carries_its_weight)
{
    const resting_cup cup = cup_rest(SPH, THICKNESS, 0.5);
    ck_assert_uint_eq(cup.lost, 0);
    assert_near(cup.weight, 1, 0.05);
    assert_near(cup.depth, 1, 0.02);
}
END_TEST

START_TEST(a_thin_cup_carried_at_five_metres_a_second_loses_nothing)
{
    const carried_cup cup = carried_cup_measure(SPH, THICKNESS);
    ck_assert_uint_eq(cup.lost, 0);
    assert_near(cup.depth, 1, 0.05);
}
END_TEST

START_TEST(no_speed_takes_liquid_through_a_shell)
{
    ck_assert_uint_eq(cup_throw(SPH), 0);
}
END_TEST

START_TEST(a_slanted_shell_keeps_two_levels_apart)
{
    const divided_pool pool = divided_pool_measure(SPH);
    ck_assert_uint_eq(pool.crossed, 0);
    assert_near(pool.height, 1, 0.02);
}
END_TEST

/* In WCSPH the pressure must first cross the pool a few times, at the speed of sound. */
START_TEST(a_bubble_light_ball_rises_against_its_added_mass)
{
    assert_near(ball_rise(SPH, SOLVER == TANK_WCSPH ? 6 : 1), 1, 0.15);
}
END_TEST

START_TEST(a_light_box_settles_at_its_draught)
{
    const floating_box box = box_float(SPH, 100, _i == 2, 6);
    assert_near(box.draught_error, 0, 0.005);
    assert_between(box.speed, 0, 0.05);
    assert_between(box.tilt, 0, 0.02);
}
END_TEST

START_TEST(a_shell_boat_floats_dry_at_its_draught)
{
    const floating_boat boat = boat_float(SPH);
    assert_near(boat.draught_error, 0, 0.01);
    ck_assert_uint_eq(boat.aboard, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, buoyancy_is_rho_g_v_and_acts_at_the_centroid, 0, 2 * SUNKEN_BODIES);
    tcase_add_loop_test(tests, a_paddle_gives_the_liquid_the_spin_that_it_reports, 0, 2);
    tcase_add_loop_test(tests, a_swelling_mesh_raises_the_level_by_its_volume, 0, 2);
    tcase_add_loop_test(tests, a_thin_cup_holds_water_at_rest_and_carries_its_weight, 0, 4);
    tcase_add_loop_test(tests, a_thin_cup_carried_at_five_metres_a_second_loses_nothing, 0, 4);
    tcase_add_loop_test(tests, no_speed_takes_liquid_through_a_shell, 0, 2);
    tcase_add_loop_test(tests, a_slanted_shell_keeps_two_levels_apart, 0, 2);
    tcase_add_loop_test(tests, a_bubble_light_ball_rises_against_its_added_mass, 0, 2);
    tcase_add_loop_test(tests, a_light_box_settles_at_its_draught, 0, 3);
    tcase_add_loop_test(tests, a_shell_boat_floats_dry_at_its_draught, 0, 2);
}
