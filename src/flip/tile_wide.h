/* One tile's particles and the grid round them, for the two transfers. */
#ifndef FFX_FLIP_TILE_WIDE_H
#define FFX_FLIP_TILE_WIDE_H

#include "flip/flip.h"
#include "flip/row_wide.h"

#include <omp.h>

typedef struct tile_view {
    ffx_range particles;
    ffx_vec3 corner;
    float inverse_size;
    const uint32_t *numbers[3][3]; /* Of the rows of the tiles round it, by z and y. */
    int first[2], last[2];         /* Bounds of the rows with particles, along y and z. */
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
    for (int z = 0; z < 3; z++)
        for (int y = 0; y < 3; y++)
            view.numbers[z][y] =
                ffx_rows_of_tile(&flip->grid.rows, ffx_tile_beside(key, 0, y - 1, z - 1));
    return view;
}

/* y and z count from the tile's corner, and may lie outside it. */
FFX_INLINE size_t row_in_view(const tile_view *view, int y, int z)
{
    return view->numbers[(z + ROW) / ROW][(y + ROW) / ROW][(z & 7) * ROW + (y & 7)];
}

/* Positions in cells from the corner. The clamp holds rounding, and lanes beyond the tile, in the
 * rows that have particles. */
FFX_INLINE void positions_in_view(const tile_view *view, wide3 position, wide local[3])
{
    const float cell = 0.99999f;
    const wide3 offset = wide3_sub(position, wide3_set(view->corner));
    local[0] = wide_clamp(offset.x * view->inverse_size, 0, ROW - 1 + cell);
    local[1] = wide_clamp(offset.y * view->inverse_size, (float)view->first[0],
                          (float)view->last[0] + cell);
    local[2] = wide_clamp(offset.z * view->inverse_size, (float)view->first[1],
                          (float)view->last[1] + cell);
}

/* Where a coordinate lies among the nodes of one axis. */
typedef struct between {
    wide node, fraction;
} between;

/* Where points lie along each axis: [0] among the cell centres, [1] among the faces. The nodes
 * count from `margin` cells before the tile. */
FFX_INLINE void locate_nodes(const wide local[3], float margin, bool deep, between nodes[3][2])
{
    FFX_UNROLL
    for (int n = 0; n < 6; n++) {
        const wide coordinate = local[n / 2] + (n % 2 ? margin : margin - 0.5f);
        const wide node = wide_from_int(wide_to_int(coordinate));
        nodes[n / 2][n % 2] = (between){node, coordinate - node};
    }
    if (!deep)
        nodes[2][0] = (between){wide_set(margin), wide_set(0)};
}

/* The transfers alternate between wide passes over a batch and passes that treat one particle's
 * records as quads. A batch is long enough for each pass to run at full speed. */
enum {
    BATCH = 32
};

/* Where a batch touches a dense block: an interval along x, in each of four rows. */
typedef struct footprints {
    uint32_t offsets[BATCH];
    float row_weights[4][BATCH];
} footprints;

/* `field` is the axis of a velocity component, or 3 for the cell centres. Strides count floats. */
FFX_INLINE void note_footprints(between nodes[3][2], int field, int record, int line, int plane,
                                footprints *out, size_t lane)
{
    const between x = nodes[0][field == 0], y = nodes[1][field == 1], z = nodes[2][field == 2];
    wide_store_int(out->offsets + lane, wide_to_int((float)record * x.node + (float)line * y.node +
                                                    (float)plane * z.node));
    const wide both = y.fraction * z.fraction;
    wide_store(out->row_weights[0] + lane, (1 - y.fraction) * (1 - z.fraction));
    wide_store(out->row_weights[1] + lane, y.fraction - both);
    wide_store(out->row_weights[2] + lane, z.fraction - both);
    wide_store(out->row_weights[3] + lane, both);
}

/* The four fields of FFX_LANES records that follow each other. */
FFX_INLINE void load_records(const float *records, wide fields[4])
{
    static const uint32_t lanes[FFX_GROUP] = {0, 1, 2, 3, 4, 5, 6, 7};
    wide_gather4(records, 4, lanes, fields);
}

FFX_INLINE float *scratch_of_thread(const ffx_flip *flip)
{
    return flip->tile_scratch + (size_t)omp_get_thread_num() * TILE_SCRATCH;
}

#endif
