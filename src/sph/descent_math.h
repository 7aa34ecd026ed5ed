/* How far the viscosity solve goes, and when it stops. The device compiles this too. */
#ifndef FFX_SPH_DESCENT_MATH_H
#define FFX_SPH_DESCENT_MATH_H

#include "sph/numbers.h"

/* The force that a solve may leave unbalanced: a share of the viscous force, or else of gravity. */
#define UNBALANCED_SHARE 0.05f
#define NEGLIGIBLE_SHARE 1e-3f

/* As far along the direction as does most good. */
static inline float best_stride(float descent, float curvature)
{
    return curvature > 0 ? descent / curvature : 0;
}

/* The squares are sums over `count` particles. */
static inline bool is_balanced(const ffx_sph_model *model, float dt, size_t count, float residual2,
                               float change2)
{
    const float least =
        NEGLIGIBLE_SHARE * model->ripple_speed * model->ripple_speed / model->spacing * dt;
    return residual2 <=
           max_f(UNBALANCED_SHARE * UNBALANCED_SHARE * change2, least * least * (float)count);
}

#endif
