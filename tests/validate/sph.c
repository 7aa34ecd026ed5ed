/* Slower physics of SPH liquid, alone and with cloth. Each test prints what it measured. */
#include "support/testing.h"

#include "scenes/liquid.h"
#include "scenes/sph_scenes.h"

#include <stdio.h>

#define G 9.81

static void step(void *sph, ffx_particles *water, double dt)
{
    assert_ok(ffx_sph_step(sph, water, dt));
}

START_TEST(the_surge_matches_martin_and_moyce)
{
    const ffx_sph_config config = sph_tank_config(surge_tank);
    sph_scene scene = sph_scene_create(context, &config, surge_spacing, _i, v3_all(0));
    const surge_error error = surge_measure(context, scene.water, step, scene.sph);
    printf("SPH surge in %dD: front speed %+.1f%%; heights within %.1f%% of the initial one\n", _i,
           100 * error.front_speed, 100 * error.height);
    assert_near(error.front_speed, 0, 0.15);
    assert_between(error.height, 0, 0.05);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_submerged_ball_feels_its_buoyancy)
{
    const ffx_sph_config config = sph_tank_config(v3(0.24f, 0.5f, 0.24f));
    sph_scene scene = sph_scene_create(context, &config, 0.02f, 3, v3(0.24f, 0.3f, 0.24f));
    ffx_shape *ball;
    assert_ok(ffx_shape_create_sphere(context, v3(0.12f, 0.14f, 0.12f), 0.08f, &ball));
    assert_ok(ffx_sph_add_collider(scene.sph, ball));
    sph_scene_run(&scene, 60);
    assert_ok(ffx_sph_step(scene.sph, scene.water, 0.5));
    ffx_vec3 force, torque;
    assert_ok(ffx_sph_get_collider_force(scene.sph, ball, &force, &torque));
    const double ratio = force.y / (1000 * G * 4 / 3 * FFX_PI * pow(0.08, 3));
    printf("SPH buoyancy of a ball 4 spacings in radius: %.3f of Archimedes'\n", ratio);
    assert_near(ratio, 1, 0.15);
    ffx_shape_destroy(ball);
    sph_scene_destroy(&scene);
}
END_TEST

/* About 6 litres, poured slowly on ordinary fabric or shot at light fabric. */
START_TEST(a_pinned_sheet_holds_a_jet)
{
    const float speed = _i == 0 ? 1 : 10;
    const ffx_sph_config config = sph_tank_config(v3(0.6f, 1, 0.6f));
    sph_scene scene = sph_scene_create(context, &config, 0.02f, 3, v3_all(0));
    ffx_cloth_config fabric;
    assert_ok(ffx_cloth_defaults(&fabric, sizeof fabric));
    fabric.areal_density = _i == 0 ? 0.2f : 0.1f;
    sph_scene_add_cloth(context, &scene,
                        sph_sheet_create(context, &fabric, v3(0, 0.4f, 0), 0.6f, 21, true));
    sph_scene_add_jet(context, &scene, v3(0.3f, 0.6f, 0.3f), v3(0, -speed, 0), 0.06f);
    sph_scene_run(&scene, (int)(30 / speed));
    sph_scene_stop_jet(&scene);
    sph_scene_run(&scene, 90);
    assert_ok(ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, 0.5));

    ffx_vec3 force;
    assert_ok(ffx_cloth_get_pin_force(scene.cloth, &force));
    const size_t count = ffx_particles_count(scene.water);
    const size_t under = sph_scene_count_under(&scene, scene.cloth);
    const double carried = -force.y / (G * (count * 0.008 + 0.36 * fabric.areal_density));
    printf("Jet of %g m/s on %g kg/m^2: %zu of %zu particles under it; pins carry %.3f of the "
           "weight\n",
           speed, fabric.areal_density, under, count, carried);
    ck_assert_uint_eq(under, 0);
    assert_near(carried, 1, 0.03);
    sph_scene_destroy(&scene);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_surge_matches_martin_and_moyce, 2, 4);
    tcase_add_test(tests, a_submerged_ball_feels_its_buoyancy);
    tcase_add_loop_test(tests, a_pinned_sheet_holds_a_jet, 0, 2);
}
