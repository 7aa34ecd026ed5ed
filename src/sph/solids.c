#include "sph/solids.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/vec.h"

#define SPH_REAL float
#include "sph/formulas.h"

/* In particle spacings. Pressure holds liquid at 0.5; a lone drop has none, and stops here. */
#define CLEARANCE 0.25f

enum {
    WALLS = 6,
    PROJECTION_ROUNDS = 4,
    ESCAPE_RINGS = 32
};

/* What the loops over contacts work on. */
typedef struct scene {
    const ffx_sph_model *model;
    const ffx_colliders *colliders;
} scene;

static const ffx_solid *collider_of(scene world, uint32_t solid)
{
    return &world.colliders->items[solid - WALLS].solid;
}

static inline float distance_to(scene world, uint32_t solid, ffx_vec3 point, ffx_vec3 *normal)
{
    if (solid >= WALLS)
        return ffx_solid_distance(collider_of(world, solid), point, normal);
    const int axis = (int)solid / 2;
    const bool upper = solid % 2;
    *normal = v3_along(axis, upper ? -1 : 1);
    return upper ? v3_get(world.model->domain.upper, axis) - v3_get(point, axis)
                 : v3_get(point, axis) - v3_get(world.model->domain.lower, axis);
}

static inline ffx_vec3 velocity_of(scene world, uint32_t solid, ffx_vec3 point)
{
    return solid < WALLS ? v3_all(0) : ffx_solid_velocity(collider_of(world, solid), point);
}

/* Books the reaction to a change in the particle's velocity. */
static inline void react(scene world, ffx_sph_contact *contact, ffx_vec3 point, ffx_vec3 change)
{
    if (contact->solid < WALLS)
        return;
    const ffx_vec3 impulse = v3_scale(change, -world.model->mass);
    const ffx_vec3 arm = v3_sub(point, collider_of(world, contact->solid)->position);
    contact->impulse = v3_add(contact->impulse, impulse);
    contact->angular_impulse = v3_add(contact->angular_impulse, v3_cross(arm, impulse));
}

/* Counts a particle's contacts, and lists them unless `contacts` is NULL. */
static inline uint32_t find_contacts(scene world, uint32_t particle, ffx_vec3 point,
                                     ffx_sph_contact *contacts)
{
    const float reach = world.model->spacing + world.model->skin;
    const bool near_wall = !box_contains(box_expand(world.model->domain, -reach), point);
    uint32_t count = 0;
    for (uint32_t solid = near_wall ? 0 : WALLS; solid < WALLS + world.colliders->count; solid++) {
        const bool possible =
            solid < WALLS
                ? solid < 2 * (uint32_t)world.model->dimensions
                : box_contains(box_expand(collider_of(world, solid)->bounds, reach), point);
        ffx_vec3 normal;
        if (!possible || distance_to(world, solid, point, &normal) >= reach)
            continue;
        if (contacts)
            contacts[count] = (ffx_sph_contact){.particle = particle, .solid = solid};
        count++;
    }
    return count;
}

ffx_status ffx_sph_solids_find(ffx_context *context, const ffx_sph_model *model,
                               ffx_sph_solids *solids, ffx_sph_liquid *liquid)
{
    const scene world = {model, &solids->colliders};
    const ffx_particles *set = liquid->set;
    ffx_sph_solids_flush(solids);
    FFX_TRY(FFX_RESERVE(context, solids->first, set->count + 1));
    uint32_t *first = solids->first;

    FFX_PARALLEL_FOR(context, set->count)
    for (size_t i = 0; i < set->count; i++) {
        first[i] = find_contacts(world, i, v3_load(set->position, i), NULL);
        liquid->solid_cover[i] = 0;
    }
    first[set->count] = 0;
    const uint64_t count = ffx_prefix_sum(context, first, set->count + 1);
    if (count > UINT32_MAX)
        return ffx_fail(FFX_ERROR_LIMIT, "the liquid touches colliders in over 2^32 places; "
                                         "remove colliders that overlap");
    FFX_TRY(FFX_RESERVE(context, solids->contacts, count));

    FFX_PARALLEL_FOR(context, set->count)
    for (size_t i = 0; i < set->count; i++)
        if (first[i + 1] > first[i])
            find_contacts(world, i, v3_load(set->position, i), solids->contacts + first[i]);
    solids->contact_count = count;
    return FFX_OK;
}

/* The number of contacts that the particle of contact `k` has, if that is its first; or else 0. */
static inline uint32_t run_at(const ffx_sph_solids *solids, size_t k)
{
    const uint32_t *first = solids->first + solids->contacts[k].particle;
    return first[0] == k ? first[1] - first[0] : 0;
}

static bool is_free(scene world, ffx_vec3 point)
{
    ffx_vec3 normal;
    for (uint32_t wall = 0; wall < 2 * (uint32_t)world.model->dimensions; wall++)
        if (distance_to(world, wall, point, &normal) < 0)
            return false;
    return ffx_colliders_distance(world.colliders, point, 0, NULL, NULL) >= 0;
}

/* For a particle that solids push into each other: a free place on the nearest of ever wider rings.
 * If the solids fill the domain there is none, and it stays where it is. */
static ffx_vec3 escape(scene world, ffx_vec3 point)
{
    const ffx_box room = box_expand(world.model->domain, -CLEARANCE * world.model->spacing);
    const bool flat = world.model->dimensions == 2;
    ffx_vec3 inside = v3_min(v3_max(point, room.lower), room.upper);
    inside.z = flat ? 0 : inside.z;
    float radius = CLEARANCE * world.model->spacing;
    for (int ring = 0; ring < ESCAPE_RINGS; ring++) {
        for (int way = 0; way < (flat ? 9 : 27); way++) {
            const int x = way % 3 - 1, y = way / 3 % 3 - 1, z = flat ? 0 : way / 9 - 1;
            const ffx_vec3 place = v3_add_scaled(inside, v3_unit(v3(x, y, z)), radius);
            if (is_free(world, place))
                return place;
        }
        radius *= 1.4f;
    }
    return inside;
}

/* Sets the contacts' normals and slopes, and the density that they add together. Where solids meet
 * they hide the same space, so it is the open shares that multiply. Returns the least distance. */
static inline float measure(scene world, ffx_sph_contact *contacts, uint32_t count, ffx_vec3 point,
                            float *cover)
{
    const float inverse_spacing = 1 / world.model->spacing, layer = world.model->layer_density;
    float open = 1, least = INFINITY;
    for (uint32_t k = 0; k < count; k++) {
        const float distance = distance_to(world, contacts[k].solid, point, &contacts[k].normal);
        const float depth = 2 * clamp_f(1 - distance * inverse_spacing, 0, 1 - CLEARANCE);
        const float own = 1 - wall_cover(depth, layer);
        for (uint32_t earlier = 0; earlier < k; earlier++)
            contacts[earlier].slope *= own;
        contacts[k].slope = wall_slope(depth, layer) * inverse_spacing * open;
        contacts[k].distance = distance;
        open *= own;
        least = min_f(least, distance);
    }
    *cover = 1 - open;
    return least;
}

static void project(scene world, ffx_sph_contact *contacts, uint32_t count, ffx_vec3 *point,
                    ffx_vec3 *velocity)
{
    const float clearance = CLEARANCE * world.model->spacing;
    bool moved = true;
    for (int round = 0; moved && round < PROJECTION_ROUNDS; round++) {
        moved = false;
        for (ffx_sph_contact *contact = contacts; contact < contacts + count; contact++) {
            ffx_vec3 normal;
            const float distance = distance_to(world, contact->solid, *point, &normal);
            if (distance >= clearance)
                continue;
            moved |= distance < 0.9f * clearance;
            *point = v3_add_scaled(*point, normal, clearance - distance);
            /* Only the first round kicks: solids that face each other would go on for ever. */
            const ffx_vec3 lag = v3_sub(velocity_of(world, contact->solid, *point), *velocity);
            const ffx_vec3 change =
                v3_scale(normal, round == 0 ? max_f(v3_dot(lag, normal), 0) : 0);
            *velocity = v3_add(*velocity, change);
            react(world, contact, *point, change);
        }
    }
}

float ffx_sph_solids_resolve(const ffx_context *context, const ffx_sph_model *model,
                             ffx_sph_solids *solids, ffx_sph_liquid *liquid,
                             float *const position[3], float *const velocity[3])
{
    const scene world = {model, &solids->colliders};
    const float clearance = CLEARANCE * model->spacing;
    float longest = 0;
    FFX_PARALLEL_FOR(context, solids->contact_count, reduction(max : longest))
    for (size_t k = 0; k < solids->contact_count; k++) {
        ffx_sph_contact *contacts = solids->contacts + k;
        const uint32_t count = run_at(solids, k), i = contacts->particle;
        const ffx_vec3 wanted = count > 0 ? v3_load(position, i) : v3_all(0);
        float *cover = liquid->solid_cover + i;
        if (count == 0 || measure(world, contacts, count, wanted, cover) >= clearance)
            continue;

        ffx_vec3 point = wanted, motion = v3_load(velocity, i);
        project(world, contacts, count, &point, &motion);
        if (!is_free(world, point))
            point = escape(world, point);
        measure(world, contacts, count, point, cover);
        v3_store(position, i, point);
        v3_store(velocity, i, motion);
        const float shift = v3_distance(wanted, point);
        if (shift > 2 * clearance) /* It may have landed on other particles. */
            liquid->unloaded->columns[0][i] = 0;
        longest = max_f(longest, shift);
    }
    return longest;
}

void ffx_sph_solids_push(const ffx_context *context, const ffx_sph_model *model,
                         ffx_sph_solids *solids, ffx_sph_liquid *liquid, float dt)
{
    const scene world = {model, &solids->colliders};
    const ffx_particles *set = liquid->set;
    /* No slip: the mirror image, one spacing away, moves the opposite way. */
    const float drag = 2 * model->viscosity / model->spacing;
    FFX_PARALLEL_FOR(context, solids->contact_count)
    for (size_t k = 0; k < solids->contact_count; k++) {
        ffx_sph_contact *contacts = solids->contacts + k;
        const uint32_t count = run_at(solids, k), i = contacts->particle;
        if (count == 0)
            continue;
        const ffx_vec3 point = v3_load(set->position, i), velocity = v3_load(set->velocity, i);
        const float pressure = liquid->states[8 * (size_t)i + 7];
        ffx_vec3 next = v3_load(liquid->next_velocity, i);
        for (ffx_sph_contact *contact = contacts; contact < contacts + count; contact++) {
            const ffx_vec3 lag = v3_sub(velocity_of(world, contact->solid, point), velocity);
            const float approach = max_f(v3_dot(lag, contact->normal), 0);
            /* Pressure goes on rising down to the solid; the bound keeps it 0 for loose drops. */
            const float head = -v3_dot(model->gravity, contact->normal) * contact->distance;
            const float at_solid = pressure + clamp_f(head, -pressure, pressure);
            const ffx_vec3 stress = v3_add_scaled(v3_scale(lag, drag), contact->normal,
                                                  at_solid + model->damping_speed * approach);
            const ffx_vec3 change = v3_scale(stress, contact->slope * dt);
            next = v3_add(next, change);
            react(world, contact, point, change);
        }
        v3_store(liquid->next_velocity, i, next);
    }
}

void ffx_sph_solids_flush(ffx_sph_solids *solids)
{
    for (size_t k = 0; solids->colliders.count > 0 && k < solids->contact_count; k++) {
        const ffx_sph_contact *contact = &solids->contacts[k];
        if (contact->solid < WALLS)
            continue;
        const ffx_vec3 linear = contact->impulse, angular = contact->angular_impulse;
        const ffx_impulse part = {{linear.x, linear.y, linear.z},
                                  {angular.x, angular.y, angular.z}};
        ffx_impulse_add(&solids->colliders.items[contact->solid - WALLS].impulse, &part);
    }
    solids->contact_count = 0;
}

void ffx_sph_solids_free(ffx_sph_solids *solids)
{
    ffx_colliders_free(&solids->colliders);
    ffx_free(solids->contacts);
    ffx_free(solids->first);
}
