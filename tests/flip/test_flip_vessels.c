/* FLIP in thin containers. */
#include "scenes/liquid/flip_tank.h"
#include "scenes/liquid/vessels.h"
#include "support/testing.h"

#define FLIP(dimensions) tank_setup_of(context, TANK_FLIP, dimensions)
/* Loop tests take a shell, and a solid with walls of a tenth of a cell. */
#define THICKNESS (_i % 2 ? 0.004f : 0)

START_TEST(a_thin_cup_holds_water_at_rest_and_carries_its_weight)
{
    const resting_cup cup = cup_rest(FLIP(3 - _i / 2), THICKNESS, 1.0 / 60);
    ck_assert_uint_eq(cup.lost, 0);
    assert_near(cup.weight, 1, 0.05);
    assert_near(cup.depth, 1, 0.02);
    assert_between(cup.max_speed, 0, 0.01);
}
END_TEST

START_TEST(a_thin_cup_carried_at_five_metres_a_second_loses_nothing)
{
    const carried_cup cup = carried_cup_measure(FLIP(3), THICKNESS);
    ck_assert_uint_eq(cup.lost, 0);
    assert_near(cup.depth, 1, 0.05);
}
END_TEST

/* The lift gets fast enough for several substeps, of which only the first sees its velocity change.
 */
START_TEST(water_in_a_lift_weighs_what_the_acceleration_says)
{
    const float acceleration = _i ? 5 : -4;
    ffx_shape *cup;
    liquid_tank tank = cup_of_water(FLIP(2), 0, &cup);
    ffx_flip_config config;
    assert_ok(ffx_flip_get_config(tank.flip, &config, sizeof config));
    config.domain = box_expand(config.domain, 20);
    assert_ok(ffx_flip_set_config(tank.flip, &config));
    tank_run(&tank, 0.5);
    const double weight = 1000 * tank_volume(&tank) * (FFX_STANDARD_GRAVITY + acceleration);
    for (int frame = 1; frame <= 48; frame++) {
        const float time = (float)frame / 24;
        assert_ok(ffx_shape_set_pose(cup, v3(0, acceleration * time * time / 2, 0), UPRIGHT));
        tank_step(&tank, 1.0 / 24);
        if (frame > 1)
            assert_near(-tank_force(&tank, cup).y / weight, 1, 0.05);
    }
    tank_destroy(&tank);
}
END_TEST

START_TEST(no_speed_takes_liquid_through_a_shell)
{
    ffx_shape *cup;
    liquid_tank tank = cup_of_water(FLIP(3), 0, &cup);
    ffx_flip_config config;
    assert_ok(ffx_flip_get_config(tank.flip, &config, sizeof config));
    config.max_cfl = 100; /* Only the crossing test can help. */
    assert_ok(ffx_flip_set_config(tank.flip, &config));
    assert_ok(ffx_shape_set_velocity(cup, v3(0, 60, 0), v3_all(0)));
    tank_run(&tank, TANK_FRAME);
    ck_assert_uint_eq(flip_tank_stats(&tank).substeps, 1);
    ck_assert_uint_eq(cup_count_outside(&tank, v3(0, 1, 0)), 0);
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_slanted_shell_keeps_two_levels_apart)
{
    const divided_pool pool = divided_pool_measure(FLIP(3));
    ck_assert_uint_eq(pool.crossed, 0);
    assert_near(pool.height, 1, 0.01);
    assert_between(pool.max_speed, 0, 0.01);
}
END_TEST

/* Drops strike a tray that has a fifth of their mass, at a slant. A rough one takes them along. */
START_TEST(spray_and_friction_give_a_light_body_the_momentum_that_they_lose)
{
    tank_setup setup = FLIP(3);
    setup.weightless = true;
    liquid_tank tank = tank_create(setup, (ffx_box){v3_all(-5), v3_all(5)});
    const ffx_vec3 thrown = {0.2f, -1, 0};
    for (int x = 0; x < 10; x++)
        for (int z = 0; z < 10; z++)
            assert_ok(ffx_particles_add(
                tank.water,
                (ffx_vec3[]){v3(0.1f * (float)x - 0.45f, 0.1f, 0.1f * (float)z - 0.45f)}, &thrown,
                NULL, 1));
    const float drops = 1000 * (float)tank_volume(&tank), mass = drops / 5;
    ffx_shape *tray = tank_add_box(&tank, v3(-1, -0.1f, -1), v3(1, 0, 1));
    assert_ok(ffx_shape_set_friction(tray, (float)_i));
    assert_ok(ffx_shape_set_mass(tray, mass, v3_all(0), (float[9]){1, 0, 0, 0, 1, 0, 0, 0, 1}));
    ffx_vec3 position = {0}, velocity = {0};
    for (int frame = 0; frame < 30; frame++) {
        assert_ok(ffx_shape_set_pose(tray, position, UPRIGHT));
        assert_ok(ffx_shape_set_velocity(tray, velocity, v3_all(0)));
        tank_step(&tank, TANK_FRAME);
        velocity = v3_add_scaled(velocity, tank_force(&tank, tray), TANK_FRAME / mass);
        position = v3_add_scaled(position, velocity, TANK_FRAME);
    }
    const float shared = drops / (drops + mass);
    assert_near(velocity.y, shared * thrown.y, 0.01);
    assert_near(velocity.x, (float)_i * shared * thrown.x, 0.002);
    tank_destroy(&tank);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_thin_cup_holds_water_at_rest_and_carries_its_weight, 0, 4);
    tcase_add_loop_test(tests, a_thin_cup_carried_at_five_metres_a_second_loses_nothing, 0, 2);
    tcase_add_loop_test(tests, water_in_a_lift_weighs_what_the_acceleration_says, 0, 2);
    tcase_add_loop_test(tests, spray_and_friction_give_a_light_body_the_momentum_that_they_lose, 0,
                        2);
    tcase_add_test(tests, no_speed_takes_liquid_through_a_shell);
    tcase_add_test(tests, a_slanted_shell_keeps_two_levels_apart);
}
