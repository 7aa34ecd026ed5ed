/* Floating bodies, and the small rigid-body integrator that moves them. */
#include "scenes/liquid/floating.h"

static const float G = FFX_STANDARD_GRAVITY, DT = TANK_FRAME;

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
    must(ffx_shape_set_mass(shape, mass, v3_all(0), inertia));
    return (body){shape, mass, moment, position, .rotation = UPRIGHT};
}

/* One frame. `lag` is the fraction of the move that is made with the velocity from before it. */
static void step_body(liquid_tank *tank, body *b, float lag)
{
    must(ffx_shape_set_pose(b->shape, b->position, b->rotation));
    must(ffx_shape_set_velocity(b->shape, b->linear, b->angular));
    tank_run(tank, DT);
    ffx_vec3 force, torque;
    tank_load(tank, b->shape, &force, &torque);
    const ffx_vec3 before = b->linear;
    b->linear = v3_add_scaled(b->linear, v3_add_scaled(v3(0, -G, 0), force, 1 / b->mass), DT);
    b->angular = v3_add_scaled(b->angular, torque, DT / b->moment);
    b->position = v3_add_scaled(b->position, v3_lerp(b->linear, before, lag), DT);

    const ffx_quat q = b->rotation;
    const ffx_vec3 half = v3_scale(b->angular, DT / 2), axis = {q.x, q.y, q.z};
    const ffx_vec3 turned = v3_add(v3_add_scaled(axis, half, q.w), v3_cross(half, axis));
    must(ffx_shape_set_pose(b->shape, b->position,
                            (ffx_quat){turned.x, turned.y, turned.z, q.w - v3_dot(half, axis)}));
    must(ffx_shape_get_pose(b->shape, NULL, &b->rotation));
}

floating_box box_float(tank_setup setup, float density, bool explicit_host, double seconds)
{
    liquid_tank tank = tank_create(setup, (ffx_box){.upper = v3_all(0.8f)});
    scene_fill_box(tank.context, tank.water, v3_all(0), v3(0.8f, 0.2f, 0.8f));
    const float mass = density * 0.36f * 0.2f * 0.36f;
    ffx_shape *shape = tank_add_box(&tank, v3(-0.18f, -0.1f, -0.18f), v3(0.18f, 0.1f, 0.18f));
    body box = body_of(shape, mass, mass * 0.014f, v3(0.4f, 0.36f, 0.4f));
    box.rotation = (ffx_quat){0.03f, 0, 0.06f, 1};
    const double level = 0.2 + mass / 1000 / 0.64;
    double bottom = 0, roll = 0, pitch = 0;
    for (long left = lround(60 * seconds); left > 0; left--) {
        step_body(&tank, &box, explicit_host);
        scene_plot("draught", seconds - (double)(left - 1) / 60, level - (box.position.y - 0.1));
        const double share = left > 120 ? 0 : 1.0 / 120;
        bottom += share * (box.position.y - 0.1);
        roll += share * box.rotation.x;
        pitch += share * box.rotation.z;
    }
    tank_destroy(&tank);
    return (floating_box){level - bottom - 0.2 * density / 1000, hypot(roll, pitch),
                          v3_length(box.linear)};
}

double ball_rise(tank_setup setup, int frames)
{
    liquid_tank tank = tank_create(setup, (ffx_box){.upper = {1, 1.2f, 1}});
    const float radius = 0.16f, displaced = 1000 * 4 * FFX_PI * powf(radius, 3) / 3,
                mass = 0.01f * displaced;
    ffx_shape *shape = tank_add_sphere(&tank, v3_all(0), radius);
    body ball = body_of(shape, mass, 0.01f * mass, v3_all(0.5f));
    scene_fill_box(tank.context, tank.water, v3_all(0), v3_all(1));
    for (int frame = 0; frame < frames; frame++)
        step_body(&tank, &ball, 0);
    tank_destroy(&tank);
    return ball.linear.y / (frames * DT) / (G * (displaced - mass) / (mass + displaced / 2));
}

floating_boat boat_float(tank_setup setup)
{
    liquid_tank tank = tank_create(setup, (ffx_box){.upper = {0.8f, 0.8f, 0.72f}});
    scene_fill_box(tank.context, tank.water, v3_all(0), v3(0.8f, 0.2f, 0.72f));
    const ffx_box hull = {{-0.21f, -0.04f, -0.17f}, {0.21f, 0.25f, 0.17f}};
    const float mass = 1000 * 0.42f * 0.34f * 0.08f;
    body boat = body_of(tank_add_cup(&tank, hull, 0), mass, mass * 0.02f, v3(0.4f, 0.245f, 0.36f));
    double keel = 0;
    for (int frame = 0; frame < 300; frame++) {
        step_body(&tank, &boat, 0);
        keel += frame < 180 ? 0 : (boat.position.y - 0.04) / 120;
    }
    floating_boat result = {.draught_error = 0.2 + mass / 1000 / (0.8 * 0.72) - keel - 0.08};
    ffx_shape *hold;
    must(ffx_shape_create_box(tank.context, hull.lower, hull.upper, &hold));
    must(ffx_shape_set_pose(hold, boat.position, boat.rotation));
    must(ffx_particles_remove_inside(tank.water, hold, &result.aboard));
    ffx_shape_destroy(hold);
    tank_destroy(&tank);
    return result;
}
