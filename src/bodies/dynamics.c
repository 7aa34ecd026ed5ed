/* Rigid-body dynamics: how colliders with mass respond to gravity and impulses. */
#include "bodies/colliders.h"
#include "bodies/host/hold.h"
#include "geometry/shape.h"

bool ffx_colliders_have_mass(const ffx_colliders *colliders)
{
    bool any = false;
    for (size_t i = 0; i < colliders->count; i++)
        any |= colliders->items[i].shape->body.mass > 0;
    return any;
}

static void accelerate(ffx_collider *collider, ffx_vec3 gravity, float dt)
{
    ffx_posed_shape *posed = &collider->posed;
    const ffx_spatial at_center = ffx_hold_acceleration(collider->hold, gravity);
    const ffx_spatial at_position =
        spatial_moved(at_center, d3_scale(d3_of(collider->mass_properties.arm), -1));
    const ffx_spatial32 acceleration = spatial_rounded(&at_position);
    if (!ffx_collider_has_mass(collider))
        return;
    posed->linear = v3_add_scaled(posed->linear, acceleration.linear, dt);
    posed->angular = v3_add_scaled(posed->angular, acceleration.angular, dt);
}

void ffx_colliders_apply_gravity(ffx_colliders *colliders, ffx_vec3 gravity, double dt)
{
    if (colliders->dimensions == 2)
        gravity.z = 0;
    for (size_t k = 0; k < colliders->moving_count; k++)
        if (colliders->items[colliders->moving[k]].hold)
            accelerate(&colliders->items[colliders->moving[k]], gravity, (float)dt);
}

/* The angular velocity that a moment about the centre of mass gives. */
static ffx_precise angular_response(const ffx_posed_shape *posed, const ffx_body *body,
                                    ffx_precise moment)
{
    ffx_precise local = {0}, world = {0};
    if (posed->dimensions == 2) {
        const ffx_vec3 z = ffx_posed_section_normal(posed);
        double inertia = 0;
        for (int i = 0; i < 9; i++)
            inertia += (double)body->inertia[i] * v3_get(z, i / 3) * v3_get(z, i % 3);
        return (ffx_precise){0, 0, moment.z / inertia};
    }
    for (int i = 0; i < 3; i++)
        local =
            d3_add_scaled(local, body->inverse_inertia[i], d3_dot(moment, d3_of(posed->axes[i])));
    world = d3_add_scaled(world, d3_of(posed->axes[0]), local.x);
    world = d3_add_scaled(world, d3_of(posed->axes[1]), local.y);
    return d3_add_scaled(world, d3_of(posed->axes[2]), local.z);
}

ffx_mass_properties ffx_mass_properties_at(const ffx_shape *shape, const ffx_posed_shape *posed)
{
    const ffx_body *body = &shape->body;
    ffx_mass_properties mass_properties = {.mass = body->mass};
    if (body->mass == 0)
        return mass_properties;
    mass_properties.arm = ffx_posed_rotate_to_world(posed, body->center);
    if (posed->dimensions == 2)
        mass_properties.arm.z = 0;
    ffx_vec3 *rows = mass_properties.inverse_inertia;
    for (int axis = 0; axis < 3; axis++)
        rows[axis] = d3_rounded(angular_response(posed, body, d3_of(v3_along(axis, 1))));
    rows[1].x = rows[0].y; /* Symmetric to the last bit. */
    rows[2].x = rows[0].z;
    rows[2].y = rows[1].z;
    return mass_properties;
}

void ffx_collider_update_mass(ffx_collider *collider)
{
    collider->mass_properties = ffx_mass_properties_at(collider->shape, &collider->posed);
    if (collider->hold)
        ffx_hold_restrict(collider->hold, &collider->mass_properties);
}

void ffx_collider_apply_impulse(ffx_collider *collider, const ffx_spatial *impulse)
{
    spatial_add(&collider->impulse, impulse);
    if (!ffx_collider_has_mass(collider))
        return;
    const ffx_spatial change = ffx_collider_response(collider, impulse);
    ffx_posed_shape *posed = &collider->posed;
    posed->linear = v3_add(posed->linear, d3_rounded(d3_load(change.linear)));
    posed->angular = v3_add(posed->angular, d3_rounded(d3_load(change.angular)));
}

void ffx_collider_stop(ffx_collider *collider)
{
    ffx_posed_shape *posed = &collider->posed;
    const ffx_body *body = &collider->shape->body;
    const ffx_vec3 arm = collider->mass_properties.arm;
    const ffx_vec3 spin = ffx_posed_rotate_to_local(posed, posed->angular);
    float moment[3] = {0};
    for (int i = 0; i < 9; i++)
        moment[i / 3] -= body->inertia[i] * v3_get(spin, i % 3);
    ffx_spatial impulse = spatial_of(
        v3_all(0), ffx_posed_rotate_to_world(posed, v3(moment[0], moment[1], moment[2])));
    spatial_add_at(
        &impulse, d3_of(arm),
        d3_scale(d3_of(v3_add(posed->linear, v3_cross(posed->angular, arm))), -body->mass));
    spatial_add(&collider->impulse, &impulse);
    posed->linear = posed->angular = v3_all(0);
}

void ffx_collider_apply_late_impulse(ffx_collider *collider, const ffx_spatial *impulse)
{
    ffx_collider_apply_impulse(collider, impulse);
    if (!collider->hold)
        return;
    const ffx_spatial change = spatial_moved(ffx_collider_response(collider, impulse),
                                             d3_of(collider->mass_properties.arm));
    ffx_body_step *step = &collider->hold->now;
    step->missed = spatial_add_scaled(step->missed, change, collider->last_sweep.seconds);
}

/* How freely the centre of mass moves along the impulse, from 0 to 1. */
static double mobility_along(const ffx_mass_properties *body, const ffx_spatial *impulse)
{
    const ffx_precise push = d3_load(impulse->linear);
    if (!body->is_held || d3_square(push) == 0)
        return 1;
    double work = 0;
    for (int axis = 0; axis < 3; axis++)
        work += impulse->linear[axis] * d3_dot(d3_of(body->mobility[axis].linear), push);
    return work / d3_square(push);
}

double ffx_collider_apply_impact(ffx_collider *collider, const ffx_spatial *impulse, double mass)
{
    const double body = collider->mass_properties.mass;
    const double share =
        body > 0 ? body / (body + mass * mobility_along(&collider->mass_properties, impulse)) : 1;
    const ffx_spatial shared = spatial_scale(impulse, share);
    ffx_collider_apply_impulse(collider, &shared);
    return share;
}
