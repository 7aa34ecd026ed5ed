/* FLIP in random containers. tests/validate/flip_containers.c runs more seeds. */
#include "scenes/families/container_water.h"
#include "scenes/families/holed_solids.h"
#include "scenes/families/swirls.h"
#include "scenes/families/walls.h"
#include "support/testing.h"

static void assert_family_passes(const char *name, scene_family family, unsigned seeds)
{
    const unsigned failures = family_count_failures(name, family, context, TANK_DFSPH, seeds);
    ck_assert_msg(failures == 0, "%u seeds fail; FFX_TEST_SEEDS=n runs one of them", failures);
}

START_TEST(still_water_keeps_its_depth_and_weight_in_any_container)
{
    assert_family_passes("still", family_still, 20);
}
END_TEST

START_TEST(carried_water_keeps_its_volume)
{
    assert_family_passes("carried", family_carried, 4);
}
END_TEST

START_TEST(tipped_water_keeps_its_volume)
{
    assert_family_passes("tipped", family_tipped, 4);
}
END_TEST

START_TEST(poured_water_keeps_its_volume)
{
    assert_family_passes("poured", family_poured, 6);
}
END_TEST

START_TEST(water_slides_freely_down_any_slope)
{
    assert_family_passes("slope", family_slope, 16);
}
END_TEST

START_TEST(a_round_tank_keeps_rigid_rotation)
{
    assert_family_passes("round tank", family_round_tank, 6);
}
END_TEST

START_TEST(a_divided_pool_ignores_a_dam_break_behind_the_wall)
{
    assert_family_passes("divided pool", family_divided_pool, 18);
}
END_TEST

START_TEST(swirling_water_keeps_its_depth_and_gains_no_energy)
{
    assert_family_passes("swirl", family_swirl, 8);
}
END_TEST

START_TEST(a_pool_rests_around_a_solid_with_holes)
{
    assert_family_passes("holed solid", family_holed_solid, 6);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, still_water_keeps_its_depth_and_weight_in_any_container);
    tcase_add_test(tests, carried_water_keeps_its_volume);
    tcase_add_test(tests, tipped_water_keeps_its_volume);
    tcase_add_test(tests, poured_water_keeps_its_volume);
    tcase_add_test(tests, water_slides_freely_down_any_slope);
    tcase_add_test(tests, a_round_tank_keeps_rigid_rotation);
    tcase_add_test(tests, a_divided_pool_ignores_a_dam_break_behind_the_wall);
    tcase_add_test(tests, swirling_water_keeps_its_depth_and_gains_no_energy);
    tcase_add_test(tests, a_pool_rests_around_a_solid_with_holes);
}
