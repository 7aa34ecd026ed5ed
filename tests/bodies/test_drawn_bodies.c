/* Both solvers with random bodies. tests/validate/drawn_bodies.c runs more seeds. */
#include "support/body_families.h"

START_TEST(a_body_in_a_pool_is_buoyed_however_it_is_held)
{
    assert_bodies_pass(family_pool_body, _i, 7);
}
END_TEST

START_TEST(a_held_cup_keeps_and_weighs_its_water)
{
    assert_bodies_pass(family_held_cup, _i, 4);
}
END_TEST

static void assert_pool_body_passes(tank_solver solver, unsigned seed)
{
    const scene_metrics result = family_pool_body(context, solver, seed);
    for (const scene_metric *m = result.metrics; m < result.metrics + MAX_METRICS && m->name; m++)
        ck_assert_msg(fabs(m->value) <= m->limit, "%s is %g", m->name, m->value);
}

/* A box that lands flat at 24 fps, and a box and a disc that catch particles against the floor. */
START_TEST(a_landing_gives_a_pool_no_energy)
{
    assert_pool_body_passes(TANK_FLIP, (const unsigned[]){211, 358, 393}[_i]);
}
END_TEST

/* A box on one layer of particles, a box that sweeps them into a clump, and a disc on two. */
START_TEST(particles_under_a_body_neither_carry_nor_drive_it)
{
    assert_pool_body_passes(TANK_DFSPH, (const unsigned[]){78, 358, 589}[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_landing_gives_a_pool_no_energy, 0, 3);
    tcase_add_loop_test(tests, particles_under_a_body_neither_carry_nor_drive_it, 0, 3);
    tcase_add_loop_test(tests, a_body_in_a_pool_is_buoyed_however_it_is_held, 0, 2);
    tcase_add_loop_test(tests, a_held_cup_keeps_and_weighs_its_water, 0, 2);
}
