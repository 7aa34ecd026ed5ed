/* Turns the copies of the cut nodes into regular and virtual nodes, and finds their faces' open
 * areas. */
#include "grid/cut_cells/cut_nodes.h"

#include "core/memory.h"
#include "exec/parallel.h"

#include <string.h>

/* A face with less open area is closed: it would carry no flow, and only spoil the matrix. */
static const float MIN_OPEN_AREA = 1e-4f;

/* A bit for each of a cut node's copies that has a piece in `flags`, which is by element. */
static unsigned copies_with(const ffx_cut_node *cut_node, const uint8_t *flags)
{
    unsigned copies = 0;
    for (int e = 0; e < 8; e++) {
        for (unsigned left = flags[cut_node->elements[e]]; left; left &= left - 1) {
            const uint8_t copy = cut_node->copy_of[e][__builtin_ctz(left)];
            copies |= copy == NO_COPY ? 0 : 1u << copy;
        }
    }
    return copies;
}

/* Sets the bits in `flags` of the pieces of some copies. */
static void mark_pieces(const ffx_cut_node *cut_node, unsigned copies, uint8_t *flags)
{
    for (int e = 0; copies && e < 8; e++)
        for (int k = 0; k < MAX_PIECES && cut_node->copy_of[e][k] != NO_COPY; k++)
            if (cut_node->elements[e] >= ROW)
                flags[cut_node->elements[e]] |=
                    (uint8_t)((copies >> cut_node->copy_of[e][k] & 1) << k);
}

/* Gives a cut node's copies their indices. The regular copy is the one that most particles are
 * likely to use, so that the SIMD transfers serve them. Where only one side of a wall is wet, no
 * virtual node is needed. */
static ffx_status number_copies(ffx_grid *grid, uint32_t number)
{
    ffx_cut_cells *cut = &grid->cut;
    ffx_cut_node *cut_node = &cut->cut_nodes[number];
    const unsigned occupied = copies_with(cut_node, cut->occupied);
    const unsigned reached = copies_with(cut_node, cut->reached);
    uint32_t regular = 0;
    float best = -1;
    for (uint32_t copy = 0; copy < cut_node->copy_count; copy++) {
        const float rank = cut_node->open_volume[copy] +
                           8 * (float)((occupied >> copy & 1) + (reached >> copy & 1));
        regular = rank > best ? copy : regular;
        best = max_f(rank, best);
    }
    cut_node->nodes[regular] = cut_node->cell;
    for (unsigned left = reached & ~(1u << regular); left; left &= left - 1) {
        const uint32_t copy = (uint32_t)__builtin_ctz(left);
        FFX_TRY(FFX_GROW(grid->context, cut->virtual_nodes, cut->virtual_count + 1));
        cut_node->nodes[copy] = (uint32_t)(ffx_grid_first_appended(grid) + cut->virtual_count);
        cut->virtual_nodes[cut->virtual_count++] =
            (ffx_virtual_node){.cut_node = number, .copy = copy};
    }
    return FFX_OK;
}

/* The nodes beyond one face of a copy, indexed by the next node's copies. Only at a rim is the face
 * open to several. */
typedef struct neighbours {
    uint32_t count, nodes[MAX_COPIES];
    float open[MAX_COPIES], closed[MAX_COPIES];
} neighbours;

/* A face of a cut node. `beyond` is NULL if the next node is not cut. */
typedef struct node_face {
    const ffx_cut_cells *cut;
    const ffx_cut_node *cut_node, *beyond;
    const ffx_hat_integrals *integrals;
    int face;
} node_face;

/* Element number n of the four that a cut node's face passes through. */
static int element_at_face(int face, int n)
{
    const int axis = face / 2, low = n & ((1 << axis) - 1);
    return low | face % 2 << axis | (n - low) << 1;
}

/* The part of a face's open area that is closed as a sliver. A piece also holds any sliver between
 * it and a wall just beyond its element, and flow along the wall's normal does not pass that.
 * `whole` is the face's open area in an uncut element. */
static float sliver_of(const ffx_piece *piece, int axis, float open, float whole)
{
    return open > whole && fabsf(v3_get(piece->normal, axis)) > 0.5f ? open - whole : 0;
}

/* A face's open area is the integral of its two nodes' hat functions over the pieces that they
 * share. */
static neighbours measure_face(const node_face *at, uint32_t copy, bool whole_lines)
{
    const int axis = at->face / 2;
    neighbours found = {.count = at->beyond ? at->beyond->copy_count : 1};
    for (int n = 0; n < 4; n++) {
        const int e = element_at_face(at->face, n), near = 7 - e, far = near ^ 1 << axis;
        const ffx_piece *pieces = ffx_pieces_of(at->cut, at->cut_node->elements[e]);
        const float whole = at->integrals->face[e][axis];
        for (int k = 0; k < (pieces ? pieces->piece_count : 1); k++) {
            const uint8_t theirs = at->beyond ? at->beyond->copy_of[e ^ 1 << axis][k] : 0;
            if (at->cut_node->copy_of[e][k] != copy || theirs == NO_COPY)
                continue;
            const float open = !pieces ? whole
                               : whole_lines
                                   ? ffx_open_along_lines(&pieces[k], at->integrals, e, axis)
                                   : pieces[k].volume[near] + pieces[k].volume[far];
            const float sliver = pieces ? sliver_of(&pieces[k], axis, open, whole) : 0;
            found.open[theirs] += open - sliver;
            found.closed[theirs] += sliver;
        }
    }
    return found;
}

/* The open area between two copies at a rim. They stay joined only if neither has a more open face
 * to another copy, and only along the lines of samples that pass the wall. */
static float open_at_rim(const node_face *at, const neighbours *found, uint32_t copy,
                         uint32_t theirs)
{
    const float open = found->open[theirs];
    for (uint32_t n = 0; n < found->count; n++)
        if (found->open[n] > open)
            return 0;
    for (uint32_t n = 0; n < at->cut_node->copy_count; n++)
        if (n != copy && measure_face(at, n, false).open[theirs] > open)
            return 0;
    return min_f(measure_face(at, copy, true).open[theirs], open);
}

static neighbours neighbours_of(const ffx_grid *grid, const ffx_cut_node *cut_node, uint32_t copy,
                                int face)
{
    const ffx_hat_integrals *integrals = &grid->cut.hat_integrals[cut_node->domain_walls];
    const int axis = face / 2, side = face % 2;
    const size_t other = ffx_cell_beside(&grid->rows, cut_node->cell, axis, side);
    if (integrals->of[axis][side][side] == 0 || other < ROW || copy >= cut_node->copy_count)
        return (neighbours){0};
    const ffx_cut_node *beyond =
        ffx_grid_is_cut(grid, other) ? ffx_cut_node_at(&grid->cut, other) : NULL;
    const node_face at = {&grid->cut, cut_node, beyond, integrals, face};
    const neighbours whole = measure_face(&at, copy, false);
    neighbours found = whole;
    for (uint32_t n = 0; n < found.count; n++) {
        const bool at_rim = beyond && (cut_node->rims >> copy | beyond->rims >> n) & 1;
        const float open = at_rim ? open_at_rim(&at, &whole, copy, n) : whole.open[n];
        found.nodes[n] = beyond ? beyond->nodes[n] : (uint32_t)other;
        found.open[n] = open >= MIN_OPEN_AREA && found.nodes[n] ? open : 0;
        found.closed[n] = found.nodes[n] ? whole.closed[n] + whole.open[n] - found.open[n] : 0;
    }
    return found;
}

/* Registers the newest irregular face with a node, which keeps the most open one on each side. */
static void attach_face(ffx_grid *grid, uint32_t node, int face)
{
    ffx_cut_cells *cut = &grid->cut;
    const size_t first = ffx_grid_first_appended(grid);
    if (node < first && !ffx_grid_is_cut(grid, node))
        return;
    uint32_t *slot = node < first ? &ffx_cut_node_at(cut, node)->irregular[face]
                                  : &cut->virtual_nodes[node - first].irregular[face];
    if (*slot == 0 ||
        cut->irregular[*slot - 1].open < cut->irregular[cut->irregular_count - 1].open)
        *slot = (uint32_t)cut->irregular_count;
}

static ffx_status join_virtual_node(ffx_grid *grid, size_t number)
{
    ffx_cut_cells *cut = &grid->cut;
    const size_t first = ffx_grid_first_appended(grid);
    ffx_cut_node *cut_node = &cut->cut_nodes[cut->virtual_nodes[number].cut_node];
    FFX_TRY(FFX_GROW(grid->context, cut->irregular, cut->irregular_count + 6 * MAX_COPIES));
    const uint32_t copy = cut->virtual_nodes[number].copy;
    mark_pieces(cut_node, 1u << copy, cut->has_virtual);
    for (int face = 0; face < 2 * grid->frame.dimensions; face++) {
        const neighbours found = neighbours_of(grid, cut_node, copy, face);
        for (uint32_t n = 0; n < found.count; n++) {
            /* Of two virtual nodes, the UPPER one lists the face. */
            if (face % 2 == UPPER && found.nodes[n] >= first)
                continue;
            cut_node->closed[face / 2] += found.closed[n];
            if (found.open[n] == 0)
                continue;
            ffx_irregular_face *added = &cut->irregular[cut->irregular_count++];
            *added = (ffx_irregular_face){.axis = face / 2, .open = found.open[n]};
            added->nodes[face % 2] = found.nodes[n];
            added->nodes[!(face % 2)] = (uint32_t)(first + number);
            attach_face(grid, (uint32_t)(first + number), face);
            attach_face(grid, found.nodes[n], face ^ 1);
        }
    }
    return FFX_OK;
}

ffx_status ffx_grid_number_nodes(ffx_grid *grid)
{
    ffx_cut_cells *cut = &grid->cut;
    if (cut->cut_node_count == 0 || !cut->has_split)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(grid->context, cut->reached, grid->rows.end * ROW));
    FFX_TRY(FFX_RESERVE(grid->context, cut->has_virtual, grid->rows.end * ROW));
    memcpy(cut->reached, cut->occupied, grid->rows.end * ROW);
    memset(cut->has_virtual, 0, grid->rows.end * ROW);
    for (size_t n = 0; n < cut->cut_node_count; n++)
        mark_pieces(&cut->cut_nodes[n], copies_with(&cut->cut_nodes[n], cut->occupied),
                    cut->reached);
    for (uint32_t n = 0; n < cut->cut_node_count; n++)
        if (cut->cut_nodes[n].copy_count > 1)
            FFX_TRY(number_copies(grid, n));
    for (size_t n = 0; n < cut->virtual_count; n++)
        FFX_TRY(join_virtual_node(grid, n));
    return ffx_rows_append(grid->context, &grid->rows,
                           max_z(cut->virtual_count, cut->irregular_count));
}

/* The open area between two regular copies. It is a fast neighbours_of for faces that are at no
 * rim. */
static inline float open_between_regular(const ffx_cut_cells *cut, ffx_cut_node *cut_node,
                                         uint32_t regular, const ffx_cut_node *beyond, int face)
{
    const int axis = face / 2;
    float open = 0, closed = 0;
    FFX_UNROLL
    for (int n = 0; n < 4; n++) {
        const int e = element_at_face(face, n);
        const ffx_piece *pieces = ffx_pieces_of(cut, cut_node->elements[e]);
        const float whole = cut->hat_integrals[cut_node->domain_walls].face[e][axis];
        for (int k = 0; k < MAX_PIECES && cut_node->copy_of[e][k] != NO_COPY; k++) {
            const uint8_t theirs = beyond ? beyond->copy_of[e ^ 1 << axis][k] : 0;
            if (cut_node->copy_of[e][k] != regular ||
                (beyond && (theirs == NO_COPY || beyond->nodes[theirs] != beyond->cell)))
                continue;
            const float area =
                pieces ? pieces[k].volume[7 - e] + pieces[k].volume[(7 - e) ^ 1 << axis] : whole;
            const float sliver = pieces ? sliver_of(&pieces[k], axis, area, whole) : 0;
            open += area - sliver;
            closed += sliver;
        }
    }
    cut_node->closed[axis] += closed;
    return open >= MIN_OPEN_AREA ? open : 0;
}

static float open_at_any_rim(const ffx_grid *grid, ffx_cut_node *cut_node, uint32_t regular,
                             size_t other, int face)
{
    const neighbours found = neighbours_of(grid, cut_node, regular, face);
    for (uint32_t n = 0; n < found.count; n++) {
        if (found.nodes[n] == other) {
            cut_node->closed[face / 2] += found.closed[n];
            return found.open[n];
        }
    }
    return 0;
}

/* Sets a cut node's open volumes and areas. Of two cut nodes, the UPPER one writes their face. */
static void set_node_fractions(const ffx_grid *grid, ffx_cut_node *cut_node)
{
    uint32_t regular = MAX_COPIES;
    grid->open_volume[cut_node->cell] = 0;
    for (uint32_t copy = 0; copy < cut_node->copy_count; copy++) {
        if (cut_node->nodes[copy])
            grid->open_volume[cut_node->nodes[copy]] = cut_node->open_volume[copy];
        regular = cut_node->nodes[copy] == cut_node->cell ? copy : regular;
    }
    FFX_UNROLL
    for (int face = 0; face < 6; face++) {
        const size_t other = ffx_cell_beside(&grid->rows, cut_node->cell, face / 2, face % 2);
        const bool is_cut = ffx_grid_is_cut(grid, other);
        if (face % 2 == UPPER && (other < ROW || is_cut))
            continue;
        const ffx_cut_node *beyond = is_cut ? ffx_cut_node_at(&grid->cut, other) : NULL;
        float *open = &grid->open_area[face / 2][face % 2 == LOWER ? cut_node->cell : other];
        if (cut_node->domain_walls >> face & 1 || other < ROW)
            *open = 0;
        else if (beyond && (cut_node->rims || beyond->rims))
            *open = open_at_any_rim(grid, cut_node, regular, other, face);
        else
            *open = open_between_regular(&grid->cut, cut_node, regular, beyond, face);
    }
}

static void set_fractions(const void *job, ffx_range range)
{
    const ffx_grid *grid = job;
    for (size_t n = range.begin; n < range.end; n++)
        set_node_fractions(grid, &grid->cut.cut_nodes[n]);
}

void ffx_grid_set_cut_fractions(ffx_grid *grid)
{
    const size_t count = grid->cut.cut_node_count;
    ffx_parallel_for(grid->context, 0, count, 4 * count, set_fractions, grid);
}
