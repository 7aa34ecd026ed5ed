/* Sorts the particles by tile, row and pair of cells. */
#include "flip/flip.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/wide.h"

enum {
    CACHE_SIZE = 512, /* 8 x 8 x 8 tiles. */
    BATCH = 256
};

/* Cell coordinates are taken from a corner near the liquid, where floats are precise. */
typedef struct frame {
    float origin[3], least[3], most[3];
    int32_t cell[3];
} frame;

static frame frame_near_liquid(const ffx_flip *flip)
{
    frame near;
    for (int axis = 0; axis < 3; axis++) {
        const float last = ceilf(flip->scales.extent[axis]) - 1;
        const float first = (flip->set->position[axis][0] - flip_world(flip, axis, FIRST_CELL)) /
                            flip->scales.cell_size;
        const int32_t offset = (int32_t)clamp_f(first, 0, last) & -256;
        near.cell[axis] = FIRST_CELL + offset;
        near.origin[axis] = flip_world(flip, axis, near.cell[axis]);
        near.least[axis] = (float)-offset;
        near.most[axis] = last - (float)offset;
    }
    return near;
}

/* Numbers tiles in the order in which the threads meet them. FFX_NO_TILE if the table is full. */
static uint32_t meet_tile(ffx_context *context, ffx_tile_table *tiles, uint64_t key)
{
    uint32_t number;
#pragma omp critical
    {
        if (!ffx_tile_table_is_full(tiles))
            ffx_tile_table_insert(context, tiles, key);
        number = ffx_tile_table_find(tiles, key);
    }
    return number;
}

/* Returns false if the table was too small. */
static bool key_particles(ffx_flip *flip, const frame *near, ffx_range range)
{
    ffx_tile_slot cache[CACHE_SIZE];
    memset(cache, 0xff, sizeof cache);
    const float inverse_size = 1 / flip->scales.cell_size;
    for (size_t first = range.begin; first < range.end; first += BATCH) {
        const size_t count = min_z(BATCH, range.end - first);
        uint32_t low[BATCH], high[BATCH], bins[BATCH], places[BATCH];
        for (size_t i = 0; i < count; i += FFX_LANES) {
            wide_int cell[3];
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const wide offset =
                    wide_load(flip->set->position[axis] + first + i) - near->origin[axis];
                const wide along =
                    wide_clamp(offset * inverse_size, near->least[axis], near->most[axis]);
                cell[axis] = wide_to_int(wide_floor(along)) + near->cell[axis];
            }
            const wide_int x = cell[0] >> 3, y = cell[1] >> 3, z = cell[2] >> 3;
            /* The two halves of ffx_tile_key(x, y, z). */
            wide_store_int(low + i, x | y << FFX_TILE_BITS);
            wide_store_int(high + i, y >> (32 - FFX_TILE_BITS) | z << (2 * FFX_TILE_BITS - 32));
            wide_store_int(places + i, (x & 7) | (y & 7) << 3 | (z & 7) << 6);
            wide_store_int(bins + i, (cell[0] & 7) >> 1 | (cell[1] & 7) << 2 | (cell[2] & 7) << 5);
        }
        uint32_t *keys = flip->bins.keys + first;
        for (size_t i = 0; i < count; i++) {
            const uint64_t key = low[i] | (uint64_t)high[i] << 32;
            ffx_tile_slot *cached = &cache[places[i]];
            if (cached->key != key) {
                *cached =
                    (ffx_tile_slot){key, meet_tile(flip->handle.context, &flip->bins.tiles, key)};
                if (cached->number == FFX_NO_TILE)
                    return false;
            }
            keys[i] = cached->number * TILE_BINS + bins[i];
        }
    }
    return true;
}

static ffx_status find_tiles(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    const size_t count = flip->set->count, chunks = (size_t)ffx_threads_for(context, count / 2);
    const frame near = frame_near_liquid(flip);
    FFX_TRY(ffx_tile_table_clear(context, &flip->bins.tiles));
    for (;;) {
        int overflowed = 0;
        FFX_PARALLEL_FOR(context, count / 2, reduction(| : overflowed))
        for (size_t chunk = 0; chunk < chunks; chunk++)
            overflowed |= !key_particles(
                flip, &near, (ffx_range){count * chunk / chunks, count * (chunk + 1) / chunks});
        if (!overflowed)
            return FFX_OK;
        FFX_TRY(ffx_tile_table_grow(context, &flip->bins.tiles));
    }
}

/* Puts the tiles in order, which undoes the chance in how the threads met them. */
static ffx_status renumber_tiles(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    flip_bins *bins = &flip->bins;
    if (bins->tiles.count > UINT32_MAX / TILE_BINS)
        return ffx_fail(FFX_ERROR_LIMIT, "the liquid is scattered over too many tiles of the grid; "
                                         "use a larger cell_size");
    FFX_TRY(FFX_RESERVE(context, bins->found, bins->tiles.count));
    FFX_TRY(FFX_RESERVE(context, bins->renumbering, bins->tiles.count));
    memcpy(bins->found, bins->tiles.keys, bins->tiles.count * sizeof *bins->found);
    ffx_tile_table_sort(&bins->tiles);
    for (uint32_t tile = 0; tile < bins->tiles.count; tile++)
        bins->renumbering[tile] =
            (ffx_tile_table_find(&bins->tiles, bins->found[tile]) - tile) * TILE_BINS;

    uint32_t *const keys = bins->keys;
    const uint32_t *const shift = bins->renumbering;
    const size_t count = flip->set->count;
    FFX_PARALLEL_FOR(context, count / 2)
    for (size_t i = 0; i < count; i++)
        keys[i] += shift[keys[i] / TILE_BINS];
    return FFX_OK;
}

ffx_status FFX_KERNEL(ffx_flip_sort)(ffx_flip *flip)
{
    flip_bins *bins = &flip->bins;
    const size_t count = flip->set->count;
    FFX_TRY(FFX_RESERVE(flip->handle.context, bins->keys, count));
    FFX_TRY(find_tiles(flip));
    FFX_TRY(renumber_tiles(flip));
    FFX_TRY(ffx_sort_by_key(flip->handle.context, &bins->sort, bins->keys, count,
                            bins->tiles.count * TILE_BINS));
    ffx_particles_reorder(flip->set, bins->sort.order, count);
    return FFX_OK;
}
