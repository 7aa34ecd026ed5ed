/* Each form of cloth with each motion of solids and of pins: see drawn_cloth.h. It prints a line
 * for every seed, and FFX_TEST_SEEDS=7 or FFX_TEST_SEEDS=60-119 runs others. */
#include "scenes/cloth/drawn_cloth.h"
#include "support/testing.h"

START_TEST(drawn_cloth_keeps_the_laws_and_comes_to_rest)
{
    setenv("FFX_TEST_SEEDS", "0-59", false);
    const unsigned failures = family_count_failures("cloth", family_cloth, context, TANK_FLIP, 0);
    ck_assert_msg(failures == 0, "%u seeds fail; FFX_TEST_SEEDS=n runs one of them", failures);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, drawn_cloth_keeps_the_laws_and_comes_to_rest);
}
