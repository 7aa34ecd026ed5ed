/* DFSPH in many more random containers than tests/sph/test_sph_containers.c has time for. */
#include "support/sph_families.h"

START_TEST(sph_keeps_depth_and_weight_in_drawn_scenes)
{
    assert_sph_family_passes(&sph_families[_i], sph_families[_i].many);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, sph_keeps_depth_and_weight_in_drawn_scenes, 0,
                        FFX_COUNT_OF(sph_families));
}
