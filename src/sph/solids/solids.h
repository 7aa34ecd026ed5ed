/* Walls and colliders, on the CPU. Each acts on a particle as a plane mirror would: it adds
 * density, returns the particle's own pressure, and drags it by friction.
 * docs/methods/sph-boundaries.md has the model. */
#ifndef FFX_SPH_SOLIDS_SOLIDS_H
#define FFX_SPH_SOLIDS_SOLIDS_H

#include "bodies/accumulator.h"
#include "sph/liquid.h"
#include "sph/solids/contact.h"

enum {
    FFX_SPH_REACTION_SLOTS = 32 /* A loop that pushes colliders has at most so many blocks. */
};

/* Zeroed, it is ready for use. */
typedef struct ffx_sph_solids {
    ffx_colliders colliders;
    /* Per collider: the mass of the liquid that touches it over its own, or 0 if it has no mass. */
    float *mass_ratio;

    /* The remaining fields are for the CPU. */
    ffx_sph_contact_list *contact_lists; /* Of the particles near solids, in their order. */
    size_t contact_list_count;
    uint32_t sides; /* The sides_of all the lists together. */
    /* Per particle, if there are colliders: it is at least this far from all of them. */
    float *free_distance;
    ffx_impulse_accumulator reactions;           /* Empty between loops. */
    float longest_shift[FFX_SPH_REACTION_SLOTS]; /* Scratch of ffx_sph_confine. */
} ffx_sph_solids;

void ffx_sph_solids_free(ffx_sph_solids *solids);

/* Reserves for a step, and moves particles that begin it in a collider or a wall out of that. */
ffx_status ffx_sph_solids_begin_step(ffx_sph_job *job);

/* Takes in an emitted particle that was put just behind `nozzle`, and keeps it on the nozzle's
 * side. */
void ffx_sph_solids_admit(const ffx_sph_job *job, size_t particle, ffx_vec3 nozzle);

/* Follows a reordering of the particles. It overwrites solid_density. */
void ffx_sph_solids_reorder(const ffx_sph_job *job, const uint32_t *order);

/* The CPU's passes. ffx_sph_passes and ffx_dfsph_passes say what each does. */
ffx_status ffx_sph_find_solid_contacts(ffx_sph_job *job);
ffx_status ffx_sph_apply_wall_friction(ffx_sph_job *job);
ffx_status ffx_sph_apply_pressure_reaction(ffx_sph_job *job);
ffx_status ffx_sph_move_colliders(ffx_sph_job *job);
void ffx_sph_confine(ffx_sph_job *job, bool after_ccd);

/* Lists the contacts within `reach` metres of a point, without their slopes. */
void ffx_sph_find_solids_near(const ffx_sph_job *job, ffx_vec3 point, float reach,
                              ffx_sph_contact_list *list);

/* The velocity of a contact's solid at `point`. */
ffx_vec3 ffx_sph_contact_velocity(const ffx_sph_solids *solids, const ffx_sph_contact *contact,
                                  ffx_vec3 point);

/* A contact's drag in the implicit solve: the rate at which laminar friction takes the particle's
 * slip, times the substep. It may exceed 1. */
float ffx_sph_contact_drag(const ffx_sph_job *job, const ffx_sph_contact *contact);

/* Calls `body` on blocks of [0, count), and then gives the colliders what it passed to
 * ffx_sph_add_reaction. The bits do not depend on the threads. */
void ffx_sph_for_reactions(const ffx_sph_job *job, size_t count,
                           void (*body)(const ffx_sph_job *job, ffx_range range, size_t slot));

/* Adds the reaction to a `change` in the velocity of a particle at `point`. Walls take none. */
void ffx_sph_add_reaction(const ffx_sph_job *job, size_t slot, uint32_t collider, ffx_vec3 point,
                          ffx_vec3 change);

#endif
