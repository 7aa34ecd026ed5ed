/* FLIP's families of containers and SPH's own, as the tests and the validation run them in DFSPH.
 */
#ifndef TESTS_SUPPORT_SPH_FAMILIES_H
#define TESTS_SUPPORT_SPH_FAMILIES_H

#include "core/memory.h"
#include "scenes/families/container_water.h"
#include "scenes/families/holed_solids.h"
#include "scenes/families/stirred.h"
#include "scenes/families/swirls.h"
#include "scenes/families/walls.h"
#include "support/testing.h"

/* Depth, volume, weight and leaks have FLIP's limits. SPH's outer layers jitter, and it loses more
 * energy, so `own` gives its limit on that. */
static const struct sph_family {
    const char *name;
    scene_family family;
    unsigned few, many; /* Seeds in the tests, and in the validation. */
    scene_metric own;
} sph_families[] = {
    {"still", family_still, 8, 100, {"speed", 0, 1.5}},
    {"carried", family_carried, 2, 20, {0}},
    {"tipped", family_tipped, 2, 20, {0}},
    {"poured", family_poured, 2, 22, {0}},
    {"slope", family_slope, 8, 100, {0}},
    {"round tank", family_round_tank, 2, 40, {"energy", 0, 0.4}},
    {"divided pool", family_divided_pool, 4, 40, {"speed", 0, 2.5}},
    {"swirl", family_swirl, 2, 24, {"gain of kinetic energy", 0, 0.15}},
    {"small wave", family_small_wave, 2, 40, {0}},
    {"stirred pool", family_stirred_pool, 2, 24, {0}},
    {"wedge", family_wedge, 4, 60, {0}},
    {"slit", family_slit, 2, 40, {0}},
    {"holed solid", family_holed_solid, 2, 20, {"speed", 0, 1.5}},
};

static inline void assert_sph_family_passes(const struct sph_family *f, unsigned seeds)
{
    const unsigned failures =
        family_count_failures_with(f->name, f->family, context, TANK_DFSPH, seeds, f->own);
    ck_assert_msg(failures == 0, "%u seeds fail; FFX_TEST_SEEDS=n runs one of them", failures);
}

#endif
