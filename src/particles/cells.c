#include "particles/cells.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/vec.h"

enum {
    SAMPLES = 9,
};

/* A coarse lattice point near the bulk of the points: it seldom changes, so their order seldom
 * does. The median of a sample ignores strays, which sorting brings to the very front. */
static float origin_along(const float *coordinates, size_t count, float cell_size)
{
    if (count == 0)
        return 0;
    float sample[SAMPLES];
    for (size_t taken = 0; taken < SAMPLES; taken++) {
        const float value = coordinates[count * (2 * taken + 1) / (2 * (size_t)SAMPLES)];
        size_t at = taken;
        for (; at > 0 && sample[at - 1] > value; at--)
            sample[at] = sample[at - 1];
        sample[at] = value;
    }
    const float coarse = 1024 * cell_size;
    return roundf(sample[SAMPLES / 2] / coarse) * coarse;
}

/* A strip's key is that of its first cell. */
static uint64_t strip_of(uint64_t place)
{
    return place & ~(uint64_t)(FFX_STRIP - 1);
}

static ffx_status collect_strips(ffx_context *context, ffx_cells *cells, size_t count)
{
    FFX_TRY(ffx_tile_table_clear(context, &cells->strips));
    uint64_t previous = FFX_NO_KEY;
    for (size_t i = 0; i < count; i++) {
        const uint64_t strip = strip_of(cells->places[i]);
        if (strip != previous)
            FFX_TRY(ffx_tile_table_insert(context, &cells->strips, strip));
        previous = strip;
    }
    if (cells->strips.count > UINT32_MAX / FFX_STRIP)
        return ffx_fail(FFX_ERROR_LIMIT, "the points are scattered over too many cells of %g m",
                        cells->cell_size);
    ffx_tile_table_sort(&cells->strips);
    return FFX_OK;
}

static void number_cells(const ffx_context *context, ffx_cells *cells, size_t count)
{
    const ffx_blocks blocks = ffx_blocks_of(count, 1024);
    FFX_PARALLEL_FOR(context, count / 2)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        uint64_t strip = FFX_NO_KEY;
        uint32_t first_cell = 0;
        for (size_t i = range.begin; i < range.end; i++) {
            if (strip_of(cells->places[i]) != strip) {
                strip = strip_of(cells->places[i]);
                first_cell = ffx_tile_table_find(&cells->strips, strip) * FFX_STRIP;
            }
            cells->keys[i] = first_cell + (uint32_t)(cells->places[i] % FFX_STRIP);
        }
    }
}

ffx_status ffx_cells_build(ffx_context *context, ffx_cells *cells, float *const position[3],
                           size_t count, float cell_size)
{
    FFX_TRY(FFX_RESERVE(context, cells->places, count));
    FFX_TRY(FFX_RESERVE(context, cells->keys, count));
    cells->count = count;
    cells->cell_size = cell_size;
    cells->inverse_size = 1.0 / cell_size;
    cells->origin =
        v3(origin_along(position[0], count, cell_size), origin_along(position[1], count, cell_size),
           origin_along(position[2], count, cell_size));

    FFX_PARALLEL_FOR(context, count)
    for (size_t i = 0; i < count; i++) {
        const ffx_cell cell = ffx_cells_locate(cells, v3_load(position, i));
        cells->places[i] = ffx_tile_key((uint32_t)cell.x, (uint32_t)cell.y, (uint32_t)cell.z);
    }
    FFX_TRY(collect_strips(context, cells, count));
    number_cells(context, cells, count);
    return ffx_sort_by_key(context, &cells->sort, cells->keys, count, cells->strips.count * FFX_STRIP);
}

void ffx_cells_free(ffx_cells *cells)
{
    ffx_sort_free(&cells->sort);
    ffx_tile_table_free(&cells->strips);
    ffx_free(cells->places);
    ffx_free(cells->keys);
}

ffx_run ffx_cells_row(const ffx_cells *cells, int32_t first_x, int32_t last_x, int32_t y, int32_t z)
{
    ffx_run run = {0, 0};
    bool found = false;
    for (int32_t x = first_x & -FFX_STRIP; x <= last_x; x += FFX_STRIP) {
        const uint32_t strip = ffx_tile_table_find(
            &cells->strips, ffx_tile_key((uint32_t)x, (uint32_t)y, (uint32_t)z));
        if (strip == FFX_NO_TILE)
            continue;
        const uint32_t *start = cells->sort.start + (size_t)strip * FFX_STRIP;
        if (!found)
            run.begin = start[max_i(first_x - x, 0)];
        run.end = start[min_i(last_x + 1 - x, FFX_STRIP)];
        found = true;
    }
    return run;
}

int ffx_cells_near(const ffx_cells *cells, ffx_cell cell, ffx_run runs[FFX_NEAR_RUNS])
{
    int count = 0;
    for (int32_t z = cell.z - 1; z <= cell.z + 1; z++) {
        for (int32_t y = cell.y - 1; y <= cell.y + 1; y++) {
            runs[count] = ffx_cells_row(cells, cell.x - 1, cell.x + 1, y, z);
            count += runs[count].begin < runs[count].end;
        }
    }
    return count;
}

/* The starts of the cells in the nine strips round the one that holds `cell`. */
static inline const uint32_t *const *strips_round(const ffx_cells *cells, ffx_cell_cursor *cursor,
                                                  ffx_cell cell)
{
    const uint32_t x = (uint32_t)(cell.x & -FFX_STRIP), y = (uint32_t)cell.y, z = (uint32_t)cell.z;
    struct ffx_strip_bundle *bundle = &cursor->bundles[x / FFX_STRIP % 2];
    if (bundle->key != ffx_tile_key(x, y, z)) {
        bundle->key = ffx_tile_key(x, y, z);
        FFX_UNROLL
        for (uint32_t r = 0; r < FFX_NEAR_RUNS; r++) {
            const uint32_t strip =
                ffx_tile_table_find(&cells->strips, ffx_tile_key(x, y + r % 3 - 1, z + r / 3 - 1));
            bundle->start[r] =
                strip == FFX_NO_TILE ? NULL : cells->sort.start + (size_t)strip * FFX_STRIP;
        }
    }
    return bundle->start;
}

ffx_run ffx_cells_visit(const ffx_cells *cells, ffx_cell_cursor *cursor, ffx_cell cell,
                        ffx_run runs[FFX_NEAR_RUNS])
{
    const uint32_t *const *own = strips_round(cells, cursor, cell);
    const int32_t at = cell.x & (FFX_STRIP - 1);
    const int32_t first = max_i(at - 1, 0), end = min_i(at + 2, FFX_STRIP);
    FFX_UNROLL
    for (int r = 0; r < FFX_NEAR_RUNS; r++)
        runs[r] = own[r] ? (ffx_run){own[r][first], own[r][end]} : (ffx_run){0, 0};
    if (at == 0) {
        const uint32_t *const *left =
            strips_round(cells, cursor, (ffx_cell){cell.x - 1, cell.y, cell.z});
        for (int r = 0; r < FFX_NEAR_RUNS; r++)
            if (left[r])
                runs[r] =
                    (ffx_run){left[r][FFX_STRIP - 1], own[r] ? runs[r].end : left[r][FFX_STRIP]};
    } else if (at == FFX_STRIP - 1) {
        const uint32_t *const *right =
            strips_round(cells, cursor, (ffx_cell){cell.x + 1, cell.y, cell.z});
        for (int r = 0; r < FFX_NEAR_RUNS; r++)
            if (right[r])
                runs[r] = (ffx_run){own[r] ? runs[r].begin : right[r][0], right[r][1]};
    }
    const uint32_t *middle = own[FFX_NEAR_RUNS / 2];
    return middle ? (ffx_run){middle[at], middle[at + 1]} : (ffx_run){0, 0};
}
