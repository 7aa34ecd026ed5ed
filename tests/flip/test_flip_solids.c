/* FLIP against solids that stand still or that the caller moves. */
#include "scenes/liquid/flip_tank.h"
#include "scenes/liquid/liquid.h"
#include "scenes/liquid/solids.h"
#include "support/testing.h"

static const float G = FFX_STANDARD_GRAVITY, SPACING = 0.02f;

static liquid_tank tank_of(ffx_vec3 corner, int dimensions)
{
    const ffx_flip_config config = flip_tank_config(corner);
    return flip_tank_create(context, &config, SPACING, dimensions);
}

static float top_speed_during(liquid_tank *tank, double seconds)
{
    float top = 0;
    for (int frame = 0; frame < 60 * seconds; frame++) {
        tank_run(tank, 1.0 / 60);
        top = max_f(top, liquid_max_speed(tank->water));
    }
    return top;
}

/* The fill also covers the slope, and what lies in it is removed. */
START_TEST(a_pool_rests_on_a_slope)
{
    const float angle = (float[]){5, 10, 20, 30, 45, 70}[_i % 6] * FFX_PI / 180;
    liquid_tank tank = tank_of(v3(2.013f, 1, 0), 2);
    tank_add_half_space(&tank, v3(0.2f, 0, 0), v3(-sinf(angle), cosf(angle), 0));
    scene_fill_box(context, tank.water, v3_all(0), v3(2.013f, _i < 6 ? 0.3f : 0.32f, 0));
    assert_between(top_speed_during(&tank, 4), 0, 0.01);
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_pool_rests_on_a_skew_slope_around_a_rock)
{
    liquid_tank tank = tank_of(v3(1, 0.6f, 0.5f), 3);
    tank_add_half_space(&tank, v3(0.2f, 0, 0), v3(-0.4f, 1, -0.15f));
    if (_i)
        tank_add_sphere(&tank, v3(0.3f, 0.17f, 0.25f), 0.13f);
    scene_fill_box(context, tank.water, v3_all(0), v3(1, 0.24f, 0.5f));
    assert_between(top_speed_during(&tank, 2), 0, 0.01);
    tank_destroy(&tank);
}
END_TEST

/* A stair-stepped slope would brake the liquid. Without friction its centre falls along the slope
 * at g sin(angle). */
START_TEST(liquid_slides_freely_down_a_slope)
{
    const float angle = (float[]){10, 25, 45}[_i] * FFX_PI / 180;
    const ffx_vec3 down = {cosf(angle), -sinf(angle), 0}, top = {1.5f, 3.013f, 0};
    liquid_tank tank = tank_of(v3(6, 4, 0), 2);
    tank_add_half_space(&tank, top, v3(-down.y, down.x, 0));
    ffx_shape *slab;
    assert_ok(ffx_shape_create_box(context, v3(-0.8f, 0, 0), v3(0.8f, 0.16f, 0), &slab));
    assert_ok(ffx_shape_set_pose(slab, top, (ffx_quat){0, 0, -sinf(angle / 2), cosf(angle / 2)}));
    assert_ok(ffx_particles_fill(tank.water, slab, v3_all(0)));
    tank_run(&tank, 0.6);
    assert_near(v3_dot(liquid_measure(tank.water).velocity, down) / (G * sinf(angle) * 0.6), 1,
                0.03);
    ffx_shape_destroy(slab);
    tank_destroy(&tank);
}
END_TEST

/* Mean speed of the bottom layer of a sheet that starts at 1 m/s, over a wall or a collider. */
static double bottom_speed(float friction, bool on_collider)
{
    ffx_flip_config config = flip_tank_config(v3(6, 1, 0));
    config.domain.lower.y = on_collider ? -0.2f : 0;
    config.wall_friction = on_collider ? 0 : friction;
    liquid_tank tank = flip_tank_create(context, &config, SPACING, 2);
    ffx_shape *floor = tank_add_half_space(&tank, v3(0, on_collider ? 0 : -1, 0), v3(0, 1, 0)),
              *sheet;
    assert_ok(ffx_shape_set_friction(floor, friction));
    assert_ok(ffx_shape_create_box(context, v3(1, 0, 0), v3(4, 0.2f, 0), &sheet));
    assert_ok(ffx_particles_fill(tank.water, sheet, v3(1, 0, 0)));
    tank_step(&tank, 0.3);
    if (on_collider) { /* What the liquid has lost, the floor has gained. */
        const double lost = 1000 * tank_volume(&tank) * (1 - liquid_measure(tank.water).velocity.x);
        assert_near(0.3 * tank_force(&tank, floor).x, lost, 0.05 * fabs(lost) + 0.01);
    }
    ffx_vec3 *positions = scene_positions(tank.water), *velocities = scene_velocities(tank.water);
    double sum = 0, count = 0;
    for (size_t i = 0; i < ffx_particles_count(tank.water); i++) {
        const bool sampled = positions[i].y < SPACING && fabsf(positions[i].x - 2.6f) < 0.5f;
        sum += sampled ? velocities[i].x : 0;
        count += sampled;
    }
    free(positions);
    free(velocities);
    ffx_shape_destroy(sheet);
    tank_destroy(&tank);
    return sum / count;
}

START_TEST(friction_runs_from_free_slip_to_no_slip)
{
    assert_near(bottom_speed(0, _i), 1, 0.01);
    assert_between(bottom_speed(0.3f, _i), 0.2, 0.8);
    assert_near(bottom_speed(1, _i), 0, 0.05);
}
END_TEST

START_TEST(buoyancy_is_rho_g_v_and_acts_at_the_centroid)
{
    const buoyancy body = buoyancy_measure(tank_setup_of(context, TANK_FLIP, 3), (sunken_body)_i,
                                           11.0 / 60, 1.0 / 60);
    assert_near(body.lift, 1, 0.05);
    assert_between(body.sideways, 0, 0.01);
    assert_near(body.arm, 1, 0.01);
}
END_TEST

/* Potential flow: a cylinder that accelerates carries its own volume of liquid along. The tank is
 * sealed and full, and its walls add about 2 (cylinder's area) / (tank's area). */
START_TEST(a_cylinder_has_its_added_mass_in_a_sealed_tank)
{
    ffx_flip_config config = flip_tank_config(v3(2, 2, 0));
    config.gravity = v3_all(0);
    liquid_tank tank = flip_tank_create(context, &config, 0.01f, 2);
    ffx_shape *cylinder = tank_add_sphere(&tank, v3(1, 1, 0), 0.2f);
    scene_fill_box(context, tank.water, v3_all(0), v3(2, 2, 0));
    assert_ok(ffx_shape_set_velocity(cylinder, v3(0.1f, 0, 0), v3_all(0)));
    tank_step(&tank, 0.01);
    ck_assert(flip_tank_stats(&tank).converged);
    const double area = FFX_PI * 0.04, added = 1000 * area * 0.01 * (1 + 2 * area / 4);
    assert_near(-tank_force(&tank, cylinder).x * 0.01 / (0.1 * added), 1, 0.1);
    tank_destroy(&tank);
}
END_TEST

/* A piston would compress one of the two sealed halves, which no pressure can allow. */
START_TEST(sealed_regions_solve_even_when_squeezed)
{
    liquid_tank tank = tank_of(v3(0.8f, 0.4f, 0.4f), 2 + _i);
    ffx_shape *piston = tank_add_box(&tank, v3(0.35f, -1, -1), v3(0.47f, 1, 1));
    scene_fill_box(context, tank.water, v3_all(0), v3(0.8f, 0.4f, 0.4f));
    assert_between(top_speed_during(&tank, 0.3), 0, 0.01);
    assert_ok(ffx_shape_set_velocity(piston, v3(0.1f, 0, 0), v3_all(0)));
    double excess[6];
    for (int frame = 0; frame < 6; frame++) {
        assert_ok(ffx_shape_set_pose(piston, v3(0.1f * frame / 60, 0, 0), UPRIGHT));
        tank_run(&tank, 1.0 / 60);
        ck_assert(flip_tank_stats(&tank).converged);
        assert_between(flip_tank_stats(&tank).iterations, 1, 25);
        excess[frame] = flip_tank_stats(&tank).excess_volume;
    }
    const double swept = 0.1 * 5 / 60 * 0.4 * (_i ? 0.4 : SPACING);
    assert_near((excess[5] - excess[0]) / swept, 1, 0.02);

    /* The other half follows the piston, and leaves the ceiling. */
    ffx_vec3 *positions = scene_positions(tank.water), *velocities = scene_velocities(tank.water);
    for (size_t i = 0; i < ffx_particles_count(tank.water); i++)
        assert_between(v3_length(velocities[i]), 0,
                       positions[i].x > 0.4f ? 0.3 : sqrt(2 * G * 0.02));
    free(positions);
    free(velocities);
    tank_destroy(&tank);
}
END_TEST

static size_t count_above(const liquid_tank *tank, float height)
{
    ffx_vec3 *positions = scene_positions(tank->water);
    size_t count = 0;
    for (size_t i = 0; i < ffx_particles_count(tank->water); i++)
        count += positions[i].y > height;
    free(positions);
    return count;
}

START_TEST(a_body_lifted_out_of_a_pool_lifts_water_and_loses_none)
{
    liquid_tank tank = tank_of(v3(0.64f, 2, 0.48f), 3);
    ffx_shape *tray = tank_add_box(&tank, v3(0.17f, 0.1f, 0.12f), v3(0.47f, 0.2f, 0.36f));
    scene_fill_box(context, tank.water, v3_all(0), v3(0.64f, 0.4f, 0.48f));
    tank_run(&tank, 1.0 / 60);
    const size_t count = ffx_particles_count(tank.water);
    size_t lifted = 0;
    assert_ok(ffx_shape_set_velocity(tray, v3(0, 1.5f, 0), v3_all(0)));
    for (int frame = 1; frame <= 45; frame++) {
        tank_run(&tank, 1.0 / 60);
        assert_ok(ffx_shape_set_pose(tray, v3(0, 1.5f * frame / 60, 0), UPRIGHT));
        assert_between(liquid_clearance(tank.water, tray), 0, 1);
        lifted = max_z(lifted, count_above(&tank, 0.55f));
    }
    assert_between(lifted, 200, 3000); /* 1,800 lay over the tray. */
    assert_ok(ffx_flip_remove_collider(tank.flip, tray));
    tank_run(&tank, 1);
    ck_assert_uint_eq(ffx_particles_count(tank.water), count);
    const double depth = tank_settled_depth(&tank);
    assert_near(depth * 0.64 * 0.48 / tank_volume(&tank), 1, 0.02);
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_paddle_gives_the_liquid_the_spin_that_it_reports)
{
    const stirring paddle = paddle_stir(context, TANK_FLIP, 0.01f);
    assert_near(paddle.torque, 1, 0.05);
    assert_between(paddle.clearance, 0, 0.01);
}
END_TEST

START_TEST(a_swelling_mesh_raises_the_level_by_its_volume)
{
    const swelling mesh = mesh_swell(tank_setup_of(context, TANK_FLIP, 3));
    assert_between(mesh.least_clearance, 0, 0.02);
    assert_between(mesh.most_clearance, 0, 0.02);
    /* No time has passed for the drift correction to do this: it is the pressure's work. */
    assert_near(mesh.height, 1, 0.02);
}
END_TEST

START_TEST(gauss_seidel_refuses_a_collider_with_mass)
{
    ffx_flip_config config = flip_tank_config(v3_all(0.4f));
    config.pressure_solver = FFX_PRESSURE_GAUSS_SEIDEL;
    liquid_tank tank = flip_tank_create(context, &config, SPACING, 3);
    ffx_shape *ball = tank_add_sphere(&tank, v3_all(0.1f), 0.05f);
    assert_ok(ffx_shape_set_mass(ball, 1, v3_all(0.1f), (float[9]){1, 0, 0, 0, 1, 0, 0, 0, 1}));
    scene_fill_box(context, tank.water, v3_all(0), v3_all(0.2f));
    assert_fails(ffx_flip_step(tank.flip, tank.water, TANK_FRAME), FFX_ERROR_UNSUPPORTED,
                 "multigrid");
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_film_falls_off_a_ceiling)
{
    liquid_tank tank = tank_of(v3(0.4f, _i < 2 ? 1 : 2, 0.4f), 2 + _i % 2);
    if (_i >= 2)
        tank_add_box(&tank, v3(-1, 1.007f, -1), v3(1, 1.3f, 1));
    scene_fill_box(context, tank.water, v3(0, 0.96f, 0), v3(0.4f, 1, 0.4f));
    tank_run(&tank, 0.3);
    assert_near(liquid_measure(tank.water).velocity.y, -0.3 * G, 0.05);
    tank_destroy(&tank);
}
END_TEST

START_TEST(filling_over_liquid_gives_no_burst)
{
    liquid_tank tank = tank_of(v3(0.64f, 0.8f, 0.32f), 3);
    scene_fill_box(context, tank.water, v3_all(0), v3(0.64f, 0.32f, 0.32f));
    const size_t count = ffx_particles_count(tank.water);
    scene_fill_box(context, tank.water, v3(0.11f, 0.03f, 0.05f), v3(0.5f, 0.3f, 0.3f));
    ck_assert_uint_eq(ffx_particles_count(tank.water), count);

    /* Particles added directly double the density. The liquid expands without gaining speed. */
    ffx_vec3 *duplicates = scene_positions(tank.water);
    for (size_t i = 0; i < count; i++)
        duplicates[i] = v3_add(duplicates[i], v3_all(0.004f));
    assert_ok(ffx_particles_add(tank.water, duplicates, NULL, NULL, count));
    assert_between(top_speed_during(&tank, 2), 0, 0.5 * sqrtf(2 * G * 0.32f));
    free(duplicates);
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_tap_that_stops_and_starts_fills_the_tank_by_area_times_speed)
{
    liquid_tank tank = tank_of(v3(0.4f, 0.8f, 0.4f), 3);
    ffx_emitter_config config;
    assert_ok(ffx_emitter_defaults(&config, sizeof config));
    config.position = v3(0.2f, 0.6f, 0.2f);
    config.radius = 0.07f;
    ffx_emitter *tap;
    assert_ok(ffx_emitter_create(context, &config, &tap));
    double poured = 0;
    for (int frame = 0; frame < 180; frame++) {
        config.velocity.y = frame / 25 % 2 ? 0 : -1.5f - frame / 100.0f;
        assert_ok(ffx_emitter_set_config(tap, &config));
        assert_ok(ffx_emitter_step(tap, tank.water, 1.0 / 60));
        tank_run(&tank, 1.0 / 60);
        poured -= FFX_PI * 0.07 * 0.07 * config.velocity.y / 60;
    }
    assert_near(tank_volume(&tank) / poured, 1, 0.02);
    assert_near(tank_settled_depth(&tank) * 0.16 / poured, 1, 0.02);
    ffx_emitter_destroy(tap);
    tank_destroy(&tank);
}
END_TEST

/* The plate is thinner than a cell, and lies between grid lines. */
START_TEST(draining_through_a_plate_keeps_the_volume)
{
    liquid_tank tank = tank_of(v3(0.6f, 1.1f, 0.36f), 3);
    const float low = 0.503f, high = low + 0.015f;
    for (int bar = 0; bar < 3; bar++)
        tank_add_box(&tank, v3(-0.05f + 0.26f * bar, low, -1),
                     v3(0.12f + 0.26f * bar + 0.1f * (bar == 2), high, 1));
    tank_add_box(&tank, v3(-1, low, -1), v3(1, high, 0.11f));
    tank_add_box(&tank, v3(-1, low, 0.25f), v3(1, high, 1));
    scene_fill_box(context, tank.water, v3(0, 0.52f, 0), v3(0.6f, 0.88f, 0.36f));
    tank_run(&tank, 0.5);
    const size_t count = ffx_particles_count(tank.water);
    /* Torricelli: the two holes pass at most their area times sqrt(2 g depth). */
    const double most = 2 * 0.09 * 0.14 * sqrt(2 * G * 0.36) * 0.5 / pow(SPACING, 3);
    assert_between((double)(count - count_above(&tank, low)) / most, 0.3, 1);
    tank_run(&tank, 6.5);

    tank_settled_depth(&tank);
    ffx_shape *puddles;
    assert_ok(ffx_shape_create_half_space(context, v3(0, low, 0), v3(0, -1, 0), &puddles));
    assert_ok(ffx_particles_remove_inside(tank.water, puddles, NULL));
    assert_between(ffx_particles_count(tank.water), 0.95 * count, count);
    assert_near(2 * liquid_measure(tank.water).position.y * 0.6 * 0.36 / tank_volume(&tank), 1,
                0.02);
    ffx_shape_destroy(puddles);
    tank_destroy(&tank);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_pool_rests_on_a_slope, 0, 12);
    tcase_add_loop_test(tests, a_pool_rests_on_a_skew_slope_around_a_rock, 0, 2);
    tcase_add_loop_test(tests, liquid_slides_freely_down_a_slope, 0, 3);
    tcase_add_loop_test(tests, friction_runs_from_free_slip_to_no_slip, 0, 2);
    tcase_add_loop_test(tests, buoyancy_is_rho_g_v_and_acts_at_the_centroid, 0, SUNKEN_BODIES);
    tcase_add_test(tests, a_cylinder_has_its_added_mass_in_a_sealed_tank);
    tcase_add_loop_test(tests, sealed_regions_solve_even_when_squeezed, 0, 2);
    tcase_add_test(tests, a_body_lifted_out_of_a_pool_lifts_water_and_loses_none);
    tcase_add_test(tests, a_paddle_gives_the_liquid_the_spin_that_it_reports);
    tcase_add_test(tests, a_swelling_mesh_raises_the_level_by_its_volume);
    tcase_add_test(tests, gauss_seidel_refuses_a_collider_with_mass);
    tcase_add_loop_test(tests, a_film_falls_off_a_ceiling, 0, 4);
    tcase_add_test(tests, filling_over_liquid_gives_no_burst);
    tcase_add_test(tests, a_tap_that_stops_and_starts_fills_the_tank_by_area_times_speed);
    tcase_add_test(tests, draining_through_a_plate_keeps_the_volume);
}
