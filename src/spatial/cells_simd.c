/* Finds each point's cell, as a key for the sort. */
#include "spatial/cells.h"

#include "math/vec.h"
#include "math/wide.h"

enum {
    BATCH = 256,
    CACHE_SIZE = 512, /* Of a direct-mapped cache of strips: 8 along x, 16 along y, 4 along z. */
};

/* ffx_cell_along for whole vectors, with the same rounding. */
FFX_INLINE void locate_along(const ffx_cells *cells, const float *coordinates, size_t count,
                             float origin, int32_t *restrict along)
{
    const double inverse_size = cells->inverse_size;
    for (size_t i = 0; i < count; i += FFX_LANES / 2) {
        const wide_double scaled =
            (wide_double_load_floats(coordinates + i) - (double)origin) * inverse_size;
        wide_double_store_ints(
            along + i, wide_double_clamp(scaled, -FFX_MAX_CELL_OFFSET, FFX_MAX_CELL_OFFSET) +
                           (double)FFX_CENTRE_CELL);
    }
}

size_t FFX_SIMD_FUNCTION(ffx_cells_assign_local_keys)(const ffx_cells *cells,
                                                      float *const position[3], ffx_run block)
{
    uint64_t *const listed = cells->local_strips + block.begin;
    size_t listed_count = 0;
    /* Consecutive points lie in the same few strips, even if they have moved since the last sort.
     */
    uint64_t cached[CACHE_SIZE];
    uint32_t first_key[CACHE_SIZE];
    memset(cached, 0xff, sizeof cached);
    for (size_t first = block.begin; first < block.end; first += BATCH) {
        const size_t count = min_z(BATCH, block.end - first);
        int32_t x[BATCH], y[BATCH], z[BATCH];
        locate_along(cells, position[0] + first, count, cells->origin.x, x);
        locate_along(cells, position[1] + first, count, cells->origin.y, y);
        locate_along(cells, position[2] + first, count, cells->origin.z, z);
        uint64_t strips[BATCH];
        uint32_t slots[BATCH];
        FFX_VECTORIZE
        for (size_t i = 0; i < count; i++) {
            const uint32_t along = (uint32_t)x[i] / FFX_STRIP;
            strips[i] = ffx_tile_key(along * FFX_STRIP, (uint32_t)y[i], (uint32_t)z[i]);
            slots[i] = (along + 8 * (uint32_t)y[i] + 128 * (uint32_t)z[i]) % CACHE_SIZE;
        }
        uint32_t *const keys = cells->keys + first;
        for (size_t i = 0; i < count; i++) {
            if (__builtin_expect(cached[slots[i]] != strips[i], 0)) {
                first_key[slots[i]] = (uint32_t)listed_count * FFX_STRIP;
                cached[slots[i]] = listed[listed_count++] = strips[i];
            }
            keys[i] = first_key[slots[i]] + (uint32_t)x[i] % FFX_STRIP;
        }
    }
    return listed_count;
}
