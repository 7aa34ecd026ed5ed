/* The liquid's level set, from the volume of the particles under each node's hat. */
#include "grid/grid_wide.h"

#include "core/memory.h"

/* A node in the liquid counts as at least this deep, which bounds the equation's diagonal. Bounding
 * each direction's distance instead would tilt a level surface that meets the nodes. */
static const float LEAST_DEPTH = 0.004f;
/* An open volume this small holds too few particles to show that it is full. */
static const float SCANT_VOLUME = 0.02f;

FFX_INLINE wide own_fraction(wide volume, wide open)
{
    const wide solid = wide_positive_part(1 - open);
    return wide_keep(open > 0, volume / (open + SCANT_VOLUME * solid));
}

/* A neighbour's say in the solid part of a node's hat: the more room it has, the more it knows. */
FFX_INLINE wide say_of(wide face, wide own_room, wide other_room)
{
    return face * wide_positive_part(other_room - own_room);
}

/* Sums the irregular faces' say, and that times the liquid fraction, in scratch 1 and 2. */
static void ask_irregular_faces(const ffx_grid *grid)
{
    const ffx_cut_cells *cut = &grid->cut;
    for (int n = 1; n < 3; n++)
        memset(grid->scratch[n], 0, grid->rows.end * ROW * sizeof(float));
    for (const ffx_irregular_face *face = cut->irregular;
         face < cut->irregular + cut->irregular_count; face++) {
        for (int side = LOWER; side <= UPPER; side++) {
            const uint32_t own = face->nodes[side], other = face->nodes[!side];
            const float say = say_of(wide_set(face->open), wide_set(grid->open_volume[own]),
                                     wide_set(grid->open_volume[other]))[0];
            grid->scratch[1][own] += say;
            grid->scratch[2][own] += say * min_f(grid->liquid_fraction[other], 1);
        }
    }
}

/* Particles may keep half a spacing from a wall, which leaves a node there almost none. So the
 * solid part of its hat counts as being as wet as its more open neighbours, or under a film as the
 * wall. */
FFX_INLINE wide fraction_at_wall(const ffx_grid *grid, size_t row, size_t part)
{
    const ffx_row *rows = grid->rows.items;
    const wide open = row_load(grid->open_volume, row, part);
    const wide known = row_load(grid->liquid_fraction, row, part);
    const wide_int at_wall = (open > 0) & (open < 1);
    if (!wide_bits(at_wall))
        return known;
    const bool irregular = grid->cut.irregular_count > 0;
    wide says = irregular ? row_load(grid->scratch[1], row, part) : (wide){0};
    wide sum = irregular ? row_load(grid->scratch[2], row, part) : (wide){0};
    FFX_UNROLL
    for (int n = 0; n < 6; n++) {
        const wide say = say_of(at_face(grid, grid->open, row, part, n / 2, n % 2), open,
                                row_beside(grid->open_volume, rows, row, part, n / 2, n % 2));
        says += say;
        sum += say * wide_min(row_beside(grid->liquid_fraction, rows, row, part, n / 2, n % 2),
                              wide_set(1));
    }
    const wide volume = row_load(grid->volume, row, part), around = sum / says;
    const wide own = own_fraction(volume, open);
    const wide film = own + 0.5f * (own - around); /* Extrapolated to the wall. */
    const wide extended = volume + (1 - open) * wide_min(wide_max(around, film), wide_set(1));
    return wide_max(wide_keep(at_wall & (says > 0), extended), known);
}

/* Strain draws particles into strings, and a gap between two is no surface. Three hats in a line
 * lack the gap's width in cells, and the middle one is given at most half of that, so a gap under a
 * cell is closed. At a surface nothing changes, unless the liquid under it is crowded. */
FFX_INLINE wide fraction_in_gap(const ffx_grid *grid, size_t row, size_t part)
{
    const ffx_row *rows = grid->rows.items;
    const wide own = row_load(grid->liquid_fraction, row, part), one = wide_set(1);
    const wide per_room =
        1 / wide_max(row_load(grid->open_volume, row, part), wide_set(SCANT_VOLUME));
    wide width = wide_set(3);
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        wide lack = 3 - 3 * own;
        FFX_UNROLL
        for (int side = LOWER; side <= UPPER; side++) {
            const wide other = row_beside(grid->liquid_fraction, rows, row, part, axis, side);
            const wide open = at_face(grid, grid->open, row, part, axis, side);
            const wide room = row_beside(grid->open_volume, rows, row, part, axis, side);
            /* At a wall, what a neighbour has too much goes by the two nodes' rooms. */
            const wide spare = wide_positive_part(other - 1) * wide_min(room * per_room, one);
            lack += open * (own - wide_min(other, one)) - wide_min(open * per_room, one) * spare;
        }
        width = wide_min(lack, width);
    }
    return wide_max(own, 1 - 0.5f * wide_positive_part(width));
}

static void close_gaps(ffx_grid *grid)
{
    FFX_PARALLEL_FOR(grid->context, 2 * grid->rows.end)
    for (size_t row = 1; row < grid->rows.end; row++) {
        FOR_PARTS (part)
            row_store(grid->scratch[0], row, part, fraction_in_gap(grid, row, part));
    }
    /* A node at a rim also has the wall's other side under its hat, and that is no gap. */
    const ffx_cut_cells *cut = &grid->cut;
    for (size_t n = 0; n < cut->site_count && cut->has_rims; n++)
        if (cut->sites[n].rims)
            grid->scratch[0][cut->sites[n].cell] = grid->liquid_fraction[cut->sites[n].cell];
    FFX_SWAP(grid->liquid_fraction, grid->scratch[0]);
}

void FFX_KERNEL(ffx_grid_find_liquid)(ffx_grid *grid)
{
    int walls = 0;
    FFX_PARALLEL_FOR(grid->context, 2 * grid->rows.end, reduction(| : walls))
    for (size_t row = 1; row < grid->rows.end; row++) {
        FOR_PARTS (part) {
            const wide open = row_load(grid->open_volume, row, part);
            row_store(grid->liquid_fraction, row, part,
                      own_fraction(row_load(grid->volume, row, part), open));
            walls |= wide_bits((open > 0) & (open < 1)) != 0;
        }
    }
    /* A node in a corner is one step along each axis away from open space. */
    for (int pass = 0; walls && pass < grid->frame.dimensions; pass++) {
        if (grid->cut.irregular_count > 0)
            ask_irregular_faces(grid);
        FFX_PARALLEL_FOR(grid->context, 2 * grid->rows.end)
        for (size_t row = 1; row < grid->rows.end; row++) {
            FOR_PARTS (part)
                row_store(grid->scratch[0], row, part, fraction_at_wall(grid, row, part));
        }
        FFX_SWAP(grid->liquid_fraction, grid->scratch[0]);
    }
    close_gaps(grid);
}

void FFX_KERNEL(ffx_grid_find_level_set)(ffx_grid *grid)
{
    FFX_PARALLEL_FOR(grid->context, 2 * grid->rows.end)
    for (size_t row = 1; row < grid->rows.end; row++) {
        FOR_PARTS (part) {
            const wide fraction = row_load(grid->liquid_fraction, row, part);
            const wide distance = distance_of_fraction(fraction);
            row_store(grid->level_set, row, part,
                      wide_select(fraction >= SURFACE_FRACTION,
                                  wide_min(distance, wide_set(-LEAST_DEPTH)), distance));
        }
    }
}
