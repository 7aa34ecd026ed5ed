/* ffx_cells_near for a sequence of nearby cells. It caches the look-ups of strips. */
#ifndef FFX_SPATIAL_CELL_WALK_H
#define FFX_SPATIAL_CELL_WALK_H

#include "math/vec.h"
#include "spatial/cells.h"

enum {
    FFX_OWN_RUN = FFX_NEAR_RUNS / 2 /* The run in the visited cell's own row. */
};

/* The results of ffx_cells_strip for a strip and its eight neighbours in y and z. */
typedef struct ffx_strip_cache {
    ffx_cell first; /* The first cell of the middle strip. */
    const uint32_t *start[FFX_NEAR_RUNS];
} ffx_strip_cache;

/* Zeroed, it is ready for use. It is valid until the cells are built again. */
typedef struct ffx_cell_walk {
    ffx_strip_cache caches[2];   /* For even and for odd strips along x. */
    ffx_run runs[FFX_NEAR_RUNS]; /* The points around the last cell visited. Some may be empty. */
} ffx_cell_walk;

static inline const uint32_t *const *
ffx_cell_walk_strips(const ffx_cells *cells, ffx_cell_walk *walk, int32_t x, int32_t y, int32_t z)
{
    ffx_strip_cache *cache = &walk->caches[(uint32_t)x / FFX_STRIP % 2];
    x &= -FFX_STRIP;
    if (cache->first.x != x || cache->first.y != y || cache->first.z != z) {
        cache->first = (ffx_cell){x, y, z};
        FFX_UNROLL
        for (int r = 0; r < FFX_NEAR_RUNS; r++)
            cache->start[r] = ffx_cells_strip(cells, (ffx_cell){x, y + r % 3 - 1, z + r / 3 - 1});
    }
    return cache->start;
}

/* Sets walk->runs to the points around `width` cells, from `cell` on along x, all in one strip. */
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
