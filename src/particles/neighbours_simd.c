#include "particles/neighbours.h"

#include "core/parallel.h"
#include "core/vec.h"
#include "core/wide.h"

enum {
    LIST_ROOM = FFX_MAX_NEIGHBOURS + 2 * FFX_GROUP,
    SHORTLIST_ROOM = 768,
    MIN_SHARERS = 3, /* Fewer queries do not repay a shortlist. */
};

/* What a batch of consecutive queries in one cell has in common. */
typedef struct nearby {
    size_t end; /* Of the batch. */
    ffx_run runs[FFX_NEAR_RUNS];
    int run_count;
    /* The points of those runs that are in reach of the batch's bounds: under half of them, and
     * packed, so that each query makes one short pass with full vectors. */
    bool has_shortlist;
    size_t length;
    _Alignas(32) uint32_t index[SHORTLIST_ROOM + FFX_GROUP];
    _Alignas(32) float position[3][SHORTLIST_ROOM + FFX_GROUP];
} nearby;

FFX_INLINE wide gap_along(wide coordinate, wide lower, wide upper)
{
    return coordinate - wide_min(wide_max(coordinate, lower), upper);
}

FFX_INLINE void make_shortlist(const ffx_neighbour_search *search, nearby *near, ffx_box bounds)
{
    float *const points[3] = {search->points[0], search->points[1], search->points[2]};
    const wide3 lower = wide3_set(bounds.lower), upper = wide3_set(bounds.upper);
    const wide limit = wide_set(1.0001f * search->radius * search->radius);
    uint32_t *end = near->index;
    for (int r = 0; r < near->run_count; r++) {
        const ffx_run run = near->runs[r];
        for (uint32_t j = run.begin; j < run.end; j += FFX_LANES) {
            const wide3 p = wide3_load(points, j);
            const wide3 gap = {gap_along(p.x, lower.x, upper.x), gap_along(p.y, lower.y, upper.y),
                               gap_along(p.z, lower.z, upper.z)};
            const wide_int in_reach = (wide3_dot(gap, gap) < limit) & wide_before(j, run.end);
            end = wide_append_indices(end, j, wide_bits(in_reach));
        }
    }
    const size_t length = near->length = (size_t)(end - near->index);
    for (size_t k = 0; k < length; k++) {
        const uint32_t j = near->index[k];
        near->position[0][k] = points[0][j];
        near->position[1][k] = points[1][j];
        near->position[2][k] = points[2][j];
    }
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++)
        wide_store(near->position[axis] + length, wide_set(INFINITY));
}

static void start_batch(const ffx_neighbour_search *search, nearby *near, size_t first, size_t end)
{
    const ffx_vec3 point = v3_load(search->queries, first);
    const ffx_cell cell = ffx_cells_locate(search->cells, point);
    ffx_box bounds = {point, point};
    for (near->end = first + 1; near->end < end; near->end++) {
        const ffx_vec3 next = v3_load(search->queries, near->end);
        const ffx_cell other = ffx_cells_locate(search->cells, next);
        if (other.x != cell.x || other.y != cell.y || other.z != cell.z)
            break;
        bounds = box_include(bounds, next);
    }
    near->run_count = ffx_cells_near(search->cells, cell, near->runs);
    size_t candidates = 0;
    for (int r = 0; r < near->run_count; r++)
        candidates += near->runs[r].end - near->runs[r].begin;
    near->has_shortlist = near->end - first >= MIN_SHARERS && candidates <= SHORTLIST_ROOM;
    if (near->has_shortlist)
        make_shortlist(search, near, bounds);
}

/* One query. `self` is the index to leave out, or -1. */
typedef struct probe {
    wide3 centre;
    wide limit;
    int32_t self;
} probe;

FFX_INLINE wide_int is_neighbour(const probe *from, wide3 point, wide_int index)
{
    const wide3 offset = wide3_sub(point, from->centre);
    return (wide3_dot(offset, offset) < from->limit) & (index != from->self);
}

FFX_INLINE uint32_t *scan_runs(const ffx_neighbour_search *search, const nearby *near,
                               const probe *from, uint32_t *list)
{
    float *const points[3] = {search->points[0], search->points[1], search->points[2]};
    uint32_t *end = list;
    for (int r = 0; r < near->run_count; r++) {
        const ffx_run run = near->runs[r];
        for (uint32_t j = run.begin; j < run.end && end <= list + FFX_MAX_NEIGHBOURS;
             j += FFX_LANES) {
            const wide_int index = wide_lane_numbers() + (int32_t)j;
            const wide_int found = is_neighbour(from, wide3_load(points, j), index);
            end = wide_append_indices(end, j, wide_bits(found & (index < (int32_t)run.end)));
        }
    }
    return end;
}

FFX_INLINE uint32_t *scan_shortlist(nearby *near, const probe *from, uint32_t *list)
{
    float *const points[3] = {near->position[0], near->position[1], near->position[2]};
    const size_t length = near->length;
    uint32_t *end = list;
    for (size_t k = 0; k < length && end <= list + FFX_MAX_NEIGHBOURS; k += FFX_LANES) {
        const wide_int index = wide_load_int(near->index + k);
        const wide_int found = is_neighbour(from, wide3_load(points, k), index);
        end = wide_append_values(end, index, wide_bits(found));
    }
    return end;
}

/* Returns the length of the list, which passes FFX_MAX_NEIGHBOURS only if it was cut short. */
FFX_INLINE size_t list_neighbours(const ffx_neighbour_search *search, nearby *near, size_t query,
                                  uint32_t *list)
{
    const probe from = {wide3_set(v3_load(search->queries, query)),
                        wide_set(search->radius * search->radius),
                        search->queries[0] == search->points[0] ? (int32_t)query : -1};
    const uint32_t *end = near->has_shortlist ? scan_shortlist(near, &from, list)
                                              : scan_runs(search, near, &from, list);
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
        nearby near = {.end = range.begin};
        uint32_t lists[FFX_GROUP][LIST_ROOM];
        for (size_t first = range.begin; first < range.end; first += FFX_GROUP) {
            size_t lengths[FFX_GROUP] = {0}, rows = 0;
            for (size_t lane = 0; lane < FFX_GROUP && first + lane < range.end; lane++) {
                if (first + lane == near.end)
                    start_batch(search, &near, first + lane, range.end);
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
