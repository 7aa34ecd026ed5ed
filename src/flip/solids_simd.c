/* Colliders on the grid: what they cover of each face and of each cell's kernel. Wide passes treat
 * every solid as locally flat, and hand the few cells where it is not to scalar code. */
#include "flip/solids.h"
#include "flip/solids_wide.h"

#include "core/memory.h"

/* In cells: how far distances are measured at all, and within what they must be exact. */
static const float FAR = 12, NEAR = 2;
/* A face that is open by less is closed: it would carry no flow, only a poor equation. */
static const float LEAST_OPEN = 0.02f;

/* One solid's distances from the cells of a row, in cells. */
static void measure_solid(const ffx_solid *solid, ffx_vec3 first, float h, float distance[ROW])
{
    const float middle = (ROW - 1) / 2.0f;
    ffx_vec3 point = v3(first.x + middle * h, first.y, first.z), normal;
    if (flip_is_convex(solid)) { /* It lies behind its tangent plane, and mostly on it. */
        const float start = ffx_solid_distance(solid, first, &normal) / h;
        for (int lane = 0; lane < ROW; lane++)
            distance[lane] = start + (float)lane * normal.x;
        point.x = first.x + (ROW - 1) * h;
        if (min_f(start, distance[ROW - 1]) >= NEAR ||
            ffx_solid_distance(solid, point, NULL) / h < distance[ROW - 1] + 1e-4f)
            return;
    } else {
        const float at_middle = ffx_solid_distance_within(solid, point, FAR * h, NULL) / h;
        for (int lane = 0; lane < ROW; lane++)
            distance[lane] = min_f(at_middle, FAR) - fabsf((float)lane - middle);
    }
    for (int lane = 0; lane < ROW; lane++) {
        point.x = first.x + (float)lane * h;
        if (distance[lane] < NEAR)
            distance[lane] = ffx_solid_distance_within(solid, point, FAR * h, NULL) / h;
    }
}

static void measure_row(const ffx_flip *flip, size_t row)
{
    const flip_solids *solids = &flip->solids;
    const float h = flip->scales.cell_size;
    const ffx_vec3 first = flip_cell_point(flip, row * ROW);
    const ffx_vec3 last = v3(first.x + (ROW - 1) * h, first.y, first.z);
    float beyond = FAR; /* No collider that is passed over is nearer. */
    FOR_PARTS (part)
        row_store(solids->distance, row, part, wide_set(FAR));
    for (size_t i = 0; i < flip->colliders.count; i++) {
        const ffx_solid *solid = &flip->colliders.items[i].solid;
        const ffx_vec3 gap =
            v3_max(v3_sub(solid->bounds.lower, last), v3_sub(first, solid->bounds.upper));
        const float widest = max_f(gap.x, max_f(gap.y, gap.z)) / h;
        if (widest >= NEAR) {
            beyond = min_f(widest, beyond);
            continue;
        }
        float distance[ROW];
        measure_solid(solid, first, h, distance);
        FOR_PARTS (part) {
            uint32_t *nearest = solids->nearest + row * ROW + part;
            const wide own = wide_load(distance + part),
                       other = row_load(solids->distance, row, part);
            wide_store_int(nearest, ((own < other) & (int32_t)i) |
                                        (~(own < other) & wide_load_int(nearest)));
            row_store(solids->distance, row, part, wide_min(own, other));
        }
    }
    solids->near[row] = solids->afloat[row] = 0;
    memset(solids->walled + row * ROW, 0, ROW);
    FOR_PARTS (part) {
        const wide distance = wide_min(row_load(solids->distance, row, part), wide_set(beyond));
        row_store(solids->distance, row, part, distance);
        solids->near[row] |= wide_bits(distance < 1) << part;
    }
}

/* The near cells at which the distance is not linear. */
FFX_INLINE unsigned bent_cells(const ffx_flip *flip, size_t row, size_t part)
{
    const float *distance = flip->solids.distance;
    const flip_row *rows = flip->grid.rows.items;
    const wide own = row_load(distance, row, part);
    wide_int bent = {0};
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++)
        bent |= wide_abs(row_beside(distance, rows, row, part, axis, LOWER) +
                         row_beside(distance, rows, row, part, axis, UPPER) - 2 * own) > 0.01f;
    return wide_bits(bent & (own < 1)) << part;
}

static void cover_row(const ffx_flip *flip, size_t row)
{
    const flip_grid *grid = &flip->grid;
    const flip_solids *solids = &flip->solids;
    FOR_PARTS (part) {
        const wide own = row_load(solids->distance, row, part);
        for (int axis = 0; axis < flip->scales.dimensions; axis++) {
            wide lower = row_beside(solids->distance, grid->rows.items, row, part, axis, LOWER);
            lower = wide_select(wide_abs(lower) >= 0, lower, own);
            /* The share changes more slowly on a face that the surface crosses than on one that it
             * lies along. With these widths, flow along a slope enters a cell as fast as it leaves.
             */
            const wide slope = wide_min(wide_abs(own - lower), wide_set(1));
            wide open =
                wide_clamp(0.5f + 0.5f * (own + lower) / wide_sqrt(2 - slope * slope), 0, 1);
            open = wide_select(own < 1, wide_keep(open >= LEAST_OPEN, open), wide_set(1));
            row_store(solids->cover[axis], row, part, 1 - open);
            row_store(grid->open[axis], row, part, open * row_load(grid->open[axis], row, part));
        }
        row_store(grid->capacity, row, part,
                  row_load(grid->capacity, row, part) * kernel_outside(own));
        solids->bent[row] |= bent_cells(flip, row, part);
    }
}

/* A thin wall bends the distance at one of the two cells that it parts, at the least. */
static unsigned cells_beside_bends(const ffx_flip *flip, size_t row)
{
    const uint8_t *bent = flip->solids.bent;
    const flip_row *at = &flip->grid.rows.items[row];
    return (bent[row] | bent[row] << 1 | bent[row] >> 1 | bent[at->next[0][LOWER]] >> 7 |
            bent[at->next[0][UPPER]] << 7 | bent[at->next[1][LOWER]] | bent[at->next[1][UPPER]] |
            bent[at->next[2][LOWER]] | bent[at->next[2][UPPER]]) &
           flip->solids.near[row];
}

static void find_thin_walls(const ffx_flip *flip, size_t row)
{
    for (unsigned lanes = cells_beside_bends(flip, row); lanes; lanes &= lanes - 1)
        ffx_flip_find_thin_walls(flip, row * ROW + (size_t)__builtin_ctz(lanes));
}

static void refine_row(const ffx_flip *flip, size_t row)
{
    for (unsigned lanes = cells_beside_bends(flip, row); lanes; lanes &= lanes - 1)
        ffx_flip_refine_cell(flip, row * ROW + (size_t)__builtin_ctz(lanes));
}

/* Few particles reach a cell that is mostly solid, so it shares in its neighbours further out. */
static void fill_row(const ffx_flip *flip, size_t row)
{
    const flip_grid *grid = &flip->grid;
    const flip_row *rows = grid->rows.items;
    FOR_PARTS (part) {
        const wide own = row_load(grid->capacity, row, part),
                   need = 3 * wide_positive_part(0.5f - own);
        wide volume = wide_keep(own > 0, row_load(grid->volume, row, part)), capacity = own;
        FFX_UNROLL
        for (int n = 0; n < 6; n++) {
            const wide other = row_beside(grid->capacity, rows, row, part, n / 2, n % 2);
            const wide share =
                need * open_share(grid, row, part, n / 2, n % 2) * wide_positive_part(other - own);
            volume += share * row_beside(grid->volume, rows, row, part, n / 2, n % 2);
            capacity += share * other;
        }
        row_store(grid->fill, row, part,
                  wide_select(meets_collider(flip, row, part),
                              wide_keep(capacity > 1e-6f, volume / capacity),
                              row_load(grid->fill, row, part)));
    }
}

static void for_near_rows(const ffx_flip *flip, void (*visit)(const ffx_flip *, size_t))
{
    const size_t end = flip->grid.rows.end;
    FFX_PARALLEL(ffx_threads_for(flip->handle.context, 4 * end))
#pragma omp for schedule(static, 256) nowait
    for (size_t row = 1; row < end; row++)
        if (flip->solids.near[row])
            visit(flip, row);
}

ffx_status FFX_KERNEL(ffx_flip_mark_colliders)(ffx_flip *flip)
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
    FFX_TRY(FFX_RESERVE(context, solids->bent, rows->end));
    FFX_TRY(FFX_RESERVE(context, solids->afloat, rows->end));
    memset(solids->bent, 0, rows->end);
    FOR_PARTS (part) /* So that the grid's edge does not look like a bend. */
        row_store(solids->distance, 0, part, wide_set(NAN));
    FFX_PARALLEL_FOR(context, 8 * rows->end)
    for (size_t row = 1; row < rows->end; row++)
        measure_row(flip, row);
    for_near_rows(flip, cover_row);
    for_near_rows(flip, find_thin_walls);
    for_near_rows(flip, refine_row);
    for_near_rows(flip, fill_row);
    return FFX_OK;
}

static void wet_row(const ffx_flip *flip, size_t row)
{
    const flip_grid *grid = &flip->grid;
    FOR_PARTS (part)
        row_store(grid->fill, row, part,
                  wide_max(row_load(grid->fill, row, part),
                           wide_keep(meets_collider(flip, row, part), wide_set(SURFACE_FILL))));
    /* The thin edge of a pool may lie beyond the reach of any liquid cell, but is held up too. */
    for (unsigned lanes = flip->solids.afloat[row] & flip->solids.near[row]; lanes;
         lanes &= lanes - 1) {
        const size_t cell = row * ROW + (size_t)__builtin_ctz(lanes);
        for (int axis = 0; axis < 3; axis++) {
            const float fall = v3_get(flip->scales.gravity, axis) * flip->dt;
            if (fall != 0 && grid->weight[axis][cell] == 0) {
                grid->weight[axis][cell] = 1;
                grid->change[axis][cell] = -fall;
            }
        }
    }
}

/* Particles at a collider use faces in and behind it, which must not let them fall as air would. */
void FFX_KERNEL(ffx_flip_wet_colliders)(ffx_flip *flip)
{
    if (flip->colliders.count > 0)
        for_near_rows(flip, wet_row);
}
