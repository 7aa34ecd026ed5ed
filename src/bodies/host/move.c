/* Integrates bodies for a host that has no physics engine. The observer takes this for the host's
 * work, and so learns of the walls as it would of any other contact. */
#include "bodies/host/hold.h"
#include "bodies/host/walls.h"
#include "geometry/shape.h"

static ffx_precise inertia_times(const ffx_shape *shape, const ffx_posed_shape *posed,
                                 ffx_precise spin)
{
    ffx_precise momentum = {0};
    for (int i = 0; i < 9; i++)
        momentum = d3_add_scaled(momentum, d3_of(posed->axes[i / 3]),
                                 shape->body.inertia[i] * d3_dot(spin, d3_of(posed->axes[i % 3])));
    return momentum;
}

/* The copy keeps its angular velocity, but a tumbling body keeps its angular momentum. That update
 * is explicit, so the energy that it would add is taken out. */
static void keep_angular_momentum(ffx_rigid_state *state, const ffx_pose *start)
{
    const ffx_posed_shape before = ffx_posed_shape_at(state->shape, 3, start, v3_all(0), v3_all(0));
    const ffx_collider body = ffx_rigid_collider(state);
    const ffx_precise spin = d3_load(state->velocity.angular),
                      momentum = inertia_times(state->shape, &before, spin);
    ffx_spatial impulse = spatial_zero();
    d3_store(impulse.angular, momentum);
    const ffx_spatial response = ffx_collider_response(&body, &impulse);
    const ffx_precise turned = d3_load(response.angular);
    const double energy = d3_dot(spin, momentum), turned_energy = d3_dot(turned, momentum);
    d3_store(state->velocity.angular,
             d3_scale(turned, turned_energy > energy ? sqrt(energy / turned_energy) : 1));
}

/* A copy that was held has not moved as a free body would. The body moves on by the difference, so
 * that the host's contact test finds it. It goes no farther than it would fall: a light body that
 * was let go has not yet shared its momentum with the liquid. */
static void catch_up(ffx_rigid_state *state, const ffx_body_step *step, double radius)
{
    const ffx_spatial lead = spatial_add_scaled(state->velocity, step->end, -1);
    const double speed =
        sqrt(d3_square(d3_load(lead.linear))) + radius * sqrt(d3_square(d3_load(lead.angular)));
    const double most = v3_length(step->gravity) * step->seconds;
    ffx_rigid_displace(state,
                       spatial_scale(&lead, step->seconds / 2 * (speed > most ? most / speed : 1)));
}

static ffx_status give_to_shape(ffx_shape *shape, const ffx_rigid_state *state)
{
    const ffx_precise arm = d3_of(ffx_rigid_collider(state).mass_properties.arm);
    const ffx_spatial velocity = spatial_moved(state->velocity, d3_scale(arm, -1));
    const double most = (double)FFX_MAX_MAGNITUDE * FFX_MAX_MAGNITUDE;
    if (!(d3_square(d3_load(state->pose.position)) < most &&
          spatial_dot(&velocity, &velocity) < most))
        return FFX_ERROR_UNSTABLE;
    const ffx_spatial32 rounded = spatial_rounded(&velocity);
    ffx_shape_move(shape, state->pose, rounded.linear, rounded.angular);
    return FFX_OK;
}

static ffx_status move_body(ffx_collider *collider, const ffx_box *domain)
{
    ffx_body_step *step = &collider->hold->last;
    const ffx_previous_pose *previous = &collider->previous;
    ffx_rigid_state state = {collider->shape, step->dimensions, previous->end,
                             spatial_add_scaled(step->velocity, step->free, step->seconds)};
    ffx_rigid_displace(&state, step->missed);
    /* On a wall the body does not catch up, or it would creep in spite of friction. */
    ffx_rigid_state moved_on = state;
    const ffx_box bounds = ffx_rigid_collider(&state).posed.bounds;
    catch_up(&moved_on, step, v3_distance(bounds.lower, bounds.upper) / 2);
    if (step->dimensions == 3)
        keep_angular_momentum(&state, &previous->given);
    moved_on.velocity = state.velocity;
    step->on_wall = domain && ffx_rest_on_walls(&state, &previous->given, *domain);
    if (!step->on_wall) {
        state = moved_on;
        step->on_wall = domain && ffx_rest_on_walls(&state, &previous->given, *domain);
    }
    return give_to_shape(collider->shape, &state);
}

/* Whether the collider has taken a step as a body, which the host has not overruled. */
static bool has_result(const ffx_collider *collider)
{
    return collider->hold && collider->hold->last.seconds > 0 && collider->previous.exists &&
           collider->shape->body.mass > 0 &&
           collider->shape->teleports == collider->previous.teleports;
}

ffx_status ffx_colliders_move_bodies(ffx_colliders *colliders, const ffx_box *domain)
{
    ffx_status status = FFX_OK;
    for (size_t i = 0; i < colliders->count; i++)
        if (has_result(&colliders->items[i]) && move_body(&colliders->items[i], domain) != FFX_OK)
            status = ffx_fail(FFX_ERROR_UNSTABLE,
                              "collider %zu would pass %g m, m/s or rad/s, and was left as it was; "
                              "check its mass and load",
                              i, FFX_MAX_MAGNITUDE);
    return status;
}
