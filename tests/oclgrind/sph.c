/* Every kernel of SPH between walls, and of the cell sort. */
#include "support/testing.h"

#include "scenes/sph/sph_scenes.h"
#include "spatial/cells_device.h"

/* Two work groups, so many coincident particles that the lists must grow, a jet, and a far drop
 * that makes the cells wrap. */
START_TEST(each_method_runs)
{
    ffx_sph_config config = sph_tank_config(v3(50, 1, 1));
    config.method = _i;
    config.max_iterations = 3;
    sph_scene scene = sph_scene_create(context, &config, 0.02f, 3, v3(0.2f, 0.04f, 0.08f));
    for (int k = 0; k < 51; k++)
        assert_ok(
            ffx_particles_add(scene.water, &(ffx_vec3){k ? 0.5f : 49, 0.5f, 0.5f}, NULL, NULL, 1));
    sph_scene_add_jet(context, &scene, v3(1, 0.5f, 0.5f), v3(20, 0, 0), 0.01f);
    assert_ok(ffx_emitter_step(scene.emitter, scene.water, 1.3e-3));
    assert_ok(ffx_sph_step(scene.sph, scene.water, 2e-4));
    ffx_particles_stats stats;
    assert_ok(ffx_particles_get_stats(scene.water, &stats, sizeof stats));
    assert_near(stats.bounds.upper.x, 49, 1e-3);
    assert_near(stats.max_speed, 20, 0.1);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_prefix_sum_spans_blocks)
{
    uint32_t values[FFX_SCAN_BLOCK + 2] = {5};
    ffx_gpu *gpu = context->gpu;
    ffx_buffer buffer = {0}, scratch = {0};
    assert_ok(ffx_gpu_enter(gpu));
    assert_ok(ffx_buffer_upload(gpu, &buffer, sizeof values, values));
    assert_ok(ffx_gpu_scan(gpu, buffer, FFX_SCAN_BLOCK + 2, &scratch));
    assert_ok(ffx_gpu_leave(gpu, ffx_buffer_read(buffer, 0, sizeof values, values)));
    ck_assert_uint_eq(values[FFX_SCAN_BLOCK + 1], 5);
    FFX_FREE_BUFFERS(&buffer, &scratch);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, each_method_runs, FFX_SPH_DFSPH, FFX_SPH_WCSPH + 1);
    tcase_add_test(tests, a_prefix_sum_spans_blocks);
}
