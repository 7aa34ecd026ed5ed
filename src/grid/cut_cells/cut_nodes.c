/* Finds the cut nodes, which are the corners of the cut elements, and their copies. */
#include "grid/cut_cells/cut_nodes.h"

#include "core/memory.h"
#include "exec/parallel.h"

#include <string.h>

/* Integrates the hat functions along one axis. `domain_walls` has bit 0 for the axis's first node,
 * and bit 1 for its last. */
static void measure_hats(const ffx_grid_frame *frame, int axis, int domain_walls,
                         float integrals[2][2])
{
    const ffx_grid_axis *along = &frame->axes[axis];
    memset(integrals, 0, 2 * sizeof *integrals);
    if (axis >= frame->dimensions) {
        integrals[UPPER][LOWER] = 1;
    } else if (along->last_sample < 0) { /* The domain ends before the second element's samples. */
        integrals[LOWER][UPPER] = along->extent;
    } else {
        integrals[LOWER][LOWER] = domain_walls & 1 ? 0 : 0.5f;
        integrals[LOWER][UPPER] = 0.5f;
        integrals[UPPER][LOWER] = domain_walls & 2 ? along->last_width - 0.5f : 0.5f;
        integrals[UPPER][UPPER] = domain_walls & 2 ? 0 : 0.5f;
    }
}

static void tabulate_hats(ffx_grid *grid)
{
    for (int domain_walls = 0; domain_walls < DOMAIN_WALL_CASES; domain_walls++) {
        ffx_hat_integrals *integrals = &grid->cut.hat_integrals[domain_walls];
        for (int axis = 0; axis < 3; axis++)
            measure_hats(&grid->frame, axis, domain_walls >> 2 * axis & 3, integrals->of[axis]);
        for (int e = 0; e < 8; e++) {
            const float *x = integrals->of[0][e & 1], *y = integrals->of[1][e >> 1 & 1],
                        *z = integrals->of[2][e >> 2];
            const int i = !(e & 1), j = !(e >> 1 & 1), k = !(e >> 2);
            integrals->own[e] = x[i] * y[j] * z[k];
            integrals->face[e][0] = (x[0] + x[1]) * y[j] * z[k];
            integrals->face[e][1] = x[i] * (y[0] + y[1]) * z[k];
            integrals->face[e][2] = x[i] * y[j] * (z[0] + z[1]);
        }
    }
}

static uint8_t domain_walls_of(const ffx_grid *grid, size_t cell)
{
    int domain_walls = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int32_t at = ffx_grid_coordinate(grid, cell, axis);
        domain_walls |= ((at == 0) | (at == grid->frame.axes[axis].last) << 1) << 2 * axis;
    }
    return (uint8_t)domain_walls;
}

/* A row's cells that are nodes of the domain and corners of a cut element. */
static unsigned cut_nodes_of_row(const ffx_grid *grid, size_t row)
{
    const ffx_rows *rows = &grid->rows;
    const uint32_t behind = rows->items[row].next[2][LOWER];
    const size_t around[4] = {row, rows->items[row].next[1][LOWER], behind,
                              rows->items[behind].next[1][LOWER]};
    unsigned bits = 0;
    for (int n = 0; n < 4; n++)
        bits |= grid->cut.cut_element_bits[around[n]] |
                ffx_bits_beside(rows, grid->cut.cut_element_bits, around[n], 0, LOWER);
    for (int axis = 0; bits && axis < 3; axis++) {
        const int32_t at = ffx_grid_coordinate(grid, row * ROW, axis);
        const int32_t cells_left = grid->frame.axes[axis].last - at + 1;
        if (at < 0 || cells_left <= 0)
            return 0;
        if (axis == 0 && cells_left < ROW)
            bits &= (1u << cells_left) - 1;
    }
    return bits;
}

/* The pieces of the eight elements around a cut node. In a mask of them, a piece has the bit 4
 * element + piece. */
typedef struct piece_graph {
    uint32_t cut; /* The pieces of the elements that are cut. */
    const ffx_piece *pieces[8];
    int counts[8];
} piece_graph;

/* The pieces of an element that a neighbouring piece's `exits` lead to through `face`. */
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

static void gather_pieces(const ffx_cut_cells *cut, const ffx_cut_node *cut_node,
                          piece_graph *graph)
{
    graph->cut = 0;
    FFX_UNROLL
    for (int e = 0; e < 8; e++) {
        const ffx_piece *pieces = graph->pieces[e] = ffx_pieces_of(cut, cut_node->elements[e]);
        graph->counts[e] =
            pieces ? pieces->piece_count : cut->hat_integrals[cut_node->domain_walls].own[e] > 0;
        graph->cut |= pieces ? ((1u << graph->counts[e]) - 1) << MAX_PIECES * e : 0;
    }
}

/* Finds a cut node's copies by a flood fill over its pieces. An uncut element that no cut piece is
 * linked to lies within a solid, and gets no copy. */
static void describe_cut_node(const ffx_grid *grid, size_t cell, ffx_cut_node *cut_node)
{
    *cut_node = (ffx_cut_node){.cell = (uint32_t)cell, .elements[7] = (uint32_t)cell};
    memset(cut_node->copy_of, NO_COPY, sizeof cut_node->copy_of);
    for (int axis = 0; axis < 3; axis++)
        for (int e = 7; e > 7 - (1 << axis); e--)
            cut_node->elements[e - (1 << axis)] =
                (uint32_t)ffx_cell_beside(&grid->rows, cut_node->elements[e], axis, LOWER);
    cut_node->domain_walls = domain_walls_of(grid, cell);
    piece_graph graph;
    gather_pieces(&grid->cut, cut_node, &graph);

    for (uint32_t left = graph.cut; left && cut_node->copy_count < MAX_COPIES;) {
        const uint32_t copy = cut_node->copy_count++;
        uint32_t found = left & -left;
        ffx_vec3 normals = {0};
        float hits = 0;
        for (uint32_t waiting = found; waiting;) {
            const int bit = __builtin_ctz(waiting), e = bit / MAX_PIECES, k = bit % MAX_PIECES;
            const uint32_t linked = linked_pieces(&graph, e, k);
            waiting = (waiting & (waiting - 1)) | (linked & ~found);
            found |= linked;
            cut_node->copy_of[e][k] = (uint8_t)copy;
            const ffx_piece *pieces = graph.pieces[e];
            cut_node->open_volume[copy] +=
                pieces ? pieces[k].volume[7 - e]
                       : grid->cut.hat_integrals[cut_node->domain_walls].own[e];
            if (pieces) {
                normals = v3_add_scaled(normals, pieces[k].normal, pieces[k].normal_sum_length);
                hits += pieces[k].hits;
            }
        }
        cut_node->rims |=
            (uint8_t)(ffx_copy_is_at_rim(&grid->cut, cut_node, copy, normals, hits) << copy);
        left &= ~found;
    }
}

static void mark_cut_elements(const void *job, ffx_range rows)
{
    const ffx_cut_cells *cut = job;
    for (size_t row = rows.begin; row < rows.end; row++) {
        unsigned bits = 0;
        FFX_UNROLL
        for (size_t lane = 0; lane < ROW; lane++)
            bits |= (unsigned)(cut->first_record[row * ROW + lane] != 0) << lane;
        cut->cut_element_bits[row] = (uint8_t)bits;
    }
}

/* Sets `cut_node_bits`, and counts each row's cut nodes into `first_cut_node`, for a prefix sum. */
static void mark_cut_nodes(const void *job, ffx_range rows)
{
    const ffx_grid *grid = job;
    const ffx_cut_cells *cut = &grid->cut;
    for (size_t row = rows.begin; row < rows.end; row++) {
        cut->cut_node_bits[row] = (uint8_t)cut_nodes_of_row(grid, row);
        cut->first_cut_node[row] =
            cut->cut_node_bits[row] ? (uint32_t)__builtin_popcount(cut->cut_node_bits[row]) : 0;
    }
}

/* What ffx_parallel_count adds up for describe_rows: two counts in one word. */
static const uint64_t ONE_SPLIT = 1, ONE_RIM = UINT64_C(1) << 32;

/* Counts the cut nodes with several copies, and those at a rim. */
static uint64_t describe_rows(const void *job, ffx_range rows)
{
    const ffx_grid *grid = job;
    const ffx_cut_cells *cut = &grid->cut;
    uint64_t counts = 0;
    for (size_t row = rows.begin; row < rows.end; row++) {
        ffx_cut_node *cut_node = cut->cut_nodes + cut->first_cut_node[row];
        for (unsigned lanes = cut->cut_node_bits[row]; lanes; lanes &= lanes - 1, cut_node++) {
            describe_cut_node(grid, row * ROW + (size_t)__builtin_ctz(lanes), cut_node);
            counts += (cut_node->copy_count > 1) * ONE_SPLIT + (cut_node->rims != 0) * ONE_RIM;
        }
    }
    return counts;
}

ffx_status ffx_grid_find_cut_nodes(ffx_grid *grid)
{
    ffx_context *context = grid->context;
    ffx_cut_cells *cut = &grid->cut;
    const size_t end = grid->rows.end;
    FFX_TRY(FFX_RESERVE(context, cut->cut_element_bits, end));
    FFX_TRY(FFX_RESERVE(context, cut->cut_node_bits, end));
    FFX_TRY(FFX_RESERVE(context, cut->first_cut_node, end));
    ffx_parallel_for(context, 0, end, end / 2, mark_cut_elements, cut);
    ffx_parallel_for(context, 0, end, end / 2, mark_cut_nodes, grid);
    const size_t count = ffx_prefix_sum(context, cut->first_cut_node, end);
    if (count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(context, cut->cut_nodes, count));
    FFX_TRY(FFX_RESERVE(context, cut->hat_integrals, DOMAIN_WALL_CASES));
    tabulate_hats(grid);
    FFX_TRY(FFX_RESERVE(context, cut->occupied, end * ROW));
    const uint64_t counts = ffx_parallel_count(context, 1, end, 4 * count, describe_rows, grid);
    cut->has_split = counts % ONE_RIM > 0;
    cut->has_rims = counts / ONE_RIM > 0;
    cut->cut_node_count = count;
    return FFX_OK;
}

static void clear_nodes(const void *job, ffx_range range)
{
    const ffx_cut_cells *cut = job;
    for (size_t n = range.begin; n < range.end; n++) {
        ffx_cut_node *cut_node = &cut->cut_nodes[n];
        memset(cut_node->closed, 0, sizeof cut_node->closed);
        memset(cut_node->irregular, 0, sizeof cut_node->irregular);
        memset(cut_node->nodes, 0, sizeof cut_node->nodes);
        cut_node->nodes[0] = cut_node->copy_count == 1 ? cut_node->cell : 0;
    }
}

void ffx_grid_clear_cut_nodes(ffx_grid *grid)
{
    const ffx_cut_cells *cut = &grid->cut;
    if (cut->cut_node_count == 0)
        return;
    memset(cut->occupied, 0, grid->rows.end * ROW);
    ffx_parallel_for(grid->context, 0, cut->cut_node_count, cut->cut_node_count / 2, clear_nodes,
                     cut);
}
