/* What lies in buffers, as the host and the kernels both see it. The device compiles this too.
 *
 * Such structs hold 32-bit fields, and no size_t, bool or pointer. */
#ifndef FFX_EXEC_DEVICE_RECORDS_H
#define FFX_EXEC_DEVICE_RECORDS_H

#include "math/vec.h"

enum {
    FFX_THREADS = 128 /* In a group. */
};

/* One load fetches it. */
typedef struct __attribute__((aligned(16))) ffx_vec4 {
    ffx_vec3 xyz;
    float w;
} ffx_vec4;

/* Threads add to the next two in any order and the bits are the same, because they add integers.
 * Zeroed, they are 0. */

/* A 64-bit count of some unit that the kernels choose. */
typedef struct ffx_fixed {
    uint32_t low, high;
} ffx_fixed;

/* The exact sum of up to 2^24 floats of any size. Bin b counts units of 2^(16 b - 150). */
typedef struct ffx_exact_sum {
    ffx_fixed bins[16];
} ffx_exact_sum;

static inline int64_t ffx_fixed_count(ffx_fixed sum)
{
    return (int64_t)((uint64_t)sum.high << 32 | sum.low);
}

/* The highest of some floats, in bits that keep their order. Zeroed, it is below them all. */
typedef uint32_t ffx_peak;

typedef union ffx_float_bits {
    float value;
    uint32_t bits;
} ffx_float_bits;

/* NaN counts as infinity. */
static inline ffx_peak ffx_peak_of(float value)
{
    const uint32_t bits = (ffx_float_bits){.value = min_f(value, INFINITY)}.bits;
    return bits >> 31 ? ~bits : bits | 0x80000000u;
}

static inline float ffx_peak_value(ffx_peak peak)
{
    const ffx_float_bits number = {.bits = peak >> 31 ? peak & 0x7fffffffu : ~peak};
    return peak ? number.value : -INFINITY;
}

/* From the peaks of -x, -y, -z, x, y and z. */
static inline ffx_box ffx_peaks_box(const ffx_peak peaks[6])
{
    return (ffx_box){
        v3(-ffx_peak_value(peaks[0]), -ffx_peak_value(peaks[1]), -ffx_peak_value(peaks[2])),
        v3(ffx_peak_value(peaks[3]), ffx_peak_value(peaks[4]), ffx_peak_value(peaks[5]))};
}

#endif
