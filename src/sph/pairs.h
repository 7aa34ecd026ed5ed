/* What the methods' passes over pairs have in common. Only *_simd.c files include this. */
#ifndef FFX_SPH_PAIRS_H
#define FFX_SPH_PAIRS_H

#include "math/vec.h"
#include "sph/liquid.h"
#include "sph/records.h"

#include "sph/pair_math.h"

FFX_INLINE wide_solids solids_at(const ffx_sph_liquid *liquid, size_t i)
{
    return (wide_solids){wide3_load(liquid->solid_slope, i), wide_load(liquid->solid_cover + i)};
}

/* Stores the density, and returns the unloaded one after easing it. */
FFX_INLINE wide record_density(const ffx_sph_model *model, ffx_sph_liquid *liquid, size_t i,
                               wide density, float dt)
{
    float *unloaded = liquid->unloaded->columns[0] + i, *in_si = liquid->density->columns[0] + i;
    const wide eased = eased_unloaded(model, solids_at(liquid, i), wide_load(unloaded),
                                      wide_load(in_si), density, dt);
    wide_store(unloaded, eased);
    wide_store(in_si, density * model->rest_density);
    return eased;
}

#endif
