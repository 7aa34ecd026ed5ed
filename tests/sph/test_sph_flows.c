/* SPH flows as water does, and does not jam under pressure. tests/validate/sph_flows.c has more. */
#include "scenes/liquid/flows.h"
#include "scenes/liquid/immersed.h"
#include "scenes/liquid/liquid.h"
#include "scenes/sph/sph_scenes.h"
#include "support/testing.h"

#define DFSPH(dimensions) tank_setup_of(context, TANK_DFSPH, dimensions)

START_TEST(a_ball_a_tenth_heavier_than_water_sinks_against_its_drag)
{
    assert_near(ball_settle(DFSPH(3), 1.1f, 0.9f, 1.5).way, 1, 0.3);
}
END_TEST

START_TEST(a_standing_wave_keeps_its_height_and_period)
{
    const standing_wave wave = standing_wave_measure(DFSPH(2), 0.5f, 0.05f, 10);
    assert_between(wave.amplitude, 0.6, 1.05);
    assert_near(wave.period, 1, 0.02);
}
END_TEST

START_TEST(a_cup_on_a_table_bears_its_water)
{
    liquid_tank tank = tank_create(DFSPH(2), (ffx_box){{-1, _i ? -1 : 0, 0}, {1, 1, 1}});
    const ffx_box inside = {{-0.1f, 0, -1}, {0.1f, 0.4f, 1}};
    ffx_shape *cup = tank_add_cup(&tank, inside, 0);
    if (_i)
        tank_add_half_space(&tank, v3_all(0), v3(0, 1, 0));
    scene_fill_box(context, tank.water, inside.lower, v3(0.1f, 0.24f, 1));
    tank_run(&tank, 0.5);
    tank_step(&tank, 0.5);
    assert_near(-tank_force(&tank, cup).y / (1000 * FFX_STANDARD_GRAVITY * tank_volume(&tank)), 1,
                0.01);
    tank_destroy(&tank);
}
END_TEST

/* The pressure must find its way down two narrow channels. */
START_TEST(a_pool_rests_round_a_rock_that_nearly_fills_it)
{
    const float half = 0.46f + 0.12f * (float)_i, radius = half - 0.08f;
    liquid_tank tank = tank_create(DFSPH(2), (ffx_box){{-half, -half, 0}, {half, 1, 1}});
    const ffx_shape *rock = tank_add_sphere(&tank, v3(0.003f, 0.001f, 0), radius);
    scene_fill_box(context, tank.water, v3(-half, -half, 0), v3(half, half, 1));
    tank_run(&tank, 1);
    for (int frame = 0; frame < 10; frame++) {
        tank_step(&tank, 1.0 / 30);
        const double displaced = FFX_PI * radius * radius * 0.02;
        assert_near(tank_force(&tank, rock).y / (1000 * FFX_STANDARD_GRAVITY * displaced), 1, 0.1);
    }
    tank_destroy(&tank);
}
END_TEST

/* The pocket holds 4% too much, beside open water. */
START_TEST(a_sealed_pocket_yields)
{
    liquid_tank tank = tank_create(DFSPH(2), (ffx_box){.upper = {0.6f, 0.6f, 1}});
    tank_add_box(&tank, v3(0.2f, -1, -1), v3(0.3f, 1, 1));
    tank_add_box(&tank, v3(-1, 0.192f, -1), v3(0.25f, 1, 1));
    scene_fill_box(context, tank.water, v3_all(0), v3(0.6f, 0.2f, 1));
    tank_run(&tank, 1);
    for (int frame = 0; frame < 10; frame++) {
        tank_step(&tank, TANK_FRAME);
        ffx_sph_stats stats;
        assert_ok(ffx_sph_get_stats(tank.sph, &stats, sizeof stats));
        assert_between(stats.substeps, 1, 10);
    }
    tank_destroy(&tank);
}
END_TEST

START_TEST(an_overfilled_tank_is_reported_and_takes_no_more_substeps)
{
    const ffx_sph_config config = sph_tank_config(v3_all(0.24f));
    sph_scene scene = sph_scene_create(context, &config, 0.02f, 3, v3(0.24f, 0.2f, 0.24f));
    sph_scene_add_jet(context, &scene, v3(0.12f, 0.21f, 0.12f), v3(0, -1.5f, 0), 0.04f);
    ffx_sph_stats stats;
    for (int frame = 0; frame < 32; frame++) {
        sph_scene_run(&scene, 1);
        assert_ok(ffx_sph_get_stats(scene.sph, &stats, sizeof stats));
        assert_between(stats.substeps, 1, 12);
        if (ffx_particles_count(scene.water) < 1650)
            ck_assert(stats.excess_volume == 0);
    }
    const double excess = ((double)ffx_particles_count(scene.water) - 1728) * pow(0.02, 3);
    assert_between(excess, 0.001, 1);
    assert_near(stats.excess_volume / excess, 1, 0.3);
    sph_scene_destroy(&scene);
}
END_TEST

void add_tests(TCase *tests)
{
    if (!on_device()) /* It takes minutes on a processor. */
        tcase_add_test(tests, a_ball_a_tenth_heavier_than_water_sinks_against_its_drag);
    tcase_add_test(tests, a_standing_wave_keeps_its_height_and_period);
    tcase_add_loop_test(tests, a_cup_on_a_table_bears_its_water, 0, 2);
    tcase_add_loop_test(tests, a_pool_rests_round_a_rock_that_nearly_fills_it, 0, 2);
    tcase_add_test(tests, a_sealed_pocket_yields);
    tcase_add_test(tests, an_overfilled_tank_is_reported_and_takes_no_more_substeps);
}
