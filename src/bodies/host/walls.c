/* Rests a body on the domain's walls by projected Gauss-Seidel, first on its pose and then on its
 * velocity. Contacts are inelastic, with Coulomb's friction. */
#include "bodies/host/walls.h"

#include "geometry/shape.h"
#include "math/box.h"

#define WALLS 6
#define FRICTION 0.5
#define SWEEPS 64
/* The contacts are linear in the rotation, so a deep overlap takes several rounds. */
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
    contact_row normal, tangents[2];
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

static contact_row row_along(const ffx_collider *body, ffx_vec3 arm, ffx_vec3 direction)
{
    contact_row row = {.jacobian = spatial_of(direction, v3_cross(arm, direction))};
    row.response = ffx_collider_response(body, &row.jacobian);
    const double inverse_mass = spatial_dot(&row.jacobian, &row.response);
    row.mass = inverse_mass > 0 ? 1 / inverse_mass : 0;
    return row;
}

/* Lists the points that are nearer to a wall than `most_gap`, at the walls within `reach`. */
static void find_contacts(const ffx_rigid_state *state, ffx_box room, float reach, double most_gap,
                          contact_list *list)
{
    const ffx_collider body = ffx_rigid_collider(state);
    list->count = 0;
    for (int wall = 0; wall < WALLS; wall++) {
        const ffx_vec3 normal = inward_normal(wall), u = v3_along((wall + 1) % 3, 1),
                       v = v3_along((wall + 2) % 3, 1);
        for (size_t k = 0; k < POINTS && is_near(&body.posed, room, wall, reach); k++) {
            const ffx_vec3 tilt = v3_add_scaled(v3_scale(u, tilts[k][0]), v, tilts[k][1]);
            const ffx_vec3 arm =
                ffx_shape_support(state->shape, &body.posed, v3_scale(normal, -1), tilt);
            const double gap = gap_at(state, room, wall, arm);
            if (gap < most_gap)
                list->items[list->count++] =
                    (wall_contact){row_along(&body, arm, normal),
                                   {row_along(&body, arm, u), row_along(&body, arm, v)},
                                   gap};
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

static void apply_friction(wall_contact *contact, ffx_spatial *velocity)
{
    const double limit = FRICTION * contact->normal.impulse;
    for (int k = 0; k < 2; k++) {
        contact_row *row = &contact->tangents[k];
        set_impulse(row, velocity, impulse_for(row, velocity, 0));
    }
    const double size = hypot(contact->tangents[0].impulse, contact->tangents[1].impulse);
    for (int k = 0; k < 2 && size > limit; k++)
        set_impulse(&contact->tangents[k], velocity, contact->tangents[k].impulse * limit / size);
}

static void correct_pose(ffx_rigid_state *state, ffx_box room, contact_list *list)
{
    for (int round = 0; round < POSE_ROUNDS; round++) {
        find_contacts(state, room, 0, INFINITY, list);
        ffx_spatial move = spatial_zero();
        for (int sweep = 0; sweep < SWEEPS; sweep++)
            for (size_t k = 0; k < list->count; k++)
                push(&list->items[k], &move, -list->items[k].gap);
        if (spatial_dot(&move, &move) == 0)
            return;
        ffx_rigid_displace(
            state, spatial_moved(move, d3_of(ffx_rigid_collider(state).mass_properties.arm)));
    }
}

static void correct_velocity(ffx_rigid_state *state, contact_list *list)
{
    const ffx_precise arm = d3_of(ffx_rigid_collider(state).mass_properties.arm);
    ffx_spatial velocity = spatial_moved(state->velocity, d3_scale(arm, -1));
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (size_t k = 0; k < list->count; k++)
            push(&list->items[k], &velocity, 0);
        for (size_t k = 0; k < list->count; k++)
            apply_friction(&list->items[k], &velocity);
    }
    state->velocity = spatial_moved(velocity, arm);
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

bool ffx_rest_on_walls(ffx_rigid_state *state, const ffx_pose *start, ffx_box domain)
{
    const ffx_rigid_state before = {state->shape, state->dimensions, *start, spatial_zero()};
    const ffx_collider body = ffx_rigid_collider(&before);
    for (int wall = 0; wall < WALLS; wall++)
        if (wall % 3 < state->dimensions &&
            gap_at(&before, domain, wall, body.mass_properties.arm) < 0)
            return false;
    const float touching = TOUCHING * v3_length(ffx_box_size(body.posed.bounds));
    const ffx_box room = room_for(&before, &body.posed, domain, touching);
    contact_list list;
    correct_pose(state, room, &list);
    find_contacts(state, room, touching, touching, &list);
    if (list.count > 0)
        correct_velocity(state, &list);
    return list.count > 0;
}
