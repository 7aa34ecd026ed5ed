/* The transfer from particles to grid, with trilinear weights.
 *
 * A tile first sums into blocks of scratch. There each interval along x has a record of four floats
 * (value and weight for its lower node, then for its upper one), so a particle adds one aligned
 * quad to each of its four rows. The volume needs no weight, so its records hold the next row along
 * y instead. The blocks are then added to the grid. Tiles have 8 colours, and two of one colour
 * never touch, so they can do this at once. */
#include "flip/transfer/tile_wide.h"

#include "core/memory.h"

enum {
    /* Records along x, and rows along y and z. The tile starts at 1 in each. */
    SIDE = ROW + 2,
    LINE = 4 * SIDE,
    PLANE = LINE * SIDE,
    BLOCK = PLANE * SIDE,
};
_Static_assert(4 * BLOCK <= TILE_SCRATCH, "the blocks fit a worker's scratch");

static const block_layout LAYOUT = {1, 4, LINE, PLANE};

/* A particle's weights: along x for a whole record, along y and z for the LOWER and UPPER row. */
typedef struct hat_weights {
    quad x, y[2], z[2];
} hat_weights;

FFX_INLINE quad quad_set(float value)
{
    return value - (quad){0};
}

FFX_INLINE quad alternate(quad even, quad odd)
{
    return __builtin_shufflevector(even, odd, 0, 4, 1, 5);
}

FFX_INLINE hat_weights weights_of(const batch_coordinates *at, int field, size_t lane, quad one,
                                  bool is_3d)
{
    const quad x = quad_set(fractions_of(at, field, 0)[lane]);
    const quad y = quad_set(fractions_of(at, field, 1)[lane]);
    const quad z = is_3d ? quad_set(fractions_of(at, field, 2)[lane]) : (quad){0};
    return (hat_weights){__builtin_shufflevector(one - x, x, 0, 1, 4, 5),
                         {one - y, y},
                         {is_3d ? one - z : quad_set(1), z}};
}

/* APIC's velocities (Jiang et al. 2015), as records by component. `first` is for the first of a
 * particle's four rows, and `steps` is what the next row along y and along z adds. */
typedef struct affine_records {
    quad first[3][BATCH], steps[3][2][BATCH];
} affine_records;

FFX_INLINE void prepare_affine(const ffx_flip *flip, const batch_coordinates *at, size_t i,
                               size_t lane, bool is_3d, affine_records *out)
{
    const wide one = wide_set(1), none = {0};
    FFX_UNROLL
    for (int field = 0; field < 2 + is_3d; field++) {
        wide value = lagging_velocity(flip, field, i), slope[3];
        FFX_UNROLL
        for (int axis = 0; axis < 2 + is_3d; axis++) {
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

FFX_INLINE void splat_batch(const ffx_flip *flip, const batch_coordinates *at,
                            float velocity[3][BATCH], uint64_t lanes, float *blocks, bool is_3d,
                            const affine_records *affine)
{
    /* Volatile hides the constant from the compiler, which would otherwise subtract scalars and
     * spend a shuffle on each result. */
    const volatile quad hidden_one = quad_set(1);
    const quad one = hidden_one, volume = quad_set(flip->scales.particle_volume);
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctzll(lanes);
        quad *records[4]; /* Computed early, because later loads wait for the stores' addresses. */
        hat_weights hats[4];
        quad values[3];
        FFX_UNROLL
        for (int field = 0; field < 4; field++) {
            if (is_3d || field != 2) {
                records[field] = (quad *)(blocks + field * BLOCK + at->offsets[field][lane]);
                hats[field] = weights_of(at, field, lane, one, is_3d);
            }
        }
        FFX_UNROLL
        for (int field = 0; field < 2 + is_3d; field++)
            values[field] = affine ? affine->first[field][lane]
                                   : alternate(quad_set(velocity[field][lane]), one);

        const hat_weights centred = hats[CENTRES];
        const quad volumes = volume * centred.x * alternate(centred.y[LOWER], centred.y[UPPER]);
        FFX_UNROLL
        for (int z = 0; z <= is_3d; z++)
            records[CENTRES][z * PLANE / 4] += volumes * centred.z[z];

        FFX_UNROLL
        for (int field = 0; field < 2 + is_3d; field++) {
            FFX_UNROLL
            for (int row = 0; row < 2 + 2 * is_3d; row++) {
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

/* Adds a particle that needs ffx_cut_weights to the grid directly. Its nodes lie within a cell of
 * its own cell, so two tiles of one colour still write no common node. */
static void splat_irregular(const ffx_flip *flip, size_t i, ffx_vec3 velocity)
{
    const ffx_grid *grid = &flip->grid;
    ffx_cut_weights weights;
    ffx_grid_cut_weights(grid, flip->locations.items[i], v3_load(flip->set->position, i), &weights);
    for (int n = 0; n < 8; n++) {
        if (weights.nodes[n])
            grid->volume[weights.nodes[n]] +=
                weights.node_weights[n] * flip->scales.particle_volume;
        for (int axis = 0; axis < 3; axis++) {
            const uint32_t face = weights.faces[axis][n];
            if (face) {
                grid->weight[axis][face] += weights.face_weights[axis][n];
                grid->velocity[axis][face] +=
                    weights.face_weights[axis][n] * v3_get(velocity, axis);
            }
        }
    }
}

FFX_INLINE void splat_tile(const ffx_flip *flip, size_t tile, const tile_view *view, float *blocks,
                           bool is_3d, bool affine)
{
    for (size_t first = view->particles.begin; first < view->particles.end; first += BATCH) {
        const size_t count = min_z(BATCH, view->particles.end - first);
        batch_coordinates at;
        affine_records records;
        float velocity[3][BATCH];
        for (size_t lane = 0; lane < count; lane += FFX_LANES) {
            wide local[3];
            positions_in_block(view, LAYOUT, wide3_load(flip->set->position, first + lane), local);
            store_coordinates(view, local, LAYOUT, is_3d, &at, lane);
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++)
                wide_store(velocity[axis] + lane, lagging_velocity(flip, axis, first + lane));
            if (affine)
                prepare_affine(flip, &at, first + lane, lane, is_3d, &records);
        }
        uint64_t irregular = irregular_particles(flip, tile, first, count);
        splat_batch(flip, &at, velocity, low_bits(count) & ~irregular, blocks, is_3d,
                    affine ? &records : NULL);
        for (; irregular; irregular &= irregular - 1) {
            const size_t n = (size_t)__builtin_ctzll(irregular);
            splat_irregular(flip, first + n, v3(velocity[0][n], velocity[1][n], velocity[2][n]));
        }
    }
}

/* A row's number, and the field indices of the cells just before and after it. */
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
        /* A node sums the lower half of the record above it and the upper half of the one below. */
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
    const int is_3d = flip->scales.dimensions == 3;
    for (int z = view->first[1] - is_3d; z <= view->last[1] + is_3d; z++) {
        strip below = {0};
        for (int y = view->first[0] - 1; y <= view->last[0] + 1; y++) {
            const strip here = strip_at(grid, view, y, z);
            float *line = blocks + (z + 1) * PLANE + (y + 1) * LINE;
            if (y >= view->first[0])
                flush_line(line + CENTRES * BLOCK - LINE, (float *[]){grid->volume, grid->volume},
                           (strip[]){below, here});
            for (int axis = 0; axis < 2 + is_3d; axis++)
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
    const bool is_3d = flip->scales.dimensions == 3;
    if (!view.on_grid)
        return;
    if (flip->affine && is_3d)
        splat_tile(flip, tile, &view, blocks, true, true);
    else if (flip->affine)
        splat_tile(flip, tile, &view, blocks, false, true);
    else if (is_3d)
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

static void clear_sums(const void *job, ffx_range rows)
{
    const ffx_grid *grid = job;
    float *const sums[] = {grid->volume,    grid->velocity[0], grid->weight[0], grid->velocity[1],
                           grid->weight[1], grid->velocity[2], grid->weight[2]};
    for (size_t field = 0; field < FFX_COUNT_OF(sums); field++)
        memset(sums[field] + rows.begin * ROW, 0, (rows.end - rows.begin) * ROW * sizeof(float));
}

typedef struct colour_job {
    const ffx_flip *flip;
    size_t runs;
    uint32_t colour;
} colour_job;

static void transfer_run(const void *opaque, size_t run, size_t worker)
{
    const colour_job job = *(const colour_job *)opaque;
    const ffx_flip *flip = job.flip;
    float *blocks = flip->tile_scratch + worker * TILE_SCRATCH;
    /* Needed only once: flush_tile leaves the scratch zeroed. */
    if (!flip->scratch_is_zero[worker]) {
        memset(blocks, 0, sizeof(float[4 * BLOCK]));
        flip->scratch_is_zero[worker] = true;
    }
    const ffx_range tiles = tiles_of_run(flip, run, job.runs);
    for (size_t tile = tiles.begin; tile < tiles.end; tile++)
        if (colour_of(flip->bins.tiles.keys[tile]) == job.colour)
            transfer_tile(flip, tile, blocks);
}

ffx_status FFX_SIMD_FUNCTION(ffx_flip_to_grid)(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    const size_t workers = (size_t)ffx_thread_count(context), rows = flip->grid.rows.end;
    FFX_TRY(FFX_RESERVE(context, flip->tile_scratch, workers * TILE_SCRATCH));
    FFX_TRY(FFX_RESERVE(context, flip->scratch_is_zero, workers));
    memset(flip->scratch_is_zero, 0, workers * sizeof *flip->scratch_is_zero);
    ffx_parallel_for(context, 0, rows, 2 * rows, clear_sums, &flip->grid);
    for (colour_job job = {flip, run_count(flip), 0}; job.colour < 1u << flip->scales.dimensions;
         job.colour++)
        ffx_parallel_tasks(context, job.runs, transfer_work(flip), transfer_run, &job);
    return FFX_OK;
}
