/* What a FLIP step promises its caller, whatever the physics. */
#include "scenes/liquid/flip_tank.h"
#include "scenes/liquid/liquid.h"
#include "support/testing.h"

static liquid_tank stirred_tank(ffx_context *in, ffx_flip_config config, int dimensions)
{
    liquid_tank tank = flip_tank_create(in, &config, dimensions == 3 ? 0.025f : 0.005f, dimensions);
    scene_fill_box(in, tank.water, v3_all(0), v3(0.8f, 0.8f, 0.7f));
    ffx_shape *paddle = tank_add_box(&tank, v3(0.5f, 0.1f, 0.2f), v3(0.7f, 0.5f, 0.5f));
    must(ffx_shape_set_friction(paddle, 0.5f));
    if (config.pressure_solver == FFX_PRESSURE_MULTIGRID)
        must(ffx_shape_set_mass(paddle, 20, v3(0.6f, 0.3f, 0.35f), NULL));
    tank_add_cup(&tank, (ffx_box){{0.1f, 0.5f, 0.1f}, {0.4f, 0.9f, 0.4f}}, 0);
    must(ffx_shape_set_velocity(paddle, v3(-1, 0, 0), v3(0, 0, 1)));
    return tank;
}

static uint64_t run_every_option(ffx_context *in)
{
    uint64_t hash = 0;
    for (int variant = 0; variant < 3; variant++) {
        ffx_flip_config config = flip_tank_config(v3(1.51f, 1, 0.7f));
        config.transfer = variant == 1 ? FFX_TRANSFER_APIC : FFX_TRANSFER_FLIP;
        config.pressure_solver = variant == 2;
        config.max_iterations = 20;
        config.push_apart_passes = variant;
        liquid_tank tank = stirred_tank(in, config, variant == 2 ? 2 : 3);
        tank_step(&tank, 0.1);
        hash = hash_u64(hash) ^ scene_hash_particles(tank.water);
        tank_destroy(&tank);
    }
    return hash;
}

START_TEST(any_thread_count_gives_the_same_bits)
{
    assert_same_bits_at_any_thread_count(run_every_option);
}
END_TEST

START_TEST(a_solver_keeps_no_liquid_state)
{
    liquid_tank fresh = flip_tank_dam_break(context, 0.05f, 3, FFX_TRANSFER_FLIP);
    liquid_tank used = flip_tank_dam_break(context, 0.05f, 3, FFX_TRANSFER_FLIP);
    ffx_particles *other = scene_water(context, 0.02f, 2 + _i);
    scene_fill_box(context, other, v3(1, 1, 0), v3(2, 1.5f, 0.3f));
    for (int step = 0; step < 5; step++) {
        flip_tank_step(used.flip, other, 0.03);
        tank_step(&used, 0.03);
        tank_step(&fresh, 0.03);
    }
    ck_assert(scene_hash_particles(used.water) == scene_hash_particles(fresh.water));
    ffx_particles_destroy(other);
    tank_destroy(&fresh);
    tank_destroy(&used);
}
END_TEST

static ffx_context_stats usage(const ffx_context *of)
{
    ffx_context_stats stats;
    must(ffx_context_get_stats(of, &stats, sizeof stats));
    return stats;
}

START_TEST(a_warmed_up_step_allocates_nothing)
{
    ffx_flip_config config = flip_tank_config(v3(0.8f, 1, 0.7f));
    config.push_apart_passes = 1;
    liquid_tank tank = flip_tank_create(context, &config, 0.05f, 3);
    scene_fill_box(context, tank.water, v3_all(0), v3(0.8f, 0.5f, 0.7f));
    tank_add_box(&tank, v3(0.2f, 0, 0.2f), v3(0.4f, 1, 0.4f));
    tank_run(&tank, 0.2);
    const uint64_t before = usage(context).allocations;
    tank_run(&tank, 0.2);
    ck_assert_uint_eq(usage(context).allocations, before);
    tank_destroy(&tank);
}
END_TEST

START_TEST(memory_follows_the_liquid_and_not_the_domain)
{
    uint64_t used[2];
    for (int huge = 0; huge < 2; huge++) {
        ffx_flip_config config = flip_tank_config(v3_all(huge ? 5000 : 2));
        config.domain.lower = v3_all(huge ? -5000 : -2);
        liquid_tank tank = flip_tank_create(context, &config, 0.03125f, 3);
        scene_fill_box(context, tank.water, v3_all(0), v3_all(0.5f));
        tank_run(&tank, 0.1);
        assert_near(liquid_measure(tank.water).velocity.y, -0.981, 1e-3);
        used[huge] = usage(context).memory_used;
        tank_destroy(&tank);
    }
    assert_between((double)used[1] / (double)used[0], 0.7, 1.3);
}
END_TEST

START_TEST(only_new_liquid_in_solids_or_outside_is_removed)
{
    const ffx_flip_config config = flip_tank_config(v3_all(1));
    liquid_tank tank = flip_tank_create(context, &config, 0.05f, 3);
    tank_add_box(&tank, v3_all(0), v3(0.2f, 1, 1));
    scene_fill_box(context, tank.water, v3_all(0), v3(1.1f, 0.5f, 1));
    tank_run(&tank, 1.0 / 60);
    ck_assert_uint_eq(flip_tank_stats(&tank).removed, 6 * 10 * 20);

    ffx_shape *rock = tank_add_sphere(&tank, v3(0.6f, 0.25f, 0.5f), 0.2f);
    tank_run(&tank, 1.0 / 60);
    ck_assert_uint_eq(ffx_particles_count(tank.water), 16 * 10 * 20);
    assert_between(liquid_clearance(tank.water, rock), 0, 0.05);
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_step_advances_by_exactly_dt)
{
    ffx_flip_config config = flip_tank_config(v3_all(1));
    config.max_substep = 0.01;
    liquid_tank tank = flip_tank_create(context, &config, 0.05f, 3);
    assert_ok(ffx_flip_step(tank.flip, tank.water, 0.1)); /* An empty set is fine. */
    assert_ok(ffx_particles_add(tank.water, &(ffx_vec3){0.5f, 0.9f, 0.5f}, NULL, NULL, 1));
    assert_ok(ffx_flip_step(tank.flip, tank.water, 0));
    ck_assert_float_eq(liquid_max_speed(tank.water), 0);
    assert_ok(ffx_flip_step(tank.flip, tank.water, 0.123));
    ck_assert(flip_tank_stats(&tank).advanced == 0.123);
    ck_assert_uint_eq(flip_tank_stats(&tank).substeps, 13);
    assert_near(liquid_max_speed(tank.water), 9.81 * 0.123, 1e-5);
    double seconds;
    assert_ok(ffx_flip_get_stage_time(tank.flip, ffx_flip_stage_name(0), &seconds));
    assert_refused(ffx_flip_get_stage_time(tank.flip, "lunch", &seconds), "pressure");
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_vanishing_step_moves_next_to_nothing)
{
    liquid_tank tank = flip_tank_dam_break(context, 0.05f, 3, FFX_TRANSFER_FLIP);
    tank_add_sphere(&tank, v3(1, 0, 0.5f), 0.3f);
    tank_run(&tank, 0.3);
    const liquid_means before = liquid_measure(tank.water);
    tank_step(&tank, (double[]){1e-9, 1e-30, 1e-300}[_i]);
    const liquid_means after = liquid_measure(tank.water);
    assert_near(v3_distance(after.position, before.position), 0, 1e-3);
    assert_near(after.kinetic / before.kinetic, 1, 0.02);
    tank_destroy(&tank);
}
END_TEST

#define assert_setting_refused(field, value)                                                       \
    do {                                                                                           \
        ffx_flip_config bad = good;                                                                \
        bad.field = value;                                                                         \
        assert_refused(ffx_flip_set_config(tank.flip, &bad), #field);                              \
    } while (0)

START_TEST(bad_input_is_named_and_changes_nothing)
{
    const ffx_flip_config good = flip_tank_config(v3(3, 2, 1));
    liquid_tank tank = flip_tank_dam_break(context, 0.1f, 3, FFX_TRANSFER_FLIP);
    const uint64_t before = scene_hash_particles(tank.water);
    assert_setting_refused(domain, ((ffx_box){{1, 0, 0}, {0, 1, 1}}));
    assert_setting_refused(gravity, v3(0, NAN, 0));
    assert_setting_refused(cell_size, -1);
    assert_setting_refused(transfer, 3);
    assert_setting_refused(pic_time, INFINITY);
    assert_setting_refused(max_cfl, 0);
    assert_setting_refused(max_substep, -1);
    assert_setting_refused(pressure_solver, -1);
    assert_setting_refused(tolerance, 0);
    assert_setting_refused(max_iterations, 0);
    assert_setting_refused(over_relaxation, 2);
    assert_setting_refused(drift_correction, 2);
    assert_setting_refused(drift_rate, NAN);
    assert_setting_refused(push_apart_passes, -1);
    assert_setting_refused(particle_radius, -1);
    assert_setting_refused(wall_friction, 1.5f);
    assert_setting_refused(drift_iterations, 0);
    assert_setting_refused(size, 0);
    ffx_flip_config config;
    assert_ok(ffx_flip_get_config(tank.flip, &config, sizeof config));
    ck_assert_mem_eq(&config, &good, sizeof good);

    assert_refused(ffx_flip_step(NULL, tank.water, 0.01), "ffx_flip_step: flip is NULL");
    assert_refused(ffx_flip_step(tank.flip, NULL, 0.01), "particles is NULL");
    assert_refused(ffx_flip_step(tank.flip, tank.water, NAN), "dt is nan");
    assert_refused(ffx_flip_step(tank.flip, tank.water, -1), "dt is -1");
    assert_fails(ffx_flip_step(tank.flip, tank.water, 1e9), FFX_ERROR_LIMIT, "substeps");
    assert_refused(ffx_flip_add_collider(tank.flip, NULL), "shape is NULL");
    config.cell_size = 0.01f;
    assert_ok(ffx_flip_set_config(tank.flip, &config));
    assert_refused(ffx_flip_step(tank.flip, tank.water, 0.01), "cell_size");
    config = flip_tank_config(v3(3, 2, 0));
    assert_ok(ffx_flip_set_config(tank.flip, &config));
    assert_refused(ffx_flip_step(tank.flip, tank.water, 0.01), "domain");
    ck_assert(scene_hash_particles(tank.water) == before);
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_stray_drop_may_travel_twice_as_far_but_a_shower_may_not)
{
    const struct {
        int drops;
        float cells;
        uint32_t substeps;
    } cases[] = {{1, 7, 1}, {1, 9, 2}, {20, 7, 2}};
    liquid_tank tank =
        tank_create(tank_setup_of(context, TANK_FLIP, 3), (ffx_box){.upper = {1, 2, 1}});
    scene_fill_box(context, tank.water, v3_all(0), v3(1, 0.12f, 1));
    const ffx_vec3 velocity = {0, cases[_i].cells * 0.04f / TANK_FRAME, 0};
    for (int n = 0; n < cases[_i].drops; n++)
        assert_ok(ffx_particles_add(tank.water, (ffx_vec3[]){v3(0.04f * (float)n + 0.1f, 1, 0.5f)},
                                    &velocity, NULL, 1));
    tank_step(&tank, TANK_FRAME);
    ck_assert_uint_eq(flip_tank_stats(&tank).substeps, cases[_i].substeps);
    tank_destroy(&tank);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, any_thread_count_gives_the_same_bits);
    tcase_add_loop_test(tests, a_solver_keeps_no_liquid_state, 0, 2);
    tcase_add_test(tests, a_warmed_up_step_allocates_nothing);
    tcase_add_test(tests, memory_follows_the_liquid_and_not_the_domain);
    tcase_add_test(tests, only_new_liquid_in_solids_or_outside_is_removed);
    tcase_add_test(tests, a_step_advances_by_exactly_dt);
    tcase_add_loop_test(tests, a_vanishing_step_moves_next_to_nothing, 0, 3);
    tcase_add_test(tests, bad_input_is_named_and_changes_nothing);
    tcase_add_loop_test(tests, a_stray_drop_may_travel_twice_as_far_but_a_shower_may_not, 0, 3);
}
