/* More seeds of tests/flip/test_flip_floats.c, and of the crates of tests/bodies/test_seepage.c. */
#include "scenes/families/floats.h"
#include "support/body_families.h"

START_TEST(light_floats)
{
    assert_bodies_pass(family_light_float, 0, 200);
}
END_TEST

START_TEST(sunken_crates)
{
    assert_bodies_pass(family_sunken_crate, 0, 100);
}
END_TEST

START_TEST(rising_bodies)
{
    assert_bodies_pass(family_rising_body, 0, 100);
}
END_TEST

START_TEST(towed_balls)
{
    assert_bodies_pass(family_towed_ball, 0, 100);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, light_floats);
    tcase_add_test(tests, sunken_crates);
    tcase_add_test(tests, rising_bodies);
    tcase_add_test(tests, towed_balls);
}
