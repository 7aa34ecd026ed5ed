/* The density that cloth's samples add to a particle. The includer supplies the wide float and
 * sph/kernel_math.h. The device compiles this too. */
#ifndef FFX_SPH_BOUNDARY_SAMPLES_MATH_H
#define FFX_SPH_BOUNDARY_SAMPLES_MATH_H

#include "sph/boundary/load_math.h"

/* The cap on the samples' density, as a multiple of one flat sheet's at no distance. Folds behind
 * the nearest sheet must not push the liquid off. */
#define MAX_SHEETS 1.25f

/* A sheet's density over that of a layer of liquid. The samples' sum varies by 15%, and must not
 * stir newly seeded liquid. */
#define DENSITY_AT_REST 0.8f

typedef struct sample_constants {
    float inverse2; /* 1 / support^2. */
    float most, scale;
} sample_constants;

/* A flat sheet gives `sheet` times nearness2^4. Liquid rests half a spacing from it. */
FFX_INLINE sample_constants sample_constants_of(float spacing, float layer_density)
{
    const float support = FFX_SAMPLE_SUPPORT * spacing, sheet = 0.25f * FFX_PI * support * support;
    const float at_rest = 1 - 0.25f / (FFX_SAMPLE_SUPPORT * FFX_SAMPLE_SUPPORT);
    return (sample_constants){1 / (support * support), MAX_SHEETS * sheet,
                              DENSITY_AT_REST * layer_density /
                                  (sheet * (at_rest * at_rest) * (at_rest * at_rest))};
}

typedef struct wide_sample_density {
    wide density, slope;
} wide_sample_density;

/* `offset` leads from the sample to the particle. */
FFX_INLINE wide_sample_density add_sample(wide_sample_density sum, sample_constants constants,
                                          wide3 offset, wide area, wide3 normal)
{
    const wide nearness2 = wide_positive_part(1 - wide3_dot(offset, offset) * constants.inverse2);
    return (wide_sample_density){sum.density + area * poly6(nearness2),
                                 sum.slope +
                                     area * poly6_slope(nearness2) * wide3_dot(offset, normal)};
}

/* From the sum over the samples: the density, and its fall per metre along the normal. */
FFX_INLINE wide_sample_density sample_density_of(wide_sample_density sum,
                                                 sample_constants constants)
{
    return (wide_sample_density){
        constants.scale * wide_min(sum.density, wide_set(constants.most)),
        wide_keep(sum.density < constants.most,
                  wide_positive_part(sum.slope) * (constants.scale * constants.inverse2))};
}

#endif
