/* A face that nothing has defined takes the weighted mean of the 3 x 3 x 3 faces round it. So an
 * undefined face never counts as zero, and liquid slides freely along solids. */
#include "flip/flip.h"
#include "flip/row_wide.h"

static const float LEAST_WEIGHT = 1e-20f; /* Of a face that is known. */

FFX_INLINE bool is_all_known(const float *weight, size_t row)
{
    wide_int unknown = {0};
    FOR_PARTS (part)
        unknown |= row_load(weight, row, part) <= LEAST_WEIGHT;
    return !wide_bits(unknown);
}

/* Sums the weight and up to two more fields over the 3 x 3 rows round each row, except where no
 * unknown face is near enough to ask. */
static void sum_rows(const ffx_flip *flip, const float *weight, const float *second,
                     const float *third)
{
    const flip_row *rows = flip->grid.rows.items;
    const float *const fields[3] = {weight, second, third};
    float *const sums[3] = {flip->grid.sums[0], flip->grid.sums[1], flip->grid.sums[2]};
    FFX_PARALLEL_FOR(flip->handle.context, 2 * flip->grid.rows.end,
                     firstprivate(rows, fields, sums))
    for (size_t row = 1; row < flip->grid.rows.end; row++) {
        const uint32_t(*next)[2] = rows[row].next;
        if (is_all_known(fields[0], row) &&
            fields[0][(size_t)next[0][LOWER] * ROW + ROW - 1] > LEAST_WEIGHT &&
            fields[0][(size_t)next[0][UPPER] * ROW] > LEAST_WEIGHT)
            continue;
        const size_t planes[3] = {next[2][LOWER], row, next[2][UPPER]};
        size_t around[3][3];
        FFX_UNROLL
        for (int z = 0; z < 3; z++) {
            around[z][0] = planes[z];
            around[z][1] = rows[planes[z]].next[1][LOWER];
            around[z][2] = rows[planes[z]].next[1][UPPER];
        }
        FFX_UNROLL
        for (int field = 0; field < 3; field++) {
            const float *from = fields[field];
            if (field == 2 && !from)
                break;
            FOR_PARTS (part) {
                wide lines[3];
                FFX_UNROLL
                for (int z = 0; z < 3; z++)
                    lines[z] = row_load(from, around[z][0], part) +
                               row_load(from, around[z][1], part) +
                               row_load(from, around[z][2], part);
                row_store(sums[field], row, part, lines[0] + lines[1] + lines[2]);
            }
        }
    }
}

FFX_INLINE wide sum_along_x(const flip_grid *grid, int field, size_t row, size_t part)
{
    const float *sums = grid->sums[field];
    return row_load(sums, row, part) + row_beside(sums, grid->rows.items, row, part, 0, LOWER) +
           row_beside(sums, grid->rows.items, row, part, 0, UPPER);
}

/* `own` where the face is known, or else the sum of that field round it. */
FFX_INLINE wide own_or_around(const flip_grid *grid, wide_int known, const float *own, int field,
                              size_t row, size_t part)
{
    if (!wide_bits(~known))
        return row_load(own, row, part);
    return wide_select(known, row_load(own, row, part), sum_along_x(grid, field, row, part));
}

FFX_INLINE wide inverse_or_zero(wide weight)
{
    return wide_keep(weight > LEAST_WEIGHT, 1 / weight);
}

void FFX_KERNEL(ffx_flip_finish_velocity)(ffx_flip *flip)
{
    const flip_grid *grid = &flip->grid;
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        float *const weight = grid->weight[axis], *const velocity = grid->velocity[axis];
        sum_rows(flip, weight, velocity, NULL);
        FFX_PARALLEL_FOR(flip->handle.context, 2 * grid->rows.end)
        for (size_t row = 1; row < grid->rows.end; row++) {
            FOR_PARTS (part) {
                const wide_int known = row_load(weight, row, part) > LEAST_WEIGHT;
                row_store(velocity, row, part,
                          own_or_around(grid, known, velocity, 1, row, part) *
                              inverse_or_zero(own_or_around(grid, known, weight, 0, row, part)));
            }
        }
    }
}

/* 1 on a face in empty air, down to 0 at a fill that particles under the surface can give it. */
FFX_INLINE wide airiness(const flip_grid *grid, size_t row, size_t part, int axis)
{
    const wide fill = wide_max(row_load(grid->fill, row, part),
                               row_beside(grid->fill, grid->rows.items, row, part, axis, LOWER));
    return wide_keep(row_load(grid->open[axis], row, part) > 0,
                     wide_positive_part(1 - fill * (2.2f / SURFACE_FILL)));
}

/* It is the pressure's change that is extended, not the velocity. Spray near the liquid then keeps
 * its own speed, and the liquid holds up only what touches it. */
void FFX_KERNEL(ffx_flip_extrapolate)(ffx_flip *flip)
{
    const flip_grid *grid = &flip->grid;
    const float lost = 1 - flip_kept_share(flip);
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        const float *const weight = grid->weight[axis], *const velocity = grid->velocity[axis];
        float *const change = grid->change[axis], *const carry = grid->carry[axis];
        const float fall = v3_get(flip->scales.gravity, axis) * flip->dt;
        sum_rows(flip, weight, change, carry);
        FFX_PARALLEL_FOR(flip->handle.context, 2 * grid->rows.end)
        for (size_t row = 1; row < grid->rows.end; row++) {
            FOR_PARTS (part) {
                const wide_int known = row_load(weight, row, part) > LEAST_WEIGHT;
                const wide scale =
                    inverse_or_zero(own_or_around(grid, known, weight, 0, row, part));
                const wide push = scale * own_or_around(grid, known, change, 1, row, part);
                const wide support = wide_clamp(push, min_f(-fall, 0), max_f(-fall, 0));
                wide gain = fall + push;
                if (wide_bits(~known))
                    gain -= wide_keep(~known, airiness(grid, row, part, axis) * support);
                const wide drift = scale * own_or_around(grid, known, carry, 2, row, part);
                const wide old = row_load(velocity, row, part);
                row_store(change, row, part, lost * old + gain);
                row_store(carry, row, part, old + gain + drift);
            }
        }
    }
}
