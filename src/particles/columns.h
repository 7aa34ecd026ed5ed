/* The columns of a particle set on a device. The device compiles this too. */
#ifndef FFX_PARTICLES_COLUMNS_H
#define FFX_PARTICLES_COLUMNS_H

#include "exec/device/records.h"

enum {
    FFX_POSITION_COLUMN = 0,
    FFX_VELOCITY_COLUMN = 3,
    FFX_ATTRIBUTE_COLUMN = 6, /* The first of the attributes' columns. */
};

#define FFX_NO_COLUMN 0xffffffffu

/* One particle's values, which lie `stride` floats apart. */
typedef struct ffx_particle_row {
    GLOBAL float *first;
    size_t stride;
} ffx_particle_row;

static inline GLOBAL float *ffx_particle_value(ffx_particle_row row, uint32_t column)
{
    return row.first + column * row.stride;
}

static inline ffx_vec3 ffx_particle_vector(ffx_particle_row row, uint32_t column)
{
    return v3(*ffx_particle_value(row, column), *ffx_particle_value(row, column + 1),
              *ffx_particle_value(row, column + 2));
}

static inline void ffx_particle_set_vector(ffx_particle_row row, uint32_t column, ffx_vec3 v)
{
    *ffx_particle_value(row, column) = v.x;
    *ffx_particle_value(row, column + 1) = v.y;
    *ffx_particle_value(row, column + 2) = v.z;
}

#endif
