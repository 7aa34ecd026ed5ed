/* Penalty contact between a liquid's particles and a movable boundary.
 *
 * Fabric is about a hundred times lighter than the layer of particles on it, so a pressure solve
 * that took its motion as given would diverge (the added-mass instability: Causin, Gerbeau and
 * Nobile 2005). Here the particles in contact belong to both media. A substep of the liquid goes:
 *
 *     ffx_penalty_find       finds each particle's closest points on the boundary
 *     ffx_penalty_preload    gives the force there to the liquid, whose pressure then spreads it
 *     ffx_penalty_exchange   takes short contact substeps of the boundary and those particles
 *                            together; the particles get what the true force adds to the preload
 *
 * Both media get the same impulse, and the boundary has no inertia but its own. */
#ifndef FFX_CONTACT_PENALTY_H
#define FFX_CONTACT_PENALTY_H

#include "contact/boundary.h"
#include "contact/penalty_units.h"
#include "exec/dispatch.h"
#include "particles/particles.h"

/* A particle's closest point: the weights of the second and third corner of a triangle. */
typedef struct ffx_closest_point {
    uint32_t triangle; /* Or FFX_BVH_NONE. */
    float weight[2];
} ffx_closest_point;

/* The contacts as columns, in the particles' order, padded to a multiple of FFX_GROUP with contacts
 * that exert no force. Forces are per unit of a particle's mass. Zeroed, it is ready for use. */
typedef struct ffx_penalty {
    size_t count, particle_count;
    union {
        struct {
            uint32_t *particle, *vertex[3];
        };
        uint32_t *indices[4];
    };
    union {
        struct {
            float *weight[3];
            float *normal[3]; /* Towards the particle. */
            float *origin[3]; /* The particle's position at the start of the substep. */
            float *gap;       /* The distance from `origin` to the boundary, in metres. */
            /* What the solver's pressure adds to the force, and its rise per metre of approach. */
            float *load, *load_stiffness;
            float *preload, *force;
            float *mobility; /* The contact's inverse mass, over that of its particle. */
            /* The particle's velocity, what the exchange has added to it, and how far along the
             * normal the solver moves it besides. */
            float *velocity[3], *change[3], *shift;
        };
        float *columns[22];
    };

    ffx_attribute *previous_force; /* Per particle: the force in the last substep. */
    ffx_penalty_units units;
    ffx_closest_point *closest; /* Two per particle. */
    float *sums; /* Forces on the vertices, 4 floats each, per part of the contacts. */
} ffx_penalty;

ffx_penalty_units ffx_penalty_units_of(const ffx_particles *set, ffx_vec3 gravity);

/* Gives the set the attribute for `previous_force`. */
ffx_status ffx_penalty_attach(ffx_particles *set, ffx_attribute **previous_force);

/* Clears the contacts, and sets `units` and `previous_force`. It comes first in a step. */
ffx_status ffx_penalty_prepare(ffx_penalty *penalty, ffx_particles *set, ffx_vec3 gravity);

/* Lists the contacts, without loads. */
ffx_status ffx_penalty_find(ffx_context *context, ffx_penalty *penalty,
                            const ffx_boundary *boundary, const ffx_particles *set);

/* Sets `preload`. Unless `velocity` is NULL, it also accelerates the particles by that for `dt`. */
void ffx_penalty_preload(ffx_penalty *penalty, float *const *velocity, float dt);

/* The liquid's motion in one substep. */
typedef struct ffx_flow {
    double dt;
    float *const *velocity; /* At the substep's end, with the preload. The exchange corrects it. */
    const float *shifts;    /* Records of 4: each particle's move besides velocity * dt, or NULL. */
    float friction_rate;    /* The share of its slip that a particle loses in a second. */
} ffx_flow;

/* Advances the boundary by the substep, and corrects the flow: ffx_exchange_run on the CPU. */
ffx_status ffx_penalty_exchange(ffx_context *context, ffx_penalty *penalty, ffx_boundary *boundary,
                                const ffx_flow *flow);

void ffx_penalty_free(ffx_penalty *penalty);

/* Sets `closest`: up to two closest points for each particle. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_penalty_find_closest,
                          (const ffx_context *context, ffx_penalty *penalty,
                           const ffx_boundary *boundary, const ffx_particles *set));

/* Updates `force` and `change` of some whole groups of contacts, and adds their forces on the
 * vertices to `sums`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_penalty_substep,
                          (ffx_penalty * penalty, const ffx_boundary *boundary,
                           ffx_contact_substep substep, ffx_range contacts, float *sums));

#endif
