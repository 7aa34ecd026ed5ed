/* Sorts points into sparse cubic cells, x fastest, so that the points near any place are a few
 * contiguous runs that load without gathers.
 *
 * Cells are stored in strips of 16 along x, and only strips that hold a point exist. */
#ifndef FFX_SPATIAL_CELLS_H
#define FFX_SPATIAL_CELLS_H

#include "exec/dispatch.h"
#include "exec/sort.h"
#include "spatial/tile_table.h"

/* Zeroed, it is ready for use. */
typedef struct ffx_cells {
    ffx_sort sort; /* sort.order says how to permute the points; runs index the result. */
    size_t count;
    float cell_size;
    double inverse_size;
    ffx_vec3 origin;
    ffx_tile_table strips;
    uint64_t *strips_met; /* Scratch, with room for one a point. */
    uint32_t *keys;
} ffx_cells;

typedef struct ffx_cell {
    int32_t x, y, z;
} ffx_cell;

typedef struct ffx_run {
    uint32_t begin, end;
} ffx_run;

enum {
    FFX_STRIP = 16,
    FFX_NEAR_RUNS = 9,
    /* The origin's cell. Its bits alternate, so that scenes round it differ in low bits only, which
     * saves passes in the radix sort. */
    FFX_CENTRE_CELL = 0x115550,
    FFX_MAX_CELL_OFFSET = 950000,
};

/* The points are left as they are: apply cells->sort.order to them and to all that goes with them.
 * Points over 950,000 cells from the bulk share the outermost cells. */
ffx_status ffx_cells_build(ffx_context *context, ffx_cells *cells, float *const position[3],
                           size_t count, float cell_size);
/* The same with the `origin` of an earlier build, on which the order depends. */
ffx_status ffx_cells_build_round(ffx_context *context, ffx_cells *cells, float *const position[3],
                                 size_t count, float cell_size, ffx_vec3 origin);
void ffx_cells_free(ffx_cells *cells);

/* The rest are safe on worker threads. */

/* In double, because far from the origin a float's rounding would put neighbours two cells apart.
 */
static inline int32_t ffx_cell_along(const ffx_cells *cells, float coordinate, float origin)
{
    double scaled = ((double)coordinate - origin) * cells->inverse_size;
    scaled = scaled > -FFX_MAX_CELL_OFFSET ? scaled : -FFX_MAX_CELL_OFFSET;
    scaled = scaled < FFX_MAX_CELL_OFFSET ? scaled : FFX_MAX_CELL_OFFSET;
    return (int32_t)(scaled + FFX_CENTRE_CELL);
}

static inline ffx_cell ffx_cells_locate(const ffx_cells *cells, ffx_vec3 point)
{
    return (ffx_cell){ffx_cell_along(cells, point.x, cells->origin.x),
                      ffx_cell_along(cells, point.y, cells->origin.y),
                      ffx_cell_along(cells, point.z, cells->origin.z)};
}

/* Where the points of each cell begin in the strip that holds `cell`, and where the last end. NULL
 * if the strip is empty. */
static inline const uint32_t *ffx_cells_strip(const ffx_cells *cells, ffx_cell cell)
{
    const uint32_t strip =
        ffx_tile_table_find(&cells->strips, ffx_tile_key((uint32_t)(cell.x & -FFX_STRIP),
                                                         (uint32_t)cell.y, (uint32_t)cell.z));
    return strip == FFX_NO_TILE ? NULL : cells->sort.start + (size_t)strip * FFX_STRIP;
}

/* The points of the cells first_x .. last_x in one row. */
ffx_run ffx_cells_row(const ffx_cells *cells, int32_t first_x, int32_t last_x, int32_t y,
                      int32_t z);

/* The points of the 3 x 3 x 3 cells round `cell`, in rising order. Returns how many runs. */
int ffx_cells_near(const ffx_cells *cells, ffx_cell cell, ffx_run runs[FFX_NEAR_RUNS]);

/* Gives each point of a block the key of its cell, with the strips numbered by their place in
 * strips_met + block.begin. Returns how many places that took; a strip may have several. */
FFX_DECLARE_KERNEL(size_t, ffx_cells_meet_strips,
                   (const ffx_cells *cells, float *const position[3], ffx_run block));

#endif
