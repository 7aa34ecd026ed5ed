/* The parallel loops: each index once, on workers that come and go. */
#include "exec/parallel.h"
#include "exec/sort.h"
#include "support/testing.h"

#include <dirent.h>
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

enum {
    MOST_THREADS = 5,
    MOST_INDICES = 5000,
    HEAVY = 1 << 20 /* Work that is worth any number of threads. */
};

static ffx_context *context_with(int threads)
{
    ffx_context_config config = test_context_config();
    config.threads = threads;
    ffx_context *made;
    must(ffx_context_create(&config, &made));
    return made;
}

typedef struct visits {
    size_t begin, threads;
    uint8_t counts[MOST_INDICES];
    atomic_bool in_use[MOST_THREADS], faulty;
} visits;

static uint64_t visit_range(const void *job, ffx_range range)
{
    visits *seen = (visits *)job;
    if ((range.begin - seen->begin) % 16 != 0 || range.begin >= range.end)
        seen->faulty = true;
    for (size_t i = range.begin; i < range.end; i++)
        seen->counts[i]++;
    return range.end - range.begin;
}

static void visit_plainly(const void *job, ffx_range range)
{
    visit_range(job, range);
}

static void visit_index(const void *job, size_t index, size_t worker)
{
    visits *seen = (visits *)job;
    if (worker >= seen->threads || atomic_exchange(&seen->in_use[worker], true)) {
        seen->faulty = true;
        return;
    }
    seen->counts[seen->begin + index]++;
    seen->in_use[worker] = false;
}

/* Contexts of different sizes take turns on the same workers. Returns non-NULL on a fault. */
static void *run_drawn_loops(void *contexts)
{
    for (uint64_t round = 0; round < 3000; round++) {
        const uint64_t draw = hash_u64(round);
        visits seen = {.begin = draw % 40, .threads = 1 + (draw >> 8) % MOST_THREADS};
        const size_t length = (draw >> 16) % (round % 8 ? 100 : MOST_INDICES - 40);
        const size_t end = seen.begin + length, work = (draw >> 32) % 8192;
        const ffx_context *own = ((ffx_context **)contexts)[seen.threads - 1];
        ffx_parallel_for(own, seen.begin, end, work, visit_plainly, &seen);
        ffx_parallel_tasks(own, length, work, visit_index, &seen);
        if (ffx_parallel_count(own, seen.begin, end, work, visit_range, &seen) != length)
            return contexts;
        for (size_t i = 0; i < end + 1; i++)
            if (seen.faulty || seen.counts[i] != (i >= seen.begin && i < end ? 3 : 0))
                return contexts;
    }
    return NULL;
}

START_TEST(each_index_is_visited_once_from_several_callers)
{
    ffx_context *contexts[MOST_THREADS];
    for (int k = 0; k < MOST_THREADS; k++)
        contexts[k] = context_with(k + 1);
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, run_drawn_loops, contexts), 0);
    ck_assert_ptr_null(run_drawn_loops(contexts));
    void *fault;
    pthread_join(other, &fault);
    ck_assert_ptr_null(fault);
    for (int k = 0; k < MOST_THREADS; k++)
        ffx_context_destroy(contexts[k]);
}
END_TEST

static float value_at_77(const void *value, ffx_range range)
{
    return range.begin <= 77 && 77 < range.end ? *(const float *)value : 1;
}

START_TEST(a_maximum_is_at_least_zero_and_keeps_nan)
{
    ffx_context *own = context_with(_i);
    ck_assert_float_eq(ffx_parallel_max(own, 0, 1000, HEAVY, value_at_77, &(float){5}), 5);
    ck_assert_float_eq(ffx_parallel_max(own, 77, 78, HEAVY, value_at_77, &(float){-5}), 0);
    ck_assert_float_eq(ffx_parallel_max(own, 9, 9, HEAVY, value_at_77, &(float){5}), 0);
    ck_assert_float_nan(ffx_parallel_max(own, 0, 1000, HEAVY, value_at_77, &(float){NAN}));
    ffx_context_destroy(own);
}
END_TEST

/* Real bodies must not do this: it returns only when all threads are in the loop. */
static void meet_the_others(const void *arrived, size_t index, size_t worker)
{
    (void)index;
    atomic_fetch_or((atomic_uint *)arrived, 1u << worker);
    while (*(const atomic_uint *)arrived != (1u << MOST_THREADS) - 1)
        usleep(100);
}

static int threads_of_process(void)
{
    DIR *folder = opendir("/proc/self/task");
    ck_assert_ptr_nonnull(folder);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

START_TEST(every_worker_joins_and_contexts_share_the_workers)
{
    ffx_context *first = context_with(MOST_THREADS), *second = context_with(MOST_THREADS);
    atomic_uint arrived = 0;
    ffx_parallel_tasks(first, MOST_THREADS, HEAVY, meet_the_others, &arrived);
    const int threads = threads_of_process();
    visits seen = {0};
    ffx_parallel_for(second, 0, MOST_INDICES, HEAVY, visit_plainly, &seen);
    ck_assert_int_eq(threads_of_process(), threads);
    ffx_context_destroy(first);
    ffx_context_destroy(second);
}
END_TEST

static double sum_inverse_squares(const void *unused, ffx_range range)
{
    (void)unused;
    double sum = 0;
    for (size_t i = range.begin; i < range.end; i++)
        sum += 1 / ((double)(i + 1) * (double)(i + 1));
    return sum;
}

static uint64_t sort_and_sum(ffx_context *in)
{
    enum {
        COUNT = 100003,
        KEYS = 40000
    };
    static uint32_t keys[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        keys[i] = (uint32_t)(hash_u64(i) % KEYS);
    ffx_sort sort = {0};
    assert_ok(ffx_sort_by_key(in, &sort, keys, COUNT, KEYS));
    ck_assert(sort.start[0] == 0 && sort.start[KEYS] == COUNT);
    for (uint32_t key = 0; key < KEYS; key++) {
        for (uint32_t k = sort.start[key]; k < sort.start[key + 1]; k++) {
            assert_near(keys[sort.order[k]], key, 0);
            assert_between(sort.order[k], k > sort.start[key] ? sort.order[k - 1] + 1 : 0, COUNT);
        }
    }
    ffx_sort_free(&sort);

    const double sum =
        ffx_parallel_sum(in, ffx_blocks_of(COUNT, 8), COUNT, sum_inverse_squares, NULL);
    assert_near(sum, FFX_PI * FFX_PI / 6 - 1 / (COUNT + 0.5), 1e-12);
    return scene_hash(0, &sum, sizeof sum);
}

START_TEST(sorts_are_stable_and_sums_repeat)
{
    assert_same_bits_at_any_thread_count(sort_and_sum);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, sorts_are_stable_and_sums_repeat);
    tcase_add_test(tests, each_index_is_visited_once_from_several_callers);
    tcase_add_loop_test(tests, a_maximum_is_at_least_zero_and_keeps_nan, 1, 4);
    tcase_add_test(tests, every_worker_joins_and_contexts_share_the_workers);
}
