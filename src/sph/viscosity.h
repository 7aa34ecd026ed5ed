/* Viscosity that is too high for the pair forces to apply in one substep: Weiler, Koschier, Brand
 * and Bender 2018, "A Physically Consistent Implicit Viscosity Solver for SPH Fluids".
 *
 * Backward Euler, by conjugate gradients. Unlike the paper's they have no preconditioner: each
 * direction is then a sum of pair forces, so a solve that is cut short still keeps momentum.
 *
 * Pressure is never negative, so stretched liquid would grow porous and tear where it should grow
 * thin. A suction between the particles therefore resists swelling. */
#ifndef FFX_SPH_VISCOSITY_H
#define FFX_SPH_VISCOSITY_H

#include "sph/screws.h"
#include "sph/solids.h"

/* A contact through which friction moves a collider with mass. */
typedef struct ffx_sph_hold {
    uint32_t particle, collider;
    float grip;
    ffx_vec3 arm;  /* From the body's pivot. */
    ffx_vec3 slip; /* Of the particle, before the solve. */
} ffx_sph_hold;

/* Zeroed, it is ready for use. The unknown is the change of next_velocity, and the direction of
 * search lies in `motions`. */
typedef struct ffx_sph_viscosity {
    /* The next solve starts from it. A fourth column holds the suction, over the dynamic viscosity.
     */
    ffx_attribute *change;
    float *residual[3], *product[3];
    float *grip; /* The sum over a particle's contacts, for the substep. */
    ffx_sph_hold *holds;
    size_t hold_count;
    ffx_sph_dragged *bodies; /* Per collider. */
} ffx_sph_viscosity;

/* Finds or makes `change`. */
ffx_status ffx_sph_viscosity_attach(ffx_particles *set, ffx_attribute **change);

/* The model's explicit_viscosity for a substep: all of it, or 0. */
float ffx_sph_explicit_viscosity(const ffx_sph_model *model, float dt);

/* Diffuses next_velocity, with the solids' friction. It overwrites `motions`. */
ffx_status ffx_sph_viscosity_solve(ffx_context *context, const ffx_sph_model *model,
                                   ffx_sph_viscosity *viscosity, ffx_sph_liquid *liquid,
                                   ffx_sph_solids *solids, float dt, ffx_sph_stats *stats);

void ffx_sph_viscosity_free(ffx_sph_viscosity *viscosity);

/* All that the passes work on. */
typedef struct ffx_viscous_task {
    const ffx_context *context;
    const ffx_sph_model *model;
    ffx_sph_viscosity *viscosity;
    ffx_sph_liquid *liquid;
    float dt;
} ffx_viscous_task;

/* Sums over the particles. */
typedef struct ffx_viscous_sums {
    double curvature, descent; /* The direction times its product, and times the residual. */
    double residual2, change2;
} ffx_viscous_sums;

/* Adds the pair forces to the residual. Makes the last change the direction, and clears it. */
FFX_DECLARE_KERNEL(void, ffx_viscous_begin, (const ffx_viscous_task *task));

/* Sets `product` to the matrix, with all colliders held still, times the direction. */
FFX_DECLARE_KERNEL(ffx_viscous_sums, ffx_viscous_multiply, (const ffx_viscous_task *task));

/* Goes `stride` along the direction. */
FFX_DECLARE_KERNEL(ffx_viscous_sums, ffx_viscous_advance,
                   (const ffx_viscous_task *task, float stride));

/* Sets the direction to the residual plus `share` of itself. */
FFX_DECLARE_KERNEL(void, ffx_viscous_turn, (const ffx_viscous_task *task, float share));

/* One step of Uzawa's method, towards the suction under which next_velocity would not swell. */
FFX_DECLARE_KERNEL(void, ffx_viscous_adjust_suction, (const ffx_viscous_task *task));

#endif
