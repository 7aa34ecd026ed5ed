/* Wide access to records of a vector and a scalar. Only *_simd.c files include this. */
#ifndef FFX_SPH_RECORDS_H
#define FFX_SPH_RECORDS_H

#include "math/wide.h"

#define SPH_REAL wide
#include "sph/formulas.h"

typedef struct wide_field {
    wide3 vector;
    wide scalar;
} wide_field;

FFX_INLINE wide_field gather_field(const float *records, size_t stride, const uint32_t *row)
{
    wide fields[4];
    wide_gather4(records, stride, row, fields);
    return (wide_field){{fields[0], fields[1], fields[2]}, fields[3]};
}

FFX_INLINE void store_field(float *record, size_t stride, wide3 vector, wide scalar)
{
    wide_store4(record, stride, vector.x, vector.y, vector.z, scalar);
}

/* FFX_LANES records that follow each other. */
FFX_INLINE wide_field load_field(const float *record, size_t stride)
{
    static const uint32_t in_turn[FFX_GROUP] = {0, 1, 2, 3, 4, 5, 6, 7};
    return gather_field(record, stride, in_turn);
}

#endif
