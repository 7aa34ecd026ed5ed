/* Mean rates over a step, such as a force from an impulse. */
#ifndef FFX_MATH_RATE_H
#define FFX_MATH_RATE_H

#include "math/vec.h"

/* amount / seconds, kept finite however short the time. */
static inline ffx_vec3 ffx_rate_of(const double amount[3], double seconds)
{
    float rate[3];
    for (int axis = 0; axis < 3; axis++)
        rate[axis] = (float)fmax(-1e18, fmin(amount[axis] / seconds, 1e18));
    return v3(rate[0], rate[1], rate[2]);
}

#endif
