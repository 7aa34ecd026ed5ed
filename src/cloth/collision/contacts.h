/* The contacts of one run of substeps, and the solver that corrects what the substeps leave undone.
 *
 * Each vertex is taken to move in a straight line. The solver corrects the motions first and the
 * velocities afterwards, so pushing an overlap apart gives no speed. */
#ifndef FFX_CLOTH_COLLISION_CONTACTS_H
#define FFX_CLOTH_COLLISION_CONTACTS_H

#include "cloth/collision/contact_math.h"
#include "cloth/dynamics/run.h"

/* Keeps a weighted sum of vertices in front of a plane. In a self-collision the weights add up to
 * 0. */
typedef struct ffx_cloth_contact {
    uint32_t kind; /* An ffx_contact_kind. */
    uint32_t count, vertex[4];
    float weight[4];
    ffx_vec3 normal;
    float separation; /* How far the sum may move against the normal, relative to the obstacle. */
    float friction;   /* Coulomb's coefficient. */

    ffx_collider *collider; /* NULL for a wall and for a self-collision. */
    ffx_vec3 point;         /* On the collider at the end of its sweep, or an anchor's goal. */
    ffx_vec3 velocity;      /* Of the obstacle at `point`, in m/s. */

    bool yields; /* As in ffx_found_contact. */

    float mass;           /* The effective mass. */
    ffx_vec3 accumulated; /* The impulse so far: kg m on motions, then N s on velocities. */
} ffx_cloth_contact;

/* A member of a group of cloths. */
typedef struct ffx_cloth_member {
    ffx_cloth *cloth;
    uint32_t first; /* Its first vertex in the run's arrays. */
    float thickness;

    /* In this run. */
    bool touches_others;                /* Those members that do take their substeps together. */
    bool has_strayed, body_has_strayed; /* One of its vertices has; one of its own bodies has. */
    ffx_substep_plan plan;
} ffx_cloth_member;

/* The members of a group, and their vertices in one run. Arrays hold all members' vertices in
 * turn. */
typedef struct ffx_cloth_run {
    ffx_context *context;
    ffx_cloth_member *members;
    size_t member_count, vertex_count;
    float thickness;     /* The least of the members'. */
    float length, step;  /* Seconds: of the run, and of the caller's step. */
    bool is_taut;        /* One of the members is. */
    float step_fraction; /* That has passed at the run's end. */

    ffx_vec4 *start;  /* w is the inverse mass. */
    ffx_vec4 *motion; /* Predicted before the substeps, and real after them. */
    ffx_vec4 *velocity;
    uint32_t *flags;     /* FFX_VERTEX_ bits. */
    uint32_t *member_of; /* An index into `members`. */
    ffx_vec4 *impulse;   /* From contacts, in N s. */

    ffx_cloth_contact *contacts; /* Those with obstacles come first. */
    size_t contact_count, obstacle_count, contact_capacity;
    bool corrected; /* The solver has changed a motion. */
} ffx_cloth_run;

/* The contact's weighted sum of `vectors`. */
static inline ffx_vec3 ffx_contact_blend(const ffx_cloth_contact *contact, const ffx_vec4 *vectors)
{
    ffx_vec3 sum = v3_all(0);
    for (uint32_t k = 0; k < contact->count; k++)
        sum = v3_add_scaled(sum, vectors[contact->vertex[k]].xyz, contact->weight[k]);
    return sum;
}

/* Whether the contact moves its collider too. */
static inline bool ffx_contact_is_two_way(const ffx_cloth_contact *contact)
{
    return contact->collider && ffx_collider_has_mass(contact->collider);
}

/* A body with mass is no trap: it gives way itself. */
static inline bool ffx_cloth_may_be_caught(const ffx_cloth *cloth)
{
    return cloth->strain_limit > 0 && cloth->colliders.body_count == 0 &&
           cloth->overstrain > cloth->strain_limit;
}

/* Allocates the per-vertex arrays. */
ffx_status ffx_cloth_run_reserve(ffx_cloth_run *run);
void ffx_cloth_run_free(ffx_cloth_run *run);

ffx_status ffx_contacts_add(ffx_cloth_run *run, const ffx_cloth_contact *contact);
/* Adds contacts whose vertices are counted within `member`, before all those between layers.
 * `collider` may be NULL. */
ffx_status ffx_contacts_add_found(ffx_cloth_run *run, const ffx_cloth_member *member,
                                  const ffx_found_contact *found, size_t count,
                                  ffx_collider *collider);

/* Lets pinched vertices through the obstacles of the contacts from `first` on. */
void ffx_contacts_let_through(ffx_cloth_run *run, size_t first);
/* Readies the held contacts for the solver, once the motions are real. */
void ffx_contacts_loosen(ffx_cloth_run *run);

/* Corrects the motions. It continues from its last call, with the contacts added since. Contacts
 * are visited backwards, so those with obstacles come last and are satisfied best. */
void ffx_contacts_correct_motions(ffx_cloth_run *run, int sweeps);

/* Called once, after the motions are final. Stops the approach at contacts that closed, and applies
 * the opposite impulses to the colliders. */
void ffx_contacts_correct_velocities(ffx_cloth_run *run, int sweeps);

#endif
