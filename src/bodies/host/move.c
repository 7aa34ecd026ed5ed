/* Integrates bodies for a host that has no physics engine. The observer takes this for the host's
 * work, and so learns of the walls as it would of any other contact. */
#include "bodies/host/hold.h"
#include "bodies/host/walls.h"
#include "geometry/shape.h"

/* A copy that was held has not moved as a free body would. The body moves on by the difference, so
 * that the host's contact test finds it. It goes no farther than it would fall: a light body that
 * was let go has not yet shared its momentum with the liquid. */
static void catch_up(ffx_rigid_state *state, const ffx_body_step *step, double radius)
{
    const ffx_spatial lead = spatial_add_scaled(state->velocity, step->end, -1);
    const double speed = ffx_rigid_speed(lead, radius);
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

/* The part of gravity that nothing has borne. It acts throughout a step between walls, while the
 * rest acts at the start: liquid that checks a fall must not lift the body once it is down. */
static ffx_spatial unborne_gravity(const ffx_body_step *step)
{
    const ffx_spatial gravity = spatial_of(step->gravity, v3_all(0));
    const double squared = spatial_dot(&gravity, &gravity);
    const double share = squared > 0 ? spatial_dot(&step->free, &gravity) / squared : 0;
    return spatial_scale(&gravity, fmax(0, fmin(share, 1)));
}

/* A body that leaves a wall has taken the force on a held copy with its bare mass. Only the next
 * step can share that momentum with the liquid, so the speed beyond `most` is withheld until then.
 * A host that corrects the velocity needs the whole of it. */
static ffx_spatial velocity_to_withhold(const ffx_rigid_state *state, const ffx_body_step *step,
                                        ffx_spatial unhindered, double most, double radius)
{
    const double speed = ffx_rigid_speed(state->velocity, radius);
    const bool leaps = fmin(speed, ffx_rigid_speed(unhindered, radius)) > most;
    return leaps && step->left_alone && !step->untouched
               ? spatial_scale(&state->velocity, 1 - most / speed)
               : spatial_zero();
}

static ffx_status move_body(ffx_collider *collider, const ffx_box *domain)
{
    ffx_body_step *step = &collider->hold->last;
    const ffx_previous_pose *previous = &collider->previous;
    const ffx_spatial velocity = spatial_add_scaled(step->velocity, step->free, step->seconds);
    ffx_rigid_state state = {collider->shape, step->dimensions, previous->end, velocity};
    ffx_rigid_displace(&state, step->missed);
    const ffx_box bounds = ffx_rigid_collider(&state).posed.bounds;
    const double radius = v3_distance(bounds.lower, bounds.upper) / 2;
    catch_up(&state, step, radius);
    ffx_rigid_keep_momentum(&state, &previous->given);

    /* The copy knows no walls, so its path is of no use to a body that meets one. That body takes
     * the step again. As in catch_up, it outruns the copy by no more than it would fall. */
    const ffx_spatial fall = unborne_gravity(step);
    const double first_speed = step->has_withheld ? 0 : ffx_rigid_speed(step->velocity, radius);
    const ffx_wall_step again = {.start = {collider->shape, step->dimensions, previous->given,
                                           spatial_add_scaled(velocity, fall, -step->seconds)},
                                 .acceleration = fall,
                                 .seconds = step->seconds,
                                 .most_speed =
                                     fmax(first_speed, ffx_rigid_speed(step->end, radius)) +
                                     v3_length(step->gravity) * step->seconds,
                                 .radius = radius};
    step->on_wall = domain && ffx_meet_walls(&state, &again, *domain);
    const ffx_spatial withheld =
        velocity_to_withhold(&state, step, velocity, again.most_speed, radius);
    state.velocity = spatial_add_scaled(state.velocity, withheld, -1);
    FFX_TRY(give_to_shape(collider->shape, &state));
    step->moved = true;
    step->shown = spatial_of(collider->shape->linear, collider->shape->angular);
    step->withheld = withheld;
    return FFX_OK;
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
