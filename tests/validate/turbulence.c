/* Turbulence over long or violent shots. */
#include "scenes/surface/turbulence_holes.h"
#include "support/testing.h"

START_TEST(a_dam_break_under_a_tap_tears_no_holes)
{
    const float widths[] = {0.24f, 0.36f, 0.4f};
    const ffx_turbulence_config defaults = turbulence_config_in((ffx_box){0});
    assert_between(widest_hole_in_dam_break(context, defaults, widths[_i], 70), 0, 2);
}
END_TEST

static double mean_height(const ffx_turbulence *waves)
{
    surface_points points = surface_points_of(waves);
    double mean = 0;
    for (size_t i = 0; i < points.count; i++)
        mean += points.heights[i] / (double)points.count;
    surface_points_free(&points);
    return mean;
}

/* The surface keeps moving, so sources keep feeding the waves and points come and go. */
START_TEST(waves_do_not_grow_in_2000_frames_without_clamps)
{
    liquid_splash splash = splash_create(context, 0.4f);
    ffx_turbulence_config config = turbulence_config_in(splash.tank);
    config.max_height = 1e6f;
    config.damping = 1e-9f;
    ffx_turbulence *waves = turbulence_from(context, config);
    float highest[4] = {0};
    double drift = 0;
    for (int frame = 0; frame < 2000; frame++) {
        splash_advance(&splash, LIQUID_FRAME);
        turbulence_run(waves, splash.water, 1);
        highest[frame / 500] = max_f(turbulence_stats(waves).max_height, highest[frame / 500]);
        drift = fmax(fabs(mean_height(waves)), drift);
    }
    assert_between(drift / LIQUID_SPACING, 0, 0.4);
    assert_between(highest[0] / LIQUID_SPACING, 0.05, 2);
    for (int quarter = 1; quarter < 4; quarter++)
        assert_between(highest[quarter] / highest[0], 0, 1.25);
    ffx_turbulence_destroy(waves);
    splash_destroy(&splash);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_dam_break_under_a_tap_tears_no_holes, 0, 3);
    tcase_add_test(tests, waves_do_not_grow_in_2000_frames_without_clamps);
}
