/* Sorts points into a sparse grid of cubic cells, x fastest. The points near any position are then
 * a few runs of consecutive indices, which load without gathers.
 *
 * Cells are stored in strips of 16 along x, and only strips that hold a point exist. See
 * docs/methods/neighbour-search.md. */
#ifndef FFX_SPATIAL_CELLS_H
#define FFX_SPATIAL_CELLS_H

#include "exec/dispatch.h"
#include "exec/sort.h"
#include "spatial/tile_table.h"

/* Zeroed, it is ready for use. */
typedef struct ffx_cells {
    ffx_sort sort; /* sort.order permutes the points into cell order. Runs index that order. */
    size_t count;
    float cell_size;
    double inverse_size;
    ffx_vec3 origin; /* The lower corner of cell FFX_CENTRE_CELL. */
    ffx_tile_table strips;
    uint64_t *local_strips; /* Scratch: the strips that each block of points touches. */
    uint32_t *keys;         /* Per point: its strip's number * FFX_STRIP + its cell in the strip. */
} ffx_cells;

typedef struct ffx_cell {
    int32_t x, y, z;
} ffx_cell;

/* A range of points in cell order. */
typedef struct ffx_run {
    uint32_t begin, end;
} ffx_run;

enum {
    FFX_STRIP = 16,    /* Cells in a strip. */
    FFX_NEAR_RUNS = 9, /* Rows along x in a block of 3 x 3 x 3 cells. */
    /* The coordinate of the origin's cell. Its bits alternate, so that nearby cells differ in low
     * bits only, which saves passes in the radix sort. */
    FFX_CENTRE_CELL = 0x115550,
    FFX_MAX_CELL_OFFSET = 950000,
};

/* Sorts the points by cell, but does not move them: apply cells->sort.order to the positions and
 * their attributes. Points over FFX_MAX_CELL_OFFSET cells from the bulk share the outermost cells.
 */
ffx_status ffx_cells_build(ffx_context *context, ffx_cells *cells, float *const position[3],
                           size_t count, float cell_size);
/* ffx_cells_build with the origin of an earlier build, to get that build's order again. */
ffx_status ffx_cells_build_with_origin(ffx_context *context, ffx_cells *cells,
                                       float *const position[3], size_t count, float cell_size,
                                       ffx_vec3 origin);
void ffx_cells_free(ffx_cells *cells);

/* The queries below are safe on worker threads. */

/* The cell coordinate along one axis. It is computed in double, because far from the origin a
 * float's rounding would put neighbours two cells apart. */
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

/* The FFX_STRIP + 1 offsets that bound the points of each cell in the strip that holds `cell`, or
 * NULL if that strip is empty. */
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

/* The points of the 3 x 3 x 3 cells around `cell`, in rising order of index. Returns how many
 * runs. */
int ffx_cells_near(const ffx_cells *cells, ffx_cell cell, ffx_run runs[FFX_NEAR_RUNS]);

/* Sets the keys of a block of points, with strips numbered by their index in the block's own list
 * at local_strips + block.begin. Returns that list's length. A strip may be listed more than once.
 */
FFX_DECLARE_SIMD_FUNCTION(size_t, ffx_cells_assign_local_keys,
                          (const ffx_cells *cells, float *const position[3], ffx_run block));

#endif
