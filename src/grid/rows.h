/* The layout of a sparse grid. Its unit is the row: 8 cells along x, which SIMD code treats at
 * once. Only the rows that are needed exist, and a hash table of tiles (8 x 8 rows) finds them.
 *
 * A field is an array of 8 floats per row. Row 0 stands for every missing row, and stays zero. */
#ifndef FFX_GRID_ROWS_H
#define FFX_GRID_ROWS_H

#include "spatial/tile_table.h"

enum {
    ROW = 8,
    TILE_ROWS = 64,
    LOWER = 0,
    UPPER = 1
};

typedef struct ffx_row {
    int32_t cell[3];     /* Coordinates of its first cell. */
    uint32_t next[3][2]; /* The LOWER and UPPER row along each axis. */
} ffx_row;

/* A set of rows within one tile, as a mask with bit 8 z + y. */
typedef struct ffx_tile_rows {
    uint64_t tile, rows;
} ffx_tile_rows;

/* Zeroed, it is ready for use. */
typedef struct ffx_rows {
    ffx_row *items;
    size_t end;         /* Rows 1 .. end - 1 exist. */
    size_t regular_end; /* Rows from here on were appended: they have no position or neighbours. */
    ffx_tile_table tiles;
    uint32_t *numbers;       /* TILE_ROWS per tile: each row's number, or 0. */
    uint64_t *masks;         /* By tile: the rows that exist. */
    ffx_tile_rows *requests; /* For the next ffx_rows_build. */
    size_t request_count;
} ffx_rows;

/* Asks for rows in the next ffx_rows_build. */
ffx_status ffx_rows_request(ffx_context *context, ffx_rows *rows, ffx_tile_rows request);
/* Replaces the layout with the rows requested since `request_count` was last set to 0. */
ffx_status ffx_rows_build(ffx_context *context, ffx_rows *rows);
/* Appends rows for at least `cells` values that have no position on the grid. */
ffx_status ffx_rows_append(ffx_context *context, ffx_rows *rows, size_t cells);
/* Makes each of `count` fields large enough for the layout. Their contents are arbitrary. */
ffx_status ffx_rows_reserve(ffx_context *context, const ffx_rows *rows, float **fields,
                            size_t count);
void ffx_rows_free(ffx_rows *rows);

/* The row numbers of a tile; all 0 if it is missing. */
const uint32_t *ffx_rows_of_tile(const ffx_rows *rows, uint64_t tile);

/* The row that holds a cell, or 0. */
static inline uint32_t ffx_rows_find(const ffx_rows *rows, int32_t x, int32_t y, int32_t z)
{
    const uint64_t tile = ffx_tile_key((uint32_t)x / ROW, (uint32_t)y / ROW, (uint32_t)z / ROW);
    return ffx_rows_of_tile(rows, tile)[(z & 7) * ROW + (y & 7)];
}

/* The key of the tile that is (x, y, z) tiles from `tile`. */
static inline uint64_t ffx_tile_beside(uint64_t tile, int x, int y, int z)
{
    return tile + (uint64_t)(x + y * (INT64_C(1) << FFX_TILE_BITS) +
                             z * (INT64_C(1) << 2 * FFX_TILE_BITS));
}

/* The field index of the cell beside the one at `index`. */
static inline size_t ffx_cell_beside(const ffx_rows *rows, size_t index, int axis, int side)
{
    const size_t lane = index % ROW, next = rows->items[index / ROW].next[axis][side];
    if (axis > 0)
        return next * ROW + lane;
    if (side == LOWER)
        return lane > 0 ? index - 1 : next * ROW + ROW - 1;
    return lane < ROW - 1 ? index + 1 : next * ROW;
}

/* Returns a bit for each cell of a row: that of its neighbour on one side. `bits` has a byte per
 * row and a bit per cell. */
static inline unsigned ffx_bits_beside(const ffx_rows *rows, const uint8_t *bits, size_t row,
                                       int axis, int side)
{
    const unsigned own = bits[row], next = bits[rows->items[row].next[axis][side]];
    if (axis > 0)
        return next;
    return (side == LOWER ? own << 1 | next >> (ROW - 1) : own >> 1 | next << (ROW - 1)) & 0xff;
}

#endif
