/* Slower physics of surface tension, for each method. Each test prints what it measured. */
#include "support/testing.h"

#include "scenes/sph/drops.h"

#include <stdio.h>

static const char *const methods[] = {"dfsph", "wcsph", "muller"};

/* Cases run through the methods, in 2D and then in 3D. */
static drop_setup setup_of(int index, int side_2d, int side_3d)
{
    return drop_setup_of(context, index % 3, 2 + index / 3, index < 3 ? side_2d : side_3d);
}

static void check_drop(drop_setup setup)
{
    const drop_figures drop = drop_measure(setup);
    printf("%dD %s drop from side %d, %g N/m: bulge %.2f, drift %.4f spacings; period %.2f of "
           "Rayleigh's; pressure %.2f of Laplace's\n",
           setup.dimensions, methods[setup.method], setup.side, setup.tension, drop.bulge,
           drop.drift, drop.period, drop.pressure);
    assert_between(drop.bulge, -1, 0);
    assert_between(drop.drift, 0, 0.01);
    assert_near(drop.period, 1, 0.2);
    assert_near(drop.pressure, 1, 0.3);
}

START_TEST(a_drop_of_water_follows_rayleigh_and_laplace)
{
    check_drop(setup_of(_i, 20, 14));
}
END_TEST

START_TEST(a_larger_drop_with_more_tension_follows_rayleigh_and_laplace)
{
    drop_setup setup = setup_of(3 * _i, 36, 20);
    setup.spacing = 0.02f;
    setup.tension = 50;
    check_drop(setup);
}
END_TEST

START_TEST(a_bridge_pulls_with_its_tension)
{
    const drop_setup setup = setup_of(_i, 16, 12);
    const double force = drop_bridge_force(setup);
    printf("%dD %s bridge: %.2f of the force\n", setup.dimensions, methods[setup.method], force);
    assert_near(force, 1, 0.2);
}
END_TEST

START_TEST(the_contact_angle_is_a_right_one)
{
    const drop_setup setup = setup_of(_i, 16, 10);
    const double angle = drop_contact_angle(setup, false);
    printf("%dD %s contact angle: %g degrees\n", setup.dimensions, methods[setup.method], angle);
    assert_near(angle, 90, 12);
}
END_TEST

START_TEST(a_puddle_spreads_or_gathers_to_its_capillary_depth)
{
    const drop_setup setup = setup_of(_i, 8, 6);
    const double spread = drop_puddle_depth(setup, 1.5f),
                 gathered = drop_puddle_depth(setup, 0.67f);
    printf("%dD %s puddle: %.2f of the depth from above, %.2f from below\n", setup.dimensions,
           methods[setup.method], spread, gathered);
    assert_near(spread, 1, 0.15);
    assert_near(gathered, 1, 0.15);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_drop_of_water_follows_rayleigh_and_laplace, 0, 6);
    tcase_add_loop_test(tests, a_larger_drop_with_more_tension_follows_rayleigh_and_laplace, 0, 2);
    tcase_add_loop_test(tests, a_bridge_pulls_with_its_tension, 0, 6);
    tcase_add_loop_test(tests, the_contact_angle_is_a_right_one, 0, 6);
    tcase_add_loop_test(tests, a_puddle_spreads_or_gathers_to_its_capillary_depth, 0, 4);
}
