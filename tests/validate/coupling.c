/* Cloth holds water, with every solver and default settings. Each test prints what it measured. */
#include "support/testing.h"

#include "scenes/cloth/wet_cloth.h"

#include <stdio.h>

typedef struct solver_case {
    const char *name;
    tank_solver solver;
    ffx_coupling_method method;
} solver_case;

static const solver_case solver_cases[] = {
    {"dfsph", TANK_DFSPH, FFX_COUPLING_SAMPLES}, {"dfsph, ccd", TANK_DFSPH, FFX_COUPLING_CCD},
    {"wcsph", TANK_WCSPH, FFX_COUPLING_SAMPLES}, {"muller", TANK_MULLER, FFX_COUPLING_SAMPLES},
    {"flip", TANK_FLIP, FFX_COUPLING_SAMPLES},
};

static wet_setup setup_of(int index, float areal_density)
{
    wet_setup setup = wet_setup_of(context, solver_cases[index].solver, areal_density);
    setup.method = solver_cases[index].method;
    return setup;
}

static void check_watertight(int index, const char *scene, wet_figures figures)
{
    printf("%s, %s: %zu of %zu particles through, %llu corrections; ends at %.3f m/s\n", scene,
           solver_cases[index].name, figures.leaks, figures.particles,
           (unsigned long long)figures.corrections, figures.speed);
    ck_assert_uint_gt(figures.particles, 1000);
    ck_assert_uint_eq(figures.leaks, 0);
}

START_TEST(a_hammock_holds_twenty_litres_for_ten_seconds)
{
    const wet_figures hammock = wet_hammock(setup_of(_i, 0.2f), 10);
    check_watertight(_i, "Hammock", hammock);
    printf("  pins carry %.4f of the weight; crowding at the cloth %.2f\n", hammock.carried,
           hammock.crowding);
    ck_assert_uint_ge(hammock.particles, 2500);
    assert_near(hammock.carried, 1, 0.03);
    assert_between(hammock.speed, 0, 0.1);
}
END_TEST

START_TEST(a_bag_that_is_thrown_about_stays_full)
{
    check_watertight(_i, "Bag", wet_bag(setup_of(_i, 0.3f), 3));
}
END_TEST

START_TEST(a_light_sheet_stops_a_fast_jet)
{
    check_watertight(_i, "Jet", wet_jet(setup_of(_i, 0.1f), 1));
}
END_TEST

START_TEST(a_stretched_sheet_has_no_holes)
{
    check_watertight(_i, "Stretched sheet", wet_stretched_sheet(setup_of(_i, 0.2f), 1));
}
END_TEST

START_TEST(momentum_is_kept_without_gravity)
{
    const double drift = wet_momentum_drift(setup_of(_i, 0.2f), 1);
    printf("Momentum, %s: changes by %.2g of itself\n", solver_cases[_i].name, drift);
    assert_between(drift, 0, 0.01);
}
END_TEST

START_TEST(still_water_behind_a_fixed_sheet_stays_still)
{
    const double speed = wet_speed_behind_sheet(setup_of(_i, 0.2f), 0.3);
    printf("Behind a sheet, %s: at most %.2g m/s\n", solver_cases[_i].name, speed);
    assert_between(speed, 0, 0.02); /* 1% of the speed on the other side. */
}
END_TEST

void add_tests(TCase *tests)
{
    const int count = sizeof solver_cases / sizeof *solver_cases;
    tcase_add_loop_test(tests, still_water_behind_a_fixed_sheet_stays_still, 0, count);
    tcase_add_loop_test(tests, momentum_is_kept_without_gravity, 0, count);
    tcase_add_loop_test(tests, a_stretched_sheet_has_no_holes, 0, count);
    tcase_add_loop_test(tests, a_light_sheet_stops_a_fast_jet, 0, count);
    tcase_add_loop_test(tests, a_bag_that_is_thrown_about_stays_full, 0, count);
    tcase_add_loop_test(tests, a_hammock_holds_twenty_litres_for_ten_seconds, 0, count);
}
