/* FLIP under bodies that float, moved by the caller from the reported force. */
#include "scenes/liquid/floating.h"
#include "support/testing.h"

#define FLIP tank_setup_of(context, TANK_FLIP, 3)

/* The heavier box bobs for longer. */
START_TEST(a_light_box_settles_at_its_draught)
{
    const floating_box box = _i < 2 ? box_float(FLIP, 100, _i, 6) : box_float(FLIP, 500, false, 11);
    assert_near(box.draught_error, 0, 0.005);
    assert_between(box.speed, 0, 0.05);
    assert_between(box.tilt, 0, 0.02);
}
END_TEST

START_TEST(a_bubble_light_ball_rises_against_its_added_mass)
{
    assert_near(ball_rise(FLIP, 1), 1, 0.15);
}
END_TEST

START_TEST(a_shell_boat_floats_dry_at_its_draught)
{
    const floating_boat boat = boat_float(FLIP);
    assert_near(boat.draught_error, 0, 0.01);
    ck_assert_uint_eq(boat.aboard, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_light_box_settles_at_its_draught, 0, 3);
    tcase_add_test(tests, a_bubble_light_ball_rises_against_its_added_mass);
    tcase_add_test(tests, a_shell_boat_floats_dry_at_its_draught);
}
