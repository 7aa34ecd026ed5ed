/* The impulse accumulator. */
#include "bodies/accumulator.h"
#include "support/testing.h"

enum {
    COLLIDERS = 130,
    IMPULSES = 3000
};

/* Deals the same impulses to colliders 1, 65 and 129 over `slots` slots, and takes the totals. */
static void sum_over(ffx_impulse_accumulator *accumulator, size_t slots, ffx_impulse_sum totals[3])
{
    ck_assert_int_eq(ffx_accumulator_reserve(context, accumulator, COLLIDERS, slots), FFX_OK);
    for (uint64_t n = 0; n < IMPULSES; n++) {
        const double x = hash_unit(n) / 0.7;
        const ffx_spatial impulse = {{x, 1, 0}, {0, 0, -x}};
        ffx_accumulator_add(accumulator, hash_u64(n) % slots, 1 + n % 3 * 64, &impulse, 0.5);
    }
    size_t count = 0;
    ffx_impulse_sum total;
    for (size_t i = 0; ffx_accumulator_take_next(accumulator, &i, &total); count++) {
        ck_assert_uint_eq(i, 1 + count * 64);
        assert_near(total.impulse.linear[1], IMPULSES / 3.0, 0);
        assert_near(total.mass, IMPULSES / 6.0, 0);
        totals[count] = total;
    }
    ck_assert_uint_eq(count, 3);
}

START_TEST(quantised_sums_do_not_depend_on_the_slots)
{
    ffx_impulse_accumulator accumulator = {0};
    ffx_impulse_sum plain[3], one[3], several[3];
    sum_over(&accumulator, 7, plain);
    accumulator.linear_quantum = accumulator.angular_quantum = 0x1p-20;
    sum_over(&accumulator, 1, one);
    sum_over(&accumulator, 5, several);
    ck_assert_mem_eq(one, several, sizeof one);
    assert_near(one[2].impulse.angular[2], plain[2].impulse.angular[2], 1e-4);
    ffx_accumulator_free(&accumulator);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, quantised_sums_do_not_depend_on_the_slots);
}
