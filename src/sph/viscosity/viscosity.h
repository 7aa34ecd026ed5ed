/* Viscosity that is too high for the pair forces to apply in one substep: Weiler, Koschier, Brand
 * and Bender 2018, "A Physically Consistent Implicit Viscosity Solver for SPH Fluids".
 *
 * It solves backward Euler by conjugate gradients. The unknown is the change of next_velocity.
 * Unlike the paper's solve this one has no preconditioner: each direction is then a sum of pair
 * forces, so a solve that is cut short still keeps momentum.
 *
 * Pressure is never negative, so stretched liquid would grow porous and tear where it should grow
 * thin. A suction between the particles therefore resists expansion. */
#ifndef FFX_SPH_VISCOSITY_VISCOSITY_H
#define FFX_SPH_VISCOSITY_VISCOSITY_H

#include "sph/liquid.h"
#include "sph/viscosity/rigid.h"
#include "sph/viscosity/solve_math.h"

/* A contact through which friction moves a collider with mass. */
typedef struct ffx_friction_contact {
    uint32_t particle, collider;
    float drag;    /* See ffx_sph_contact_drag. */
    ffx_vec3 arm;  /* From the body's pivot. */
    ffx_vec3 slip; /* The particle's velocity less the body's, before the solve. */
} ffx_friction_contact;

/* The dot products of conjugate gradients. */
typedef struct ffx_viscous_sums {
    double curvature, descent; /* d . A d and d . r, for the direction d and the residual r. */
    double residual2, change2;
} ffx_viscous_sums;

/* Zeroed, it is ready for use. */
typedef struct ffx_sph_viscosity {
    /* The last solve's result, which warm-starts the next. A fourth column holds the suction, over
     * the dynamic viscosity. */
    ffx_attribute *change;
    ffx_viscous_progress progress;
    uint32_t last_iterations;
    ffx_viscous_body *bodies; /* One for each collider. */

    /* The remaining fields are for the CPU. The search direction lies in the liquid's
     * `velocities`. */
    float *residual[3], *product[3];
    float *drag; /* Per particle: the sum of its contacts' drags and its nozzle's. */
    ffx_viscous_sums sums;
    double previous_residual2;
    ffx_friction_contact *contacts;
    size_t contact_count;
} ffx_sph_viscosity;

/* The passes of the solve. Iteration 0 goes along the last substep's change. Iterations after the
 * stop change nothing. */
typedef struct ffx_viscosity_passes {
    /* Sets the residual from the pair forces and all friction, and the direction. */
    ffx_status (*begin)(ffx_sph_job *job);
    /* Stops the solve if viscosity_should_stop. Otherwise it updates the search direction, and
     * multiplies that by the matrix. */
    void (*multiply)(ffx_sph_job *job, uint32_t iteration);
    /* Steps along the direction, updates the residual, and counts the iteration. */
    void (*advance)(ffx_sph_job *job, uint32_t iteration);
    /* Waits for a device, and copies its progress to ffx_sph_viscosity. NULL on the CPU. */
    ffx_status (*fetch_progress)(ffx_sph_job *job);
    /* The warm start may add net momentum, which the iterations are slowest to remove. This pass
     * adds to the change the rigid motion that takes up the residual's momentum. No pair resists a
     * rigid motion. */
    void (*restore_momentum)(ffx_sph_job *job);
    /* Gives the colliders the reaction to the friction that the solve found. */
    ffx_status (*push_colliders)(ffx_sph_job *job);
    /* Adds the change to next_velocity. */
    void (*apply_change)(ffx_sph_job *job);
    /* One step of Uzawa's method, towards the suction that stops next_velocity expanding. */
    void (*update_suction)(ffx_sph_job *job);
} ffx_viscosity_passes;

/* The model's explicit_viscosity for a substep: all of the viscosity if that is stable, or else
 * 0. */
float ffx_sph_explicit_viscosity(const ffx_sph_model *model, float dt);

/* Diffuses next_velocity, with the solids' friction. It overwrites `velocities`. */
ffx_status ffx_sph_solve_viscosity(ffx_sph_job *job);

/* The CPU's passes, and their loops over the particles. */

extern const ffx_viscosity_passes ffx_viscosity_cpu_passes;
void ffx_sph_viscosity_free(ffx_sph_viscosity *viscosity);

/* Adds the pair forces to the residual. Makes the last change the direction, and clears it. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_viscous_begin, (const ffx_sph_job *job));

/* Sets the direction to the residual plus `beta` times itself. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_viscous_update_direction, (const ffx_sph_job *job, float beta));

/* Sets `product`, with all colliders held still, and the sums `curvature` and `descent`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_viscous_multiply, (const ffx_sph_job *job));

/* Steps along the direction by descent / curvature, and sets the sums `residual2` and `change2`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_viscous_advance, (const ffx_sph_job *job));

FFX_DECLARE_SIMD_FUNCTION(void, ffx_viscous_update_suction, (const ffx_sph_job *job));

#endif
