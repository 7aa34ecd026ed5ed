/* Particles to grid, with trilinear weights.
 *
 * A tile first sums into scratch of its own. There each interval along x has a record of four
 * floats (value and weight for its lower node, then for its upper one), so a particle adds one
 * aligned quad for each of its four rows. Tiles of one colour then add to the grid without races.
 */
#include "flip/tile_wide.h"

enum {
    /* Records along x, and rows along y and z. The tile starts at 1 in each. */
    SIDE = ROW + 2,
    LINE = 4 * SIDE,
    PLANE = LINE * SIDE,
    BLOCK = PLANE * SIDE,
    CENTRES = 3, /* The field after the three velocity components. */
};

/* What a batch of particles adds to one field. */
typedef struct splats {
    float records[BATCH][4];
    float slopes[2][BATCH][4]; /* APIC: what the upper row along y and along z adds to that. */
    footprints at;
} splats;

FFX_INLINE void prepare_field(const ffx_flip *flip, size_t i, size_t lane, int field,
                              between nodes[3][2], bool affine, splats *out)
{
    const between x = nodes[0][field == 0], y = nodes[1][field == 1], z = nodes[2][field == 2];
    note_footprints(nodes, field, 4, LINE, PLANE, &out->at, lane);
    const wide lower = 1 - x.fraction, upper = x.fraction, none = {0};
    wide value = field == CENTRES ? wide_set(flip->scales.particle_volume)
                                  : wide_load(flip->set->velocity[field] + i);
    wide upper_value = value;
    if (affine && field != CENTRES) {
        wide slope[3];
        for (int axis = 0; axis < 3; axis++)
            slope[axis] =
                flip->scales.cell_size * wide_load(flip->affine->columns[3 * field + axis] + i);
        value -= slope[0] * x.fraction + slope[1] * y.fraction + slope[2] * z.fraction;
        upper_value = value + slope[0];
        for (int axis = 1; axis < 3; axis++)
            wide_store4(out->slopes[axis - 1][lane], 4, lower * slope[axis], none,
                        upper * slope[axis], none);
    }
    wide_store4(out->records[lane], 4, lower * value, lower, upper * upper_value, upper);
}

FFX_INLINE void add_splat(float *at, const splats *in, size_t lane, bool deep, bool affine)
{
    const quad record = quad_load(in->records[lane]);
    quad sums[4];
    FFX_UNROLL
    for (int row = 0; row < 2 + 2 * deep; row++) {
        quad value = record;
        if (affine && row % 2)
            value += quad_load(in->slopes[0][lane]);
        if (affine && row / 2)
            value += quad_load(in->slopes[1][lane]);
        sums[row] = *(quad *)(at + row % 2 * LINE + row / 2 * PLANE) +
                    value * in->at.row_weights[row][lane];
    }
    FFX_UNROLL
    for (int row = 0; row < 2 + 2 * deep; row++)
        *(quad *)(at + row % 2 * LINE + row / 2 * PLANE) = sums[row];
}

FFX_INLINE void splat_tile(const ffx_flip *flip, const tile_view *view, float *blocks, bool deep,
                           bool affine)
{
    for (size_t first = view->particles.begin; first < view->particles.end; first += BATCH) {
        const size_t count = min_z(BATCH, view->particles.end - first);
        splats batch[4];
        for (size_t lane = 0; lane < count; lane += FFX_LANES) {
            wide local[3];
            positions_in_view(view, wide3_load(flip->set->position, first + lane), local);
            between nodes[3][2];
            locate_nodes(local, 1, deep, nodes);
            FFX_UNROLL
            for (int field = 0; field < 4; field++)
                if (deep || field != 2)
                    prepare_field(flip, first + lane, lane, field, nodes, affine, &batch[field]);
        }
        for (size_t lane = 0; lane < count; lane++) {
            uint32_t offsets[4]; /* Read early: later loads wait until the stores' addresses are
                                    known. */
            FFX_UNROLL
            for (int field = 0; field < 4; field++)
                if (deep || field != 2)
                    offsets[field] = batch[field].at.offsets[lane];
            FFX_UNROLL
            for (int field = 0; field < 4; field++)
                if (deep || field != 2)
                    add_splat(blocks + field * BLOCK + offsets[field], &batch[field], lane, deep,
                              affine && field != CENTRES);
        }
    }
}

/* Adds one line of records to a row and its neighbours along x, and zeroes the line. */
FFX_INLINE void flush_line(float *line, const flip_row *rows, size_t row, float *value,
                           float *weight)
{

    FOR_PARTS (part) {
        /* A node's sums are those of the record above it and, just before that, the one below. */
        wide sums[4];
        load_records(line + 2 + 4 * part, sums);
        row_store(value, row, part, row_load(value, row, part) + sums[0] + sums[2]);
        if (weight)
            row_store(weight, row, part, row_load(weight, row, part) + sums[1] + sums[3]);
    }
    const size_t ends[2] = {(size_t)rows[row].next[0][LOWER] * ROW + ROW - 1,
                            (size_t)rows[row].next[0][UPPER] * ROW};
    FFX_UNROLL
    for (int side = LOWER; side <= UPPER; side++) {
        const float *sums = side == LOWER ? line : line + 4 * ROW + 2;
        if (ends[side] < ROW)
            continue;
        value[ends[side]] += sums[0];
        if (weight)
            weight[ends[side]] += sums[1];
    }
    FFX_UNROLL
    for (size_t at = 0; at < LINE; at += FFX_LANES)
        wide_store(line + at, (wide){0});
}

static void flush_tile(const ffx_flip *flip, const tile_view *view, float *blocks)
{
    const flip_grid *grid = &flip->grid;
    const int deep = flip->scales.dimensions == 3;
    for (int z = view->first[1] - deep; z <= view->last[1] + deep; z++) {
        for (int y = view->first[0] - 1; y <= view->last[0] + 1; y++) {
            const size_t row = row_in_view(view, y, z);
            float *line = blocks + (z + 1) * PLANE + (y + 1) * LINE;
            if (row == 0) {
                for (int field = 0; field < 4; field++)
                    memset(line + field * BLOCK, 0, LINE * sizeof *line);
                continue;
            }
            for (int axis = 0; axis < 2 + deep; axis++)
                flush_line(line + axis * BLOCK, grid->rows.items, row, grid->velocity[axis],
                           grid->weight[axis]);
            flush_line(line + CENTRES * BLOCK, grid->rows.items, row, grid->volume, NULL);
        }
    }
}

static void transfer_tile(const ffx_flip *flip, size_t tile, float *blocks)
{
    const tile_view view = view_tile(flip, tile);
    const bool deep = flip->scales.dimensions == 3;
    if (flip->affine)
        splat_tile(flip, &view, blocks, deep, true);
    else if (deep)
        splat_tile(flip, &view, blocks, true, false);
    else
        splat_tile(flip, &view, blocks, false, false);
    flush_tile(flip, &view, blocks);
}

static uint32_t colour_of(uint64_t tile)
{
    return ffx_tile_coordinate(tile, 0) % 2 + ffx_tile_coordinate(tile, 1) % 2 * 2 +
           ffx_tile_coordinate(tile, 2) % 2 * 4;
}

void FFX_KERNEL(ffx_flip_to_grid)(ffx_flip *flip)
{
    const flip_grid *grid = &flip->grid;
    float *const sums[] = {grid->volume,    grid->velocity[0], grid->weight[0], grid->velocity[1],
                           grid->weight[1], grid->velocity[2], grid->weight[2]};
    const ffx_tile_table *tiles = &flip->bins.tiles;
    const ffx_blocks blocks = ffx_blocks_of(grid->rows.end * ROW, 8192);
#pragma omp parallel num_threads(ffx_threads_for(flip->handle.context, flip->set->count))
    {
        float *scratch = memset(scratch_of_thread(flip), 0, sizeof(float[4 * BLOCK]));
#pragma omp for schedule(static)
        for (size_t block = 0; block < blocks.count; block++) {
            const ffx_range cells = ffx_block(blocks, block);
            for (size_t field = 0; field < sizeof sums / sizeof *sums; field++)
                memset(sums[field] + cells.begin, 0, (cells.end - cells.begin) * sizeof(float));
        }
        for (uint32_t colour = 0; colour < 1u << flip->scales.dimensions; colour++) {
#pragma omp for schedule(dynamic)
            for (size_t tile = 0; tile < tiles->count; tile++)
                if (colour_of(tiles->keys[tile]) == colour)
                    transfer_tile(flip, tile, scratch);
        }
    }
}
