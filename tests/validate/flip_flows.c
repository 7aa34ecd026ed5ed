/* FLIP against flows with known answers, at full size. Each prints its figures. */
#include "scenes/liquid/flows.h"
#include "support/testing.h"

#include <stdio.h>

static const int frame_rates[] = {24, 30, 60, 240};

static tank_setup flip(int dimensions, float spacing)
{
    return (tank_setup){context, TANK_FLIP, .spacing = spacing, .dimensions = dimensions};
}

START_TEST(a_dam_break_keeps_its_energy_at_any_frame_rate)
{
    double least = INFINITY, most = 0;
    for (int i = 0; i < 4; i++) {
        const double kept = column_energy_kept(flip(3, 0.01f), 0.4f, frame_rates[i]);
        printf("dam break at %d fps: energy after 1 s %.3f\n", frame_rates[i], kept);
        least = fmin(least, kept);
        most = fmax(most, kept);
    }
    assert_between(least, 0.76, 1);
    assert_between(most, least, fmin(least + 0.05, 1));
}
END_TEST

START_TEST(thrown_liquid_follows_its_parabola)
{
    const double error = throw_error(flip(3, 0.01f), frame_rates[_i]);
    printf("throw at %d fps: error %.4f\n", frame_rates[_i], error);
    assert_between(error, 0, 0.01);
}
END_TEST

START_TEST(a_standing_wave_lasts_ten_periods)
{
    const float spacing = _i ? 0.01f : 0.02f;
    const standing_wave wave = standing_wave_measure(flip(2, spacing), 0.5f, 0.05f, 10);
    printf("standing wave, spacing %g: amplitude %.3f, period %.4f\n", spacing, wave.amplitude,
           wave.period);
    assert_near(wave.amplitude, 1, 0.1);
}
END_TEST

START_TEST(a_small_wave_has_airys_period)
{
    const float spacing = _i < 2 ? 0.02f : 0.01f, depth = _i % 2 ? 0.5f : 0.5f - spacing;
    const standing_wave wave = standing_wave_measure(flip(2, spacing), depth, spacing / 2, 3);
    printf("small wave, spacing %g, depth %g: period %.4f\n", spacing, depth, wave.period);
    assert_near(wave.period, 1, 0.03);
}
END_TEST

static double worst_drain_error(float spacing, double max_substep)
{
    double worst = 0;
    for (int i = 0; i < 4; i++) {
        const float offset = 0.5f * (float)i;
        const double error = drain_time_error(flip(2, spacing), offset, max_substep);
        printf("slot, spacing %g, max_substep %g, offset %g: error of the time %+.3f\n", spacing,
               max_substep, offset, error);
        worst = fmax(worst, isnan(error) ? INFINITY : fabs(error));
    }
    return worst;
}

/* The default substep follows the flow and not the spacing, so its error stays unless it shrinks.
 */
START_TEST(a_tank_drains_in_torricellis_time_and_more_accurately_when_finer)
{
    assert_between(worst_drain_error(0.01f, 0), 0, 0.08);
    assert_between(worst_drain_error(0.005f, 0), 0, 0.08);
    const double coarse = worst_drain_error(0.02f, 1.0 / 240);
    assert_between(worst_drain_error(0.005f, 1.0 / 960), 0, fmax(coarse, DRAIN_UNCERTAINTY));
}
END_TEST

START_TEST(a_wall_takes_the_impulse_that_short_substeps_give)
{
    const wall_impact impact = wall_impact_measure(flip(2, 0.005f), 0);
    const wall_impact converged = wall_impact_measure(flip(2, 0.005f), 1.0 / 960);
    printf("wall: impulse %.1f N s/m, and %.1f at 1/960 s; imbalance %+.4f\n", impact.impulse,
           converged.impulse, impact.imbalance);
    assert_near(impact.imbalance, 0, 0.05);
    assert_near(impact.impulse / converged.impulse, 1, 0.05);
}
END_TEST

START_TEST(a_layer_falls_freely_from_a_ceiling)
{
    static const char *const names[] = {"domain", "box", "shell"};
    const double time = ceiling_fall_time(flip(3, 0.01f), (ceiling_kind)_i);
    printf("ceiling of the %s: %.3f of free fall's time\n", names[_i], time);
    assert_near(time, 1, 0.2);
}
END_TEST

START_TEST(a_submerged_tap_raises_the_level_as_it_runs)
{
    const double error = submerged_tap_error(flip(3, 0.02f), frame_rates[_i]);
    printf("submerged tap at %d fps: error of the depth %+.3f\n", frame_rates[_i], error);
    assert_near(error, 0, 0.03);
}
END_TEST

START_TEST(a_narrow_funnel_runs)
{
    static const float necks[] = {2, 3, 6}, offsets[] = {0, 0.5f, 1, 1.7f};
    const float neck = necks[_i / 4], offset = offsets[_i % 4];
    const double discharge = funnel_discharge(flip(3, 0.01f), neck, offset);
    printf("funnel, neck %g, offset %g: discharge %.2f\n", neck, offset, discharge);
    assert_between(discharge, 0.25, neck > 2 ? 1.1 : 2); /* As in tests/flip/test_flip_flows.c. */
}
END_TEST

START_TEST(each_box_of_a_wall_bears_its_own_load)
{
    static const float seams[] = {2, 3, 3.3f, 8.6f};
    const stacked_loads loads = stacked_wall_loads(flip(3, 0.01f), seams[_i]);
    printf("stacked boxes, seam at %g: loads %.3f %.3f %.3f\n", seams[_i], loads.share[0],
           loads.share[1], loads.share[2]);
    /* Samples a quarter of a cell apart place a seam between them to within an eighth. */
    for (int box = 0; box < 3; box++)
        assert_near(loads.share[box], 1, seams[_i] == floorf(seams[_i]) ? 0.02 : 0.125 / 1.65);
}
END_TEST

START_TEST(sealed_liquid_holds_up_a_piston)
{
    const float drop = _i ? 0.02f : 0;
    const resting_piston piston = piston_rest(flip(3, 0.01f), drop);
    printf("piston from %g m: height %.3f, force %.3f\n", drop, piston.height, piston.force);
    assert_near(piston.height, 1, 0.03);
    assert_near(piston.force, 1, 0.03);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_dam_break_keeps_its_energy_at_any_frame_rate);
    tcase_add_loop_test(tests, thrown_liquid_follows_its_parabola, 0, 4);
    tcase_add_loop_test(tests, a_standing_wave_lasts_ten_periods, 0, 2);
    tcase_add_loop_test(tests, a_small_wave_has_airys_period, 0, 4);
    tcase_add_test(tests, a_tank_drains_in_torricellis_time_and_more_accurately_when_finer);
    tcase_add_test(tests, a_wall_takes_the_impulse_that_short_substeps_give);
    tcase_add_loop_test(tests, a_layer_falls_freely_from_a_ceiling, 0, 3);
    tcase_add_loop_test(tests, a_submerged_tap_raises_the_level_as_it_runs, 0, 4);
    tcase_add_loop_test(tests, a_narrow_funnel_runs, 0, 12);
    tcase_add_loop_test(tests, each_box_of_a_wall_bears_its_own_load, 0, 4);
    tcase_add_loop_test(tests, sealed_liquid_holds_up_a_piston, 0, 2);
}
