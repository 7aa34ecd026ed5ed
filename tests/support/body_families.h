/* The families of bodies, as the tests and the validation run them. */
#ifndef TESTS_SUPPORT_BODY_FAMILIES_H
#define TESTS_SUPPORT_BODY_FAMILIES_H

#include "scenes/families/bodies.h"
#include "support/testing.h"

/* `solver` is the index of a loop test: 0 for FLIP, and 1 for DFSPH. */
static inline void assert_bodies_pass(scene_family family, int solver, unsigned seeds)
{
    const unsigned failures = family_count_failures(solver ? "DFSPH" : "FLIP", family, context,
                                                    solver ? TANK_DFSPH : TANK_FLIP, seeds);
    ck_assert_msg(failures == 0, "%u seeds fail; FFX_TEST_SEEDS=n runs one of them", failures);
}

#endif
