#include "geometry/colliders.h"

#include "core/memory.h"
#include "core/rate.h"
#include "geometry/box.h"
#include "geometry/morph.h"

#include <string.h>

/* The list */

static size_t index_of(const ffx_colliders *colliders, const ffx_shape *shape)
{
    size_t index = 0;
    while (index < colliders->count && colliders->items[index].shape != shape)
        index++;
    return index;
}

static ffx_status find(const ffx_colliders *colliders, const ffx_shape *shape, size_t *index)
{
    FFX_REQUIRE(shape);
    *index = index_of(colliders, shape);
    if (*index == colliders->count)
        return ffx_fail(FFX_ERROR_ARGUMENT, "shape is not a collider here; add it first");
    return FFX_OK;
}

static void drop_mirror(ffx_colliders *colliders)
{
    ffx_gpu_colliders_destroy(colliders->mirror);
    colliders->mirror = NULL;
}

ffx_status ffx_colliders_add(ffx_context *context, ffx_colliders *colliders, ffx_shape *shape)
{
    FFX_REQUIRE(shape);
    if (index_of(colliders, shape) < colliders->count)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "shape is already a collider here; make another shape for a second one");
    FFX_TRY(FFX_GROW(context, colliders->items, colliders->count + 1));
    colliders->context = context;
    drop_mirror(colliders);
    ffx_handle_retain(&shape->handle);
    colliders->items[colliders->count++] =
        (ffx_collider){.shape = shape, .solid = ffx_solid_of(shape, 3)};
    return FFX_OK;
}

static void release(ffx_collider *collider)
{
    ffx_morph_destroy(collider->morph);
    ffx_shape_destroy(collider->shape);
}

ffx_status ffx_colliders_remove(ffx_colliders *colliders, const ffx_shape *shape)
{
    size_t index;
    FFX_TRY(find(colliders, shape, &index));
    ffx_collider *item = &colliders->items[index];
    drop_mirror(colliders);
    release(item);
    memmove(item, item + 1, (--colliders->count - index) * sizeof *item);
    return FFX_OK;
}

ffx_status ffx_colliders_get_force(const ffx_colliders *colliders, const ffx_shape *shape,
                                   ffx_vec3 *force, ffx_vec3 *torque)
{
    size_t index;
    FFX_TRY(find(colliders, shape, &index));
    if (force)
        *force = colliders->items[index].force;
    if (torque)
        *torque = colliders->items[index].torque;
    return FFX_OK;
}

void ffx_colliders_free(ffx_colliders *colliders)
{
    for (size_t i = 0; i < colliders->count; i++)
        release(&colliders->items[i]);
    drop_mirror(colliders);
    ffx_free(colliders->items);
    *colliders = (ffx_colliders){0};
}

/* Motion */

static ffx_pose drifted(const ffx_sweep *sweep, ffx_pose pose, double time)
{
    const ffx_vec3 v = sweep->linear, w = sweep->angular;
    return ffx_pose_moved(pose, (double[3]){v.x, v.y, v.z}, (double[3]){w.x, w.y, w.z}, time);
}

/* The spin is applied apart from the gap, so it may be any number of turns a step. */
static ffx_pose pose_at(const ffx_sweep *sweep, double time)
{
    const double fraction = time / sweep->duration;
    return drifted(sweep, ffx_pose_moved(sweep->start, sweep->shift, sweep->turn, fraction), time);
}

/* A rotation vector as it points after another has acted for `factor` times its angle. */
static ffx_vec3 carried_round(ffx_vec3 turn, ffx_vec3 by, double factor)
{
    const ffx_pose spin = ffx_pose_moved((ffx_pose){.rotation = {0, 0, 0, 1}}, (double[3]){0},
                                         (double[3]){by.x, by.y, by.z}, factor);
    ffx_solid frame = {0};
    ffx_pose_axes(&spin, frame.axes);
    return ffx_solid_turn_to_world(&frame, turn);
}

static ffx_solid solid_at(const ffx_collider *collider, int dimensions, double time)
{
    const ffx_sweep *sweep = &collider->sweep;
    const ffx_vec3 linear = v3_add(sweep->linear, ffx_rate_of(sweep->shift, sweep->duration));

    /* The spin carries the gap's axis round with it. */
    const ffx_vec3 closing = ffx_rate_of(sweep->turn, sweep->duration);
    const ffx_vec3 angular = v3_add(sweep->angular, carried_round(closing, sweep->angular, time));

    const ffx_pose pose = pose_at(sweep, time);
    return ffx_solid_at(collider->shape, dimensions, &pose, linear, angular);
}

typedef struct flight {
    ffx_pose pose;
    ffx_vec3 linear;
} flight;

static ffx_precise arm_to_center(const ffx_collider *collider, const ffx_pose *pose)
{
    ffx_solid frame = {0};
    ffx_pose_axes(pose, frame.axes);
    return d3_of(ffx_solid_turn_to_world(&frame, collider->shape->body.center));
}

/* A body some seconds into its leg, without the gap. Its centre of mass goes straight. */
static flight fly(const ffx_collider *collider, double seconds)
{
    const ffx_leg *leg = &collider->leg;
    const ffx_precise w = d3_of(leg->before.angular), arm = arm_to_center(collider, &leg->free);
    const ffx_precise velocity = d3_add_scaled(d3_of(leg->before.linear), d3_cross(w, arm), 1);
    ffx_pose pose = ffx_pose_moved(leg->free, (double[3]){velocity.x, velocity.y, velocity.z},
                                   (double[3]){w.x, w.y, w.z}, seconds);
    const ffx_precise turned = arm_to_center(collider, &pose);
    pose.position[0] += arm.x - turned.x;
    pose.position[1] += arm.y - turned.y;
    pose.position[2] += arm.z - turned.z;
    return (flight){pose, d3_rounded(d3_add_scaled(velocity, d3_cross(w, turned), -1))};
}

/* The same, held back by what is left of the gap. */
static flight body_at(const ffx_collider *collider, double time)
{
    const ffx_sweep *sweep = &collider->sweep;
    flight body = fly(collider, time - collider->leg.start);
    body.pose = ffx_pose_moved(body.pose, sweep->shift, sweep->turn, time / sweep->duration - 1);
    return body;
}

/* At a time within the leg. */
static ffx_solid placed_at(const ffx_collider *collider, double time)
{
    const ffx_solid *before = &collider->leg.before;
    if (!ffx_collider_has_mass(collider))
        return solid_at(collider, before->dimensions, time);
    const flight body = body_at(collider, time);
    return ffx_solid_at(collider->shape, before->dimensions, &body.pose, body.linear,
                        before->angular);
}

static ffx_pose starting_pose(const ffx_collider *collider)
{
    const ffx_shape *shape = collider->shape;
    const ffx_trail *trail = &collider->trail;
    if (!trail->exists)
        return shape->pose;
    if (shape->teleports != trail->teleports)
        return shape->last_teleport;
    if (trail->cut_short || ffx_collider_has_mass(collider) ||
        !ffx_pose_equals(&shape->pose, &trail->given))
        return trail->end;

    /* The same pose again is a conveyor, unless the caller has just said that it stopped there. */
    const bool moving = v3_length(shape->linear) > 0 || v3_length(shape->angular) > 0;
    return shape->poses != trail->poses && !moving ? trail->end : shape->pose;
}

/* In rad/s, at any moment of the step; with mass, as it now turns. */
static float highest_spin(const ffx_collider *collider)
{
    const ffx_sweep *sweep = &collider->sweep;
    const ffx_vec3 own = ffx_collider_has_mass(collider) ? collider->solid.angular : sweep->angular;
    return v3_length(own) + v3_length(ffx_rate_of(sweep->turn, sweep->duration));
}

/* Holds the solid at this pose, however far it has deformed in the step. */
static ffx_box hull_of(const ffx_collider *collider, const ffx_solid *solid)
{
    return ffx_morph_is_moving(collider->morph)
               ? ffx_solid_box_to_world(solid, collider->morph->bounds)
               : solid->bounds;
}

/* No point of the solid is farther than this from its position, or in 2D from the axis there. */
static float arm_of(const ffx_collider *collider, const ffx_solid *solid)
{
    const ffx_box bounds = hull_of(collider, solid);
    ffx_vec3 arm =
        v3_max(v3_sub(bounds.upper, solid->position), v3_sub(solid->position, bounds.lower));
    if (solid->dimensions == 2)
        arm.z = 0;
    return v3_length(arm);
}

/* A point that turns through `angle` leaves its chord by at most arm angle^2 / 8. */
static ffx_box bounds_between(const ffx_collider *collider, const ffx_solid *first,
                              const ffx_solid *last, double angle)
{
    const float arm = collider->sweep.arm + v3_length(collider->shape->body.center);
    const float bulge = angle > 0 ? arm * fmax(fmin(angle * angle / 8, 2), 1e-9) : 0;
    return box_expand(box_union(hull_of(collider, first), hull_of(collider, last)), bulge);
}

/* Restates pose_at or body_at from the leg's start, for ffx_collider_between. */
static void describe_leg(ffx_collider *collider)
{
    const ffx_sweep *sweep = &collider->sweep;
    const ffx_vec3 closing = ffx_rate_of(sweep->turn, sweep->duration);
    ffx_leg *leg = &collider->leg;
    leg->seconds = (float)(leg->end - leg->start);
    if (ffx_collider_has_mass(collider)) {
        leg->arm = d3_rounded(arm_to_center(collider, &leg->free));
        leg->inner_spin = carried_round(leg->before.angular, closing, leg->start - sweep->duration);
        leg->outer_spin = closing;
    } else {
        leg->inner_spin = carried_round(closing, sweep->angular, leg->start);
        leg->outer_spin = sweep->angular;
    }
    if (leg->before.dimensions == 2 && leg->before.form->kind == FFX_SHAPE_BOX)
        leg->inner_spin.x = leg->inner_spin.y = leg->outer_spin.x = leg->outer_spin.y = 0;
}

static void place(ffx_collider *collider, double time)
{
    ffx_leg *leg = &collider->leg;
    if (ffx_collider_has_mass(collider))
        leg->free = fly(collider, leg->end - leg->start).pose;
    leg->before = collider->solid;
    leg->start = leg->end;
    leg->end = time;
    collider->solid = placed_at(collider, time);

    const bool deforms = ffx_morph_is_moving(collider->morph);
    if (deforms) {
        ffx_morph_place(collider->morph, collider->shape, time / collider->sweep.duration);
        ffx_solid_set_skin(&collider->solid, &collider->morph->skin);
    }
    leg->angle = highest_spin(collider) * (float)fabs(time - leg->start);
    leg->bounds = bounds_between(collider, &leg->before, &collider->solid, leg->angle);
    leg->moved = deforms || leg->angle > 0 ||
                 v3_distance(leg->before.position, collider->solid.position) > 0;
    describe_leg(collider);
    ffx_collider_weigh(collider);
    collider->range =
        ffx_collider_has_mass(collider) ? collider->solid.bounds : collider->sweep.bounds;
}

/* Closing the gap would take a speed that no caller may set, so the shape jumps instead. */
static bool is_too_sudden(const ffx_sweep *sweep)
{
    return v3_length(ffx_rate_of(sweep->shift, sweep->duration)) > FFX_MAX_MAGNITUDE ||
           v3_length(ffx_rate_of(sweep->turn, sweep->duration)) > FFX_MAX_MAGNITUDE;
}

static void plan_sweep(ffx_collider *collider, double dt, int dimensions)
{
    const ffx_solid given = ffx_solid_of(collider->shape, dimensions);
    ffx_sweep *sweep = &collider->sweep;
    *sweep = (ffx_sweep){.start = starting_pose(collider),
                         .linear = given.linear,
                         .angular = given.angular,
                         .duration = dt,
                         .arm = arm_of(collider, &given)};
    ffx_pose_gap(&sweep->start, &collider->shape->pose, sweep->shift, sweep->turn);
    if (is_too_sudden(sweep))
        *sweep = (ffx_sweep){.start = collider->shape->pose,
                             .linear = given.linear,
                             .angular = given.angular,
                             .duration = dt,
                             .arm = sweep->arm};
    collider->leg = (ffx_leg){.before = given, .free = collider->shape->pose};
    collider->solid = placed_at(collider, 0);
    const ffx_solid last = placed_at(collider, dt);
    sweep->bounds = bounds_between(collider, &collider->solid, &last, highest_spin(collider) * dt);
}

ffx_status ffx_colliders_begin_step(ffx_colliders *colliders, double dt, int dimensions)
{
    ffx_status status = FFX_OK;
    for (size_t i = 0; i < colliders->count; i++) {
        ffx_collider *collider = &colliders->items[i];
        const ffx_shape *shape = collider->shape;
        const bool jump = !collider->trail.exists || shape->teleports != collider->trail.teleports;
        if (!shape->model.vertices) { /* A restore may have undone the deformation. */
            ffx_morph_destroy(collider->morph);
            collider->morph = NULL;
        }
        if (shape->model.vertices &&
            ffx_morph_begin(colliders->context, &collider->morph, shape, dt, jump) != FFX_OK)
            status = FFX_ERROR_MEMORY;
        collider->heft.mass = shape->body.mass;
        collider->friction = shape->friction;
        plan_sweep(collider, dt, dimensions);
        place(collider, 0);
        collider->impulse = (ffx_impulse){0};
    }
    return status;
}

void ffx_colliders_place(ffx_colliders *colliders, double time)
{
    for (size_t i = 0; i < colliders->count; i++)
        place(&colliders->items[i], time);
}

/* A body may fly apart with the liquid. */
static bool is_within_reach(const ffx_pose *pose)
{
    const double *p = pose->position;
    return fabs(p[0]) + fabs(p[1]) + fabs(p[2]) < FFX_FARTHEST_TRAIL && isfinite(pose->rotation[3]);
}

void ffx_colliders_end_step(ffx_colliders *colliders, double advanced)
{
    for (size_t i = 0; i < colliders->count; i++) {
        ffx_collider *collider = &colliders->items[i];
        if (!(advanced > 0)) {
            collider->force = collider->torque = v3_all(0);
            continue;
        }
        const ffx_shape *shape = collider->shape;
        collider->force = ffx_rate_of(collider->impulse.linear, advanced);
        collider->torque = ffx_rate_of(collider->impulse.angular, advanced);
        if (ffx_morph_is_moving(collider->morph))
            ffx_morph_end(collider->morph, shape, advanced / collider->sweep.duration);
        collider->trail = (ffx_trail){
            .end = ffx_collider_has_mass(collider) ? body_at(collider, advanced).pose
                                                   : pose_at(&collider->sweep, advanced),
            .given = shape->pose,
            .poses = shape->poses,
            .teleports = shape->teleports,
            .exists = true,
            .cut_short = advanced < collider->sweep.duration * (1 - 1e-9)};
        if (!is_within_reach(&collider->trail.end))
            collider->trail = (ffx_trail){0}; /* It is simply where it is next put. */
    }
}

/* Queries */

static float rigid_speed_within(const ffx_collider *collider, ffx_box region)
{
    const ffx_sweep *sweep = &collider->sweep;
    const int dimensions = collider->solid.dimensions;
    const float speed = v3_length(collider->solid.linear), spin = highest_spin(collider);
    if (ffx_collider_has_mass(collider))
        return speed + v3_length(ffx_rate_of(sweep->shift, sweep->duration)) + spin * sweep->arm;
    if (spin == 0)
        return speed;

    /* Speed is convex in the point, so it peaks at a corner of what the two boxes share. */
    const ffx_box shared = {v3_max(region.lower, sweep->bounds.lower),
                            v3_min(region.upper, sweep->bounds.upper)};
    float highest = 0;
    for (int end = 0; end < 2; end++) {
        const ffx_solid solid = solid_at(collider, dimensions, end * sweep->duration);
        for (int corner = 0; corner < 8; corner++) {
            const ffx_vec3 velocity = ffx_solid_velocity(&solid, ffx_box_corner(shared, corner));
            highest = max_f(v3_length(velocity), highest);
        }
    }
    return min_f(speed + spin * sweep->arm, highest);
}

static float max_speed_within(const ffx_collider *collider, ffx_box region)
{
    if (collider->solid.dimensions == 2)
        region.lower.z = region.upper.z = 0;
    if (!ffx_collider_has_mass(collider) && !box_overlaps(collider->sweep.bounds, region))
        return 0;
    return rigid_speed_within(collider, region) + (collider->morph ? collider->morph->speed : 0);
}

float ffx_colliders_max_speed(const ffx_colliders *colliders, ffx_box region)
{
    float highest = 0;
    for (size_t i = 0; i < colliders->count; i++)
        highest = max_f(max_speed_within(&colliders->items[i], region), highest);
    return highest;
}
