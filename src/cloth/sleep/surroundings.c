/* Watches the colliders round a cloth that is at rest, and steps them while it sleeps. */
#include "cloth/sleep/surroundings.h"

#include "bodies/deforming_mesh.h"
#include "bodies/host/hold.h"
#include "bodies/sweep.h"
#include "geometry/shape.h"

#include <string.h>

#define REACH 4.0f /* In thicknesses: nothing farther from the cloth is in contact with it. */

static bool is_touched(const ffx_cloth *cloth, const ffx_collider *collider)
{
    bool touched = v3_length(collider->force) > 0;
    for (size_t k = 0; !touched && k < cloth->ties.attachment_count; k++)
        touched = &cloth->colliders.items[cloth->ties.attachments[k].collider] == collider;
    return touched;
}

/* Whether the collider can act on the cloth: in this step, or for a body, in its last sweep. */
static bool is_within_reach(const ffx_cloth_member *member, const ffx_collider *collider)
{
    const ffx_box region = box_expand(member->cloth->sleep.bounds, REACH * member->thickness);
    if (is_touched(member->cloth, collider))
        return true;
    if (ffx_collider_has_mass(collider))
        return box_overlaps(collider->last_sweep.bounds, region);
    if (collider->posed.geometry->kind != FFX_SHAPE_HALF_SPACE)
        return box_overlaps(collider->sweep.bounds, region);
    const float travel = v3_length(collider->posed.linear) * (float)collider->sweep.step;
    return ffx_sweep_highest_spin(collider) > 0 ||
           !(ffx_half_space_gap(&collider->posed, region) > travel);
}

static bool is_slow(const ffx_cloth *cloth, const ffx_collider *body)
{
    const ffx_posed_shape *posed = &body->posed;
    const ffx_vec3 velocity =
        v3_add(posed->linear, v3_cross(posed->angular, body->mass_properties.arm));
    const float radius = v3_distance(posed->bounds.lower, posed->bounds.upper) / 2;
    return v3_length(velocity) + v3_length(posed->angular) * radius <= cloth->config.sleep_speed &&
           !ffx_deforming_mesh_is_moving(body->deforming_mesh);
}

bool ffx_colliders_rested(const ffx_cloth_member *member)
{
    const ffx_colliders *colliders = &member->cloth->colliders;
    for (size_t k = 0; k < colliders->moving_count; k++) {
        const ffx_collider *collider = &colliders->items[colliders->moving[k]];
        if (is_within_reach(member, collider) &&
            !(ffx_collider_has_mass(collider) && is_slow(member->cloth, collider)))
            return false;
    }
    return true;
}

static uint64_t hash_floats(uint64_t hash, ffx_vec3 v)
{
    uint32_t bits[3];
    memcpy(bits, &v, sizeof bits);
    return hash_u64(hash_u64(hash ^ bits[0] ^ (uint64_t)bits[1] << 32) ^ bits[2]);
}

uint64_t ffx_surroundings_hash(const ffx_cloth_group *group, const ffx_cloth_member *member)
{
    uint64_t hash = 0;
    for (size_t m = 0; m < group->run.member_count; m++)
        hash = hash_u64(hash ^ group->run.members[m].cloth->fingerprint);
    const ffx_colliders *colliders = &member->cloth->colliders;
    for (size_t k = 0; k < colliders->moving_count; k++) {
        const ffx_collider *body = &colliders->items[colliders->moving[k]];
        if (!body->hold || !is_touched(member->cloth, body))
            continue;
        const ffx_shape *shape = body->shape;
        hash = hash_floats(hash_floats(hash, v3_all(shape->body.mass)), shape->body.center);
        if (body->hold->now.has_load)
            hash = hash_floats(hash_floats(hash, shape->force), shape->torque);
    }
    return hash;
}

/* Whether the caller has added the collider, or made it jump. Neither is swept. */
static bool has_appeared(const ffx_collider *collider)
{
    const ffx_shape *shape = collider->shape;
    return !collider->previous.exists ||
           (shape->teleports != collider->previous.teleports &&
            (shape->mesh.vertices || !ffx_pose_equals(&shape->pose, &collider->previous.end)));
}

/* How far the caller has moved a body's surface since the last step began. */
static float travel_of(const ffx_collider *body)
{
    double shift[3], turn[3];
    ffx_pose_difference(&body->previous.given, &body->shape->pose, shift, turn);
    const ffx_precise arm = d3_of(body->mass_properties.arm);
    const double radius = v3_distance(body->posed.bounds.lower, body->posed.bounds.upper) / 2;
    return (float)(sqrt(d3_square(d3_add_scaled(d3_load(shift), d3_cross(d3_load(turn), arm), 1))) +
                   sqrt(d3_square(d3_load(turn))) * radius);
}

/* The cloth's impulse in `seconds` of its last step. */
static ffx_spatial lasting_impulse(const ffx_collider *collider, double seconds)
{
    const ffx_spatial load = spatial_of(collider->force, collider->torque);
    return spatial_scale(&load, seconds);
}

/* Gives each body the cloth's force for an interval. That never balances a free body's weight
 * exactly, so the cloth also takes what little momentum remains. */
static bool support_bodies(const ffx_cloth_member *member, double seconds)
{
    ffx_colliders *colliders = &member->cloth->colliders;
    for (size_t k = 0; k < colliders->moving_count; k++) {
        ffx_collider *body = &colliders->items[colliders->moving[k]];
        if (!ffx_collider_has_mass(body) || !is_touched(member->cloth, body))
            continue;
        const ffx_spatial support = lasting_impulse(body, seconds);
        ffx_collider_apply_impulse(body, &support);
        if (!is_slow(member->cloth, body))
            return false;
        if (!body->mass_properties.is_held)
            ffx_collider_stop(body);
    }
    return true;
}

/* Bodies fall in the intervals of a step that is awake, and so take the same paths. */
static bool step_bodies(const ffx_cloth_member *member, double dt)
{
    ffx_cloth *cloth = member->cloth;
    const uint32_t intervals = (uint32_t)ceil(dt / FFX_CLOTH_LONGEST_RUN * (1 - 1e-6));
    for (uint32_t k = 1; k <= intervals; k++) {
        ffx_colliders_apply_gravity(&cloth->colliders, cloth->config.gravity, dt / intervals);
        if (!support_bodies(member, dt / intervals))
            return false;
        ffx_colliders_place(&cloth->colliders, dt * k / intervals);
        if (!ffx_colliders_rested(member))
            return false;
    }
    return true;
}

bool ffx_colliders_pass_by(const ffx_cloth_member *member, double dt, float *body_travel)
{
    ffx_colliders *colliders = &member->cloth->colliders;
    for (size_t k = 0; k < colliders->count; k++) {
        ffx_collider *collider = &colliders->items[k];
        const bool is_body = ffx_collider_has_mass(collider);
        if (!is_body)
            collider->impulse = lasting_impulse(collider, dt);
        if (!(is_body || !collider->at_rest || has_appeared(collider)) ||
            !is_within_reach(member, collider))
            continue;
        if (!is_body || has_appeared(collider))
            return false;
        *body_travel += travel_of(collider);
    }
    return colliders->body_count == 0 || step_bodies(member, dt);
}
