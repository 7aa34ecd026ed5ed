/* The host's threads, forks, locale and floating-point mode change no bit, and stay as they are. */
#include "scenes/tour.h"
#include "support/testing.h"

#include <fenv.h>
#include <locale.h>
#include <omp.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 3
};

static ffx_context_config threaded_config(void)
{
    ffx_context_config config = test_context_config();
    config.threads = THREADS;
    return config;
}

static ffx_context *context_from(ffx_context_config config)
{
    ffx_context *made;
    must(ffx_context_create(&config, &made));
    return made;
}

static uint64_t run_in(ffx_context_config config)
{
    ffx_context *own = context_from(config);
    const uint64_t hash = tour_run(own);
    ffx_context_destroy(own);
    return hash;
}

/* On one thread, so that no test finds workers started. */
static uint64_t usual(ffx_simd simd)
{
    static uint64_t known[2];
    ffx_context_config config = test_context_config();
    config.threads = 1;
    config.simd = simd;
    return known[simd] ? known[simd] : (known[simd] = run_in(config));
}

static uint64_t usual_here(void)
{
    return usual(test_context_config().simd);
}

/* Threads */

typedef struct runner {
    ffx_context *context;
    uint64_t hash;
} runner;

static void *run(void *job)
{
    runner *self = job;
    self->hash = tour_run(self->context);
    return NULL;
}

START_TEST(two_host_threads_get_the_usual_bits)
{
    ffx_context *first = context_from(threaded_config()), *second = context_from(threaded_config());
    runner pairs[][2] = {
        {{first, 0}, {second, 0}}, {{first, 0}, {first, 0}}, {{NULL, 0}, {NULL, 0}}};
    runner *pair = pairs[_i];
    pthread_t other;
    ck_assert_int_eq(pthread_create(&other, NULL, run, &pair[1]), 0);
    run(&pair[0]);
    pthread_join(other, NULL);
    ck_assert_uint_eq(pair[0].hash, pair[0].context ? usual_here() : usual(FFX_SIMD_AUTO));
    ck_assert_uint_eq(pair[1].hash, pair[0].hash);
    ffx_context_stats stats;
    must(ffx_context_get_stats(first, &stats, sizeof stats));
    ck_assert_uint_eq(stats.memory_used, 0);
    ffx_context_destroy(first);
    ffx_context_destroy(second);
}
END_TEST

START_TEST(a_call_may_come_from_the_hosts_parallel_region)
{
    uint64_t hash = 0;
#pragma omp parallel num_threads(THREADS + 2)
    if (omp_get_thread_num() == THREADS + 1) {
#pragma omp critical
        hash = run_in(threaded_config());
    }
    ck_assert_uint_eq(hash, usual_here());
}
END_TEST

/* Forks */

static int threads_of(const ffx_context *of)
{
    ffx_context_stats stats;
    must(ffx_context_get_stats(of, &stats, sizeof stats));
    return stats.threads;
}

static pid_t fork_with_alarm(void)
{
    const pid_t child = fork();
    if (child == 0)
        alarm(600); /* Only to end a hang. */
    return child;
}

static void assert_success(pid_t child)
{
    int result = -1;
    ck_assert_int_eq(waitpid(child, &result, 0), child);
    ck_assert_int_eq(result, 0);
}

START_TEST(a_forked_child_goes_on_with_old_and_new_handles)
{
    ffx_context *old = context_from(threaded_config());
    const tour t = tour_create(old);
    ck_assert_uint_eq(tour_go(&t), usual_here());
    int results[2];
    ck_assert_int_eq(pipe(results), 0);
    const pid_t child = fork_with_alarm();
    const uint64_t next = tour_go(&t);
    if (child == 0)
        _exit(write(results[1], &next, sizeof next) != sizeof next || threads_of(old) != THREADS ||
              run_in(threaded_config()) != usual_here());
    assert_success(child);
    uint64_t childs = 0;
    ck_assert_int_eq(read(results[0], &childs, sizeof childs), sizeof childs);
    ck_assert_uint_eq(childs, next);
    ck_assert_int_eq(threads_of(old), THREADS);
    tour_destroy(&t);
    ffx_context_destroy(old);
}
END_TEST

/* GCC's OpenMP runtime hangs in a child that opens a region on the thread that had one before. */
START_TEST(a_child_has_threads_though_the_host_had_used_openmp)
{
    int ran = 0;
#pragma omp parallel num_threads(2) reduction(+ : ran)
    ran++;
    ck_assert_int_eq(ran, 2);
    const pid_t child = fork_with_alarm();
    if (child == 0)
        _exit(run_in(threaded_config()) != usual_here());
    assert_success(child);
}
END_TEST

/* The locale */

/* Few machines have such a locale installed, but the C library's localedef can compile one. It
 * warns of the categories that are left out, so its status says nothing. */
static const char make_locale[] =
    "cd \"$LOCPATH\" && printf '%s\\n' '<code_set_name> ANSI_X3.4-1968' CHARMAP '<U002C> \\x2c' "
    "'<U002E> \\x2e' 'END CHARMAP' >map && printf '%s\\n' LC_NUMERIC 'decimal_point \"<U002C>\"' "
    "'thousands_sep \"<U002E>\"' 'grouping 3' 'END LC_NUMERIC' | localedef -c --quiet -f ./map "
    "./comma; test -s comma/LC_NUMERIC";

static void use_decimal_commas(void)
{
    char folder[] = P_tmpdir "/ffx-locale-XXXXXX";
    ck_assert_ptr_nonnull(mkdtemp(folder));
    setenv("LOCPATH", folder, 1);
    ck_assert_int_eq(system(make_locale), 0);
    ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "comma"));
    ck_assert_int_eq(system("rm -r \"$LOCPATH\""), 0);
}

static int32_t cancel_unless_commas(void *unused, double fraction)
{
    (void)unused;
    char text[32];
    snprintf(text, sizeof text, "%.1f", fraction);
    return text[1] != ',';
}

START_TEST(decimal_commas_reach_neither_files_nor_messages)
{
    use_decimal_commas();
    ffx_context_config config = threaded_config();
    config.progress = cancel_unless_commas;
    ck_assert_uint_eq(run_in(config), usual_here());
    ffx_shape *none;
    assert_refused(ffx_shape_create_sphere(context, v3_all(0), -0.5f, &none), "is -0.5 but");
    ck_assert(!cancel_unless_commas(NULL, 0.5));
    ck_assert(uselocale((locale_t)0) == LC_GLOBAL_LOCALE);
}
END_TEST

/* The floating-point mode */

/* The control registers, read without <fenv.h>. */
static uint64_t mode_now(void)
{
#ifdef __aarch64__
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control;
#else
    uint16_t x87;
    __asm__ volatile("fnstcw %0" : "=m"(x87));
    return (uint64_t)x87 << 32 | (__builtin_ia32_stmxcsr() & ~0x3fu);
#endif
}

static void flush_to_zero(void)
{
#ifdef __aarch64__
    __asm__ volatile("msr fpcr, %0" : : "r"(mode_now() | 1u << 24));
#else
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040); /* And denormals are zero. */
#endif
}

static void round_upwards(void)
{
    fesetround(FE_UPWARD);
}

/* Most Arm processors cannot trap. */
static void trap_and_truncate(void)
{
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
    fesetround(FE_TOWARDZERO);
}

static void (*const odd_modes[])(void) = {flush_to_zero, round_upwards, trap_and_truncate};

typedef struct watcher {
    uint64_t mode;
    int reports, blocks, strays;
    bool refuse, cancel;
} watcher;

static void *allocate(void *user, size_t size)
{
    watcher *host = user;
    host->blocks++;
    host->strays += mode_now() != host->mode;
    return host->refuse ? NULL : malloc(size);
}

static void deallocate(void *user, void *block, size_t size)
{
    (void)size;
    watcher *host = user;
    host->strays += mode_now() != host->mode;
    free(block);
}

static int32_t report(void *user, double fraction)
{
    (void)fraction;
    watcher *host = user;
    host->reports++;
    host->strays += ffx_particles_clear(NULL) == FFX_OK || mode_now() != host->mode;
    return host->cancel;
}

static ffx_context *watched_by(watcher *host)
{
    ffx_context_config config = threaded_config();
    config.allocate = allocate;
    config.deallocate = deallocate;
    config.progress = report;
    config.allocator_user = config.progress_user = host;
    return context_from(config);
}

static void assert_all_threads_in(uint64_t mode)
{
    int in_mode = 0;
#pragma omp parallel num_threads(THREADS) reduction(+ : in_mode)
    in_mode += mode_now() == mode;
    ck_assert_int_eq(in_mode, THREADS);
}

START_TEST(an_odd_mode_changes_no_bit_and_is_kept)
{
    const uint64_t plain = mode_now();
    odd_modes[_i]();
    watcher host = {.mode = mode_now()};
    ck_assert_uint_ne(host.mode, plain);
    feclearexcept(FE_ALL_EXCEPT);
    ffx_context *watched = watched_by(&host);
    const tour t = tour_create(watched);
    const uint64_t hash = tour_go(&t);

    assert_refused(ffx_flip_step(t.flip, t.water, NAN), "dt is nan");
    assert_refused(ffx_flip_step(t.flip, t.water, -0.1), "dt is -0.1 but");
    host.cancel = true;
    assert_fails(ffx_sph_step(t.sph, t.water, 0.1), FFX_ERROR_CANCELLED, "ffx_sph_step");
    host.refuse = true;
    ffx_particles *none;
    assert_fails(ffx_cloth_sample(t.sheet, 0.01f, &none), FFX_ERROR_MEMORY, "refused");
    tour_destroy(&t);
    ffx_context_destroy(watched);

    ck_assert_int_eq(fetestexcept(FE_ALL_EXCEPT), 0);
    assert_all_threads_in(host.mode);
    fesetenv(FE_DFL_ENV);
    ck_assert_uint_eq(hash, usual_here());
    ck_assert(host.reports > 0 && host.blocks > 0);
    ck_assert_int_eq(host.strays, 0);
}
END_TEST

typedef struct odd_worker {
    ffx_task_fn run;
    void *task;
    pthread_t thread;
    bool kept_its_mode;
} odd_worker;

static void *work_in_odd_mode(void *own)
{
    odd_worker *worker = own;
    flush_to_zero();
    trap_and_truncate();
    const uint64_t mode = mode_now();
    worker->run(worker->task);
    worker->kept_its_mode = mode_now() == mode;
    return NULL;
}

static void *start_odd_worker(void *finished, ffx_task_fn function, void *task)
{
    (void)finished;
    odd_worker *worker = malloc(sizeof *worker);
    *worker = (odd_worker){.run = function, .task = task};
    ck_assert_int_eq(pthread_create(&worker->thread, NULL, work_in_odd_mode, worker), 0);
    return worker;
}

static void join_odd_worker(void *finished, void *ticket)
{
    odd_worker *worker = ticket;
    pthread_join(worker->thread, NULL);
    ck_assert(worker->kept_its_mode);
    ++*(int *)finished;
    free(worker);
}

START_TEST(workers_in_a_mode_of_their_own_keep_it)
{
    int finished = 0;
    ffx_context_config config = threaded_config();
    config.enqueue_task = start_odd_worker;
    config.finish_task = join_odd_worker;
    config.task_user = &finished;
    ck_assert_uint_eq(run_in(config), usual_here());
    ck_assert_int_gt(finished, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    usual_here(); /* Once, for all the processes that Check forks. */
    tcase_add_loop_test(tests, two_host_threads_get_the_usual_bits, 0, 3);
    tcase_add_test(tests, a_call_may_come_from_the_hosts_parallel_region);
    tcase_add_test(tests, a_forked_child_goes_on_with_old_and_new_handles);
    tcase_add_test(tests, a_child_has_threads_though_the_host_had_used_openmp);
    tcase_add_test(tests, decimal_commas_reach_neither_files_nor_messages);
    tcase_add_loop_test(tests, an_odd_mode_changes_no_bit_and_is_kept, 0, 3);
    tcase_add_test(tests, workers_in_a_mode_of_their_own_keep_it);
}
