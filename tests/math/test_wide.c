/* The wide float on the baseline path. */
#include "math/wide_checks.h"

void add_tests(TCase *tests)
{
    tcase_add_test(tests, each_operation_matches_scalar_arithmetic);
}
