/* Bodies and waves in deep DFSPH liquid. Each test prints what it measured. */
#include "scenes/liquid/flows.h"
#include "scenes/liquid/immersed.h"
#include "support/testing.h"

#include <stdio.h>

#define DFSPH(dimensions) tank_setup_of(context, TANK_DFSPH, dimensions)

START_TEST(a_ball_near_neutral_reaches_the_floor_or_the_surface)
{
    const float ratios[] = {1.05f, 0.95f, 1.1f};
    const settling ball = ball_settle(DFSPH(3), ratios[_i], 0.96f, 4);
    printf("ball of %.2f: %.2f of its way after 1.5 s; %.2f diameters off after 4 s\n", ratios[_i],
           ball.way, ball.distance);
    assert_near(ball.way, 1, 0.3);
    assert_between(ball.distance, 0, 0.25);
}
END_TEST

START_TEST(a_discs_drag_does_not_grow_with_the_pressure)
{
    const double drag = disc_drag(DFSPH(2));
    printf("drag coefficient of a disc: %.2f\n", drag);
    assert_between(drag, 0.2, 1.8);
}
END_TEST

START_TEST(a_standing_wave_is_truer_at_a_finer_spacing)
{
    double loss[3];
    for (int k = 0; k < 3; k++) {
        tank_setup setup = DFSPH(2);
        setup.spacing = (const float[]){0.05f, 0.02f, 0.01f}[k];
        const standing_wave wave = standing_wave_measure(setup, 0.5f, 0.05f, 10);
        printf("wave at a spacing of %g m: %.2f of its height, %.4f of Airy's period\n",
               setup.spacing, wave.amplitude, wave.period);
        loss[k] = fabs(1 - wave.amplitude);
    }
    assert_between(loss[2], 0, 0.7 * loss[0]);
    assert_between(loss[1], 0, 0.4);
}
END_TEST

/* The pressure in the interior does not act in pairs, so nothing else bounds its work. */
START_TEST(a_small_wave_does_not_grow)
{
    const standing_wave wave = standing_wave_measure(DFSPH(2), 0.3f + 0.1f * (float)_i, 0.01f, 20);
    printf("small wave: %.2f of its height after 20 periods\n", wave.amplitude);
    assert_between(wave.amplitude, 0, 1.1);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_ball_near_neutral_reaches_the_floor_or_the_surface, 0, 3);
    tcase_add_test(tests, a_discs_drag_does_not_grow_with_the_pressure);
    tcase_add_test(tests, a_standing_wave_is_truer_at_a_finer_spacing);
    tcase_add_loop_test(tests, a_small_wave_does_not_grow, 0, 4);
}
