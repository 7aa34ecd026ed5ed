/* Divergence-free SPH: Bender and Koschier 2015, "Divergence-Free Smoothed Particle Hydrodynamics".
 *
 * The divergence solve stops the velocities from compressing the liquid, and the density solve
 * removes the compression that remains. Unlike the paper's, the density solve shifts particles
 * without changing their velocities. So it adds no energy, and the divergence solve carries all of
 * the true pressure, which can be warm-started in full from the last substep's.
 *
 * The unknown of both solves is an impulse per particle: pressure times seconds, over the rest
 * density. It stands for the paper's kappa. The "warm pressure" is the last substep's. The rate of
 * compression, D rho / D t, is `bias` plus the SPH divergence of the velocities.
 * docs/methods/sph.md has the equations. */
#ifndef FFX_SPH_PRESSURE_DFSPH_H
#define FFX_SPH_PRESSURE_DFSPH_H

#include "bodies/colliders.h"
#include "sph/liquid.h"
#include "sph/pressure/convergence_math.h"

/* A contact between a particle and a collider with mass. */
typedef struct ffx_dfsph_row {
    uint32_t particle, collider;
    ffx_spatial jacobian; /* See jacobian_row. */
    float impulse;        /* The particle's impulse, as far as the body has responded to it. */
} ffx_dfsph_row;

/* Zeroed, it is ready for use. */
typedef struct ffx_dfsph {
    float deep_pressure;   /* m^2/s^2: the typical pressure in the deepest liquid. */
    float max_pressure;    /* m^2/s^2: the cap, at which trapped liquid is compressed. */
    float mean_speed;      /* m/s: the root mean square. */
    ffx_dfsph_rules rules; /* The settings of the solve in progress. */
    ffx_dfsph_progress progress;
    uint32_t last_iterations[2]; /* The last count of each solve, indexed by rules.of_density. */

    /* The remaining fields are for the CPU. The impulses are the scalars of the liquid's
     * `positions`. */
    int16_t *slopes; /* Per entry of the neighbour lists: the kernel's slope over q. */
    size_t slope_rows;
    /* Per particle: the part of `rate` that does not depend on the particles' velocities. */
    float *bias;
    float *alpha; /* The paper's factor: a safe step of the impulse per unit of the rate, or 0. */
    float *previous_impulse; /* The impulse before the last iteration, for Chebyshev momentum. */
    float *own_slope[3]; /* Minus the density's gradient by the particle's own position, in 1/m. */
    float *unfelt[3];    /* See solved_velocity. */
    /* The next four borrow the liquid's solid_slope, two of next_position, and solid_density. */
    float *ordering[3];    /* See ordering_shift. */
    float *warm_pressure;  /* The last substep's pressure, smoothed. */
    float *pressure_scale; /* See pressure_scale_of. */
    float *rate; /* The rate of compression, or in the density solve the compression itself. */
    double warm_stiffness; /* See ffx_dfsph_residual. */
    ffx_dfsph_residual residual;

    ffx_dfsph_row *rows;
    size_t row_count;
    ffx_spatial *loads;     /* Per collider: the impulse that an iteration adds. */
    ffx_spatial *responses; /* Per collider: the change of velocity from that impulse. */
} ffx_dfsph;

/* The passes of DFSPH. The passes within a solve read ffx_dfsph's `rules`, and do nothing once the
 * solve has stopped. */
typedef struct ffx_dfsph_passes {
    /* Sets the density and alpha, and next_velocity from gravity, explicit viscosity and the warm
     * pressure. */
    ffx_status (*predict)(ffx_sph_job *job);
    /* Adds the colliders' motion to the bias, and zeroes the impulses. */
    ffx_status (*begin_divergence)(ffx_sph_job *job);
    /* Has the colliders take up the momentum that solved_velocity adds, with push_colliders. It
     * follows load_wetted_areas. */
    void (*cancel_unfelt)(const ffx_sph_job *job);
    /* Gives the colliders the reaction to the impulses. */
    ffx_status (*push_colliders)(ffx_sph_job *job);
    /* Keeps the divergence solve's velocities, and zeroes the impulses. The residual
     * becomes the compression that those velocities would leave. */
    void (*begin_density)(ffx_sph_job *job);

    /* One projected Jacobi step of the impulses against the rate, with Chebyshev momentum. */
    void (*update_impulses)(ffx_sph_job *job);
    /* Sets the velocities from the impulses, or in the density solve the shifts. In the divergence
     * solve, this pass or compute_divergence also sets previous_pressure. */
    void (*apply_pressure_gradient)(ffx_sph_job *job);
    /* Updates the bias for the velocities that the impulses give to colliders with mass. */
    void (*move_bodies)(ffx_sph_job *job);
    /* Sets each particle's rate of compression, and the residual. */
    void (*compute_divergence)(ffx_sph_job *job);
    /* Applies next_progress to that residual. */
    void (*test_convergence)(ffx_sph_job *job, bool initial);
    /* Waits for a device, and copies its progress to ffx_dfsph. NULL on the CPU. */
    ffx_status (*fetch_progress)(ffx_sph_job *job);
} ffx_dfsph_passes;

/* Estimates the pressure before a substep's length is chosen, and sets what follows from it in the
 * model. `driving_speed` is that of the fastest solid or jet. */
void ffx_dfsph_begin_substep(const ffx_sph_job *job, float driving_speed);

/* Runs the divergence solve and the density solve. They correct next_velocity and the pressure, and
 * leave each particle's shift in the vectors of `velocities`. */
ffx_status ffx_dfsph_solve_pressure(ffx_sph_job *job);

/* The CPU's passes, and their loops over the particles. */

extern const ffx_dfsph_passes ffx_dfsph_cpu_passes;
void ffx_dfsph_free(ffx_dfsph *dfsph);

FFX_DECLARE_SIMD_FUNCTION(void, ffx_dfsph_predict, (const ffx_sph_job *job));
FFX_DECLARE_SIMD_FUNCTION(void, ffx_dfsph_begin_divergence, (const ffx_sph_job *job));
FFX_DECLARE_SIMD_FUNCTION(void, ffx_dfsph_sum_unfelt, (const ffx_sph_job *job));
FFX_DECLARE_SIMD_FUNCTION(void, ffx_dfsph_begin_density, (const ffx_sph_job *job));
FFX_DECLARE_SIMD_FUNCTION(void, ffx_dfsph_update_impulses, (const ffx_sph_job *job));
FFX_DECLARE_SIMD_FUNCTION(void, ffx_dfsph_apply_pressure_gradient, (const ffx_sph_job *job));
FFX_DECLARE_SIMD_FUNCTION(void, ffx_dfsph_compute_divergence, (const ffx_sph_job *job));

#endif
