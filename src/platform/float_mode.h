/* The calling thread's floating-point mode. A host may flush subnormal numbers, round otherwise or
 * trap exceptions, and the library's results must not depend on that. */
#ifndef FFX_PLATFORM_FLOAT_MODE_H
#define FFX_PLATFORM_FLOAT_MODE_H

#ifdef __x86_64__
#include <stdint.h>

typedef struct ffx_float_mode {
    uint32_t sse;         /* MXCSR: the mode and the exception flags. */
    uint16_t x87_control; /* printf and strtof take their rounding from this. */
} ffx_float_mode;
#else
#include <fenv.h>

typedef struct ffx_float_mode {
    fenv_t environment;
} ffx_float_mode;
#endif

/* Saves the thread's mode and exception flags, then sets the default mode: round to nearest, keep
 * subnormal numbers, trap nothing. It takes nanoseconds. */
void ffx_float_mode_reset(ffx_float_mode *saved);
void ffx_float_mode_restore(const ffx_float_mode *saved);

#endif
