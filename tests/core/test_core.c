/* The context, errors, memory, sized structs and substeps. */
#include "core/memory.h"
#include "core/substeps.h"
#include "support/shortage.h"

#include <pthread.h>

static ffx_context_stats stats_of(const ffx_context *of)
{
    ffx_context_stats stats;
    must(ffx_context_get_stats(of, &stats, sizeof stats));
    return stats;
}

static ffx_context *context_from(ffx_context_config config)
{
    ffx_context *made;
    must(ffx_context_create(&config, &made));
    return made;
}

static ffx_status create_tank(ffx_context *in, ffx_flip **flip)
{
    ffx_flip_config config;
    must(ffx_flip_defaults(&config, sizeof config));
    config.domain = (ffx_box){{0, 0, 0}, {0.6f, 0.6f, 0.4f}};
    config.max_substep = 0.005;
    return ffx_flip_create(in, &config, flip);
}

START_TEST(bad_contexts_are_refused)
{
    ffx_context *made = NULL;
    ffx_context_config config = test_context_config();
    assert_refused(ffx_context_create(NULL, &made), "ffx_context_create: config is NULL");
    assert_refused(ffx_context_create(&config, NULL), "context is NULL");
    config.threads = -1;
    assert_refused(ffx_context_create(&config, &made), "threads is -1");
    config = test_context_config();
    config.device = 7;
    assert_refused(ffx_context_create(&config, &made), "device is 7");
    config = test_context_config();
    config.simd = 4;
    assert_refused(ffx_context_create(&config, &made), "simd is 4");
#ifdef __aarch64__
    config.simd = FFX_SIMD_AVX2;
#else
    config.simd = FFX_SIMD_NEON;
#endif
    assert_fails(ffx_context_create(&config, &made), FFX_ERROR_UNSUPPORTED, "lacks");
    ck_assert_ptr_null(made);
    ffx_context_destroy(NULL);
}
END_TEST

START_TEST(an_older_struct_keeps_the_defaults_of_newer_fields)
{
    const size_t old_size = offsetof(ffx_particles_config, dimensions);
    ffx_particles_config config = {.dimensions = 99};
    assert_ok(ffx_particles_defaults(&config, old_size));
    ck_assert_uint_eq(config.size, old_size);
    ck_assert_int_eq(config.dimensions, 99);
    config.spacing = 0.5f;
    ffx_particles *set;
    assert_ok(ffx_particles_create(context, &config, &set));
    assert_ok(ffx_particles_get_config(set, &config, sizeof config));
    ck_assert(config.size == sizeof config && config.spacing == 0.5f && config.dimensions == 3);

    ffx_particles_stats stats = {.bounds.lower.x = 99};
    assert_ok(ffx_particles_get_stats(set, &stats, offsetof(ffx_particles_stats, bounds)));
    ck_assert_float_eq(stats.bounds.lower.x, 99);
    ffx_particles_destroy(set);

    config.size = 0;
    assert_refused(ffx_particles_create(context, &config, &set), "_defaults");
    config.size = sizeof config + 4;
    assert_refused(ffx_particles_create(context, &config, &set), "has size 20");
    assert_refused(ffx_particles_defaults(&config, 7), "has size 7");
}
END_TEST

static void *fail_elsewhere(void *was_empty)
{
    *(bool *)was_empty = ffx_last_error()[0] == '\0';
    ffx_particles_clear(NULL);
    return NULL;
}

START_TEST(each_thread_has_its_own_message)
{
    assert_refused(ffx_context_defaults(NULL, 0), "ffx_context_defaults");
    bool was_empty = false;
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, fail_elsewhere, &was_empty), 0);
    pthread_join(thread, NULL);
    ck_assert(was_empty);
    ck_assert_str_eq(ffx_last_error(), "ffx_context_defaults: config is NULL");
}
END_TEST

START_TEST(half_an_allocator_is_refused)
{
    test_allocator allocator = {0};
    ffx_context_config config = test_context_config();
    test_allocator_install(&allocator, &config);
    ffx_context *made;
    config.size = offsetof(ffx_context_config, deallocate) + 4;
    assert_refused(ffx_context_create(&config, &made), "within a pointer");
    config.size = sizeof config;
    config.deallocate = NULL;
    assert_refused(ffx_context_create(&config, &made), "both");
}
END_TEST

START_TEST(the_memory_limit_is_never_passed)
{
    ffx_context_config config = test_context_config();
    config.memory_limit = 1 << 20;
    ffx_context *tight = context_from(config);
    ffx_particles *water = scene_water(tight, 0.02f, 3);
    scene_fill_box(tight, water, v3_all(0), v3_all(0.2f));
    const uint64_t before = scene_hash_particles(water);
    ffx_shape *lake;
    must(ffx_shape_create_box(context, v3_all(0), v3_all(0.8f), &lake));
    assert_fails(ffx_particles_fill(water, lake, v3_all(0)), FFX_ERROR_MEMORY, "memory_limit");
    ck_assert_uint_eq(scene_hash_particles(water), before);
    assert_between(stats_of(tight).memory_peak, stats_of(tight).memory_used, 1 << 20);
    /* What the failed call had claimed is free again. */
    scene_fill_box(tight, water, v3_all(1), v3_all(1.4f));
    ck_assert_uint_eq(ffx_particles_count(water), 9000);
    ffx_shape_destroy(lake);
    ffx_particles_destroy(water);
    ck_assert_uint_eq(stats_of(tight).memory_used, 0);
    ffx_context_destroy(tight);
}
END_TEST

START_TEST(blocks_are_aligned_and_zeroed_and_grow)
{
    uint32_t *array = NULL;
    assert_ok(FFX_GROW(context, array, 5));
    array[4] = 42;
    assert_ok(FFX_GROW(context, array, 1000));
    ck_assert_uint_eq((uintptr_t)array % 64, 0);
    ck_assert(array[4] == 42 && array[999] == 0);
    const uint64_t allocations = stats_of(context).allocations;
    assert_ok(FFX_RESERVE(context, array, 1001));
    ck_assert_uint_eq(stats_of(context).allocations, allocations);
    assert_fails(FFX_GROW(context, array, SIZE_MAX / 2), FFX_ERROR_MEMORY, "cannot be allocated");
    ck_assert_uint_eq(array[4], 42);
    ffx_free(array);
}
END_TEST

typedef struct watcher {
    double last, stop_at;
    int calls;
} watcher;

static int32_t watch(void *user, double fraction)
{
    watcher *seen = user;
    assert_between(fraction, seen->last, 1);
    seen->last = fraction;
    seen->calls++;
    assert_refused(ffx_particles_clear(NULL), "ffx_particles_clear"); /* Not the step's name. */
    return fraction >= seen->stop_at;
}

START_TEST(a_cancelled_step_stands_at_its_last_substep)
{
    watcher seen = {.stop_at = 0.45};
    ffx_context_config config = test_context_config();
    config.progress = watch;
    config.progress_user = &seen;
    ffx_context *watched = context_from(config);
    ffx_particles *water = scene_water(watched, 0.02f, 3);
    scene_fill_box(watched, water, v3(0.2f, 0.4f, 0.1f), v3(0.3f, 0.5f, 0.2f));
    ffx_flip *flip;
    must(create_tank(watched, &flip));
    assert_fails(ffx_flip_step(flip, water, 0.05), FFX_ERROR_CANCELLED, "ffx_flip_step: the");
    ffx_flip_stats stats;
    must(ffx_flip_get_stats(flip, &stats, sizeof stats));
    ck_assert(seen.calls == 6 && stats.substeps == 5);
    assert_near(stats.advanced, 0.025, 1e-12);
    ffx_vec3 *velocities = scene_velocities(water);
    for (size_t i = 0; i < ffx_particles_count(water); i++)
        assert_near(velocities[i].y, -9.81 * 0.025, 1e-3);
    free(velocities);
    ffx_flip_destroy(flip);
    ffx_particles_destroy(water);
    ffx_context_destroy(watched);
}
END_TEST

START_TEST(substeps_add_up_exactly)
{
    ffx_substeps time = {.total = 1.0 / 60};
    for (double sum = 0; time.done < time.total; ffx_substeps_complete(&time)) {
        const double longest = 1e-4 + 1e-3 * hash_unit(time.count);
        assert_ok(ffx_substeps_next(context, &time, longest, 8e-4));
        assert_between(time.length, 1e-5, fmin(longest, 8e-4) * (1 + 2e-6));
        assert_near(time.done, sum, 1e-15);
        sum += time.length;
    }
    ck_assert(time.done == time.total);
    time = (ffx_substeps){.total = 1};
    assert_fails(ffx_substeps_next(context, &time, 1e-9, 0), FFX_ERROR_LIMIT, "substeps");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, bad_contexts_are_refused);
    tcase_add_test(tests, an_older_struct_keeps_the_defaults_of_newer_fields);
    tcase_add_test(tests, each_thread_has_its_own_message);
    tcase_add_test(tests, half_an_allocator_is_refused);
    tcase_add_test(tests, the_memory_limit_is_never_passed);
    tcase_add_test(tests, blocks_are_aligned_and_zeroed_and_grow);
    tcase_add_test(tests, a_cancelled_step_stands_at_its_last_substep);
    tcase_add_test(tests, substeps_add_up_exactly);
}
