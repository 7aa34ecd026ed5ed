/* A vector with a fourth float. The device compiles this too. */
#ifndef FFX_MATH_VEC4_H
#define FFX_MATH_VEC4_H

#include "math/vec.h"

/* Aligned, so that one load fetches it. Each array of ffx_vec4 documents what its `w` holds. */
typedef struct __attribute__((aligned(16))) ffx_vec4 {
    ffx_vec3 xyz;
    float w;
} ffx_vec4;

#endif
