/* The turbulence's public calls: bad input, failure, repeatability and memory. */
#include "scenes/surface/turbulence_liquids.h"
#include "support/testing.h"

static const ffx_box no_walls;

static uint64_t hash_of(const ffx_turbulence *waves)
{
    surface_points points = surface_points_of(waves);
    uint64_t hash = scene_hash(0, points.positions, points.count * sizeof *points.positions);
    hash = scene_hash(hash, points.normals, points.count * sizeof *points.normals);
    hash = scene_hash(hash, points.ids, points.count * sizeof *points.ids);
    surface_points_free(&points);
    return hash;
}

static ffx_particles *small_cube(ffx_context *owner)
{
    return liquid_block(owner, (ffx_box){{0, 0, 0}, v3_all(0.08f)}, 0.5f);
}

#define assert_setting_refused(field, value, words)                                                \
    do {                                                                                           \
        ffx_turbulence_config bad = good;                                                          \
        bad.field = (value);                                                                       \
        ffx_turbulence *never;                                                                     \
        assert_refused(ffx_turbulence_create(context, &bad, &never), words);                       \
        assert_refused(ffx_turbulence_set_config(waves, &bad), words);                             \
    } while (0)

START_TEST(bad_settings_are_refused)
{
    const ffx_turbulence_config good = turbulence_config_in(no_walls);
    ffx_turbulence *waves = turbulence_from(context, good);
    assert_setting_refused(size, 0, "size");
    assert_setting_refused(domain.upper.x, -1, "domain");
    assert_setting_refused(domain.lower.y, NAN, "domain");
    assert_setting_refused(match, 2, "match");
    assert_setting_refused(detail, 0.5f, "detail");
    assert_setting_refused(strength, NAN, "strength");
    assert_setting_refused(speed, -1, "speed");
    assert_setting_refused(damping, INFINITY, "damping");
    assert_setting_refused(wavelength, -1, "wavelength");
    assert_setting_refused(octaves, 0, "octaves");
    assert_setting_refused(curvature_radius, NAN, "curvature_radius");
    assert_setting_refused(max_height, -1, "max_height");
    assert_setting_refused(rounds, 0, "rounds");
    assert_setting_refused(inset, 3, "inset");
    ffx_turbulence_config kept;
    assert_ok(ffx_turbulence_get_config(waves, &kept, sizeof kept));
    ck_assert_mem_eq(&kept, &good, sizeof good);
    ffx_turbulence_destroy(waves);
}
END_TEST

START_TEST(bad_arguments_change_nothing)
{
    ffx_particles *water = small_cube(context), *flat = scene_water(context, 0.02f, 2), *points;
    ffx_particles *remote = liquid_ball(context, v3(9000, 0, 0), 0.02f);
    ffx_turbulence_config config = turbulence_config_in(no_walls);
    ffx_turbulence *waves = turbulence_from(context, config), *never;
    turbulence_run(waves, water, 3);
    const uint64_t hash = hash_of(waves);
    surface_points fine = surface_points_of(waves);
    fine.heights[0] = 1;
    fine.heights[7] = NAN;
    double seconds;

    assert_refused(ffx_turbulence_defaults(NULL, sizeof config), "config");
    assert_refused(ffx_turbulence_create(context, NULL, &never), "config");
    assert_refused(ffx_turbulence_create(context, &config, NULL), "turbulence");
    assert_refused(ffx_turbulence_step(NULL, water, 0.1), "turbulence");
    assert_refused(ffx_turbulence_step(waves, NULL, 0.1), "particles");
    assert_refused(ffx_turbulence_step(waves, water, -1), "dt");
    assert_refused(ffx_turbulence_step(waves, water, NAN), "dt");
    assert_fails(ffx_turbulence_step(waves, flat, 0.1), FFX_ERROR_UNSUPPORTED, "2D");
    assert_fails(ffx_turbulence_step(waves, water, 1e9), FFX_ERROR_LIMIT, "substeps");
    assert_fails(ffx_turbulence_step(waves, remote, 0.1), FFX_ERROR_LIMIT, "origin");
    assert_refused(ffx_turbulence_get_points(NULL, &points), "turbulence");
    assert_refused(ffx_turbulence_get_points(waves, NULL), "points");
    assert_refused(ffx_turbulence_set_heights(waves, NULL, fine.count), "heights");
    assert_refused(ffx_turbulence_set_heights(waves, fine.heights, 3), "count");
    assert_refused(ffx_turbulence_set_heights(waves, fine.heights, fine.count), "heights[7]");
    assert_refused(ffx_turbulence_add_collider(waves, NULL), "shape");
    assert_refused(ffx_turbulence_get_stage_time(waves, "pressure", &seconds), "pressure");
    assert_ok(ffx_turbulence_step(waves, water, 0));
    config.wavelength = 0.03f;
    assert_ok(ffx_turbulence_set_config(waves, &config));
    assert_refused(ffx_turbulence_step(waves, water, 0.1), "wavelength");
    ck_assert_uint_eq(hash_of(waves), hash);

    surface_points_free(&fine);
    ffx_turbulence_destroy(waves);
    ffx_turbulence_destroy(NULL);
    ffx_particles_destroy(water);
    ffx_particles_destroy(flat);
    ffx_particles_destroy(remote);
}
END_TEST

START_TEST(outliers_piles_and_a_new_spacing_are_survived)
{
    ffx_particles *water = scene_water(context, 0.02f, 3), *finer = scene_water(context, 0.01f, 3);
    const ffx_vec3 stray = {1e12f, -1e12f, 0}, heaped = {0.1f, 0.1f, 0.1f};
    assert_ok(ffx_particles_add(water, &stray, &stray, NULL, 1));
    for (int i = 0; i < 2000; i++)
        assert_ok(ffx_particles_add(water, &heaped, NULL, NULL, 1));
    ffx_turbulence_config config = turbulence_config_in(no_walls);
    config.match = _i;
    ffx_turbulence *waves = turbulence_from(context, config);
    turbulence_run(waves, water, 2);
    surface_points points = surface_points_of(waves);
    for (size_t i = 0; i < points.count; i++)
        assert_between(v3_distance(points.positions[i], heaped), 0.02, 0.1);

    scene_fill_box(context, finer, v3_all(0), v3_all(0.04f));
    turbulence_run(waves, finer, 1);
    const ffx_turbulence_stats stats = turbulence_stats(waves);
    ck_assert_uint_gt(stats.points, 300);
    ck_assert_uint_eq(stats.added, stats.points);
    ck_assert_uint_eq(stats.removed, points.count);
    assert_near(stats.point_spacing, 0.005, 1e-8);
    surface_points_free(&points);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
    ffx_particles_destroy(finer);
}
END_TEST

/* Progress reports go on until `left` of them have been made. */
static int32_t continue_some(void *left, double fraction)
{
    (void)fraction;
    return (*(int *)left)-- == 0;
}

/* Returns the end state. */
static uint64_t run_with_cancel(int cancelling_call, ffx_status *status)
{
    int left = -1;
    ffx_context_config config = test_context_config();
    config.progress = continue_some;
    config.progress_user = &left;
    ffx_context *frail;
    assert_ok(ffx_context_create(&config, &frail));
    ffx_particles *drop = liquid_ball(frail, v3_all(0.04f), 0.005f), *cube = small_cube(frail);
    ffx_turbulence_config settings = turbulence_config_in(no_walls);
    settings.rounds = 1;
    settings.detail = 1;
    ffx_turbulence *waves = turbulence_from(frail, settings);
    turbulence_run(waves, drop, 1);
    const uint64_t before = hash_of(waves);

    left = cancelling_call;
    *status = ffx_turbulence_step(waves, cube, 0.05);
    left = -1;
    if (*status != FFX_OK) {
        ck_assert_uint_eq(hash_of(waves), before);
        assert_near(turbulence_stats(waves).advanced, 0, 0);
        assert_ok(ffx_turbulence_step(waves, cube, 0.05));
    }
    const uint64_t after = hash_of(waves);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(drop);
    ffx_particles_destroy(cube);
    ffx_context_destroy(frail);
    return after;
}

START_TEST(a_step_that_is_cancelled_anywhere_can_be_repeated)
{
    ffx_status status;
    const uint64_t expected = run_with_cancel(-1, &status);
    unsigned seen = 0;
    for (int call = 0; !(seen & 1u << FFX_OK); call++) {
        ck_assert_uint_eq(run_with_cancel(call, &status), expected);
        seen |= 1u << status;
    }
    ck_assert_uint_eq(seen, 1u << FFX_OK | 1u << FFX_ERROR_CANCELLED);
}
END_TEST

static uint64_t run_splash(ffx_context *threaded)
{
    liquid_splash splash = splash_create(threaded, 0.6f);
    ffx_turbulence_config config = turbulence_config_in(splash.tank);
    config.rounds = 2;
    ffx_turbulence *waves = turbulence_from(threaded, config);
    for (int frame = 0; frame < 6; frame++) {
        config.match = frame % 2;
        must(ffx_turbulence_set_config(waves, &config));
        splash_advance(&splash, 0.05);
        must(ffx_turbulence_step(waves, splash.water, 0.05));
    }
    const uint64_t hash = hash_of(waves);
    ffx_turbulence_destroy(waves);
    splash_destroy(&splash);
    return hash;
}

START_TEST(the_bits_do_not_depend_on_the_threads)
{
    assert_same_bits_at_any_thread_count(run_splash);
}
END_TEST

START_TEST(a_warmed_up_step_allocates_nothing)
{
    ffx_particles *water = liquid_ball(context, v3_all(0), 0.06f);
    ffx_turbulence *waves = turbulence_from(context, turbulence_config_in(no_walls));
    turbulence_run(waves, water, 5);
    ffx_context_stats before, after;
    assert_ok(ffx_context_get_stats(context, &before, sizeof before));
    turbulence_run(waves, water, 10);
    assert_ok(ffx_context_get_stats(context, &after, sizeof after));
    ck_assert_uint_eq(after.allocations, before.allocations);
    ffx_turbulence_destroy(waves);
    ffx_particles_destroy(water);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, bad_settings_are_refused);
    tcase_add_test(tests, bad_arguments_change_nothing);
    tcase_add_loop_test(tests, outliers_piles_and_a_new_spacing_are_survived, 0, 2);
    tcase_add_test(tests, a_step_that_is_cancelled_anywhere_can_be_repeated);
    tcase_add_test(tests, the_bits_do_not_depend_on_the_threads);
    tcase_add_test(tests, a_warmed_up_step_allocates_nothing);
}
