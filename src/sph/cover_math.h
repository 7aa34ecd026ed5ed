/* The density that cloth's samples add to a particle. The includer supplies the wide float and
 * sph/formulas.h. The device compiles this too. */
#ifndef FFX_SPH_COVER_MATH_H
#define FFX_SPH_COVER_MATH_H

#include "sph/load_math.h"

/* In sheets. Folds behind the nearest sheet must not push the liquid off. */
#define MOST_COVER 1.25f

/* Of a layer of liquid. The samples' sum varies by 15%, and must not stir a fill. */
#define COVER_AT_REST 0.8f

typedef struct cover_law {
    float inverse2; /* Of the support. */
    float most, scale;
} cover_law;

/* A flat sheet gives `sheet` times nearness2^4. Liquid rests half a spacing from it. */
FFX_INLINE cover_law cover_law_of(float spacing, float layer_density)
{
    const float support = FFX_SAMPLE_SUPPORT * spacing, sheet = 0.25f * FFX_PI * support * support;
    const float at_rest = 1 - 0.25f / (FFX_SAMPLE_SUPPORT * FFX_SAMPLE_SUPPORT);
    return (cover_law){1 / (support * support), MOST_COVER * sheet,
                       COVER_AT_REST * layer_density /
                           (sheet * (at_rest * at_rest) * (at_rest * at_rest))};
}

typedef struct wide_cover {
    wide cover, slope;
} wide_cover;

/* `offset` leads from the sample to the particle. */
FFX_INLINE wide_cover add_sample(wide_cover sum, cover_law law, wide3 offset, wide area,
                                 wide3 normal)
{
    const wide nearness2 = wide_positive_part(1 - wide3_dot(offset, offset) * law.inverse2);
    return (wide_cover){sum.cover + area * poly6(nearness2),
                        sum.slope + area * poly6_slope(nearness2) * wide3_dot(offset, normal)};
}

/* From the sum over the samples: the density, and its fall per metre along the normal. */
FFX_INLINE wide_cover cover_of(wide_cover sum, cover_law law)
{
    return (wide_cover){law.scale * wide_min(sum.cover, wide_set(law.most)),
                        wide_keep(sum.cover < law.most,
                                  wide_positive_part(sum.slope) * (law.scale * law.inverse2))};
}

#endif
