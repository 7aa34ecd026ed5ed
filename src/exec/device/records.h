/* The types that kernels reduce into, and that the host reads back. The device compiles this too.
 *
 * Any struct that lies in a buffer holds fixed-width fields, and no size_t, bool or raw pointer. */
#ifndef FFX_EXEC_DEVICE_RECORDS_H
#define FFX_EXEC_DEVICE_RECORDS_H

#include "math/vec4.h"

enum {
    FFX_WORK_GROUP_SIZE = 128 /* Threads in a work-group, unless a launch says otherwise. */
};

/* A 64-bit fixed-point sum, in a unit that the kernels choose. Integer addition is associative, so
 * threads may add to it in any order and the bits are the same. */
typedef struct ffx_fixed {
    uint32_t low, high;
} ffx_fixed;

/* The exact sum of up to 2^24 floats of any size, and so also independent of their order: a
 * superaccumulator, in which bin b counts units of 2^(16 b - 150). Subnormal floats count as 0.
 * A zeroed struct is the sum 0. */
typedef struct ffx_exact_sum {
    ffx_fixed bins[16];
} ffx_exact_sum;

static inline int64_t ffx_fixed_count(ffx_fixed sum)
{
    return (int64_t)((uint64_t)sum.high << 32 | sum.low);
}

#ifndef FFX_ON_DEVICE
static inline double ffx_exact_sum_total(const ffx_exact_sum *sum)
{
    double total = 0;
    for (int bin = 0; bin < 16; bin++)
        total += ldexp((double)ffx_fixed_count(sum->bins[bin]), 16 * bin - 150);
    return total;
}
#endif

/* A float encoded so that unsigned comparison keeps the order of floats, which lets an integer
 * atomic find a maximum. The code 0 is below every float. */
typedef uint32_t ffx_ordered_float;

typedef union ffx_float_bits {
    float value;
    uint32_t bits;
} ffx_float_bits;

/* NaN counts as infinity. */
static inline ffx_ordered_float ffx_to_ordered_float(float value)
{
    const uint32_t bits = (ffx_float_bits){.value = min_f(value, INFINITY)}.bits;
    return bits >> 31 ? ~bits : bits | 0x80000000u;
}

static inline float ffx_from_ordered_float(ffx_ordered_float bits)
{
    const ffx_float_bits number = {.bits = bits >> 31 ? bits & 0x7fffffffu : ~bits};
    return bits ? number.value : -INFINITY;
}

/* The box with these maxima of -x, -y, -z, x, y and z. */
static inline ffx_box ffx_box_from_maxima(const ffx_ordered_float maxima[6])
{
    return (ffx_box){v3(-ffx_from_ordered_float(maxima[0]), -ffx_from_ordered_float(maxima[1]),
                        -ffx_from_ordered_float(maxima[2])),
                     v3(ffx_from_ordered_float(maxima[3]), ffx_from_ordered_float(maxima[4]),
                        ffx_from_ordered_float(maxima[5]))};
}

#endif
