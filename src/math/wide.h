/* The wide float: FFX_LANES floats that +, -, *, / and comparisons treat at once. It has 8 lanes
 * on the AVX2 path and 4 elsewhere. Outside the *_simd.c files it always has 4, and equals `quad`.
 *
 * A comparison gives a wide_int mask that is all ones in the lanes where it holds. */
#ifndef FFX_MATH_WIDE_H
#define FFX_MATH_WIDE_H

#include "math/simd.h"

#include <libfluidfx.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(FFX_FAST_PATH) && defined(__AVX2__)
#define FFX_WIDE_AVX2
#define FFX_LANES 8
#define FFX_X86(name) _mm256_##name
#include <immintrin.h>
#elif defined(__SSE2__)
#define FFX_LANES 4
#define FFX_X86(name) _mm_##name
#include <emmintrin.h>
#elif defined(FFX_FAST_PATH) && defined(__aarch64__)
#define FFX_WIDE_NEON
#define FFX_LANES 4
#include <arm_neon.h>
#else
#define FFX_LANES 4
#endif

#define FFX_INLINE static inline __attribute__((always_inline))

typedef float wide __attribute__((vector_size(4 * FFX_LANES)));
typedef int32_t wide_int __attribute__((vector_size(4 * FFX_LANES)));
/* Four floats on every path: one record, or one short row of a grid. */
typedef float quad __attribute__((vector_size(16)));
typedef int32_t quad_int __attribute__((vector_size(16)));

/* wide, wide_int and quad at any float's address. */
typedef wide wide_unaligned __attribute__((aligned(4), may_alias));
typedef wide_int wide_int_unaligned __attribute__((aligned(4), may_alias));
typedef quad quad_unaligned __attribute__((aligned(4), may_alias));

/* Memory */

FFX_INLINE wide wide_set(float value)
{
    return value - (wide){0};
}

FFX_INLINE wide wide_load(const float *from)
{
    return *(const wide_unaligned *)from;
}

FFX_INLINE void wide_store(float *to, wide value)
{
    *(wide_unaligned *)to = value;
}

FFX_INLINE wide_int wide_load_int(const uint32_t *from)
{
    return *(const wide_int_unaligned *)from;
}

FFX_INLINE void wide_store_int(uint32_t *to, wide_int value)
{
    *(wide_int_unaligned *)to = value;
}

FFX_INLINE quad quad_load(const float *from)
{
    return *(const quad_unaligned *)from;
}

FFX_INLINE void quad_store(float *to, quad value)
{
    *(quad_unaligned *)to = value;
}

/* Plain loads: the gather instruction is slower on many processors. */
FFX_INLINE wide wide_gather(const float *base, const uint32_t *index)
{
#if FFX_LANES == 8
    return (wide){base[index[0]], base[index[1]], base[index[2]], base[index[3]],
                  base[index[4]], base[index[5]], base[index[6]], base[index[7]]};
#else
    return (wide){base[index[0]], base[index[1]], base[index[2]], base[index[3]]};
#endif
}

/* Shuffles within each four lanes, from the same four of `a` (0 to 3) and of `b` (4 to 7). */
#if FFX_LANES == 8
#define FFX_LANE(i) ((i) < 4 ? (i) : (i) + 4)
#define wide_shuffle(a, b, i, j, k, l)                                                             \
    __builtin_shufflevector(a, b, FFX_LANE(i), FFX_LANE(j), FFX_LANE(k), FFX_LANE(l),              \
                            FFX_LANE(i) + 4, FFX_LANE(j) + 4, FFX_LANE(k) + 4, FFX_LANE(l) + 4)
#else
#define wide_shuffle(a, b, i, j, k, l) __builtin_shufflevector(a, b, i, j, k, l)
#endif

/* Transposes each 4 x 4 block of four wides. */
FFX_INLINE void wide_transpose4(wide rows[4])
{
    const wide low01 = wide_shuffle(rows[0], rows[1], 0, 4, 1, 5);
    const wide low23 = wide_shuffle(rows[2], rows[3], 0, 4, 1, 5);
    const wide high01 = wide_shuffle(rows[0], rows[1], 2, 6, 3, 7);
    const wide high23 = wide_shuffle(rows[2], rows[3], 2, 6, 3, 7);
    rows[0] = wide_shuffle(low01, low23, 0, 1, 4, 5);
    rows[1] = wide_shuffle(low01, low23, 2, 3, 6, 7);
    rows[2] = wide_shuffle(high01, high23, 0, 1, 4, 5);
    rows[3] = wide_shuffle(high01, high23, 2, 3, 6, 7);
}

/* The four floats at base + stride * index[lane], and on 8 lanes those for lane + 4 beside them. */
FFX_INLINE wide wide_load_records(const float *base, size_t stride, const uint32_t *index, int lane)
{
#ifdef FFX_WIDE_AVX2
    return _mm256_loadu2_m128(base + stride * index[lane + 4], base + stride * index[lane]);
#else
    return wide_load(base + stride * index[lane]);
#endif
}

/* Gathers four adjacent floats per lane, at base + stride * index[lane], into fields[0 .. 3].
 * It costs little more than one wide_gather, so keep what neighbours read in records of four. */
FFX_INLINE void wide_gather4(const float *base, size_t stride, const uint32_t *index,
                             wide fields[4])
{
    fields[0] = wide_load_records(base, stride, index, 0);
    fields[1] = wide_load_records(base, stride, index, 1);
    fields[2] = wide_load_records(base, stride, index, 2);
    fields[3] = wide_load_records(base, stride, index, 3);
    wide_transpose4(fields);
}

/* Adds each lane's record, times its weight, to `sums`. Only wide_transpose4 turns those into
 * fields, so a loop needs half the shuffles of wide_gather4. */
FFX_INLINE void wide_add_records(wide sums[4], const float *base, size_t stride,
                                 const uint32_t *index, wide weight)
{
    sums[0] += wide_load_records(base, stride, index, 0) * wide_shuffle(weight, weight, 0, 0, 0, 0);
    sums[1] += wide_load_records(base, stride, index, 1) * wide_shuffle(weight, weight, 1, 1, 1, 1);
    sums[2] += wide_load_records(base, stride, index, 2) * wide_shuffle(weight, weight, 2, 2, 2, 2);
    sums[3] += wide_load_records(base, stride, index, 3) * wide_shuffle(weight, weight, 3, 3, 3, 3);
}

/* Writes FFX_LANES records of four floats, `stride` floats apart. */
FFX_INLINE void wide_store4(float *to, size_t stride, wide a, wide b, wide c, wide d)
{
    wide rows[4] = {a, b, c, d};
    wide_transpose4(rows);
    _Pragma("GCC unroll 4") for (int lane = 0; lane < 4; lane++)
    {
#ifdef FFX_WIDE_AVX2
        _mm256_storeu2_m128(to + stride * (lane + 4), to + stride * lane, rows[lane]);
#else
        wide_store(to + stride * lane, rows[lane]);
#endif
    }
}

/* Masks */

FFX_INLINE wide_int wide_lane_numbers(void)
{
#if FFX_LANES == 8
    return (wide_int){0, 1, 2, 3, 4, 5, 6, 7};
#else
    return (wide_int){0, 1, 2, 3};
#endif
}

/* The lanes of a load at `index` that lie before `end`. */
FFX_INLINE wide_int wide_before(size_t index, size_t end)
{
    return wide_lane_numbers() < (int32_t)((ptrdiff_t)end - (ptrdiff_t)index);
}

/* `value` where `mask` holds, and 0 elsewhere, even if it is NaN there. */
FFX_INLINE wide wide_keep(wide_int mask, wide value)
{
    return (wide)(mask & (wide_int)value);
}

FFX_INLINE wide wide_select(wide_int mask, wide yes, wide no)
{
#ifdef FFX_WIDE_AVX2
    return _mm256_blendv_ps(no, yes, (wide)mask);
#else
    return (wide)((mask & (wide_int)yes) | (~mask & (wide_int)no));
#endif
}

FFX_INLINE wide_int wide_select_int(wide_int mask, wide_int yes, wide_int no)
{
    return (wide_int)wide_select(mask, (wide)yes, (wide)no);
}

/* Bit n is set if the mask holds in lane n. */
FFX_INLINE unsigned wide_bits(wide_int mask)
{
#ifdef FFX_X86
    return (unsigned)FFX_X86(movemask_ps)((wide)mask);
#else
    const wide_int bits = mask & (wide_int){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}

FFX_INLINE unsigned quad_bits(quad_int mask)
{
#ifdef FFX_X86
    return (unsigned)_mm_movemask_ps((quad)mask);
#else
    return wide_bits(mask);
#endif
}

/* For each 8-bit mask, the numbers of its set bits, and how many there are. */
extern const uint8_t ffx_set_bits[256][8], ffx_set_bit_count[256];

/* Without a popcount instruction, the builtin would be a call into the compiler's library. */
FFX_INLINE uint32_t wide_count_bits(uint32_t bits)
{
#if defined(__POPCNT__) || defined(__aarch64__)
    return (uint32_t)__builtin_popcount(bits);
#else
    bits -= bits >> 1 & 0x55555555;
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
#endif
}

/* Clears each lane's lowest set bit, and returns its position: negative if no bit is set. */
FFX_INLINE wide_int wide_take_lowest_bit(wide_int *bits)
{
    typedef uint32_t wide_unsigned __attribute__((vector_size(4 * FFX_LANES)));
    const wide_int lowest = *bits & (wide_int)(-(wide_unsigned)*bits);
    *bits ^= lowest;
    const wide_unsigned as_float = (wide_unsigned) __builtin_convertvector(lowest, wide);
    return (wide_int)((as_float + as_float) >> 24) - 127; /* The exponent, without the sign. */
}

/* Appends first + lane for each set bit, and returns the new end. It always writes FFX_LANES
 * entries. */
FFX_INLINE uint32_t *wide_append_indices(uint32_t *end, uint32_t first, unsigned bits)
{
#ifdef FFX_WIDE_AVX2
    const wide_int lanes =
        (wide_int)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)ffx_set_bits[bits]));
#else
    static const wide_int table[16] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                       {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                       {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    const wide_int lanes = table[bits];
#endif
    wide_store_int(end, lanes + (int32_t)first);
    return end + ffx_set_bit_count[bits];
}

/* Arithmetic. Where `a` is NaN, min and max give `b`, so a clamp makes any value safe. */

FFX_INLINE wide wide_min(wide a, wide b)
{
#ifdef FFX_X86
    return FFX_X86(min_ps)(a, b);
#elif defined(FFX_WIDE_NEON)
    return vminnmq_f32(a, b);
#else
    return wide_select(a < b, a, b);
#endif
}

FFX_INLINE wide wide_max(wide a, wide b)
{
#ifdef FFX_X86
    return FFX_X86(max_ps)(a, b);
#elif defined(FFX_WIDE_NEON)
    return vmaxnmq_f32(a, b);
#else
    return wide_select(a > b, a, b);
#endif
}

FFX_INLINE quad quad_min(quad a, quad b)
{
#ifdef FFX_X86
    return _mm_min_ps(a, b);
#else
    return wide_min(a, b);
#endif
}

FFX_INLINE quad quad_max(quad a, quad b)
{
#ifdef FFX_X86
    return _mm_max_ps(a, b);
#else
    return wide_max(a, b);
#endif
}

FFX_INLINE wide wide_clamp(wide value, float least, float most)
{
    return wide_min(wide_max(value, wide_set(least)), wide_set(most));
}

/* Clamps each lane between its -limit and limit. */
FFX_INLINE wide wide_limit(wide value, wide limit)
{
    return wide_min(wide_max(value, -limit), limit);
}

FFX_INLINE wide wide_positive_part(wide value)
{
    return wide_max(value, wide_set(0));
}

FFX_INLINE wide wide_abs(wide value)
{
    return (wide)((wide_int)value & 0x7fffffff);
}

/* Exact, unlike the reciprocal estimates, whose bits differ between processor makers. */
FFX_INLINE wide wide_sqrt(wide value)
{
#ifdef FFX_X86
    return FFX_X86(sqrt_ps)(value);
#elif defined(FFX_WIDE_NEON)
    return vsqrtq_f32(value);
#else
    return (wide){__builtin_sqrtf(value[0]), __builtin_sqrtf(value[1]), __builtin_sqrtf(value[2]),
                  __builtin_sqrtf(value[3])};
#endif
}

/* Rounds towards zero. */
FFX_INLINE wide_int wide_to_int(wide value)
{
    return __builtin_convertvector(value, wide_int);
}

FFX_INLINE wide wide_from_int(wide_int value)
{
    return __builtin_convertvector(value, wide);
}

/* Rounds down. The values must fit an int32_t. */
FFX_INLINE wide wide_floor(wide value)
{
#ifdef FFX_WIDE_AVX2
    return _mm256_floor_ps(value);
#elif defined(FFX_WIDE_NEON)
    return vrndmq_f32(value);
#else
    const wide whole = wide_from_int(wide_to_int(value));
    return whole - wide_keep(whole > value, wide_set(1));
#endif
}

/* FFX_LANES / 2 doubles at once */

typedef double wide_double __attribute__((vector_size(4 * FFX_LANES)));

FFX_INLINE wide_double wide_double_load_floats(const float *from)
{
#ifdef FFX_WIDE_AVX2
    return _mm256_cvtps_pd(quad_load(from));
#else
    return (wide_double){from[0], from[1]};
#endif
}

/* Rounds towards zero. */
FFX_INLINE void wide_double_store_ints(int32_t *to, wide_double value)
{
    typedef int32_t half_int __attribute__((vector_size(2 * FFX_LANES)));
    const half_int whole = __builtin_convertvector(value, half_int);
    memcpy(to, &whole, sizeof whole);
}

/* A NaN becomes `least`. */
FFX_INLINE wide_double wide_double_clamp(wide_double value, double least, double most)
{
#ifdef FFX_X86
    return FFX_X86(min_pd)(FFX_X86(max_pd)(value, least - (wide_double){0}),
                           most - (wide_double){0});
#else
    return (wide_double){value[0] > least ? (value[0] < most ? value[0] : most) : least,
                         value[1] > least ? (value[1] < most ? value[1] : most) : least};
#endif
}

/* Across lanes */

FFX_INLINE float wide_sum(wide value)
{
#if FFX_LANES == 8
    const quad four = __builtin_shufflevector(value, value, 0, 1, 2, 3) +
                      __builtin_shufflevector(value, value, 4, 5, 6, 7);
#else
    const quad four = value;
#endif
    const quad two = four + __builtin_shufflevector(four, four, 2, 3, 2, 3);
    return two[0] + two[1];
}

FFX_INLINE float wide_largest(wide value)
{
    float largest = value[0];
    for (int lane = 1; lane < FFX_LANES; lane++)
        largest = value[lane] > largest ? value[lane] : largest;
    return largest;
}

FFX_INLINE float wide_smallest(wide value)
{
    return -wide_largest(-value);
}

/* FFX_LANES vectors at once */

typedef struct wide3 {
    wide x, y, z;
} wide3;

FFX_INLINE wide3 wide3_set(ffx_vec3 v)
{
    return (wide3){wide_set(v.x), wide_set(v.y), wide_set(v.z)};
}

FFX_INLINE wide3 wide3_load(float *const columns[3], size_t index)
{
    return (wide3){wide_load(columns[0] + index), wide_load(columns[1] + index),
                   wide_load(columns[2] + index)};
}

FFX_INLINE void wide3_store(float *const columns[3], size_t index, wide3 v)
{
    wide_store(columns[0] + index, v.x);
    wide_store(columns[1] + index, v.y);
    wide_store(columns[2] + index, v.z);
}

FFX_INLINE wide3 wide3_add(wide3 a, wide3 b)
{
    return (wide3){a.x + b.x, a.y + b.y, a.z + b.z};
}

FFX_INLINE wide3 wide3_sub(wide3 a, wide3 b)
{
    return (wide3){a.x - b.x, a.y - b.y, a.z - b.z};
}

FFX_INLINE wide3 wide3_scale(wide3 v, wide factor)
{
    return (wide3){v.x * factor, v.y * factor, v.z * factor};
}

/* a + b * factor */
FFX_INLINE wide3 wide3_add_scaled(wide3 a, wide3 b, wide factor)
{
    return wide3_add(a, wide3_scale(b, factor));
}

FFX_INLINE wide wide3_dot(wide3 a, wide3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

FFX_INLINE wide3 wide3_cross(wide3 a, wide3 b)
{
    return (wide3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

FFX_INLINE wide3 wide3_select(wide_int mask, wide3 yes, wide3 no)
{
    return (wide3){wide_select(mask, yes.x, no.x), wide_select(mask, yes.y, no.y),
                   wide_select(mask, yes.z, no.z)};
}

#endif
