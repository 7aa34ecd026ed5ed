/* Liquid and cloth together, with the default settings and ordinary fabric. */
#include "support/testing.h"

#include "scenes/cloth/wet_cloth.h"
#include "scenes/liquid/liquid.h"
#include "scenes/sph/sph_scenes.h"

#define G 9.81
#define SPACING 0.03f
#define PARTICLE_MASS (1000.0 * SPACING * SPACING * SPACING)
#define WIDTH 0.36f

enum {
    SIDE = 11,
    VERTICES = SIDE * SIDE
};

/* A sheet 0.5 m up that closes off a shaft, so that water can get below only through it. */
static sph_scene hammock(ffx_context *owner)
{
    const ffx_sph_config config = sph_tank_config(v3(WIDTH, 1, WIDTH));
    sph_scene scene = sph_scene_create(owner, &config, SPACING, 3, v3_all(0));
    sph_scene_add_cloth(owner, &scene,
                        sph_sheet_create(owner, NULL, v3(0, 0.5f, 0), WIDTH, SIDE, true));
    return scene;
}

static ffx_coupling_stats stats_of(const sph_scene *scene)
{
    ffx_coupling_stats stats;
    assert_ok(ffx_coupling_get_stats(scene->coupling, &stats, sizeof stats));
    return stats;
}

static float middle_height(const ffx_cloth *cloth)
{
    ffx_vec3 position[VERTICES];
    assert_ok(ffx_cloth_get_positions(cloth, position, VERTICES));
    return position[VERTICES / 2].y;
}

START_TEST(cloth_sags_under_poured_water_and_holds_it_up)
{
    sph_scene scene = hammock(context);
    sph_scene_run(&scene, 20);
    const float dry_sag = 0.5f - middle_height(scene.cloth);
    sph_scene_add_jet(context, &scene, v3(0.18f, 0.62f, 0.18f), v3(0, -1, 0), 0.06f);
    sph_scene_run(&scene, 20);
    sph_scene_stop_jet(&scene);
    sph_scene_run(&scene, 50);
    assert_ok(ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, 0.5));

    const size_t count = ffx_particles_count(scene.water);
    ck_assert_uint_gt(count, 130);
    ck_assert_uint_eq(sph_scene_count_under(&scene, scene.cloth), 0);
    assert_between((0.5f - middle_height(scene.cloth)) / dry_sag, 3, 100);
    ffx_vec3 force;
    assert_ok(ffx_cloth_get_pin_force(scene.cloth, &force));
    assert_near(-force.y / (G * (count * PARTICLE_MASS + 0.2 * WIDTH * WIDTH)), 1, 0.03);
    assert_between(liquid_max_speed(scene.water), 0, 1); /* It arrived at about 2 m/s. */

    /* Without the cloth it falls, and the count sees that. */
    assert_ok(ffx_coupling_remove_cloth(scene.coupling, scene.cloth));
    sph_scene_run(&scene, 20);
    ck_assert_uint_gt(sph_scene_count_under(&scene, scene.cloth), count / 2);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(ccd_stops_what_pressure_cannot)
{
    sph_scene scene = hammock(context);
    for (uint32_t vertex = 0; _i == 1 && vertex < VERTICES; vertex++)
        assert_ok(ffx_cloth_pin(scene.cloth, &vertex, 1));
    /* Drops at the speed of sound, aimed at a vertex, an edge and a face. */
    const ffx_vec3 drops[] = {{0.18f, 0.6f, 0.18f}, {0.108f, 0.6f, 0.09f}, {0.26f, 0.6f, 0.275f}};
    const ffx_vec3 down[] = {{0, -32, 0}, {0, -32, 0}, {0, -32, 0}};
    assert_ok(ffx_particles_add(scene.water, drops, down, NULL, 3));
    sph_scene_run(&scene, 1);
    ck_assert_uint_gt(stats_of(&scene).corrections, 0);
    ck_assert_uint_eq(sph_scene_count_under(&scene, scene.cloth), 0);
    sph_scene_destroy(&scene);
}
END_TEST

typedef struct momentum {
    ffx_vec3 linear, angular;
} momentum;

static void add_momentum(momentum *sum, ffx_vec3 position, ffx_vec3 velocity, float mass)
{
    sum->linear = v3_add_scaled(sum->linear, velocity, mass);
    sum->angular = v3_add_scaled(sum->angular, v3_cross(position, velocity), mass);
}

static momentum momentum_of(const ffx_particles *water, ffx_cloth *const *cloths, int cloth_count)
{
    momentum sum = {0};
    ffx_vec3 *x = scene_positions(water), *v = scene_velocities(water);
    for (size_t i = 0; i < ffx_particles_count(water); i++)
        add_momentum(&sum, x[i], v[i], PARTICLE_MASS);
    free(x);
    free(v);
    for (int k = 0; k < cloth_count; k++) {
        ffx_vec3 position[VERTICES], velocity[VERTICES];
        float mass[VERTICES];
        assert_ok(ffx_cloth_get_positions(cloths[k], position, VERTICES));
        assert_ok(ffx_cloth_get_velocities(cloths[k], velocity, VERTICES));
        assert_ok(ffx_cloth_get_masses(cloths[k], mass, VERTICES));
        for (int a = 0; a < VERTICES; a++)
            add_momentum(&sum, position[a], velocity[a], mass[a]);
    }
    return sum;
}

START_TEST(momentum_is_kept_with_two_free_cloths)
{
    ffx_sph_config config = sph_tank_config(v3_all(5));
    config.domain.lower = v3_all(-5);
    config.gravity = v3_all(0);
    sph_scene scene = sph_scene_create(context, &config, SPACING, 3, v3_all(0));
    ffx_cloth_config weightless;
    assert_ok(ffx_cloth_defaults(&weightless, sizeof weightless));
    weightless.gravity = v3_all(0);
    ffx_cloth *cloths[2];
    for (int k = 0; k < 2; k++) {
        cloths[k] = sph_sheet_create(context, &weightless, v3(0.4f * k, 0, 0), WIDTH, SIDE, false);
        sph_scene_add_cloth(context, &scene, cloths[k]);
    }
    ffx_shape *block;
    assert_ok(
        ffx_shape_create_box(context, v3(0.29f, 0.06f, 0.12f), v3(0.47f, 0.12f, 0.21f), &block));
    assert_ok(ffx_particles_fill(scene.water, block, v3(0, -3, 0.5f)));
    const momentum before = momentum_of(scene.water, cloths, 2);
    sph_scene_run(&scene, 6);

    const momentum after = momentum_of(scene.water, cloths, 2);
    const ffx_vec3 liquid = momentum_of(scene.water, cloths, 0).linear;
    const ffx_vec3 with_first = momentum_of(scene.water, cloths, 1).linear;
    const float scale = v3_length(before.linear);
    assert_between(v3_distance(with_first, liquid) / scale, 0.005, 1);
    assert_between(v3_distance(after.linear, with_first) / scale, 0.005, 1);
    assert_between(v3_distance(after.linear, before.linear) / scale, 0, 1e-4);
    assert_between(v3_distance(after.angular, before.angular) / v3_length(before.angular), 0, 1e-3);
    ffx_shape_destroy(block);
    ffx_cloth_destroy(cloths[1]);
    sph_scene_destroy(&scene);
}
END_TEST

/* The speed left to a puddle that slides over a fixed sheet. */
static float speed_after_sliding(float friction)
{
    sph_scene scene = hammock(context);
    for (uint32_t vertex = 0; vertex < VERTICES; vertex++)
        assert_ok(ffx_cloth_pin(scene.cloth, &vertex, 1));
    const ffx_coupling_config config = {sizeof config, FFX_COUPLING_SAMPLES, 0, friction};
    assert_ok(ffx_coupling_set_config(scene.coupling, &config));
    ffx_shape *block;
    assert_ok(
        ffx_shape_create_box(context, v3(0.09f, 0.52f, 0.12f), v3(0.18f, 0.58f, 0.24f), &block));
    assert_ok(ffx_particles_fill(scene.water, block, v3(0.5f, 0, 0)));
    sph_scene_run(&scene, 6);
    const float speed = liquid_measure(scene.water).velocity.x;
    ffx_shape_destroy(block);
    sph_scene_destroy(&scene);
    return speed;
}

START_TEST(friction_slows_sliding_liquid)
{
    assert_near(speed_after_sliding(0), 0.5, 0.05);
    assert_between(speed_after_sliding(1), 0, 0.3);
}
END_TEST

START_TEST(liquid_does_not_feel_liquid_through_a_sheet)
{
    const tank_solver solvers[] = {TANK_DFSPH, TANK_WCSPH, TANK_MULLER};
    assert_between(wet_speed_behind_sheet(wet_setup_of(context, solvers[_i], 0.2f), 0.05), 0, 0.02);
}
END_TEST

/* The speeds of a pool and of a free sheet, after a moment with the sheet at that height. */
static float stirring_by_sheet(ffx_sph_method method, float height, int frames, float *cloth_speed)
{
    ffx_sph_config config = sph_tank_config(v3(0.24f, 0.6f, 0.24f));
    config.method = method;
    sph_scene scene = sph_scene_create(context, &config, 0.02f, 3, v3(0.24f, 0.16f, 0.24f));
    sph_scene_add_cloth(context, &scene,
                        sph_sheet_create(context, NULL, v3(0.06f, height, 0.06f), 0.12f, 7, false));
    sph_scene_run(&scene, frames);
    ffx_cloth_stats cloth;
    assert_ok(ffx_cloth_get_stats(scene.cloth, &cloth, sizeof cloth));
    *cloth_speed = cloth.max_speed;
    const float speed = sqrtf(2 * liquid_measure(scene.water).kinetic);
    sph_scene_destroy(&scene);
    return speed;
}

/* The scale of both is sqrt(g spacing), 0.44 m/s. */
START_TEST(a_loose_sheet_neither_stirs_a_pool_nor_is_flung_from_it)
{
    float cloth_speed;
    if (_i == 0) {
        assert_between(stirring_by_sheet(FFX_SPH_WCSPH, 0.08f, 10, &cloth_speed), 0, 0.1);
    } else {
        assert_between(stirring_by_sheet(FFX_SPH_DFSPH, 0.2f, 40, &cloth_speed), 0, 0.1);
        assert_between(cloth_speed, 0, 0.4);
    }
}
END_TEST

START_TEST(contact_alone_holds_water_without_samples)
{
    sph_scene scene = hammock(context);
    const ffx_coupling_config config = {sizeof config, FFX_COUPLING_CCD, 0, 0};
    assert_ok(ffx_coupling_set_config(scene.coupling, &config));
    scene_fill_box(context, scene.water, v3(0.09f, 0.6f, 0.09f), v3(0.27f, 0.75f, 0.27f));
    sph_scene_run(&scene, 25);
    ck_assert_uint_eq(stats_of(&scene).samples, 0);
    ck_assert_uint_eq(sph_scene_count_under(&scene, scene.cloth), 0);
    assert_between(middle_height(scene.cloth), 0.35, 0.49);
    sph_scene_destroy(&scene);
}
END_TEST

static uint64_t hash_wet_sheet(ffx_context *threads)
{
    const ffx_sph_config config = sph_tank_config(v3_all(1));
    sph_scene scene = sph_scene_create(threads, &config, SPACING, 3, v3_all(0));
    sph_scene_add_cloth(threads, &scene,
                        sph_sheet_create(threads, NULL, v3(0, 0.5f, 0), 1, 26, true));
    ffx_shape *block;
    must(ffx_shape_create_box(threads, v3(0.1f, 0.53f, 0.1f), v3(0.9f, 0.59f, 0.9f), &block));
    must(ffx_particles_fill(scene.water, block, v3(0, -8, 0)));
    must(ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, 0.008));
    ffx_vec3 position[26 * 26];
    must(ffx_cloth_get_positions(scene.cloth, position, 26 * 26));
    const uint64_t hash = scene_hash(scene_hash_particles(scene.water), position, sizeof position);
    ffx_shape_destroy(block);
    sph_scene_destroy(&scene);
    return hash;
}

START_TEST(threads_do_not_change_the_bits)
{
    assert_same_bits_at_any_thread_count(hash_wet_sheet);
}
END_TEST

START_TEST(a_warm_step_allocates_nothing)
{
    sph_scene scene = hammock(context);
    scene_fill_box(context, scene.water, v3(0.09f, 0.53f, 0.09f), v3(0.27f, 0.62f, 0.27f));
    sph_scene_run(&scene, 45);
    ffx_context_stats before, after;
    assert_ok(ffx_context_get_stats(context, &before, sizeof before));
    sph_scene_run(&scene, 3);
    assert_ok(ffx_context_get_stats(context, &after, sizeof after));
    ck_assert_uint_eq(after.allocations, before.allocations);
    sph_scene_destroy(&scene);
}
END_TEST

static int32_t stop_halfway(void *user, double fraction)
{
    (void)user;
    return fraction > 0.5;
}

START_TEST(a_cancelled_step_leaves_both_at_one_moment)
{
    ffx_context_config config = test_context_config();
    config.progress = stop_halfway;
    ffx_context *impatient;
    assert_ok(ffx_context_create(&config, &impatient));
    sph_scene scene = hammock(impatient);
    assert_ok(ffx_particles_add(scene.water, &(ffx_vec3){0.1f, 0.9f, 0.1f}, NULL, NULL, 1));
    ck_assert_int_eq(ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, 0.1),
                     FFX_ERROR_CANCELLED);
    const double advanced = stats_of(&scene).advanced;
    assert_near(advanced, 0.05, 0.001);
    ffx_cloth_stats cloth;
    assert_ok(ffx_cloth_get_stats(scene.cloth, &cloth, sizeof cloth));
    assert_near(cloth.advanced, advanced, 1e-9);
    assert_near(liquid_measure(scene.water).velocity.y, -G * advanced, 1e-4);
    sph_scene_destroy(&scene);
    ffx_context_destroy(impatient);
}
END_TEST

START_TEST(bad_input_is_refused)
{
    sph_scene scene = hammock(context);
    ffx_coupling *coupling = scene.coupling;
    ffx_coupling_config config = {sizeof config, 7, 0, 0};
    assert_refused(ffx_coupling_set_config(coupling, &config), "method");
    config = (ffx_coupling_config){sizeof config, 0, NAN, 0};
    assert_refused(ffx_coupling_set_config(coupling, &config), "sample_spacing");
    config = (ffx_coupling_config){sizeof config, FFX_COUPLING_CCD, SPACING, 0};
    assert_refused(ffx_coupling_set_config(coupling, &config), "no samples");
    config = (ffx_coupling_config){sizeof config, 0, 0, -1};
    ffx_coupling *unmade;
    assert_refused(ffx_coupling_create(context, &config, &unmade), "friction");
    assert_refused(ffx_coupling_add_cloth(coupling, NULL), "cloth");
    assert_refused(ffx_coupling_add_cloth(coupling, scene.cloth), "already");
    assert_refused(ffx_coupling_step_sph(NULL, scene.sph, scene.water, 1), "coupling");
    assert_refused(ffx_coupling_step_sph(coupling, NULL, scene.water, 1), "sph");
    assert_refused(ffx_coupling_step_sph(coupling, scene.sph, NULL, 1), "particles");
    assert_refused(ffx_coupling_step_sph(coupling, scene.sph, scene.water, INFINITY), "dt");

    ffx_particles *flat = scene_water(context, SPACING, 2);
    assert_fails(ffx_coupling_step_sph(coupling, scene.sph, flat, 1), FFX_ERROR_UNSUPPORTED, "3D");
    config = (ffx_coupling_config){sizeof config, 0, 2 * SPACING, 0};
    assert_ok(ffx_coupling_set_config(coupling, &config));
    assert_refused(ffx_coupling_step_sph(coupling, scene.sph, scene.water, 1), "sample_spacing");
    assert_near(middle_height(scene.cloth), 0.5, 0);

    assert_ok(ffx_coupling_remove_cloth(coupling, scene.cloth));
    assert_refused(ffx_coupling_remove_cloth(coupling, scene.cloth), "add it first");
    ffx_particles_destroy(flat);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(cloth_presses_no_liquid_through_a_wall)
{
    const ffx_sph_config config = sph_tank_config(v3(WIDTH, 1, WIDTH));
    sph_scene scene = sph_scene_create(context, &config, SPACING, 3, v3_all(0));
    sph_scene_add_cloth(context, &scene,
                        sph_sheet_create(context, NULL, v3(0, 0.031f, 0), WIDTH, 2, true));
    const uint32_t corners[] = {0, 1, 2, 3};
    const ffx_vec3 down = {0, -1, 0}, press[] = {down, down, down, down};
    assert_ok(ffx_cloth_set_pin_velocities(scene.cloth, corners, press, 4));
    assert_ok(ffx_particles_add(scene.water, &(ffx_vec3){0.1f, 0.015f, 0.2f}, NULL, NULL, 1));
    assert_ok(ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, 0.03));
    ck_assert_uint_gt(stats_of(&scene).corrections, 0);
    assert_between(liquid_measure(scene.water).position.y, 0, 0.001);
    sph_scene_destroy(&scene);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, cloth_sags_under_poured_water_and_holds_it_up);
    tcase_add_loop_test(tests, ccd_stops_what_pressure_cannot, 0, 2);
    tcase_add_test(tests, cloth_presses_no_liquid_through_a_wall);
    tcase_add_test(tests, momentum_is_kept_with_two_free_cloths);
    tcase_add_test(tests, friction_slows_sliding_liquid);
    tcase_add_loop_test(tests, liquid_does_not_feel_liquid_through_a_sheet, 0, 3);
    tcase_add_loop_test(tests, a_loose_sheet_neither_stirs_a_pool_nor_is_flung_from_it, 0, 2);
    tcase_add_test(tests, contact_alone_holds_water_without_samples);
    tcase_add_test(tests, threads_do_not_change_the_bits);
    tcase_add_test(tests, a_warm_step_allocates_nothing);
    tcase_add_test(tests, a_cancelled_step_leaves_both_at_one_moment);
    tcase_add_test(tests, bad_input_is_refused);
}
