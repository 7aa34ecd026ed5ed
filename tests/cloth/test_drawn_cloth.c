/* The first drawn scenes of cloth, which have every form and every motion of solids and of pins.
 * tests/validate/cloth.c runs all their combinations. */
#include "scenes/cloth/cloth_script.h"
#include "scenes/cloth/drawn_cloth.h"
#include "support/testing.h"

START_TEST(drawn_cloth_keeps_the_laws_and_comes_to_rest)
{
    const unsigned failures =
        family_count_failures("cloth", family_cloth, context, TANK_FLIP, PIN_MOTIONS);
    ck_assert_msg(failures == 0, "%u seeds fail; FFX_TEST_SEEDS=n runs one of them", failures);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, drawn_cloth_keeps_the_laws_and_comes_to_rest);
}
