/* Bodies that the host holds, loads or lets go, and bodies that the library moves. */
#include "bodies/colliders.h"
#include "scenes/families/body_host.h"
#include "scenes/families/families.h"
#include "scenes/families/lathe.h"
#include "scenes/liquid/liquid.h"
#include "support/testing.h"

#define G FFX_STANDARD_GRAVITY

static const ffx_vec3 zero = {0, 0, 0};
static const float side = 0.16f;

static liquid_tank pool_of(ffx_context *owner, tank_solver solver)
{
    liquid_tank tank =
        tank_create(tank_setup_of(owner, solver, 2), (ffx_box){.upper = {0.8f, 2, 1}});
    scene_fill_box(owner, tank.water, zero, v3(0.8f, 0.6f, 1));
    return tank;
}

static host_body add_float(liquid_tank *tank, float density)
{
    const float mass = density * side * side * 0.02f;
    return host_body_of(tank_add_box(tank, v3_all(-side / 2), v3_all(side / 2)), mass,
                        mass * side * side / 6, v3(0.4f, 0.2f, 0));
}

/* Pushes a body about in every way, and finds which directions its copy yields in. */
START_TEST(the_copy_yields_where_the_hosts_body_does)
{
    static const host_joint joints[] = {JOINT_NONE, JOINT_CLAMP, JOINT_TABLE, JOINT_HINGE};
    static const double expected[][6] = {
        {1, 1, 1, 1, 1, 1}, {0, 0, 0, 0, 0, 0}, {1, 0, 1, 0, 0, 0}, {0.5, 0, 0, 0, 0, 0.5}};
    ffx_shape *shape;
    assert_ok(ffx_shape_create_sphere(context, zero, 1, &shape));
    host_body body = host_body_of(shape, 1, 1, zero);
    body.joint = joints[_i];
    body.anchor = v3(0, body.joint == JOINT_HINGE, 0);
    ffx_colliders list = {0};
    assert_ok(ffx_colliders_add(context, &list, shape));
    ffx_shape_destroy(shape);
    const double dt = 0.01;
    double mean[6] = {0};
    for (int step = 0; step < 60; step++) {
        host_write(&body);
        assert_ok(ffx_colliders_begin_step(&list, dt, 3));
        ffx_spatial push;
        for (int k = 0; k < 6; k++) {
            ffx_spatial unit = spatial_zero();
            SPATIAL_AT(unit, k) = 1;
            const ffx_spatial response = ffx_collider_response(list.items, &unit);
            mean[k] += step < 20 ? 0 : SPATIAL_AT(response, k) / 40;
            SPATIAL_AT(push, k) = dt * (hash_unit(hash_u64(6 * step + k)) - 0.5);
        }
        ffx_colliders_apply_gravity(&list, v3(0, -G, 0), dt);
        ffx_collider_apply_impulse(list.items, &push);
        ffx_colliders_place(&list, dt);
        ffx_colliders_end_step(&list, dt);
        host_integrate(&body, list.items->force, list.items->torque, dt);
    }
    for (int k = 0; k < 6; k++)
        assert_near(mean[k], expected[_i][k], 0.05);
    ffx_colliders_free(&list);
}
END_TEST

/* The rope of a float of 50 kg/m^3 is cut, with and without a word to the solver. */
START_TEST(a_light_float_that_is_let_go_rises_with_its_added_mass)
{
    liquid_tank tank = pool_of(context, _i % 2 ? TANK_DFSPH : TANK_FLIP);
    host_body body = add_float(&tank, 50);
    body.joint = JOINT_CLAMP;
    for (int frame = 0; frame < 30; frame++)
        host_step(&body, &tank, TANK_FRAME);
    body.joint = JOINT_NONE;
    const bool told = _i < 2;
    if (told)
        assert_ok(ffx_shape_set_load(body.shape, zero, zero));
    /* Untold, the host has a frame of all the lift on the float's own mass. */
    const float jump = told ? 0 : 1.1f * 19 * G * TANK_FRAME * TANK_FRAME;
    for (int frame = 1; frame <= 6; frame++) {
        host_step(&body, &tank, TANK_FRAME);
        if (told || frame > 1) /* A square's added mass is 1.2 times what it displaces. */
            assert_between(told ? body.linear.y : v3_length(body.linear), 0,
                           G * TANK_FRAME * frame);
    }
    assert_between(body.position.y - 0.2, 0.005, jump + G * 21 * TANK_FRAME * TANK_FRAME);
    tank_destroy(&tank);
}
END_TEST

/* Clamps a float of 50 kg/m^3, and reports this share of the load that the clamp bears. */
static host_body hold_with_loads(liquid_tank *tank, float share)
{
    host_body body = add_float(tank, 50);
    body.joint = JOINT_CLAMP;
    for (int frame = 0; frame < 20; frame++) {
        assert_ok(ffx_shape_set_load(body.shape, v3(0, -19 * share * body.mass * G, 0), zero));
        host_step(&body, tank, TANK_FRAME);
    }
    return body;
}

START_TEST(a_float_is_let_go_when_the_loads_that_held_it_end)
{
    liquid_tank tank = pool_of(context, _i % 2 ? TANK_DFSPH : TANK_FLIP);
    host_body body = hold_with_loads(&tank, _i < 2 ? 1 : 0.8f);
    body.joint = JOINT_NONE;
    ffx_checkpoint *list;
    assert_ok(ffx_checkpoint_create(context, &list));
    assert_ok(ffx_checkpoint_add_particles(list, "water", tank.water));
    assert_ok(ffx_checkpoint_add_shape(list, "float", body.shape));
    assert_ok(tank.flip ? ffx_checkpoint_add_flip(list, "solver", tank.flip)
                        : ffx_checkpoint_add_sph(list, "solver", tank.sph));
    size_t size;
    assert_ok(ffx_checkpoint_get_size(list, &size));
    void *bytes = malloc(size);
    assert_ok(ffx_checkpoint_save_bytes(list, bytes, size, NULL));
    host_body resumed = body;

    host_step(&body, &tank, TANK_FRAME);
    assert_between(body.linear.y, 0, G * TANK_FRAME); /* Its bare mass would take 19 g. */
    assert_ok(ffx_checkpoint_restore_bytes(list, bytes, size));
    host_step(&resumed, &tank, TANK_FRAME);
    ck_assert(v3_equals(resumed.linear, body.linear));
    free(bytes);
    ffx_checkpoint_destroy(list);
    tank_destroy(&tank);
}
END_TEST

START_TEST(a_hold_outlasts_a_lesser_load)
{
    liquid_tank tank = pool_of(context, TANK_FLIP);
    host_body body = hold_with_loads(&tank, 0.1f);
    assert_near(host_step(&body, &tank, TANK_FRAME).y / (20 * body.mass * G), 1, 0.05);
    tank_destroy(&tank);
}
END_TEST

typedef enum flight {
    DAMPED,
    DRAGGED, /* With the square of its speed. */
    BLOWN,
    DRIVEN,
    WEIGHTLESS,
    BOUNCED,
    STOPPED_BY_WALL,
    DROPPED_BY_GRIPPER,
    FLIGHTS
} flight;

/* The acceleration that the host adds, of which it tells the solver nothing. */
static ffx_vec3 pull_in_flight(flight kind, const host_body *body, float strength, int frame)
{
    if (kind == DRAGGED)
        return v3_scale(body->linear, -strength * v3_length(body->linear));
    if (kind == BLOWN || kind == DROPPED_BY_GRIPPER)
        return v3(2 * strength, 0, 0);
    if (kind == DRIVEN)
        return v3_scale(v3(sinf(0.3f * (float)frame), cosf(0.3f * (float)frame), 0), 3 * strength);
    return v3(0, kind == WEIGHTLESS ? G : 0, 0);
}

/* Counted from where the body is just under water. */
static double energy_in_flight(flight kind, const host_body *body)
{
    const float datum = kind == WEIGHTLESS ? body->position.y : 0.6f - side / 2;
    return host_energy(body) - body->mass * G * datum;
}

/* Throws a light box at a pool. Returns the most energy that it has after it lands, over that with
 * which it lands. */
static double rebound_of(tank_solver solver, flight kind, uint64_t state)
{
    liquid_tank tank = pool_of(context, solver);
    host_body body = add_float(&tank, draw_uniform(&state, 20, 40));
    const double dt = draw_chance(&state, 0.5f) ? 1.0 / 30 : 1.0 / 60;
    const float strength = draw_uniform(&state, 0.1f, 1);
    const bool meets_wall = kind == BOUNCED || kind == STOPPED_BY_WALL;
    body.position.y = draw_uniform(&state, 0.76f, 1);
    body.rotation = quat_about(v3(0, 0, 1), draw_uniform(&state, 0, 1));
    body.linear =
        v3(meets_wall ? 0.5f : draw_uniform(&state, -0.2f, 0.2f), -(kind == WEIGHTLESS), 0);
    body.angular.z = draw_uniform(&state, -2, 2);
    body.damping = kind == DAMPED || draw_chance(&state, 0.5f) ? strength : 0;
    body.room = (ffx_box){{0.15f, 0.15f, 0}, {0.65f, INFINITY, 0}};
    const float wall = body.position.x + draw_uniform(&state, 0.01f, 0.08f);
    if (kind == DROPPED_BY_GRIPPER) {
        body.linear = body.angular = zero;
        body.joint = JOINT_CLAMP;
        for (int frame = 0; frame < 5; frame++)
            host_step(&body, &tank, dt);
        body.joint = JOINT_NONE;
    }
    double landing = 0, most = 0;
    for (int frame = 0; frame * dt < 1; frame++) {
        ffx_vec3 force, torque;
        host_write(&body);
        tank_step(&tank, dt);
        tank_load(&tank, body.shape, &force, &torque);
        if (landing == 0 && v3_length(force) > 0)
            landing = energy_in_flight(kind, &body);
        const ffx_vec3 pull = pull_in_flight(kind, &body, strength, frame);
        host_integrate(&body, v3_add_scaled(force, pull, body.mass), torque, dt);
        if (meets_wall && body.position.x > wall && body.linear.x > 0)
            body.linear.x *= kind == BOUNCED ? -0.8f : 0;
        if (landing > 0)
            most = fmax(most, energy_in_flight(kind, &body));
    }
    tank_destroy(&tank);
    return most / landing;
}

START_TEST(a_light_body_is_not_launched_whatever_acts_on_it_in_flight)
{
    for (uint64_t seed = 0; seed < 12; seed++)
        assert_between(rebound_of(_i % 2 ? TANK_DFSPH : TANK_FLIP, (flight)(_i / 2), seed), 0,
                       1.05);
}
END_TEST

static liquid_tank dry_room(int dimensions)
{
    return tank_create(tank_setup_of(context, TANK_FLIP, dimensions),
                       (ffx_box){.upper = v3_all(2)});
}

static void step_and_move(liquid_tank *tank, double dt)
{
    tank_step(tank, dt);
    assert_ok(tank->flip ? ffx_flip_move_bodies(tank->flip) : ffx_sph_move_bodies(tank->sph));
}

START_TEST(a_load_acts_about_the_position_for_one_step)
{
    liquid_tank tank = dry_room(3);
    const ffx_vec3 center = {0.1f, 0, 0};
    ffx_shape *ball = tank_add_sphere(&tank, center, 0.1f);
    assert_refused(ffx_shape_set_load(ball, v3(1, 0, 0), zero), "set its mass first");
    assert_ok(ffx_shape_set_mass(ball, 2, center, (float[9]){1, 0, 0, 0, 1, 0, 0, 0, 4}));
    assert_refused(ffx_shape_set_load(ball, zero, v3(NAN, 0, 0)), "torque");
    assert_ok(ffx_shape_set_pose(ball, v3_all(1), UPRIGHT));
    assert_ok(ffx_shape_set_load(ball, v3(0, 2 * G + 10, 0), v3(0, 0, 0.2f * G + 5)));
    for (int step = 0; step < 3; step++) {
        step_and_move(&tank, 0.01);
        ffx_vec3 linear, angular;
        ffx_quat rotation;
        assert_ok(ffx_shape_get_velocity(ball, &linear, &angular));
        assert_ok(ffx_shape_get_pose(ball, NULL, &rotation));
        const ffx_vec3 velocity = v3_add(linear, v3_cross(angular, quat_rotate(rotation, center)));
        assert_near(v3_distance(velocity, v3(0, 0.05f - 0.01f * G * step, 0)), 0, 1e-6);
        assert_near(v3_distance(angular, v3(0, 0, 0.01f)), 0, 1e-6);
    }
    tank_destroy(&tank);
}
END_TEST

/* Each is 0.1 m from its centre to the floor when it lies at rest. */
static ffx_shape *add_lying_shape(liquid_tank *tank, int kind)
{
    const ffx_box box = {{-0.3f, -0.1f, -0.25f}, {0.3f, 0.1f, 0.25f}};
    ffx_shape *shape;
    if (kind == 0)
        return tank_add_box(tank, box.lower, box.upper);
    if (kind == 1)
        return tank_add_cup(tank, box, 0);
    assert_ok(
        kind == 2
            ? ffx_shape_create_cylinder(context, v3(0, -0.1f, 0), v3(0, 0.1f, 0), 0.3f, &shape)
            : ffx_shape_create_capsule(context, v3(-0.2f, 0, 0), v3(0.2f, 0, 0), 0.1f, &shape));
    return tank_adopt(tank, shape);
}

START_TEST(a_moved_body_lands_and_rests_on_the_floor)
{
    liquid_tank tank = dry_room(_i / 4 == 2 ? 2 : 3);
    const int rate = _i / 4 == 1 ? 240 : 24;
    host_body body = {.shape = add_lying_shape(&tank, _i % 4),
                      .position = {1, 0.6f, _i / 4 == 2 ? 0 : 1},
                      .linear = {0.5f, 0, 0},
                      .rotation = quat_about(v3(0, 0, 1), 0.3f)};
    assert_ok(ffx_shape_set_mass(body.shape, 3, zero, NULL));
    host_write(&body);
    for (int frame = 0; frame < 3 * rate; frame++) {
        step_and_move(&tank, 1.0 / rate);
        host_read(&body);
        assert_between(body.position.y, 0.099, 0.6);
    }
    assert_near(body.position.y, 0.1, 1e-3);
    assert_near(quat_rotate(body.rotation, v3(0, 1, 0)).y, 1, 1e-4);
    assert_near(v3_length(body.linear) + v3_length(body.angular), 0, 2e-3);
    tank_destroy(&tank);
}
END_TEST

/* Bits of _i: DFSPH, 60 Hz, and 5 kg/m^3 instead of 20. The slab's added mass is more than it
 * displaces, so it rises the 0.2 m to the surface with less than g. */
START_TEST(a_light_slab_leaves_the_floor_with_its_added_mass)
{
    liquid_tank tank = tank_create(tank_setup_of(context, _i & 1 ? TANK_DFSPH : TANK_FLIP, 3),
                                   (ffx_box){.upper = {0.5f, 2, 0.4f}});
    scene_fill_box(context, tank.water, zero, v3(0.5f, 0.24f, 0.4f));
    const ffx_vec3 half = {0.12f, 0.04f, 0.12f};
    host_body body = {.shape = tank_add_box(&tank, v3_scale(half, -1), half),
                      .position = {0.25f, half.y, 0.2f},
                      .rotation = UPRIGHT};
    assert_ok(ffx_shape_set_mass(body.shape, (_i & 4 ? 5 : 20) * 8 * half.x * half.y * half.z, zero,
                                 NULL));
    host_write(&body);
    const int rate = _i & 2 ? 60 : 24;
    for (int frame = 0; frame < 2 * rate && body.position.y < 0.16f; frame++) {
        step_and_move(&tank, 1.0 / rate);
        host_read(&body);
        assert_between(v3_length(body.linear), 0, sqrt(2 * G * 0.2));
    }
    assert_between(body.position.y, 0.16, 0.24);
    tank_destroy(&tank);
}
END_TEST

/* A solver strikes a body off the floor with 2 m/s. In the second case the host then stops it. */
START_TEST(a_body_that_is_struck_off_the_floor_loses_no_momentum)
{
    const double dt = 0.01;
    const ffx_box room = {{-1, -0.1f, -1}, {1, 1, 1}};
    ffx_shape *box;
    assert_ok(ffx_shape_create_box(context, v3_all(-0.1f), v3_all(0.1f), &box));
    assert_ok(ffx_shape_set_mass(box, 3, zero, NULL));
    ffx_colliders list = {0};
    assert_ok(ffx_colliders_add(context, &list, box));
    for (int step = 0; step < 8; step++) {
        if (_i && step == 6)
            assert_ok(ffx_shape_set_velocity(box, zero, zero));
        assert_ok(ffx_colliders_begin_step(&list, dt, 3));
        ffx_colliders_apply_gravity(&list, v3(0, -G, 0), dt);
        ffx_collider_apply_impulse(list.items, &(ffx_spatial){.linear = {0, step == 5 ? 6 : 0, 0}});
        ffx_colliders_place(&list, dt);
        ffx_colliders_end_step(&list, dt);
        assert_ok(ffx_colliders_move_bodies(&list, &room));
    }
    ffx_vec3 linear;
    assert_ok(ffx_shape_get_velocity(box, &linear, NULL));
    if (_i)
        assert_between(linear.y, -2.01 * G * dt, 0);
    else
        assert_near(linear.y, 2 - 3 * G * dt, 1e-4);
    ffx_colliders_free(&list);
    ffx_shape_destroy(box);
}
END_TEST

START_TEST(a_moved_body_tumbles_with_its_angular_momentum_and_gains_no_energy)
{
    tank_setup setup = tank_setup_of(context, TANK_DFSPH, 3);
    setup.weightless = true;
    liquid_tank tank = tank_create(setup, (ffx_box){v3_all(-2), v3_all(2)});
    const ffx_vec3 moments = {1, 2, 2.5f};
    host_body body = {
        .shape = tank_add_sphere(&tank, zero, 0.1f), .angular = {0.3f, 3, 0}, .rotation = UPRIGHT};
    assert_ok(ffx_shape_set_mass(body.shape, 1, zero, (float[9]){1, 0, 0, 0, 2, 0, 0, 0, 2.5f}));
    host_write(&body);
    float least_y = 1;
    for (int frame = 0; frame < 1500; frame++) {
        step_and_move(&tank, 1.0 / 240);
        host_read(&body);
        const ffx_vec3 spin = quat_unrotate(body.rotation, body.angular);
        const ffx_vec3 momentum = v3(moments.x * spin.x, moments.y * spin.y, moments.z * spin.z);
        assert_near(v3_distance(quat_rotate(body.rotation, momentum), v3(0.3f, 6, 0)), 0, 0.12);
        assert_between(v3_dot(spin, momentum), 0.96 * 18.09, 18.091);
        least_y = min_f(least_y, quat_rotate(body.rotation, v3(0, 1, 0)).y);
    }
    assert_between(least_y, -1, -0.9); /* A spin about the middle axis flips. */
    tank_destroy(&tank);
}
END_TEST

START_TEST(only_bodies_that_took_the_step_are_moved)
{
    liquid_tank tank = dry_room(3);
    host_body bodies[4];
    for (int k = 0; k < 4; k++) {
        bodies[k] = host_body_of(tank_add_sphere(&tank, zero, 0.1f), k > 0, 1,
                                 v3(k == 3 ? 5 : 1, 0.1f + k, 1));
        host_write(&bodies[k]);
    }
    assert_ok(ffx_flip_move_bodies(tank.flip));
    tank_step(&tank, 0.1);
    assert_ok(ffx_shape_teleport(bodies[1].shape, v3_all(1), UPRIGHT));
    for (int call = 0; call < 2; call++) {
        assert_ok(ffx_flip_move_bodies(tank.flip));
        for (int k = 0; k < 4; k++) { /* The last two start outside the domain. */
            host_read(&bodies[k]);
            assert_near(bodies[k].linear.y, k < 2 ? 0 : -0.1 * G, 1e-6);
        }
    }
    tank_destroy(&tank);
}
END_TEST

/* The load of a cloth on a table that the host holds still, as a fraction of its weight. */
static double load_of_sheet(float mass)
{
    ffx_mesh *mesh;
    assert_ok(ffx_mesh_create_grid(context, v3(-0.2f, 0.11f, -0.2f), v3(0.4f, 0, 0), v3(0, 0, 0.4f),
                                   13, 13, &mesh));
    ffx_cloth_config config;
    assert_ok(ffx_cloth_defaults(&config, sizeof config));
    ffx_cloth *cloth;
    assert_ok(ffx_cloth_create(context, mesh, &config, &cloth));
    ffx_mesh_destroy(mesh);
    ffx_shape *table;
    assert_ok(
        ffx_shape_create_box(context, v3(-0.15f, -0.1f, -0.15f), v3(0.15f, 0.1f, 0.15f), &table));
    assert_ok(ffx_shape_set_mass(table, mass, zero, NULL));
    assert_ok(ffx_cloth_add_collider(cloth, table));
    double load = 0;
    for (int frame = 0; frame < 48; frame++) {
        assert_ok(ffx_cloth_step(cloth, 1.0 / 24));
        ffx_vec3 force;
        assert_ok(ffx_cloth_get_collider_force(cloth, table, &force, NULL));
        load -= frame < 24 ? 0 : force.y / 24;
    }
    ffx_vec3 positions[13 * 13];
    assert_ok(ffx_cloth_get_positions(cloth, positions, 13 * 13));
    assert_near(positions[13 * 13 / 2].y, 0.102, 0.002);
    ffx_cloth_destroy(cloth);
    ffx_shape_destroy(table);
    return load / (0.16 * config.areal_density * G);
}

START_TEST(a_held_table_bears_its_cloth)
{
    assert_near(load_of_sheet(_i ? 5 : 0.005f), 1, 0.05);
}
END_TEST

static uint64_t hash_of_tethered_float(ffx_context *owner)
{
    uint64_t hash = 0;
    for (int k = 0; k < 2; k++) {
        liquid_tank tank = pool_of(owner, k ? TANK_DFSPH : TANK_FLIP);
        host_body body = add_float(&tank, 200);
        body.joint = JOINT_ROPE;
        body.anchor = v3(0.3f, 0, 0);
        body.length = 0.23f;
        for (int frame = 0; frame < 15; frame++)
            host_step(&body, &tank, TANK_FRAME);
        hash =
            scene_hash(hash ^ scene_hash_particles(tank.water), &body.linear, sizeof body.linear);
        tank_destroy(&tank);
    }
    return hash;
}

START_TEST(threads_do_not_change_the_bits)
{
    assert_same_bits_at_any_thread_count(hash_of_tethered_float);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_copy_yields_where_the_hosts_body_does, 0, 4);
    tcase_add_loop_test(tests, a_light_float_that_is_let_go_rises_with_its_added_mass, 0, 4);
    tcase_add_loop_test(tests, a_float_is_let_go_when_the_loads_that_held_it_end, 0, 4);
    tcase_add_test(tests, a_hold_outlasts_a_lesser_load);
    tcase_add_loop_test(tests, a_light_body_is_not_launched_whatever_acts_on_it_in_flight, 0,
                        2 * FLIGHTS);
    tcase_add_test(tests, a_load_acts_about_the_position_for_one_step);
    tcase_add_loop_test(tests, a_moved_body_lands_and_rests_on_the_floor, 0, 12);
    tcase_add_loop_test(tests, a_light_slab_leaves_the_floor_with_its_added_mass, 0, 8);
    tcase_add_loop_test(tests, a_body_that_is_struck_off_the_floor_loses_no_momentum, 0, 2);
    tcase_add_test(tests, a_moved_body_tumbles_with_its_angular_momentum_and_gains_no_energy);
    tcase_add_test(tests, only_bodies_that_took_the_step_are_moved);
    tcase_add_loop_test(tests, a_held_table_bears_its_cloth, 0, 2);
    tcase_add_test(tests, threads_do_not_change_the_bits);
}
