/* Solves contacts by projected Gauss-Seidel: each in turn updates its accumulated impulse, and
 * projects that onto the friction cone. */
#include "cloth/collision/contacts.h"

#include "core/memory.h"
#include "math/wide.h"

ffx_status ffx_cloth_run_reserve(ffx_cloth_run *run)
{
    FFX_TRY(FFX_RESERVE(run->context, run->start, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, run->motion, run->vertex_count));
    FFX_TRY(FFX_RESERVE(run->context, run->velocity, run->vertex_count));
    return FFX_RESERVE(run->context, run->impulse, run->vertex_count);
}

void ffx_cloth_run_free(ffx_cloth_run *run)
{
    void *const arrays[] = {run->members,  run->start,   run->motion,
                            run->velocity, run->impulse, run->contacts};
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

ffx_status ffx_contacts_add(ffx_cloth_run *run, const ffx_cloth_contact *contact)
{
    if (run->contact_count == run->contact_capacity) {
        const size_t capacity = 2 * run->contact_capacity + run->vertex_count;
        FFX_TRY(FFX_GROW_EXACTLY(run->context, run->contacts, capacity));
        run->contact_capacity = capacity;
    }
    ffx_cloth_contact *added = &run->contacts[run->contact_count++];
    *added = *contact;
    added->mass = mass_of(run, contact);
    return FFX_OK;
}

/* One Gauss-Seidel update of a contact. `vectors` are the vertices' motions or velocities, and
 * `own` is the obstacle's. Returns the change of the accumulated impulse. */
FFX_INLINE ffx_vec3 relax(const ffx_cloth_run *run, ffx_cloth_contact *contact, ffx_vec4 *vectors,
                          ffx_vec3 own, float separation)
{
    quad sum = {-own.x, -own.y, -own.z, 0};
    for (uint32_t k = 0; k < contact->count; k++)
        sum += quad_load(&vectors[contact->vertex[k]].xyz.x) * contact->weight[k];

    const ffx_vec3 accumulated =
        ffx_project_impulse(contact->accumulated, v3(sum[0], sum[1], sum[2]), contact->mass,
                            contact->normal, separation, contact->friction);
    const ffx_vec3 change = v3_sub(accumulated, contact->accumulated);
    contact->accumulated = accumulated;

    for (uint32_t k = 0; k < contact->count; k++) {
        float *vector = &vectors[contact->vertex[k]].xyz.x;
        const float share = contact->weight[k] * run->start[contact->vertex[k]].w;
        quad_store(vector, quad_load(vector) + (quad){change.x, change.y, change.z, 0} * share);
    }
    return change;
}

void ffx_contacts_correct_motions(ffx_cloth_run *run, int sweeps)
{
    for (int sweep = 0; sweep < sweeps; sweep++)
        for (size_t c = run->contact_count; c-- > 0;) {
            ffx_cloth_contact *contact = &run->contacts[c];
            relax(run, contact, run->motion, v3_scale(contact->velocity, run->length),
                  contact->separation);
        }
}

float ffx_contacts_deepest(const ffx_cloth_run *run)
{
    float deepest = 0;
    for (size_t c = 0; c < run->contact_count && run->contacts[c].count < 4; c++) {
        const ffx_cloth_contact *contact = &run->contacts[c];
        if (contact->mass > 0)
            deepest = max_f(v3_dot(contact->accumulated, contact->normal) / contact->mass, deepest);
    }
    return deepest;
}

/* Whether the contact moves its collider too. */
static bool two_way(const ffx_cloth_contact *contact)
{
    return contact->collider && ffx_collider_has_mass(contact->collider);
}

static ffx_vec3 rigid_velocity(const ffx_cloth_contact *contact)
{
    const ffx_posed_shape *posed = &contact->collider->posed;
    return v3_add(posed->linear, v3_cross(posed->angular, v3_sub(contact->point, posed->position)));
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

/* Drops the contacts that have no normal impulse, and readies the others for the velocity solve.
 * From here on, `velocity` on a collider with mass is only that of its deformation. */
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
        if (two_way(contact)) {
            const ffx_posed_shape *posed = &contact->collider->posed;
            contact->mass = 1 / (1 / contact->mass + inverse_mass_of_body(contact));
            contact->velocity =
                v3_sub(ffx_posed_velocity(posed, contact->point), rigid_velocity(contact));
        }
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
            if (two_way(contact)) {
                const ffx_vec3 own = v3_add(contact->velocity, rigid_velocity(contact));
                load_collider(contact, relax(run, contact, run->velocity, own, 0));
            } else {
                relax(run, contact, run->velocity, contact->velocity, 0);
            }
        }

    for (size_t c = 0; c < run->contact_count; c++) {
        const ffx_cloth_contact *contact = &run->contacts[c];
        for (uint32_t k = 0; k < contact->count; k++) {
            ffx_vec3 *impulse = &run->impulse[contact->vertex[k]].xyz;
            *impulse = v3_add_scaled(*impulse, contact->accumulated, contact->weight[k]);
        }
        if (contact->collider && !two_way(contact))
            load_collider(contact, contact->accumulated);
    }
}
