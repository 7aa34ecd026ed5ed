/* What the two transfers share: one tile's particles, the grid around them, and the parallel loop
 * over tiles. */
#ifndef FFX_FLIP_TRANSFER_TILE_WIDE_H
#define FFX_FLIP_TRANSFER_TILE_WIDE_H

#include "flip/flip.h"
#include "grid/row_wide.h"

typedef struct tile_view {
    ffx_range particles;
    ffx_vec3 corner;
    float inverse_size;
    bool on_grid; /* False for spray that is far from any liquid. */
    /* The row numbers of this tile and those around it, by z and y. */
    const uint32_t *numbers[3][3];
    int first[2], last[2]; /* Bounds of the rows with particles, along y and z. */
    /* By axis, in cells from the corner: the domain's first and last cell. */
    float first_cell[3], last_cell[3];
    float stretch[3]; /* The last cell's inverse width, less 1. */
} tile_view;

FFX_INLINE tile_view view_tile(const ffx_flip *flip, size_t tile)
{
    const uint64_t key = flip->bins.tiles.keys[tile], occupied = flip->bins.occupied[tile];
    const uint32_t *start = flip->bins.sort.start + tile * TILE_BINS;
    uint64_t along_y = occupied | occupied >> 32;
    along_y |= along_y >> 16;
    along_y = (along_y | along_y >> 8) & 0xff;
    tile_view view = {
        .particles = {start[0], start[TILE_BINS]},
        .corner = flip_tile_corner(flip, key),
        .inverse_size = 1 / flip->scales.cell_size,
        .first = {__builtin_ctzll(along_y), __builtin_ctzll(occupied) / ROW},
        .last = {63 - __builtin_clzll(along_y), (63 - __builtin_clzll(occupied)) / ROW},
    };
    for (int axis = 0; axis < 3; axis++) {
        const ffx_grid_axis *along = &flip->grid.frame.axes[axis];
        const int32_t first = FIRST_CELL - ROW * (int32_t)ffx_tile_coordinate(key, axis);
        view.first_cell[axis] = (float)first;
        view.last_cell[axis] = (float)(first + along->last);
        view.stretch[axis] = 1 / along->last_width - 1;
    }
    view.numbers[1][1] = ffx_rows_of_tile(&flip->grid.rows, key);
    for (uint64_t rows = occupied; rows && !view.on_grid; rows &= rows - 1)
        view.on_grid = view.numbers[1][1][__builtin_ctzll(rows)] != 0;
    for (int z = 0; view.on_grid && z < 3; z++)
        for (int y = 0; y < 3; y++)
            view.numbers[z][y] =
                ffx_rows_of_tile(&flip->grid.rows, ffx_tile_beside(key, 0, y - 1, z - 1));
    return view;
}

/* The number of a row. y and z count from the tile's corner, and may lie outside the tile. */
FFX_INLINE size_t row_in_view(const tile_view *view, int y, int z)
{
    return view->numbers[(z + ROW) / ROW][(y + ROW) / ROW][(z & 7) * ROW + (y & 7)];
}

/* The dense block of scratch in which a transfer holds a tile's cells. Strides count floats. */
typedef struct block_layout {
    float margin; /* The cells that the block has before the tile's first, along each axis. */
    /* The strides along x, y and z. */
    float record, line, plane;
} block_layout;

/* Positions in cells from the block's corner. The clamp keeps rounding errors, and the lanes past
 * the tile's last particle, within the rows that have particles. */
FFX_INLINE void positions_in_block(const tile_view *view, block_layout block, wide3 position,
                                   wide local[3])
{
    const float cell = 0.99999f;
    const wide3 offset = wide3_sub(position, wide3_set(view->corner));
    const wide along[3] = {offset.x, offset.y, offset.z};
    const int first[3] = {0, view->first[0], view->first[1]};
    const int last[3] = {ROW - 1, view->last[0], view->last[1]};
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++)
        local[axis] =
            wide_clamp(along[axis] * view->inverse_size + block.margin,
                       (float)first[axis] + block.margin, (float)last[axis] + block.margin + cell);
}

enum {
    /* Particles in a batch. The transfers make several short passes over a batch, because each such
     * loop runs at full speed. */
    BATCH = 64,
    CENTRES = 3, /* The field at the cells' centres, after the three velocity components. */
};

/* Where a batch's particles lie in a block. */
typedef struct batch_coordinates {
    /* By field: the offset in floats of the record at each particle's lower corner. */
    uint32_t offsets[4][BATCH];
    float fractions[3][2][BATCH]; /* By axis: [0] between cell centres, [1] between faces. */
} batch_coordinates;

FFX_INLINE const float *fractions_of(const batch_coordinates *at, int field, int axis)
{
    return at->fractions[axis][field == axis];
}

/* wide_floor of values that are not negative. */
FFX_INLINE wide whole_part(wide value)
{
#ifdef FFX_WIDE_AVX2
    return wide_floor(value);
#else
    return wide_from_int(wide_to_int(value));
#endif
}

/* Stores the offsets and interpolation fractions of a vector of particles. Between the outermost
 * nodes and the walls, those nodes' hat functions stay at 1. The last face lies on the
 * upper wall. */
FFX_INLINE void store_coordinates(const tile_view *view, const wide local[3], block_layout block,
                                  bool is_3d, batch_coordinates *out, size_t lane)
{
    wide nodes[3][2] = {[2] = {wide_set(block.margin)}};
    FFX_UNROLL
    for (int n = 0; n < 4 + 2 * is_3d; n++) {
        const int axis = n / 2;
        const float first = view->first_cell[axis] + block.margin;
        const float last = view->last_cell[axis] + block.margin;
        const wide coordinate =
            n % 2 ? wide_min(local[axis] +
                                 view->stretch[axis] * wide_positive_part(local[axis] - last),
                             wide_set(last + 0.99999f))
                  : wide_clamp(local[axis] - 0.5f, first, last);
        nodes[axis][n % 2] = whole_part(coordinate);
        wide_store(out->fractions[axis][n % 2] + lane, coordinate - nodes[axis][n % 2]);
    }
    FFX_UNROLL
    for (int field = 0; field < 4; field++)
        if (is_3d || field != 2)
            wide_store_int(out->offsets[field] + lane,
                           wide_to_int(block.plane * nodes[2][field == 2] +
                                       block.line * nodes[1][field == 1] +
                                       block.record * nodes[0][field == 0]));
}

/* Whether the tile's particles have `locations`. */
FFX_INLINE bool is_near_collider(const ffx_flip *flip, size_t tile)
{
    return flip->grid.cut.cut_node_count > 0 && flip->locations.near[tile];
}

/* A bit for each particle of a batch that needs the scalar transfer, with ffx_cut_weights. */
FFX_INLINE uint64_t irregular_particles(const ffx_flip *flip, size_t tile, size_t first,
                                        size_t count)
{
    _Static_assert(BATCH <= 64, "a batch has a bit for each particle");
    uint64_t bits = 0;
    if (is_near_collider(flip, tile))
        for (size_t n = 0; n < count; n++)
            bits |=
                (uint64_t)ffx_location_is_irregular(&flip->grid, flip->locations.items[first + n])
                << n;
    return bits;
}

/* The seconds of gravity by which particles' stored velocities lead: see FLIP_FALL_ATTRIBUTE. */
FFX_INLINE wide lead_of(const ffx_flip *flip, size_t i)
{
    return flip->free_fall
               ? wide_positive_part(wide_load(flip->free_fall->columns[0] + i) - 1) * (flip->dt / 2)
               : (wide){0};
}

/* The leapfrog's velocities along an axis: the stored ones without their lead. */
FFX_INLINE wide lagging_velocity(const ffx_flip *flip, int axis, size_t i)
{
    return wide_load(flip->set->velocity[axis] + i) -
           v3_get(flip->scales.gravity, axis) * lead_of(flip, i);
}

enum {
    RUNS_PER_WORKER = 16 /* Enough to even out tiles whose particles cost more, as at colliders. */
};

/* A transfer's `work`, which decides how many threads its loop gets. Without colliders a particle
 * is cheap, so threads pay only once the sort uses them too, and has left each worker's particles
 * in its caches. */
FFX_INLINE size_t transfer_work(const ffx_flip *flip)
{
    return flip->colliders.count > 0 ? flip->set->count : flip->set->count / 4;
}

/* The transfers' tasks are runs of consecutive tiles with about equally many particles. So a worker
 * mostly gets the particles that it has just sorted, which are still in its caches. */
FFX_INLINE size_t run_count(const ffx_flip *flip)
{
    const size_t workers = (size_t)ffx_threads_for(flip->handle.context, transfer_work(flip));
    return workers == 1 ? 1 : min_z(RUNS_PER_WORKER * workers, flip->bins.tiles.count);
}

/* The first tile whose particles start at or after `particle`. */
FFX_INLINE size_t first_tile_from(const flip_bins *bins, size_t particle)
{
    size_t low = 0, high = bins->tiles.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (bins->sort.start[middle * TILE_BINS] < particle)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

FFX_INLINE ffx_range tiles_of_run(const ffx_flip *flip, size_t run, size_t runs)
{
    const size_t count = flip->set->count;
    return (ffx_range){first_tile_from(&flip->bins, count * run / runs),
                       first_tile_from(&flip->bins, count * (run + 1) / runs)};
}

#endif
