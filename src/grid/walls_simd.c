/* The domain's walls on the grid. The lower ones lie on grid lines; the upper ones end a cell that
 * is wider or narrower than the rest. */
#include "grid/grid_wide.h"

/* What the two walls of one axis leave of a cell. */
typedef struct gap {
    wide width; /* Of the cell. */
    wide face;  /* 1 if its LOWER face lies between them. */
} gap;

FFX_INLINE gap gap_at(const ffx_grid *grid, ffx_grid_axis along, size_t row, size_t part, int axis)
{
    const wide_int cell = cells_from_corner(grid, row, part, axis);
    const wide_int inside = (cell >= 0) & (cell <= along.last);
    return (gap){
        wide_keep(inside, wide_select(cell == along.last, wide_set(along.last_width), wide_set(1))),
        wide_keep(inside & (cell > 0), wide_set(1)),
    };
}

void FFX_KERNEL(ffx_grid_mark_walls)(ffx_grid *grid)
{
    const ffx_grid_frame frame = grid->frame;
    FFX_PARALLEL_FOR(grid->context, 2 * grid->rows.end, firstprivate(frame))
    for (size_t row = 1; row < grid->rows.end; row++) {
        FOR_PARTS (part) {
            const gap x = gap_at(grid, frame.axes[0], row, part, 0),
                      y = gap_at(grid, frame.axes[1], row, part, 1),
                      z = gap_at(grid, frame.axes[2], row, part, 2);
            row_store(grid->open[0], row, part, x.face * y.width * z.width);
            row_store(grid->open[1], row, part, x.width * y.face * z.width);
            row_store(grid->open[2], row, part, x.width * y.width * z.face);
            row_store(grid->open_volume, row, part, x.width * y.width * z.width);
        }
    }
}
