/* Checkpoints of what lives on the device. */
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

/* No step moves the vertices here, so only the restore can tell the device of them. */
START_TEST(a_rollback_reaches_a_deformed_shape_at_rest)
{
    shot scene = shot_begin(context, plans[0]);
    for (int beat = 0; beat < 4; beat++)
        shot_play(&scene, beat);
    const shot_save save = shot_saved(&scene);
    shot_play(&scene, 3);
    const uint64_t wanted = shot_hash(&scene);
    ffx_shape *flap = scene.shapes[SHOT_FLAP];
    ffx_vec3 vertices[4];
    assert_ok(ffx_shape_get_vertices(flap, vertices, 4));
    vertices[0].x -= 0.03f;
    assert_ok(ffx_shape_set_vertices(flap, vertices, 4));
    assert_ok(ffx_shape_teleport(flap, v3_all(0), (ffx_quat){0, 0, 0, 1}));
    shot_play(&scene, 3);
    assert_ok(ffx_checkpoint_restore_bytes(scene.checkpoint, save.bytes, save.size));
    shot_play(&scene, 3);
    ck_assert_uint_eq(shot_hash(&scene), wanted);
    free(save.bytes);
    shot_free(&scene);
}
END_TEST

/* FLIP steps the cloth on the host, and the cloth's own step takes it to the device. */
START_TEST(a_pin_that_stopped_on_the_host_saves_alike_after_a_restore)
{
    shot scene = shot_begin(context, plans[4]);
    ffx_cloth *cloth = scene.cloths[0];
    const uint32_t pin = 0;
    assert_ok(ffx_cloth_pin(cloth, &pin, 1));
    assert_ok(ffx_cloth_set_pin_velocities(cloth, &pin, &(ffx_vec3){0}, 1));
    assert_ok(ffx_coupling_step_flip(scene.coupling, scene.flip, scene.water, 0.001));
    const shot_save save = shot_saved(&scene);
    shot_save after[2];
    for (int run = 0; run < 2; run++) {
        assert_ok(ffx_cloth_step(cloth, 0.001));
        after[run] = shot_saved(&scene);
        assert_ok(ffx_checkpoint_restore_bytes(scene.checkpoint, save.bytes, save.size));
    }
    ck_assert(saves_equal(after[0], after[1]));
    free(after[0].bytes);
    free(after[1].bytes);
    free(save.bytes);
    shot_free(&scene);
}
END_TEST

static uint64_t restore_short_of_memory(ffx_context *in)
{
    shot scene = shot_begin(in, (shot_plan){"", SHOT_SPH, .puddle = true, .cloths = 1});
    shot anew = shot_blank(in, scene.plan);
    for (int beat = 0; beat < 3; beat++)
        shot_play(&scene, beat);
    const shot_save save = shot_saved(&scene);
    assert_recovers(ffx_checkpoint_save_bytes(scene.checkpoint, save.bytes, save.size, NULL));
    assert_restore_recovers(&anew, save);
    const uint64_t hash = shot_hash(&anew);
    ck_assert_uint_eq(hash, shot_hash(&scene));
    free(save.bytes);
    shot_free(&scene);
    shot_free(&anew);
    return hash;
}

START_TEST(a_restore_that_passes_the_memory_limit_changes_nothing)
{
    assert_survives_each_memory_limit(restore_short_of_memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_resumed_run_equals_the_uninterrupted_one, 0,
                        sizeof plans / sizeof *plans);
    tcase_add_test(tests, a_save_passes_between_the_device_and_the_cpu);
    tcase_add_test(tests, a_rollback_reaches_a_deformed_shape_at_rest);
    tcase_add_test(tests, a_pin_that_stopped_on_the_host_saves_alike_after_a_restore);
    tcase_add_test(tests, a_restore_that_passes_the_memory_limit_changes_nothing);
}
