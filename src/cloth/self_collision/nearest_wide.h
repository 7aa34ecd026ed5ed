/* Gathers the four vertices of a candidate into each lane. Only *_simd.c files include this. */
#ifndef FFX_CLOTH_SELF_COLLISION_NEAREST_WIDE_H
#define FFX_CLOTH_SELF_COLLISION_NEAREST_WIDE_H

#include "cloth/self_collision/nearest_math.h"
#include "cloth/self_collision/search.h"

/* The vertices of some candidates, by lane. */
typedef struct lanes {
    uint32_t vertex[4][FFX_LANES];
} lanes;

FFX_INLINE features gather_features(const float *records, const lanes *which)
{
    features found = {0};
    FFX_UNROLL
    for (int k = 1; k < 4; k++) {
        wide rows[4];
        FFX_UNROLL
        for (int lane = 0; lane < 4; lane++)
            rows[lane] = wide_load_records(records, 4, which->vertex[k], lane) -
                         wide_load_records(records, 4, which->vertex[0], lane);
        wide_transpose4(rows);
        found.at[k] = (wide3){rows[0], rows[1], rows[2]};
    }
    return found;
}

#endif
