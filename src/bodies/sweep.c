/* Plans a collider's sweep through a step, and places the collider along it. ffx_sweep in
 * colliders.h explains the correction. */
#include "bodies/sweep.h"

#include "bodies/deforming_mesh.h"
#include "bodies/host/hold.h"
#include "math/precise.h"

/* How much faster than the caller moves it a collider goes while it makes up for dropped time. */
#define CATCH_UP 1.5

static ffx_pose advanced_pose(const ffx_sweep *sweep, ffx_pose pose, double time)
{
    const ffx_vec3 v = sweep->linear, w = sweep->angular;
    return ffx_pose_moved(pose, (double[3]){v.x, v.y, v.z}, (double[3]){w.x, w.y, w.z}, time);
}

/* The pose of a collider without mass. Its own rotation is applied separately from the correction,
 * so it may be any number of turns a step. */
static ffx_pose pose_at(const ffx_sweep *sweep, double time)
{
    const double fraction = time / sweep->duration;
    return advanced_pose(
        sweep,
        ffx_pose_moved(sweep->start, sweep->correction_shift, sweep->correction_rotation, fraction),
        time);
}

/* `vector`, rotated by the rotation vector `by` times `factor`. */
static ffx_vec3 rotated(ffx_vec3 vector, ffx_vec3 by, double factor)
{
    const ffx_pose spin = ffx_pose_moved((ffx_pose){.rotation = {0, 0, 0, 1}}, (double[3]){0},
                                         (double[3]){by.x, by.y, by.z}, factor);
    ffx_posed_shape frame = {0};
    ffx_pose_axes(&spin, frame.axes);
    return ffx_posed_rotate_to_world(&frame, vector);
}

ffx_posed_shape ffx_sweep_posed_at(const ffx_collider *collider, int dimensions, double time)
{
    const ffx_sweep *sweep = &collider->sweep;
    const ffx_vec3 linear =
        v3_add(sweep->linear, ffx_rate_of(sweep->correction_shift, sweep->duration));

    /* The shape's own rotation also rotates the correction's axis. */
    const ffx_vec3 correction_rate = ffx_rate_of(sweep->correction_rotation, sweep->duration);
    const ffx_vec3 angular = v3_add(sweep->angular, rotated(correction_rate, sweep->angular, time));

    const ffx_pose pose = pose_at(sweep, time);
    return ffx_posed_shape_at(collider->shape, dimensions, &pose, linear, angular);
}

typedef struct body_state {
    ffx_pose pose;
    ffx_vec3 linear;
} body_state;

static ffx_precise arm_to_center(const ffx_collider *collider, const ffx_pose *pose)
{
    ffx_posed_shape frame = {0};
    ffx_pose_axes(pose, frame.axes);
    return d3_of(ffx_posed_rotate_to_world(&frame, collider->shape->body.center));
}

/* A body `seconds` after the start of its last_sweep, without the correction. Its centre of mass
 * moves in a straight line. */
static body_state free_body_at(const ffx_collider *collider, double seconds)
{
    const ffx_substep_sweep *last_sweep = &collider->last_sweep;
    const ffx_precise w = d3_of(last_sweep->before.angular),
                      arm = arm_to_center(collider, &last_sweep->free_pose);
    const ffx_precise velocity =
        d3_add_scaled(d3_of(last_sweep->before.linear), d3_cross(w, arm), 1);
    ffx_pose pose =
        ffx_pose_moved(last_sweep->free_pose, (double[3]){velocity.x, velocity.y, velocity.z},
                       (double[3]){w.x, w.y, w.z}, seconds);
    const ffx_precise turned = arm_to_center(collider, &pose);
    pose.position[0] += arm.x - turned.x;
    pose.position[1] += arm.y - turned.y;
    pose.position[2] += arm.z - turned.z;
    return (body_state){pose, d3_rounded(d3_add_scaled(velocity, d3_cross(w, turned), -1))};
}

/* A body at `time` seconds into the step: its free motion, less what remains of the correction. */
static body_state body_at(const ffx_collider *collider, double time)
{
    const ffx_sweep *sweep = &collider->sweep;
    body_state body = free_body_at(collider, time - collider->last_sweep.start);
    body.pose = ffx_pose_moved(body.pose, sweep->correction_shift, sweep->correction_rotation,
                               time / sweep->duration - 1);
    return body;
}

/* The collider at a time within its last_sweep. */
static ffx_posed_shape placed_at(const ffx_collider *collider, double time)
{
    const ffx_posed_shape *before = &collider->last_sweep.before;
    if (!ffx_collider_has_mass(collider))
        return ffx_sweep_posed_at(collider, before->dimensions, time);
    const body_state body = body_at(collider, time);
    return ffx_posed_shape_at(collider->shape, before->dimensions, &body.pose, body.linear,
                              before->angular);
}

/* Where the sweep starts, given what the caller has done to the shape since the last step. */
static ffx_pose starting_pose(const ffx_collider *collider)
{
    const ffx_shape *shape = collider->shape;
    const ffx_previous_pose *previous = &collider->previous;
    if (!previous->exists)
        return shape->pose;
    if (shape->teleports != previous->teleports)
        return shape->last_teleport;
    if (previous->cut_short || previous->behind > 0 || ffx_collider_has_mass(collider) ||
        !ffx_pose_equals(&shape->pose, &previous->given))
        return previous->end;

    /* A shape that keeps its pose but has a velocity is a conveyor belt, and starts from that pose
     * again. If the caller has set the same pose and no velocity, it is swept back there. */
    const bool moving = v3_length(shape->linear) > 0 || v3_length(shape->angular) > 0;
    return shape->poses != previous->poses && !moving ? previous->end : shape->pose;
}

/* A caller who cancels a step and goes on to the next pose has dropped the rest of that step. To
 * sweep the distance of that time in one short step would throw the liquid. */
double ffx_sweep_duration(const ffx_collider *collider, double dt)
{
    const ffx_shape *shape = collider->shape;
    const ffx_previous_pose *previous = &collider->previous;
    const bool dropped = !previous->cut_short || !ffx_pose_equals(&shape->pose, &previous->given);
    const bool catches_up = dropped && previous->behind > dt && !ffx_collider_has_mass(collider) &&
                            shape->teleports == previous->teleports;
    return catches_up ? (previous->behind + dt) / CATCH_UP : dt;
}

float ffx_sweep_highest_spin(const ffx_collider *collider)
{
    const ffx_sweep *sweep = &collider->sweep;
    const ffx_vec3 own = ffx_collider_has_mass(collider) ? collider->posed.angular : sweep->angular;
    return v3_length(own) + v3_length(ffx_rate_of(sweep->correction_rotation, sweep->duration));
}

/* Bounds the shape at this pose, however far it has deformed in the step. */
static ffx_box deformed_bounds(const ffx_collider *collider, const ffx_posed_shape *posed)
{
    return ffx_deforming_mesh_is_moving(collider->deforming_mesh)
               ? ffx_posed_box_to_world(posed, collider->deforming_mesh->bounds)
               : posed->bounds;
}

/* No point of the shape is farther than this from its position, or in 2D from the z axis through
 * it. */
static float bounding_radius(const ffx_collider *collider, const ffx_posed_shape *posed)
{
    const ffx_box bounds = deformed_bounds(collider, posed);
    ffx_vec3 arm =
        v3_max(v3_sub(bounds.upper, posed->position), v3_sub(posed->position, bounds.lower));
    if (posed->dimensions == 2)
        arm.z = 0;
    return v3_length(arm);
}

/* Bounds the shape between two poses. A point that rotates through `angle` leaves its chord by at
 * most radius * angle^2 / 8. */
static ffx_box bounds_between(const ffx_collider *collider, const ffx_posed_shape *first,
                              const ffx_posed_shape *last, double angle)
{
    const float radius = collider->sweep.radius + v3_length(collider->shape->body.center);
    const float bulge = angle > 0 ? radius * fmax(fmin(angle * angle / 8, 2), 1e-9) : 0;
    return box_expand(box_union(deformed_bounds(collider, first), deformed_bounds(collider, last)),
                      bulge);
}

ffx_box ffx_sweep_bounds_until(const ffx_collider *collider, double time)
{
    const ffx_posed_shape last = ffx_sweep_posed_at(collider, collider->posed.dimensions, time);
    return bounds_between(collider, &collider->posed, &last,
                          ffx_sweep_highest_spin(collider) * (time - collider->last_sweep.end));
}

/* Restates pose_at or body_at in floats from the start of last_sweep, for ffx_collider_between. */
static void describe_last_sweep(ffx_collider *collider)
{
    const ffx_sweep *sweep = &collider->sweep;
    const ffx_vec3 correction_rate = ffx_rate_of(sweep->correction_rotation, sweep->duration);
    ffx_substep_sweep *last_sweep = &collider->last_sweep;
    last_sweep->seconds = (float)(last_sweep->end - last_sweep->start);
    if (ffx_collider_has_mass(collider)) {
        last_sweep->arm = d3_rounded(arm_to_center(collider, &last_sweep->free_pose));
        last_sweep->inner_spin = rotated(last_sweep->before.angular, correction_rate,
                                         last_sweep->start - sweep->duration);
        last_sweep->outer_spin = correction_rate;
        last_sweep->drift = ffx_rate_of(sweep->correction_shift, sweep->duration);
    } else {
        last_sweep->drift = v3_all(0);
        last_sweep->inner_spin = rotated(correction_rate, sweep->angular, last_sweep->start);
        last_sweep->outer_spin = sweep->angular;
    }
    if (last_sweep->before.dimensions == 2 && last_sweep->before.geometry->kind == FFX_SHAPE_BOX)
        last_sweep->inner_spin.x = last_sweep->inner_spin.y = last_sweep->outer_spin.x =
            last_sweep->outer_spin.y = 0;
}

void ffx_sweep_place(ffx_collider *collider, double time)
{
    ffx_substep_sweep *last_sweep = &collider->last_sweep;
    if (ffx_collider_has_mass(collider))
        last_sweep->free_pose = free_body_at(collider, last_sweep->end - last_sweep->start).pose;
    last_sweep->before = collider->posed;
    last_sweep->start = last_sweep->end;
    last_sweep->end = time;
    collider->posed = placed_at(collider, time);

    const bool deforms = ffx_deforming_mesh_is_moving(collider->deforming_mesh);
    if (deforms) {
        ffx_deforming_mesh_place(collider->deforming_mesh, collider->shape,
                                 time / collider->sweep.duration);
        ffx_posed_set_mesh_query(&collider->posed, &collider->deforming_mesh->mesh_query);
    }
    last_sweep->angle = ffx_sweep_highest_spin(collider) * (float)fabs(time - last_sweep->start);
    last_sweep->bounds = box_union(
        bounds_between(collider, &last_sweep->before, &collider->posed, last_sweep->angle),
        collider->posed.bounds);
    last_sweep->moved = deforms || last_sweep->angle > 0 ||
                        v3_distance(last_sweep->before.position, collider->posed.position) > 0;
    describe_last_sweep(collider);
    ffx_collider_update_mass(collider);
    collider->step_bounds =
        ffx_collider_has_mass(collider) ? collider->posed.bounds : collider->sweep.bounds;
}

void ffx_collider_shift(ffx_collider *collider, ffx_spatial32 way)
{
    ffx_substep_sweep *last_sweep = &collider->last_sweep;
    const ffx_posed_shape old = collider->posed;
    const ffx_spatial by = spatial_of(way.linear, way.angular);
    last_sweep->free_pose = ffx_pose_moved(last_sweep->free_pose, by.linear, by.angular, 1);
    const ffx_pose pose = body_at(collider, last_sweep->end).pose;
    collider->posed =
        ffx_posed_shape_at(collider->shape, old.dimensions, &pose, old.linear, old.angular);
    if (ffx_deforming_mesh_is_moving(collider->deforming_mesh))
        ffx_posed_set_mesh_query(&collider->posed, &collider->deforming_mesh->mesh_query);
    last_sweep->bounds = box_union(last_sweep->bounds, collider->posed.bounds);
    last_sweep->moved = true;
    collider->step_bounds = collider->posed.bounds;
}

/* Whether the correction would need a speed above FFX_MAX_MAGNITUDE. The shape then jumps
 * instead. */
static bool is_too_sudden(const ffx_sweep *sweep)
{
    return v3_length(ffx_rate_of(sweep->correction_shift, sweep->duration)) > FFX_MAX_MAGNITUDE ||
           v3_length(ffx_rate_of(sweep->correction_rotation, sweep->duration)) > FFX_MAX_MAGNITUDE;
}

static bool is_at_rest(const ffx_collider *collider)
{
    const ffx_sweep *sweep = &collider->sweep;
    bool moves =
        collider->shape->body.mass > 0 || ffx_deforming_mesh_is_moving(collider->deforming_mesh);
    for (int axis = 0; axis < 3; axis++)
        moves |= v3_get(sweep->linear, axis) != 0 || v3_get(sweep->angular, axis) != 0 ||
                 sweep->correction_shift[axis] != 0 || sweep->correction_rotation[axis] != 0;
    return !moves;
}

/* Takes the lag of a held body out of the correction, and makes it up with real motion. */
static void plan_recovery(ffx_collider *collider)
{
    ffx_sweep *sweep = &collider->sweep;
    ffx_substep_sweep *first = &collider->last_sweep;
    ffx_spatial gap;
    d3_store(gap.linear, d3_load(sweep->correction_shift));
    d3_store(gap.angular, d3_load(sweep->correction_rotation));
    const ffx_recovery recovery = ffx_hold_recovery(collider->hold, gap, sweep->duration);
    const ffx_spatial32 velocity = spatial_rounded(&recovery.velocity);
    first->free_pose =
        ffx_pose_moved(first->free_pose, recovery.lag.linear, recovery.lag.angular, -1);
    first->before.linear = v3_add(first->before.linear, velocity.linear);
    first->before.angular = v3_add(first->before.angular, velocity.angular);
    ffx_pose_difference(&sweep->start, &first->free_pose, sweep->correction_shift,
                        sweep->correction_rotation);
}

void ffx_sweep_plan(ffx_collider *collider, double dt, int dimensions)
{
    const ffx_posed_shape given = ffx_posed_shape_of(collider->shape, dimensions);
    ffx_sweep *sweep = &collider->sweep;
    *sweep = (ffx_sweep){.start = starting_pose(collider),
                         .linear = given.linear,
                         .angular = given.angular,
                         .step = dt,
                         .duration = ffx_sweep_duration(collider, dt),
                         .radius = bounding_radius(collider, &given)};
    ffx_pose_difference(&sweep->start, &collider->shape->pose, sweep->correction_shift,
                        sweep->correction_rotation);
    if (is_too_sudden(sweep))
        *sweep = (ffx_sweep){.start = collider->shape->pose,
                             .linear = given.linear,
                             .angular = given.angular,
                             .step = dt,
                             .duration = dt,
                             .radius = sweep->radius};
    collider->at_rest = is_at_rest(collider);
    if (collider->at_rest) /* Start at the exact pose, so that later steps can reuse the sweep. */
        *sweep = (ffx_sweep){
            .start = collider->shape->pose, .step = dt, .duration = dt, .radius = sweep->radius};
    collider->last_sweep = (ffx_substep_sweep){.before = given, .free_pose = collider->shape->pose};
    if (ffx_collider_has_mass(collider) && collider->hold && ffx_hold_may_lag(collider->hold))
        plan_recovery(collider);
    collider->posed = placed_at(collider, 0);
    const ffx_posed_shape last = placed_at(collider, dt);
    sweep->bounds =
        bounds_between(collider, &collider->posed, &last, ffx_sweep_highest_spin(collider) * dt);
}

/* A body's motion may blow up with the liquid's. */
static bool is_pose_in_range(const ffx_pose *pose)
{
    const double *p = pose->position;
    return fabs(p[0]) + fabs(p[1]) + fabs(p[2]) < FFX_MAX_POSE_DISTANCE &&
           isfinite(pose->rotation[3]);
}

void ffx_sweep_end(ffx_collider *collider, double advanced)
{
    const ffx_shape *shape = collider->shape;
    const ffx_sweep *sweep = &collider->sweep;
    if (ffx_deforming_mesh_is_moving(collider->deforming_mesh))
        ffx_deforming_mesh_end(collider->deforming_mesh, shape, advanced / sweep->duration);
    const bool cut_short = !collider->at_rest && advanced < sweep->step * (1 - 1e-9);
    const double left = sweep->duration - advanced;
    collider->previous = (ffx_previous_pose){
        .end = ffx_collider_has_mass(collider) ? body_at(collider, advanced).pose
                                               : pose_at(sweep, advanced),
        .given = shape->pose,
        .poses = shape->poses,
        .teleports = shape->teleports,
        .exists = true,
        .cut_short = cut_short,
        .behind = sweep->duration > sweep->step ? CATCH_UP * left
                  : cut_short                   ? left
                                                : 0};
    if (!is_pose_in_range(&collider->previous.end))
        collider->previous = (ffx_previous_pose){0}; /* The next step starts at the given pose. */
}
