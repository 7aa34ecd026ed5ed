#include "particles/neighbours.h"

#include "core/parallel.h"
#include "core/vec.h"
#include "core/wide.h"

enum {
    LIST_ROOM = FFX_MAX_NEIGHBOURS + 2 * FFX_GROUP
};

/* The runs round the last query's cell, which the next query mostly shares. */
typedef struct nearby {
    ffx_cell cell;
    ffx_run runs[FFX_NEAR_RUNS];
    int run_count;
} nearby;

/* Returns the length of the list, which passes FFX_MAX_NEIGHBOURS only if it was cut short. */
FFX_INLINE size_t list_neighbours(const ffx_neighbour_search *search, nearby *near, size_t query,
                                  uint32_t *list)
{
    const ffx_vec3 point = v3_load(search->queries, query);
    const ffx_cell cell = ffx_cells_locate(search->cells, point);
    if (cell.x != near->cell.x || cell.y != near->cell.y || cell.z != near->cell.z) {
        near->cell = cell;
        near->run_count = ffx_cells_near(search->cells, cell, near->runs);
    }
    float *const points[3] = {search->points[0], search->points[1], search->points[2]};
    const wide3 centre = wide3_set(point);
    const wide limit = wide_set(search->radius * search->radius);
    const int32_t self = search->queries[0] == points[0] ? (int32_t)query : -1;
    uint32_t *end = list;
    for (int r = 0; r < near->run_count; r++) {
        const ffx_run run = near->runs[r];
        for (uint32_t j = run.begin; j < run.end && end <= list + FFX_MAX_NEIGHBOURS;
             j += FFX_LANES) {
            const wide3 offset = wide3_sub(wide3_load(points, j), centre);
            const wide_int index = wide_lane_numbers() + (int32_t)j;
            const wide_int is_neighbour =
                (wide3_dot(offset, offset) < limit) & (index < (int32_t)run.end) & (index != self);
            end = wide_append_indices(end, j, wide_bits(is_neighbour));
        }
    }
    return (size_t)(end - list);
}

static void interleave(uint32_t *rows, size_t row_count, uint32_t lists[FFX_GROUP][LIST_ROOM],
                       const size_t lengths[FFX_GROUP], uint32_t padding)
{
    const wide_int pad = (wide_int){0} + (int32_t)padding;
    for (size_t lane = 0; lane < FFX_GROUP; lane++)
        for (size_t k = lengths[lane]; k < row_count; k += FFX_LANES)
            wide_store_int(lists[lane] + k, pad);
    static const uint32_t lanes[FFX_GROUP] = {0, 1, 2, 3, 4, 5, 6, 7};
    for (size_t k = 0; k < row_count; k += 4) {
        for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES) {
            wide block[4];
            wide_gather4((const float *)(lists[0] + k), LIST_ROOM, lanes + lane, block);
            for (size_t row = 0; row < 4 && k + row < row_count; row++)
                wide_store_int(rows + (k + row) * FFX_GROUP + lane, (wide_int)block[row]);
        }
    }
}

void FFX_KERNEL(ffx_neighbours_fill)(const ffx_context *context, ffx_neighbours *neighbours,
                                     const ffx_neighbour_search *search)
{
    /* Threads claim rows as they go. That moves a group's rows about, but never changes them. */
    atomic_size_t rows_claimed = 0;
    int truncated = 0;
    const ffx_blocks blocks = ffx_blocks_of(search->query_count, 32 * FFX_GROUP);
    FFX_PARALLEL_FOR(context, 4 * search->query_count, reduction(| : truncated))
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        nearby near = {.cell = {-1, -1, -1}};
        uint32_t lists[FFX_GROUP][LIST_ROOM];
        for (size_t first = range.begin; first < range.end; first += FFX_GROUP) {
            size_t lengths[FFX_GROUP] = {0}, rows = 0;
            for (size_t lane = 0; lane < FFX_GROUP && first + lane < range.end; lane++) {
                const size_t length = list_neighbours(search, &near, first + lane, lists[lane]);
                truncated |= length > FFX_MAX_NEIGHBOURS;
                lengths[lane] = min_z(length, FFX_MAX_NEIGHBOURS);
                rows = max_z(rows, lengths[lane]);
            }
            const size_t first_row = rows > 0 ? atomic_fetch_add(&rows_claimed, rows) : 0;
            neighbours->groups[first / FFX_GROUP] =
                (ffx_neighbour_group){(uint32_t)first_row, (uint32_t)rows};
            if (first_row + rows <= neighbours->row_capacity)
                interleave(neighbours->indices + first_row * FFX_GROUP, rows, lists, lengths,
                           (uint32_t)search->cells->count);
        }
    }
    neighbours->row_count = rows_claimed;
    neighbours->truncated = truncated;
}
