/* Many more random bodies than tests/bodies/test_drawn_bodies.c has time for. */
#include "support/body_families.h"

START_TEST(a_body_in_a_pool_is_buoyed_however_it_is_held)
{
    assert_bodies_pass(family_pool_body, _i, 84);
}
END_TEST

START_TEST(a_held_cup_keeps_and_weighs_its_water)
{
    assert_bodies_pass(family_held_cup, _i, 48);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_body_in_a_pool_is_buoyed_however_it_is_held, 0, 2);
    tcase_add_loop_test(tests, a_held_cup_keeps_and_weighs_its_water, 0, 2);
}
