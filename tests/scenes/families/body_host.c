/* Symplectic Euler, with joints and contacts that are solved on the velocity. */
#include "scenes/families/body_host.h"

#include "scenes/families/lathe.h"

host_body host_body_of(ffx_shape *shape, float mass, float moment, ffx_vec3 position)
{
    const float inertia[9] = {moment, 0, 0, 0, moment, 0, 0, 0, moment};
    must(ffx_shape_set_mass(shape, mass, v3_all(0), inertia));
    return (host_body){shape,
                       mass,
                       moment,
                       position,
                       .rotation = UPRIGHT,
                       .room = {v3_all(-INFINITY), v3_all(INFINITY)},
                       .substeps = 1};
}

void host_write(const host_body *body)
{
    must(ffx_shape_set_pose(body->shape, body->position, body->rotation));
    must(ffx_shape_set_velocity(body->shape, body->linear, body->angular));
}

void host_read(host_body *body)
{
    must(ffx_shape_get_pose(body->shape, &body->position, &body->rotation));
    must(ffx_shape_get_velocity(body->shape, &body->linear, &body->angular));
}

/* Changes the velocity so that the next move ends at `target`. */
static void aim_at(host_body *body, ffx_vec3 target, float dt)
{
    const ffx_vec3 miss = v3_sub(target, v3_add_scaled(body->position, body->linear, dt));
    body->linear = v3_add_scaled(body->linear, miss, 1 / dt);
}

static void solve_joint(host_body *body, float dt)
{
    const ffx_vec3 arm = v3_sub(body->position, body->anchor);
    const ffx_vec3 next = v3_add_scaled(arm, body->linear, dt);
    if (body->joint == JOINT_TABLE) {
        body->linear.y = max_f(body->linear.y, -arm.y / dt);
        body->angular = v3_all(0);
    } else if (body->joint == JOINT_ROPE && v3_length(next) > body->length) {
        aim_at(body, v3_add_scaled(body->anchor, v3_unit(next), body->length), dt);
    } else if (body->joint == JOINT_HINGE) {
        const float momentum =
            body->moment * body->angular.z + body->mass * v3_cross(arm, body->linear).z;
        body->angular = v3(0, 0, momentum / (body->moment + body->mass * v3_dot(arm, arm)));
        body->linear = v3_cross(body->angular, arm);
    }
}

static void move(host_body *body, float dt)
{
    const ffx_quat turn = quat_about(v3_unit(body->angular), v3_length(body->angular) * dt);
    if (body->joint == JOINT_HINGE) {
        const ffx_vec3 arm = quat_rotate(turn, v3_sub(body->position, body->anchor));
        body->position = v3_add(body->anchor, arm);
        body->linear = v3_cross(body->angular, arm);
    } else {
        const ffx_vec3 next = v3_add_scaled(body->position, body->linear, dt);
        aim_at(body, v3_min(v3_max(next, body->room.lower), body->room.upper), dt);
        body->position = v3_add_scaled(body->position, body->linear, dt);
    }
    body->rotation = quat_product(turn, body->rotation);
}

void host_integrate(host_body *body, ffx_vec3 force, ffx_vec3 torque, double dt)
{
    const float h = (float)(dt / body->substeps), kept = 1 / (1 + body->damping * h);
    const ffx_vec3 acceleration =
        v3_add_scaled(v3(0, -FFX_STANDARD_GRAVITY, 0), force, 1 / body->mass);
    for (int k = 0; k < body->substeps && body->joint != JOINT_CLAMP; k++) {
        body->linear = v3_scale(v3_add_scaled(body->linear, acceleration, h), kept);
        body->angular = v3_scale(v3_add_scaled(body->angular, torque, h / body->moment), kept);
        solve_joint(body, h);
        move(body, h);
    }
}

ffx_vec3 host_step(host_body *body, liquid_tank *tank, double dt)
{
    ffx_vec3 force, torque;
    host_write(body);
    tank_step(tank, dt);
    tank_load(tank, body->shape, &force, &torque);
    host_integrate(body, force, torque, dt);
    return force;
}

double host_energy(const host_body *body)
{
    return body->mass * (v3_dot(body->linear, body->linear) / 2.0 +
                         FFX_STANDARD_GRAVITY * body->position.y) +
           body->moment * v3_dot(body->angular, body->angular) / 2.0;
}
