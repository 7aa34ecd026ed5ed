/* What code needs to know of SIMD without using the wide float of math/wide.h. The device compiles
 * this too. */
#ifndef FFX_MATH_SIMD_H
#define FFX_MATH_SIMD_H

/* The lanes of the widest SIMD path. Layouts that all paths share come in groups of this many. */
enum {
    FFX_GROUP = 8
};

#define FFX_PRAGMA(text) _Pragma(#text)
#ifdef FFX_ON_DEVICE
#define FFX_UNROLL FFX_PRAGMA(unroll)
#else
#define FFX_UNROLL FFX_PRAGMA(GCC unroll 16)
#endif

/* Put before a loop whose iterations are independent, for the compiler to vectorise. With
 * FFX_VECTORIZE_SUM they may add to the integer `sum`. Both need -fopenmp-simd, but no runtime. */
#define FFX_VECTORIZE FFX_PRAGMA(omp simd)
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a pragma takes a bare name. */
#define FFX_VECTORIZE_SUM(sum) FFX_PRAGMA(omp simd reduction(+ : sum))

#endif
