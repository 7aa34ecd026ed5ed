/* Particles to grid, with trilinear weights.
 *
 * A tile first sums into scratch of its own. There each interval along x has a record of four
 * floats (value and weight for its lower node, then for its upper one), so a particle adds one
 * aligned quad for each of its four rows. The volume has no weight, and keeps the next row along y
 * in its place. Tiles of one colour then add to the grid without races. */
#include "flip/transfer/tile_wide.h"

enum {
    /* Records along x, and rows along y and z. The tile starts at 1 in each. */
    SIDE = ROW + 2,
    LINE = 4 * SIDE,
    PLANE = LINE * SIDE,
    BLOCK = PLANE * SIDE,
};
_Static_assert(4 * BLOCK <= TILE_SCRATCH, "the blocks fit a thread's scratch");

static const block_layout LAYOUT = {1, 4, LINE, PLANE};

/* A particle's weights: along x for a whole record, along y and z for the LOWER and UPPER row. */
typedef struct hat {
    quad x, y[2], z[2];
} hat;

FFX_INLINE quad quad_set(float value)
{
    return value - (quad){0};
}

FFX_INLINE quad alternate(quad even, quad odd)
{
    return __builtin_shufflevector(even, odd, 0, 4, 1, 5);
}

FFX_INLINE hat hat_of(const footprints *at, int field, size_t lane, quad one, bool deep)
{
    const quad x = quad_set(fractions_of(at, field, 0)[lane]);
    const quad y = quad_set(fractions_of(at, field, 1)[lane]);
    const quad z = deep ? quad_set(fractions_of(at, field, 2)[lane]) : (quad){0};
    return (hat){__builtin_shufflevector(one - x, x, 0, 1, 4, 5),
                 {one - y, y},
                 {deep ? one - z : quad_set(1), z}};
}

/* APIC's velocities, as records: in a particle's first row, and what the next row along y and along
 * z adds to that. */
typedef struct affine_records {
    quad first[3][BATCH], steps[3][2][BATCH];
} affine_records;

FFX_INLINE void prepare_affine(const ffx_flip *flip, const footprints *at, size_t i, size_t lane,
                               bool deep, affine_records *out)
{
    const wide one = wide_set(1), none = {0};
    FFX_UNROLL
    for (int field = 0; field < 2 + deep; field++) {
        wide value = lagging_velocity(flip, field, i), slope[3];
        FFX_UNROLL
        for (int axis = 0; axis < 2 + deep; axis++) {
            slope[axis] =
                flip->scales.cell_size * wide_load(flip->affine->columns[3 * field + axis] + i);
            value -= slope[axis] * wide_load(fractions_of(at, field, axis) + lane);
            if (axis > 0)
                wide_store4((float *)&out->steps[field][axis - 1][lane], 4, slope[axis], none,
                            slope[axis], none);
        }
        wide_store4((float *)&out->first[field][lane], 4, value, one, value + slope[0], one);
    }
}

FFX_INLINE void splat_batch(const ffx_flip *flip, const footprints *at, float velocity[3][BATCH],
                            uint64_t lanes, float *blocks, bool deep, const affine_records *affine)
{
    /* Hidden from the compiler, which would subtract scalars and spend a shuffle on each result. */
    const volatile quad hidden_one = quad_set(1);
    const quad one = hidden_one, volume = quad_set(flip->scales.particle_volume);
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctzll(lanes);
        quad *records[4]; /* Found early: later loads wait until the stores' addresses are known. */
        hat hats[4];
        quad values[3];
        FFX_UNROLL
        for (int field = 0; field < 4; field++) {
            if (deep || field != 2) {
                records[field] = (quad *)(blocks + field * BLOCK + at->offsets[field][lane]);
                hats[field] = hat_of(at, field, lane, one, deep);
            }
        }
        FFX_UNROLL
        for (int field = 0; field < 2 + deep; field++)
            values[field] = affine ? affine->first[field][lane]
                                   : alternate(quad_set(velocity[field][lane]), one);

        const hat centred = hats[CENTRES];
        const quad share = volume * centred.x * alternate(centred.y[LOWER], centred.y[UPPER]);
        FFX_UNROLL
        for (int z = 0; z <= deep; z++)
            records[CENTRES][z * PLANE / 4] += share * centred.z[z];

        FFX_UNROLL
        for (int field = 0; field < 2 + deep; field++) {
            FFX_UNROLL
            for (int row = 0; row < 2 + 2 * deep; row++) {
                const int y = row % 2, z = row / 2;
                quad value = values[field];
                if (affine && y)
                    value += affine->steps[field][0][lane];
                if (affine && z)
                    value += affine->steps[field][1][lane];
                records[field][(y * LINE + z * PLANE) / 4] +=
                    value * hats[field].x * hats[field].y[y] * hats[field].z[z];
            }
        }
    }
}

/* The stencil lies within a cell of the particle's own, so tiles of one colour do not meet. */
static void splat_irregular(const ffx_flip *flip, size_t i, ffx_vec3 velocity)
{
    const ffx_grid *grid = &flip->grid;
    ffx_stencil stencil;
    ffx_grid_stencil(grid, flip->places.items[i], v3_load(flip->set->position, i), &stencil);
    for (int n = 0; n < 8; n++) {
        if (stencil.nodes[n])
            grid->volume[stencil.nodes[n]] +=
                stencil.node_weights[n] * flip->scales.particle_volume;
        for (int axis = 0; axis < 3; axis++) {
            const uint32_t face = stencil.faces[axis][n];
            if (face) {
                grid->weight[axis][face] += stencil.face_weights[axis][n];
                grid->velocity[axis][face] +=
                    stencil.face_weights[axis][n] * v3_get(velocity, axis);
            }
        }
    }
}

FFX_INLINE void splat_tile(const ffx_flip *flip, size_t tile, const tile_view *view, float *blocks,
                           bool deep, bool affine)
{
    for (size_t first = view->particles.begin; first < view->particles.end; first += BATCH) {
        const size_t count = min_z(BATCH, view->particles.end - first);
        footprints at;
        affine_records records;
        float velocity[3][BATCH];
        for (size_t lane = 0; lane < count; lane += FFX_LANES) {
            wide local[3];
            positions_in_block(view, LAYOUT, wide3_load(flip->set->position, first + lane), local);
            note_footprints(view, local, LAYOUT, deep, &at, lane);
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++)
                wide_store(velocity[axis] + lane, lagging_velocity(flip, axis, first + lane));
            if (affine)
                prepare_affine(flip, &at, first + lane, lane, deep, &records);
        }
        uint64_t irregular = irregular_particles(flip, tile, first, count);
        splat_batch(flip, &at, velocity, low_bits(count) & ~irregular, blocks, deep,
                    affine ? &records : NULL);
        for (; irregular; irregular &= irregular - 1) {
            const size_t n = (size_t)__builtin_ctzll(irregular);
            splat_irregular(flip, first + n, v3(velocity[0][n], velocity[1][n], velocity[2][n]));
        }
    }
}

/* A row, and the cells before and after it. */
typedef struct strip {
    size_t row, ends[2];
} strip;

FFX_INLINE strip strip_at(const ffx_grid *grid, const tile_view *view, int y, int z)
{
    const size_t row = row_in_view(view, y, z);
    const uint32_t *next = grid->rows.items[row].next[0];
    return (strip){row, {(size_t)next[LOWER] * ROW + ROW - 1, (size_t)next[UPPER] * ROW}};
}

/* Adds the values and the weights of a line of records to a strip each, and zeroes the line. */
FFX_INLINE void flush_line(float *line, float *const fields[2], const strip strips[2])
{
    static const uint32_t lanes[FFX_GROUP] = {0, 1, 2, 3, 4, 5, 6, 7};
    FOR_PARTS (part) {
        /* A node's sums are those of the record above it and, just before that, the one below. */
        wide sums[4];
        wide_gather4(line + 2 + 4 * part, 4, lanes, sums);
        FFX_UNROLL
        for (int n = 0; n < 2; n++)
            if (strips[n].row)
                row_store(fields[n], strips[n].row, part,
                          row_load(fields[n], strips[n].row, part) + sums[n] + sums[2 + n]);
    }
    FFX_UNROLL
    for (int side = LOWER; side <= UPPER; side++) {
        FFX_UNROLL
        for (int n = 0; n < 2; n++)
            if (strips[n].ends[side] >= ROW)
                fields[n][strips[n].ends[side]] += line[side * (4 * ROW + 2) + n];
    }
    FFX_UNROLL
    for (size_t at = 0; at < LINE; at += FFX_LANES)
        wide_store(line + at, (wide){0});
}

static void flush_tile(const ffx_flip *flip, const tile_view *view, float *blocks)
{
    const ffx_grid *grid = &flip->grid;
    const int deep = flip->scales.dimensions == 3;
    for (int z = view->first[1] - deep; z <= view->last[1] + deep; z++) {
        strip below = {0};
        for (int y = view->first[0] - 1; y <= view->last[0] + 1; y++) {
            const strip here = strip_at(grid, view, y, z);
            float *line = blocks + (z + 1) * PLANE + (y + 1) * LINE;
            if (y >= view->first[0])
                flush_line(line + CENTRES * BLOCK - LINE, (float *[]){grid->volume, grid->volume},
                           (strip[]){below, here});
            for (int axis = 0; axis < 2 + deep; axis++)
                flush_line(line + axis * BLOCK,
                           (float *[]){grid->velocity[axis], grid->weight[axis]},
                           (strip[]){here, here});
            below = here;
        }
    }
}

static void transfer_tile(const ffx_flip *flip, size_t tile, float *blocks)
{
    const tile_view view = view_tile(flip, tile);
    const bool deep = flip->scales.dimensions == 3;
    if (!view.on_grid)
        return;
    if (flip->affine && deep)
        splat_tile(flip, tile, &view, blocks, true, true);
    else if (flip->affine)
        splat_tile(flip, tile, &view, blocks, false, true);
    else if (deep)
        splat_tile(flip, tile, &view, blocks, true, false);
    else
        splat_tile(flip, tile, &view, blocks, false, false);
    flush_tile(flip, &view, blocks);
}

static uint32_t colour_of(uint64_t tile)
{
    return ffx_tile_coordinate(tile, 0) % 2 + ffx_tile_coordinate(tile, 1) % 2 * 2 +
           ffx_tile_coordinate(tile, 2) % 2 * 4;
}

void FFX_KERNEL(ffx_flip_to_grid)(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    float *const sums[] = {grid->volume,    grid->velocity[0], grid->weight[0], grid->velocity[1],
                           grid->weight[1], grid->velocity[2], grid->weight[2]};
    const ffx_tile_table *tiles = &flip->bins.tiles;
    const ffx_blocks blocks = ffx_blocks_of(grid->rows.end * ROW, 8192);
    const int threads = ffx_threads_for(flip->handle.context, flip->set->count);
    const uint32_t colours = 1u << flip->scales.dimensions;
    tile_queue queues[8];
    for (uint32_t colour = 0; colour < colours; colour++)
        fill_queue(flip, threads, &queues[colour]);
    FFX_PARALLEL(threads)
    {
        float *scratch = memset(scratch_of_thread(flip), 0, sizeof(float[4 * BLOCK]));
#pragma omp for schedule(static)
        for (size_t block = 0; block < blocks.count; block++) {
            const ffx_range cells = ffx_block(blocks, block);
            for (size_t field = 0; field < sizeof sums / sizeof *sums; field++)
                memset(sums[field] + cells.begin, 0, (cells.end - cells.begin) * sizeof(float));
        }
        for (uint32_t colour = 0; colour < colours; colour++) {
            for (size_t tile; take_tile(&queues[colour], &tile);)
                if (colour_of(tiles->keys[tile]) == colour)
                    transfer_tile(flip, tile, scratch);
#pragma omp barrier
        }
    }
}
