/* Locates the particles near colliders: finds the piece of a cut element that each lies in. */
#include "flip/flip.h"

#include "core/memory.h"
#include "exec/parallel.h"

#include <string.h>

/* Returns, by row, the cells that are at most one step along each axis from a cut node. */
static const uint8_t *dilate_cut_nodes(const ffx_flip *flip)
{
    const ffx_rows *rows = &flip->grid.rows;
    const uint8_t *from = flip->grid.cut.cut_node_bits;
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        uint8_t *to = flip->locations.row_bits[axis % 2];
        for (size_t row = 1; row < rows->end; row++)
            to[row] = (uint8_t)(from[row] | ffx_bits_beside(rows, from, row, axis, LOWER) |
                                ffx_bits_beside(rows, from, row, axis, UPPER));
        from = to;
    }
    return from;
}

/* The elements that overlap a pair of cells. */
typedef struct pair_elements {
    uint32_t of[2][2][3]; /* By z, y and x. */
    float last[3];        /* By axis: the index of the last element that lies in the domain. */
    ffx_vec3 corner;      /* Corner 0 of the first element, in metres. */
} pair_elements;

static pair_elements elements_of_pair(const ffx_grid *grid, size_t first_cell)
{
    const ffx_rows *rows = &grid->rows;
    pair_elements found = {
        .corner = v3_sub(ffx_grid_centre(grid, first_cell), v3_all(grid->frame.cell_size))};
    for (int axis = 0; axis < 3; axis++) {
        const int32_t cells_left =
            grid->frame.axes[axis].last + 1 - ffx_grid_coordinate(grid, first_cell, axis);
        found.last[axis] = clamp_f((float)cells_left, 0, axis == 0 ? 2 : 1);
    }
    for (int z = 0; z < 2; z++) {
        const size_t plane = z ? first_cell : ffx_cell_beside(rows, first_cell, 2, LOWER);
        for (int y = 0; y < 2; y++) {
            const size_t cell = y ? plane : ffx_cell_beside(rows, plane, 1, LOWER);
            const size_t line[3] = {ffx_cell_beside(rows, cell, 0, LOWER), cell, cell + 1};
            for (int x = 0; x < 3; x++)
                found.of[z][y][x] = line[x] < ROW ? 0 : (uint32_t)line[x];
        }
    }
    return found;
}

static void locate_pair(const ffx_flip *flip, size_t first_cell, ffx_range particles)
{
    const ffx_grid *grid = &flip->grid;
    const pair_elements elements = elements_of_pair(grid, first_cell);
    const float inverse_size = 1 / flip->scales.cell_size;
    for (size_t i = particles.begin; i < particles.end; i++) {
        const ffx_vec3 point = v3_load(flip->set->position, i);
        const ffx_vec3 offset = v3_scale(v3_sub(point, elements.corner), inverse_size);
        const int x = (int)clamp_f(offset.x, 0, elements.last[0]);
        const int y = (int)clamp_f(offset.y, 0, elements.last[1]);
        const int z =
            flip->scales.dimensions == 3 ? (int)clamp_f(offset.z, 0, elements.last[2]) : 1;
        ffx_location location = {.element = elements.of[z][y][x]};
        if (ffx_pieces_of(&grid->cut, location.element)) {
            const ffx_vec3 inside = v3_sub(offset, v3((float)x, (float)y, (float)z));
            location = ffx_grid_locate(grid, &flip->colliders, location.element,
                                       v3_min(v3_max(inside, v3_all(0)), v3_all(1)), point);
        }
        flip->locations.items[i] = location;
        uint8_t *occupied = &grid->cut.occupied[location.element];
        const uint8_t bit = (uint8_t)(1u << location.piece);
        if (location.element && !(__atomic_load_n(occupied, __ATOMIC_RELAXED) & bit))
            __atomic_fetch_or(occupied, bit, __ATOMIC_RELAXED);
    }
}

typedef struct locate_job {
    const ffx_flip *flip;
    const uint8_t *near; /* By row: the cells near a cut node. */
} locate_job;

static void locate_tile(const void *opaque, size_t tile, size_t worker)
{
    (void)worker;
    const locate_job *job = opaque;
    const ffx_flip *flip = job->flip;
    const uint8_t *near = job->near;
    const uint32_t *rows = ffx_rows_of_tile(&flip->grid.rows, flip->bins.tiles.keys[tile]);
    const uint32_t *start = flip->bins.sort.start + tile * TILE_BINS;
    flip->locations.near[tile] = false;
    for (uint64_t left = flip->bins.occupied[tile]; left; left &= left - 1) {
        const size_t at = (size_t)__builtin_ctzll(left), row = rows[at];
        if (near[row] && !flip->locations.near[tile]) {
            memset(flip->locations.items + start[0], 0,
                   (start[TILE_BINS] - start[0]) * sizeof *flip->locations.items);
            flip->locations.near[tile] = true;
        }
        const uint32_t *starts = start + at * PAIRS;
        for (size_t pair = 0; pair < PAIRS; pair++)
            if (near[row] >> 2 * pair & 3 && starts[pair] < starts[pair + 1])
                locate_pair(flip, row * ROW + 2 * pair,
                            (ffx_range){starts[pair], starts[pair + 1]});
    }
}

ffx_status ffx_flip_locate_particles(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    if (flip->grid.cut.cut_node_count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(context, flip->locations.items, flip->set->count));
    FFX_TRY(FFX_RESERVE(context, flip->locations.near, flip->bins.tiles.count));
    for (int n = 0; n < 2; n++)
        FFX_TRY(FFX_RESERVE(context, flip->locations.row_bits[n], flip->grid.rows.end));
    ffx_parallel_tasks(context, flip->bins.tiles.count, flip->set->count, locate_tile,
                       &(locate_job){flip, dilate_cut_nodes(flip)});
    return FFX_OK;
}
