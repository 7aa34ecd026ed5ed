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

static int32_t cancel_once_past_a_third(void *armed, double fraction)
{
    const bool cancels = *(bool *)armed && fraction > 1.0 / 3;
    *(bool *)armed &= !cancels;
    return cancels;
}

/* It leaves colliders and pins on their way, and liquid waiting in the nozzle. */
START_TEST(a_step_that_was_cancelled_is_resumed_too)
{
    bool armed = false;
    ffx_context_config config = test_context_config();
    config.progress = cancel_once_past_a_third;
    config.progress_user = &armed;
    ffx_context *cancelling;
    assert_ok(ffx_context_create(&config, &cancelling));
    const shot_plan plan = {"", SHOT_SPH, FFX_SPH_WCSPH, .solids = true, .cloths = 1};
    shot scene = shot_begin(cancelling, plan), anew = shot_blank(context, plan);
    for (int beat = 0; beat < 5; beat++)
        shot_play(&scene, beat);
    armed = true;
    assert_fails(ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, 0.008),
                 FFX_ERROR_CANCELLED, "cancelled");
    shot_copy(&anew, &scene);
    shot_play(&scene, 5);
    shot_play(&anew, 5);
    ck_assert_uint_eq(shot_hash(&anew), shot_hash(&scene));
    shot_free(&scene);
    shot_free(&anew);
    ffx_context_destroy(cancelling);
}
END_TEST

START_TEST(a_save_opens_on_the_other_simd_path)
{
    ffx_context_config config = test_context_config();
    config.simd = config.simd == FFX_SIMD_AUTO ? FFX_SIMD_BASELINE : FFX_SIMD_AUTO;
    assert_opens_elsewhere(&config);
}
END_TEST

START_TEST(steps_after_a_rollback_allocate_nothing)
{
    const shot_plan plan = {"", SHOT_SPH, FFX_SPH_DFSPH, .solids = true, .cloths = 2};
    shot scene = shot_begin(context, plan);
    for (int beat = 0; beat < 5; beat++)
        shot_play(&scene, beat);
    const shot_save save = shot_saved(&scene);
    shot_play(&scene, 5);
    assert_ok(ffx_checkpoint_restore_bytes(scene.checkpoint, save.bytes, save.size));
    ffx_context_stats before, after;
    assert_ok(ffx_context_get_stats(context, &before, sizeof before));
    assert_ok(ffx_checkpoint_save_bytes(scene.checkpoint, save.bytes, save.size, NULL));
    shot_play(&scene, 5);
    assert_ok(ffx_context_get_stats(context, &after, sizeof after));
    ck_assert_uint_eq(after.allocations, before.allocations);
    free(save.bytes);
    shot_free(&scene);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_resumed_run_equals_the_uninterrupted_one, 0,
                        sizeof plans / sizeof *plans);
    tcase_add_test(tests, a_step_that_was_cancelled_is_resumed_too);
    tcase_add_test(tests, a_save_opens_on_the_other_simd_path);
    tcase_add_test(tests, steps_after_a_rollback_allocate_nothing);
}
