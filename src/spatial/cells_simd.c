#include "spatial/cells.h"

#include "exec/parallel.h"
#include "math/vec.h"
#include "math/wide.h"

enum {
    BATCH = 256,
    REMEMBERED = 512, /* Strips: 8 along x, by 16 along y, by 4 along z. */
};

/* ffx_cell_along, to the bit, for whole vectors. */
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

size_t FFX_KERNEL(ffx_cells_meet_strips)(const ffx_cells *cells, float *const position[3],
                                         ffx_run block)
{
    uint64_t *const met = cells->strips_met + block.begin;
    size_t met_count = 0;
    /* Points that follow each other lie in the same few strips, even if they have moved. */
    uint64_t recent[REMEMBERED];
    uint32_t first_key[REMEMBERED];
    memset(recent, 0xff, sizeof recent);
    for (size_t first = block.begin; first < block.end; first += BATCH) {
        const size_t count = min_z(BATCH, block.end - first);
        int32_t x[BATCH], y[BATCH], z[BATCH];
        locate_along(cells, position[0] + first, count, cells->origin.x, x);
        locate_along(cells, position[1] + first, count, cells->origin.y, y);
        locate_along(cells, position[2] + first, count, cells->origin.z, z);
        uint64_t strips[BATCH];
        uint32_t slots[BATCH];
        FFX_PRAGMA(omp simd)
        for (size_t i = 0; i < count; i++) {
            const uint32_t along = (uint32_t)x[i] / FFX_STRIP;
            strips[i] = ffx_tile_key(along * FFX_STRIP, (uint32_t)y[i], (uint32_t)z[i]);
            slots[i] = (along + 8 * (uint32_t)y[i] + 128 * (uint32_t)z[i]) % REMEMBERED;
        }
        uint32_t *const keys = cells->keys + first;
        for (size_t i = 0; i < count; i++) {
            if (__builtin_expect(recent[slots[i]] != strips[i], 0)) {
                first_key[slots[i]] = (uint32_t)met_count * FFX_STRIP;
                recent[slots[i]] = met[met_count++] = strips[i];
            }
            keys[i] = first_key[slots[i]] + (uint32_t)x[i] % FFX_STRIP;
        }
    }
    return met_count;
}
