/* The velocity's gradient, which says how far the flow turns in a substep. */
#include "flip/pressure_wide.h"

/* The most that is reflected, over the divergence that turning alone gives in a substep. */
static const float MOST_REFLECTED = 3;

/* Sets `scratch` to the velocities at the nodes of the liquid's rows. */
static void average_faces(const ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    const size_t end = flip->pressure.poisson.levels[0].rows.end;
    FFX_PARALLEL_FOR(flip->handle.context, 2 * end)
    for (size_t unknowns = 1; unknowns < end; unknowns++) {
        const size_t row = flip->pressure.grid_row_of[unknowns];
        FOR_PARTS (part) {
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const wide lower = at_face(grid, grid->open, row, part, axis, LOWER);
                const wide upper = at_face(grid, grid->open, row, part, axis, UPPER);
                const wide sum = lower * at_face(grid, grid->velocity, row, part, axis, LOWER) +
                                 upper * at_face(grid, grid->velocity, row, part, axis, UPPER);
                row_store(grid->scratch[axis], row, part,
                          sum / wide_max(lower + upper, wide_set(1e-6f)));
            }
        }
    }
}

/* The squared gradient, in (m/s)^2 per cell, from the differences to the neighbours in the liquid.
 */
FFX_INLINE wide squared_gradient(const ffx_grid *grid, size_t row, size_t part, wide3 own)
{
    const ffx_row *rows = grid->rows.items;
    wide total = {0};
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        wide sum = {0}, count = {0};
        FFX_UNROLL
        for (int side = LOWER; side <= UPPER; side++) {
            const wide_int joined =
                (at_face(grid, grid->open, row, part, axis, side) > 0) &
                is_liquid(row_beside(grid->level_set, rows, row, part, axis, side));
            const wide3 other = {row_beside(grid->scratch[0], rows, row, part, axis, side),
                                 row_beside(grid->scratch[1], rows, row, part, axis, side),
                                 row_beside(grid->scratch[2], rows, row, part, axis, side)};
            const wide3 difference = wide3_sub(other, own);
            sum += wide_keep(joined, wide3_dot(difference, difference));
            count += wide_keep(joined, wide_set(1));
        }
        total += wide_select(count > 1, 0.5f * sum, sum);
    }
    return total;
}

float FFX_KERNEL(ffx_flip_measure_strain)(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    const flip_pressure *pressure = &flip->pressure;
    const ffx_rows *liquid = &pressure->poisson.levels[0].rows;
    const float scale = MOST_REFLECTED / (2 * flip->scales.cell_size);
    const ffx_blocks blocks = ffx_blocks_of(liquid->end, 64);
    double strains[FFX_MAX_BLOCKS], energies[FFX_MAX_BLOCKS];
    average_faces(flip);
    FFX_PARALLEL_FOR(flip->handle.context, 2 * liquid->end)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        wide strain = {0}, energy = {0};
        for (size_t unknowns = max_z(range.begin, 1); unknowns < range.end; unknowns++) {
            const size_t row = pressure->grid_row_of[unknowns];
            FOR_PARTS (part) {
                const wide3 own = wide3_load(grid->scratch, row * ROW + part);
                const wide room = wide_keep(is_liquid(row_load(grid->level_set, row, part)),
                                            row_load(grid->open_volume, row, part));
                const wide gradient = squared_gradient(grid, row, part, own);
                const wide speed_squared = wide3_dot(own, own), speed = wide_sqrt(speed_squared);
                row_store(pressure->reflection, unknowns, part, scale * gradient * room);
                row_store(pressure->reflection_at_wall, unknowns, part,
                          scale * wide_sqrt(gradient));
                row_store(pressure->speed, unknowns, part, speed);
                strain += room * speed_squared * gradient;
                energy += room * speed_squared;
            }
        }
        strains[block] = wide_sum(strain);
        energies[block] = wide_sum(energy);
    }
    for (size_t n = 0; n < grid->cut.virtual_count; n++)
        pressure->speed[liquid->placed_end * ROW + n] =
            v3_length(ffx_grid_velocity_at(grid, ffx_grid_first_appended(grid) + n));
    const double energy = ffx_blocks_sum(blocks, energies);
    return energy > 0
               ? (float)sqrt(ffx_blocks_sum(blocks, strains) / energy) / flip->scales.cell_size
               : 0;
}
