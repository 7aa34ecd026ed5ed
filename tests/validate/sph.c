/* Slower physics of SPH liquid, alone and with cloth. Each test prints what it measured. */
#include "support/testing.h"

#include "scenes/sph_scenes.h"

#include <stdio.h>

#define G 9.81

static int by_x(const void *left, const void *right)
{
    const float a = ((const ffx_vec3 *)left)->x, b = ((const ffx_vec3 *)right)->x;
    return (a > b) - (a < b);
}

/* Martin and Moyce 1952, a column twice as high as wide: from T = 1.19 to 3.33 its front moves at
 * 1.288 widths per unit of T = t sqrt(2 g / width). */
START_TEST(the_surge_front_has_the_measured_speed)
{
    const float width = 0.05715f;
    const ffx_sph_config config = sph_tank_config(v3(22 * width, 3 * width, 0));
    sph_scene scene = sph_scene_create(context, &config, width / 20, 2, v3(width, 2 * width, 1));
    const double times[] = {1.19, 1.43, 1.63, 1.83, 1.98, 2.2, 2.32,
                            2.51, 2.65, 2.83, 2.98, 3.11, 3.33};
    const size_t n = sizeof times / sizeof *times, count = ffx_particles_count(scene.water);
    double t = 0, z = 0, tz = 0, tt = 0;
    for (size_t k = 0; k < n; k++) {
        const double interval = times[k] - (k > 0 ? times[k - 1] : 0);
        assert_ok(ffx_sph_step(scene.sph, scene.water, interval / sqrt(2 * G / width)));
        ffx_vec3 *position = scene_positions(scene.water);
        qsort(position, count, sizeof *position, by_x);
        const double front = position[count * 995 / 1000].x / width;
        free(position);
        t += times[k];
        z += front;
        tz += times[k] * front;
        tt += times[k] * times[k];
    }
    const double speed = (n * tz - t * z) / (n * tt - t * t);
    printf("SPH surge front: %.3f against 1.288\n", speed);
    assert_near(speed / 1.288, 1, 0.15);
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
    tcase_add_test(tests, the_surge_front_has_the_measured_speed);
    tcase_add_test(tests, a_submerged_ball_feels_its_buoyancy);
    tcase_add_loop_test(tests, a_pinned_sheet_holds_a_jet, 0, 2);
}
