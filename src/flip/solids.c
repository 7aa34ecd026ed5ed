/* Colliders on the grid: what they cover of each face and of each cell's kernel. */
#include "flip/solids.h"

#include "core/memory.h"
#include "core/parallel.h"

/* In cells: how far distances are measured at all, and within what they must be exact. */
static const float FAR = 12, NEAR = 2;
/* A face that is open by less is closed: it would carry no flow, only a poor equation. */
static const float LEAST_OPEN = 0.02f;

static void measure_row(const ffx_flip *flip, size_t row)
{
    const flip_solids *solids = &flip->solids;
    const float h = flip->scales.cell_size, middle = (ROW - 1) / 2.0f;
    const ffx_vec3 first = flip_cell_point(flip, row * ROW);
    const float at_middle =
        flip_measure(flip, v3(first.x + middle * h, first.y, first.z), FAR, NULL, NULL);
    solids->near[row] = solids->afloat[row] = 0;
    for (int lane = 0; lane < ROW; lane++) {
        const size_t cell = row * ROW + (size_t)lane;
        float distance = at_middle - fabsf((float)lane - middle);
        if (distance < NEAR) {
            size_t nearest = 0;
            distance = flip_measure(flip, v3(first.x + (float)lane * h, first.y, first.z), FAR,
                                    NULL, &nearest);
            solids->nearest[cell] = (uint32_t)nearest;
        }
        solids->distance[cell] = distance;
        solids->near[row] |= (distance < 1) << lane;
        solids->walled[cell] = 0;
        for (int axis = 0; axis < 3; axis++)
            solids->cover[axis][cell] = 0;
    }
}

static void cover_faces(const ffx_flip *flip, size_t cell, bool at_thin_wall)
{
    const flip_grid *grid = &flip->grid;
    const float *distance = flip->solids.distance;
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        const size_t lower = ffx_cell_beside(&grid->rows, cell, axis, LOWER);
        const float at_face = lower < ROW ? distance[cell] : (distance[cell] + distance[lower]) / 2;
        /* Cells at a thin wall reach up to it, since those beyond it hold nothing of this side. */
        const bool stretched = at_thin_wall && ffx_flip_thin_walls_round(flip, lower);
        /* The share changes more slowly on a face that the surface crosses than on one that it lies
         * along. With these widths, flow along a slope enters a cell as fast as it leaves. */
        const float slope = lower < ROW ? 1 : min_f(fabsf(distance[cell] - distance[lower]), 1);
        float open = stretched ? clamp_f(0.5f + at_face, 0, 1.5f)
                               : clamp_f(0.5f + at_face / sqrtf(2 - slope * slope), 0, 1);
        if (open < LEAST_OPEN || flip->solids.walled[cell] >> axis & 1)
            open = 0;
        flip->solids.cover[axis][cell] = 1 - open;
        grid->open[axis][cell] *= open;
    }
}

/* False where the solids under a cell's kernel are not one plane: in a corner or at a rim. */
static bool is_flat(const ffx_flip *flip, size_t cell, unsigned thin_walls)
{
    const float *distance = flip->solids.distance;
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        float bend = -2 * distance[cell];
        for (int side = LOWER; side <= UPPER; side++) {
            const size_t other = ffx_cell_beside(&flip->grid.rows, cell, axis, side);
            if (other < ROW)
                return true; /* The grid ends here, so no particle is near. */
            bend += thin_walls >> (2 * axis + side) & 1 ? -distance[other] : distance[other];
        }
        if (bend < -0.1f || (thin_walls && bend > 0.1f))
            return false;
    }
    return true;
}

/* The room under a cell's kernel over what the nearest surface's plane would leave, from the same
 * few samples of each. */
static float room_against_plane(const ffx_flip *flip, size_t cell, bool at_thin_wall)
{
    const flip_viewpoint view = ffx_flip_viewpoint(flip, cell);
    const float reach = 0.375f, deep = flip->scales.dimensions == 3 ? reach : 0;
    float found = 0, expected = 0;
    for (int n = 0; n < 1 << flip->scales.dimensions; n++) {
        const ffx_vec3 offset =
            v3(n & 1 ? reach : -reach, n & 2 ? reach : -reach, n & 4 ? deep : -deep);
        const ffx_vec3 point = v3_add_scaled(view.centre, offset, flip->scales.cell_size);
        float distance = flip_measure(flip, point, NEAR, NULL, NULL);
        if (at_thin_wall && !ffx_flip_sees(flip, &view, point))
            distance = -fabsf(distance);
        found += clamp_f(0.5f + distance, 0, 1);
        expected += clamp_f(0.5f + view.distance + v3_dot(offset, view.normal), 0, 1);
    }
    return (found + 0.05f) / (expected + 0.05f);
}

static void cover_cell(const ffx_flip *flip, size_t cell)
{
    const unsigned thin_walls = ffx_flip_thin_walls_round(flip, cell);
    cover_faces(flip, cell, thin_walls);
    float room = flip_kernel_outside(flip->solids.distance[cell]);
    if (room > 0 && !is_flat(flip, cell, thin_walls))
        room = min_f(room * room_against_plane(flip, cell, thin_walls), 1);
    flip->grid.capacity[cell] *= room;
    if (thin_walls && flip->grid.volume[cell] > 0)
        flip->grid.volume[cell] = ffx_flip_visible_volume(flip, cell, thin_walls);
}

/* Few particles reach a cell that is mostly solid, so it shares in its neighbours further out. */
static void fill_cell(const ffx_flip *flip, size_t cell)
{
    const flip_grid *grid = &flip->grid;
    const float need = 3 * max_f(0.5f - grid->capacity[cell], 0);
    float volume = grid->capacity[cell] > 0 ? grid->volume[cell] : 0,
          capacity = grid->capacity[cell];
    for (int n = 0; need > 0 && n < 2 * flip->scales.dimensions; n++) {
        const size_t other = ffx_cell_beside(&grid->rows, cell, n / 2, n % 2);
        const float open = grid->open[n / 2][n % 2 == LOWER ? cell : other];
        const float share = need * open * max_f(grid->capacity[other] - grid->capacity[cell], 0);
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
    FFX_TRY(FFX_RESERVE(context, solids->walled, rows->end * ROW));
    FFX_TRY(FFX_RESERVE(context, solids->near, rows->end));
    FFX_TRY(FFX_RESERVE(context, solids->afloat, rows->end));
    FFX_PARALLEL_FOR(context, 8 * rows->end)
    for (size_t row = 1; row < rows->end; row++)
        measure_row(flip, row);
    for_near_cells(flip, ffx_flip_find_thin_walls);
    for_near_cells(flip, cover_cell);
    for_near_cells(flip, fill_cell);
    return FFX_OK;
}

static void wet_cell(const ffx_flip *flip, size_t cell)
{
    const flip_grid *grid = &flip->grid;
    grid->fill[cell] = max_f(grid->fill[cell], SURFACE_FILL);
    /* The thin edge of a pool may lie beyond the reach of any liquid cell, but is held up too. */
    for (int axis = 0; flip->solids.afloat[cell / ROW] >> cell % ROW & 1 && axis < 3; axis++) {
        const float fall = v3_get(flip->scales.gravity, axis) * flip->dt;
        if (fall != 0 && grid->weight[axis][cell] == 0) {
            grid->weight[axis][cell] = 1;
            grid->change[axis][cell] = -fall;
        }
    }
}

/* Particles at a collider use faces in and behind it, which must not let them fall as air would. */
void ffx_flip_wet_colliders(ffx_flip *flip)
{
    if (flip->colliders.count > 0)
        for_near_cells(flip, wet_cell);
}
