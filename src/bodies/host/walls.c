/* Steps a body between the domain's walls. Contacts are inelastic, with Coulomb's friction, and are
 * solved on the velocity by projected Gauss-Seidel. The pose follows that velocity. */
#include "bodies/host/walls.h"

#include "geometry/shape.h"
#include "math/box.h"

#define WALLS 6
#define FRICTION 0.5
/* The arm of the torque that resists rolling and spinning, in radii of a round shape. */
#define ROLLING_RESISTANCE 0.02
#define MOST_SWEEPS 256
/* The sweeps end when one changes the motion by less than this fraction. */
#define TOLERANCE 1e-7
/* The contacts are linear in the rotation. So a substep moves no point by more than this fraction
 * of the body's radius, and what overlap remains is taken out in several rounds. */
#define SUBSTEP_TRAVEL 0.05
#define MOST_SUBSTEPS 64
#define POSE_ROUNDS 3
/* A point nearer to a wall than this fraction of the body's size touches it. */
#define TOUCHING 1e-3

/* A body meets a wall at its farthest points along the wall's normal and along these tilts of it.
 * They find the corners of a face or a rim that lies flat. */
static const float tilts[][2] = {{0, 0},           {0.2f, 0},       {-0.2f, 0},
                                 {0, 0.2f},        {0, -0.2f},      {0.14f, 0.14f},
                                 {-0.14f, -0.14f}, {0.14f, -0.14f}, {-0.14f, 0.14f}};
#define POINTS (sizeof tilts / sizeof *tilts)

/* One direction of one contact. */
typedef struct contact_row {
    ffx_spatial jacobian, response; /* About the shape's position. */
    double mass, impulse;
} contact_row;

typedef struct wall_contact {
    contact_row normal, tangents[2], turns[3];
    double gap; /* Metres, negative in the wall. */
} wall_contact;

typedef struct contact_list {
    wall_contact items[WALLS * POINTS];
    size_t count;
} contact_list;

ffx_collider ffx_rigid_collider(const ffx_rigid_state *state)
{
    ffx_collider body = {.posed = ffx_posed_shape_at(state->shape, state->dimensions, &state->pose,
                                                     v3_all(0), v3_all(0))};
    body.mass_properties = ffx_mass_properties_at(state->shape, &body.posed);
    return body;
}

void ffx_rigid_displace(ffx_rigid_state *state, ffx_spatial displacement)
{
    const ffx_vec3 arm = ffx_rigid_collider(state).mass_properties.arm;
    state->pose = ffx_pose_moved(state->pose, displacement.linear, displacement.angular, 1);
    const ffx_precise swing = d3_difference(arm, ffx_rigid_collider(state).mass_properties.arm);
    d3_store(state->pose.position, d3_add_scaled(d3_load(state->pose.position), swing, 1));
}

static ffx_precise inertia_times(const ffx_shape *shape, const ffx_posed_shape *posed,
                                 ffx_precise spin)
{
    ffx_precise momentum = {0};
    for (int i = 0; i < 9; i++)
        momentum = d3_add_scaled(momentum, d3_of(posed->axes[i / 3]),
                                 shape->body.inertia[i] * d3_dot(spin, d3_of(posed->axes[i % 3])));
    return momentum;
}

/* A tumbling body keeps its angular momentum, not its angular velocity. That update is explicit, so
 * the energy that it would add is taken out. */
void ffx_rigid_keep_momentum(ffx_rigid_state *state, const ffx_pose *start)
{
    if (state->dimensions == 2)
        return;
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

double ffx_rigid_speed(ffx_spatial velocity, double radius)
{
    return sqrt(d3_square(d3_load(velocity.linear))) +
           radius * sqrt(d3_square(d3_load(velocity.angular)));
}

/* Walls 0 to 2 are the lower ones along x, y and z, and 3 to 5 the upper. */
static ffx_vec3 inward_normal(int wall)
{
    return v3_along(wall % 3, wall < 3 ? 1 : -1);
}

/* The distance from a wall of `room` to the point at `arm` from the body's position. */
static double gap_at(const ffx_rigid_state *state, ffx_box room, int wall, ffx_vec3 arm)
{
    const double point = state->pose.position[wall % 3] + v3_get(arm, wall % 3);
    return wall < 3 ? point - v3_get(room.lower, wall) : v3_get(room.upper, wall - 3) - point;
}

static double least_gap(const ffx_rigid_state *state, const ffx_posed_shape *posed, ffx_box room,
                        int wall)
{
    return gap_at(
        state, room, wall,
        ffx_shape_support(state->shape, posed, v3_scale(inward_normal(wall), -1), v3_all(0)));
}

static bool is_near(const ffx_posed_shape *posed, ffx_box room, int wall, float reach)
{
    const int axis = wall % 3;
    return axis < posed->dimensions &&
           (wall < 3 ? v3_get(posed->bounds.lower, axis) - reach <= v3_get(room.lower, axis)
                     : v3_get(posed->bounds.upper, axis) + reach >= v3_get(room.upper, axis));
}

static contact_row row_of(const ffx_collider *body, ffx_vec3 force, ffx_vec3 torque)
{
    contact_row row = {.jacobian = spatial_of(force, torque)};
    row.response = ffx_collider_response(body, &row.jacobian);
    const double inverse_mass = spatial_dot(&row.jacobian, &row.response);
    row.mass = inverse_mass > 0 ? 1 / inverse_mass : 0;
    return row;
}

/* A wall's normal, and two directions along it. */
typedef struct wall_frame {
    ffx_vec3 normal, u, v;
} wall_frame;

/* For a cylinder `u` lies under the axis, so that the tilts find the nearest point of each rim. */
static wall_frame frame_of(const ffx_shape *shape, const ffx_posed_shape *posed, int wall)
{
    wall_frame frame = {inward_normal(wall), v3_along((wall + 1) % 3, 1),
                        v3_along((wall + 2) % 3, 1)};
    if (shape->geometry.kind != FFX_SHAPE_CYLINDER || posed->dimensions == 2)
        return frame;
    const ffx_vec3 across =
        v3_unit(v3_cross(frame.normal, ffx_posed_rotate_to_world(posed, shape->geometry.axis)));
    if (v3_length(across) > 0)
        frame = (wall_frame){frame.normal, v3_cross(across, frame.normal), across};
    return frame;
}

static bool is_round(const ffx_shape *shape)
{
    return shape->geometry.kind != FFX_SHAPE_BOX && shape->geometry.kind != FFX_SHAPE_MESH;
}

static wall_contact contact_at(const ffx_shape *shape, const ffx_collider *body,
                               const wall_frame *frame, ffx_vec3 arm, double gap)
{
    wall_contact contact = {.normal = row_of(body, frame->normal, v3_cross(arm, frame->normal)),
                            .tangents = {row_of(body, frame->u, v3_cross(arm, frame->u)),
                                         row_of(body, frame->v, v3_cross(arm, frame->v))},
                            .gap = gap};
    if (!is_round(shape))
        return contact;
    /* Only rolling and spinning are resisted. If toppling were, a cylinder could stay on its rim.
     */
    const bool is_ball =
        shape->geometry.kind == FFX_SHAPE_CAPSULE && shape->geometry.half_length == 0;
    const ffx_vec3 axes[3] = {
        frame->normal,
        is_ball ? frame->u : ffx_posed_rotate_to_world(&body->posed, shape->geometry.axis),
        is_ball ? frame->v : v3_all(0)};
    for (int k = 0; k < 3; k++)
        contact.turns[k] = row_of(body, v3_all(0), v3_scale(axes[k], shape->geometry.radius));
    return contact;
}

static bool is_among(ffx_vec3 point, const ffx_vec3 *points, size_t count)
{
    for (size_t k = 0; k < count; k++)
        if (v3_equals(point, points[k]))
            return true;
    return false;
}

/* Lists the points that are nearer to a wall than `most_gap`, at the walls within `reach`. */
static void find_contacts(const ffx_rigid_state *state, ffx_box room, float reach, double most_gap,
                          contact_list *list)
{
    const ffx_collider body = ffx_rigid_collider(state);
    list->count = 0;
    for (int wall = 0; wall < WALLS; wall++) {
        if (!is_near(&body.posed, room, wall, reach))
            continue;
        const wall_frame frame = frame_of(state->shape, &body.posed, wall);
        ffx_vec3 arms[POINTS];
        for (size_t k = 0; k < POINTS; k++) {
            const ffx_vec3 tilt =
                v3_add_scaled(v3_scale(frame.u, tilts[k][0]), frame.v, tilts[k][1]);
            arms[k] =
                ffx_shape_support(state->shape, &body.posed, v3_scale(frame.normal, -1), tilt);
            const double gap = gap_at(state, room, wall, arms[k]);
            if (gap < most_gap && !is_among(arms[k], arms, k))
                list->items[list->count++] = contact_at(state->shape, &body, &frame, arms[k], gap);
        }
    }
}

/* The row's whole impulse, if its rate is to be `target`. */
static double impulse_for(const contact_row *row, const ffx_spatial *motion, double target)
{
    return row->impulse + row->mass * (target - spatial_dot(&row->jacobian, motion));
}

static void set_impulse(contact_row *row, ffx_spatial *motion, double impulse)
{
    *motion = spatial_add_scaled(*motion, row->response, impulse - row->impulse);
    row->impulse = impulse;
}

static void push(wall_contact *contact, ffx_spatial *motion, double target)
{
    set_impulse(&contact->normal, motion, fmax(impulse_for(&contact->normal, motion, target), 0));
}

/* Stops the motion along the rows, as far as an impulse of the size `limit` can. */
static void resist(contact_row *rows, int count, ffx_spatial *velocity, double limit)
{
    double squared = 0;
    for (int k = 0; k < count; k++) {
        set_impulse(&rows[k], velocity, impulse_for(&rows[k], velocity, 0));
        squared += rows[k].impulse * rows[k].impulse;
    }
    for (int k = 0; k < count && squared > limit * limit; k++)
        set_impulse(&rows[k], velocity, rows[k].impulse * limit / sqrt(squared));
}

static bool has_converged(ffx_spatial motion, ffx_spatial before, double scale, double radius)
{
    return !(ffx_rigid_speed(spatial_add_scaled(motion, before, -1), radius) > TOLERANCE * scale);
}

static void correct_pose(ffx_rigid_state *state, ffx_box room, double radius, contact_list *list)
{
    for (int round = 0; round < POSE_ROUNDS; round++) {
        find_contacts(state, room, 0, INFINITY, list);
        ffx_spatial move = spatial_zero();
        for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
            const ffx_spatial before = move;
            for (size_t k = 0; k < list->count; k++)
                push(&list->items[k], &move, -list->items[k].gap);
            if (has_converged(move, before, radius, radius))
                break;
        }
        if (has_converged(move, spatial_zero(), radius, radius))
            return;
        ffx_rigid_displace(
            state, spatial_moved(move, d3_of(ffx_rigid_collider(state).mass_properties.arm)));
    }
}

/* Lets each contact approach at no more than `rate` times its gap. Returns whether any pushed. */
static bool correct_velocity(ffx_rigid_state *state, double rate, double radius, contact_list *list)
{
    const ffx_precise arm = d3_of(ffx_rigid_collider(state).mass_properties.arm);
    const double speed = ffx_rigid_speed(state->velocity, radius);
    ffx_spatial velocity = spatial_moved(state->velocity, d3_scale(arm, -1));
    bool pushed = false;
    for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
        const ffx_spatial before = velocity;
        for (size_t k = 0; k < list->count; k++)
            push(&list->items[k], &velocity, -rate * fmax(list->items[k].gap, 0));
        for (size_t k = 0; k < list->count; k++) {
            wall_contact *contact = &list->items[k];
            resist(contact->turns, 3, &velocity, ROLLING_RESISTANCE * contact->normal.impulse);
            resist(contact->tangents, 2, &velocity, FRICTION * contact->normal.impulse);
            pushed |= contact->normal.impulse > 0;
        }
        if (has_converged(velocity, before, speed, radius))
            break;
    }
    if (pushed)
        state->velocity = spatial_moved(velocity, arm);
    return pushed;
}

/* Returns whether a wall pushed the body. */
static bool take_substeps(ffx_rigid_state *state, const ffx_wall_step *step, ffx_box room,
                          contact_list *list)
{
    const double radius = step->radius;
    bool pushed = false;
    double left = step->seconds;
    for (int substeps = MOST_SUBSTEPS; substeps > 0 && left > 0; substeps--) {
        const double speed = ffx_rigid_speed(state->velocity, radius) +
                             ffx_rigid_speed(step->acceleration, radius) * left;
        const double needed = ceil(speed * left / (SUBSTEP_TRAVEL * radius));
        const double dt = left / fmax(fmin(needed, substeps), 1);
        state->velocity = spatial_add_scaled(state->velocity, step->acceleration, dt);
        find_contacts(state, room, (float)(2 * speed * dt), INFINITY, list);
        pushed |= correct_velocity(state, 1 / dt, radius, list);

        const ffx_pose before = state->pose;
        const double kept = ffx_rigid_speed(state->velocity, radius);
        const double share = kept > step->most_speed ? step->most_speed / kept : 1;
        ffx_rigid_displace(state, spatial_scale(&state->velocity, share * dt));
        correct_pose(state, room, radius, list);
        ffx_rigid_keep_momentum(state, &before);
        left -= dt;
    }
    return pushed;
}

/* The domain, with each wall moved out to where the body already was. So a body that the host has
 * put through a wall, or that is too large, is not thrown. */
static ffx_box room_for(const ffx_rigid_state *start, const ffx_posed_shape *posed, ffx_box domain,
                        float touching)
{
    ffx_box room = domain;
    for (int wall = 0; wall < WALLS; wall++) {
        const double gap =
            is_near(posed, domain, wall, 0) ? least_gap(start, posed, domain, wall) : 0;
        ffx_vec3 *side = wall < 3 ? &room.lower : &room.upper;
        if (gap < -touching)
            *side = v3_add_scaled(*side, inward_normal(wall), (float)gap);
    }
    return room;
}

/* Whether the body is nearer to a wall than `gap`. */
static bool is_within(const ffx_rigid_state *state, ffx_box room, float gap)
{
    const ffx_collider body = ffx_rigid_collider(state);
    for (int wall = 0; wall < WALLS; wall++)
        if (is_near(&body.posed, room, wall, gap) &&
            least_gap(state, &body.posed, room, wall) < gap)
            return true;
    return false;
}

bool ffx_meet_walls(ffx_rigid_state *end, const ffx_wall_step *step, ffx_box domain)
{
    ffx_rigid_state state = step->start;
    const ffx_collider body = ffx_rigid_collider(&state);
    for (int wall = 0; wall < WALLS; wall++)
        if (wall % 3 < state.dimensions &&
            gap_at(&state, domain, wall, body.mass_properties.arm) < 0)
            return false;
    const float touching = TOUCHING * v3_length(ffx_box_size(body.posed.bounds));
    const ffx_box room = room_for(&state, &body.posed, domain, touching);
    if (!is_within(&state, room, touching) && !is_within(end, room, touching))
        return false;

    contact_list list;
    bool pushed = take_substeps(&state, step, room, &list);
    /* A contact that closed in the last substep still has the speed at which it did. */
    find_contacts(&state, room, touching, touching, &list);
    pushed |= correct_velocity(&state, 0, step->radius, &list);
    *end = state;
    return pushed || list.count > 0;
}
