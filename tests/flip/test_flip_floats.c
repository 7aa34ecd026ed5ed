/* FLIP with bodies on the surface, on the floor, and under way. tests/validate/flip_floats.c runs
 * more seeds. */
#include "scenes/families/floats.h"
#include "support/body_families.h"

START_TEST(a_light_float_neither_hovers_nor_bounces)
{
    assert_bodies_pass(family_light_float, 0, 12);
}
END_TEST

START_TEST(a_light_body_rises_from_the_floor)
{
    assert_bodies_pass(family_rising_body, 0, 9);
}
END_TEST

START_TEST(the_drag_on_a_towed_ball_has_no_spikes)
{
    assert_bodies_pass(family_towed_ball, 0, 6);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_light_float_neither_hovers_nor_bounces);
    tcase_add_test(tests, a_light_body_rises_from_the_floor);
    tcase_add_test(tests, the_drag_on_a_towed_ball_has_no_spikes);
}
