/* The columns of a particle set on a device. The device compiles this too. */
#ifndef FFX_PARTICLES_COLUMNS_H
#define FFX_PARTICLES_COLUMNS_H

#include "exec/device/records.h"

enum {
    FFX_POSITION_COLUMN = 0,
    FFX_VELOCITY_COLUMN = 3,
    FFX_ATTRIBUTE_COLUMN = 6, /* The first. */
};

#define FFX_NO_COLUMN 0xffffffffu

/* One particle's values. */
typedef struct ffx_row {
    GLOBAL float *first;
    size_t stride;
} ffx_row;

static inline GLOBAL float *ffx_row_at(ffx_row row, uint32_t column)
{
    return row.first + column * row.stride;
}

static inline ffx_vec3 ffx_row_vector(ffx_row row, uint32_t column)
{
    return v3(*ffx_row_at(row, column), *ffx_row_at(row, column + 1), *ffx_row_at(row, column + 2));
}

static inline void ffx_row_set_vector(ffx_row row, uint32_t column, ffx_vec3 v)
{
    *ffx_row_at(row, column) = v.x;
    *ffx_row_at(row, column + 1) = v.y;
    *ffx_row_at(row, column + 2) = v.z;
}

#endif
