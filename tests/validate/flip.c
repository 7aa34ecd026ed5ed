/* FLIP's longer runs in 3D. Each prints the figure that docs/validation.md quotes. */
#include "scenes/liquid/flip_tank.h"
#include "scenes/liquid/liquid.h"
#include "support/testing.h"

#include <stdio.h>

static const char *const transfers[] = {"flip", "pic", "apic"};

START_TEST(a_dam_break_gains_no_energy_and_keeps_its_volume)
{
    liquid_tank tank = flip_tank_dam_break(context, 0.02f, 3, (ffx_transfer)_i);
    double most = 0;
    for (int frame = 0; frame < 600; frame++) {
        tank_run(&tank, 1.0 / 60);
        const liquid_means means = liquid_measure(tank.water);
        most = fmax(most, (means.kinetic + means.potential) / (FFX_STANDARD_GRAVITY / 2));
    }
    const double depth = 3 * tank_settled_depth(&tank);
    printf("%s dam break: most energy %.4f, depth %.4f\n", transfers[_i], most, depth);
    assert_between(most, 0, 1.01);
    assert_near(depth, 1, 0.02);
    tank_destroy(&tank);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_dam_break_gains_no_energy_and_keeps_its_volume, 0, 3);
}
