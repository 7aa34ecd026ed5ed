/* Turns the copies at the sites into nodes, and joins those by faces. */
#include "grid/cut_cells/cut_nodes.h"

#include "core/memory.h"
#include "exec/parallel.h"

#include <string.h>

/* A face that is open by less is closed: it would carry no flow, only a poor equation. */
static const float LEAST_OPEN = 1e-4f;

/* A bit for each of a site's copies with a piece in `flags`, which go by element. */
static unsigned copies_with(const ffx_site *site, const uint8_t *flags)
{
    unsigned copies = 0;
    for (int e = 0; e < 8; e++) {
        for (unsigned left = flags[site->elements[e]]; left; left &= left - 1) {
            const uint8_t copy = site->copy_of[e][__builtin_ctz(left)];
            copies |= copy == NO_COPY ? 0 : 1u << copy;
        }
    }
    return copies;
}

/* Sets the bits in `flags` of the pieces of some copies. */
static void mark_pieces(const ffx_site *site, unsigned copies, uint8_t *flags)
{
    for (int e = 0; copies && e < 8; e++)
        for (int k = 0; k < MAX_PIECES && site->copy_of[e][k] != NO_COPY; k++)
            if (site->elements[e] >= ROW)
                flags[site->elements[e]] |= (uint8_t)((copies >> site->copy_of[e][k] & 1) << k);
}

/* The place in the fields goes to the copy that the most particles are likely to use, so that the
 * wide transfers serve them. Where only one side of a wall is wet, no virtual node is needed. */
static ffx_status number_copies(ffx_grid *grid, uint32_t number)
{
    ffx_cut_cells *cut = &grid->cut;
    ffx_site *site = &cut->sites[number];
    const unsigned occupied = copies_with(site, cut->occupied);
    const unsigned reached = copies_with(site, cut->reached);
    uint32_t placed = 0;
    float best = -1;
    for (uint32_t copy = 0; copy < site->copy_count; copy++) {
        const float rank =
            site->open_volume[copy] + 8 * (float)((occupied >> copy & 1) + (reached >> copy & 1));
        placed = rank > best ? copy : placed;
        best = max_f(rank, best);
    }
    site->nodes[placed] = site->cell;
    for (unsigned left = reached & ~(1u << placed); left; left &= left - 1) {
        const uint32_t copy = (uint32_t)__builtin_ctz(left);
        FFX_TRY(FFX_GROW(grid->context, cut->virtual_nodes, cut->virtual_count + 1));
        site->nodes[copy] = (uint32_t)(ffx_grid_first_appended(grid) + cut->virtual_count);
        cut->virtual_nodes[cut->virtual_count++] = (ffx_virtual_node){.site = number, .copy = copy};
    }
    return FFX_OK;
}

/* One face of a copy, by the copy of the cell beyond. Only at a rim does it lead to several. */
typedef struct neighbours {
    uint32_t count, nodes[MAX_COPIES];
    float open[MAX_COPIES], closed[MAX_COPIES];
} neighbours;

/* A face of a site. `beyond` is NULL if the next cell is none. */
typedef struct site_face {
    const ffx_cut_cells *cut;
    const ffx_site *site, *beyond;
    const ffx_hat_lengths *lengths;
    int face;
} site_face;

/* Element number n of the four that a site's face passes through. */
static int element_at_face(int face, int n)
{
    const int axis = face / 2, low = n & ((1 << axis) - 1);
    return low | face % 2 << axis | (n - low) << 1;
}

/* A piece also holds any sliver between it and a wall just beyond its element, which flow along the
 * wall's normal does not pass. `whole` is the face's weight in an element that is not cut. */
static float sliver_of(const ffx_piece *piece, int axis, float open, float whole)
{
    return open > whole && fabsf(v3_get(piece->normal, axis)) > 0.5f ? open - whole : 0;
}

/* A face's weight is the integral of its two nodes' hats over the pieces that they share. */
static neighbours weigh_face(const site_face *at, uint32_t copy, bool whole_lines)
{
    const int axis = at->face / 2;
    neighbours found = {.count = at->beyond ? at->beyond->copy_count : 1};
    for (int n = 0; n < 4; n++) {
        const int e = element_at_face(at->face, n), near = 7 - e, far = near ^ 1 << axis;
        const ffx_piece *pieces = ffx_pieces_of(at->cut, at->site->elements[e]);
        const float whole = at->lengths->face[e][axis];
        for (int k = 0; k < (pieces ? pieces->piece_count : 1); k++) {
            const uint8_t theirs = at->beyond ? at->beyond->copy_of[e ^ 1 << axis][k] : 0;
            if (at->site->copy_of[e][k] != copy || theirs == NO_COPY)
                continue;
            const float open = !pieces ? whole
                               : whole_lines
                                   ? ffx_open_along_lines(&pieces[k], at->lengths, e, axis)
                                   : pieces[k].volume[near] + pieces[k].volume[far];
            const float sliver = pieces ? sliver_of(&pieces[k], axis, open, whole) : 0;
            found.open[theirs] += open - sliver;
            found.closed[theirs] += sliver;
        }
    }
    return found;
}

/* At a rim, two nodes stay joined only if neither has a more open face to another copy. */
static float open_at_rim(const site_face *at, const neighbours *found, uint32_t copy,
                         uint32_t theirs)
{
    const float open = found->open[theirs];
    for (uint32_t n = 0; n < found->count; n++)
        if (found->open[n] > open)
            return 0;
    for (uint32_t n = 0; n < at->site->copy_count; n++)
        if (n != copy && weigh_face(at, n, false).open[theirs] > open)
            return 0;
    return min_f(weigh_face(at, copy, true).open[theirs], open);
}

static neighbours neighbours_of(const ffx_grid *grid, const ffx_site *site, uint32_t copy, int face)
{
    const ffx_hat_lengths *lengths = &grid->cut.hat_lengths[site->ends];
    const int axis = face / 2, side = face % 2;
    const size_t other = ffx_cell_beside(&grid->rows, site->cell, axis, side);
    if (lengths->of[axis][side][side] == 0 || other < ROW || copy >= site->copy_count)
        return (neighbours){0};
    const ffx_site *beyond = ffx_grid_is_cut(grid, other) ? ffx_site_at(&grid->cut, other) : NULL;
    const site_face at = {&grid->cut, site, beyond, lengths, face};
    const neighbours whole = weigh_face(&at, copy, false);
    neighbours found = whole;
    for (uint32_t n = 0; n < found.count; n++) {
        const bool at_rim = beyond && (site->rims >> copy | beyond->rims >> n) & 1;
        const float open = at_rim ? open_at_rim(&at, &whole, copy, n) : whole.open[n];
        found.nodes[n] = beyond ? beyond->nodes[n] : (uint32_t)other;
        found.open[n] = open >= LEAST_OPEN && found.nodes[n] ? open : 0;
        found.closed[n] = found.nodes[n] ? whole.closed[n] + whole.open[n] - found.open[n] : 0;
    }
    return found;
}

/* A node's own slot names the most open of its irregular faces on that side. */
static void attach_face(ffx_grid *grid, uint32_t node, int face)
{
    ffx_cut_cells *cut = &grid->cut;
    const size_t first = ffx_grid_first_appended(grid);
    if (node < first && !ffx_grid_is_cut(grid, node))
        return;
    uint32_t *slot = node < first ? &ffx_site_at(cut, node)->irregular[face]
                                  : &cut->virtual_nodes[node - first].irregular[face];
    if (*slot == 0 ||
        cut->irregular[*slot - 1].open < cut->irregular[cut->irregular_count - 1].open)
        *slot = (uint32_t)cut->irregular_count;
}

static ffx_status join_virtual_node(ffx_grid *grid, size_t number)
{
    ffx_cut_cells *cut = &grid->cut;
    const size_t first = ffx_grid_first_appended(grid);
    ffx_site *site = &cut->sites[cut->virtual_nodes[number].site];
    FFX_TRY(FFX_GROW(grid->context, cut->irregular, cut->irregular_count + 6 * MAX_COPIES));
    const uint32_t copy = cut->virtual_nodes[number].copy;
    mark_pieces(site, 1u << copy, cut->has_virtual);
    for (int face = 0; face < 2 * grid->frame.dimensions; face++) {
        const neighbours found = neighbours_of(grid, site, copy, face);
        for (uint32_t n = 0; n < found.count; n++) {
            /* Of two virtual nodes, the UPPER one lists the face. */
            if (face % 2 == UPPER && found.nodes[n] >= first)
                continue;
            site->closed[face / 2] += found.closed[n];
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
    if (cut->site_count == 0 || !cut->has_split)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(grid->context, cut->reached, grid->rows.end * ROW));
    FFX_TRY(FFX_RESERVE(grid->context, cut->has_virtual, grid->rows.end * ROW));
    memcpy(cut->reached, cut->occupied, grid->rows.end * ROW);
    memset(cut->has_virtual, 0, grid->rows.end * ROW);
    for (size_t n = 0; n < cut->site_count; n++)
        mark_pieces(&cut->sites[n], copies_with(&cut->sites[n], cut->occupied), cut->reached);
    for (uint32_t n = 0; n < cut->site_count; n++)
        if (cut->sites[n].copy_count > 1)
            FFX_TRY(number_copies(grid, n));
    for (size_t n = 0; n < cut->virtual_count; n++)
        FFX_TRY(join_virtual_node(grid, n));
    return ffx_rows_append(grid->context, &grid->rows,
                           max_z(cut->virtual_count, cut->irregular_count));
}

/* The face from a placed copy to the placed one beyond. This is neighbours_of, for the many faces
 * that are at no rim. */
static inline float open_between_placed(const ffx_cut_cells *cut, ffx_site *site, uint32_t placed,
                                        const ffx_site *beyond, int face)
{
    const int axis = face / 2;
    float open = 0, closed = 0;
    FFX_UNROLL
    for (int n = 0; n < 4; n++) {
        const int e = element_at_face(face, n);
        const ffx_piece *pieces = ffx_pieces_of(cut, site->elements[e]);
        const float whole = cut->hat_lengths[site->ends].face[e][axis];
        for (int k = 0; k < MAX_PIECES && site->copy_of[e][k] != NO_COPY; k++) {
            const uint8_t theirs = beyond ? beyond->copy_of[e ^ 1 << axis][k] : 0;
            if (site->copy_of[e][k] != placed ||
                (beyond && (theirs == NO_COPY || beyond->nodes[theirs] != beyond->cell)))
                continue;
            const float share =
                pieces ? pieces[k].volume[7 - e] + pieces[k].volume[(7 - e) ^ 1 << axis] : whole;
            const float sliver = pieces ? sliver_of(&pieces[k], axis, share, whole) : 0;
            open += share - sliver;
            closed += sliver;
        }
    }
    site->closed[axis] += closed;
    return open >= LEAST_OPEN ? open : 0;
}

static float open_at_any_rim(const ffx_grid *grid, ffx_site *site, uint32_t placed, size_t other,
                             int face)
{
    const neighbours found = neighbours_of(grid, site, placed, face);
    for (uint32_t n = 0; n < found.count; n++) {
        if (found.nodes[n] == other) {
            site->closed[face / 2] += found.closed[n];
            return found.open[n];
        }
    }
    return 0;
}

/* Of two sites, the UPPER one writes the face between them. */
static void open_site(const ffx_grid *grid, ffx_site *site)
{
    uint32_t placed = MAX_COPIES;
    grid->open_volume[site->cell] = 0;
    for (uint32_t copy = 0; copy < site->copy_count; copy++) {
        if (site->nodes[copy])
            grid->open_volume[site->nodes[copy]] = site->open_volume[copy];
        placed = site->nodes[copy] == site->cell ? copy : placed;
    }
    FFX_UNROLL
    for (int face = 0; face < 6; face++) {
        const size_t other = ffx_cell_beside(&grid->rows, site->cell, face / 2, face % 2);
        const bool is_site = ffx_grid_is_cut(grid, other);
        if (face % 2 == UPPER && (other < ROW || is_site))
            continue;
        const ffx_site *beyond = is_site ? ffx_site_at(&grid->cut, other) : NULL;
        float *open = &grid->open[face / 2][face % 2 == LOWER ? site->cell : other];
        if (site->ends >> face & 1 || other < ROW)
            *open = 0;
        else if (beyond && (site->rims || beyond->rims))
            *open = open_at_any_rim(grid, site, placed, other, face);
        else
            *open = open_between_placed(&grid->cut, site, placed, beyond, face);
    }
}

void ffx_grid_open_sites(ffx_grid *grid)
{
    FFX_PARALLEL_FOR(grid->context, 4 * grid->cut.site_count)
    for (size_t n = 0; n < grid->cut.site_count; n++)
        open_site(grid, &grid->cut.sites[n]);
}
