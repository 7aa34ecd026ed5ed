/* Sizes the neighbour lists, and refuses searches that would take too long. */
#include "spatial/neighbours.h"

#include "core/limits.h"
#include "core/memory.h"
#include "math/vec.h"

#include <inttypes.h>

/* The search compares all pairs of points in a cell, so a pile of points takes quadratic time. */
static ffx_status check_cell_pairs(const ffx_cells *cells)
{
    const uint64_t most = FFX_MAX_CELL_PAIRS(cells->count);
    if ((uint64_t)cells->count * cells->count <= most)
        return FFX_OK;
    const uint32_t *start = cells->sort.start;
    uint64_t pairs = 0, fullest = 0;
    for (size_t first = 0; first < cells->strips.count * FFX_STRIP; first += FFX_STRIP) {
        if (start[first + FFX_STRIP] - start[first] <= 1024) /* Too few to exceed `most`. */
            continue;
        for (size_t cell = first; cell < first + FFX_STRIP; cell++) {
            const uint64_t count = start[cell + 1] - start[cell];
            pairs += count * count;
            fullest = count > fullest ? count : fullest;
        }
    }
    if (pairs <= most)
        return FFX_OK;
    return ffx_fail(FFX_ERROR_LIMIT,
                    "up to %" PRIu64 " points share a cell of %g m, which makes %g pairs, but the "
                    "limit is %g; check the spacing, and remove piles and distant strays",
                    fullest, cells->cell_size, (double)pairs, (double)most);
}

ffx_status ffx_neighbours_find(ffx_context *context, ffx_neighbours *neighbours,
                               const ffx_neighbour_search *search)
{
    FFX_TRY(check_cell_pairs(search->cells));
    FFX_TRY(FFX_RESERVE(context, neighbours->groups, search->query_count / FFX_GROUP + 1));
    if (!neighbours->indices) {
        neighbours->row_capacity = 0;
        FFX_TRY(FFX_RESERVE(context, neighbours->indices, 0));
    }
    /* The lists' size is known only after a search. Searching again when they have outgrown their
     * array is rare, and so cheaper than counting first. */
    FFX_DISPATCH(context, ffx_neighbours_fill)(context, neighbours, search);
    if (neighbours->row_count <= neighbours->row_capacity)
        return FFX_OK;
    if (neighbours->row_count > UINT32_MAX)
        return ffx_fail(FFX_ERROR_LIMIT, "%zu points have more neighbours than can be listed",
                        search->query_count);
    /* Small lists vary more from step to step, and their headroom costs little. */
    const size_t rows = neighbours->row_count;
    const size_t capacity = rows + max_z(rows / 20, min_z(rows / 2, 8192));
    ffx_free(neighbours->indices);
    neighbours->indices = NULL;
    FFX_TRY(FFX_RESERVE(context, neighbours->indices, capacity * FFX_GROUP));
    neighbours->row_capacity = capacity;
    FFX_DISPATCH(context, ffx_neighbours_fill)(context, neighbours, search);
    return FFX_OK;
}

void ffx_neighbours_free(ffx_neighbours *neighbours)
{
    ffx_free(neighbours->groups);
    ffx_free(neighbours->indices);
}
