/* What every Check program shares: main, a context on the SIMD path under test, and assertions. */
#ifndef TESTS_SUPPORT_TESTING_H
#define TESTS_SUPPORT_TESTING_H

#include "scenes/scene.h"

#include <check.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each test program defines this, and adds its tests with tcase_add_test. */
void add_tests(TCase *tests);

/* FFX_TEST_ONLY=word runs only the tests with that word in their name. FFX_TEST_SKIP names tests to
 * leave out, with spaces between them. FFX_TEST_CASE=n runs only that index of a loop test. */
void add_if_wanted(TCase *tests, const TTest *test, int first, int end);
#undef tcase_add_test
#undef tcase_add_loop_test
#define tcase_add_test(tests, test) add_if_wanted(tests, test, 0, 1)
#define tcase_add_loop_test add_if_wanted

/* A context with default threads on the path that FFX_TEST_PATH names. After each test, it is
 * checked that no memory is left in it. On the device, a program's tests share it and one process,
 * so that kernels are built once; CK_FORK=yes parts them again. */
extern ffx_context *context;

/* Whether that path is "opencl". */
bool on_device(void);

/* The settings of `context`, as a start for another. */
ffx_context_config test_context_config(void);

/* `run` simulates something in the context it is given and returns a hash of the result. On the
 * device, two runs are compared. */
void assert_same_bits_at_any_thread_count(uint64_t (*run)(ffx_context *));

#define assert_ok(call) ck_assert_msg((call) == FFX_OK, "%s", ffx_last_error())

/* The call fails with `status`, and its message holds `words`. */
#define assert_fails(call, status, words)                                                          \
    do {                                                                                           \
        ck_assert_int_eq(call, status);                                                            \
        ck_assert_msg(strstr(ffx_last_error(), words), "\"%s\" lacks \"%s\"", ffx_last_error(),    \
                      words);                                                                      \
    } while (0)

#define assert_refused(call, words) assert_fails(call, FFX_ERROR_ARGUMENT, words)

/* Unlike Check's own assertions, these cost little when they hold, so they suit long loops. With
 * FFX_TEST_FIGURES set, each prints what it measured. */
#define assert_between(value, least, most)                                                         \
    check_between(value, least, most, #value, __FILE__, __LINE__)
#define assert_near(value, expected, tolerance)                                                    \
    assert_between(value, (double)(expected) - (tolerance), (double)(expected) + (tolerance))

void check_between(double value, double least, double most, const char *text, const char *file,
                   int line);

#endif
