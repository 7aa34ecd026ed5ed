/* SPH liquid against formulas and conservation laws, and its calls against bad input. */
#include "support/testing.h"

#include "scenes/liquid/liquid.h"
#include "scenes/liquid/tank.h"
#include "scenes/sph/sph_scenes.h"

#define G 9.81
#define SPACING 0.02f
#define METHODS 3

/* The method under test. */
static ffx_sph_method method;

static ffx_sph_config config_of(ffx_vec3 size)
{
    ffx_sph_config config = sph_tank_config(size);
    config.method = method;
    return config;
}

static sph_scene tank_of(ffx_vec3 size, int dimensions, ffx_vec3 block)
{
    const ffx_sph_config config = config_of(size);
    return sph_scene_create(context, &config, SPACING, dimensions, block);
}

static ffx_sph_stats stats_of(const sph_scene *scene)
{
    ffx_sph_stats stats;
    assert_ok(ffx_sph_get_stats(scene->sph, &stats, sizeof stats));
    return stats;
}

static ffx_box bounds_of(const sph_scene *scene)
{
    ffx_particles_stats stats;
    assert_ok(ffx_particles_get_stats(scene->water, &stats, sizeof stats));
    return stats.bounds;
}

static double mass_of(const sph_scene *scene)
{
    return 1000.0 * SPACING * SPACING * SPACING * ffx_particles_count(scene->water);
}

START_TEST(a_block_falls_freely_along_any_axis)
{
    method = _i;
    ffx_sph_config config = config_of(v3_all(2));
    config.gravity = v3(3, 0, -4);
    sph_scene scene = sph_scene_create(context, &config, SPACING, 3, v3_all(0));
    scene_fill_box(context, scene.water, v3_all(1), v3_all(1.1f));
    const ffx_vec3 start = liquid_measure(scene.water).position;
    assert_ok(ffx_sph_step(scene.sph, scene.water, 0.3));

    const ffx_vec3 fall = v3_sub(liquid_measure(scene.water).position, start);
    assert_near(v3_distance(fall, v3_scale(config.gravity, 0.5f * 0.3f * 0.3f)), 0, 5e-4);
    assert_near(v3_distance(liquid_measure(scene.water).velocity, v3_scale(config.gravity, 0.3f)),
                0, 1e-4);
    const ffx_box bounds = bounds_of(&scene);
    assert_near(bounds.upper.y - bounds.lower.y, 0.08, 1e-3);
    ck_assert(stats_of(&scene).advanced == 0.3);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_resting_pool_has_hydrostatic_pressure)
{
    method = _i / 2;
    const bool spline = method != FFX_SPH_MULLER;
    const float depth = 0.24f;
    sph_scene scene = tank_of(v3(0.12f, 0.5f, 0.12f), 2 + _i % 2, v3(0.12f, depth, 0.12f));
    sph_scene_run(&scene, 50);
    ffx_vec3 *position = scene_positions(scene.water);
    float *pressure = scene_attribute(scene.water, "pressure");
    float *density = scene_attribute(scene.water, "density");
    for (int band = 0; band < 3; band++) {
        double excess = 0, mean_density = 0, count = 0;
        for (size_t i = 0; i < ffx_particles_count(scene.water); i++) {
            if ((int)(4 * position[i].y / depth) != band)
                continue;
            excess += pressure[i] - 1000 * G * (depth - position[i].y);
            mean_density += density[i];
            count++;
        }
        assert_near(excess / count / (1000 * G * depth), 0, spline ? 0.05 : 0.08);
        if (method == FFX_SPH_DFSPH)
            assert_near(mean_density / count, 1000, 1);
        else
            assert_between(mean_density / count, 1000, 1005);
    }
    assert_near(2 * liquid_measure(scene.water).position.y / depth, 1, spline ? 0.02 : 0.03);

    /* No gap, and no climbing: centres lie half a spacing from the walls. */
    const ffx_box bounds = bounds_of(&scene);
    assert_between(bounds.lower.y / SPACING, 0.35, 0.55);
    assert_between(bounds.lower.x / SPACING, 0.25, 0.55);
    assert_between(bounds.upper.y, depth - SPACING, depth + 0.5 * SPACING);
    free(position);
    free(pressure);
    free(density);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_collider_carries_the_weight_above_it)
{
    method = _i;
    ffx_sph_config config = config_of(v3(0.12f, 0.4f, 0.16f));
    config.domain.lower.y = -0.1f;
    sph_scene scene = sph_scene_create(context, &config, SPACING, 3, v3(0.12f, 0.1f, 0.16f));
    ffx_shape *floor;
    assert_ok(ffx_shape_create_box(context, v3(-1, -1, -1), v3(1, 0, 1), &floor));
    assert_ok(ffx_sph_add_collider(scene.sph, floor));
    sph_scene_run(&scene, 20);
    assert_ok(ffx_sph_step(scene.sph, scene.water, 0.2));

    ffx_vec3 force, torque;
    assert_ok(ffx_sph_get_collider_force(scene.sph, floor, &force, &torque));
    const double weight = mass_of(&scene) * G;
    assert_near(force.y / weight, -1, 0.01);
    assert_near(torque.x / weight, 0.08, 0.002);
    assert_near(torque.z / weight, -0.06, 0.002);
    ffx_shape_destroy(floor);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_moving_collider_loses_what_the_liquid_gains)
{
    method = _i;
    ffx_sph_config config = config_of(v3_all(4));
    config.gravity = v3_all(0);
    sph_scene scene = sph_scene_create(context, &config, SPACING, 3, v3_all(0));
    scene_fill_box(context, scene.water, v3_all(1.94f), v3_all(2.06f));
    ffx_shape *ball;
    assert_ok(ffx_shape_create_sphere(context, v3(1.8f, 2, 2), 0.08f, &ball));
    assert_ok(ffx_shape_set_velocity(ball, v3(3, 0, 0), v3_all(0)));
    assert_ok(ffx_sph_add_collider(scene.sph, ball));
    assert_ok(ffx_sph_step(scene.sph, scene.water, 0.06));

    ffx_vec3 force, torque;
    assert_ok(ffx_sph_get_collider_force(scene.sph, ball, &force, &torque));
    const double gained = mass_of(&scene) * liquid_measure(scene.water).velocity.x;
    assert_between(gained, 1, 2 * 3 * mass_of(&scene));
    assert_near(force.x * 0.06 / gained, -1, 1e-3);
    assert_ok(ffx_shape_set_pose(ball, v3(3 * 0.06f, 0, 0), (ffx_quat){0, 0, 0, 1}));
    assert_between(liquid_clearance(scene.water, ball), 0, 1);
    ffx_shape_destroy(ball);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_press_that_closes_on_the_floor_leaves_nothing_inside)
{
    method = _i;
    sph_scene scene = tank_of(v3(0.4f, 1, 0.08f), 3, v3(0.4f, 0.06f, 0.08f));
    ffx_shape *press;
    assert_ok(ffx_shape_create_box(context, v3(0.1f, 0.1f, -1), v3(0.3f, 2, 1), &press));
    assert_ok(ffx_shape_set_velocity(press, v3(0, -1, 0), v3_all(0)));
    assert_ok(ffx_sph_add_collider(scene.sph, press));
    assert_ok(ffx_sph_step(scene.sph, scene.water, 0.12));
    ck_assert_uint_eq(ffx_particles_count(scene.water), 240);
    ffx_vec3 *position = scene_positions(scene.water);
    for (size_t i = 0; i < 240; i++) {
        assert_between(fabs(position[i].x - 0.2), 0.1 - 1e-6, 0.2);
        assert_between(position[i].y, 0, 1);
        assert_between(position[i].z, 0, 0.08);
    }
    free(position);
    ffx_shape_destroy(press);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(liquid_does_not_stick_to_a_ceiling)
{
    method = _i;
    sph_scene scene = tank_of(v3(0.1f, 1, 0.1f), 3, v3_all(0));
    scene_fill_box(context, scene.water, v3(0, 0.92f, 0), v3(0.1f, 1, 0.1f));
    assert_ok(ffx_sph_step(scene.sph, scene.water, 0.2));
    assert_near(bounds_of(&scene).upper.y, 0.99 - 0.5 * G * 0.2 * 0.2, 0.005);
    sph_scene_destroy(&scene);
}
END_TEST

/* The highest speed over a third of a second, while the piston, if there is one, goes down. */
static double highest_speed(sph_scene *scene, ffx_shape *piston, float piston_speed)
{
    double highest = 0;
    for (int frame = 0; frame < 20; frame++) {
        if (piston)
            assert_ok(ffx_shape_set_pose(piston, v3(0, -piston_speed * frame / 60, 0), UPRIGHT));
        sph_scene_run(scene, 1);
        highest = fmax(highest, liquid_max_speed(scene->water));
    }
    return highest;
}

START_TEST(liquid_that_cannot_escape_does_not_explode)
{
    method = _i;
    sph_scene scene = tank_of(v3(0.2f, 1, 0), 2, v3_all(0.2f));
    ffx_shape *piston;
    assert_ok(ffx_shape_create_box(context, v3(-1, 0.2f, -1), v3(1, 2, 1), &piston));
    assert_ok(ffx_shape_set_velocity(piston, v3(0, -0.2f, 0), v3_all(0)));
    assert_ok(ffx_sph_add_collider(scene.sph, piston));
    assert_between(highest_speed(&scene, piston, 0.2f), 0, 30);
    ck_assert_uint_eq(ffx_particles_count(scene.water), 100);
    ffx_shape_destroy(piston);
    sph_scene_destroy(&scene);

    scene = tank_of(v3(0.2f, 0.2f, 0), 2, v3_all(0.2f));
    sph_scene_add_jet(context, &scene, v3(0.1f, 0.15f, 0), v3(0, -1, 0), 0.02f);
    assert_between(highest_speed(&scene, NULL, 0), 0, 30);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(removing_liquid_between_steps_is_harmless)
{
    method = _i;
    sph_scene scene = tank_of(v3(0.4f, 1, 0), 2, v3_all(0.4f));
    sph_scene_run(&scene, 15);
    ffx_shape *hole;
    assert_ok(ffx_shape_create_sphere(context, v3(0.2f, 0.1f, 0), 0.08f, &hole));
    assert_ok(ffx_particles_remove_inside(scene.water, hole, NULL));
    const size_t count = ffx_particles_count(scene.water);
    assert_between(count, 340, 360);
    const double energy = liquid_measure(scene.water).potential;
    for (int frame = 0; frame < 20; frame++) {
        sph_scene_run(&scene, 1);
        const liquid_means now = liquid_measure(scene.water);
        assert_between((now.kinetic + now.potential) / energy, 0.8, 1.01);
    }
    ck_assert_uint_eq(ffx_particles_count(scene.water), count);
    ffx_shape_destroy(hole);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_heap_of_particles_in_one_place_spreads_gently)
{
    method = _i;
    sph_scene scene = tank_of(v3(0.1f, 1, 0.1f), 3, v3_all(0));
    for (int k = 0; k < 50; k++)
        assert_ok(ffx_particles_add(scene.water, &(ffx_vec3){0.05f, 0.03f, 0.05f}, NULL, NULL, 1));
    assert_between(highest_speed(&scene, NULL, 0), 0, 3);
    ck_assert_uint_eq(ffx_particles_count(scene.water), 50);
    assert_between(bounds_of(&scene).upper.x - bounds_of(&scene).lower.x, SPACING, 0.1);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(new_liquid_is_checked_and_enters_gently)
{
    method = _i;
    sph_scene scene = tank_of(v3(0.1f, 1, 0.1f), 3, v3_all(0.1f));
    ffx_vec3 *position = scene_positions(scene.water);
    assert_ok(ffx_particles_add(scene.water, position, NULL, NULL, 125));
    assert_ok(ffx_particles_add(scene.water, &(ffx_vec3){5, 5, 5}, NULL, NULL, 1));
    sph_scene_run(&scene, 1);
    ck_assert_uint_eq(stats_of(&scene).removed, 1);
    for (int frame = 0; frame < 30; frame++) {
        sph_scene_run(&scene, 1);
        assert_between(liquid_max_speed(scene.water), 0, 3); /* A burst would be near 26 m/s. */
    }
    ck_assert_uint_eq(ffx_particles_count(scene.water), 250);
    assert_ok(ffx_particles_clear(scene.water));
    sph_scene_run(&scene, 1);
    ck_assert(stats_of(&scene).advanced == SPH_FRAME);
    ck_assert_uint_eq(stats_of(&scene).iterations, 0);
    free(position);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_jet_leaves_its_nozzle_evenly)
{
    method = _i;
    ffx_sph_config config = config_of(v3_all(2));
    config.gravity = v3_all(0);
    sph_scene scene = sph_scene_create(context, &config, SPACING, 3, v3_all(0));
    sph_scene_add_jet(context, &scene, v3(0.2f, 1, 1), v3(6, 0, 0), 0.04f);
    sph_scene_run(&scene, 10);
    assert_near(mass_of(&scene) / (1000 * FFX_PI * 0.04 * 0.04), 1, 0.03);
    assert_near(liquid_measure(scene.water).position.x, 0.7, SPACING);
    assert_near(liquid_max_speed(scene.water), 6, 0.1);
    sph_scene_destroy(&scene);
}
END_TEST

/* The centre of a collapsing column, in widths, after the time that its size sets. */
static ffx_vec3 scaled_dam_break(float width, float offset)
{
    const ffx_vec3 corner = v3(offset, offset, 0);
    ffx_sph_config config = config_of(v3_add(corner, v3(5 * width, 3 * width, 0)));
    config.domain.lower = corner;
    sph_scene scene = sph_scene_create(context, &config, width / 10, 2, v3_all(0));
    scene_fill_box(context, scene.water, corner, v3_add(corner, v3_all(width)));
    assert_ok(ffx_sph_step(scene.sph, scene.water, 1.5 * sqrt(width / G)));
    const ffx_vec3 centre =
        v3_scale(v3_sub(liquid_measure(scene.water).position, corner), 1 / width);
    sph_scene_destroy(&scene);
    return centre;
}

START_TEST(defaults_work_at_any_scale_and_place)
{
    method = _i;
    const ffx_vec3 plain = scaled_dam_break(5, 0);
    assert_between(plain.x, 0.8, 1.5);
    assert_near(v3_distance(scaled_dam_break(0.05f, 0), plain), 0, 0.01);
    assert_near(v3_distance(scaled_dam_break(500, 0), plain), 0, 0.01);
    assert_near(v3_distance(scaled_dam_break(5, 100), plain), 0, 0.01);
    assert_near(v3_distance(scaled_dam_break(0.2f, 100), plain), 0, 0.02);
}
END_TEST

static uint64_t splash(ffx_context *threads)
{
    const ffx_sph_config config = config_of(v3(0.6f, 0.5f, 0.2f));
    sph_scene scene = sph_scene_create(threads, &config, SPACING, 3, v3(0.3f, 0.2f, 0.2f));
    ffx_shape *ball;
    must(ffx_shape_create_sphere(threads, v3(0.33f, 0.05f, 0.1f), 0.06f, &ball));
    must(ffx_sph_add_collider(scene.sph, ball));
    sph_scene_run(&scene, 2);
    ffx_vec3 load[2];
    must(ffx_sph_get_collider_force(scene.sph, ball, &load[0], &load[1]));
    const uint64_t hash = scene_hash(scene_hash_particles(scene.water), load, sizeof load);
    ffx_shape_destroy(ball);
    sph_scene_destroy(&scene);
    return hash;
}

START_TEST(threads_do_not_change_the_bits)
{
    method = _i;
    assert_same_bits_at_any_thread_count(splash);
}
END_TEST

START_TEST(a_warm_step_allocates_nothing)
{
    method = _i;
    sph_scene scene = tank_of(v3(0.1f, 0.3f, 0.1f), 3, v3_all(0.1f));
    sph_scene_run(&scene, 20);
    ffx_context_stats before, after;
    assert_ok(ffx_context_get_stats(context, &before, sizeof before));
    sph_scene_run(&scene, 5);
    assert_ok(ffx_context_get_stats(context, &after, sizeof after));
    ck_assert_uint_eq(after.allocations, before.allocations);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_solver_outlives_the_liquid_and_its_context)
{
    const ffx_sph_config config = sph_tank_config(v3_all(1));
    ffx_sph *sph;
    assert_ok(ffx_sph_create(context, &config, &sph));
    for (int round = 1; round <= 3; round++) {
        ffx_particles *water = scene_water(NULL, SPACING, 3);
        scene_fill_box(NULL, water, v3_all(0), v3_all(0.04f * round));
        assert_ok(ffx_sph_step(sph, water, 1e-3));
        ck_assert_int_eq(ffx_particles_count(water), 8L * round * round * round);
        ffx_particles_destroy(water);
    }
    ffx_sph_destroy(sph);
}
END_TEST

START_TEST(an_iteration_cap_is_reported_and_is_no_error)
{
    method = FFX_SPH_DFSPH;
    ffx_sph_config config = config_of(v3(0.1f, 2, 0));
    config.divergence_tolerance = 1e-5f;
    for (int cap = 2; cap <= 2000; cap *= 1000) {
        config.max_iterations = cap;
        sph_scene scene = sph_scene_create(context, &config, SPACING, 2, v3_all(1));
        sph_scene_run(&scene, 1);
        ck_assert_int_eq(stats_of(&scene).converged, cap > 2);
        ck_assert_int_eq(stats_of(&scene).divergence_error <= 1e-5f, cap > 2);
        sph_scene_destroy(&scene);
    }
}
END_TEST

START_TEST(bad_input_is_refused_and_changes_nothing)
{
    sph_scene scene = tank_of(v3_all(1), 3, v3_all(0.1f));
    const uint64_t hash = scene_hash_particles(scene.water);
    const ffx_sph_config good = config_of(v3_all(1));
    const char *const words[] = {
        "method",        "domain",     "gravity",           "viscosity",
        "sound_speed",   "artificial", "max_substep",       "surface_tension",
        "wall_friction", "max_cfl",    "density_tolerance", "divergence_tolerance",
        "max_iterations"};
    enum {
        CASES = sizeof words / sizeof *words
    };
    ffx_sph_config bad[CASES];
    for (int k = 0; k < CASES; k++)
        bad[k] = good;
    bad[0].method = 9;
    bad[1].domain.upper.x = -1;
    bad[2].gravity.z = NAN;
    bad[3].viscosity = -1;
    bad[4].sound_speed = INFINITY;
    bad[5].artificial_viscosity = 2;
    bad[6].max_substep = -1;
    bad[7].surface_tension = NAN;
    bad[8].wall_friction = 1.5f;
    bad[9].max_cfl = 0;
    bad[10].density_tolerance = 0;
    bad[11].divergence_tolerance = 1;
    bad[12].max_iterations = 1;
    for (int k = 0; k < CASES; k++) {
        ffx_sph *made = NULL;
        assert_refused(ffx_sph_create(context, &bad[k], &made), words[k]);
        assert_refused(ffx_sph_set_config(scene.sph, &bad[k]), words[k]);
    }
    assert_refused(ffx_sph_set_config(scene.sph, NULL), "config");
    assert_refused(ffx_sph_step(NULL, scene.water, 1), "sph");
    assert_refused(ffx_sph_step(scene.sph, NULL, 1), "particles");
    assert_refused(ffx_sph_step(scene.sph, scene.water, NAN), "dt");
    assert_refused(ffx_sph_step(scene.sph, scene.water, -1), "dt");
    assert_refused(ffx_sph_add_collider(scene.sph, NULL), "shape");
    assert_fails(ffx_sph_step(scene.sph, scene.water, 1e9), FFX_ERROR_LIMIT, "substeps");
    assert_ok(ffx_sph_step(scene.sph, scene.water, 0));

    const ffx_sph_config flat = config_of(v3(1, 1, 0));
    assert_ok(ffx_sph_set_config(scene.sph, &flat));
    assert_refused(ffx_sph_step(scene.sph, scene.water, 1), "along z");
    ck_assert(scene_hash_particles(scene.water) == hash);
    sph_scene_destroy(&scene);
}
END_TEST

/* On the device, tests share a process. */
static void reset_method(void)
{
    method = 0;
}

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, reset_method, NULL);
    tcase_add_loop_test(tests, a_block_falls_freely_along_any_axis, 0, METHODS);
    tcase_add_loop_test(tests, a_resting_pool_has_hydrostatic_pressure, 0, 2 * METHODS);
    tcase_add_loop_test(tests, a_collider_carries_the_weight_above_it, 0, METHODS);
    tcase_add_loop_test(tests, a_moving_collider_loses_what_the_liquid_gains, 0, METHODS);
    tcase_add_loop_test(tests, a_press_that_closes_on_the_floor_leaves_nothing_inside, 0, METHODS);
    tcase_add_loop_test(tests, liquid_does_not_stick_to_a_ceiling, 0, METHODS);
    tcase_add_loop_test(tests, liquid_that_cannot_escape_does_not_explode, 0, METHODS);
    tcase_add_loop_test(tests, removing_liquid_between_steps_is_harmless, 0, METHODS);
    tcase_add_loop_test(tests, a_heap_of_particles_in_one_place_spreads_gently, 0, METHODS);
    tcase_add_loop_test(tests, new_liquid_is_checked_and_enters_gently, 0, METHODS);
    tcase_add_loop_test(tests, a_jet_leaves_its_nozzle_evenly, 0, METHODS);
    tcase_add_loop_test(tests, defaults_work_at_any_scale_and_place, 0, METHODS);
    tcase_add_loop_test(tests, threads_do_not_change_the_bits, 0, METHODS);
    tcase_add_loop_test(tests, a_warm_step_allocates_nothing, 0, METHODS);
    tcase_add_test(tests, a_solver_outlives_the_liquid_and_its_context);
    tcase_add_test(tests, an_iteration_cap_is_reported_and_is_no_error);
    tcase_add_test(tests, bad_input_is_refused_and_changes_nothing);
}
