/* Builds the rows of a sparse grid, and finds their neighbours. */
#include "grid/rows.h"

#include "core/memory.h"
#include "exec/parallel.h"

#include <string.h>

static const size_t MAX_ROWS = (size_t)1 << 28; /* So that a cell's index fits 32 bits. */

ffx_status ffx_rows_request(ffx_context *context, ffx_rows *rows, ffx_tile_rows request)
{
    if (request.rows == 0)
        return FFX_OK;
    FFX_TRY(FFX_GROW(context, rows->requests, rows->request_count + 1));
    rows->requests[rows->request_count++] = request;
    return FFX_OK;
}

const uint32_t *ffx_rows_of_tile(const ffx_rows *rows, uint64_t tile)
{
    static const uint32_t missing[TILE_ROWS];
    const uint32_t number = ffx_tile_table_find(&rows->tiles, tile);
    return number == FFX_NO_TILE ? missing : rows->numbers + (size_t)number * TILE_ROWS;
}

static ffx_status merge_requests(ffx_context *context, ffx_rows *rows)
{
    FFX_TRY(ffx_tile_table_clear(context, &rows->tiles));
    for (size_t i = 0; i < rows->request_count; i++)
        FFX_TRY(ffx_tile_table_insert(context, &rows->tiles, rows->requests[i].tile));
    ffx_tile_table_sort(&rows->tiles);
    FFX_TRY(FFX_RESERVE(context, rows->masks, rows->tiles.count));
    memset(rows->masks, 0, rows->tiles.count * sizeof *rows->masks);
    for (size_t i = 0; i < rows->request_count; i++)
        rows->masks[ffx_tile_table_find(&rows->tiles, rows->requests[i].tile)] |=
            rows->requests[i].rows;
    return FFX_OK;
}

static void connect_tile(const ffx_rows *rows, size_t tile)
{
    const uint64_t key = rows->tiles.keys[tile];
    const uint32_t *own = rows->numbers + tile * TILE_ROWS, *beside[3][2];
    int32_t corner[3];
    for (int axis = 0; axis < 3; axis++) {
        const uint64_t step = (uint64_t)1 << axis * FFX_TILE_BITS;
        beside[axis][LOWER] = ffx_rows_of_tile(rows, key - step);
        beside[axis][UPPER] = ffx_rows_of_tile(rows, key + step);
        corner[axis] = (int32_t)ffx_tile_coordinate(key, axis) * ROW;
    }
    for (uint64_t mask = rows->masks[tile]; mask; mask &= mask - 1) {
        const int at = __builtin_ctzll(mask), y = at % ROW, z = at / ROW;
        rows->items[own[at]] = (ffx_row){
            {corner[0], corner[1] + y, corner[2] + z},
            {{beside[0][LOWER][at], beside[0][UPPER][at]},
             {y > 0 ? own[at - 1] : beside[1][LOWER][at + 7],
              y < 7 ? own[at + 1] : beside[1][UPPER][at - 7]},
             {z > 0 ? own[at - ROW] : beside[2][LOWER][at + 7 * ROW],
              z < 7 ? own[at + ROW] : beside[2][UPPER][at - 7 * ROW]}},
        };
    }
}

static void connect_tiles(const void *job, ffx_range tiles)
{
    for (size_t tile = tiles.begin; tile < tiles.end; tile++)
        connect_tile(job, tile);
}

ffx_status ffx_rows_build(ffx_context *context, ffx_rows *rows)
{
    FFX_TRY(merge_requests(context, rows));
    FFX_TRY(FFX_RESERVE(context, rows->numbers, rows->tiles.count * TILE_ROWS));
    memset(rows->numbers, 0, rows->tiles.count * TILE_ROWS * sizeof *rows->numbers);
    size_t end = 1;
    for (size_t tile = 0; tile < rows->tiles.count; tile++)
        for (uint64_t mask = rows->masks[tile]; mask; mask &= mask - 1)
            rows->numbers[tile * TILE_ROWS + (size_t)__builtin_ctzll(mask)] = (uint32_t)end++;
    if (end > MAX_ROWS)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the grid needs %zu cells, but the limit is %zu; use a larger cell_size",
                        end * ROW, MAX_ROWS * ROW);
    FFX_TRY(FFX_RESERVE(context, rows->items, end));
    rows->end = rows->regular_end = end;
    ffx_parallel_for(context, 0, rows->tiles.count, end, connect_tiles, rows);
    return FFX_OK;
}

ffx_status ffx_rows_append(ffx_context *context, ffx_rows *rows, size_t cells)
{
    const size_t more = (cells + ROW - 1) / ROW;
    FFX_TRY(FFX_GROW(context, rows->items, rows->end + more));
    memset(rows->items + rows->end, 0, more * sizeof *rows->items);
    rows->end += more;
    return FFX_OK;
}

ffx_status ffx_rows_reserve(ffx_context *context, const ffx_rows *rows, float **fields,
                            size_t count)
{
    uint64_t more = 0;
    for (size_t field = 0; field < count; field++)
        more += ffx_shortfall(fields[field], rows->end * ROW * sizeof(float));
    FFX_TRY(ffx_check_budget(context, more));
    for (size_t field = 0; field < count; field++)
        FFX_TRY(FFX_RESERVE(context, fields[field], rows->end * ROW));
    return FFX_OK;
}

void ffx_rows_free(ffx_rows *rows)
{
    ffx_free(rows->items);
    ffx_tile_table_free(&rows->tiles);
    ffx_free(rows->numbers);
    ffx_free(rows->masks);
    ffx_free(rows->requests);
}
