/* FLIP under bodies that float, moved by the caller from the reported force. */
#include "scenes/flip_tank.h"
#include "scenes/liquid.h"
#include "support/testing.h"

static const float G = FFX_STANDARD_GRAVITY, SPACING = 0.02f, DT = 1.0f / 60;
static const ffx_quat UPRIGHT = {0, 0, 0, 1};

/* A host's rigid body, about its centre of mass, with one moment of inertia for every axis. */
typedef struct body {
    ffx_shape *shape;
    float mass, moment;
    ffx_vec3 position, linear, angular;
    ffx_quat rotation;
} body;

static body body_of(ffx_shape *shape, float mass, float moment, ffx_vec3 position)
{
    const float inertia[9] = {moment, 0, 0, 0, moment, 0, 0, 0, moment};
    assert_ok(ffx_shape_set_mass(shape, mass, v3_all(0), inertia));
    return (body){shape, mass, moment, position, .rotation = UPRIGHT};
}

/* One frame. `lag` is the share of the move that is made with the velocity from before it. */
static void step_body(flip_tank *tank, body *b, float lag)
{
    assert_ok(ffx_shape_set_pose(b->shape, b->position, b->rotation));
    assert_ok(ffx_shape_set_velocity(b->shape, b->linear, b->angular));
    flip_tank_run(tank, DT);
    ffx_vec3 force, torque;
    assert_ok(ffx_flip_get_collider_force(tank->flip, b->shape, &force, &torque));
    const ffx_vec3 before = b->linear;
    b->linear = v3_add_scaled(b->linear, v3_add_scaled(v3(0, -G, 0), force, 1 / b->mass), DT);
    b->angular = v3_add_scaled(b->angular, torque, DT / b->moment);
    b->position = v3_add_scaled(b->position, v3_lerp(b->linear, before, lag), DT);

    const ffx_quat q = b->rotation;
    const ffx_vec3 half = v3_scale(b->angular, DT / 2), axis = {q.x, q.y, q.z};
    const ffx_vec3 turned = v3_add(v3_add_scaled(axis, half, q.w), v3_cross(half, axis));
    assert_ok(ffx_shape_set_pose(
        b->shape, b->position, (ffx_quat){turned.x, turned.y, turned.z, q.w - v3_dot(half, axis)}));
    assert_ok(ffx_shape_get_pose(b->shape, NULL, &b->rotation));
}

/* Dropped in, tilted. The hosts are symplectic and explicit Euler. */
START_TEST(a_light_box_settles_at_its_draught)
{
    const ffx_flip_config config = flip_tank_config(v3(0.8f, 0.8f, 0.8f));
    flip_tank tank = flip_tank_create(context, &config, SPACING, 3);
    scene_fill_box(context, tank.water, v3_all(0), v3(0.8f, 0.2f, 0.8f));
    const float density = _i == 2 ? 500 : 100, mass = density * 0.36f * 0.2f * 0.36f;
    ffx_shape *shape = flip_tank_add_box(&tank, v3(-0.18f, -0.1f, -0.18f), v3(0.18f, 0.1f, 0.18f));
    body box = body_of(shape, mass, mass * 0.014f, v3(0.4f, 0.36f, 0.4f));
    box.rotation = (ffx_quat){0.03f, 0, 0.06f, 1};
    double bottom = 0, roll = 0, pitch = 0;
    const int frames = _i == 2 ? 660 : 360; /* The heavier box bobs for longer. */
    for (int frame = 0; frame < frames; frame++) {
        step_body(&tank, &box, _i == 1);
        const double share = frame < frames - 120 ? 0 : 1.0 / 120;
        bottom += share * (box.position.y - 0.1);
        roll += share * box.rotation.x;
        pitch += share * box.rotation.z;
    }
    const double level = 0.2 + mass / 1000 / 0.64;
    assert_near(level - bottom, 0.2 * density / 1000, 0.005);
    assert_between(v3_length(box.linear), 0, 0.05);
    assert_between(hypot(roll, pitch), 0, 0.02);
    flip_tank_destroy(&tank);
}
END_TEST

/* With the added mass of a sphere, half its volume, a very light one rises at about 2 g. */
START_TEST(a_bubble_light_ball_rises_against_its_added_mass)
{
    const ffx_flip_config config = flip_tank_config(v3(1, 1.2f, 1));
    flip_tank tank = flip_tank_create(context, &config, SPACING, 3);
    const float radius = 0.16f, displaced = 1000 * 4 * FFX_PI * powf(radius, 3) / 3,
                mass = 0.01f * displaced;
    body ball =
        body_of(flip_tank_add_sphere(&tank, v3_all(0), radius), mass, 0.01f * mass, v3_all(0.5f));
    scene_fill_box(context, tank.water, v3_all(0), v3_all(1));
    step_body(&tank, &ball, 0);
    assert_near(ball.linear.y / DT / (G * (displaced - mass) / (mass + displaced / 2)), 1, 0.15);

    ffx_flip_config sweeps = config;
    sweeps.pressure_solver = FFX_PRESSURE_GAUSS_SEIDEL;
    assert_ok(ffx_flip_set_config(tank.flip, &sweeps));
    assert_fails(ffx_flip_step(tank.flip, tank.water, DT), FFX_ERROR_UNSUPPORTED, "multigrid");
    flip_tank_destroy(&tank);
}
END_TEST

START_TEST(a_shell_boat_floats_dry_at_its_draught)
{
    const ffx_flip_config config = flip_tank_config(v3(0.8f, 0.8f, 0.72f));
    flip_tank tank = flip_tank_create(context, &config, SPACING, 3);
    scene_fill_box(context, tank.water, v3_all(0), v3(0.8f, 0.2f, 0.72f));
    const ffx_box hull = {{-0.21f, -0.04f, -0.17f}, {0.21f, 0.25f, 0.17f}};
    const float mass = 1000 * 0.42f * 0.34f * 0.08f;
    body boat =
        body_of(flip_tank_add_cup(&tank, hull, 0), mass, mass * 0.02f, v3(0.4f, 0.245f, 0.36f));
    double keel = 0;
    for (int frame = 0; frame < 300; frame++) {
        step_body(&tank, &boat, 0);
        keel += frame < 180 ? 0 : (boat.position.y - 0.04) / 120;
    }
    assert_near(0.2 + mass / 1000 / (0.8 * 0.72) - keel, 0.08, 0.01);
    ffx_shape *hold;
    size_t aboard;
    assert_ok(ffx_shape_create_box(context, hull.lower, hull.upper, &hold));
    assert_ok(ffx_shape_set_pose(hold, boat.position, boat.rotation));
    assert_ok(ffx_particles_remove_inside(tank.water, hold, &aboard));
    ck_assert_uint_eq(aboard, 0);
    ffx_shape_destroy(hold);
    flip_tank_destroy(&tank);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_light_box_settles_at_its_draught, 0, 3);
    tcase_add_test(tests, a_bubble_light_ball_rises_against_its_added_mass);
    tcase_add_test(tests, a_shell_boat_floats_dry_at_its_draught);
}
