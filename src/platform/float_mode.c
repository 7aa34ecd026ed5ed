/* Saves, resets and restores the floating-point mode. */
#include "platform/float_mode.h"

#ifdef __x86_64__
/* fegetenv and fesetenv would also copy the state of the x87 unit, which is slow, and in which the
 * library computes nothing. */
#include <xmmintrin.h>

enum {
    SSE_DEFAULT = 0x1f80,
    SSE_FLAGS = 0x3f,
    X87_ROUNDING = 0x0c00, /* 0 is to nearest. */
    X87_MASKS = 0x3f
};

static uint16_t default_x87_control(uint16_t control)
{
    return (uint16_t)((control & ~X87_ROUNDING) | X87_MASKS);
}

void ffx_float_mode_reset(ffx_float_mode *saved)
{
    saved->sse = _mm_getcsr();
    __asm__ volatile("fnstcw %0" : "=m"(saved->x87_control));
    const uint32_t sse = SSE_DEFAULT | (saved->sse & SSE_FLAGS);
    const uint16_t x87_control = default_x87_control(saved->x87_control);
    if (sse == saved->sse && x87_control == saved->x87_control)
        return;
    _mm_setcsr(sse);
    __asm__ volatile("fldcw %0" : : "m"(x87_control));
}

void ffx_float_mode_restore(const ffx_float_mode *saved)
{
    if (_mm_getcsr() != saved->sse)
        _mm_setcsr(saved->sse);
    if (default_x87_control(saved->x87_control) != saved->x87_control)
        __asm__ volatile("fldcw %0" : : "m"(saved->x87_control));
}
#else
void ffx_float_mode_reset(ffx_float_mode *saved)
{
    fegetenv(&saved->environment);
    fesetenv(FE_DFL_ENV);
}

void ffx_float_mode_restore(const ffx_float_mode *saved)
{
    fesetenv(&saved->environment);
}
#endif
