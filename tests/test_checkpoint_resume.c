/* A resumed run equals the uninterrupted one. */
#include "support/resuming.h"

static const shot_plan plans[] = {
    {"FLIP with waves", SHOT_FLIP, FFX_TRANSFER_FLIP, .solids = true, .waves = true},
    {"APIC", SHOT_FLIP, FFX_TRANSFER_APIC, .thick = true, .solids = true},
    {"PIC in 2D", SHOT_FLIP, FFX_TRANSFER_PIC, .flat = true, .solids = true},
    {"DFSPH", SHOT_SPH, FFX_SPH_DFSPH, .solids = true},
    {"thick DFSPH", SHOT_SPH, FFX_SPH_DFSPH, .thick = true},
    {"WCSPH", SHOT_SPH, FFX_SPH_WCSPH, .solids = true},
    {"thick Muller in 2D", SHOT_SPH, FFX_SPH_MULLER, .thick = true, .flat = true, .solids = true},
    {"one cloth", SHOT_DRY, .solids = true, .cloths = 1},
    {"two cloths", SHOT_DRY, .solids = true, .cloths = 2},
    {"SPH with samples", SHOT_SPH, FFX_SPH_DFSPH, .solids = true, .cloths = 2},
    {"SPH with CCD", SHOT_SPH, FFX_SPH_WCSPH, .cloths = 1, .coupling = FFX_COUPLING_CCD},
    {"FLIP with cloth", SHOT_FLIP, FFX_TRANSFER_FLIP, .solids = true, .cloths = 2},
};

START_TEST(a_resumed_run_equals_the_uninterrupted_one)
{
    assert_resumes_to_the_bit(plans[_i]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_resumed_run_equals_the_uninterrupted_one, 0,
                        sizeof plans / sizeof *plans);
}
