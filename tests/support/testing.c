#include "support/testing.h"

#include <stdio.h>
#include <unistd.h>

enum {
    HANG_SECONDS = 1200
};

ffx_context *context;
static ffx_context *kept; /* From the test before, unless that failed and left it in use. */

static bool on_baseline(void)
{
    const char *path = getenv("FFX_TEST_PATH");
    return path && strcmp(path, "baseline") == 0;
}

bool on_device(void)
{
    const char *path = getenv("FFX_TEST_PATH");
    return path && strcmp(path, "opencl") == 0;
}

static bool lists(const char *names, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = names; (at = strstr(at, name)); at += length)
        if ((at == names || at[-1] == ' ') && (at[length] == ' ' || at[length] == 0))
            return true;
    return false;
}

void add_if_wanted(TCase *tests, const TTest *test, int first, int end)
{
    const char *word = getenv("FFX_TEST_ONLY"), *skipped = getenv("FFX_TEST_SKIP");
    const char *one_case = getenv("FFX_TEST_CASE");
    if (one_case) {
        const int index = (int)strtol(one_case, NULL, 10);
        if (index < first || index >= end)
            return;
        first = index;
        end = index + 1;
    }
    if (skipped && lists(skipped, test->name))
        printf("Skipped: %s\n", test->name);
    else if (!word || strstr(test->name, word))
        tcase_add_loop_test_raise_signal(tests, test, 0, first, end);
}

ffx_context_config test_context_config(void)
{
    ffx_context_config config;
    must(ffx_context_defaults(&config, sizeof config));
    config.simd = on_baseline() ? FFX_SIMD_BASELINE : FFX_SIMD_AUTO;
    config.device = on_device() ? FFX_DEVICE_OPENCL : FFX_DEVICE_CPU;
    return config;
}

void assert_same_bits_at_any_thread_count(uint64_t (*run)(ffx_context *))
{
    uint64_t first = 0;
    ffx_context_config config = test_context_config();
    const int most_threads = on_device() ? 2 : 3;
    for (config.threads = 1; config.threads <= most_threads; config.threads++) {
        ffx_context *threaded;
        assert_ok(ffx_context_create(&config, &threaded));
        const uint64_t hash = run(threaded);
        ffx_context_destroy(threaded);
        if (config.threads == 1)
            first = hash;
        ck_assert_msg(hash == first, "%d threads give other bits than 1", config.threads);
    }
    if (getenv("FFX_TEST_FIGURES"))
        printf("hash %016llx\n", (unsigned long long)first);
}

void check_between(double value, double least, double most, const char *text, const char *file,
                   int line)
{
    if (getenv("FFX_TEST_FIGURES"))
        printf("%s:%d: %s is %.5g\n", file, line, text, value);
    if (!(value >= least && value <= most))
        ck_abort_msg("%s:%d: %s is %.7g, not between %.7g and %.7g", file, line, text, value, least,
                     most);
}

static void set_up(void)
{
    const ffx_context_config config = test_context_config();
    context = kept;
    kept = NULL;
    if (!context)
        assert_ok(ffx_context_create(&config, &context));
    if (on_device())
        alarm(HANG_SECONDS); /* Without a fork, Check has no timeout. */
}

static void tear_down(void)
{
    ffx_context_stats stats;
    assert_ok(ffx_context_get_stats(context, &stats, sizeof stats));
    ck_assert_uint_eq(stats.memory_used, 0);
    if (on_device())
        kept = context;
    else
        ffx_context_destroy(context);
}

int main(int argc, char **argv)
{
    (void)argc;
    setvbuf(stdout, NULL, _IOLBF, 0); /* Check ends a test's process without flushing. */
    char name[256];
    snprintf(name, sizeof name, "%s%s", argv[0],
             on_baseline() ? " (baseline)"
             : on_device() ? " (OpenCL)"
                           : "");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, HANG_SECONDS);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    add_tests(tests);
    Suite *suite = suite_create(name);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    if (on_device() && !getenv("CK_FORK"))
        srunner_set_fork_status(runner, CK_NOFORK);
    srunner_run_all(runner, CK_ENV);
    ffx_context_destroy(kept);
    const int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
