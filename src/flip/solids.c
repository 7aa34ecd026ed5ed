/* Colliders on the grid: what they cover of each face and of each cell's kernel. */
#include "flip/flip.h"

#include "core/memory.h"
#include "core/parallel.h"

/* In cells: how far distances are measured at all, and within what they must be exact. */
static const float FAR = 12, NEAR = 2;
/* A face that is open by less is closed: it would carry no flow, only a poor equation. */
static const float LEAST_OPEN = 0.02f;

static void measure_row(const ffx_flip *flip, size_t row)
{
    const flip_solids *solids = &flip->solids;
    const int32_t *cell = flip->grid.rows.items[row].cell;
    const float h = flip->scales.cell_size, middle = (ROW - 1) / 2.0f;
    ffx_vec3 point = v3(flip_world(flip, 0, cell[0] + ROW / 2.0),
                        flip_world(flip, 1, cell[1] + 0.5), flip_world(flip, 2, cell[2] + 0.5));
    const float at_middle =
        ffx_colliders_distance(&flip->colliders, point, FAR * h, NULL, NULL) / h;
    solids->near[row] = 0;
    for (int lane = 0; lane < ROW; lane++) {
        const size_t index = row * ROW + (size_t)lane;
        float distance = at_middle - fabsf((float)lane - middle);
        if (distance < NEAR) {
            size_t nearest = 0;
            point.x = flip_world(flip, 0, cell[0] + lane + 0.5);
            distance = ffx_colliders_distance(&flip->colliders, point, FAR * h, NULL, &nearest) / h;
            solids->nearest[index] = (uint32_t)nearest;
        }
        solids->distance[index] = distance;
        solids->near[row] |= (distance < 1) << lane;
        for (int axis = 0; axis < 3; axis++)
            solids->cover[axis][index] = 0;
    }
}

static void cover_cell(const ffx_flip *flip, size_t cell)
{
    const flip_grid *grid = &flip->grid;
    const float *distance = flip->solids.distance;
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        const size_t lower = ffx_cell_beside(&grid->rows, cell, axis, LOWER);
        const float at_face = lower < ROW ? distance[cell] : (distance[cell] + distance[lower]) / 2;
        float open = clamp_f(0.5f + at_face, 0, 1);
        if (open < LEAST_OPEN)
            open = 0;
        flip->solids.cover[axis][cell] = 1 - open;
        grid->open[axis][cell] *= open;
    }
    grid->capacity[cell] *= flip_kernel_outside(distance[cell]);
}

/* Few particles reach a centre that lies in a solid, so it shares in its neighbours further out. */
static void fill_cell(const ffx_flip *flip, size_t cell)
{
    const flip_grid *grid = &flip->grid;
    const float *distance = flip->solids.distance;
    const float need = max_f(-distance[cell], 0);
    float volume = grid->capacity[cell] > 0 ? grid->volume[cell] : 0,
          capacity = grid->capacity[cell];
    for (int n = 0; need > 0 && n < 2 * flip->scales.dimensions; n++) {
        const size_t other = ffx_cell_beside(&grid->rows, cell, n / 2, n % 2);
        const float open = grid->open[n / 2][n % 2 == LOWER ? cell : other];
        const float share = need * open * max_f(distance[other] - distance[cell], 0);
        volume += share * grid->volume[other];
        capacity += share * grid->capacity[other];
    }
    grid->fill[cell] = capacity > 1e-6f ? volume / capacity : 0;
}

static void for_near_cells(const ffx_flip *flip, void (*visit)(const ffx_flip *, size_t))
{
    FFX_PARALLEL_FOR(flip->handle.context, 4 * flip->grid.rows.end)
    for (size_t row = 1; row < flip->grid.rows.end; row++)
        for (unsigned lanes = flip->solids.near[row]; lanes; lanes &= lanes - 1)
            visit(flip, row * ROW + (size_t)__builtin_ctz(lanes));
}

ffx_status ffx_flip_mark_colliders(ffx_flip *flip)
{
    if (flip->colliders.count == 0)
        return FFX_OK;
    ffx_context *context = flip->handle.context;
    flip_solids *solids = &flip->solids;
    const flip_rows *rows = &flip->grid.rows;
    FFX_TRY(ffx_rows_reserve(context, rows, solids->fields, FFX_COUNT_OF(solids->fields)));
    FFX_TRY(FFX_RESERVE(context, solids->nearest, rows->end * ROW));
    FFX_TRY(FFX_RESERVE(context, solids->near, rows->end));
    FFX_PARALLEL_FOR(context, 8 * rows->end)
    for (size_t row = 1; row < rows->end; row++)
        measure_row(flip, row);
    for_near_cells(flip, cover_cell);
    for_near_cells(flip, fill_cell);
    return FFX_OK;
}
