/* Feeds a body's steps to the observer, and applies its model of the host to the solver's copy. */
#include "bodies/host/hold.h"

#include "core/memory.h"
#include "geometry/shape.h"

/* Hosts give floats and may integrate in them. This is the rounding that is allowed for, relative
 * to a velocity or to its change in a step. */
#define ROUNDING 1e-5

/* The fraction of its lag that a held copy makes up in a step. Stopping after a faster return would
 * take the load off a rope or a table, which would then let go. */
#define RECOVERY 0.3

/* A joint turns with the body if the velocity strays from its line by less than this share of what
 * it does in the world. */
#define TURNING 0.5

/* In radians: how far a rope may turn in a step, or be from square to the motion. */
#define ACROSS 0.2f

static ffx_mass_scaling scaling_of(const ffx_mass_properties *body, int dimensions)
{
    ffx_matrix6 inverse = {0};
    for (int axis = 0; axis < 3; axis++) {
        inverse.rows[axis].linear[axis] = axis < dimensions;
        d3_store(inverse.rows[3 + axis].angular,
                 d3_scale(d3_of(body->inverse_inertia[axis]), body->mass));
    }
    const ffx_basis6 basis = ffx_matrix6_eigenvectors(inverse);
    double roots[FFX_SPATIAL_ENTRIES], inverse_roots[FFX_SPATIAL_ENTRIES];
    for (int k = 0; k < FFX_SPATIAL_ENTRIES; k++) {
        roots[k] = sqrt(ffx_matrix6_quadratic(&inverse, basis.axes[k]));
        inverse_roots[k] = roots[k] > 0 ? 1 / roots[k] : 0;
    }
    return (ffx_mass_scaling){ffx_matrix6_compose(&basis, roots),
                              ffx_matrix6_compose(&basis, inverse_roots)};
}

static ffx_spatial velocity_of_center(const ffx_posed_shape *posed, ffx_vec3 arm)
{
    return spatial_moved(spatial_of(posed->linear, posed->angular), d3_of(arm));
}

/* The acceleration that a load about the shape's position gives a free body at the given pose. */
static ffx_spatial acceleration_from(const ffx_hold *hold, ffx_vec3 force, ffx_vec3 torque)
{
    const ffx_collider body = {.posed.dimensions = hold->now.dimensions,
                               .mass_properties = hold->start};
    const ffx_spatial load = spatial_of(force, torque);
    return spatial_moved(ffx_collider_response(&body, &load), d3_of(hold->start.arm));
}

static bool is_zero(ffx_spatial v)
{
    return spatial_norm(v) == 0;
}

/* Whether the last step's motion says how the host will treat the body in this one. A first given
 * load replaces what was inferred, and a load of 0 says that nothing holds the body. So does the
 * end of the loads that held it: what was inferred beside them was only their error. */
static bool continues_last_step(const ffx_collider *collider)
{
    const ffx_hold *hold = collider->hold;
    const bool told =
        hold->now.has_load ? !hold->last.has_load || is_zero(hold->given) : hold->last.held_by_load;
    return hold->last.seconds > 0 && hold->last.dimensions == hold->now.dimensions &&
           collider->previous.exists &&
           collider->previous.teleports == collider->shape->teleports &&
           (!told || hold->last.on_wall);
}

/* Whether the body is as ffx_colliders_move_bodies set it going, so that only walls can hold it. */
static bool is_left_alone(const ffx_collider *collider, int dimensions)
{
    const ffx_body_step *last = &collider->hold->last;
    const ffx_shape *shape = collider->shape;
    return last->moved && last->dimensions == dimensions &&
           collider->previous.teleports == shape->teleports &&
           is_zero(spatial_add_scaled(spatial_of(shape->linear, shape->angular), last->shown, -1));
}

static bool is_in_range(const ffx_spatial *v)
{
    return spatial_norm(*v) <= FFX_MAX_MAGNITUDE;
}

/* Takes spatial vectors that are fixed in the body from one of its poses to another. */
static ffx_matrix6 rotation_between(const ffx_pose *from, const ffx_pose *to)
{
    ffx_vec3 before[3], after[3];
    ffx_pose_axes(from, before);
    ffx_pose_axes(to, after);
    ffx_matrix6 rotation = {0};
    for (int row = 0; row < 3; row++) {
        ffx_precise sum = {0};
        for (int axis = 0; axis < 3; axis++)
            sum = d3_add_scaled(sum, d3_of(before[axis]), v3_get(after[axis], row));
        d3_store(rotation.rows[row].linear, sum);
        d3_store(rotation.rows[3 + row].angular, sum);
    }
    return rotation;
}

/* The square of the part of `v` that is not along `line`. */
static double squared_across(ffx_spatial v, ffx_spatial line)
{
    const double length2 = spatial_dot(&line, &line);
    v = spatial_add_scaled(v, line, length2 > 0 ? -spatial_dot(&v, &line) / length2 : 0);
    return spatial_dot(&v, &v);
}

/* A hinge's directions turn with the body, and a floor's do not. The velocity tells which it is: it
 * keeps its line in the frame in which the joint stands still. */
static bool turns_with_body(const ffx_hold *hold, const ffx_matrix6 *rotation)
{
    const ffx_spatial now = ffx_matrix6_times(&hold->scale.to_observer, hold->now.velocity),
                      last = ffx_matrix6_times(&hold->scale.to_observer, hold->last.velocity),
                      turned = ffx_matrix6_times(&hold->scale.to_observer,
                                                 ffx_matrix6_times(rotation, hold->last.velocity));
    return squared_across(now, turned) < TURNING * TURNING * squared_across(now, last);
}

/* A rope pulls on the centre, across the motion, and turns whether the body does or not. If the
 * `load` is such a pull, this turns what has been seen into its direction. */
static void follow_rope(ffx_observer *observer, ffx_spatial load, ffx_spatial velocity)
{
    const ffx_vec3 from = v3_unit(spatial_rounded(&observer->loads[0]).linear),
                   to = v3_unit(spatial_rounded(&load).linear),
                   heading = v3_unit(spatial_rounded(&velocity).linear);
    const float cosine = v3_dot(from, to);
    if (!(cosine > 1 - ACROSS * ACROSS / 2 && v3_length(heading) > 0 &&
          fabsf(v3_dot(heading, to)) < ACROSS &&
          v3_length(spatial_rounded(&load).angular) < ACROSS * ACROSS * spatial_norm(load)))
        return;
    const ffx_vec3 normal = v3_cross(from, to);
    ffx_matrix6 rotation = {0};
    for (int row = 0; row < 3; row++) { /* Rodrigues's formula, transposed. */
        const ffx_vec3 unit = v3_along(row, 1), across = v3_cross(unit, normal);
        d3_store(
            rotation.rows[row].linear,
            d3_of(v3_add_scaled(v3_add(unit, across), v3_cross(across, normal), 1 / (1 + cosine))));
        rotation.rows[3 + row].angular[row] = 1;
    }
    ffx_observer_turn(observer, &rotation);
}

static void model_host(const ffx_collider *collider)
{
    ffx_hold *hold = collider->hold;
    const ffx_body_step *last = &hold->last;
    const ffx_pose *from = &collider->previous.given, *to = &collider->shape->pose;
    const ffx_matrix6 rotation = rotation_between(from, to);
    const bool turns = turns_with_body(hold, &rotation);
    const ffx_spatial before =
        turns ? ffx_matrix6_times(&rotation, last->velocity) : last->velocity;
    const ffx_spatial change = spatial_add_scaled(hold->now.velocity, before, -1);
    const ffx_spatial motion = ffx_matrix6_times(&hold->scale.to_observer,
                                                 spatial_scale(&change, 1 / last->seconds)),
                      free = ffx_matrix6_times(&hold->scale.to_observer,
                                               turns ? ffx_matrix6_times(&rotation, last->free)
                                                     : last->free),
                      velocity = ffx_matrix6_times(&hold->scale.to_observer, before);
    if (!is_in_range(&motion) || !is_in_range(&free))
        return;
    const double noise = ROUNDING * (v3_length(last->gravity) + spatial_norm(free) +
                                     spatial_norm(velocity) / last->seconds);
    hold->now.observer = last->observer;
    if (turns)
        ffx_observer_turn(&hold->now.observer, &rotation);
    else
        follow_rope(&hold->now.observer, spatial_add_scaled(motion, free, -1), hold->now.velocity);
    const ffx_observed_step seen = {.motion = motion,
                                    .free = free,
                                    .pace = spatial_add_scaled(motion, velocity, 1 / last->seconds),
                                    .touched = !last->untouched};
    /* After a step that was cut short, there is no telling for how long the host has integrated. */
    if (!collider->previous.cut_short)
        ffx_observer_add_step(&hold->now.observer, &seen, noise);
    hold->model = ffx_observer_predict(&hold->now.observer, noise);
    hold->now.held_by_load =
        spatial_norm(ffx_matrix6_times(&hold->scale.to_observer, hold->given)) >
        spatial_norm(hold->now.observer.loads[0]);
}

ffx_status ffx_hold_begin_step(ffx_context *context, ffx_collider *collider, int dimensions)
{
    const ffx_shape *shape = collider->shape;
    if (shape->body.mass == 0) {
        ffx_free(collider->hold);
        collider->hold = NULL;
        return FFX_OK;
    }
    FFX_TRY(FFX_GROW_EXACTLY(context, collider->hold, 1));
    ffx_hold *hold = collider->hold;
    const ffx_posed_shape given = ffx_posed_shape_of(shape, dimensions);
    hold->start = ffx_mass_properties_at(shape, &given);
    hold->scale = scaling_of(&hold->start, dimensions);
    const bool left_alone = is_left_alone(collider, dimensions);
    hold->withheld = left_alone ? hold->last.withheld : spatial_zero();
    hold->now = (ffx_body_step){.dimensions = dimensions,
                                .velocity = spatial_add_scaled(
                                    velocity_of_center(&given, hold->start.arm), hold->withheld, 1),
                                .left_alone = left_alone,
                                .has_withheld = !is_zero(hold->withheld),
                                .loads = hold->last.loads,
                                .has_load = shape->loads != hold->last.loads};
    hold->given =
        hold->now.has_load ? acceleration_from(hold, shape->force, shape->torque) : spatial_zero();
    hold->model = (ffx_host_model){.is_free = true};
    /* A copy that stayed held would force the withheld speed on the liquid. */
    hold->continues = !hold->now.has_withheld && continues_last_step(collider);
    if (hold->continues)
        model_host(collider);
    hold->animated = hold->continues && is_zero(hold->now.velocity) &&
                     is_zero(hold->last.velocity) && !hold->last.on_wall &&
                     !ffx_pose_equals(&shape->pose, &collider->previous.given);
    return FFX_OK;
}

void ffx_hold_restrict(const ffx_hold *hold, ffx_mass_properties *mass_properties)
{
    if (hold->animated)
        *mass_properties = (ffx_mass_properties){0};
    if (hold->animated || hold->model.is_free)
        return;
    const ffx_mass_scaling scale = scaling_of(mass_properties, hold->now.dimensions);
    const ffx_matrix6 mobility = ffx_matrix6_sandwich(&scale.to_world, &hold->model.mobility);
    mass_properties->is_held = true;
    for (int row = 0; row < FFX_SPATIAL_ENTRIES; row++)
        mass_properties->mobility[row] = spatial_rounded(&mobility.rows[row]);
}

/* A light body that is let go without a word leaps, as the host applies the held body's force to
 * its bare mass. To sweep that gap at once would leave a hollow behind it, into which it would fall
 * back. So the copy takes a step for each g dt^2 of the leap. */
static ffx_spatial lag_of_free_body(ffx_hold *hold, ffx_spatial gap, double dt)
{
    const ffx_observer *observer = &hold->now.observer;
    unsigned steps = hold->last.lagging_steps;
    if (!is_zero(observer->loads[1])) {
        const double leap = fmin(spatial_norm(gap) / (dt * dt), spatial_norm(observer->motions[0]));
        const double gravity = v3_length(hold->last.gravity);
        steps = gravity > 0 ? (unsigned)fmin(leap / gravity, FFX_MOST_LAGGING_STEPS + 1) : 0;
    }
    hold->now.lagging_steps = steps > 0 ? steps - 1 : 0;
    return spatial_scale(&gap, steps > 0 ? 1 - 1.0 / steps : 0);
}

bool ffx_hold_may_lag(const ffx_hold *hold)
{
    return !hold->model.is_free || !is_zero(hold->now.observer.loads[1]) ||
           hold->now.has_withheld || (hold->continues && hold->last.lagging_steps > 0);
}

/* The sweep's correction gives the liquid no speed, and so crowds it. Where the body is held it can
 * instead move the liquid, by as much as the copy falls in a step before a hold is known. */
ffx_recovery ffx_hold_recovery(ffx_hold *hold, ffx_spatial gap, double dt)
{
    const ffx_precise arm = d3_of(hold->start.arm);
    ffx_spatial held = ffx_matrix6_times(&hold->scale.to_observer, spatial_moved(gap, arm));
    if (hold->model.is_free) {
        held = lag_of_free_body(hold, held, dt);
    } else {
        /* Squared, to spare directions that are in doubt. */
        for (int power = 0; power < 2; power++)
            held = spatial_add_scaled(held, ffx_matrix6_times(&hold->model.mobility, held), -1);
        held = spatial_limited(held, v3_length(hold->last.gravity) * dt * dt);
    }
    const ffx_spatial lag =
        spatial_moved(ffx_matrix6_times(&hold->scale.to_world, held), d3_scale(arm, -1));
    return (ffx_recovery){lag, spatial_add_scaled(spatial_moved(hold->withheld, d3_scale(arm, -1)),
                                                  lag, hold->model.is_free ? 0 : RECOVERY / dt)};
}

ffx_spatial ffx_hold_acceleration(ffx_hold *hold, ffx_vec3 gravity)
{
    hold->now.gravity = gravity;
    const ffx_spatial free = spatial_add_scaled(hold->given, spatial_of(gravity, v3_all(0)), 1);
    if (hold->model.is_free)
        return free;
    const ffx_spatial yielded =
        ffx_matrix6_times(&hold->model.mobility, ffx_matrix6_times(&hold->scale.to_observer, free));
    return ffx_matrix6_times(&hold->scale.to_world,
                             spatial_add_scaled(yielded, hold->model.drive, 1));
}

void ffx_hold_end_step(ffx_collider *collider, double advanced)
{
    ffx_hold *hold = collider->hold;
    ffx_body_step *step = &hold->now;
    step->seconds = advanced;
    step->untouched = is_zero(spatial_of(collider->force, collider->torque));
    step->free = spatial_add_scaled(acceleration_from(hold, collider->force, collider->torque),
                                    hold->given, 1);
    step->free = spatial_add_scaled(step->free, spatial_of(step->gravity, v3_all(0)), 1);
    step->end = velocity_of_center(&collider->posed, collider->mass_properties.arm);
    if (!collider->previous.cut_short) /* The load lasts until the step is finished. */
        step->loads = collider->shape->loads;
    const bool in_range = is_in_range(&step->velocity) && is_in_range(&step->free) &&
                          is_in_range(&step->end) && is_in_range(&step->missed);
    hold->last = in_range ? *step : (ffx_body_step){.loads = step->loads};
}
