/* How colliders with mass answer gravity and impulses. */
#include "geometry/colliders.h"
#include "geometry/shape.h"

bool ffx_collider_has_mass(const ffx_collider *collider)
{
    return collider->shape->body.mass > 0;
}

void ffx_colliders_fall(ffx_colliders *colliders, ffx_vec3 gravity, double dt)
{
    for (size_t i = 0; i < colliders->count; i++) {
        ffx_solid *solid = &colliders->items[i].solid;
        if (solid->dimensions == 2)
            gravity.z = 0;
        if (ffx_collider_has_mass(&colliders->items[i]))
            solid->linear = v3_add_scaled(solid->linear, gravity, (float)dt);
    }
}

/* The angular velocity that a moment about the centre of mass gives. */
static ffx_precise spin_from(const ffx_solid *solid, const ffx_body *body, ffx_precise moment)
{
    ffx_precise local = {0}, world = {0};
    if (solid->dimensions == 2) {
        const ffx_vec3 z = ffx_solid_across(solid);
        double inertia = 0;
        for (int i = 0; i < 9; i++)
            inertia += (double)body->inertia[i] * v3_get(z, i / 3) * v3_get(z, i % 3);
        return (ffx_precise){0, 0, moment.z / inertia};
    }
    for (int i = 0; i < 3; i++)
        local =
            d3_add_scaled(local, body->inverse_inertia[i], d3_dot(moment, d3_of(solid->axes[i])));
    world = d3_add_scaled(world, d3_of(solid->axes[0]), local.x);
    world = d3_add_scaled(world, d3_of(solid->axes[1]), local.y);
    return d3_add_scaled(world, d3_of(solid->axes[2]), local.z);
}

ffx_twist ffx_collider_response(const ffx_collider *collider, const ffx_impulse *impulse)
{
    if (!ffx_collider_has_mass(collider))
        return (ffx_twist){0};
    const ffx_solid *solid = &collider->solid;
    const ffx_body *body = &collider->shape->body;
    ffx_precise arm = d3_of(ffx_solid_turn_to_world(solid, body->center));
    ffx_precise push = d3_load(impulse->linear);
    if (solid->dimensions == 2)
        arm.z = push.z = 0;
    const ffx_precise moment = d3_add_scaled(d3_load(impulse->angular), d3_cross(arm, push), -1);
    const ffx_precise w = spin_from(solid, body, moment);
    const ffx_precise v = d3_add_scaled(d3_cross(arm, w), push, 1.0 / body->mass);
    return (ffx_twist){{v.x, v.y, v.z}, {w.x, w.y, w.z}};
}

void ffx_collider_push(ffx_collider *collider, const ffx_impulse *impulse)
{
    const ffx_twist change = ffx_collider_response(collider, impulse);
    ffx_solid *solid = &collider->solid;
    ffx_impulse_add(&collider->impulse, impulse);
    solid->linear = v3_add(solid->linear, d3_rounded(d3_load(change.linear)));
    solid->angular = v3_add(solid->angular, d3_rounded(d3_load(change.angular)));
}

void ffx_collider_strike(ffx_collider *collider, const ffx_impulse *impulse, double mass)
{
    const double body = collider->shape->body.mass, share = body > 0 ? body / (body + mass) : 1;
    ffx_impulse shared;
    for (int axis = 0; axis < 3; axis++) {
        shared.linear[axis] = share * impulse->linear[axis];
        shared.angular[axis] = share * impulse->angular[axis];
    }
    ffx_collider_push(collider, &shared);
}
