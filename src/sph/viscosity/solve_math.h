/* The step length and the stopping rule of the viscosity solve. The device compiles this too. */
#ifndef FFX_SPH_VISCOSITY_SOLVE_MATH_H
#define FFX_SPH_VISCOSITY_SOLVE_MATH_H

#include "sph/model_math.h"

/* The force that a solve may leave unbalanced: a share of the viscous force, or a share of gravity
 * if that allows more. */
#define RELATIVE_TOLERANCE 0.05f
#define ABSOLUTE_TOLERANCE 1e-3f

/* How far a solve has come. It starts zeroed. */
typedef struct ffx_viscous_progress {
    uint32_t iterations; /* Completed, including the warm start. */
    uint32_t stopped, converged;
} ffx_viscous_progress;

/* The exact line search of conjugate gradients. */
static inline float best_step_length(float descent, float curvature)
{
    return curvature > 0 ? descent / curvature : 0;
}

/* `residual2` and `change2` are sums of squares over `count` particles. */
static inline bool viscosity_has_converged(const ffx_sph_model *model, float dt, size_t count,
                                           float residual2, float change2)
{
    const float least =
        ABSOLUTE_TOLERANCE * model->ripple_speed * model->ripple_speed / model->spacing * dt;
    return residual2 <=
           max_f(RELATIVE_TOLERANCE * RELATIVE_TOLERANCE * change2, least * least * (float)count);
}

/* Whether to stop before this iteration. The warm start always runs, and does not count towards
 * max_iterations. */
static inline bool viscosity_should_stop(const ffx_sph_model *model, uint32_t iteration,
                                         bool converged)
{
    return iteration > 0 && (converged || iteration > (uint32_t)model->config.max_iterations);
}

#endif
