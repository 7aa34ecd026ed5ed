/* Checkpoints of what lives on the device. */
#include "core/context.h"
#include "support/resuming.h"

static const shot_plan plans[] = {
    {"thick DFSPH", SHOT_SPH, FFX_SPH_DFSPH, .thick = true, .solids = true, .waves = true},
    {"one cloth", SHOT_DRY, .solids = true, .cloths = 1},
    {"WCSPH with samples", SHOT_SPH, FFX_SPH_WCSPH, .cloths = 1},
    {"DFSPH with samples", SHOT_SPH, FFX_SPH_DFSPH, .solids = true, .cloths = 2},
    {"FLIP with cloth", SHOT_FLIP, FFX_TRANSFER_FLIP, .cloths = 1},
};

START_TEST(a_resumed_run_equals_the_uninterrupted_one)
{
    assert_resumes_to_the_bit(plans[_i]);
}
END_TEST

START_TEST(a_save_passes_between_the_device_and_the_cpu)
{
    ffx_context_config config = test_context_config();
    config.device = FFX_DEVICE_CPU;
    assert_opens_elsewhere(&config);
}
END_TEST

/* The limit makes buffers on the device fail too. */
START_TEST(a_restore_that_passes_the_memory_limit_changes_nothing)
{
    const shot_plan plan = {"", SHOT_SPH, FFX_SPH_DFSPH, .puddle = true, .cloths = 1};
    shot scene = shot_begin(context, plan), anew = shot_blank(context, plan);
    for (int beat = 0; beat < 3; beat++)
        shot_play(&scene, beat);
    const shot_save save = shot_saved(&scene), before = shot_saved(&anew);
    const uint64_t used = context->memory_used;
    int failures = 0;
    for (;; failures++) {
        context->config.memory_limit = used + 128 * (uint64_t)failures;
        const ffx_status status =
            ffx_checkpoint_restore_bytes(anew.checkpoint, save.bytes, save.size);
        context->config.memory_limit = 0;
        if (status == FFX_OK)
            break;
        ck_assert_int_eq(status, FFX_ERROR_MEMORY);
        const shot_save after = shot_saved(&anew);
        ck_assert(saves_equal(after, before));
        free(after.bytes);
    }
    ck_assert_int_gt(failures, 100);
    shot_play(&scene, 3);
    shot_play(&anew, 3);
    ck_assert_uint_eq(shot_hash(&anew), shot_hash(&scene));
    free(save.bytes);
    free(before.bytes);
    shot_free(&scene);
    shot_free(&anew);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_resumed_run_equals_the_uninterrupted_one, 0,
                        sizeof plans / sizeof *plans);
    tcase_add_test(tests, a_save_passes_between_the_device_and_the_cpu);
    tcase_add_test(tests, a_restore_that_passes_the_memory_limit_changes_nothing);
}
