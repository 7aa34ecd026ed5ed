/* The film between a body and another solid, in FLIP (index 0) and in DFSPH (index 1). */
#include "scenes/families/body_host.h"
#include "scenes/families/floats.h"
#include "support/body_families.h"

static const float G = FFX_STANDARD_GRAVITY, HALF = 0.08f;
/* Of a crate that is 2 HALF wide, in N. */
static const float BUOYANCY = 1000 * FFX_STANDARD_GRAVITY * 0.16f * 0.16f * 0.16f;

static liquid_tank tank_of(ffx_context *owner, int solver, float floor)
{
    return tank_create(tank_setup_of(owner, solver ? TANK_DFSPH : TANK_FLIP, 3),
                       (ffx_box){{0, floor, 0}, {0.48f, 1, 0.4f}});
}

static host_body clamp(ffx_shape *shape, float mass, ffx_vec3 position)
{
    host_body body = host_body_of(shape, mass, mass * HALF * HALF, position);
    body.joint = JOINT_CLAMP;
    host_write(&body);
    return body;
}

static host_body add_crate(liquid_tank *tank, ffx_vec3 position)
{
    return clamp(tank_add_box(tank, v3_all(-HALF), v3_all(HALF)), 10, position);
}

/* Steps for a second, and gives the mean upward forces in its second half. */
static void measure_lifts(liquid_tank *tank, host_body *bodies, int count, double *lifts)
{
    for (int frame = 0; frame < 60; frame++) {
        for (int n = 0; n < count; n++)
            host_write(&bodies[n]);
        tank_step(tank, TANK_FRAME);
        for (int n = 0; n < count; n++)
            lifts[n] = frame < 30 ? 0 : lifts[n] + tank_force(tank, bodies[n].shape).y / 30;
    }
}

static double lift_on(liquid_tank *tank, host_body body)
{
    double lift;
    measure_lifts(tank, &body, 1, &lift);
    tank_destroy(tank);
    return lift;
}

static host_body scenery(ffx_shape *shape)
{
    return (host_body){shape, .rotation = UPRIGHT};
}

START_TEST(a_crate_on_the_floor_feels_its_buoyancy)
{
    assert_bodies_pass(family_sunken_crate, _i, on_device() ? 3 : 12);
}
END_TEST

START_TEST(a_light_crate_leaves_the_floor)
{
    liquid_tank tank = tank_of(context, _i, 0);
    scene_fill_box(context, tank.water, v3_all(0), v3(0.48f, 0.4f, 0.4f));
    host_body crate = host_body_of(tank_add_box(&tank, v3_all(-HALF), v3_all(HALF)), 0.8f, 0.004f,
                                   v3(0.24f, HALF, 0.2f));
    crate.room.lower.y = HALF;
    for (int frame = 0; frame < 90; frame++)
        host_step(&crate, &tank, TANK_FRAME);
    assert_between(crate.position.y, 0.35, 0.55);
    tank_destroy(&tank);
}
END_TEST

START_TEST(each_crate_of_a_stack_feels_its_buoyancy)
{
    liquid_tank tank = tank_of(context, _i, 0);
    scene_fill_box(context, tank.water, v3_all(0), v3(0.48f, 0.44f, 0.4f));
    host_body crates[2] = {add_crate(&tank, v3(0.24f, HALF, 0.2f)),
                           add_crate(&tank, v3(0.28f, 3 * HALF, 0.2f))};
    double lifts[2];
    measure_lifts(&tank, crates, 2, lifts);
    for (int n = 0; n < 2; n++)
        assert_near(lifts[n] / BUOYANCY, 1, _i ? 0.12 : 0.02);
    tank_destroy(&tank);
}
END_TEST

START_TEST(the_floor_bears_what_the_crate_is_lifted_by)
{
    liquid_tank tank = tank_of(context, _i, -0.1f);
    scene_fill_box(context, tank.water, v3_all(0), v3(0.48f, 0.3f, 0.4f));
    host_body both[2] = {add_crate(&tank, v3(0.24f, HALF, 0.2f)),
                         scenery(tank_add_half_space(&tank, v3_all(0), v3(0, 1, 0)))};
    double lifts[2];
    measure_lifts(&tank, both, 2, lifts);
    assert_near(lifts[0] / BUOYANCY, 1, 0.05);
    assert_near(-(lifts[0] + lifts[1]) / (1000 * G * tank_volume(&tank)), 1, 0.005);
    tank_destroy(&tank);
}
END_TEST

/* Scenes in which the water is next to a body's contact, but cannot get into it. */

static host_body crate_behind_a_thin_wall(liquid_tank *tank)
{
    tank_add_cup(tank, (ffx_box){{0.2f, -1, -1}, {1, 2, 1}}, 0);
    tank_add_half_space(tank, v3_all(0), v3(0, 1, 0));
    scene_fill_box(context, tank->water, v3(0.2f, 0, 0), v3(0.48f, 0.3f, 0.4f));
    return add_crate(tank, v3(0.199f - HALF, HALF, 0.2f));
}

static host_body cargo_in_a_boat(liquid_tank *tank)
{
    const ffx_box hull = {{0.12f, 0.06f, 0.08f}, {0.36f, 0.5f, 0.32f}};
    tank_add_cup(tank, hull, 0);
    scene_fill_box(context, tank->water, v3(0, -0.1f, 0), v3(0.48f, 0.2f, 0.4f));
    ffx_shape *hold;
    assert_ok(ffx_shape_create_box(context, hull.lower, hull.upper, &hold));
    assert_ok(ffx_particles_remove_inside(tank->water, hold, NULL));
    ffx_shape_destroy(hold);
    return add_crate(tank, v3(0.201f, 0.061f + HALF, 0.2f));
}

static host_body full_cup(liquid_tank *tank)
{
    const ffx_box inside = {{-0.1f, 0, -0.1f}, {0.1f, 0.3f, 0.1f}};
    const ffx_vec3 place = {0.24f, 1e-4f, 0.2f};
    scene_fill_box(context, tank->water, v3_add(place, inside.lower),
                   v3_add(place, v3(0.1f, 0.2f, 0.1f)));
    return clamp(tank_add_cup(tank, inside, 0), 1, place);
}

static host_body cup_on_a_solid_table(liquid_tank *tank)
{
    tank_add_half_space(tank, v3_all(0), v3(0, 1, 0));
    return full_cup(tank);
}

static host_body cup_on_a_shell_table(liquid_tank *tank)
{
    tank_add_cup(tank, (ffx_box){{-1, 0, -1}, {1, 1, 1}}, 0);
    return full_cup(tank);
}

static host_body (*const DRY_CONTACTS[])(liquid_tank *) = {
    crate_behind_a_thin_wall, cargo_in_a_boat, cup_on_a_solid_table, cup_on_a_shell_table};

/* Without mass a collider has no film, so both must feel the same. */
START_TEST(a_dry_contact_gives_no_lift)
{
    double lifts[2];
    for (int has_mass = 0; has_mass < 2; has_mass++) {
        liquid_tank tank = tank_of(context, _i / 4, -0.1f);
        const host_body body = DRY_CONTACTS[_i % 4](&tank);
        if (!has_mass)
            assert_ok(ffx_shape_set_mass(body.shape, 0, v3_all(0), NULL));
        lifts[has_mass] = lift_on(&tank, body);
    }
    assert_near((lifts[1] - lifts[0]) / BUOYANCY, 0, 0.03);
}
END_TEST

START_TEST(a_dam_without_mass_is_not_lifted)
{
    liquid_tank tank = tank_of(context, _i, 0);
    ffx_shape *dam = tank_add_box(&tank, v3(0.24f, 0, -1), v3(0.4f, 0.6f, 1));
    scene_fill_box(context, tank.water, v3_all(0), v3(0.24f, 0.3f, 0.4f));
    assert_near(lift_on(&tank, scenery(dam)) / BUOYANCY, 0, 0.01);
}
END_TEST

/* The film's pressure falls from the wet side to the dry one. */
START_TEST(a_dam_with_mass_has_half_the_head_under_it)
{
    liquid_tank tank = tank_of(context, _i, 0);
    const ffx_vec3 half = {HALF, 0.3f, 0.2f};
    const host_body dam =
        clamp(tank_add_box(&tank, v3_scale(half, -1), half), 100, v3(0.32f, 0.3f, 0.2f));
    scene_fill_box(context, tank.water, v3_all(0), v3(0.24f, 0.3f, 0.4f));
    assert_near(lift_on(&tank, dam) / (1000 * G * 0.3 * 0.16 * 0.4), 0.5, 0.05);
}
END_TEST

static uint64_t hash_of_a_rising_crate(ffx_context *owner, int solver)
{
    liquid_tank tank = tank_of(owner, solver, 0);
    scene_fill_box(owner, tank.water, v3_all(0), v3(0.48f, 0.2f, 0.4f));
    host_body crate = host_body_of(tank_add_box(&tank, v3_all(-HALF), v3_all(HALF)), 0.4f, 0.002f,
                                   v3(HALF, HALF, 0.2f));
    for (int frame = 0; frame < 20; frame++)
        host_step(&crate, &tank, TANK_FRAME);
    tank_destroy(&tank);
    return scene_hash(scene_hash(0, &crate.position, sizeof crate.position), &crate.rotation,
                      sizeof crate.rotation);
}

static uint64_t hash_of_both(ffx_context *owner)
{
    return hash_of_a_rising_crate(owner, 0) ^ hash_of_a_rising_crate(owner, 1);
}

START_TEST(threads_do_not_change_the_film)
{
    assert_same_bits_at_any_thread_count(hash_of_both);
}
END_TEST

void add_tests(TCase *tests)
{
    const int first = on_device(); /* FLIP runs only on the CPU. */
    tcase_add_loop_test(tests, a_crate_on_the_floor_feels_its_buoyancy, first, 2);
    tcase_add_loop_test(tests, a_light_crate_leaves_the_floor, first, 2);
    tcase_add_loop_test(tests, each_crate_of_a_stack_feels_its_buoyancy, first, 2);
    tcase_add_loop_test(tests, the_floor_bears_what_the_crate_is_lifted_by, first, 2);
    tcase_add_loop_test(tests, a_dry_contact_gives_no_lift, 4 * first, 8);
    tcase_add_loop_test(tests, a_dam_without_mass_is_not_lifted, first, 2);
    tcase_add_loop_test(tests, a_dam_with_mass_has_half_the_head_under_it, first, 2);
    tcase_add_test(tests, threads_do_not_change_the_film);
}
