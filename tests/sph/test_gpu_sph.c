/* SPH on the device against the CPU, and where its particles live. */
#include "support/shortage.h"

#include "core/context.h"
#include "scenes/liquid/liquid.h"
#include "scenes/sph/agreement.h"

#define SPACING 0.02f

static ffx_context_stats traffic(void)
{
    ffx_context_stats stats;
    assert_ok(ffx_context_get_stats(context, &stats, sizeof stats));
    return stats;
}

static sph_scene pool(ffx_context *owner, ffx_sph_method method, float width)
{
    ffx_sph_config config = sph_tank_config(v3(width, 1, width));
    config.method = method;
    return sph_scene_create(owner, &config, SPACING, 3, v3(width, 0.1f, width));
}

START_TEST(a_step_agrees_with_the_cpu_and_repeats)
{
    const agreement found = agreement_measure(&agreement_cases[_i], NULL, context);
    assert_between(found.position, 0, AGREEMENT_TOLERANCE);
    assert_between(found.velocity, 0, AGREEMENT_TOLERANCE);
    ck_assert(found.repeats);
}
END_TEST

/* The cells wrap round between the blocks. With all their pairs, the densities are the CPU's. */
START_TEST(far_blocks_keep_their_neighbours)
{
    ffx_sph_config config = sph_tank_config(v3_all(100));
    config.max_substep = 1e-4;
    double sums[2] = {0};
    for (int side = 0; side < 2; side++) {
        sph_scene scene = sph_scene_create(side ? context : NULL, &config, SPACING, 3, v3_all(0));
        for (int k = 1; k < 12; k++)
            scene_fill_box(NULL, scene.water, v3_all(0.83f * k), v3_all(0.83f * k + 0.1f));
        assert_ok(ffx_sph_step(scene.sph, scene.water, 1e-4));
        float *density = scene_attribute(scene.water, "density");
        for (size_t i = 0; i < ffx_particles_count(scene.water); i++)
            sums[side] += density[i];
        free(density);
        sph_scene_destroy(&scene);
    }
    assert_near(sums[1], sums[0], 1); /* One pair along a diagonal would be 1.5 kg/m^3. */
}
END_TEST

START_TEST(steps_move_no_arrays_and_a_reader_fetches_only_its_own)
{
    sph_scene scene = pool(context, _i, 0.4f);
    const size_t column = ffx_particles_count(scene.water) * sizeof(float);
    assert_ok(ffx_sph_step(scene.sph, scene.water, 0.002));
    const ffx_context_stats before = traffic();
    assert_ok(ffx_sph_step(scene.sph, scene.water, 0.002));
    ffx_sph_stats stats;
    assert_ok(ffx_sph_get_stats(scene.sph, &stats, sizeof stats));
    ffx_particles_stats water;
    assert_ok(ffx_particles_get_stats(scene.water, &water, sizeof water));
    const ffx_context_stats after = traffic();
    ck_assert_uint_eq(after.bytes_to_device, before.bytes_to_device);
    assert_between(after.bytes_from_device - before.bytes_from_device, 1,
                   1024 * (stats.substeps + 1));
    assert_between(after.device_reads - before.device_reads, 1, 6 * stats.substeps + 2);

    free(scene_positions(scene.water));
    ffx_vec3 *position = scene_positions(scene.water);
    ck_assert_uint_eq(traffic().bytes_from_device - after.bytes_from_device, 3 * column);
    ffx_box bounds = box_empty();
    for (size_t i = 0; i < water.count; i++)
        bounds = box_include(bounds, position[i]);
    assert_near(v3_distance(bounds.lower, water.bounds.lower), 0, 0);
    assert_near(v3_distance(bounds.upper, water.bounds.upper), 0, 0);
    free(position);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_jet_sends_only_its_new_particles)
{
    sph_scene scene = pool(context, FFX_SPH_DFSPH, 0.2f);
    sph_scene_add_jet(context, &scene, v3(0.1f, 0.5f, 0.1f), v3(0, -2, 0), 0.03f);
    sph_scene_run(&scene, 1);
    const size_t count = ffx_particles_count(scene.water);
    const ffx_context_stats before = traffic();
    sph_scene_run(&scene, 4);
    const double added = (double)(ffx_particles_count(scene.water) - count);
    assert_between((traffic().bytes_to_device - before.bytes_to_device) / added, 32, 64);
    sph_scene_destroy(&scene);
}
END_TEST

/* Whatever takes the set back to the host in between, the next step starts from the same state. */
START_TEST(visits_to_the_host_change_nothing)
{
    uint64_t hashes[2];
    for (int visits = 0; visits < 2; visits++) {
        sph_scene scene = pool(context, FFX_SPH_DFSPH, 0.1f);
        sph_scene_add_jet(context, &scene, v3(0.05f, 0.2f, 0.05f), v3(0, -2, 0), 0.02f);
        for (int frame = 0; frame < 4; frame++) {
            sph_scene_run(&scene, 1);
            const size_t count = ffx_particles_count(scene.water);
            float *dye = calloc(count, sizeof *dye);
            if (visits && frame % 2 == 0)
                assert_ok(ffx_particles_set_attribute(scene.water, "dye", 1, dye, count));
            else if (visits)
                assert_ok(ffx_particles_remove_attribute(scene.water, "dye"));
            free(dye);
        }
        hashes[visits] = scene_hash_particles(scene.water);
        sph_scene_destroy(&scene);
    }
    ck_assert(hashes[0] == hashes[1]);
}
END_TEST

START_TEST(a_set_passes_between_the_cpu_and_two_devices)
{
    const ffx_context_config settings = test_context_config();
    ffx_context *owners[] = {context, NULL, NULL};
    assert_ok(ffx_context_create(&settings, &owners[2]));
    const ffx_sph_config config = sph_tank_config(v3_all(2));
    ffx_particles *water = scene_water(NULL, SPACING, 3);
    scene_fill_box(NULL, water, v3_all(1), v3_all(1.06f));
    for (int turn = 0; turn < 4; turn++) {
        ffx_sph *sph;
        assert_ok(ffx_sph_create(owners[turn % 3], &config, &sph));
        assert_ok(ffx_sph_step(sph, water, 0.01));
        ffx_sph_destroy(sph);
    }
    ffx_context_destroy(owners[2]);
    assert_near(liquid_measure(water).velocity.y, -9.81 * 0.04, 1e-5);
    ffx_particles_destroy(water);
}
END_TEST

static uint64_t step_a_pool(ffx_context *in)
{
    sph_scene scene = pool(in, FFX_SPH_DFSPH, 0.1f);
    assert_recovers(ffx_sph_step(scene.sph, scene.water, 0.002));
    const uint64_t hash = scene_hash_particles(scene.water);
    sph_scene_destroy(&scene);
    return hash;
}

START_TEST(each_failure_of_the_memory_limit_loses_nothing)
{
    assert_survives_each_memory_limit(step_a_pool);
}
END_TEST

START_TEST(a_substep_that_flies_apart_is_dropped)
{
    ffx_sph_config config = sph_tank_config(v3_all(1));
    sph_scene scene = sph_scene_create(context, &config, SPACING, 3, v3_all(0));
    const ffx_vec3 position = v3_all(0.5f), velocity = v3_all(9e11f);
    assert_ok(ffx_particles_add(scene.water, &position, &velocity, NULL, 1));
    assert_fails(ffx_sph_step(scene.sph, scene.water, 1e-13), FFX_ERROR_UNSTABLE, "speed");
    assert_near(v3_distance(liquid_measure(scene.water).position, position), 0, 0);
    sph_scene_destroy(&scene);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_step_agrees_with_the_cpu_and_repeats, 0, AGREEMENT_PLAIN_CASES);
    tcase_add_test(tests, far_blocks_keep_their_neighbours);
    tcase_add_loop_test(tests, steps_move_no_arrays_and_a_reader_fetches_only_its_own, 0, 3);
    tcase_add_test(tests, a_jet_sends_only_its_new_particles);
    tcase_add_test(tests, visits_to_the_host_change_nothing);
    tcase_add_test(tests, a_set_passes_between_the_cpu_and_two_devices);
    tcase_add_test(tests, each_failure_of_the_memory_limit_loses_nothing);
    tcase_add_test(tests, a_substep_that_flies_apart_is_dropped);
}
