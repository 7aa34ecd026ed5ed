/* Contact between a liquid's particles and a movable boundary.
 *
 * Fabric is about a hundred times lighter than the layer of particles on it, so a pressure solve
 * that took its motion as given would diverge (Causin, Gerbeau and Nobile 2005). Here the particles
 * that touch it belong to both media. A substep of the liquid goes:
 *
 *     ffx_touch_find       each particle's nearest points on the boundary
 *     ffx_touch_preload    the force there goes to the liquid, whose pressure then spreads it
 *     ffx_touch_exchange   the boundary and those particles take short substeps together, and the
 *                          particles get what the true force adds to the preload
 *
 * Both media get the same impulse, and the boundary has no inertia but its own. */
#ifndef FFX_PARTICLES_TOUCH_H
#define FFX_PARTICLES_TOUCH_H

#include "core/dispatch.h"
#include "particles/boundary.h"
#include "particles/particles.h"
#include "particles/touch_units.h"

/* A particle's nearest point: the weights of the second and third corner of a triangle. */
typedef struct ffx_foot {
    uint32_t triangle; /* Or FFX_BVH_NONE. */
    float weight[2];
} ffx_foot;

/* Columns of contacts, in the particles' order, and padded to whole groups with harmless ones.
 * Forces are per unit of a particle's mass. Zeroed, it is ready for use. */
typedef struct ffx_touch {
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
            float *origin[3]; /* The particle at the start of the substep, */
            float *gap;       /* and its distance then. */
            /* What the solver's pressure adds to the force, and its rise per metre of approach. */
            float *load, *load_stiffness;
            float *preload, *force;
            float *mobility; /* Of the contact, over that of its particle. */
            /* The particle's velocity, what the exchange has added to it, and how far along the
             * normal the solver moves it besides. */
            float *velocity[3], *change[3], *shift;
        };
        float *columns[22];
    };

    ffx_attribute *memory; /* Per particle: the force in the last substep. */
    ffx_touch_units units;
    ffx_foot *feet; /* Two a particle. */
    float *sums;    /* Records of 4, by part and then by vertex. */
} ffx_touch;

ffx_touch_units ffx_touch_units_of(const ffx_particles *set, ffx_vec3 gravity);

/* Gives the set the attribute for `memory`. */
ffx_status ffx_touch_attach(ffx_particles *set, ffx_attribute **memory);

/* Comes first in a step. */
ffx_status ffx_touch_prepare(ffx_touch *touch, ffx_particles *set, ffx_vec3 gravity);

/* Lists the contacts, without loads. */
ffx_status ffx_touch_find(ffx_context *context, ffx_touch *touch, const ffx_boundary *boundary,
                          const ffx_particles *set);

/* Sets `preload`, and unless `velocity` is NULL, lets it act on that for `dt`. */
void ffx_touch_preload(ffx_touch *touch, float *const *velocity, float dt);

/* The liquid's motion in one substep. */
typedef struct ffx_flow {
    double dt;
    float *const *velocity; /* At the end, with the preload. It is corrected. */
    const float *shifts;    /* Records of 4: each particle's further move. May be NULL. */
    float grip;             /* The share of its slip that a particle loses in a second. */
} ffx_flow;

/* Of the contacts' squared frequencies, in 1/s^2. Both are 0 if there is no contact. */
typedef struct ffx_touch_rates {
    double highest, root_mean_square;
} ffx_touch_rates;

/* Into how many short substeps `dt` is cut. */
ffx_status ffx_touch_count_substeps(const ffx_boundary *boundary, ffx_touch_rates rates, double dt,
                                    uint32_t *count);

/* Advances the boundary by the substep. */
ffx_status ffx_touch_exchange(ffx_context *context, ffx_touch *touch, ffx_boundary *boundary,
                              const ffx_flow *flow);

void ffx_touch_free(ffx_touch *touch);

/* Sets `feet`. */
FFX_DECLARE_KERNEL(void, ffx_touch_find_feet,
                   (const ffx_context *context, ffx_touch *touch, const ffx_boundary *boundary,
                    const ffx_particles *set));

/* Updates `force` and `change` of some whole groups of contacts, and adds their forces on the
 * vertices to `sums`. */
FFX_DECLARE_KERNEL(void, ffx_touch_press,
                   (ffx_touch * touch, const ffx_boundary *boundary, ffx_contact_substep substep,
                    ffx_range contacts, float *sums));

#endif
