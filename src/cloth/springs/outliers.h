/* Keeps a few light or stiff vertices from setting the substep of the whole cloth. */
#ifndef FFX_CLOTH_SPRINGS_OUTLIERS_H
#define FFX_CLOTH_SPRINGS_OUTLIERS_H

#include "math/vec.h"

/* The lowest cap between `least` and `most` on the vertices' `rates`, which are stiffness over
 * mass, that adds no more than the fraction `compliance` to that of the mean vertex. A rate above
 * `most` is a sliver's, and counts as `most`. */
static inline double ffx_outlier_cap(const float *rates, size_t count, double least, double most,
                                     double compliance)
{
    const double sliver = most;
    for (int round = 0; round < 12; round++) {
        const double cap = sqrt(least * most);
        double added = 0, used = 0;
        for (size_t i = 0; i < count; i++) {
            added += rates[i] > cap ? fmin(rates[i], sliver) / cap - 1 : 0;
            used += rates[i] > 0;
        }
        *(added > compliance * used ? &least : &most) = cap;
    }
    return most;
}

#endif
