/* Sorts the particles by tile, row and pair of cells. */
#include "flip/flip.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "math/wide.h"
#include "platform/threads.h"

enum {
    CACHE_SIZE = 512, /* Slots of a tile_cache: 8 x 8 x 8 tiles. */
    BATCH = 256
};

/* Cell coordinates are measured from a corner near the liquid, where floats are precise. */
typedef struct frame {
    float origin[3], least[3], most[3];
    int32_t cell[3];
} frame;

static frame frame_near_liquid(const ffx_flip *flip)
{
    frame near;
    for (int axis = 0; axis < 3; axis++) {
        const float last = ceilf(flip->scales.frame.axes[axis].extent) - 1;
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

typedef struct key_job {
    ffx_flip *flip;
    frame near;
    ffx_mutex *lock; /* Guards the table of tiles. */
} key_job;

/* Numbers tiles in the order in which the workers find them. Returns FFX_NO_TILE if the table is
 * full, because workers may not allocate. */
static uint32_t number_tile(const key_job *job, uint64_t key)
{
    ffx_tile_table *tiles = &job->flip->bins.tiles;
    ffx_mutex_lock(job->lock);
    if (!ffx_tile_table_is_full(tiles))
        ffx_tile_table_insert(job->flip->handle.context, tiles, key);
    const uint32_t number = ffx_tile_table_find(tiles, key);
    ffx_mutex_unlock(job->lock);
    return number;
}

/* A worker's cache of the table of tiles, which spares it the lock. */
typedef struct tile_cache {
    const key_job *job;
    struct cached_tile {
        uint64_t key;
        uint32_t number;
    } slots[CACHE_SIZE];
    bool overflowed;
} tile_cache;

/* The first sort key of the tile that holds the batch's particle `i`. */
FFX_INLINE uint32_t first_key(tile_cache *cache, uint32_t cells[3][BATCH], size_t i)
{
    const uint32_t x = cells[0][i] / ROW, y = cells[1][i] / ROW, z = cells[2][i] / ROW;
    const uint64_t key = ffx_tile_key(x, y, z);
    struct cached_tile *slot = &cache->slots[(x + 8 * y + 64 * z) % CACHE_SIZE];
    if (slot->key != key) {
        *slot = (struct cached_tile){key, number_tile(cache->job, key)};
        cache->overflowed |= slot->number == FFX_NO_TILE;
    }
    return slot->number * TILE_BINS;
}

FFX_INLINE void find_cells(const ffx_flip *flip, const frame *near, size_t first, size_t count,
                           uint32_t cells[3][BATCH])
{
    const float inverse_size = 1 / flip->scales.cell_size;
    for (int axis = 0; axis < 3; axis++) {
        const float *position = flip->set->position[axis] + first;
        const float origin = near->origin[axis], least = near->least[axis], most = near->most[axis];
        const int32_t cell = near->cell[axis];
        for (size_t i = 0; i < count; i += FFX_LANES) {
            __builtin_prefetch(position + i + 2 * BATCH);
            const wide along =
                wide_clamp((wide_load(position + i) - origin) * inverse_size, least, most);
            wide_store_int(cells[axis] + i, wide_to_int(wide_floor(along)) + cell);
        }
    }
}

/* Sets the sort keys of a batch of particles. The previous sort left most of them in one tile, so
 * only the others are looked up one by one. */
FFX_INLINE void key_batch(tile_cache *cache, uint32_t cells[3][BATCH], size_t count, uint32_t *keys)
{
    const size_t typical = count / 2;
    const int32_t common = (int32_t)first_key(cache, cells, typical);
    const int32_t typical_cell[3] = {(int32_t)cells[0][typical], (int32_t)cells[1][typical],
                                     (int32_t)cells[2][typical]};
    uint32_t outliers[BATCH + FFX_LANES], *end = outliers;
    for (size_t i = 0; i < count; i += FFX_LANES) {
        const wide_int x = wide_load_int(cells[0] + i), y = wide_load_int(cells[1] + i),
                       z = wide_load_int(cells[2] + i);
        wide_store_int(keys + i, common | (x & 7) >> 1 | (y & 7) << 2 | (z & 7) << 5);
        const wide_int is_outlier =
            ((x ^ typical_cell[0]) | (y ^ typical_cell[1]) | (z ^ typical_cell[2])) >= ROW;
        end = wide_append_indices(end, (uint32_t)i, wide_bits(is_outlier));
    }
    for (const uint32_t *i = outliers; i < end && *i < count; i++)
        keys[*i] = first_key(cache, cells, *i) + keys[*i] % TILE_BINS;
}

/* Sets the sort keys of a range of batches. Returns 1 if the table of tiles was too small. */
static uint64_t key_particles(const void *opaque, ffx_range batches)
{
    const key_job *job = opaque;
    const ffx_flip *flip = job->flip;
    tile_cache cache;
    memset(cache.slots, 0xff, sizeof cache.slots);
    cache.job = job;
    cache.overflowed = false;
    for (size_t batch = batches.begin; batch < batches.end && !cache.overflowed; batch++) {
        const size_t first = batch * BATCH, count = min_z(BATCH, flip->set->count - first);
        uint32_t cells[3][BATCH];
        find_cells(flip, &job->near, first, count, cells);
        key_batch(&cache, cells, count, flip->bins.keys + first);
    }
    return cache.overflowed;
}

static ffx_status find_tiles(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    const size_t count = flip->set->count, batches = (count + BATCH - 1) / BATCH;
    ffx_mutex lock;
    const key_job job = {flip, frame_near_liquid(flip), &lock};
    FFX_TRY(ffx_tile_table_clear(context, &flip->bins.tiles));
    for (;;) {
        ffx_mutex_init(&lock);
        const bool overflowed =
            ffx_parallel_count(context, 0, batches, count / 4, key_particles, &job) > 0;
        ffx_mutex_destroy(&lock);
        if (!overflowed)
            return FFX_OK;
        FFX_TRY(ffx_tile_table_grow(context, &flip->bins.tiles));
    }
}

static void renumber_keys(const void *job, ffx_range particles)
{
    const flip_bins *bins = job;
    uint32_t *const keys = bins->keys;
    const uint32_t *const shift = bins->renumbering;
    for (size_t i = particles.begin; i < particles.end; i++)
        keys[i] += shift[keys[i] / TILE_BINS];
}

/* Numbers the tiles by position, so that nothing depends on the order in which they were found. */
static ffx_status renumber_tiles(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    flip_bins *bins = &flip->bins;
    if (bins->tiles.count > UINT32_MAX / TILE_BINS)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the liquid is scattered over %zu tiles of the grid, but the limit is %u; "
                        "remove spray, or use a larger cell_size",
                        (size_t)bins->tiles.count, UINT32_MAX / TILE_BINS);
    FFX_TRY(FFX_RESERVE(context, bins->found, bins->tiles.count));
    FFX_TRY(FFX_RESERVE(context, bins->renumbering, bins->tiles.count));
    memcpy(bins->found, bins->tiles.keys, bins->tiles.count * sizeof *bins->found);
    ffx_tile_table_sort(&bins->tiles);
    for (uint32_t tile = 0; tile < bins->tiles.count; tile++)
        bins->renumbering[tile] =
            (ffx_tile_table_find(&bins->tiles, bins->found[tile]) - tile) * TILE_BINS;
    ffx_parallel_for(context, 0, flip->set->count, flip->set->count / 4, renumber_keys, bins);
    return FFX_OK;
}

ffx_status FFX_SIMD_FUNCTION(ffx_flip_sort)(ffx_flip *flip)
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
