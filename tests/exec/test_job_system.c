/* The shared scenes give the same bits on a host's job system, however that treats its tasks. */
#include "scenes/catalogue.h"
#include "scenes/tour.h"
#include "support/job_system.h"
#include "support/testing.h"

#include <pthread.h>

enum {
    WORKERS = 2
};

static uint64_t run_in(const ffx_context_config *config, const catalogue_entry *scene)
{
    ffx_context *own;
    assert_ok(ffx_context_create(config, &own));
    const uint64_t hash = scene->run(own, scene->variant);
    ffx_context_destroy(own);
    return hash;
}

static uint64_t run_alone(const catalogue_entry *scene)
{
    ffx_context_config config = test_context_config();
    config.threads = 1;
    return run_in(&config, scene);
}

static job_counts assert_same_bits(const catalogue_entry *scene, uint64_t expected,
                                   job_behaviour behaviour)
{
    ffx_context_config config = test_context_config();
    job_system *jobs = job_system_create(WORKERS, behaviour, &config);
    ck_assert_msg(run_in(&config, scene) == expected, "%s differs with behaviour %d", scene->name,
                  behaviour);
    const job_counts counts = job_system_destroy(jobs);
    ck_assert_uint_eq(counts.tickets, 0);
    ck_assert_uint_le(counts.most_tickets, WORKERS);
    return counts;
}

START_TEST(every_scene_gives_the_same_bits_on_a_job_system)
{
    const uint64_t expected = run_alone(&catalogue[_i]);
    assert_same_bits(&catalogue[_i], expected, JOBS_PROMPT);
    assert_same_bits(&catalogue[_i], expected, JOBS_ONE_NEVER_RUNS);
}
END_TEST

START_TEST(tasks_may_run_late_inline_or_never)
{
    const job_counts counts = assert_same_bits(&catalogue[0], run_alone(&catalogue[0]), _i);
    ck_assert_uint_ge(counts.enqueued, WORKERS);
    if (_i == JOBS_PROMPT || _i == JOBS_LATE || _i == JOBS_ONE_NEVER_RUNS)
        ck_assert_uint_gt(counts.ran, 0);
    if (_i == JOBS_ONE_NEVER_RUNS)
        ck_assert_uint_gt(counts.dropped, 0);
    if (_i == JOBS_NONE_RUN)
        ck_assert_uint_eq(counts.dropped, WORKERS);
}
END_TEST

static void *tour_on_thread(void *shared)
{
    static uint64_t hash;
    hash = tour_run(shared);
    return &hash;
}

START_TEST(two_callers_may_share_the_context)
{
    ffx_context_config config = test_context_config();
    job_system *jobs = job_system_create(WORKERS, JOBS_PROMPT, &config);
    ffx_context *shared;
    assert_ok(ffx_context_create(&config, &shared));
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, tour_on_thread, shared), 0);
    const uint64_t hash = tour_run(shared);
    void *others;
    pthread_join(other, &others);
    ck_assert_uint_eq(hash, tour_run(context));
    ck_assert_uint_eq(hash, *(uint64_t *)others);
    ffx_context_destroy(shared);
    ck_assert_uint_eq(job_system_destroy(jobs).tickets, 0);
}
END_TEST

START_TEST(half_a_job_system_is_refused)
{
    ffx_context_config config = test_context_config();
    job_system_destroy(job_system_create(1, JOBS_NONE_RUN, &config));
    ffx_context *none;
    config.threads = 0;
    assert_refused(ffx_context_create(&config, &none), "its workers plus one");
    config.finish_task = NULL;
    assert_refused(ffx_context_create(&config, &none), "both be set");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_scene_gives_the_same_bits_on_a_job_system, 0,
                        (int)catalogue_count);
    tcase_add_loop_test(tests, tasks_may_run_late_inline_or_never, 0, JOB_BEHAVIOURS);
    tcase_add_test(tests, two_callers_may_share_the_context);
    tcase_add_test(tests, half_a_job_system_is_refused);
}
