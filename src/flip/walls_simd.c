/* The domain's walls on the grid. The lower ones lie on grid lines; the upper ones may cut cells.
 */
#include "flip/solids_wide.h"

/* What the two walls of one axis leave of a cell. */
typedef struct gap {
    wide width;    /* The share of the cell between them. */
    wide face;     /* 1 if its LOWER face lies between them. */
    wide capacity; /* The share of its hat kernel between them. */
} gap;

FFX_INLINE gap gap_at(const flip_row *row, size_t part, int axis, float extent)
{
    const wide cell = wide_from_int(row_coordinates(row, part, axis) - FIRST_CELL);
    return (gap){
        wide_keep(cell >= 0, wide_clamp(extent - cell, 0, 1)),
        wide_keep((cell > 0) & (cell < extent), wide_set(1)),
        kernel_outside(cell + 0.5f) + kernel_outside(extent - cell - 0.5f) - 1,
    };
}

void FFX_KERNEL(ffx_flip_mark_walls)(ffx_flip *flip)
{
    const flip_grid *grid = &flip->grid;
    const flip_scales scales = flip->scales;
    FFX_PARALLEL_FOR(flip->handle.context, 2 * grid->rows.end, firstprivate(scales))
    for (size_t row = 1; row < grid->rows.end; row++) {
        const flip_row *at = &grid->rows.items[row];
        FOR_PARTS (part) {
            const gap x = gap_at(at, part, 0, scales.extent[0]),
                      y = gap_at(at, part, 1, scales.extent[1]);
            const gap z = scales.dimensions == 3 ? gap_at(at, part, 2, scales.extent[2])
                                                 : (gap){wide_set(1), wide_set(0), wide_set(1)};
            row_store(grid->open[0], row, part, x.face * y.width * z.width);
            row_store(grid->open[1], row, part, x.width * y.face * z.width);
            row_store(grid->open[2], row, part, x.width * y.width * z.face);
            const wide_int inside = x.width * y.width * z.width > 0;
            const wide capacity = wide_keep(inside, x.capacity * y.capacity * z.capacity);
            row_store(grid->capacity, row, part, capacity);
            row_store(grid->fill, row, part,
                      wide_keep(inside, row_load(grid->volume, row, part) / capacity));
        }
    }
}
