/* The search in three stages, none of which handles neighbours one by one:
 *
 * 1. The queries of a cell test the points round it, and keep one bit for each.
 * 2. Each word of those bits is put in the row where its first neighbour belongs.
 * 3. A group's lanes go down the rows together, and each takes the lowest bit off its word.
 *
 * Appending neighbours as they are found is slower: loads wait for the address of each store. */
#include "spatial/neighbours.h"

#include "exec/parallel.h"
#include "math/vec.h"
#include "math/wide.h"
#include "spatial/cell_walk.h"

enum {
    TEAM = 8,  /* Queries that are tested together, */
    SQUAD = 4, /* and placed together: as many as stay in registers. */
    OCTET = 8, /* Points to a byte of bits, */
    SPAN = 32, /* and to a word. */
    MAX_JOINED_CELLS = 3,
    MAX_SPANS = 48,
    MAX_OCTETS = MAX_SPANS * SPAN / OCTET,
    TOO_MANY = FFX_MAX_NEIGHBOURS + 1,
    CLAIMED_GROUPS = 64,
};

/* Up to SPAN consecutive points. */
typedef struct span {
    uint32_t first, first_octet;
    uint32_t present; /* A bit for each point. */
} span;

/* The points round a cell, in rising order, or as many of them as fit. */
typedef struct candidates {
    span spans[MAX_SPANS];
    uint32_t octets[MAX_OCTETS]; /* The first point of each. */
    size_t span_count, octet_count;
    ffx_run own_row; /* Those in the cell's own row, which begin at own_octet. */
    size_t own_octet;
} candidates;

typedef struct draft_row {
    _Alignas(64) uint32_t found[FFX_GROUP]; /* A span's bits, or 0 while the last span's remain. */
    uint32_t first[FFX_GROUP];              /* That span's first point. */
} draft_row;

/* The lists of one group, until all its queries are done. A list that is too long stops at
 * TOO_MANY. */
typedef struct draft {
    draft_row rows[TOO_MANY + SPAN + 1]; /* A pointer may pass TOO_MANY by a span. */
    uint32_t lengths[FFX_GROUP];
} draft;

/* One thread's state. */
typedef struct searcher {
    draft drafts[2]; /* A team may reach into the next group. */
    ffx_neighbour_search search;
    ffx_cell_walk walk;
    ffx_cell cell;         /* That of the current queries. */
    const uint32_t *strip; /* Its ffx_cells_strip. */
    candidates near;
    uint8_t found[TEAM][MAX_OCTETS + sizeof(uint32_t)];
    ffx_range free_rows;
    bool skips_self, truncated;
} searcher;

FFX_INLINE draft *draft_of(searcher *s, size_t query)
{
    return &s->drafts[query / FFX_GROUP % 2];
}

/* Moves to the cell of a point that is its own query, and returns the end of those that share the
 * runs. Cells that hold few are joined to fill a team. */
FFX_INLINE size_t walk_to_point(searcher *s, size_t point)
{
    const ffx_cells *cells = s->search.cells;
    if (!s->strip || point >= s->strip[FFX_STRIP]) {
        s->cell = ffx_cells_locate(cells, v3_load(s->search.points, point));
        s->strip = ffx_cells_strip(cells, s->cell);
        if (!s->strip) { /* It has moved since the sort. */
            ffx_cell_walk_to(cells, &s->walk, s->cell, 1);
            return point + 1;
        }
    }
    int32_t at = s->cell.x % FFX_STRIP, width = 1;
    for (; at < FFX_STRIP - 1 && point >= s->strip[at + 1]; at++)
        s->cell.x++;
    while (width < MAX_JOINED_CELLS && at + width < FFX_STRIP &&
           s->strip[at + width + 1] <= point + TEAM)
        width++;
    ffx_cell_walk_to(cells, &s->walk, s->cell, width);
    return max_z(s->strip[at + width], point + 1);
}

/* The same for a query from elsewhere. */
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

/* Lists the points of the runs from index `from` on. Returns where to go on, or 0 if all fit. */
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

FFX_INLINE void test_candidates(searcher *s, size_t first, size_t team)
{
    float *const points[3] = {s->search.points[0], s->search.points[1], s->search.points[2]};
    const wide limit = wide_set(s->search.radius * s->search.radius);
    wide3 centres[TEAM];
    FFX_UNROLL
    for (size_t member = 0; member < team; member++)
        centres[member] = wide3_set(v3_load(s->search.queries, first + member));
    const size_t count = s->near.octet_count;
    for (size_t octet = 0; octet < count; octet++) {
        unsigned bits[TEAM] = {0};
        FFX_UNROLL
        for (size_t lane = 0; lane < OCTET; lane += FFX_LANES) {
            const wide3 point = wide3_load(points, s->near.octets[octet] + lane);
            FFX_UNROLL
            for (size_t member = 0; member < team; member++) {
                const wide3 d = wide3_sub(point, centres[member]);
                bits[member] |= wide_bits(wide3_dot(d, d) < limit) << lane;
            }
        }
        FFX_UNROLL
        for (size_t member = 0; member < team; member++)
            s->found[member][octet] = (uint8_t)bits[member];
    }
}

FFX_INLINE void forget_selves(searcher *s, size_t first, size_t team)
{
    const candidates *near = &s->near;
    FFX_UNROLL
    for (size_t member = 0; member < team; member++) {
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

/* For the members of a team that follow the first `skipped`. */
FFX_INLINE void place_words(searcher *s, size_t first, size_t skipped, size_t squad)
{
    enum {
        PITCH = sizeof(draft_row) / sizeof(uint32_t)
    };
    first += skipped;
    uint32_t *at[SQUAD], *last[SQUAD];
    FFX_UNROLL
    for (size_t member = 0; member < squad; member++) {
        draft *group = draft_of(s, first + member);
        const size_t lane = (first + member) % FFX_GROUP;
        at[member] = &group->rows[group->lengths[lane]].found[lane];
        last[member] = &group->rows[TOO_MANY].found[lane];
    }
    const span *end = s->near.spans + s->near.span_count;
    for (const span *next = s->near.spans; next < end; next++) {
        const span points = *next;
        uint32_t found[SQUAD];
        FFX_UNROLL
        for (size_t member = 0; member < squad; member++)
            found[member] =
                word_at(s->found[skipped + member] + points.first_octet) & points.present;
        FFX_UNROLL
        for (size_t member = 0; member < squad; member++) {
            at[member][0] = found[member];
            at[member][FFX_GROUP] = points.first;
            at[member] += (size_t)wide_count_bits(found[member]) * PITCH;
            if (__builtin_expect(at[member] > last[member], 0))
                at[member] = last[member];
        }
    }
    FFX_UNROLL
    for (size_t member = 0; member < squad; member++)
        draft_of(s, first + member)->lengths[(first + member) % FFX_GROUP] =
            (uint32_t)(TOO_MANY - (size_t)(last[member] - at[member]) / PITCH);
}

FFX_INLINE void search_team_of(searcher *s, size_t first, size_t team)
{
    test_candidates(s, first, team);
    if (s->skips_self)
        forget_selves(s, first, team);
    const size_t squad = team > SQUAD ? team / 2 : team;
    place_words(s, first, 0, squad);
    if (squad < team)
        place_words(s, first, squad, team - squad);
}

/* Each size has its own unrolled code. */
static void search_team(searcher *s, size_t first, size_t team)
{
    FFX_UNROLL
    for (size_t size = 1; size <= TEAM; size++)
        if (team == size)
            search_team_of(s, first, size);
}

/* For more candidates than fit at once. The list tends to fill up early. */
static void search_crowd(searcher *s, size_t query)
{
    const uint32_t *length = &draft_of(s, query)->lengths[query % FFX_GROUP];
    uint32_t from = 0;
    do {
        from = list_candidates(&s->near, s->walk.runs, from);
        search_team(s, query, 1);
    } while (from > 0 && *length <= FFX_MAX_NEIGHBOURS);
}

/* Writes the lists, and leaves the draft blank. */
FFX_INLINE void spell_out(draft *group, uint32_t *to, size_t rows, uint32_t padding)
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

/* A thread claims rows for many groups at once, so that later passes stream through them. Where
 * they lie depends on which thread comes first; what they hold does not, nor how many are claimed,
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

FFX_INLINE void publish_group(searcher *s, ffx_neighbours *neighbours, atomic_size_t *claimed,
                              size_t first, size_t end)
{
    draft *group = draft_of(s, first);
    uint32_t longest = 0;
    for (size_t lane = 0; lane < FFX_GROUP; lane++)
        longest = group->lengths[lane] > longest ? group->lengths[lane] : longest;
    s->truncated |= longest > FFX_MAX_NEIGHBOURS;
    const size_t rows = min_z(longest, FFX_MAX_NEIGHBOURS);
    const size_t first_row = take_rows(s, claimed, rows, (end - first) / FFX_GROUP);
    neighbours->groups[first / FFX_GROUP] =
        (ffx_neighbour_group){(uint32_t)first_row, (uint32_t)rows};
    if (first_row + rows <= neighbours->row_capacity)
        spell_out(group, neighbours->indices + first_row * FFX_GROUP, rows,
                  (uint32_t)s->search.cells->count);
    else
        memset(group->rows, 0, rows * sizeof *group->rows);
    memset(group->lengths, 0, sizeof group->lengths);
}

/* Returns whether a list was cut short. */
static bool search_range(ffx_neighbours *neighbours, const ffx_neighbour_search *search,
                         atomic_size_t *claimed, ffx_range range)
{
    searcher s = {.search = *search, .skips_self = search->queries[0] == search->points[0]};
    size_t query = range.begin, published = range.begin;
    while (query < range.end) {
        const size_t cell_end = s.skips_self ? min_z(walk_to_point(&s, query), range.end)
                                             : walk_to_query(&s, query, range.end);
        const bool crowded = list_candidates(&s.near, s.walk.runs, 0) > 0;
        while (query < cell_end) {
            const size_t left = cell_end - query;
            const size_t team = crowded ? 1 : left <= TEAM ? left : min_z(left / 2, TEAM);
            if (crowded)
                search_crowd(&s, query);
            else
                search_team(&s, query, team);
            query += team;
            for (; published < query && (published + FFX_GROUP <= query || query == range.end);
                 published += FFX_GROUP)
                publish_group(&s, neighbours, claimed, published, range.end);
        }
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
