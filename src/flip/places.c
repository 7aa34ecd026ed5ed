/* Finds on which side of the colliders each particle near them lies. */
#include "flip/flip.h"

#include "core/memory.h"
#include "core/parallel.h"

#include <string.h>

/* Marks the cells that are at most one step along each axis from a site. */
static const uint8_t *spread_sites(const ffx_flip *flip)
{
    const ffx_rows *rows = &flip->grid.rows;
    const uint8_t *from = flip->grid.cut.site_bits;
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        uint8_t *to = flip->places.row_bits[axis % 2];
        for (size_t row = 1; row < rows->end; row++)
            to[row] = (uint8_t)(from[row] | ffx_bits_beside(rows, from, row, axis, LOWER) |
                                ffx_bits_beside(rows, from, row, axis, UPPER));
        from = to;
    }
    return from;
}

static void place_pair(const ffx_flip *flip, size_t first_cell, ffx_range particles)
{
    const ffx_grid *grid = &flip->grid;
    const ffx_vec3 centre = ffx_grid_centre(grid, first_cell);
    const float inverse_size = 1 / flip->scales.cell_size;
    for (size_t i = particles.begin; i < particles.end; i++) {
        const ffx_vec3 point = v3_load(flip->set->position, i);
        ffx_vec3 offset = v3_scale(v3_sub(point, centre), inverse_size);
        const bool second = offset.x >= 0.5f;
        offset.x -= (float)second;
        const ffx_place place =
            ffx_grid_locate(grid, &flip->colliders, first_cell + second, offset, point);
        flip->places.items[i] = place;
        uint8_t *occupied = &grid->cut.occupied[place.element];
        const uint8_t bit = (uint8_t)(1u << place.piece);
        if (place.element && !(__atomic_load_n(occupied, __ATOMIC_RELAXED) & bit))
            __atomic_fetch_or(occupied, bit, __ATOMIC_RELAXED);
    }
}

static void place_tile(const ffx_flip *flip, const uint8_t *near, size_t tile)
{
    const uint32_t *rows = ffx_rows_of_tile(&flip->grid.rows, flip->bins.tiles.keys[tile]);
    const uint32_t *start = flip->bins.sort.start + tile * TILE_BINS;
    flip->places.near[tile] = false;
    for (uint64_t left = flip->bins.occupied[tile]; left; left &= left - 1) {
        const size_t at = (size_t)__builtin_ctzll(left), row = rows[at];
        if (near[row] && !flip->places.near[tile]) {
            memset(flip->places.items + start[0], 0,
                   (start[TILE_BINS] - start[0]) * sizeof *flip->places.items);
            flip->places.near[tile] = true;
        }
        for (size_t pair = 0; pair < PAIRS; pair++)
            if (near[row] >> 2 * pair & 3)
                place_pair(flip, row * ROW + 2 * pair,
                           (ffx_range){start[at * PAIRS + pair], start[at * PAIRS + pair + 1]});
    }
}

ffx_status ffx_flip_place_particles(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    if (flip->grid.cut.site_count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(context, flip->places.items, flip->set->count));
    FFX_TRY(FFX_RESERVE(context, flip->places.near, flip->bins.tiles.count));
    for (int n = 0; n < 2; n++)
        FFX_TRY(FFX_RESERVE(context, flip->places.row_bits[n], flip->grid.rows.end));
    const uint8_t *near = spread_sites(flip);
    FFX_PARALLEL_TASKS(context, flip->set->count)
    for (size_t tile = 0; tile < flip->bins.tiles.count; tile++)
        place_tile(flip, near, tile);
    return FFX_OK;
}
