/* Slower physics of SPH liquid. Each test prints what it measured. */
#include "support/testing.h"

#include "scenes/liquid/liquid.h"
#include "scenes/sph/sph_scenes.h"

#include <stdio.h>

#define G 9.81

static const char *const names[] = {"DFSPH", "WCSPH", "Müller's"};

static void step(void *sph, ffx_particles *water, double dt)
{
    assert_ok(ffx_sph_step(sph, water, dt));
}

START_TEST(the_surge_matches_martin_and_moyce)
{
    const int dimensions = 2 + _i % 2;
    ffx_sph_config config = sph_tank_config(surge_tank);
    config.method = _i / 2;
    sph_scene scene = sph_scene_create(context, &config, surge_spacing, dimensions, v3_all(0));
    const surge_error error = surge_measure(context, scene.water, step, scene.sph);
    printf("%s surge in %dD: front speed %+.1f%%; heights within %.1f%% of the initial one\n",
           names[config.method], dimensions, 100 * error.front_speed, 100 * error.height);
    assert_near(error.front_speed, 0, 0.12);
    assert_between(error.height, 0, 0.05);
    sph_scene_destroy(&scene);
}
END_TEST

/* The worst of four bands of depth, each against its own rho g h. */
static double worst_pressure_error(const ffx_particles *water, double depth)
{
    ffx_vec3 *position = scene_positions(water);
    float *pressure = scene_attribute(water, "pressure");
    double found[5] = {0}, expected[5] = {0}, worst = 0;
    for (size_t i = 0; i < ffx_particles_count(water); i++) {
        const int band = (int)fmin(5 * position[i].y / depth, 4);
        scene_plot("pressure", depth - position[i].y, pressure[i]);
        found[band] += pressure[i];
        expected[band] += 1000 * G * (depth - position[i].y);
    }
    for (int band = 0; band < 4; band++)
        worst = fmax(worst, fabs(found[band] / expected[band] - 1));
    free(position);
    free(pressure);
    return worst;
}

START_TEST(a_broken_dam_settles_at_its_depth_and_pressure)
{
    const int dimensions = 2 + _i % 2;
    ffx_sph_config config = sph_tank_config(v3(0.32f, 1.2f, 0.16f));
    config.method = _i / 2;
    sph_scene scene = sph_scene_create(context, &config, 0.02f, dimensions, v3(0.16f, 0.8f, 0.16f));
    sph_scene_run(&scene, 120);
    const double depth = liquid_settled_depth(scene.water, step, scene.sph);
    sph_scene_run(&scene, 30);
    const double error = worst_pressure_error(scene.water, 0.4);
    printf("%s pool in %dD: %.3f of its depth; pressure within %.1f%% of rho g h\n",
           names[config.method], dimensions, depth / 0.4, 100 * error);
    assert_near(depth / 0.4, 1, 0.02);
    assert_between(error, 0, 0.05);
    sph_scene_destroy(&scene);
}
END_TEST

/* The liquid's centre in widths, as the surge strikes the far wall. Its energy never grows. */
static ffx_vec3 scaled_dam_break(ffx_sph_method method, float width, float offset)
{
    const ffx_vec3 corner = v3_all(offset);
    ffx_sph_config config = sph_tank_config(v3_add(corner, v3(3 * width, 3 * width, width / 2)));
    config.domain.lower = corner;
    config.method = method;
    sph_scene scene = sph_scene_create(context, &config, width / 12, 3, v3_all(0));
    scene_fill_box(context, scene.water, corner, v3_add(corner, v3(width, width, width / 2)));
    ffx_vec3 centre = {0};
    for (int frame = 1; frame <= 60; frame++) {
        step(scene.sph, scene.water, 0.125 * sqrt(width / G));
        const liquid_means now = liquid_measure(scene.water);
        assert_between((now.kinetic + now.potential - G * offset) / (0.5 * G * width), 0.3, 1.01);
        if (frame == 20)
            centre = v3_scale(v3_sub(now.position, corner), 1 / width);
    }
    ck_assert_uint_eq(ffx_particles_count(scene.water), 864);
    sph_scene_destroy(&scene);
    return centre;
}

START_TEST(a_dam_break_is_alike_at_any_scale_and_place)
{
    const float widths[] = {0.05f, 500, 5, 0.25f}, offsets[] = {0, 0, 100, 100};
    const ffx_vec3 plain = scaled_dam_break(_i, 5, 0);
    printf("%s centre differs from that at 5 m by", names[_i]);
    for (int k = 0; k < 4; k++) {
        const float apart = v3_distance(scaled_dam_break(_i, widths[k], offsets[k]), plain);
        printf(" %.1f%% (%g m at %g)", 100 * apart, widths[k], offsets[k]);
        assert_between(apart, 0, 0.02);
    }
    printf("\n");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_surge_matches_martin_and_moyce, 0, 6);
    tcase_add_loop_test(tests, a_broken_dam_settles_at_its_depth_and_pressure, 0, 4);
    tcase_add_loop_test(tests, a_dam_break_is_alike_at_any_scale_and_place, 0, 3);
}
