/* Every kernel of cloth without contact, in work-groups as large as a GPU's. */
#include "cloth/cloth_device.h"
#include "scenes/cloth/cloth_sheets.h"
#include "support/testing.h"

/* It is overstretched in the wind, and one pin arrives while another keeps moving. */
static ffx_cloth *flag(ffx_context *owner, sheet_kind kind, uint32_t side, ffx_cloth_method method)
{
    ffx_cloth_config config = sheet_defaults();
    config.method = method;
    config.self_collision = 0;
    config.air_density = side < 10 ? 1.2f : 0;
    config.max_substep = 1e-4;
    ffx_cloth *cloth = sheet_create(owner, kind, side, &config);
    if (cloth->mirror)
        cloth->mirror->group_size = 256;
    for (size_t i = 0; i < cloth->vertex_count; i++)
        cloth->position[i].xyz.z *= 1.11f;
    sheet_pin_corners(cloth, side, 3);
    assert_ok(ffx_cloth_move_pins(cloth, (uint32_t[]){0}, &(ffx_vec3){0, 1e-4f, 0}, 1, 1e-4));
    assert_ok(ffx_cloth_set_pin_velocities(cloth, (uint32_t[]){side - 1}, &(ffx_vec3){1, 0, 0}, 1));
    return cloth;
}

START_TEST(one_work_group_takes_a_run)
{
    ffx_cloth *cloth = flag(context, _i, 5, _i ? FFX_CLOTH_FORCES : FFX_CLOTH_XPBD);
    ffx_vec3 forces[25] = {{0}};
    assert_ok(ffx_cloth_set_forces(cloth, forces, 25));
    assert_ok(ffx_cloth_step(cloth, 2e-4));
    assert_near(readable(cloth)->position[0].xyz.y, 1e-4f, 0);

    assert_ok(ffx_cloth_unpin(cloth, (uint32_t[]){0, 4, 20}, 3));
    cloth->velocity[12].xyz.y = 1e15f;
    assert_fails(ffx_cloth_step(cloth, 1e-4), FFX_ERROR_UNSTABLE, "flew apart");
    ffx_cloth_destroy(cloth);
}
END_TEST

/* The smallest cloth that has several tiles. */
START_TEST(a_work_group_takes_each_tile)
{
    ffx_cloth *cloth = flag(context, SHEET_GRID, 32, FFX_CLOTH_XPBD);
    ffx_cloth *on_cpu = flag(NULL, SHEET_GRID, 32, FFX_CLOTH_XPBD);
    assert_ok(ffx_gpu_enter(context->gpu));
    assert_ok(ffx_gpu_leave(context->gpu, ffx_gpu_cloth_lay_out(cloth->mirror, false)));
    assert_ok(ffx_cloth_step(cloth, 1e-4));
    assert_ok(ffx_cloth_step(on_cpu, 1e-4));
    assert_near(sheet_stats(cloth).max_strain, sheet_stats(on_cpu).max_strain, 1e-4);
    ffx_cloth_destroy(on_cpu);
    ffx_cloth_destroy(cloth);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, one_work_group_takes_a_run, 0, 2);
    tcase_add_test(tests, a_work_group_takes_each_tile);
}
