/* Cases that the random calls of test_properties.c have found. Any change to those calls gives the
 * seeds another meaning, so each case is kept here. */
#include "cloth/cloth.h"
#include "particles/particles.h"
#include "scenes/cloth/cloth_sheets.h"
#include "scenes/liquid/flip_tank.h"
#include "scenes/liquid/liquid.h"
#include "scenes/sph/sph_scenes.h"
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
    test_allocator allocator = {0};
    ffx_context_config settings = test_context_config();
    test_allocator_install(&allocator, &settings);
    ffx_context *frail;
    assert_ok(ffx_context_create(&settings, &frail));
    ffx_flip_config config = flip_tank_config(v3_all(1));
    liquid_tank tank = flip_tank_create(context, &config, 0.1f, 3);
    ffx_cloth *cloth = small_sheet(context);
    ffx_coupling *coupling = coupling_of(frail, cloth);
    assert_ok(ffx_flip_step(tank.flip, tank.water, 0.001));
    assert_ok(ffx_cloth_step(cloth, 0.001));

    allocator.refuses_all = true;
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

START_TEST(a_shape_jumps_where_there_is_no_time_to_sweep_it)
{
    ffx_cloth *cloth = small_sheet(context);
    ffx_shape *ball;
    const ffx_vec3 above = v3_add(cloth->position[4].xyz, v3(0, 0.2f, 0));
    assert_ok(ffx_shape_create_sphere(context, above, 0.1f, &ball));
    assert_ok(ffx_cloth_add_collider(cloth, ball));
    assert_ok(ffx_cloth_step(cloth, 1e-3));
    assert_ok(ffx_shape_set_pose(ball, v3(0, -0.15f, 0), (ffx_quat){0, 0, 0, 1}));
    assert_ok(ffx_cloth_step(cloth, 1e-30));
    assert_between(sheet_stats(cloth).max_speed, 0, 0.1);
    assert_ok(ffx_cloth_step(cloth, 1e-3));
    ffx_shape_destroy(ball);
    ffx_cloth_destroy(cloth);
}
END_TEST

/* The rim of a large shape that spins can give a particle such a speed. */
START_TEST(the_top_speed_is_finite_where_its_square_is_not)
{
    ffx_particles *water = scene_water(context, 0.02f, 3);
    assert_ok(ffx_particles_add(water, &(ffx_vec3){0}, NULL, NULL, 1));
    v3_store(water->velocity, 0, v3(3e19f, 0, 4e19f));
    assert_near(liquid_max_speed(water) / 5e19, 1, 1e-6);
    ffx_particles_destroy(water);
}
END_TEST

static void assert_can_be_restored(ffx_checkpoint *list)
{
    size_t size;
    assert_ok(ffx_checkpoint_get_size(list, &size));
    void *bytes = malloc(size);
    assert_ok(ffx_checkpoint_save_bytes(list, bytes, size, NULL));
    assert_ok(ffx_checkpoint_restore_bytes(list, bytes, size));
    free(bytes);
    ffx_checkpoint_destroy(list);
}

/* An overfull tank can leave NaN in the warm start. */
START_TEST(a_thick_liquid_that_flew_apart_can_be_saved_and_go_on)
{
    ffx_sph_config config = sph_tank_config(v3_all(0.1f));
    config.method = FFX_SPH_WCSPH;
    config.viscosity = 1;
    sph_scene scene = sph_scene_create(context, &config, 0.02f, 3, v3_all(0.06f));
    assert_ok(ffx_sph_step(scene.sph, scene.water, 1e-3));
    ffx_particles_find_attribute(scene.water, "ffx.sph.viscous")->columns[0][0] = NAN;
    v3_store(scene.water->velocity, 0, v3_all(9e11f));
    assert_fails(ffx_sph_step(scene.sph, scene.water, 1e-15), FFX_ERROR_UNSTABLE, "speed");
    ffx_checkpoint *list;
    assert_ok(ffx_checkpoint_create(context, &list));
    assert_ok(ffx_checkpoint_add_particles(list, "water", scene.water));
    assert_can_be_restored(list);

    v3_store(scene.water->velocity, 0, v3_all(0));
    assert_ok(ffx_sph_step(scene.sph, scene.water, 1e-3));
    assert_between(liquid_max_speed(scene.water), 0, 0.1);
    sph_scene_destroy(&scene);
}
END_TEST

START_TEST(a_body_that_flew_apart_can_be_saved)
{
    ffx_cloth *cloth = small_sheet(context);
    ffx_shape *ball;
    assert_ok(ffx_shape_create_sphere(context, v3_all(5), 0.1f, &ball));
    assert_ok(ffx_shape_set_mass(ball, 1, v3_all(5), NULL));
    assert_ok(ffx_cloth_add_collider(cloth, ball));
    assert_ok(ffx_colliders_begin_step(&cloth->colliders, 0.01, 3));
    ffx_collider_apply_impulse(cloth->colliders.items, &(ffx_spatial){.angular = {1e300}});
    ffx_colliders_place(&cloth->colliders, 0.01);
    ffx_colliders_end_step(&cloth->colliders, 0.01);
    ffx_checkpoint *list;
    assert_ok(ffx_checkpoint_create(context, &list));
    assert_ok(ffx_checkpoint_add_cloth(list, "cloth", cloth));
    assert_ok(ffx_checkpoint_add_shape(list, "ball", ball));
    assert_can_be_restored(list);
    ffx_shape_destroy(ball);
    ffx_cloth_destroy(cloth);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_step_that_fails_at_once_leaves_no_old_stats);
    tcase_add_test(tests, the_force_of_a_jerk_on_a_pin_is_finite);
    tcase_add_test(tests, a_shape_jumps_where_there_is_no_time_to_sweep_it);
    tcase_add_test(tests, the_top_speed_is_finite_where_its_square_is_not);
    tcase_add_test(tests, a_thick_liquid_that_flew_apart_can_be_saved_and_go_on);
    tcase_add_test(tests, a_body_that_flew_apart_can_be_saved);
}
