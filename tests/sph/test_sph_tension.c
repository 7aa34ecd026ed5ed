/* Surface tension in SPH against formulas and conservation laws. */
#include "support/testing.h"

#include "scenes/liquid/liquid.h"
#include "scenes/sph/drops.h"

START_TEST(a_cube_becomes_the_drop_of_rayleigh_and_laplace)
{
    const drop_figures drop = drop_measure(drop_setup_of(context, FFX_SPH_DFSPH, 2, 24));
    assert_between(drop.bulge, -1, 0); /* Centres lie half a spacing inside the surface. */
    assert_between(drop.drift, 0, 0.01);
    assert_near(drop.period, 1, 0.2);
    assert_near(drop.pressure, 1, 0.3);
}
END_TEST

START_TEST(a_bridge_pulls_with_its_tension)
{
    assert_near(drop_bridge_force(drop_setup_of(context, _i, 2, 12)), 1, 0.2);
}
END_TEST

START_TEST(walls_and_colliders_meet_liquid_at_a_right_angle)
{
    assert_near(drop_contact_angle(drop_setup_of(context, FFX_SPH_DFSPH, 2, 14), _i), 90, 12);
}
END_TEST

START_TEST(a_puddle_stops_at_its_capillary_depth)
{
    assert_near(drop_puddle_depth(drop_setup_of(context, FFX_SPH_DFSPH, 2, 6), 1.5f), 1, 0.15);
}
END_TEST

/* With a lump on one corner, so that no symmetry hides a fault. */
static sph_scene lopsided_drop(drop_setup setup)
{
    sph_scene scene = drop_create(setup);
    const float half = 0.5f * setup.side * setup.spacing;
    scene_fill_box(setup.context, scene.water, v3(half, 0, 0), v3(2 * half, half, half / 2));
    return scene;
}

START_TEST(a_lopsided_drop_neither_drifts_nor_turns)
{
    const drop_setup setup = drop_setup_of(context, _i, 3, 6);
    sph_scene scene = lopsided_drop(setup);
    const ffx_vec3 start = liquid_measure(scene.water).position;
    assert_ok(ffx_sph_step(scene.sph, scene.water, drop_period(setup) / 2));
    const liquid_means means = liquid_measure(scene.water);
    const double speed = sqrt(2 * means.kinetic);
    assert_between(speed, 0.01, 1);
    assert_near(v3_length(means.velocity) / speed, 0, 1e-4);
    assert_near(v3_distance(means.position, start) / setup.spacing, 0, 1e-3);

    const size_t count = ffx_particles_count(scene.water);
    ffx_vec3 *position = scene_positions(scene.water), *velocity = scene_velocities(scene.water);
    ffx_vec3 spin = {0};
    for (size_t i = 0; i < count; i++)
        spin = v3_add(spin, v3_cross(position[i], velocity[i]));
    assert_near(v3_length(spin) / (count * speed * setup.side * setup.spacing), 0, 1e-3);
    free(position);
    free(velocity);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_lone_particle_and_an_empty_set_stay_still)
{
    sph_scene scene = drop_create(drop_setup_of(context, FFX_SPH_DFSPH, 3, 2));
    assert_ok(ffx_particles_clear(scene.water));
    sph_scene_run(&scene, 1);
    scene_fill_box(context, scene.water, v3_all(0), v3_all(0.001f));
    sph_scene_run(&scene, 1);
    ck_assert_uint_eq(ffx_particles_count(scene.water), 1);
    ck_assert(liquid_max_speed(scene.water) == 0);
    sph_scene_destroy(&scene);
}
END_TEST

static ffx_sph_method method_on_the_ball;

static uint64_t drop_on_a_ball(ffx_context *threads)
{
    sph_scene scene = lopsided_drop(drop_setup_of(threads, method_on_the_ball, 3, 12));
    ffx_shape *ball;
    assert_ok(ffx_shape_create_sphere(threads, v3(0, -0.01f, 0), 0.005f, &ball));
    assert_ok(ffx_sph_add_collider(scene.sph, ball));
    assert_ok(ffx_sph_step(scene.sph, scene.water, 0.01));
    ffx_vec3 load[2];
    assert_ok(ffx_sph_get_collider_force(scene.sph, ball, &load[0], &load[1]));
    const uint64_t hash = scene_hash(scene_hash_particles(scene.water), load, sizeof load);
    ffx_shape_destroy(ball);
    sph_scene_destroy(&scene);
    return hash;
}

START_TEST(threads_do_not_change_the_bits)
{
    method_on_the_ball = _i;
    assert_same_bits_at_any_thread_count(drop_on_a_ball);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_cube_becomes_the_drop_of_rayleigh_and_laplace);
    tcase_add_loop_test(tests, a_bridge_pulls_with_its_tension, 0, 3);
    tcase_add_loop_test(tests, walls_and_colliders_meet_liquid_at_a_right_angle, 0, 2);
    tcase_add_test(tests, a_puddle_stops_at_its_capillary_depth);
    tcase_add_loop_test(tests, a_lopsided_drop_neither_drifts_nor_turns, 0, 3);
    tcase_add_test(tests, a_lone_particle_and_an_empty_set_stay_still);
    tcase_add_loop_test(tests, threads_do_not_change_the_bits, 0, 3);
}
