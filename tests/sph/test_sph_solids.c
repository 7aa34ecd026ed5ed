/* SPH against solids and shells, in small 2D scenes. tests/validate/sph_solids.c has them in 3D. */
#include "scenes/liquid/liquid.h"
#include "scenes/liquid/solids.h"
#include "scenes/liquid/vessels.h"
#include "support/testing.h"

/* Even loops run DFSPH, and odd ones WCSPH. */
#define SOLVER (_i % 2 ? TANK_WCSPH : TANK_DFSPH)
#define SPH tank_setup_of(context, SOLVER, 2)
#define THICKNESS (_i / 2 ? 0.004f : 0)

static const double G = FFX_STANDARD_GRAVITY, SPACING = 0.02;

/* A shell along the segment from `a` to `b`, which reaches through the plane z = 0. */
static ffx_shape *add_sheet(liquid_tank *tank, ffx_vec3 a, ffx_vec3 b)
{
    ffx_mesh *mesh;
    assert_ok(ffx_mesh_create_grid(tank->context, v3(a.x, a.y, -1), v3_sub(b, a), v3(0, 0, 2), 2, 2,
                                   &mesh));
    return tank_add_mesh(tank, mesh, true);
}

static void throw_box(liquid_tank *tank, ffx_vec3 lower, ffx_vec3 upper, ffx_vec3 velocity)
{
    ffx_shape *box;
    assert_ok(ffx_shape_create_box(context, lower, upper, &box));
    assert_ok(ffx_particles_fill(tank->water, box, velocity));
    ffx_shape_destroy(box);
}

typedef enum wall_kind {
    DOMAIN_WALL,
    SOLID_WALL,
    SHELL_WALL,
    WALL_KINDS
} wall_kind;

/* A tank whose left wall is at x = 0. */
static liquid_tank tank_with_wall(tank_setup setup, wall_kind kind)
{
    liquid_tank tank =
        tank_create(setup, (ffx_box){{kind == DOMAIN_WALL ? 0 : -0.5f, 0, 0}, {0.3f, 1, 0}});
    if (kind == SOLID_WALL)
        tank_add_box(&tank, v3_all(-1), v3(0, 2, 1));
    if (kind == SHELL_WALL)
        add_sheet(&tank, v3(0, -1, 0), v3(0, 2, 0));
    return tank;
}

/* A particle stands for a square of liquid, so it touches a wall from half a spacing. */
START_TEST(liquid_rests_against_a_wall_without_a_gap_and_does_not_climb)
{
    liquid_tank tank = tank_with_wall(SPH, (wall_kind)(_i / 2));
    scene_fill_box(context, tank.water, v3(0.1f, 0, 0), v3(0.3f, 0.3f, 0));
    tank_run(&tank, 1);
    tank_settled_depth(&tank);
    ffx_vec3 *positions = scene_positions(tank.water);
    double touching = 0, distance = 0, top = 0;
    for (size_t i = 0; i < ffx_particles_count(tank.water); i++) {
        if (positions[i].x > 0.9 * SPACING)
            continue;
        touching++;
        distance += positions[i].x;
        top = fmax(top, positions[i].y);
    }
    assert_near(distance / touching / SPACING, 0.5, 0.05);
    assert_near(touching, 0.2 / SPACING, 1);
    assert_near(top / SPACING, 0.2 / SPACING - 0.5, 0.75);
    free(positions);
    tank_destroy(&tank);
}
END_TEST

START_TEST(liquid_does_not_stick_to_a_wall)
{
    liquid_tank tank = tank_with_wall(SPH, (wall_kind)(_i / 2));
    throw_box(&tank, v3(0, 0.5f, 0), v3(0.04f, 0.7f, 0), v3_all(0));
    throw_box(&tank, v3(0, 0.8f, 0), v3(0.04f, 1, 0), v3(0.1f, 0, 0));
    tank_run(&tank, 0.2);
    const ffx_vec3 velocity = liquid_measure(tank.water).velocity;
    assert_near(velocity.y / (G * 0.2), -1, 0.001);
    assert_near(velocity.x / 0.05, 1, 0.01);
    tank_destroy(&tank);
}
END_TEST

typedef struct sliding {
    double speed, lower_speed;
} sliding;

/* The mean speed of two layers and of the lower one, half a second after they were thrown at 1 m/s.
 * Water is too thin to stop the upper one in that time. */
static sliding slide(tank_setup setup, float friction)
{
    liquid_tank tank = tank_create(setup, (ffx_box){{-2, -1, 0}, {4, 1, 0}});
    ffx_shape *floor = tank_add_half_space(&tank, v3_all(0), v3(0, 1, 0));
    assert_ok(ffx_shape_set_friction(floor, friction));
    throw_box(&tank, v3_all(0), v3(1, 0.04f, 0), v3(1, 0, 0));
    tank_step(&tank, 0.5);
    const double speed = liquid_measure(tank.water).velocity.x, mass = 1000 * tank_volume(&tank);
    assert_near(tank_force(&tank, floor).x * 0.5 / mass, 1 - speed, 0.001);
    ffx_shape *upper;
    assert_ok(ffx_shape_create_half_space(context, v3(0, SPACING, 0), v3(0, -1, 0), &upper));
    assert_ok(ffx_particles_remove_inside(tank.water, upper, NULL));
    ck_assert_uint_ge(ffx_particles_count(tank.water), 50);
    const double lower_speed = liquid_measure(tank.water).velocity.x;
    ffx_shape_destroy(upper);
    tank_destroy(&tank);
    return (sliding){speed, lower_speed};
}

START_TEST(friction_runs_from_free_slip_to_a_stop_and_drags_the_collider)
{
    assert_near(slide(SPH, 0).speed, 1, 0.0001);
    assert_between(slide(SPH, 0.1f).lower_speed, 0.2, 0.8);
    assert_between(slide(SPH, 1).lower_speed, 0, 0.15);
}
END_TEST

START_TEST(liquid_does_not_feel_liquid_through_a_thin_wall)
{
    tank_setup setup = SPH;
    setup.weightless = true;
    liquid_tank tank = tank_create(setup, (ffx_box){{-1, -1, 0}, {1, 1, 0}});
    if (THICKNESS > 0)
        tank_add_box(&tank, v3(0, -2, -1), v3(THICKNESS, 2, 1));
    else
        add_sheet(&tank, v3(0, -2, 0), v3(0, 2, 0));
    throw_box(&tank, v3(-0.1f, -0.2f, 0), v3(0, 0.2f, 0), v3_all(0));
    throw_box(&tank, v3(0.05f, -0.2f, 0), v3(0.25f, 0, 0), v3(-2, 1, 0));
    tank_run(&tank, 0.1);
    ffx_shape *struck;
    assert_ok(ffx_shape_create_half_space(context, v3_all(0), v3(-1, 0, 0), &struck));
    assert_ok(ffx_particles_remove_inside(tank.water, struck, NULL));
    ck_assert_uint_eq(ffx_particles_count(tank.water), 100);
    assert_between(liquid_max_speed(tank.water), 0, 0.001);
    ffx_shape_destroy(struck);
    tank_destroy(&tank);
}
END_TEST

/* Particles that pass a rim stop being occluded from each other all at once. */
START_TEST(the_rim_of_a_shell_does_not_spit)
{
    liquid_tank tank = tank_create(SPH, (ffx_box){.upper = {0.6f, 1, 0}});
    ffx_shape *blade = add_sheet(&tank, v3(0.2f, 0.06f, 0), v3(0.2f, 0.14f, 0));
    scene_fill_box(context, tank.water, v3_all(0), v3(0.6f, 0.2f, 0));
    assert_ok(ffx_shape_set_velocity(blade, v3(0.1f, 0, 0), v3_all(0)));
    float fastest = 0;
    for (int frame = 0; frame < 60; frame++) {
        assert_ok(ffx_shape_set_pose(blade, v3(0.1f * frame * TANK_FRAME, 0, 0), UPRIGHT));
        tank_run(&tank, TANK_FRAME);
        fastest = max_f(fastest, liquid_max_speed(tank.water));
    }
    assert_between(fastest, 0.1, 0.7);
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_thin_cup_holds_water_at_rest_and_carries_its_weight)
{
    const resting_cup cup = cup_rest(SPH, THICKNESS, 0.5);
    ck_assert_uint_eq(cup.lost, 0);
    assert_near(cup.weight, 1, 0.05);
    assert_near(cup.depth, 1, 0.02);
}
END_TEST

START_TEST(a_thin_cup_carried_at_five_metres_a_second_loses_nothing)
{
    const carried_cup cup =
        carried_cup_measure(tank_setup_of(context, TANK_DFSPH, 2), _i ? 0.004f : 0);
    ck_assert_uint_eq(cup.lost, 0);
    assert_near(cup.depth, 1, 0.05);
}
END_TEST

START_TEST(no_speed_takes_liquid_through_a_shell)
{
    ck_assert_uint_eq(cup_throw(SPH), 0);
}
END_TEST

START_TEST(buoyancy_is_rho_g_v_and_acts_at_the_centroid)
{
    const buoyancy body =
        buoyancy_measure(tank_setup_of(context, TANK_DFSPH, 2), (sunken_body)_i, 0.5, 0.5);
    assert_near(body.lift, 1, 0.05);
    assert_between(body.sideways, 0, 0.05);
    assert_near(body.arm, 1, 0.05);
}
END_TEST

START_TEST(a_paddle_gives_the_liquid_the_spin_that_it_reports)
{
    const stirring paddle = paddle_stir(context, SOLVER, 0.04f);
    assert_near(paddle.torque, 1, 0.05);
    assert_between(paddle.clearance, 0, 0.04);
}
END_TEST

START_TEST(a_swelling_mesh_raises_the_level_by_its_volume)
{
    const swelling mesh = mesh_swell(SPH);
    assert_between(mesh.least_clearance, 0, 0.02);
    assert_between(mesh.most_clearance, 0, 0.02);
    assert_near(mesh.height, 1, 0.02);
}
END_TEST

START_TEST(a_deforming_shell_gives_the_liquid_the_momentum_that_it_reports)
{
    tank_setup setup = SPH;
    setup.weightless = true;
    liquid_tank tank = tank_create(setup, (ffx_box){{-1, -1, 0}, {2, 1, 0}});
    ffx_shape *sheet = add_sheet(&tank, v3(0, -1, 0), v3(0, 1, 0));
    scene_fill_box(context, tank.water, v3(0, -0.1f, 0), v3(0.1f, 0.1f, 0));
    tank_run(&tank, TANK_FRAME);
    ffx_vec3 corners[4];
    assert_ok(ffx_shape_get_vertices(sheet, corners, 4));
    for (int i = 0; i < 4; i++)
        corners[i].x += 0.2f;
    assert_ok(ffx_shape_set_vertices(sheet, corners, 4));
    tank_step(&tank, 0.2);

    /* Liquid that the sheet at 1 m/s has struck leaves at no more than twice that. */
    const liquid_means water = liquid_measure(tank.water);
    assert_between(water.velocity.x, 0.9, 2);
    assert_near(-0.2 * tank_force(&tank, sheet).x / (1000 * tank_volume(&tank)), water.velocity.x,
                0.001);
    assert_between(water.position.x, 0.2, 0.5);
    tank_destroy(&tank);
}
END_TEST

static uint64_t hash_a_boat(ffx_context *threaded, tank_solver solver)
{
    liquid_tank tank =
        tank_create(tank_setup_of(threaded, solver, 3), (ffx_box){.upper = {0.52f, 0.5f, 0.4f}});
    scene_fill_box(threaded, tank.water, v3_all(0), v3(0.52f, 0.12f, 0.4f));
    ffx_shape *boat = tank_add_cup(&tank, (ffx_box){{-0.2f, 0, -0.15f}, {0.2f, 0.1f, 0.15f}}, 0);
    const float inertia[9] = {0.02f, 0, 0, 0, 0.02f, 0, 0, 0, 0.02f};
    assert_ok(ffx_shape_set_mass(boat, 1, v3_all(0), inertia));
    assert_ok(ffx_shape_set_friction(boat, 0.5f));
    assert_ok(ffx_shape_set_pose(boat, v3(0.26f, 0.125f, 0.2f), (ffx_quat){0.02f, 0, 0.03f, 1}));
    assert_ok(ffx_shape_set_velocity(boat, v3(0.2f, -1, 0), v3_all(0)));
    tank_step(&tank, 0.03);
    ffx_vec3 load[2];
    tank_load(&tank, boat, &load[0], &load[1]);
    assert_between(load[0].y, G, INFINITY);
    const uint64_t hash = scene_hash(scene_hash_particles(tank.water), load, sizeof load);
    tank_destroy(&tank);
    return hash;
}

static uint64_t hash_a_boat_in_dfsph(ffx_context *threaded)
{
    return hash_a_boat(threaded, TANK_DFSPH);
}

static uint64_t hash_a_boat_in_wcsph(ffx_context *threaded)
{
    return hash_a_boat(threaded, TANK_WCSPH);
}

START_TEST(threads_do_not_change_the_bits_of_a_floating_body)
{
    assert_same_bits_at_any_thread_count(_i ? hash_a_boat_in_wcsph : hash_a_boat_in_dfsph);
}
END_TEST

START_TEST(only_particles_at_a_collider_count_as_contacts)
{
    tank_setup setup = SPH;
    setup.weightless = true;
    liquid_tank tank = tank_create(setup, (ffx_box){{-1, -1, 0}, {1, 1, 0}});
    tank_add_box(&tank, v3(-0.5f, -0.5f, -1), v3(0.5f, 0, 1));
    /* The water lies within this ball's bounds, but 10 cm from the ball. */
    tank_add_sphere(&tank, v3(0.7f, 0.7f, 0), 0.6f);
    scene_fill_box(context, tank.water, v3_all(0), v3(0.2f, 0.2f, 0));
    tank_step(&tank, 1e-5);
    ffx_sph_stats stats;
    assert_ok(ffx_sph_get_stats(tank.sph, &stats, sizeof stats));
    ck_assert_uint_eq(stats.contacts, 10); /* The lowest layer. */
    tank_destroy(&tank);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_particles_at_a_collider_count_as_contacts, 0, 2);
    tcase_add_loop_test(tests, liquid_rests_against_a_wall_without_a_gap_and_does_not_climb, 0,
                        2 * WALL_KINDS);
    tcase_add_loop_test(tests, liquid_does_not_stick_to_a_wall, 0, 2 * WALL_KINDS);
    tcase_add_loop_test(tests, friction_runs_from_free_slip_to_a_stop_and_drags_the_collider, 0, 2);
    tcase_add_loop_test(tests, liquid_does_not_feel_liquid_through_a_thin_wall, 0, 4);
    tcase_add_loop_test(tests, the_rim_of_a_shell_does_not_spit, 0, 2);
    tcase_add_loop_test(tests, a_deforming_shell_gives_the_liquid_the_momentum_that_it_reports, 0,
                        2);
    tcase_add_loop_test(tests, threads_do_not_change_the_bits_of_a_floating_body, 0, 2);
    tcase_add_loop_test(tests, a_thin_cup_holds_water_at_rest_and_carries_its_weight, 0, 4);
    tcase_add_loop_test(tests, a_thin_cup_carried_at_five_metres_a_second_loses_nothing, 0, 2);
    tcase_add_loop_test(tests, no_speed_takes_liquid_through_a_shell, 0, 2);
    tcase_add_loop_test(tests, buoyancy_is_rho_g_v_and_acts_at_the_centroid, 0, SUNKEN_TILTED_BOX);
    tcase_add_loop_test(tests, a_paddle_gives_the_liquid_the_spin_that_it_reports, 0, 2);
    tcase_add_loop_test(tests, a_swelling_mesh_raises_the_level_by_its_volume, 0, 2);
}
