/* Puts a grid's springs into solving order, so that they stream without gathers.
 *
 * Each row is cut into FFX_GROUP strips, one for each lane, and block k of a row holds vertex k of
 * every strip. A spring then joins two blocks lane by lane. One that leaves its strip ends in the
 * next lane of a row's first block, which is the same load one float later. */
#include "cloth/springs/springs.h"

#include "core/memory.h"

typedef enum direction {
    ALONG,
    ACROSS,
    RISING,
    FALLING,
    DIRECTIONS
} direction;

/* The two ends of each direction's spring, in columns and rows from the corner of their cell. */
static const struct {
    size_t column_a, column_b, row_b;
} offsets[DIRECTIONS] = {{0, 1, 0}, {0, 0, 1}, {0, 1, 1}, {1, 0, 1}};

typedef struct grid_ordering {
    ffx_springs *springs;
    size_t columns, rows;
    size_t blocks_per_row; /* Equals the number of vertices in a strip. */
    uint32_t *batch_of;    /* Per block and direction. */
    size_t batch_count;
} grid_ordering;

static uint32_t first_float(const grid_ordering *work, size_t row, size_t k)
{
    return (uint32_t)((row * work->blocks_per_row + k % work->blocks_per_row) * FFX_BLOCK_FLOATS +
                      k / work->blocks_per_row);
}

/* Appends the batches of one direction and colour. The order is red-black, so that no batch waits
 * for the result of the one before it. */
static void add_colour(grid_ordering *work, ffx_range rows, direction way, size_t colour)
{
    for (size_t k = 0; k < work->blocks_per_row; k++) {
        for (size_t row = rows.begin; row < rows.end; row++) {
            if ((way == ALONG ? k : row) % 2 != colour || row + offsets[way].row_b >= work->rows)
                continue;
            const size_t batch = work->batch_count++;
            work->batch_of[(row * work->blocks_per_row + k) * DIRECTIONS + way] = (uint32_t)batch;
            work->springs->a[batch] = first_float(work, row, k + offsets[way].column_a);
            work->springs->b[batch] =
                first_float(work, row + offsets[way].row_b, k + offsets[way].column_b);
        }
    }
}

/* A tile is a range of rows. The even tiles are one phase, and the odd ones another. */
static void add_tiles(grid_ordering *work)
{
    ffx_springs *springs = work->springs;
    const size_t tiles = min_z(ffx_spring_tiles_for(work->columns * work->rows), work->rows);
    springs->phase_count = min_z(tiles, 2);
    for (size_t phase = 0; phase < springs->phase_count; phase++) {
        for (size_t tile = phase; tile < tiles; tile += 2) {
            const ffx_range rows = {work->rows * tile / tiles, work->rows * (tile + 1) / tiles};
            const size_t first = work->batch_count;
            for (size_t colour = 0; colour < 2 * (size_t)DIRECTIONS; colour++)
                add_colour(work, rows, (direction)(colour / 2), colour % 2);
            springs->tiles[springs->tile_count++] = (ffx_range){first, work->batch_count};
        }
        springs->phase_start[phase + 1] = springs->tile_count;
    }
}

static uint32_t slot_of(const grid_ordering *work, const ffx_spring *spring)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a grid has at least two columns. */
    const size_t from = spring->a % work->columns, to = spring->b % work->columns;
    const direction way = spring->kind == FFX_SPRING_SHEAR ? (to > from ? RISING : FALLING)
                                                           : (to > from ? ALONG : ACROSS);
    const size_t column = min_z(from, to);
    const size_t block =
        spring->a / work->columns * work->blocks_per_row + column % work->blocks_per_row;
    return work->batch_of[block * DIRECTIONS + way] * FFX_GROUP +
           (uint32_t)(column / work->blocks_per_row);
}

ffx_status ffx_springs_order_grid(ffx_context *context, ffx_springs *springs, const ffx_mesh *mesh)
{
    grid_ordering work = {
        .springs = springs,
        .columns = mesh->grid_columns,
        .rows = mesh->vertex_count / mesh->grid_columns,
        /* With one block a row, both ends of a spring would lie in it. */
        .blocks_per_row = max_z((mesh->grid_columns + FFX_GROUP - 1) / FFX_GROUP, 2),
    };
    const size_t blocks = springs->block_count = work.rows * work.blocks_per_row;
    springs->blocks_per_row = work.blocks_per_row;
    FFX_TRY(FFX_RESERVE(context, springs->vertex_at, blocks * FFX_GROUP));
    FFX_TRY(FFX_RESERVE(context, springs->a, blocks * DIRECTIONS));
    FFX_TRY(FFX_RESERVE(context, springs->b, blocks * DIRECTIONS));
    FFX_TRY(FFX_RESERVE(context, work.batch_of, blocks * DIRECTIONS));

    for (size_t index = 0; index < blocks * FFX_GROUP; index++) {
        const size_t block = index / FFX_GROUP, row = block / work.blocks_per_row;
        const size_t column = index % FFX_GROUP * work.blocks_per_row + block % work.blocks_per_row;
        springs->vertex_at[index] =
            (uint32_t)(column < work.columns ? row * work.columns + column : mesh->vertex_count);
    }
    add_tiles(&work);
    for (size_t s = 0; s < springs->count; s++)
        springs->slot[s] = slot_of(&work, &springs->list[s]);
    ffx_free(work.batch_of);
    return FFX_OK;
}
