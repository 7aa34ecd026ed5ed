/* The team's limit, on a made-up clock. */
#include "exec/throttle.h"
#include "support/testing.h"

#define LOOP 100e-6
#define TIME_SLICE 3e-3

/* The mean threads of ten seconds of loops, in which every time slice preempts each thread beyond
 * the `free` ones. */
static double mean_threads(ffx_throttle *throttle, double *now, size_t wanted, size_t free)
{
    double sum = 0;
    const int loops = (int)(10 / LOOP), slice = (int)(TIME_SLICE / LOOP);
    for (int loop = 0; loop < loops; loop++) {
        const size_t threads = ffx_throttle_grant(throttle, wanted, *now);
        const size_t excess = threads > free && loop % slice == 0 ? threads - free : 0;
        *now += LOOP;
        if (threads > 1)
            ffx_throttle_book(throttle, threads, LOOP, (double)excess * TIME_SLICE, *now);
        sum += (double)threads;
    }
    return sum / loops;
}

START_TEST(the_team_follows_the_free_cores)
{
    ffx_throttle throttle = ffx_throttle_start();
    double now = 0;
    assert_between(mean_threads(&throttle, &now, 16, 16), 16, 16);
    assert_between(mean_threads(&throttle, &now, 16, 12), 8, 12);
    assert_between(mean_threads(&throttle, &now, 16, 1), 1, 1.5);
    assert_between(mean_threads(&throttle, &now, 16, 16), 15, 16);
}
END_TEST

START_TEST(a_short_interruption_of_an_idle_machine_passes)
{
    ffx_throttle throttle = ffx_throttle_start();
    double now = 0;
    mean_threads(&throttle, &now, 8, 8);
    ffx_throttle_book(&throttle, 8, LOOP, 2 * TIME_SLICE, now);
    ck_assert_uint_eq(ffx_throttle_grant(&throttle, 8, now), 8);
}
END_TEST

START_TEST(a_small_loop_lowers_the_limit_no_further_than_a_large_one)
{
    ffx_throttle throttle = ffx_throttle_start();
    ffx_throttle_book(&throttle, 64, LOOP, 0, 1);
    ffx_throttle_book(&throttle, 2, LOOP, 2 * TIME_SLICE, 1);
    ck_assert_uint_eq(ffx_throttle_grant(&throttle, 64, 1), 48);
    ck_assert_uint_eq(ffx_throttle_grant(&throttle, 64, 60), 64);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_team_follows_the_free_cores);
    tcase_add_test(tests, a_short_interruption_of_an_idle_machine_passes);
    tcase_add_test(tests, a_small_loop_lowers_the_limit_no_further_than_a_large_one);
}
