/* The formula for one hinge. Its energy is stiffness * (|deflection| - rest_deflection)^2 / 2. The
 * device compiles this too. */
#ifndef FFX_CLOTH_BENDING_BENDING_MATH_H
#define FFX_CLOTH_BENDING_BENDING_MATH_H

#include "math/vec.h"

/* Two triangles that share an edge. Its deflection is the weighted sum of their four vertices: the
 * gap between that edge and the line through the other two. The weights add up to 0. */
typedef struct ffx_hinge {
    uint32_t index[4];
    float weight[4];
    float rest_deflection; /* m */
    float scale;           /* Its stiffness over bend_stiffness, in 1/m^2. */
} ffx_hinge;

/* The secant stiffness in N/m: each vertex feels minus its weight times this times the
 * deflection. */
static inline float ffx_hinge_stiffness(GLOBAL const ffx_hinge *hinge, ffx_vec3 deflection,
                                        float bend_stiffness)
{
    const float stiffness = bend_stiffness * hinge->scale;
    return hinge->rest_deflection > 0
               ? stiffness * (1 - hinge->rest_deflection / (v3_length(deflection) + 1e-12f))
               : stiffness;
}

#endif
