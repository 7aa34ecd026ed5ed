/* FLIP's physics in plain tanks, against formulas and experiment. */
#include "scenes/liquid/flip_tank.h"
#include "scenes/liquid/liquid.h"
#include "support/testing.h"

static const double G = FFX_STANDARD_GRAVITY;

/* Loop tests run each transfer in 2D and in 3D. */
#define DIMENSIONS (2 + _i % 2)
#define TRANSFER ((ffx_transfer)(_i / 2))

START_TEST(a_thrown_block_follows_a_parabola_and_keeps_its_shape)
{
    ffx_flip_config config = flip_tank_config(v3(4, 4, 4));
    config.gravity = v3(-3, -9, 2);
    config.transfer = TRANSFER;
    config.max_substep = 0.005;
    liquid_tank tank = flip_tank_create(context, &config, 0.04f, DIMENSIONS);
    ffx_shape *block;
    assert_ok(ffx_shape_create_box(context, v3(1, 3, 1), v3(1.4f, 3.4f, 1.4f), &block));
    assert_ok(ffx_particles_fill(tank.water, block, v3(2, 1, 0)));
    ffx_vec3 *before = scene_positions(tank.water);

    assert_ok(ffx_flip_step(tank.flip, tank.water, 0.5));
    const ffx_vec3 gravity = v3(-3, -9, DIMENSIONS == 3 ? 2 : 0);
    const ffx_vec3 way = v3_add_scaled(v3(1, 0.5f, 0), gravity, 0.125f);
    ffx_vec3 *after = scene_positions(tank.water), *velocities = scene_velocities(tank.water);
    uint64_t *ids = scene_ids(tank.water);
    for (size_t i = 0; i < ffx_particles_count(tank.water); i++) {
        assert_near(v3_distance(after[i], v3_add(before[ids[i]], way)), 0, 1e-4);
        assert_near(v3_distance(velocities[i], v3_add_scaled(v3(2, 1, 0), gravity, 0.5f)), 0, 1e-3);
    }
    free(before);
    free(after);
    free(velocities);
    free(ids);
    ffx_shape_destroy(block);
    tank_destroy(&tank);
}
END_TEST

/* A plate in the floor measures the pressure. */
START_TEST(a_pool_rests_and_presses_with_rho_g_h)
{
    const float spacing = 0.02f, depth = _i / 2 % 2 ? 0.3f : 0.32f;
    ffx_flip_config config = flip_tank_config(v3(0.48f, 0.6f, 0.24f));
    config.pressure_solver = _i / 4 ? FFX_PRESSURE_GAUSS_SEIDEL : FFX_PRESSURE_MULTIGRID;
    liquid_tank tank = flip_tank_create(context, &config, spacing, DIMENSIONS);
    ffx_shape *floor = tank_add_half_space(&tank, v3(0, 0.08f, 0), v3(0, 1, 0));
    scene_fill_box(context, tank.water, v3(0, 0.08f, 0), v3(0.48f, 0.08f + depth, 0.24f));
    tank_run(&tank, 1);

    ffx_vec3 force;
    assert_ok(ffx_flip_get_collider_force(tank.flip, floor, &force, NULL));
    const double area = 0.48 * (DIMENSIONS == 3 ? 0.24 : spacing);
    assert_near(-force.y / area / (1000 * G * depth), 1, 0.01);
    assert_between(liquid_max_speed(tank.water), 0, 0.01);
    ck_assert(flip_tank_stats(&tank).converged);
    tank_destroy(&tank);
}
END_TEST

/* Hosts often take a short step to finish a frame, and one particle a cell is the coarsest sampling
 * that is allowed. */
START_TEST(a_pool_rests_with_uneven_steps_and_at_any_cell_size)
{
    ffx_flip_config config = flip_tank_config(v3(0.6f, 0.6f, 0));
    config.cell_size = 0.02f * (float[]){1, 1.1f, 1.5f, 2, 3}[_i];
    liquid_tank tank = flip_tank_create(context, &config, 0.02f, 2);
    scene_fill_box(context, tank.water, v3_all(0), v3(0.6f, 0.3f, 0));
    for (int frame = 0; frame < 300; frame++) {
        tank_step(&tank, 1.0 / 60);
        tank_step(&tank, frame % 2 ? 1e-3 : 1e-5);
        assert_between(liquid_max_speed(tank.water), 0, 0.1 * sqrt(G * 0.02));
    }
    tank_destroy(&tank);
}
END_TEST

START_TEST(the_surge_matches_martin_and_moyce)
{
    ffx_flip_config config = flip_tank_config(surge_tank);
    config.transfer = _i < 2 ? FFX_TRANSFER_FLIP : FFX_TRANSFER_APIC;
    liquid_tank tank = flip_tank_create(context, &config, surge_spacing, DIMENSIONS);
    const surge_error error = surge_measure(context, tank.water, flip_tank_step, tank.flip);
    assert_near(error.front_speed, 0, 0.12);
    assert_between(error.height, 0, 0.05);
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_standing_wave_has_the_period_of_linear_theory)
{
    const double length = 1, depth = 0.4, k = FFX_PI / length;
    ffx_flip_config config = flip_tank_config(v3(1, 1, 0));
    config.gravity.x = 0.5f; /* Tilted for a moment, to start the wave. */
    liquid_tank tank = flip_tank_create(context, &config, 0.02f, 2);
    scene_fill_box(context, tank.water, v3_all(0), v3(1, 0.4f, 0));
    tank_run(&tank, 0.4);
    config.gravity.x = 0;
    assert_ok(ffx_flip_set_config(tank.flip, &config));

    double crossings[5], last = liquid_measure(tank.water).position.x - 0.5;
    for (int frame = 0, found = 0; found < 5; frame++) {
        ck_assert_int_lt(frame, 600);
        tank_run(&tank, 1.0 / 60);
        const double now = liquid_measure(tank.water).position.x - 0.5;
        if ((now < 0) != (last < 0))
            crossings[found++] = (frame + last / (last - now)) / 60;
        last = now;
    }
    assert_near((crossings[4] - crossings[0]) / 2 * sqrt(G * k * tanh(k * depth)) / (2 * FFX_PI), 1,
                0.02);
    tank_destroy(&tank);
}
END_TEST

static liquid_tank taylor_green_vortex(ffx_transfer transfer, float pic_time)
{
    ffx_flip_config config = flip_tank_config(v3(1, 1, 0));
    config.gravity = v3_all(0);
    config.transfer = transfer;
    config.pic_time = pic_time;
    liquid_tank tank = flip_tank_create(context, &config, 1.0f / 40, 2);
    scene_fill_box(context, tank.water, v3_all(0), v3(1, 1, 0));
    const size_t count = ffx_particles_count(tank.water);
    ffx_vec3 *values = scene_positions(tank.water);
    for (size_t i = 0; i < count; i++) {
        const double x = FFX_PI * values[i].x, y = FFX_PI * values[i].y;
        values[i] = v3(sin(x) * cos(y), -cos(x) * sin(y), 0);
    }
    assert_ok(ffx_particles_set_velocities(tank.water, values, count));
    free(values);
    return tank;
}

static double fraction_of_vortex_left(ffx_transfer transfer, float pic_time)
{
    liquid_tank tank = taylor_green_vortex(transfer, pic_time);
    tank_run(&tank, 1);
    ck_assert(flip_tank_stats(&tank).converged);
    const double share = liquid_measure(tank.water).kinetic / 0.25;
    tank_destroy(&tank);
    return share;
}

/* The Taylor-Green vortex is steady without viscosity, in a tank that is sealed and full. */
START_TEST(flip_and_apic_keep_a_vortex_that_pic_damps)
{
    assert_between(fraction_of_vortex_left(FFX_TRANSFER_FLIP, 0), 0.85, 1);
    assert_between(fraction_of_vortex_left(FFX_TRANSFER_APIC, 0), 0.85, 1);
    const double pic = fraction_of_vortex_left(FFX_TRANSFER_PIC, 0);
    /* Each round trip smooths with a variance of h^2 / 3 along each axis. */
    assert_near(pic, exp(-60 * 2 * pow(FFX_PI / 20, 2) / 3), 0.06);
    assert_near(fraction_of_vortex_left(FFX_TRANSFER_FLIP, 1e-4f), pic, 1e-3);
}
END_TEST

/* A first-order step would move the particles outwards by (pi dt)^2 / 2 each time: 8% in this
 * second. */
START_TEST(particles_circle_a_vortex_without_spiralling_out)
{
    liquid_tank tank = taylor_green_vortex(FFX_TRANSFER_FLIP, 0);
    ffx_flip_config config;
    assert_ok(ffx_flip_get_config(tank.flip, &config, sizeof config));
    config.drift_rate = 0;
    assert_ok(ffx_flip_set_config(tank.flip, &config));
    ffx_vec3 *before = scene_positions(tank.water);
    tank_run(&tank, 1);
    ffx_vec3 *after = scene_positions(tank.water);
    uint64_t *ids = scene_ids(tank.water);
    double radii[2] = {0};
    for (size_t i = 0; i < ffx_particles_count(tank.water); i++) {
        const float radius = v3_distance(before[ids[i]], v3(0.5f, 0.5f, 0));
        radii[0] += radius < 0.2f ? radius : 0;
        radii[1] += radius < 0.2f ? v3_distance(after[i], v3(0.5f, 0.5f, 0)) : 0;
    }
    assert_near(radii[1] / radii[0], 1, 0.005);
    free(before);
    free(after);
    free(ids);
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_dam_break_gains_no_energy_and_keeps_its_volume)
{
    liquid_tank tank =
        flip_tank_dam_break(context, 0.02f, 2, _i ? FFX_TRANSFER_APIC : FFX_TRANSFER_FLIP);
    for (int frame = 0; frame < 600; frame++) {
        tank_run(&tank, 1.0 / 60);
        const liquid_means means = liquid_measure(tank.water);
        assert_between(means.kinetic + means.potential, 0, 1.01 * G / 2);
    }
    assert_near(3 * tank_settled_depth(&tank), 1, 0.02);
    ck_assert_uint_eq(ffx_particles_count(tank.water), 2500);
    tank_destroy(&tank);
}
END_TEST

START_TEST(drift_correction_restores_the_volume_of_crowded_liquid)
{
    ffx_flip_config config = flip_tank_config(v3(0.4f, 1, 0));
    config.drift_correction = _i == 1 ? FFX_DRIFT_VELOCITY : FFX_DRIFT_POSITION;
    config.drift_rate = _i < 2 ? 0.3f : 0;
    liquid_tank tank = flip_tank_create(context, &config, 0.02f, 2);
    scene_fill_box(context, tank.water, v3_all(0), v3(0.4f, 0.4f, 0));
    ffx_vec3 *positions = scene_positions(tank.water);
    for (size_t i = 0; i < 400; i++)
        positions[i].y *= 0.8f;
    assert_ok(ffx_particles_set_positions(tank.water, positions, 400));
    tank_run(&tank, 2);
    assert_near(tank_settled_depth(&tank), _i < 2 ? 0.4 : 0.32, 0.016);
    free(positions);
    tank_destroy(&tank);
}
END_TEST

START_TEST(pushing_apart_separates_coincident_particles_about_their_centre)
{
    ffx_flip_config config = flip_tank_config(v3_all(1));
    config.gravity = v3_all(0);
    config.drift_rate = 0;
    config.push_apart_passes = 4;
    config.particle_radius = 0.01f;
    liquid_tank tank = flip_tank_create(context, &config, 0.02f, DIMENSIONS);
    const ffx_vec3 centre = v3(0.5f, 0.5f, DIMENSIONS == 3 ? 0.5f : 0);
    for (int i = 0; i < 6; i++)
        assert_ok(ffx_particles_add(tank.water, &centre, NULL, NULL, 1));
    tank_run(&tank, 0.2);
    ffx_vec3 *positions = scene_positions(tank.water);
    for (int i = 0; i < 6; i++)
        for (int j = 0; j < i; j++)
            assert_between(v3_distance(positions[i], positions[j]), 0.0198, 0.08);
    assert_near(v3_distance(liquid_measure(tank.water).position, centre), 0, 0.005);
    ck_assert_float_eq(liquid_max_speed(tank.water), 0);
    free(positions);
    tank_destroy(&tank);
}
END_TEST

START_TEST(the_reference_scene_collapses_without_gaining_energy)
{
    liquid_tank tank = flip_tank_reference(context);
    ck_assert_uint_eq(ffx_particles_count(tank.water), 25752);
    const liquid_means start = liquid_measure(tank.water);
    tank_run(&tank, 1);
    const liquid_means end = liquid_measure(tank.water);
    assert_between((end.kinetic + end.potential) / start.potential, 0.8, 1.01);
    assert_between(end.position.x, 2.6, 3.6);
    const ffx_flip_stats stats = flip_tank_stats(&tank);
    ck_assert(stats.substeps == 1 && stats.iterations == 50 && !stats.converged);
    tank_destroy(&tank);
}
END_TEST

/* By Froude's similarity, with times scaled as the square root of lengths. */
START_TEST(a_dam_break_is_alike_at_any_size_and_place)
{
    const float scale = (float[]){0.05f, 500, 1}[_i], away = _i == 2 ? 100 : 0;
    liquid_tank model = flip_tank_dam_break(context, 0.025f, 2, FFX_TRANSFER_FLIP);
    ffx_flip_config config = flip_tank_config(v3(away + 3 * scale, away + 2 * scale, 0));
    config.domain.lower = v3(away, away, 0);
    liquid_tank tank = flip_tank_create(context, &config, 0.025f * scale, 2);
    scene_fill_box(context, tank.water, config.domain.lower, v3(away + scale, away + scale, 0));
    tank_step(&model, 0.6);
    tank_step(&tank, 0.6 * sqrtf(scale));
    const ffx_vec3 centre = v3_sub(liquid_measure(tank.water).position, config.domain.lower);
    assert_near(v3_distance(v3_scale(centre, 1 / scale), liquid_measure(model.water).position), 0,
                0.005);
    tank_destroy(&model);
    tank_destroy(&tank);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_thrown_block_follows_a_parabola_and_keeps_its_shape, 0, 6);
    tcase_add_loop_test(tests, a_pool_rests_and_presses_with_rho_g_h, 0, 8);
    tcase_add_loop_test(tests, a_pool_rests_with_uneven_steps_and_at_any_cell_size, 0, 5);
    tcase_add_loop_test(tests, the_surge_matches_martin_and_moyce, 0, 4);
    tcase_add_test(tests, a_standing_wave_has_the_period_of_linear_theory);
    tcase_add_test(tests, flip_and_apic_keep_a_vortex_that_pic_damps);
    tcase_add_test(tests, particles_circle_a_vortex_without_spiralling_out);
    tcase_add_loop_test(tests, a_dam_break_gains_no_energy_and_keeps_its_volume, 0, 2);
    tcase_add_loop_test(tests, drift_correction_restores_the_volume_of_crowded_liquid, 0, 3);
    tcase_add_loop_test(tests, pushing_apart_separates_coincident_particles_about_their_centre, 0,
                        2);
    tcase_add_test(tests, the_reference_scene_collapses_without_gaining_energy);
    tcase_add_loop_test(tests, a_dam_break_is_alike_at_any_size_and_place, 0, 3);
}
