/* Puts a grid's springs into solving order, so that they stream without gathers.
 *
 * Each row is cut into FFX_GROUP strips, one for each lane, and block k of a row holds vertex k of
 * every strip. A spring then joins two blocks lane by lane. One that leaves its strip ends in the
 * next lane of a row's first block, which is the same load one float later. */
#include "cloth/springs.h"

#include "core/memory.h"

typedef enum direction {
    ALONG,
    ACROSS,
    RISING,
    FALLING,
    DIRECTIONS
} direction;

/* Of the two ends, in columns and rows from the corner of their cell. */
static const struct {
    size_t column_a, column_b, row_b;
} reach[DIRECTIONS] = {{0, 1, 0}, {0, 0, 1}, {0, 1, 1}, {1, 0, 1}};

typedef struct loom {
    ffx_springs *springs;
    size_t columns, rows;
    size_t strip;       /* Its vertices, and so the blocks of a row. */
    uint32_t *group_of; /* Per block and direction. */
    size_t group_count;
} loom;

static uint32_t first_float(const loom *work, size_t row, size_t k)
{
    return (uint32_t)((row * work->strip + k % work->strip) * FFX_BLOCK_FLOATS + k / work->strip);
}

/* Red and black, so that no group waits for the one before it. */
static void add_colour(loom *work, ffx_range rows, direction way, size_t colour)
{
    for (size_t k = 0; k < work->strip; k++) {
        for (size_t row = rows.begin; row < rows.end; row++) {
            if ((way == ALONG ? k : row) % 2 != colour || row + reach[way].row_b >= work->rows)
                continue;
            const size_t group = work->group_count++;
            work->group_of[(row * work->strip + k) * DIRECTIONS + way] = (uint32_t)group;
            work->springs->a[group] = first_float(work, row, k + reach[way].column_a);
            work->springs->b[group] =
                first_float(work, row + reach[way].row_b, k + reach[way].column_b);
        }
    }
}

/* Tiles are bands of rows. The even ones are one phase, and the odd ones another. */
static void add_tiles(loom *work)
{
    ffx_springs *springs = work->springs;
    const size_t bands = min_z(ffx_spring_tiles_for(work->columns * work->rows), work->rows);
    springs->phase_count = min_z(bands, 2);
    for (size_t phase = 0; phase < springs->phase_count; phase++) {
        for (size_t band = phase; band < bands; band += 2) {
            const ffx_range rows = {work->rows * band / bands, work->rows * (band + 1) / bands};
            const size_t first = work->group_count;
            for (size_t colour = 0; colour < 2 * (size_t)DIRECTIONS; colour++)
                add_colour(work, rows, (direction)(colour / 2), colour % 2);
            springs->tiles[springs->tile_count++] = (ffx_range){first, work->group_count};
        }
        springs->phase_start[phase + 1] = springs->tile_count;
    }
}

static uint32_t slot_of(const loom *work, const ffx_spring *spring)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a grid has at least two columns. */
    const size_t from = spring->a % work->columns, to = spring->b % work->columns;
    const direction way = spring->kind == FFX_SPRING_SHEAR ? (to > from ? RISING : FALLING)
                                                           : (to > from ? ALONG : ACROSS);
    const size_t column = min_z(from, to);
    const size_t block = spring->a / work->columns * work->strip + column % work->strip;
    return work->group_of[block * DIRECTIONS + way] * FFX_GROUP + (uint32_t)(column / work->strip);
}

ffx_status ffx_springs_weave(ffx_context *context, ffx_springs *springs, const ffx_mesh *mesh)
{
    loom work = {
        .springs = springs,
        .columns = mesh->grid_columns,
        .rows = mesh->vertex_count / mesh->grid_columns,
        /* With one block a row, both ends of a spring would lie in it. */
        .strip = max_z((mesh->grid_columns + FFX_GROUP - 1) / FFX_GROUP, 2),
    };
    const size_t blocks = springs->block_count = work.rows * work.strip;
    springs->strip = work.strip;
    FFX_TRY(FFX_RESERVE(context, springs->vertex_at, blocks * FFX_GROUP));
    FFX_TRY(FFX_RESERVE(context, springs->a, blocks * DIRECTIONS));
    FFX_TRY(FFX_RESERVE(context, springs->b, blocks * DIRECTIONS));
    FFX_TRY(FFX_RESERVE(context, work.group_of, blocks * DIRECTIONS));

    for (size_t place = 0; place < blocks * FFX_GROUP; place++) {
        const size_t block = place / FFX_GROUP, row = block / work.strip;
        const size_t column = place % FFX_GROUP * work.strip + block % work.strip;
        springs->vertex_at[place] =
            (uint32_t)(column < work.columns ? row * work.columns + column : mesh->vertex_count);
    }
    add_tiles(&work);
    for (size_t s = 0; s < springs->count; s++)
        springs->slot[s] = slot_of(&work, &springs->list[s]);
    ffx_free(work.group_of);
    return FFX_OK;
}
