/* Solves contacts by projected Gauss-Seidel: each in turn updates its accumulated impulse, and
 * projects that onto the friction cone. */
#include "cloth/collision/contacts.h"

#include "cloth/held/kind_math.h"
#include "cloth/obstacles/pinch_math.h"
#include "core/memory.h"
#include "math/wide.h"

ffx_status ffx_cloth_run_reserve(ffx_cloth_run *run)
{
    FFX_TRY(FFX_RESERVE(run->context, run->start, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, run->motion, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, run->velocity, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, run->impulse, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, run->flags, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, run->member_of, run->vertex_count));
    for (uint32_t m = 0; m < run->member_count; m++)
        for (size_t i = 0; i < run->members[m].cloth->vertex_count; i++)
            run->member_of[run->members[m].first + i] = m;
    return FFX_OK;
}

void ffx_cloth_run_free(ffx_cloth_run *run)
{
    void *const arrays[] = {run->members, run->start, run->motion,    run->velocity,
                            run->impulse, run->flags, run->member_of, run->contacts};
    for (size_t k = 0; k < FFX_COUNT_OF(arrays); k++)
        ffx_free(arrays[k]);
}

static float mass_of(const ffx_cloth_run *run, const ffx_cloth_contact *contact)
{
    ffx_contact_inertia sum = {0};
    for (uint32_t k = 0; k < contact->count; k++)
        ffx_contact_inertia_add(&sum, contact->weight[k], run->start[contact->vertex[k]].w);
    return ffx_effective_mass(sum);
}

static ffx_status make_room(ffx_cloth_run *run, size_t more)
{
    if (run->contact_count + more <= run->contact_capacity)
        return FFX_OK;
    const size_t capacity = 2 * run->contact_capacity + max_z(run->vertex_count, more);
    FFX_TRY(FFX_GROW_EXACTLY(run->context, run->contacts, capacity));
    run->contact_capacity = capacity;
    return FFX_OK;
}

ffx_status ffx_contacts_add(ffx_cloth_run *run, const ffx_cloth_contact *contact)
{
    FFX_TRY(make_room(run, 1));
    ffx_cloth_contact *added = &run->contacts[run->contact_count++];
    *added = *contact;
    added->mass = mass_of(run, contact);
    return FFX_OK;
}

ffx_status ffx_contacts_add_found(ffx_cloth_run *run, const ffx_cloth_member *member,
                                  const ffx_found_contact *found, size_t count,
                                  ffx_collider *collider)
{
    FFX_TRY(make_room(run, count));
    for (const ffx_found_contact *end = found + count; found < end; found++) {
        ffx_cloth_contact *added = &run->contacts[run->obstacle_count];
        if (run->obstacle_count++ < run->contact_count++)
            run->contacts[run->contact_count - 1] = *added;
        *added = (ffx_cloth_contact){.kind = found->kind,
                                     .count = found->count,
                                     .normal = found->normal,
                                     .separation = found->separation,
                                     .friction = found->friction,
                                     .yields = found->yields,
                                     .collider = collider,
                                     .point = found->point,
                                     .velocity = found->velocity};
        for (uint32_t k = 0; k < found->count; k++) {
            added->vertex[k] = member->first + found->vertex[k];
            added->weight[k] = found->weight[k];
        }
        added->mass = mass_of(run, added);
    }
    return FFX_OK;
}

void ffx_contacts_let_through(ffx_cloth_run *run, size_t first)
{
    for (size_t c = first; c < run->obstacle_count; c++) {
        ffx_cloth_contact *contact = &run->contacts[c];
        bool pinched = false;
        for (uint32_t k = 0; k < contact->count && contact->yields; k++)
            pinched |= ffx_is_pinched(run->flags[contact->vertex[k]]);
        if (pinched)
            FFX_LET_THROUGH(contact);
    }
}

void ffx_contacts_loosen(ffx_cloth_run *run)
{
    for (size_t c = 0; c < run->contact_count; c++) {
        ffx_cloth_contact *contact = &run->contacts[c];
        const uint32_t first = contact->vertex[0];
        const ffx_vec3 motion = run->motion[first].xyz;
        const float closed =
            v3_dot(contact->normal, v3_add_scaled(motion, contact->velocity, -run->length));
        contact->separation = ffx_separation_after_substeps(
            contact->kind, contact->separation, -closed, v3_dot(contact->velocity, contact->normal),
            run->length, run->thickness, run->is_taut);
        if (contact->kind == FFX_CONTACT_ANCHOR)
            contact->velocity = ffx_anchor_velocity(v3_sub(contact->point, run->start[first].xyz),
                                                    motion, run->length, run->thickness);
    }
}

/* One Gauss-Seidel update of a contact. `vectors` are the vertices' motions or velocities, and
 * `own` is the obstacle's. Returns whether it acted, and then sets the `change` of its impulse. */
FFX_INLINE bool relax(const ffx_cloth_run *run, ffx_cloth_contact *contact, ffx_vec4 *vectors,
                      ffx_vec3 own, float separation, ffx_vec3 *change)
{
    quad sum = {-own.x, -own.y, -own.z, 0};
    for (uint32_t k = 0; k < contact->count; k++)
        sum += quad_load(&vectors[contact->vertex[k]].xyz.x) * contact->weight[k];

    const ffx_vec3 relative = v3(sum[0], sum[1], sum[2]);
    if (contact->mass == 0 || ffx_contact_is_idle(contact->kind, contact->accumulated, relative,
                                                  contact->normal, separation, run->thickness))
        return false;
    const ffx_vec3 accumulated =
        ffx_project_impulse(contact->accumulated, relative, contact->mass, contact->normal,
                            separation, contact->friction);
    *change = v3_sub(accumulated, contact->accumulated);
    contact->accumulated = accumulated;

    for (uint32_t k = 0; k < contact->count; k++) {
        float *vector = &vectors[contact->vertex[k]].xyz.x;
        const float share = contact->weight[k] * run->start[contact->vertex[k]].w;
        quad_store(vector, quad_load(vector) + (quad){change->x, change->y, change->z, 0} * share);
    }
    return true;
}

void ffx_contacts_correct_motions(ffx_cloth_run *run, int sweeps)
{
    bool acted = true;
    for (int sweep = 0; sweep < sweeps && acted; sweep++) {
        acted = false;
        for (size_t c = run->contact_count; c-- > 0;) {
            ffx_cloth_contact *contact = &run->contacts[c];
            ffx_vec3 change;
            acted |= relax(run, contact, run->motion, v3_scale(contact->velocity, run->length),
                           contact->separation, &change);
        }
        run->corrected |= acted;
    }
}

/* How much faster a body is at a contact than its sweep was. */
static ffx_vec3 gain_of_body(const ffx_cloth_contact *contact)
{
    return spatial32_velocity_at(ffx_collider_velocity_gain(contact->collider),
                                 v3_sub(contact->point, contact->collider->posed.position));
}

static ffx_spatial impulse_on_collider(const ffx_cloth_contact *contact, ffx_vec3 impulse)
{
    return ffx_impulse_at(&contact->collider->posed, contact->point, impulse);
}

/* The body's greatest inverse mass at the contact, along any of the three axes. */
static float inverse_mass_of_body(const ffx_cloth_contact *contact)
{
    double most = 0;
    for (int axis = 0; axis < 3; axis++) {
        const ffx_spatial unit = impulse_on_collider(contact, v3_along(axis, 1));
        const ffx_spatial velocity = ffx_collider_response(contact->collider, &unit);
        most = fmax(most, spatial_dot(&unit, &velocity));
    }
    return (float)most;
}

/* Drops the contacts that have no normal impulse, and readies the others for the velocity solve. */
static void keep_closed_contacts(ffx_cloth_run *run)
{
    size_t kept = 0;
    for (size_t c = 0; c < run->contact_count; c++) {
        if (!(v3_dot(run->contacts[c].accumulated, run->contacts[c].normal) > 0))
            continue;
        ffx_cloth_contact *contact = &run->contacts[kept++];
        *contact = run->contacts[c];
        contact->friction =
            ffx_velocity_friction(contact->accumulated, contact->normal, contact->friction);
        contact->accumulated = v3_all(0);
        if (ffx_contact_is_two_way(contact))
            contact->mass = 1 / (1 / contact->mass + inverse_mass_of_body(contact));
    }
    run->contact_count = kept;
}

static void load_collider(const ffx_cloth_contact *contact, ffx_vec3 accumulated)
{
    const ffx_spatial impulse = impulse_on_collider(contact, v3_scale(accumulated, -1));
    ffx_collider_apply_late_impulse(contact->collider, &impulse);
}

void ffx_contacts_correct_velocities(ffx_cloth_run *run, int sweeps)
{
    keep_closed_contacts(run);
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (size_t c = run->contact_count; c-- > 0;) {
            ffx_cloth_contact *contact = &run->contacts[c];
            const bool two_way = ffx_contact_is_two_way(contact);
            const ffx_vec3 own =
                two_way ? v3_add(contact->velocity, gain_of_body(contact)) : contact->velocity;
            ffx_vec3 change;
            if (relax(run, contact, run->velocity, own, 0, &change) && two_way)
                load_collider(contact, change);
        }

    for (size_t c = 0; c < run->contact_count; c++) {
        const ffx_cloth_contact *contact = &run->contacts[c];
        for (uint32_t k = 0; k < contact->count; k++) {
            ffx_vec3 *impulse = &run->impulse[contact->vertex[k]].xyz;
            *impulse = v3_add_scaled(*impulse, contact->accumulated, contact->weight[k]);
        }
        if (contact->collider && !ffx_contact_is_two_way(contact))
            load_collider(contact, contact->accumulated);
    }
}
