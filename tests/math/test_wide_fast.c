/* The wide float on the fast path. Tests are compiled without AVX2, so this file turns it on. Only
 * GCC can do that for the preprocessor too; with Clang on x86-64 this repeats the baseline. */
#include "platform/host.h"
#include "support/testing.h"

#define FFX_FAST_PATH
#if defined(__x86_64__) && !defined(__clang__)
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#include "math/wide_checks.h"
#pragma GCC pop_options
_Static_assert(FFX_LANES == 8, "the AVX2 path is the one under test");
#else
#include "math/wide_checks.h"
#endif

void add_tests(TCase *tests)
{
    if (ffx_host_simd() != FFX_SIMD_BASELINE)
        tcase_add_test(tests, each_operation_matches_scalar_arithmetic);
}
