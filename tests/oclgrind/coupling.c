/* Every kernel of SPH with cloth. */
#include "support/testing.h"

#include "scenes/sph/sph_scenes.h"

/* Liquid lies on both sides of a coarse valley and past its rim, and two drops strike it. The
 * second step finds it stretched. */
START_TEST(liquid_meets_a_creased_sheet)
{
    ffx_sph_config config = sph_tank_config(v3_all(1));
    config.domain.lower = v3_all(-1);
    config.method = _i ? FFX_SPH_WCSPH : FFX_SPH_DFSPH;
    config.max_iterations = 2;
    sph_scene scene = sph_scene_create(context, &config, 0.02f, 3, v3_all(0));
    sph_scene_add_cloth(context, &scene,
                        sph_sheet_create(context, NULL, v3_all(0), 0.1f, 3, false));
    assert_ok(ffx_cloth_pin(scene.cloth, (uint32_t[]){0, 7}, 2));
    scene_fill_box(context, scene.water, v3(-0.03f, -0.035f, -0.02f), v3(0.03f, 0.025f, 0.04f));
    const ffx_vec3 drops[] = {{0, 0.0021f, 0.08f}, {0.02f, 0.0279f, 0.09f}, {0.5f, 0.5f, 0.5f}};
    const ffx_vec3 down[] = {{0, -30, 0}, {0, -30, 0}, {0, 0, 0}};
    assert_ok(ffx_particles_add(scene.water, drops, down, NULL, 3));

    if (_i == 0) {
        ffx_shape *ground;
        assert_ok(ffx_shape_create_half_space(context, v3(0, -0.04f, 0), v3(0, 1, 0), &ground));
        assert_ok(ffx_sph_add_collider(scene.sph, ground));
        ffx_shape_destroy(ground);
    }

    uint64_t corrections = 0;
    for (int step = 0; step < 2; step++) {
        ffx_vec3 valley[9];
        for (int row = 0; row < 3; row++)
            for (int side = -1; side <= 1; side++)
                valley[3 * row + 1 + side] =
                    v3(0.03f * side, 0.039f * abs(side), (0.05f + 0.02f * step) * row);
        assert_ok(ffx_cloth_set_positions(scene.cloth, valley, 9));
        assert_ok(ffx_coupling_step_sph(scene.coupling, scene.sph, scene.water, 1e-4));
        ffx_coupling_stats stats;
        assert_ok(ffx_coupling_get_stats(scene.coupling, &stats, sizeof stats));
        ck_assert_uint_gt(stats.samples, 9);
        corrections += stats.corrections;
    }
    ck_assert_uint_gt(corrections, 0);
    sph_scene_destroy(&scene);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, liquid_meets_a_creased_sheet, 0, 2);
}
