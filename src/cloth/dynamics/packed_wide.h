/* Vector loads and stores of a cloth's ffx_vec4 records, and of the packed vertices that
 * cloth/springs/springs.h describes. Only *_simd.c files include this. */
#ifndef FFX_CLOTH_DYNAMICS_PACKED_WIDE_H
#define FFX_CLOTH_DYNAMICS_PACKED_WIDE_H

#include "cloth/dynamics/run.h"
#include "math/wide.h"

FFX_INLINE float *floats(ffx_vec4 *records)
{
    return (float *)records;
}

FFX_INLINE quad record(const ffx_vec4 *records, size_t index)
{
    return quad_load((const float *)(records + index));
}

FFX_INLINE quad as_quad(ffx_vec3 v)
{
    return (quad){v.x, v.y, v.z, 0};
}

FFX_INLINE quad only_xyz(quad value)
{
    return __builtin_shufflevector(value, (quad){0}, 0, 1, 2, 7);
}

FFX_INLINE void quad_add_to(float *to, quad value)
{
    quad_store(to, quad_load(to) + value);
}

/* FFX_LANES records, one in each lane. */
typedef struct wide4 {
    wide3 xyz;
    wide w;
} wide4;

FFX_INLINE wide4 gather_records(const void *records, const uint32_t *index)
{
    wide fields[4];
    wide_gather4(records, 4, index, fields);
    return (wide4){{fields[0], fields[1], fields[2]}, fields[3]};
}

/* Loads from an interleaved block, at a float of its x column. */
FFX_INLINE wide4 load_columns(const float *x)
{
    const size_t next = FFX_GROUP;
    return (wide4){{wide_load(x), wide_load(x + next), wide_load(x + 2 * next)},
                   wide_load(x + 3 * next)};
}

/* The same from three columns, without a w. */
FFX_INLINE wide3 load_axes(const float *x)
{
    const size_t next = FFX_GROUP;
    return (wide3){wide_load(x), wide_load(x + next), wide_load(x + 2 * next)};
}

FFX_INLINE void store_columns(float *x, wide3 value)
{
    const size_t next = FFX_GROUP;
    wide_store(x, value.x);
    wide_store(x + next, value.y);
    wide_store(x + 2 * next, value.z);
}

FFX_INLINE size_t interleaved_offset(size_t index)
{
    return index / FFX_GROUP * FFX_BLOCK_FLOATS + index % FFX_GROUP;
}

/* Loads the FFX_LANES packed vertices from `index` on. */
FFX_INLINE wide4 load_packed(const float *packed, size_t index, bool interleaved)
{
    static const uint32_t successive[] = {0, 1, 2, 3, 4, 5, 6, 7};
    return interleaved ? load_columns(packed + interleaved_offset(index))
                       : gather_records(packed + 4 * index, successive);
}

FFX_INLINE void store_packed(float *packed, size_t index, bool interleaved, wide3 xyz, wide w)
{
    if (interleaved) {
        store_columns(packed + interleaved_offset(index), xyz);
        wide_store(packed + interleaved_offset(index) + 3 * (size_t)FFX_GROUP, w);
    } else {
        wide_store4(packed + 4 * index, 4, xyz.x, xyz.y, xyz.z, w);
    }
}

#endif
