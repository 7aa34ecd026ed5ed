/* Finds the cells round the cut elements, and the copies of their nodes. */
#include "grid/cut_cells/cut_nodes.h"

#include "core/memory.h"
#include "exec/parallel.h"

#include <string.h>

/* For a node that is first along the axis (bit 0), last (bit 1), both or neither. */
static void measure_hats(const ffx_grid_frame *frame, int axis, int ends, float lengths[2][2])
{
    const ffx_grid_axis *along = &frame->axes[axis];
    memset(lengths, 0, 2 * sizeof *lengths);
    if (axis >= frame->dimensions) {
        lengths[UPPER][LOWER] = 1;
    } else if (along->last_sample < 0) { /* The domain ends before the second element's samples. */
        lengths[LOWER][UPPER] = along->extent;
    } else {
        lengths[LOWER][LOWER] = ends & 1 ? 0 : 0.5f;
        lengths[LOWER][UPPER] = 0.5f;
        lengths[UPPER][LOWER] = ends & 2 ? along->last_width - 0.5f : 0.5f;
        lengths[UPPER][UPPER] = ends & 2 ? 0 : 0.5f;
    }
}

static void tabulate_hats(ffx_grid *grid)
{
    for (int ends = 0; ends < SITE_KINDS; ends++) {
        ffx_hat_lengths *lengths = &grid->cut.hat_lengths[ends];
        for (int axis = 0; axis < 3; axis++)
            measure_hats(&grid->frame, axis, ends >> 2 * axis & 3, lengths->of[axis]);
        for (int e = 0; e < 8; e++) {
            const float *x = lengths->of[0][e & 1], *y = lengths->of[1][e >> 1 & 1],
                        *z = lengths->of[2][e >> 2];
            const int i = !(e & 1), j = !(e >> 1 & 1), k = !(e >> 2);
            lengths->own[e] = x[i] * y[j] * z[k];
            lengths->face[e][0] = (x[0] + x[1]) * y[j] * z[k];
            lengths->face[e][1] = x[i] * (y[0] + y[1]) * z[k];
            lengths->face[e][2] = x[i] * y[j] * (z[0] + z[1]);
        }
    }
}

static uint8_t ends_of(const ffx_grid *grid, size_t cell)
{
    int ends = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t at = ffx_grid_coordinate(grid, cell, axis);
        ends |= ((at == 0) | (at == grid->frame.axes[axis].last) << 1) << 2 * axis;
    }
    return (uint8_t)ends;
}

/* A row's cells that are nodes of the domain and corners of a cut element. */
static unsigned sites_of_row(const ffx_grid *grid, size_t row)
{
    const ffx_rows *rows = &grid->rows;
    const uint32_t behind = rows->items[row].next[2][LOWER];
    const size_t around[4] = {row, rows->items[row].next[1][LOWER], behind,
                              rows->items[behind].next[1][LOWER]};
    unsigned bits = 0;
    for (int n = 0; n < 4; n++)
        bits |= grid->cut.cut_bits[around[n]] |
                ffx_bits_beside(rows, grid->cut.cut_bits, around[n], 0, LOWER);
    for (int axis = 0; bits && axis < 3; axis++) {
        const int32_t at = ffx_grid_coordinate(grid, row * ROW, axis);
        const int32_t room = grid->frame.axes[axis].last - at + 1;
        if (at < 0 || room <= 0)
            return 0;
        if (axis == 0 && room < ROW)
            bits &= (1u << room) - 1;
    }
    return bits;
}

/* Bit 4 element + piece stands for a piece round a site. */
typedef struct piece_graph {
    uint32_t cut; /* The pieces of the elements that are cut. */
    const ffx_piece *pieces[8];
    int counts[8];
} piece_graph;

/* The pieces of an element that a piece's exits lead to through its face number `face`. */
static inline uint32_t pieces_met(const ffx_piece *pieces, int count, int face, unsigned exits)
{
    if (!pieces)
        return count > 0 && exits;
    uint32_t met = 0;
    for (int k = 0; k < count; k++)
        met |= (uint32_t)((exits & pieces[k].exits[face]) != 0) << k;
    return met;
}

static inline uint32_t linked_pieces(const piece_graph *graph, int e, int k)
{
    uint32_t linked = 0;
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const int other = e ^ 1 << axis, face = 2 * axis + (other >> axis & 1);
        const unsigned exits = graph->pieces[e] ? graph->pieces[e][k].exits[face] : 0xffff;
        linked |= pieces_met(graph->pieces[other], graph->counts[other], face ^ 1, exits)
                  << MAX_PIECES * other;
    }
    return linked;
}

static void gather_pieces(const ffx_cut_cells *cut, const ffx_site *site, piece_graph *graph)
{
    graph->cut = 0;
    FFX_UNROLL
    for (int e = 0; e < 8; e++) {
        const ffx_piece *pieces = graph->pieces[e] = ffx_pieces_of(cut, site->elements[e]);
        graph->counts[e] = pieces ? pieces->piece_count : cut->hat_lengths[site->ends].own[e] > 0;
        graph->cut |= pieces ? ((1u << graph->counts[e]) - 1) << MAX_PIECES * e : 0;
    }
}

/* Elements that no cut piece is linked to lie within a solid, and get no copy. */
static void describe_site(const ffx_grid *grid, size_t cell, ffx_site *site)
{
    *site = (ffx_site){.cell = (uint32_t)cell, .elements[7] = (uint32_t)cell};
    memset(site->copy_of, NO_COPY, sizeof site->copy_of);
    for (int axis = 0; axis < 3; axis++)
        for (int e = 7; e > 7 - (1 << axis); e--)
            site->elements[e - (1 << axis)] =
                (uint32_t)ffx_cell_beside(&grid->rows, site->elements[e], axis, LOWER);
    site->ends = ends_of(grid, cell);
    piece_graph graph;
    gather_pieces(&grid->cut, site, &graph);

    for (uint32_t left = graph.cut; left && site->copy_count < MAX_COPIES;) {
        const uint32_t copy = site->copy_count++;
        uint32_t found = left & -left;
        ffx_vec3 normals = {0};
        float hits = 0;
        for (uint32_t waiting = found; waiting;) {
            const int bit = __builtin_ctz(waiting), e = bit / MAX_PIECES, k = bit % MAX_PIECES;
            const uint32_t linked = linked_pieces(&graph, e, k);
            waiting = (waiting & (waiting - 1)) | (linked & ~found);
            found |= linked;
            site->copy_of[e][k] = (uint8_t)copy;
            const ffx_piece *pieces = graph.pieces[e];
            site->open_volume[copy] +=
                pieces ? pieces[k].volume[7 - e] : grid->cut.hat_lengths[site->ends].own[e];
            if (pieces) {
                normals = v3_add_scaled(normals, pieces[k].normal, pieces[k].agreement);
                hits += pieces[k].hits;
            }
        }
        site->rims |= (uint8_t)(ffx_copy_is_at_rim(&grid->cut, site, copy, normals, hits) << copy);
        left &= ~found;
    }
}

ffx_status ffx_grid_find_sites(ffx_grid *grid)
{
    ffx_context *context = grid->context;
    ffx_cut_cells *cut = &grid->cut;
    const size_t end = grid->rows.end;
    FFX_TRY(FFX_RESERVE(context, cut->cut_bits, end));
    FFX_TRY(FFX_RESERVE(context, cut->site_bits, end));
    FFX_TRY(FFX_RESERVE(context, cut->first_site, end));
    FFX_PARALLEL_FOR(context, end / 2)
    for (size_t row = 0; row < end; row++) {
        unsigned bits = 0;
        FFX_UNROLL
        for (size_t lane = 0; lane < ROW; lane++)
            bits |= (unsigned)(cut->first_record[row * ROW + lane] != 0) << lane;
        cut->cut_bits[row] = (uint8_t)bits;
    }
    FFX_PARALLEL_FOR(context, end / 2)
    for (size_t row = 0; row < end; row++) {
        cut->site_bits[row] = (uint8_t)sites_of_row(grid, row);
        cut->first_site[row] =
            cut->site_bits[row] ? (uint32_t)__builtin_popcount(cut->site_bits[row]) : 0;
    }
    const size_t count = ffx_prefix_sum(context, cut->first_site, end);
    if (count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(context, cut->sites, count));
    FFX_TRY(FFX_RESERVE(context, cut->hat_lengths, SITE_KINDS));
    tabulate_hats(grid);
    FFX_TRY(FFX_RESERVE(context, cut->occupied, end * ROW));
    int split = 0, rims = 0;
    FFX_PARALLEL(ffx_threads_for(context, 4 * count))
#pragma omp for schedule(static, 64) reduction(| : split, rims) nowait
    for (size_t row = 1; row < end; row++) {
        ffx_site *site = cut->sites + cut->first_site[row];
        for (unsigned lanes = cut->site_bits[row]; lanes; lanes &= lanes - 1, site++) {
            describe_site(grid, row * ROW + (size_t)__builtin_ctz(lanes), site);
            split |= site->copy_count > 1;
            rims |= site->rims;
        }
    }
    cut->has_split = split;
    cut->has_rims = rims;
    cut->site_count = count;
    return FFX_OK;
}

void ffx_grid_clear_sites(ffx_grid *grid)
{
    const ffx_cut_cells *cut = &grid->cut;
    if (cut->site_count == 0)
        return;
    memset(cut->occupied, 0, grid->rows.end * ROW);
    FFX_PARALLEL_FOR(grid->context, cut->site_count / 2)
    for (size_t n = 0; n < cut->site_count; n++) {
        ffx_site *site = &cut->sites[n];
        memset(site->closed, 0, sizeof site->closed);
        memset(site->irregular, 0, sizeof site->irregular);
        memset(site->nodes, 0, sizeof site->nodes);
        site->nodes[0] = site->copy_count == 1 ? site->cell : 0;
    }
}
