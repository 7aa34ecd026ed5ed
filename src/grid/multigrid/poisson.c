/* The storage and the layouts of the multigrid levels. */
#include "grid/multigrid/poisson.h"

#include "core/memory.h"
#include "exec/parallel.h"

static ffx_status reserve_level(ffx_context *context, poisson_level *level)
{
    return ffx_rows_reserve(context, &level->rows, level->fields, FFX_COUNT_OF(level->fields));
}

ffx_status ffx_poisson_reserve(ffx_poisson *poisson)
{
    poisson_level *finest = &poisson->levels[0];
    FFX_TRY(reserve_level(poisson->context, finest));
    FFX_TRY(ffx_rows_reserve(poisson->context, &finest->rows, &poisson->solution, 1));
    FFX_TRY(ffx_rows_reserve(poisson->context, &finest->rows, &poisson->direction, 1));
    return FFX_RESERVE(poisson->context, poisson->regions.bits, finest->rows.end);
}

/* The coarse rows that cover the given rows of a fine tile. */
static ffx_tile_rows halve(uint64_t tile, uint64_t rows)
{
    const uint32_t y = ffx_tile_coordinate(tile, 1), z = ffx_tile_coordinate(tile, 2);
    ffx_tile_rows coarse = {ffx_tile_key(ffx_tile_coordinate(tile, 0) / 2, y / 2, z / 2), 0};
    for (uint32_t k = 0; k < 4; k++)
        for (uint32_t j = 0; j < 4; j++)
            if (rows >> (16 * k + 2 * j) & 0x0303)
                coarse.rows |= (uint64_t)1 << ((k + z % 2 * 4) * ROW + j + y % 2 * 4);
    return coarse;
}

typedef struct coarsening {
    const poisson_level *fine, *coarse;
} coarsening;

static void find_children(const void *job, ffx_range rows)
{
    const coarsening *levels = job;
    const poisson_level *fine = levels->fine, *coarse = levels->coarse;
    for (size_t row = rows.begin; row < rows.end; row++) {
        const int32_t *cell = coarse->rows.items[row].cell;
        for (uint32_t x = 0; x < 2; x++) {
            const uint64_t tile = ffx_tile_key((uint32_t)cell[0] / 4 + x, (uint32_t)cell[1] / 4,
                                               (uint32_t)cell[2] / 4);
            const uint32_t *numbers =
                ffx_rows_of_tile(&fine->rows, tile) + cell[2] % 4 * 2 * ROW + cell[1] % 4 * 2;
            for (uint32_t yz = 0; yz < 4; yz++)
                coarse->children[row][x + 2 * yz] = numbers[yz / 2 * ROW + yz % 2];
        }
    }
}

ffx_status ffx_poisson_coarsen(ffx_context *context, const poisson_level *fine,
                               poisson_level *coarse)
{
    coarse->rows.request_count = 0;
    for (size_t tile = 0; tile < fine->rows.tiles.count; tile++)
        FFX_TRY(ffx_rows_request(context, &coarse->rows,
                                 halve(fine->rows.tiles.keys[tile], fine->rows.masks[tile])));
    FFX_TRY(ffx_rows_build(context, &coarse->rows));
    FFX_TRY(reserve_level(context, coarse));
    FFX_TRY(FFX_RESERVE(context, coarse->children, coarse->rows.end));
    ffx_parallel_for(context, 1, coarse->rows.end, 2 * coarse->rows.end, find_children,
                     &(coarsening){fine, coarse});
    return FFX_OK;
}

void ffx_poisson_free(ffx_poisson *poisson)
{
    for (poisson_level *level = poisson->levels; level < poisson->levels + MAX_LEVELS; level++) {
        ffx_rows_free(&level->rows);
        for (size_t field = 0; field < FFX_COUNT_OF(level->fields); field++)
            ffx_free(level->fields[field]);
        for (int colour = 0; colour < 2; colour++) {
            ffx_free(level->equations[colour]);
            ffx_free(level->guess[colour]);
        }
        ffx_free(level->children);
    }
    ffx_free(poisson->solution);
    ffx_free(poisson->direction);
    ffx_free(poisson->regions.of_cell);
    ffx_free(poisson->regions.items);
    ffx_free(poisson->regions.bits);
    ffx_free(poisson->entries);
    ffx_free(poisson->parents);
}
