/* The neighbour search, in three stages, none of which handles neighbours one by one:
 *
 * 1. A batch of queries from one cell tests the candidates around it, and keeps a bit for each.
 * 2. Each query puts each 32-bit mask of hits in the row where that mask's first neighbour belongs.
 * 3. A group's lanes go down the rows together, and each turns its lowest bit into an index.
 *
 * Appending neighbours as they are found is slower: loads wait for the address of each store. */
#include "spatial/neighbours.h"

#include "exec/parallel.h"
#include "math/vec.h"
#include "math/wide.h"
#include "spatial/cell_walk.h"

#include <stdatomic.h>

enum {
    BATCH = 8,     /* Queries that are tested together. */
    SUB_BATCH = 4, /* Queries whose masks are stored together: as many as stay in registers. */
    OCTET = 8,     /* Candidates whose hits fill a byte. */
    SPAN = 32,     /* Candidates whose hits fill a mask. */
    MAX_JOINED_CELLS = 3,
    MAX_SPANS = 48,
    MAX_OCTETS = MAX_SPANS * SPAN / OCTET,
    TOO_MANY = FFX_MAX_NEIGHBOURS + 1,
    CLAIMED_GROUPS = 64, /* The most groups for which rows are claimed at once. */
    PARTS_PER_THREAD = 4,
    MIN_PART_GROUPS = 16, /* A smaller part would not repay clearing a searcher. */
};

/* Up to SPAN consecutive points. */
typedef struct span {
    uint32_t first, first_octet;
    uint32_t present; /* A bit for each point. */
} span;

/* The points around a cell, in rising order, or as many of them as fit. */
typedef struct candidates {
    span spans[MAX_SPANS];
    uint32_t octets[MAX_OCTETS]; /* The first point of each octet. */
    size_t span_count, octet_count;
    ffx_run own_row; /* The candidates in the cell's own row. They begin at `own_octet`. */
    size_t own_octet;
} candidates;

typedef struct mask_row {
    _Alignas(
        64) uint32_t found[FFX_GROUP]; /* A span's hits, or 0 if the previous span's continue. */
    uint32_t first[FFX_GROUP];         /* That span's first point. */
} mask_row;

/* The neighbours of one group as masks, until all its queries are done. A list that is too long
 * stops at TOO_MANY. */
typedef struct mask_list {
    mask_row rows[TOO_MANY + SPAN + 1]; /* A pointer may pass TOO_MANY by a span. */
    uint32_t lengths[FFX_GROUP];
} mask_list;

/* The state of the search over one part of the queries. */
typedef struct searcher {
    mask_list pending[2]; /* A batch may reach into the next group. */
    ffx_neighbour_search search;
    ffx_cell_walk walk;
    ffx_cell cell;         /* The cell of the current queries. */
    const uint32_t *strip; /* ffx_cells_strip of `cell`. */
    candidates near;
    uint8_t found[BATCH][MAX_OCTETS + sizeof(uint32_t)];
    ffx_range free_rows;
    bool skips_self, truncated;
} searcher;

FFX_INLINE mask_list *masks_of(searcher *s, size_t query)
{
    return &s->pending[query / FFX_GROUP % 2];
}

/* Visits the cell of a query that is itself one of the points. Returns the end of the queries that
 * share its candidates. Cells with few points are joined, to fill a batch. */
FFX_INLINE size_t walk_to_point(searcher *s, size_t point)
{
    const ffx_cells *cells = s->search.cells;
    if (!s->strip || point >= s->strip[FFX_STRIP]) {
        s->cell = ffx_cells_locate(cells, v3_load(s->search.points, point));
        s->strip = ffx_cells_strip(cells, s->cell);
        if (!s->strip) { /* The point has moved since the sort. */
            ffx_cell_walk_to(cells, &s->walk, s->cell, 1);
            return point + 1;
        }
    }
    int32_t at = s->cell.x % FFX_STRIP, width = 1;
    for (; at < FFX_STRIP - 1 && point >= s->strip[at + 1]; at++)
        s->cell.x++;
    while (width < MAX_JOINED_CELLS && at + width < FFX_STRIP &&
           s->strip[at + width + 1] <= point + BATCH)
        width++;
    ffx_cell_walk_to(cells, &s->walk, s->cell, width);
    return max_z(s->strip[at + width], point + 1);
}

/* Visits the cell of any query. Returns the end of the consecutive queries in that cell. */
FFX_INLINE size_t walk_to_query(searcher *s, size_t query, size_t end)
{
    const ffx_cells *cells = s->search.cells;
    const ffx_cell cell = ffx_cells_locate(cells, v3_load(s->search.queries, query));
    ffx_cell_walk_to(cells, &s->walk, cell, 1);
    for (query++; query < end; query++) {
        const ffx_cell other = ffx_cells_locate(cells, v3_load(s->search.queries, query));
        if (other.x != cell.x || other.y != cell.y || other.z != cell.z)
            break;
    }
    return query;
}

/* Lists the runs' points from index `from` on. Returns the first that did not fit, or 0 if all did.
 */
FFX_INLINE uint32_t list_candidates(candidates *near, const ffx_run runs[FFX_NEAR_RUNS],
                                    uint32_t from)
{
    uint32_t spans = 0, octets = 0, rest = 0;
    near->own_row = (ffx_run){0, 0};
    FFX_UNROLL
    for (int r = 0; r < FFX_NEAR_RUNS; r++) {
        const uint32_t begin = runs[r].begin > from ? runs[r].begin : from, end = runs[r].end;
        if (r == FFX_OWN_RUN) {
            near->own_row = (ffx_run){begin, end};
            near->own_octet = octets;
        }
        for (uint32_t first = begin; first < end; first += SPAN) {
            if (spans == MAX_SPANS) {
                rest = first;
                goto full;
            }
            const uint32_t length = end - first < SPAN ? end - first : SPAN;
            near->spans[spans++] = (span){first, octets, UINT32_MAX >> (SPAN - length)};
            uint32_t *const to = near->octets + octets;
            FFX_UNROLL
            for (uint32_t k = 0; k < SPAN / OCTET; k++)
                to[k] = first + k * OCTET;
            octets += (length + OCTET - 1) / OCTET;
        }
    }
full:
    near->span_count = spans;
    near->octet_count = octets;
    return rest;
}

FFX_INLINE void test_candidates(searcher *s, size_t first, size_t batch)
{
    float *const points[3] = {s->search.points[0], s->search.points[1], s->search.points[2]};
    const wide limit = wide_set(s->search.radius * s->search.radius);
    wide3 centres[BATCH];
    FFX_UNROLL
    for (size_t member = 0; member < batch; member++)
        centres[member] = wide3_set(v3_load(s->search.queries, first + member));
    const size_t count = s->near.octet_count;
    for (size_t octet = 0; octet < count; octet++) {
        unsigned bits[BATCH] = {0};
        FFX_UNROLL
        for (size_t lane = 0; lane < OCTET; lane += FFX_LANES) {
            const wide3 point = wide3_load(points, s->near.octets[octet] + lane);
            FFX_UNROLL
            for (size_t member = 0; member < batch; member++) {
                const wide3 d = wide3_sub(point, centres[member]);
                bits[member] |= wide_bits(wide3_dot(d, d) < limit) << lane;
            }
        }
        FFX_UNROLL
        for (size_t member = 0; member < batch; member++)
            s->found[member][octet] = (uint8_t)bits[member];
    }
}

FFX_INLINE void exclude_self_pairs(searcher *s, size_t first, size_t batch)
{
    const candidates *near = &s->near;
    FFX_UNROLL
    for (size_t member = 0; member < batch; member++) {
        const size_t self = first + member, place = self - near->own_row.begin;
        const size_t octet = near->own_octet + place / OCTET;
        if (self >= near->own_row.begin && self < near->own_row.end && octet < near->octet_count)
            s->found[member][octet] &= (uint8_t) ~(1u << place % OCTET);
    }
}

FFX_INLINE uint32_t word_at(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* Appends the hit masks of `sub_batch` queries, which follow the batch's first `skipped`. */
FFX_INLINE void store_masks(searcher *s, size_t first, size_t skipped, size_t sub_batch)
{
    enum {
        PITCH = sizeof(mask_row) / sizeof(uint32_t)
    };
    first += skipped;
    uint32_t *at[SUB_BATCH], *last[SUB_BATCH];
    FFX_UNROLL
    for (size_t member = 0; member < sub_batch; member++) {
        mask_list *group = masks_of(s, first + member);
        const size_t lane = (first + member) % FFX_GROUP;
        at[member] = &group->rows[group->lengths[lane]].found[lane];
        last[member] = &group->rows[TOO_MANY].found[lane];
    }
    const span *end = s->near.spans + s->near.span_count;
    for (const span *next = s->near.spans; next < end; next++) {
        const span points = *next;
        uint32_t found[SUB_BATCH];
        FFX_UNROLL
        for (size_t member = 0; member < sub_batch; member++)
            found[member] =
                word_at(s->found[skipped + member] + points.first_octet) & points.present;
        FFX_UNROLL
        for (size_t member = 0; member < sub_batch; member++) {
            at[member][0] = found[member];
            at[member][FFX_GROUP] = points.first;
            at[member] += (size_t)wide_count_bits(found[member]) * PITCH;
            if (__builtin_expect(at[member] > last[member], 0))
                at[member] = last[member];
        }
    }
    FFX_UNROLL
    for (size_t member = 0; member < sub_batch; member++)
        masks_of(s, first + member)->lengths[(first + member) % FFX_GROUP] =
            (uint32_t)(TOO_MANY - (size_t)(last[member] - at[member]) / PITCH);
}

FFX_INLINE void search_batch_of(searcher *s, size_t first, size_t batch)
{
    test_candidates(s, first, batch);
    if (s->skips_self)
        exclude_self_pairs(s, first, batch);
    const size_t sub_batch = batch > SUB_BATCH ? batch / 2 : batch;
    store_masks(s, first, 0, sub_batch);
    if (sub_batch < batch)
        store_masks(s, first, sub_batch, batch - sub_batch);
}

/* Each size of batch gets its own unrolled code. */
static void search_batch(searcher *s, size_t first, size_t batch)
{
    FFX_UNROLL
    for (size_t size = 1; size <= BATCH; size++)
        if (batch == size)
            search_batch_of(s, first, size);
}

/* Searches for one query whose candidates do not all fit at once, until its list is full. */
static void search_in_pieces(searcher *s, size_t query)
{
    const uint32_t *length = &masks_of(s, query)->lengths[query % FFX_GROUP];
    uint32_t from = 0;
    do {
        from = list_candidates(&s->near, s->walk.runs, from);
        search_batch(s, query, 1);
    } while (from > 0 && *length <= FFX_MAX_NEIGHBOURS);
}

/* Turns a group's masks into rows of indices, and clears the masks. */
FFX_INLINE void expand_masks(mask_list *group, uint32_t *to, size_t rows, uint32_t padding)
{
    for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES) {
        wide_int left = {0}, first = {0};
        for (size_t row = 0; row < rows; row++) {
            const wide_int fresh = wide_load_int(group->rows[row].found + lane);
            first =
                wide_select_int(fresh == 0, first, wide_load_int(group->rows[row].first + lane));
            wide_store_int(group->rows[row].found + lane, (wide_int){0});
            left |= fresh;
            const wide_int none = left == 0;
            const wide_int index = first + wide_take_lowest_bit(&left);
            __builtin_prefetch(to + (row + 64) * FFX_GROUP, 1);
            wide_store_int(to + row * FFX_GROUP + lane,
                           wide_select_int(none, (wide_int){0} + (int32_t)padding, index));
        }
    }
}

/* Claims rows for many groups at once, so that later passes stream through them. The rows' location
 * depends on which thread comes first. Their contents do not, and nor does their total number,
 * which a second search relies on. */
FFX_INLINE size_t take_rows(searcher *s, atomic_size_t *claimed, size_t rows, size_t groups_left)
{
    if (s->free_rows.begin + rows > s->free_rows.end) {
        const size_t more = rows * min_z(groups_left / 4 + 1, CLAIMED_GROUPS);
        const size_t begin = atomic_fetch_add(claimed, more);
        s->free_rows = (ffx_range){begin, begin + more};
    }
    s->free_rows.begin += rows;
    return s->free_rows.begin - rows;
}

FFX_INLINE void write_group(searcher *s, ffx_neighbours *neighbours, atomic_size_t *claimed,
                            size_t first, size_t end)
{
    mask_list *group = masks_of(s, first);
    uint32_t longest = 0;
    for (size_t lane = 0; lane < FFX_GROUP; lane++)
        longest = group->lengths[lane] > longest ? group->lengths[lane] : longest;
    s->truncated |= longest > FFX_MAX_NEIGHBOURS;
    const size_t rows = min_z(longest, FFX_MAX_NEIGHBOURS);
    const size_t first_row = take_rows(s, claimed, rows, (end - first) / FFX_GROUP);
    neighbours->groups[first / FFX_GROUP] =
        (ffx_neighbour_group){(uint32_t)first_row, (uint32_t)rows};
    if (first_row + rows <= neighbours->row_capacity)
        expand_masks(group, neighbours->indices + first_row * FFX_GROUP, rows,
                     (uint32_t)s->search.cells->count);
    else
        memset(group->rows, 0, rows * sizeof *group->rows);
    memset(group->lengths, 0, sizeof group->lengths);
}

/* Lists the neighbours of the queries in `range`. Returns whether any list was truncated. */
static bool search_range(ffx_neighbours *neighbours, const ffx_neighbour_search *search,
                         atomic_size_t *claimed, ffx_range range)
{
    searcher s = {.search = *search, .skips_self = search->queries[0] == search->points[0]};
    size_t query = range.begin, written = range.begin;
    while (query < range.end) {
        const size_t cell_end = s.skips_self ? min_z(walk_to_point(&s, query), range.end)
                                             : walk_to_query(&s, query, range.end);
        const bool crowded = list_candidates(&s.near, s.walk.runs, 0) > 0;
        while (query < cell_end) {
            const size_t left = cell_end - query;
            const size_t batch = crowded ? 1 : left <= BATCH ? left : min_z(left / 2, BATCH);
            if (crowded)
                search_in_pieces(&s, query);
            else
                search_batch(&s, query, batch);
            query += batch;
            for (; written < query && (written + FFX_GROUP <= query || query == range.end);
                 written += FFX_GROUP)
                write_group(&s, neighbours, claimed, written, range.end);
        }
    }
    return s.truncated;
}

typedef struct fill_job {
    ffx_neighbours *neighbours;
    const ffx_neighbour_search *search;
    size_t groups, parts;
    atomic_size_t *rows_claimed;
    atomic_bool *truncated;
} fill_job;

static void search_part(const void *data, size_t part, size_t worker)
{
    (void)worker;
    const fill_job *job = data;
    const ffx_range range = {
        job->groups * part / job->parts * FFX_GROUP,
        min_z(job->groups * (part + 1) / job->parts * FFX_GROUP, job->search->query_count)};
    if (search_range(job->neighbours, job->search, job->rows_claimed, range))
        *job->truncated = true;
}

void FFX_SIMD_FUNCTION(ffx_neighbours_fill)(const ffx_context *context, ffx_neighbours *neighbours,
                                            const ffx_neighbour_search *search)
{
    const size_t count = search->query_count, groups = (count + FFX_GROUP - 1) / FFX_GROUP;
    /* The parts are cut here, because a second search must claim as many rows as the first. */
    const size_t threads = (size_t)ffx_threads_for(context, count);
    const size_t parts =
        threads > 1 ? min_z(PARTS_PER_THREAD * threads, groups / MIN_PART_GROUPS + 1) : 1;
    atomic_size_t rows_claimed = 0;
    atomic_bool truncated = false;
    const fill_job job = {neighbours, search, groups, parts, &rows_claimed, &truncated};
    ffx_parallel_tasks(context, parts, count, search_part, &job);
    neighbours->row_count = rows_claimed;
    neighbours->truncated = truncated;
}
