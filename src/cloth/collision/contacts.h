/* The contacts of one run of substeps, and their solver.
 *
 * The springs propose a straight motion for each vertex. Contacts correct the motions first and the
 * velocities afterwards, so pushing an overlap apart gives no speed. */
#ifndef FFX_CLOTH_COLLISION_CONTACTS_H
#define FFX_CLOTH_COLLISION_CONTACTS_H

#include "cloth/cloth.h"
#include "cloth/collision/contact_math.h"

/* Keeps a weighted sum of vertices in front of a plane. In a self-collision the weights add up to
 * 0. */
typedef struct ffx_cloth_contact {
    uint32_t count, vertex[4];
    float weight[4];
    ffx_vec3 normal;
    float separation; /* How far the sum may move against the normal, relative to the obstacle. */
    float friction;   /* Coulomb's coefficient. */

    ffx_collider *collider; /* NULL for a wall and for a self-collision. */
    ffx_vec3 point;         /* On the collider, in its pose at the end of its sweep. */
    ffx_vec3 velocity;      /* Of the collider's surface at `point`, in m/s. */

    float mass;           /* The effective mass. */
    ffx_vec3 accumulated; /* The impulse so far: kg m on motions, then N s on velocities. */
} ffx_cloth_contact;

/* A member of a group of cloths. */
typedef struct ffx_cloth_member {
    ffx_cloth *cloth;
    uint32_t first; /* Its first vertex in the run's arrays. */
    float thickness;
} ffx_cloth_member;

/* The members of a group, and their vertices in one run. Arrays hold all members' vertices in
 * turn. */
typedef struct ffx_cloth_run {
    ffx_context *context;
    ffx_cloth_member *members;
    size_t member_count, vertex_count;
    float length; /* Seconds. */

    ffx_vec4 *start; /* w is the inverse mass. */
    ffx_vec4 *motion, *velocity;
    ffx_vec4 *impulse; /* From contacts, in N s. */

    ffx_cloth_contact *contacts; /* Those with obstacles come first. */
    size_t contact_count, contact_capacity;
} ffx_cloth_run;

/* The contact's weighted sum of `vectors`. */
static inline ffx_vec3 ffx_contact_blend(const ffx_cloth_contact *contact, const ffx_vec4 *vectors)
{
    ffx_vec3 sum = v3_all(0);
    for (uint32_t k = 0; k < contact->count; k++)
        sum = v3_add_scaled(sum, vectors[contact->vertex[k]].xyz, contact->weight[k]);
    return sum;
}

/* Allocates the per-vertex arrays. */
ffx_status ffx_cloth_run_reserve(ffx_cloth_run *run);
void ffx_cloth_run_free(ffx_cloth_run *run);

ffx_status ffx_contacts_add(ffx_cloth_run *run, const ffx_cloth_contact *contact);

/* Corrects the motions. It continues from its last call, with the contacts added since. Contacts
 * are visited backwards, so those with obstacles come last and are satisfied best. */
void ffx_contacts_correct_motions(ffx_cloth_run *run, int sweeps);

/* The furthest that the last corrections moved anything out of a wall or collider, in metres. */
float ffx_contacts_deepest(const ffx_cloth_run *run);

/* Called once, after the motions are final. Stops the approach at contacts that closed, and applies
 * the opposite impulses to the colliders. */
void ffx_contacts_correct_velocities(ffx_cloth_run *run, int sweeps);

#endif
