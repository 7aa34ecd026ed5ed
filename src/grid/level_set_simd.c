/* The liquid's level set, from the volume of the particles under each node's hat function. */
#include "grid/grid_wide.h"

#include "core/memory.h"

/* In cells: the least depth of a liquid node, which bounds the matrix's diagonal. Bounding each
 * direction's distance instead would tilt a level surface that passes through nodes. */
static const float MIN_DEPTH = 0.004f;
/* In cells: an open volume this small holds too few particles to show that it is full. */
static const float SMALL_VOLUME = 0.02f;

/* The liquid fraction of a node's open volume. */
FFX_INLINE wide own_fraction(wide volume, wide open)
{
    const wide solid = wide_positive_part(1 - open);
    return wide_keep(open > 0, volume / (open + SMALL_VOLUME * solid));
}

/* A neighbour's weight in the extrapolation into solids: the more open it is, the more reliable. */
FFX_INLINE wide extrapolation_weight(wide face, wide own_volume, wide other_volume)
{
    return face * wide_positive_part(other_volume - own_volume);
}

/* Sums the extrapolation weights across irregular faces in `scratch[1]`, and those times the liquid
 * fraction in `scratch[2]`. */
static void sum_irregular_faces(const ffx_grid *grid)
{
    const ffx_cut_cells *cut = &grid->cut;
    for (int n = 1; n < 3; n++)
        memset(grid->scratch[n], 0, grid->rows.end * ROW * sizeof(float));
    for (const ffx_irregular_face *face = cut->irregular;
         face < cut->irregular + cut->irregular_count; face++) {
        for (int side = LOWER; side <= UPPER; side++) {
            const uint32_t own = face->nodes[side], other = face->nodes[!side];
            const float weight =
                extrapolation_weight(wide_set(face->open), wide_set(grid->open_volume[own]),
                                     wide_set(grid->open_volume[other]))[0];
            grid->scratch[1][own] += weight;
            grid->scratch[2][own] += weight * min_f(grid->liquid_fraction[other], 1);
        }
    }
}

/* Extrapolates the liquid fraction into solids. Particles may keep half a spacing from a wall,
 * which leaves a node there almost none. So the solid part of its hat function takes the liquid
 * fraction of its more open neighbours, or under a thin film the value at the wall. */
FFX_INLINE wide fraction_at_wall(const ffx_grid *grid, size_t row, size_t part)
{
    const ffx_row *rows = grid->rows.items;
    const wide open = row_load(grid->open_volume, row, part);
    const wide known = row_load(grid->liquid_fraction, row, part);
    const wide_int at_wall = (open > 0) & (open < 1);
    if (!wide_bits(at_wall))
        return known;
    const bool irregular = grid->cut.irregular_count > 0;
    wide weights = irregular ? row_load(grid->scratch[1], row, part) : (wide){0};
    wide sum = irregular ? row_load(grid->scratch[2], row, part) : (wide){0};
    FFX_UNROLL
    for (int n = 0; n < 6; n++) {
        const wide weight =
            extrapolation_weight(at_face(grid, grid->open_area, row, part, n / 2, n % 2), open,
                                 row_beside(grid->open_volume, rows, row, part, n / 2, n % 2));
        weights += weight;
        sum += weight * wide_min(row_beside(grid->liquid_fraction, rows, row, part, n / 2, n % 2),
                                 wide_set(1));
    }
    const wide volume = row_load(grid->volume, row, part), around = sum / weights;
    const wide own = own_fraction(volume, open);
    /* The fraction, extrapolated linearly to the wall. */
    const wide film = own + 0.5f * (own - around);
    const wide extended = volume + (1 - open) * wide_min(wide_max(around, film), wide_set(1));
    return wide_max(wide_keep(at_wall & (weights > 0), extended), known);
}

/* The liquid fraction with narrow gaps closed. Strain draws particles into strings, and a gap
 * between two strings is no free surface. The deficits of three nodes in a line sum to the gap's
 * width in cells. The middle node keeps at most half of that deficit, which closes gaps under a
 * cell wide. A real surface is unchanged, unless the liquid under it is crowded. */
FFX_INLINE wide fraction_in_gap(const ffx_grid *grid, size_t row, size_t part)
{
    const ffx_row *rows = grid->rows.items;
    const wide own = row_load(grid->liquid_fraction, row, part), one = wide_set(1);
    const wide inverse_volume =
        1 / wide_max(row_load(grid->open_volume, row, part), wide_set(SMALL_VOLUME));
    wide width = wide_set(3);
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        wide deficit = 3 - 3 * own;
        FFX_UNROLL
        for (int side = LOWER; side <= UPPER; side++) {
            const wide other = row_beside(grid->liquid_fraction, rows, row, part, axis, side);
            const wide open = at_face(grid, grid->open_area, row, part, axis, side);
            const wide other_volume = row_beside(grid->open_volume, rows, row, part, axis, side);
            /* At a wall, a neighbour's excess is scaled by the ratio of the open volumes. */
            const wide excess =
                wide_positive_part(other - 1) * wide_min(other_volume * inverse_volume, one);
            deficit +=
                open * (own - wide_min(other, one)) - wide_min(open * inverse_volume, one) * excess;
        }
        width = wide_min(deficit, width);
    }
    return wide_max(own, 1 - 0.5f * wide_positive_part(width));
}

static void find_fractions_in_gaps(const void *job, ffx_range rows)
{
    const ffx_grid *grid = job;
    for (size_t row = rows.begin; row < rows.end; row++) {
        FOR_PARTS (part)
            row_store(grid->scratch[0], row, part, fraction_in_gap(grid, row, part));
    }
}

static void close_gaps(ffx_grid *grid)
{
    ffx_parallel_for(grid->context, 1, grid->rows.end, 2 * grid->rows.end, find_fractions_in_gaps,
                     grid);
    /* A node at a thin wall's rim also covers the wall's other side, which is no gap. */
    const ffx_cut_cells *cut = &grid->cut;
    for (size_t n = 0; n < cut->cut_node_count && cut->has_rims; n++)
        if (cut->cut_nodes[n].rims)
            grid->scratch[0][cut->cut_nodes[n].cell] =
                grid->liquid_fraction[cut->cut_nodes[n].cell];
    FFX_SWAP(grid->liquid_fraction, grid->scratch[0]);
}

/* Sets `liquid_fraction` from each node's own volume. Returns whether any of the nodes is partly
 * solid. */
static uint64_t find_own_fractions(const void *job, ffx_range rows)
{
    const ffx_grid *grid = job;
    unsigned walls = 0;
    for (size_t row = rows.begin; row < rows.end; row++) {
        FOR_PARTS (part) {
            const wide open = row_load(grid->open_volume, row, part);
            row_store(grid->liquid_fraction, row, part,
                      own_fraction(row_load(grid->volume, row, part), open));
            walls |= wide_bits((open > 0) & (open < 1));
        }
    }
    return walls != 0;
}

static void extrapolate_into_solids(const void *job, ffx_range rows)
{
    const ffx_grid *grid = job;
    for (size_t row = rows.begin; row < rows.end; row++) {
        FOR_PARTS (part)
            row_store(grid->scratch[0], row, part, fraction_at_wall(grid, row, part));
    }
}

void FFX_SIMD_FUNCTION(ffx_grid_find_liquid_fraction)(ffx_grid *grid)
{
    const size_t end = grid->rows.end;
    const bool walls =
        ffx_parallel_count(grid->context, 1, end, 2 * end, find_own_fractions, grid) > 0;
    /* A node in a corner is one step along each axis away from open space. */
    for (int pass = 0; walls && pass < grid->frame.dimensions; pass++) {
        if (grid->cut.irregular_count > 0)
            sum_irregular_faces(grid);
        ffx_parallel_for(grid->context, 1, end, 2 * end, extrapolate_into_solids, grid);
        FFX_SWAP(grid->liquid_fraction, grid->scratch[0]);
    }
    close_gaps(grid);
}

static void find_distances(const void *job, ffx_range rows)
{
    const ffx_grid *grid = job;
    for (size_t row = rows.begin; row < rows.end; row++) {
        FOR_PARTS (part) {
            const wide fraction = row_load(grid->liquid_fraction, row, part);
            const wide distance = distance_of_fraction(fraction);
            row_store(grid->level_set, row, part,
                      wide_select(fraction >= SURFACE_FRACTION,
                                  wide_min(distance, wide_set(-MIN_DEPTH)), distance));
        }
    }
}

void FFX_SIMD_FUNCTION(ffx_grid_find_level_set)(ffx_grid *grid)
{
    ffx_parallel_for(grid->context, 1, grid->rows.end, 2 * grid->rows.end, find_distances, grid);
}
