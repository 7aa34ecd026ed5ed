/* When DFSPH's two solves stop. The CPU applies this rule after each iteration, and a device
 * applies it in a kernel, so that the host need not wait. The device compiles this too. */
#ifndef FFX_SPH_PRESSURE_CONVERGENCE_MATH_H
#define FFX_SPH_PRESSURE_CONVERGENCE_MATH_H

#include "math/vec.h"

enum {
    /* The Chebyshev iteration restarts after this many steps. A polynomial cuts the error in
     * proportion to its degree, and restarts make that geometric. */
    FFX_DFSPH_MAX_DEGREE = 32,
    FFX_DFSPH_FIRST_ITERATIONS = 5
};

/* The density solve takes this share of the line search's step if that draws loose liquid together.
 * The step presses only the lowest layer, from which the compression must first spread. */
#define SETTLING_SHARE 0.5f

/* The settings of one solve. Errors are mean compressions, as shares of the rest density. */
typedef struct ffx_dfsph_rules {
    uint32_t of_density;  /* This is the density solve, and not the divergence solve. */
    uint32_t with_bodies; /* Colliders with mass respond within the solve. */
    uint32_t min_iterations, max_iterations;
    float aim;            /* The removable error at which the solve stops. */
    float first_aim;      /* Takes its place for FFX_DFSPH_FIRST_ITERATIONS. */
    float max_impulse;    /* Per particle. In the divergence solve it includes the warm start. */
    float max_warm_scale; /* The density solve's cap on ffx_dfsph_progress.warm_scale. */
} ffx_dfsph_rules;

/* What one evaluation of the divergence finds. */
typedef struct ffx_dfsph_residual {
    float error;
    float removable;      /* The error without that of particles which are at max_impulse. */
    float along_warm;     /* The dot product of the rates of compression with the warm pressure. */
    float warm_stiffness; /* How much along_warm falls per unit of warm_scale. */
    /* The error at colliders with mass is too high. The mean over a large pool would hide it. */
    bool compressed_at_bodies;
} ffx_dfsph_residual;

/* How far a solve has come. It starts zeroed. */
typedef struct ffx_dfsph_progress {
    uint32_t iterations; /* Completed. */
    uint32_t stopped;
    float warm_scale;       /* The multiple of the warm pressure that the next iteration adds. */
    float error, removable; /* Copied from the last ffx_dfsph_residual. */
} ffx_dfsph_progress;

/* An exact line search along the warm pressure: returns the multiple of it to add. That removes the
 * smoothest error, a whole pool's bounce, which Jacobi steps would remove one layer at a time. */
static inline float best_warm_scale(ffx_dfsph_residual residual)
{
    return residual.warm_stiffness > 0 ? residual.along_warm / residual.warm_stiffness : 0;
}

/* The progress after a residual, which is the `initial` one or follows an iteration. */
static inline ffx_dfsph_progress next_progress(ffx_dfsph_rules rules, ffx_dfsph_progress progress,
                                               ffx_dfsph_residual residual, bool initial)
{
    progress.error = residual.error;
    progress.removable = residual.removable;
    const float aim =
        progress.iterations < FFX_DFSPH_FIRST_ITERATIONS ? rules.first_aim : rules.aim;
    const bool converged = !(progress.removable > aim) && !residual.compressed_at_bodies;
    if (initial) {
        const float scale = best_warm_scale(residual);
        const float most = rules.max_warm_scale,
                    gentle = scale < 0 ? SETTLING_SHARE * scale : scale;
        progress.warm_scale = rules.of_density ? clamp_f(gentle, -most, most) : scale;
        return progress;
    }
    progress.warm_scale = 0;
    progress.iterations++;
    progress.stopped = progress.iterations >= rules.max_iterations ||
                       (converged && progress.iterations >= rules.min_iterations);
    return progress;
}

#endif
