/* Queries that share a cell share a list of candidates, and a few of them at a time test each
 * vector of it. Hits are noted as one-byte places in that list and turned into indices afterwards,
 * because a whole vector stored at an odd address costs more than the test itself. */
#include "particles/neighbours.h"

#include "core/parallel.h"
#include "core/vec.h"
#include "core/wide.h"

enum {
    TEAM = 3,    /* Queries that are tested together: as many as stay in registers. */
    PAGE = 256,  /* Candidates that one byte can tell apart. */
    STRIDE = 32, /* Candidates listed, and */
    BURST = 8,   /* hits copied, without asking whether there are so many. */
    MAX_CANDIDATES = 8 * PAGE,
    CLAIMED_GROUPS = 64,
    ALL_LANES = (1 << FFX_LANES) - 1,
};

/* The points round a cell, in rising order and in whole vectors. A vector may run on into other
 * cells: those points fail the test, or are neighbours that the next run then leaves out. */
typedef struct candidates {
    size_t count;
    ptrdiff_t own_shift; /* From the index of a point of the cell itself to its place here. */
    _Alignas(32) uint32_t index[MAX_CANDIDATES + STRIDE];
    /* For each vector and each query of a team, the lanes that may be listed. */
    uint8_t allowed[MAX_CANDIDATES / FFX_LANES][4];
} candidates;

/* The lists of one group, until all its queries are done. */
typedef struct draft {
    _Alignas(32) uint32_t lengths[FFX_GROUP];
    uint32_t rows[FFX_MAX_NEIGHBOURS + BURST][FFX_GROUP];
} draft;

/* One thread's state. */
typedef struct searcher {
    ffx_neighbour_search search;
    bool skips_self, truncated;
    ffx_cell_cursor cursor;
    ffx_run runs[FFX_NEAR_RUNS];
    candidates near;
    uint8_t hits[TEAM][PAGE + 2 * BURST];
    draft drafts[2]; /* A team may reach into the next group. */
    ffx_range free_rows;
} searcher;

FFX_INLINE draft *draft_of(searcher *s, size_t query)
{
    return &s->drafts[query / FFX_GROUP % 2];
}

/* Finds the runs round a query, and returns the end of the queries that share its cell. */
FFX_INLINE size_t enter_cell(searcher *s, size_t query, size_t end)
{
    const ffx_cells *cells = s->search.cells;
    const ffx_cell cell = ffx_cells_locate(cells, v3_load(s->search.queries, query));
    const ffx_run own = ffx_cells_visit(cells, &s->cursor, cell, s->runs);
    if (s->skips_self)
        return min_z(max_z(own.end, query + 1), end);
    for (query++; query < end; query++) {
        const ffx_cell other = ffx_cells_locate(cells, v3_load(s->search.queries, query));
        if (other.x != cell.x || other.y != cell.y || other.z != cell.z)
            break;
    }
    return query;
}

/* False if there are too many. */
FFX_INLINE bool list_candidates(candidates *near, const ffx_run runs[FFX_NEAR_RUNS])
{
    size_t count = 0, covered = 0;
    FFX_UNROLL
    for (int r = 0; r < FFX_NEAR_RUNS; r++) {
        const size_t begin = max_z(runs[r].begin, covered);
        if (r == FFX_NEAR_RUNS / 2)
            near->own_shift = (ptrdiff_t)count - (ptrdiff_t)begin;
        if (begin >= runs[r].end)
            continue;
        const size_t length = (runs[r].end - begin + FFX_LANES - 1) / FFX_LANES * FFX_LANES;
        if (count + length > MAX_CANDIDATES)
            return false;
        wide_int index = wide_lane_numbers() + (int32_t)begin;
        for (size_t done = 0; done < length; done += STRIDE) {
            FFX_UNROLL
            for (size_t k = 0; k < STRIDE; k += FFX_LANES, index += FFX_LANES)
                wide_store_int(near->index + count + done + k, index);
        }
        count += length;
        covered = begin + length;
    }
    near->count = count;
    return true;
}

/* Forbids the lanes beyond the last point, or allows them again. */
FFX_INLINE void toggle_tail(candidates *near, size_t point_count)
{
    if (near->count == 0 || near->index[near->count - 1] < point_count)
        return;
    const size_t points = point_count - near->index[near->count - FFX_LANES];
    for (int member = 0; member < TEAM; member++)
        near->allowed[near->count / FFX_LANES - 1][member] ^= (uint8_t)(ALL_LANES << points);
}

/* The same for each query's own point. */
FFX_INLINE void toggle_selves(candidates *near, size_t first, size_t team)
{
    FFX_UNROLL
    for (size_t member = 0; member < team; member++) {
        const size_t place = first + member + (size_t)near->own_shift;
        if (place < near->count)
            near->allowed[place / FFX_LANES][member] ^= (uint8_t)(1 << place % FFX_LANES);
    }
}

/* Fills s->hits from the candidates of one page, and says where each query's end. */
FFX_INLINE void test_page(searcher *s, size_t page, size_t first, size_t team, uint8_t *ends[TEAM])
{
    float *const points[3] = {s->search.points[0], s->search.points[1], s->search.points[2]};
    const wide limit = wide_set(s->search.radius * s->search.radius);
    wide3 centres[TEAM];
    FFX_UNROLL
    for (size_t member = 0; member < team; member++) {
        centres[member] = wide3_set(v3_load(s->search.queries, first + member));
        ends[member] = s->hits[member];
    }
    const size_t end = min_z(page + PAGE, s->near.count) / FFX_LANES;
    uint64_t places = 0;
    for (size_t vector = page / FFX_LANES; vector < end; vector++) {
        const wide3 point = wide3_load(points, s->near.index[vector * FFX_LANES]);
        FFX_UNROLL
        for (size_t member = 0; member < team; member++) {
            const wide3 d = wide3_sub(point, centres[member]);
            const size_t bits = wide_sign_bits(d.x * d.x - limit + d.y * d.y + d.z * d.z) &
                                s->near.allowed[vector][member];
            uint64_t hits;
            memcpy(&hits, ffx_set_bits[bits], sizeof hits);
            hits += places;
            memcpy(ends[member], &hits, sizeof hits);
            ends[member] += ffx_set_bit_count[bits];
        }
        places += FFX_LANES * 0x0101010101010101u;
    }
}

FFX_INLINE void copy_hits(searcher *s, size_t query, const uint32_t *index, const uint8_t *hits,
                          size_t count)
{
    draft *group = draft_of(s, query);
    const size_t lane = query % FFX_GROUP, length = group->lengths[lane];
    if (length + count > FFX_MAX_NEIGHBOURS) {
        count = FFX_MAX_NEIGHBOURS - length;
        s->truncated = true;
    }
    group->lengths[lane] = (uint32_t)(length + count);
    uint32_t *to = &group->rows[length][lane];
    for (const uint8_t *end = hits + count; hits < end; hits += BURST, to += BURST * FFX_GROUP) {
        FFX_UNROLL
        for (size_t k = 0; k < BURST; k++)
            to[k * FFX_GROUP] = index[hits[k]];
    }
}

FFX_INLINE void search_team(searcher *s, size_t first, size_t team)
{
    if (s->skips_self)
        toggle_selves(&s->near, first, team);
    for (size_t page = 0; page < s->near.count; page += PAGE) {
        uint8_t *ends[TEAM];
        test_page(s, page, first, team, ends);
        FFX_UNROLL
        for (size_t member = 0; member < team; member++)
            copy_hits(s, first + member, s->near.index + page, s->hits[member],
                      (size_t)(ends[member] - s->hits[member]));
    }
    if (s->skips_self)
        toggle_selves(&s->near, first, team);
}

/* For a crowd that does not fit the candidates. Its lists fill up early. */
static void search_crowd(searcher *s, size_t query)
{
    draft *group = draft_of(s, query);
    const size_t lane = query % FFX_GROUP;
    const wide3 centre = wide3_set(v3_load(s->search.queries, query));
    const wide limit = wide_set(s->search.radius * s->search.radius);
    for (int r = 0; r < FFX_NEAR_RUNS; r++) {
        for (uint32_t j = s->runs[r].begin; j < s->runs[r].end; j += FFX_LANES) {
            const wide3 d = wide3_sub(wide3_load(s->search.points, j), centre);
            unsigned bits = wide_sign_bits(d.x * d.x - limit + d.y * d.y + d.z * d.z) &
                            wide_bits(wide_before(j, s->runs[r].end));
            for (; bits; bits &= bits - 1) {
                const uint32_t found = j + (uint32_t)__builtin_ctz(bits);
                if (s->skips_self && found == query)
                    continue;
                if (group->lengths[lane] == FFX_MAX_NEIGHBOURS) {
                    s->truncated = true;
                    return;
                }
                group->rows[group->lengths[lane]++][lane] = found;
            }
        }
    }
}

/* A thread claims rows for many groups at once, so that later passes stream through them. Where
 * they lie depends on the threads; what they hold does not. */
FFX_INLINE size_t take_rows(searcher *s, atomic_size_t *claimed, size_t rows, size_t groups_left)
{
    if (s->free_rows.begin + rows > s->free_rows.end) {
        const size_t more = rows * min_z(groups_left / 4 + 1, CLAIMED_GROUPS);
        const size_t begin = atomic_fetch_add(claimed, more);
        s->free_rows =
            (ffx_range){begin == s->free_rows.end ? s->free_rows.begin : begin, begin + more};
    }
    s->free_rows.begin += rows;
    return s->free_rows.begin - rows;
}

FFX_INLINE void publish_group(searcher *s, ffx_neighbours *neighbours, atomic_size_t *claimed,
                              size_t first, size_t end)
{
    draft *group = draft_of(s, first);
    size_t rows = 0;
    FFX_UNROLL
    for (size_t lane = 0; lane < FFX_GROUP; lane++)
        rows = max_z(rows, group->lengths[lane]);
    const size_t first_row = take_rows(s, claimed, rows, (end - first) / FFX_GROUP);
    neighbours->groups[first / FFX_GROUP] =
        (ffx_neighbour_group){(uint32_t)first_row, (uint32_t)rows};
    if (first_row + rows <= neighbours->row_capacity) {
        uint32_t *const to = neighbours->indices + first_row * FFX_GROUP;
        const wide_int padding = (wide_int){0} + (int32_t)s->search.cells->count;
        for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES) {
            wide_int left = wide_load_int(group->lengths + lane);
            for (size_t row = 0; row < rows; row++, left -= 1) {
                const wide index = (wide)wide_load_int(group->rows[row] + lane);
                wide_store_int(to + row * FFX_GROUP + lane,
                               (wide_int)wide_select(left > 0, index, (wide)padding));
            }
        }
    }
    memset(group->lengths, 0, sizeof group->lengths);
}

/* Returns whether a list was cut short. */
static bool search_range(ffx_neighbours *neighbours, const ffx_neighbour_search *search,
                         atomic_size_t *claimed, ffx_range range)
{
    searcher s = {.search = *search, .skips_self = search->queries[0] == search->points[0]};
    memset(s.near.allowed, 0xff, sizeof s.near.allowed);
    size_t query = range.begin, published = range.begin;
    while (query < range.end) {
        const size_t cell_end = enter_cell(&s, query, range.end);
        const bool crowded = !list_candidates(&s.near, s.runs);
        if (crowded)
            s.near.count = 0;
        toggle_tail(&s.near, search->cells->count);
        while (query < cell_end) {
            const size_t left = cell_end - query;
            const size_t team = crowded ? 1 : left == 4 ? 2 : min_z(left, TEAM);
            if (team == 3)
                search_team(&s, query, 3);
            else if (team == 2)
                search_team(&s, query, 2);
            else if (!crowded)
                search_team(&s, query, 1);
            else
                search_crowd(&s, query);
            query += team;
            for (; published < query && (published + FFX_GROUP <= query || query == range.end);
                 published += FFX_GROUP)
                publish_group(&s, neighbours, claimed, published, range.end);
        }
        toggle_tail(&s.near, search->cells->count);
    }
    return s.truncated;
}

void FFX_KERNEL(ffx_neighbours_fill)(const ffx_context *context, ffx_neighbours *neighbours,
                                     const ffx_neighbour_search *search)
{
    const size_t count = search->query_count, groups = (count + FFX_GROUP - 1) / FFX_GROUP;
    const size_t parts = (size_t)ffx_threads_for(context, 4 * count);
    atomic_size_t rows_claimed = 0;
    int truncated = 0;
    FFX_PARALLEL_FOR(context, 4 * count, reduction(| : truncated))
    for (size_t part = 0; part < parts; part++) {
        const ffx_range range = {groups * part / parts * FFX_GROUP,
                                 min_z(groups * (part + 1) / parts * FFX_GROUP, count)};
        truncated |= search_range(neighbours, search, &rows_claimed, range);
    }
    neighbours->row_count = rows_claimed;
    neighbours->truncated = truncated;
}
