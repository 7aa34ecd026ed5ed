/* The formula for one hinge. Its energy is stiffness * (|kink| - rest_kink)^2 / 2. The device
 * compiles this too. */
#ifndef FFX_CLOTH_BEND_MATH_H
#define FFX_CLOTH_BEND_MATH_H

#include "math/vec.h"

/* Two triangles that share an edge. Its kink is the weighted sum of their four vertices: the gap
 * between that edge and the line through the other two. The weights add up to 0. */
typedef struct ffx_hinge {
    uint32_t place[4];
    float weight[4];
    float rest_kink; /* m */
    float share;     /* Its stiffness over bend_stiffness, in 1/m^2. */
} ffx_hinge;

/* In N/m: each vertex feels minus its weight times this times the kink. */
static inline float ffx_hinge_pull(GLOBAL const ffx_hinge *hinge, ffx_vec3 kink,
                                   float bend_stiffness)
{
    const float stiffness = bend_stiffness * hinge->share;
    return hinge->rest_kink > 0 ? stiffness * (1 - hinge->rest_kink / (v3_length(kink) + 1e-12f))
                                : stiffness;
}

#endif
