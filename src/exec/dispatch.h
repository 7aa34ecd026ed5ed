/* Run-time choice between the two builds of each *_simd.c.
 *
 *     FFX_DECLARE_SIMD_FUNCTION(void, ffx_blur, (float *image));     in a header
 *     void FFX_SIMD_FUNCTION(ffx_blur)(float *image) { ... }          in blur_simd.c
 *     FFX_DISPATCH(context, ffx_blur)(image);                  anywhere
 */
#ifndef FFX_EXEC_DISPATCH_H
#define FFX_EXEC_DISPATCH_H

#include "core/context.h"
#include "math/simd.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration. */
#define FFX_DECLARE_SIMD_FUNCTION(result, name, parameters)                                        \
    result name##_baseline parameters;                                                             \
    result name##_fast parameters
/* NOLINTEND(bugprone-macro-parentheses) */

#ifdef FFX_FAST_PATH
#define FFX_SIMD_FUNCTION(name) name##_fast
#else
#define FFX_SIMD_FUNCTION(name) name##_baseline
#endif

#define FFX_DISPATCH(context, name)                                                                \
    ((context)->config.simd == FFX_SIMD_BASELINE ? name##_baseline : name##_fast)

#endif
