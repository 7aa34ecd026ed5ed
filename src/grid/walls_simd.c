/* The open fractions that the domain's walls leave. The lower walls lie on grid lines. The upper
 * ones end a cell that may be wider or narrower than the rest. */
#include "grid/grid_wide.h"

/* The part of a cell between the two walls of one axis. */
typedef struct cell_span {
    wide width; /* The cell's width, in cells; 0 outside the domain. */
    wide face;  /* 1 if the cell's LOWER face lies strictly between the walls, or else 0. */
} cell_span;

FFX_INLINE cell_span span_at(const ffx_grid *grid, ffx_grid_axis along, size_t row, size_t part,
                             int axis)
{
    const wide_int cell = cells_from_corner(grid, row, part, axis);
    const wide_int inside = (cell >= 0) & (cell <= along.last);
    return (cell_span){
        wide_keep(inside, wide_select(cell == along.last, wide_set(along.last_width), wide_set(1))),
        wide_keep(inside & (cell > 0), wide_set(1)),
    };
}

static void mark_rows(const void *job, ffx_range rows)
{
    const ffx_grid *grid = job;
    const ffx_grid_frame frame = grid->frame;
    for (size_t row = rows.begin; row < rows.end; row++) {
        FOR_PARTS (part) {
            const cell_span x = span_at(grid, frame.axes[0], row, part, 0),
                            y = span_at(grid, frame.axes[1], row, part, 1),
                            z = span_at(grid, frame.axes[2], row, part, 2);
            row_store(grid->open_area[0], row, part, x.face * y.width * z.width);
            row_store(grid->open_area[1], row, part, x.width * y.face * z.width);
            row_store(grid->open_area[2], row, part, x.width * y.width * z.face);
            row_store(grid->open_volume, row, part, x.width * y.width * z.width);
        }
    }
}

void FFX_SIMD_FUNCTION(ffx_grid_mark_walls)(ffx_grid *grid)
{
    ffx_parallel_for(grid->context, 1, grid->rows.end, 2 * grid->rows.end, mark_rows, grid);
}
