/* Cases that the random calls of test_properties.c have found. Any change to those calls gives the
 * seeds another meaning, so each case is kept here. */
#include "scenes/cloth_sheets.h"
#include "scenes/flip_tank.h"
#include "support/shortage.h"

static ffx_coupling *coupling_of(ffx_context *in, ffx_cloth *cloth)
{
    ffx_coupling_config config;
    ffx_coupling *coupling;
    assert_ok(ffx_coupling_defaults(&config, sizeof config));
    assert_ok(ffx_coupling_create(in, &config, &coupling));
    assert_ok(ffx_coupling_add_cloth(coupling, cloth));
    return coupling;
}

static ffx_cloth *small_sheet(ffx_context *in)
{
    const ffx_cloth_config config = sheet_defaults();
    return sheet_create(in, SHEET_GRID, 3, &config);
}

START_TEST(a_step_that_fails_at_once_leaves_no_old_stats)
{
    ledger books = {0};
    ffx_context_config settings = test_context_config();
    ledger_serve(&books, &settings);
    ffx_context *frail;
    assert_ok(ffx_context_create(&settings, &frail));
    ffx_flip_config config = flip_tank_config(v3_all(1));
    liquid_tank tank = flip_tank_create(context, &config, 0.1f, 3);
    ffx_cloth *cloth = small_sheet(context);
    ffx_coupling *coupling = coupling_of(frail, cloth);
    assert_ok(ffx_flip_step(tank.flip, tank.water, 0.001));
    assert_ok(ffx_cloth_step(cloth, 0.001));

    books.refuses_all = true;
    assert_fails(ffx_coupling_step_flip(coupling, tank.flip, tank.water, 0.001), FFX_ERROR_MEMORY,
                 "allocator");
    ck_assert(flip_tank_stats(&tank).advanced == 0 && sheet_stats(cloth).advanced == 0);

    assert_ok(ffx_flip_step(tank.flip, tank.water, 0.001));
    config.domain.upper.x = 1e9f;
    assert_ok(ffx_flip_set_config(tank.flip, &config));
    assert_fails(ffx_flip_step(tank.flip, tank.water, 0.001), FFX_ERROR_LIMIT, "domain");
    ck_assert(flip_tank_stats(&tank).advanced == 0);
    ffx_coupling_destroy(coupling);
    ffx_cloth_destroy(cloth);
    tank_destroy(&tank);
    ffx_context_destroy(frail);
}
END_TEST

START_TEST(the_force_of_a_jerk_on_a_pin_is_finite)
{
    ffx_cloth *cloth = small_sheet(context);
    assert_ok(ffx_cloth_pin(cloth, (uint32_t[]){0}, 1));
    assert_ok(ffx_cloth_set_pin_velocities(cloth, (uint32_t[]){0}, &(ffx_vec3){1, 0, 0}, 1));
    assert_ok(ffx_cloth_step(cloth, 1e-300));
    ffx_vec3 force;
    assert_ok(ffx_cloth_get_pin_force(cloth, &force));
    assert_between(force.x, -1e19, -1e17);
    ffx_cloth_destroy(cloth);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_step_that_fails_at_once_leaves_no_old_stats);
    tcase_add_test(tests, the_force_of_a_jerk_on_a_pin_is_finite);
}
