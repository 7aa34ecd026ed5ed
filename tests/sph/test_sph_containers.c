/* DFSPH in random containers. tests/validate/sph_containers.c runs more seeds. */
#include "support/sph_families.h"

START_TEST(sph_keeps_depth_and_weight_in_drawn_scenes)
{
    assert_sph_family_passes(&sph_families[_i], on_device() ? 1 : sph_families[_i].few);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, sph_keeps_depth_and_weight_in_drawn_scenes, 0,
                        FFX_COUNT_OF(sph_families));
}
