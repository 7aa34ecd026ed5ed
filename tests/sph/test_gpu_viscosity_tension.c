/* Implicit viscosity and surface tension on the device, against the CPU. */
#include "support/shortage.h"

#include "core/context.h"
#include "scenes/liquid/liquid.h"
#include "scenes/sph/agreement.h"
#include "scenes/sph/sticky.h"
#include "scenes/sph/viscous.h"

/* Test indices run through the three methods, and then through these setups. */
static sticky_setup setup_of(int index)
{
    static const sticky_setup setups[] = {
        {.dimensions = 3, .side = 7, .viscosity = 0.1f},
        {.dimensions = 3, .side = 7, .tension = 0.072f},
        {.dimensions = 2, .side = 12, .viscosity = 0.1f, .tension = 0.072f},
        {.dimensions = 3, .side = 7, .viscosity = 0.1f, .colliders = true},
        {.dimensions = 3, .side = 7, .tension = 0.072f, .colliders = true},
        {.dimensions = 2, .side = 12, .viscosity = 0.1f, .tension = 0.072f, .colliders = true},
    };
    sticky_setup setup = setups[index / 3];
    setup.method = index % 3;
    return setup;
}

enum {
    MOST_PARTICLES = 512
};

typedef struct outcome {
    ffx_vec3 velocity[MOST_PARTICLES]; /* By id. */
    ffx_vec3 force[2], torque[2];
    uint32_t iterations;
} outcome;

static outcome run(ffx_context *owner, sticky_setup setup)
{
    sticky_scene scene = sticky_create(owner, setup);
    sticky_run(&scene, 8);
    outcome end = {.iterations = viscous_stats(&scene.liquid).viscosity_iterations};
    ffx_vec3 *velocity = scene_velocities(scene.liquid.water);
    uint64_t *ids = scene_ids(scene.liquid.water);
    for (size_t i = 0; i < ffx_particles_count(scene.liquid.water); i++) {
        ck_assert_uint_lt(ids[i], MOST_PARTICLES);
        end.velocity[ids[i]] = velocity[i];
    }
    for (int k = 0; k < 2 && setup.colliders; k++)
        assert_ok(ffx_sph_get_collider_force(scene.liquid.sph, scene.colliders[k], end.force + k,
                                             end.torque + k));
    free(velocity);
    free(ids);
    sticky_destroy(&scene);
    return end;
}

START_TEST(a_step_agrees_with_the_cpu_and_repeats)
{
    const sticky_setup setup = setup_of(_i);
    const outcome cpu = run(NULL, setup), device = run(context, setup), again = run(context, setup);
    ck_assert(scene_hash(0, &device, sizeof device) == scene_hash(0, &again, sizeof again));
    ck_assert((device.iterations > 0) == (setup.viscosity > 0));
    assert_near(device.iterations, cpu.iterations, 1);

    double squares = 0;
    for (int i = 0; i < MOST_PARTICLES; i++)
        squares += pow(v3_distance(device.velocity[i], cpu.velocity[i]), 2);
    assert_between(sqrt(squares / MOST_PARTICLES) / 0.05, 0,
                   AGREEMENT_TOLERANCE); /* Of the stirring. */
    for (int k = 0; k < 2 && setup.colliders; k++) {
        assert_between(v3_distance(device.force[k], cpu.force[k]) / v3_length(cpu.force[k]), 0,
                       AGREEMENT_TOLERANCE);
        assert_between(v3_distance(device.torque[k], cpu.torque[k]) / v3_length(cpu.torque[k]), 0,
                       AGREEMENT_TOLERANCE);
    }
}
END_TEST

static ffx_context_stats traffic(void)
{
    ffx_context_stats stats;
    assert_ok(ffx_context_get_stats(context, &stats, sizeof stats));
    return stats;
}

START_TEST(warm_steps_move_no_arrays_and_read_once_for_many_iterations)
{
    sticky_scene scene =
        sticky_create(context, (sticky_setup){FFX_SPH_WCSPH, 3, 20, 0.072f, 10, false});
    sph_scene_stop_jet(&scene.liquid);
    sticky_run(&scene, 2);
    const ffx_context_stats before = traffic();
    sticky_run(&scene, 4);
    const ffx_context_stats after = traffic();
    const ffx_sph_stats stats = viscous_stats(&scene.liquid);
    assert_between((double)stats.viscosity_iterations / stats.substeps, 20, 101);
    ck_assert_uint_eq(after.allocations, before.allocations);
    ck_assert_uint_eq(after.bytes_to_device, before.bytes_to_device);
    assert_between(after.device_reads - before.device_reads, 1, 4 * stats.substeps);
    assert_between(after.bytes_from_device - before.bytes_from_device, 1, 5000 * stats.substeps);
    sticky_destroy(&scene);
}
END_TEST

/* A solver guesses its batches from its last solve, and a new one has none. */
START_TEST(batches_do_not_change_the_bits)
{
    uint64_t hashes[2];
    for (int renew = 0; renew < 2; renew++) {
        sticky_scene scene = sticky_create(context, setup_of(FFX_SPH_WCSPH));
        sticky_run(&scene, 2);
        if (renew) {
            ffx_sph_config config;
            assert_ok(ffx_sph_get_config(scene.liquid.sph, &config, sizeof config));
            ffx_sph_destroy(scene.liquid.sph);
            assert_ok(ffx_sph_create(context, &config, &scene.liquid.sph));
        }
        sticky_run(&scene, 2);
        hashes[renew] = scene_hash_particles(scene.liquid.water);
        sticky_destroy(&scene);
    }
    ck_assert(hashes[0] == hashes[1]);
}
END_TEST

START_TEST(a_capped_solve_says_so)
{
    sticky_scene scene = sticky_create(context, (sticky_setup){FFX_SPH_WCSPH, 2, 20, 0, 12, false});
    ffx_sph_config config;
    assert_ok(ffx_sph_get_config(scene.liquid.sph, &config, sizeof config));
    config.max_iterations = 3;
    assert_ok(ffx_sph_set_config(scene.liquid.sph, &config));
    sticky_run(&scene, 2);
    const ffx_sph_stats stats = viscous_stats(&scene.liquid);
    ck_assert(!stats.converged);
    ck_assert_uint_eq(stats.viscosity_iterations, 4 * stats.substeps);
    sticky_destroy(&scene);
}
END_TEST

/* Without MAX_DRAG, rounding would nearly quadruple the plate's momentum. */
START_TEST(a_light_plate_on_pitch_keeps_its_momentum)
{
    sph_scene scene = viscous_scene((viscous_setup){context, FFX_SPH_DFSPH, 100, 3, 0},
                                    (ffx_box){v3_all(-1), v3_all(1)}, v3_all(0));
    scene_fill_box(context, scene.water, v3(-0.01f, 0, -0.01f), v3(0.01f, 0.008f, 0.01f));
    const float liquid = 1000 * powf(VISCOUS_SPACING, 3) * (float)ffx_particles_count(scene.water);
    const float mass = 0.01f * liquid, moment = 3e-4f * mass;
    const float inertia[9] = {moment, 0, 0, 0, moment, 0, 0, 0, moment};
    ffx_shape *plate;
    assert_ok(
        ffx_shape_create_box(context, v3(-0.03f, -0.01f, -0.03f), v3(0.03f, 0, 0.03f), &plate));
    assert_ok(ffx_shape_set_friction(plate, 1));
    assert_ok(ffx_shape_set_mass(plate, mass, v3(0, -0.005f, 0), inertia));
    assert_ok(ffx_shape_set_velocity(plate, v3(0.1f, 0, 0), v3_all(0)));
    assert_ok(ffx_sph_add_collider(scene.sph, plate));
    sph_scene_run(&scene, 1);

    ffx_vec3 force, torque;
    assert_ok(ffx_sph_get_collider_force(scene.sph, plate, &force, &torque));
    const double gained = liquid * liquid_measure(scene.water).velocity.x + force.x * SPH_FRAME;
    assert_near(gained / (0.1 * mass), 0, 0.25);
    ffx_shape_destroy(plate);
    sph_scene_destroy(&scene);
}
END_TEST

static uint64_t step_a_sticky_liquid(ffx_context *in)
{
    sticky_scene scene = sticky_create(in, (sticky_setup){FFX_SPH_WCSPH, 2, 0.1f, 0.072f, 4, true});
    assert_recovers(ffx_sph_step(scene.liquid.sph, scene.liquid.water, STICKY_SUBSTEP));
    assert_between(liquid_max_speed(scene.liquid.water), 0.04, 0.2);
    const size_t count = ffx_particles_count(scene.liquid.water);
    sticky_destroy(&scene);
    return count;
}

START_TEST(a_step_can_be_repeated_after_each_failure_of_the_memory_limit)
{
    assert_survives_each_memory_limit(step_a_sticky_liquid);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_step_agrees_with_the_cpu_and_repeats, 0, 18);
    tcase_add_test(tests, warm_steps_move_no_arrays_and_read_once_for_many_iterations);
    tcase_add_test(tests, batches_do_not_change_the_bits);
    tcase_add_test(tests, a_capped_solve_says_so);
    tcase_add_test(tests, a_light_plate_on_pitch_keeps_its_momentum);
    tcase_add_test(tests, a_step_can_be_repeated_after_each_failure_of_the_memory_limit);
}
