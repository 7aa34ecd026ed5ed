/* FLIP against flows with known answers. tests/validate/flip_flows.c has them at full size. */
#include "scenes/liquid/flows.h"
#include "support/testing.h"

static const int frame_rates[] = {24, 30, 60, 240};

static tank_setup flip(int dimensions, float spacing)
{
    return (tank_setup){context, TANK_FLIP, .spacing = spacing, .dimensions = dimensions};
}

START_TEST(a_dam_break_keeps_its_energy_at_any_frame_rate)
{
    double least = INFINITY, most = 0;
    for (int i = 0; i < 4; i++) {
        const double kept = column_energy_kept(flip(3, 0.01f), 0.08f, frame_rates[i]);
        assert_between(kept, 0.76, 1);
        least = fmin(least, kept);
        most = fmax(most, kept);
    }
    assert_between(most - least, 0, 0.05);
}
END_TEST

START_TEST(thrown_liquid_follows_its_parabola)
{
    assert_between(throw_error(flip(3, 0.02f), frame_rates[_i]), 0, 0.01);
}
END_TEST

START_TEST(a_standing_wave_lasts_ten_periods)
{
    assert_near(standing_wave_measure(flip(2, 0.02f), 0.5f, 0.05f, 10).amplitude, 1, 0.1);
}
END_TEST

/* The surface lies on the faces of cells, and then through their centres. */
START_TEST(a_small_wave_has_airys_period)
{
    assert_near(standing_wave_measure(flip(2, 0.02f), _i ? 0.5f : 0.48f, 0.01f, 3).period, 1, 0.03);
}
END_TEST

START_TEST(a_tank_drains_in_torricellis_time)
{
    assert_near(drain_time_error(flip(2, 0.01f), 0.5f * (float)_i, 0), 0, 0.08);
}
END_TEST

static double worst_drain_error(float spacing)
{
    return fmax(fabs(drain_time_error(flip(2, spacing), 0, 0)),
                fabs(drain_time_error(flip(2, spacing), 1, 0)));
}

START_TEST(a_finer_spacing_drains_more_accurately)
{
    assert_between(worst_drain_error(0.01f), 0, fmax(worst_drain_error(0.02f), DRAIN_UNCERTAINTY));
}
END_TEST

START_TEST(a_wall_takes_the_impulse_that_short_substeps_give)
{
    const wall_impact impact = wall_impact_measure(flip(2, 0.01f), 0);
    assert_near(impact.imbalance, 0, 0.05);
    assert_near(impact.impulse / wall_impact_measure(flip(2, 0.01f), 1.0 / 960).impulse, 1, 0.05);
}
END_TEST

START_TEST(a_layer_falls_freely_from_a_ceiling)
{
    assert_near(ceiling_fall_time(flip(2 + _i / 3, 0.02f), (ceiling_kind)(_i % 3)), 1, 0.2);
}
END_TEST

START_TEST(a_submerged_tap_raises_the_level_as_it_runs)
{
    assert_near(submerged_tap_error(flip(3, 0.02f), 24), 0, 0.03);
}
END_TEST

/* No neck is shut. Under two cells its discharge depends on its place in the grid: the jet may be
 * too thin to count as liquid, and nothing then keeps its particles from crowding through. */
START_TEST(a_narrow_funnel_runs)
{
    assert_between(funnel_discharge(flip(3, 0.02f), _i % 2 ? 3 : 2, _i < 2 ? 0 : 1), 0.25,
                   _i % 2 ? 1.1 : 2);
}
END_TEST

START_TEST(each_box_of_a_wall_bears_its_own_load)
{
    const stacked_loads loads = stacked_wall_loads(flip(2, 0.01f), _i ? 3.3f : 2);
    /* Samples a quarter of a cell apart place a seam between them to within an eighth. */
    for (int box = 0; box < 3; box++)
        assert_near(loads.share[box], 1, _i && box < 2 ? 0.125 / 1.65 : 0.02);
}
END_TEST

START_TEST(sealed_liquid_holds_up_a_piston)
{
    const resting_piston piston = piston_rest(flip(2 + _i % 2, 0.02f), _i < 2 ? 0 : 0.02f);
    assert_near(piston.height, 1, 0.03);
    assert_near(piston.force, 1, 0.03);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_dam_break_keeps_its_energy_at_any_frame_rate);
    tcase_add_loop_test(tests, thrown_liquid_follows_its_parabola, 0, 4);
    tcase_add_test(tests, a_standing_wave_lasts_ten_periods);
    tcase_add_loop_test(tests, a_small_wave_has_airys_period, 0, 2);
    tcase_add_loop_test(tests, a_tank_drains_in_torricellis_time, 0, 3);
    tcase_add_test(tests, a_finer_spacing_drains_more_accurately);
    tcase_add_test(tests, a_wall_takes_the_impulse_that_short_substeps_give);
    tcase_add_loop_test(tests, a_layer_falls_freely_from_a_ceiling, 0, 6);
    tcase_add_test(tests, a_submerged_tap_raises_the_level_as_it_runs);
    tcase_add_loop_test(tests, a_narrow_funnel_runs, 0, 4);
    tcase_add_loop_test(tests, each_box_of_a_wall_bears_its_own_load, 0, 2);
    tcase_add_loop_test(tests, sealed_liquid_holds_up_a_piston, 0, 3);
}
