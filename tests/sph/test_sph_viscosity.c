/* Thick SPH liquid against formulas and conservation laws. */
#include "support/testing.h"

#include "scenes/liquid/liquid.h"
#include "scenes/sph/viscous.h"

#define SPACING VISCOUS_SPACING

static const ffx_sph_method methods[] = {FFX_SPH_DFSPH, FFX_SPH_WCSPH, FFX_SPH_MULLER};

/* Loops go through the methods, and then through their own cases. */
#define METHOD methods[_i % 3]
#define CASE (_i / 3)

static viscous_setup flat(ffx_sph_method method, float viscosity)
{
    return (viscous_setup){context, method, viscosity, .dimensions = 2};
}

/* Honey in substeps short enough for explicit viscosity, honey, and 1000 times honey. */
static viscous_setup regime(ffx_sph_method method, int index)
{
    viscous_setup setup = flat(method, index == 2 ? 1000 * HONEY : HONEY);
    if (index == 0)
        setup.max_substep = method == FFX_SPH_DFSPH ? 6e-5 : 2.2e-5;
    return setup;
}

START_TEST(a_film_runs_down_a_slope_with_nusselts_profile)
{
    const steady_flow film = film_flow(regime(METHOD, CASE), 30, 5, 16, 2);
    ck_assert(film.implicit == (CASE > 0));
    assert_between(film.profile_error, 0, 0.1);
    assert_near(film.drag, 1, 0.05);
}
END_TEST

START_TEST(a_channel_has_poiseuilles_profile_and_wall_shear)
{
    const steady_flow channel = channel_flow(regime(METHOD, CASE), 8);
    ck_assert(channel.implicit == (CASE > 0));
    assert_between(channel.profile_error, 0, 0.1);
    assert_near(channel.drag, 1, 0.05);
}
END_TEST

static ffx_vec3 spinning(ffx_vec3 at)
{
    return v3(0.1f - 20 * at.y, 0.05f + 20 * at.x, 0);
}

/* Means per kg, about the centre of mass. */
typedef struct spin {
    double momentum, inertia;
} spin;

static spin spin_of(const sph_scene *scene)
{
    ffx_vec3 *position = scene_positions(scene->water), *velocity = scene_velocities(scene->water);
    const ffx_vec3 centre = liquid_measure(scene->water).position;
    const size_t count = ffx_particles_count(scene->water);
    spin mean = {0};
    for (size_t i = 0; i < count; i++) {
        const ffx_vec3 arm = v3_sub(position[i], centre);
        mean.momentum += v3_cross(arm, velocity[i]).z / (double)count;
        mean.inertia += v3_dot(arm, arm) / (double)count;
    }
    free(position);
    free(velocity);
    return mean;
}

/* One turn. The last case cuts every solve short. */
START_TEST(a_spinning_blob_keeps_its_momentum_and_its_size)
{
    sph_scene scene =
        viscous_block(flat(METHOD, CASE == 1 ? 1000 * HONEY : HONEY), v3_all(8), spinning);
    ffx_sph_config config;
    assert_ok(ffx_sph_get_config(scene.sph, &config, sizeof config));
    config.max_iterations = CASE == 2 ? 2 : config.max_iterations;
    assert_ok(ffx_sph_set_config(scene.sph, &config));
    const spin before = spin_of(&scene);
    assert_ok(ffx_sph_step(scene.sph, scene.water, 2 * FFX_PI / 20));
    const spin after = spin_of(&scene);
    assert_near(after.momentum / before.momentum, 1, CASE == 2 ? 2e-3 : 1e-3);
    assert_near(after.inertia / before.inertia, 1, 0.1); /* Honey swells: suction leaks. */
    assert_near(v3_distance(liquid_measure(scene.water).velocity, spinning(v3_all(0))), 0, 1e-4);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_stretched_rod_thins_and_has_troutons_viscosity)
{
    const stretched_rod rod = rod_stretch((viscous_setup){context, FFX_SPH_DFSPH, 0.02f, 3, 0});
    assert_near(rod.strain, 1, 0.1);
    assert_between(rod.thinning, 0.33, 0.55); /* Without suction it is 0.21. */
}
END_TEST

/* The liquid must never gain energy. */
static double substeps_to_collapse(viscous_setup setup)
{
    sph_scene scene = viscous_column(setup, 10);
    const double energy = liquid_measure(scene.water).potential;
    double substeps = 0;
    for (int frame = 0; frame < 8; frame++) {
        sph_scene_run(&scene, 1);
        substeps += viscous_stats(&scene).substeps;
        const liquid_means now = liquid_measure(scene.water);
        assert_between((now.kinetic + now.potential) / energy, 0, 1.001);
    }
    sph_scene_destroy(&scene);
    return substeps;
}

START_TEST(thick_liquid_takes_no_more_substeps_than_water)
{
    const double water = substeps_to_collapse(flat(METHOD, 1e-6f));
    assert_between(substeps_to_collapse(flat(METHOD, HONEY)) / water, 0.5, 1.1);
    assert_between(substeps_to_collapse(flat(METHOD, 1000 * HONEY)) / water, 0.5, 1.1);
}
END_TEST

/* Falling freely, its tip would reach 1.2 m/s. */
START_TEST(a_thick_thread_hangs_from_its_nozzle_until_that_stops)
{
    sph_scene scene = viscous_pour(flat(METHOD, 100 * HONEY), 0.5f, 0.2f);
    sph_scene_run(&scene, 6);
    assert_near(liquid_max_speed(scene.water), 0.2, 0.01);
    sph_scene_stop_jet(&scene);
    sph_scene_run(&scene, 1);
    const float speed = liquid_max_speed(scene.water);
    sph_scene_run(&scene, 1);
    assert_near((liquid_max_speed(scene.water) - speed) / SPH_FRAME, 9.81, 0.1);
    sph_scene_destroy(&scene);
}
END_TEST

/* A weightless plate, set sliding on a blob, must end at their common speed. */
START_TEST(friction_brings_a_free_body_to_the_liquids_speed)
{
    sph_scene scene =
        viscous_scene(flat(METHOD, 100 * HONEY), (ffx_box){v3_all(-1), v3_all(1)}, v3_all(0));
    scene_fill_box(context, scene.water, v3(-0.02f, 0, 0), v3(0.02f, 0.008f, 1));
    const float liquid = 1000 * powf(SPACING, 3) * (float)ffx_particles_count(scene.water);
    const float mass = CASE ? 0.01f * liquid : liquid, inertia[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
    ffx_shape *plate;
    assert_ok(ffx_shape_create_box(context, v3(-0.1f, -0.01f, -1), v3(0.1f, 0, 1), &plate));
    assert_ok(ffx_shape_set_friction(plate, 1));
    assert_ok(ffx_shape_set_mass(plate, mass, v3_all(0), inertia));
    assert_ok(ffx_shape_set_velocity(plate, v3(0.1f, 0, 0), v3_all(0)));
    assert_ok(ffx_sph_add_collider(scene.sph, plate));
    sph_scene_run(&scene, 1);

    ffx_vec3 force, torque;
    assert_ok(ffx_sph_get_collider_force(scene.sph, plate, &force, &torque));
    const double common = 0.1 * mass / (mass + liquid);
    assert_near(liquid_measure(scene.water).velocity.x / common, 1, 0.01);
    assert_near((0.1 + force.x * SPH_FRAME / mass) / common, 1, 0.02);
    ffx_shape_destroy(plate);
    sph_scene_destroy(&scene);
}
END_TEST

/* A nozzle and a free ball, over enough particles to be shared among threads. */
static uint64_t pour_on_a_ball(ffx_context *threads, ffx_sph_method method, double seconds)
{
    sph_scene scene = viscous_column((viscous_setup){threads, method, HONEY, 3, 0}, 16);
    sph_scene_add_jet(threads, &scene, v3(0.016f, 0.035f, 0.016f), v3(0, -1, 0), 0.006f);
    const float inertia[9] = {1e-7f, 0, 0, 0, 1e-7f, 0, 0, 0, 1e-7f};
    const ffx_vec3 centre = {0.034f, 0.016f, 0.016f};
    ffx_shape *ball;
    must(ffx_shape_create_sphere(threads, centre, 0.008f, &ball));
    must(ffx_shape_set_friction(ball, 1));
    must(ffx_shape_set_mass(ball, 0.002f, centre, inertia));
    must(ffx_sph_add_collider(scene.sph, ball));
    must(ffx_emitter_step(scene.emitter, scene.water, seconds));
    must(ffx_sph_step(scene.sph, scene.water, seconds));
    ck_assert_uint_gt(viscous_stats(&scene).viscosity_iterations, 0);
    ffx_vec3 load[2];
    must(ffx_sph_get_collider_force(scene.sph, ball, &load[0], &load[1]));
    const uint64_t hash = scene_hash(scene_hash_particles(scene.water), load, sizeof load);
    ffx_shape_destroy(ball);
    sph_scene_destroy(&scene);
    return hash;
}

static uint64_t pour_both_ways(ffx_context *threads)
{
    return pour_on_a_ball(threads, FFX_SPH_DFSPH, 0.004) ^
           pour_on_a_ball(threads, FFX_SPH_WCSPH, 0.0012);
}

START_TEST(threads_do_not_change_the_bits)
{
    assert_same_bits_at_any_thread_count(pour_both_ways);
}
END_TEST

START_TEST(a_warm_step_allocates_nothing)
{
    sph_scene scene = viscous_column(flat(METHOD, 100 * HONEY), 8);
    sph_scene_run(&scene, 2);
    ffx_context_stats before, after;
    assert_ok(ffx_context_get_stats(context, &before, sizeof before));
    sph_scene_run(&scene, 2);
    assert_ok(ffx_context_get_stats(context, &after, sizeof after));
    ck_assert_uint_eq(after.allocations, before.allocations);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(no_particle_one_and_two_coincident_are_harmless)
{
    sph_scene scene = viscous_scene((viscous_setup){context, METHOD, 1000 * HONEY, 3, 0},
                                    (ffx_box){v3_all(-1), v3_all(1)}, v3(0, -6, 0));
    for (int count = 0; count < 3; count++) {
        const ffx_vec3 origins[2] = {0};
        assert_ok(ffx_particles_clear(scene.water));
        assert_ok(ffx_particles_add(scene.water, origins, NULL, NULL, (size_t)count));
        sph_scene_run(&scene, 1);
        assert_near(liquid_max_speed(scene.water), count > 0 ? 0.1 : 0, 0.02);
    }
    sph_scene_destroy(&scene);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_film_runs_down_a_slope_with_nusselts_profile, 0, 9);
    tcase_add_loop_test(tests, a_channel_has_poiseuilles_profile_and_wall_shear, 0, 9);
    tcase_add_loop_test(tests, a_spinning_blob_keeps_its_momentum_and_its_size, 0, 9);
    tcase_add_test(tests, a_stretched_rod_thins_and_has_troutons_viscosity);
    tcase_add_loop_test(tests, thick_liquid_takes_no_more_substeps_than_water, 0, 3);
    tcase_add_loop_test(tests, a_thick_thread_hangs_from_its_nozzle_until_that_stops, 0, 3);
    tcase_add_loop_test(tests, friction_brings_a_free_body_to_the_liquids_speed, 0, 6);
    tcase_add_test(tests, threads_do_not_change_the_bits);
    tcase_add_loop_test(tests, a_warm_step_allocates_nothing, 0, 3);
    tcase_add_loop_test(tests, no_particle_one_and_two_coincident_are_harmless, 0, 3);
}
