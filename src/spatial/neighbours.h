/* Fixed-radius neighbour lists, interleaved so that a SIMD kernel serves FFX_LANES queries at once.
 *
 * Queries come in groups of FFX_GROUP. Row k of a group holds the k-th neighbour of each of its
 * queries, in rising order. Shorter lists are padded with the index one past the last point: keep a
 * harmless record there, or mask it.
 *
 *     const ffx_neighbour_list list = ffx_neighbours_of(neighbours, i);
 *     for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP)
 *         wide_gather4(records, 4, row, fields);        or, for query i alone, *row
 */
#ifndef FFX_SPATIAL_NEIGHBOURS_H
#define FFX_SPATIAL_NEIGHBOURS_H

#include "exec/dispatch.h"
#include "spatial/cells.h"

enum {
    FFX_MAX_NEIGHBOURS = 256
};

typedef struct ffx_neighbour_group {
    uint32_t first_row, rows;
} ffx_neighbour_group;

/* Zeroed, it is ready for use. */
typedef struct ffx_neighbours {
    ffx_neighbour_group *groups;
    uint32_t *indices;
    size_t row_capacity;
    size_t row_count; /* Rows in use lie below this. It sizes arrays with a value per pair. */
    bool truncated;   /* Some query's list was cut off at FFX_MAX_NEIGHBOURS. */
} ffx_neighbours;

typedef struct ffx_neighbour_search {
    const ffx_cells *cells;
    float *const *points;  /* Three columns, in the cells' order. */
    float *const *queries; /* Three columns. If these are `points`, no point lists itself. */
    size_t query_count;    /* The search is fastest if consecutive queries share a cell. */
    float radius;          /* At most the cell size. Neighbours are strictly nearer. */
} ffx_neighbour_search;

typedef struct ffx_neighbour_list {
    const uint32_t *begin, *end;
} ffx_neighbour_list;

static inline ffx_neighbour_list ffx_neighbours_of(const ffx_neighbours *neighbours, size_t query)
{
    const ffx_neighbour_group group = neighbours->groups[query / FFX_GROUP];
    const uint32_t *rows = neighbours->indices + (size_t)group.first_row * FFX_GROUP;
    return (ffx_neighbour_list){rows + query % FFX_GROUP, rows + (size_t)group.rows * FFX_GROUP};
}

ffx_status ffx_neighbours_find(ffx_context *context, ffx_neighbours *neighbours,
                               const ffx_neighbour_search *search);
void ffx_neighbours_free(ffx_neighbours *neighbours);

/* Fills the lists as far as they fit, and sets row_count to what they need. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_neighbours_fill,
                          (const ffx_context *context, ffx_neighbours *neighbours,
                           const ffx_neighbour_search *search));

#endif
