/* ffx_cells_near for one cell after another, without looking the same strips up again. */
#ifndef FFX_SPATIAL_CELL_WALK_H
#define FFX_SPATIAL_CELL_WALK_H

#include "math/vec.h"
#include "spatial/cells.h"

enum {
    FFX_OWN_RUN = FFX_NEAR_RUNS / 2
};

/* A strip and the eight beside it, as ffx_cells_strip gives them. */
typedef struct ffx_strip_bundle {
    ffx_cell first; /* Of the middle one. */
    const uint32_t *start[FFX_NEAR_RUNS];
} ffx_strip_bundle;

/* Zeroed, it is ready for use with one sort. */
typedef struct ffx_cell_walk {
    ffx_strip_bundle bundles[2]; /* For even and for odd strips along x. */
    ffx_run runs[FFX_NEAR_RUNS]; /* Round the cell last visited, in rising order or empty. */
} ffx_cell_walk;

static inline const uint32_t *const *
ffx_cell_walk_strips(const ffx_cells *cells, ffx_cell_walk *walk, int32_t x, int32_t y, int32_t z)
{
    ffx_strip_bundle *bundle = &walk->bundles[(uint32_t)x / FFX_STRIP % 2];
    x &= -FFX_STRIP;
    if (bundle->first.x != x || bundle->first.y != y || bundle->first.z != z) {
        bundle->first = (ffx_cell){x, y, z};
        FFX_UNROLL
        for (int r = 0; r < FFX_NEAR_RUNS; r++)
            bundle->start[r] = ffx_cells_strip(cells, (ffx_cell){x, y + r % 3 - 1, z + r / 3 - 1});
    }
    return bundle->start;
}

/* Sets walk->runs for `width` cells from `cell` on along x. They are part of one strip. */
static inline void ffx_cell_walk_to(const ffx_cells *cells, ffx_cell_walk *walk, ffx_cell cell,
                                    int32_t width)
{
    ffx_run *const runs = walk->runs;
    const uint32_t *const *own = ffx_cell_walk_strips(cells, walk, cell.x, cell.y, cell.z);
    const int32_t at = cell.x & (FFX_STRIP - 1);
    const int32_t first = max_i(at - 1, 0), end = min_i(at + width + 1, FFX_STRIP);
    FFX_UNROLL
    for (int r = 0; r < FFX_NEAR_RUNS; r++)
        runs[r] = own[r] ? (ffx_run){own[r][first], own[r][end]} : (ffx_run){0, 0};
    if (at > 0 && at + width < FFX_STRIP)
        return;

    /* One cell of each run lies in the next strip. */
    const int32_t x = at == 0 ? cell.x - 1 : cell.x + width;
    const uint32_t *const *next = ffx_cell_walk_strips(cells, walk, x, cell.y, cell.z);
    for (int r = 0; r < FFX_NEAR_RUNS; r++) {
        if (next[r] && (at == 0 || !own[r]))
            runs[r].begin = next[r][x & (FFX_STRIP - 1)];
        if (next[r] && (at > 0 || !own[r]))
            runs[r].end = next[r][(x & (FFX_STRIP - 1)) + 1];
    }
}

#endif
