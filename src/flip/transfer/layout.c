/* Lays out the grid: every row within two cells of a particle. The transfers reach one cell, and a
 * liquid node needs its neighbours. */
#include "flip/flip.h"

#include "core/memory.h"
#include "exec/parallel.h"

/* Dilates a tile's mask of rows by two along y (`unit` 1) or z (`unit` 8). Returns the part that
 * falls in the tile at `offset`, which is -1, 0 or 1. */
static uint64_t dilate(uint64_t rows, int unit, int offset)
{
    const uint64_t first = unit == 1 ? 0x0101010101010101u : 0xffu, last = first << 7 * unit;
    const uint64_t up = (rows & ~last) << unit, down = (rows & ~first) >> unit;
    if (offset > 0)
        return ((rows | up) & last) >> 7 * unit | (rows & last) >> 6 * unit;
    if (offset < 0)
        return ((rows | down) & first) << 7 * unit | (rows & first) << 6 * unit;
    return rows | up | down | (up & ~last) << unit | (down & ~first) >> unit;
}

static ffx_status request_around_tile(ffx_flip *flip, size_t tile)
{
    /* Rows with particles in their first two cells, anywhere, and in their last two. */
    uint64_t occupied[3] = {0};
    const uint32_t *start = flip->bins.sort.start + tile * TILE_BINS;
    for (int row = 0; row < TILE_ROWS; row++, start += PAIRS) {
        occupied[0] |= (uint64_t)(start[1] > start[0]) << row;
        occupied[1] |= (uint64_t)(start[PAIRS] > start[0]) << row;
        occupied[2] |= (uint64_t)(start[PAIRS] > start[PAIRS - 1]) << row;
    }
    flip->bins.occupied[tile] = occupied[1];
    /* A tile with too few particles to make a node liquid requests no rows. Its particles fly
     * freely, unless a tile nearby requests the rows. */
    const uint32_t count = *start - start[-TILE_BINS];
    if ((float)count * flip->scales.particle_volume < SURFACE_FRACTION && !flip->cloth.boundary)
        return FFX_OK;

    const int is_3d = flip->scales.dimensions == 3;
    for (int x = -1; x <= 1; x++) {
        for (int y = -1; y <= 1; y++) {
            const uint64_t rows = dilate(occupied[x + 1], 1, y);
            for (int z = -is_3d; z <= is_3d; z++) {
                const ffx_tile_rows request = {
                    ffx_tile_beside(flip->bins.tiles.keys[tile], x, y, z),
                    is_3d ? dilate(rows, ROW, z) : rows};
                FFX_TRY(ffx_rows_request(flip->handle.context, &flip->grid.rows, request));
            }
        }
    }
    return FFX_OK;
}

ffx_status ffx_flip_lay_out_grid(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    ffx_grid *grid = &flip->grid;
    FFX_TRY(FFX_RESERVE(context, flip->bins.occupied, flip->bins.tiles.count));
    grid->frame = flip->scales.frame;
    grid->rows.request_count = 0;
    for (size_t tile = 0; tile < flip->bins.tiles.count; tile++)
        FFX_TRY(request_around_tile(flip, tile));
    return ffx_rows_build(context, &grid->rows);
}
