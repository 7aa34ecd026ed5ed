/* The velocity gradient, which limits the substep and the reflection of divergence. */
#include "flip/pressure/pressure_wide.h"

/* The largest divergence that is reflected, as a multiple of what turning alone gives in
 * a substep. */
static const float MAX_REFLECTED = 3;

/* Sets `scratch` to the velocities at the nodes of the liquid's rows. */
static void average_faces(const void *job, ffx_range rows)
{
    const ffx_flip *flip = job;
    const ffx_grid *grid = &flip->grid;
    for (size_t unknowns = rows.begin; unknowns < rows.end; unknowns++) {
        const size_t row = flip->pressure.grid_row_of[unknowns];
        FOR_PARTS (part) {
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                const wide lower = at_face(grid, grid->open_area, row, part, axis, LOWER);
                const wide upper = at_face(grid, grid->open_area, row, part, axis, UPPER);
                const wide sum = lower * at_face(grid, grid->velocity, row, part, axis, LOWER) +
                                 upper * at_face(grid, grid->velocity, row, part, axis, UPPER);
                row_store(grid->scratch[axis], row, part,
                          sum / wide_max(lower + upper, wide_set(1e-6f)));
            }
        }
    }
}

/* The velocity gradient at a node, in m/s per cell, from the differences to its neighbours in the
 * liquid. */
typedef struct gradient {
    /* The sum of the squares of its components. */
    wide squared;
    wide along_flow; /* u . grad u . u */
} gradient;

FFX_INLINE gradient gradient_at(const ffx_grid *grid, size_t row, size_t part, wide3 own)
{
    const ffx_row *rows = grid->rows.items;
    const wide flow[3] = {own.x, own.y, own.z};
    gradient found = {0};
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        wide squared = {0}, along = {0}, count = {0};
        FFX_UNROLL
        for (int side = LOWER; side <= UPPER; side++) {
            const wide_int joined =
                (at_face(grid, grid->open_area, row, part, axis, side) > 0) &
                is_liquid(row_beside(grid->level_set, rows, row, part, axis, side));
            const wide3 other = {row_beside(grid->scratch[0], rows, row, part, axis, side),
                                 row_beside(grid->scratch[1], rows, row, part, axis, side),
                                 row_beside(grid->scratch[2], rows, row, part, axis, side)};
            const wide3 difference = wide3_sub(other, own);
            const wide gain = wide_keep(joined, wide3_dot(difference, own));
            squared += wide_keep(joined, wide3_dot(difference, difference));
            along += side == UPPER ? gain : -gain;
            count += wide_keep(joined, wide_set(1));
        }
        const wide mean = wide_select(count > 1, wide_set(0.5f), wide_set(1));
        found.squared += mean * squared;
        found.along_flow += mean * along * flow[axis];
    }
    return found;
}

typedef struct strain_job {
    const ffx_flip *flip;
    ffx_blocks blocks;
    double *gradients, *stretches, *energies; /* The sums of each block. */
} strain_job;

static void measure_block(const void *opaque, size_t block, size_t worker)
{
    (void)worker;
    const strain_job *job = opaque;
    const ffx_grid *grid = &job->flip->grid;
    const flip_pressure *pressure = &job->flip->pressure;
    const float scale = MAX_REFLECTED / (2 * job->flip->scales.cell_size);
    const ffx_range range = ffx_block(job->blocks, block);
    wide whole = {0}, stretch = {0}, energy = {0};
    for (size_t unknowns = max_z(range.begin, 1); unknowns < range.end; unknowns++) {
        const size_t row = pressure->grid_row_of[unknowns];
        FOR_PARTS (part) {
            const wide3 own = wide3_load(grid->scratch, row * ROW + part);
            const wide open_volume = wide_keep(is_liquid(row_load(grid->level_set, row, part)),
                                               row_load(grid->open_volume, row, part));
            const gradient change = gradient_at(grid, row, part, own);
            const wide speed_squared = wide3_dot(own, own), speed = wide_sqrt(speed_squared);
            const wide gain =
                wide_positive_part(change.along_flow) / wide_max(speed, wide_set(1e-20f));
            row_store(pressure->max_reflection, unknowns, part,
                      scale * change.squared * open_volume);
            row_store(pressure->reflection_at_wall, unknowns, part,
                      scale * wide_sqrt(change.squared));
            row_store(pressure->speed, unknowns, part, speed);
            whole += open_volume * speed_squared * change.squared;
            stretch += open_volume * gain * gain;
            energy += open_volume * speed_squared;
        }
    }
    job->gradients[block] = wide_sum(whole);
    job->stretches[block] = wide_sum(stretch);
    job->energies[block] = wide_sum(energy);
}

flip_strain FFX_SIMD_FUNCTION(ffx_flip_measure_strain)(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    const flip_pressure *pressure = &flip->pressure;
    const ffx_rows *liquid = &pressure->poisson.levels[0].rows;
    const float h = flip->scales.cell_size;
    const ffx_blocks blocks = ffx_blocks_of(liquid->end, 64);
    double gradients[FFX_MAX_BLOCKS], stretches[FFX_MAX_BLOCKS], energies[FFX_MAX_BLOCKS];
    for_equation_rows(flip, average_faces, flip);
    ffx_parallel_tasks(flip->handle.context, blocks.count, 2 * liquid->end, measure_block,
                       &(strain_job){flip, blocks, gradients, stretches, energies});
    for (size_t n = 0; n < grid->cut.virtual_count; n++)
        pressure->speed[liquid->regular_end * ROW + n] =
            v3_length(ffx_grid_velocity_at(grid, ffx_grid_first_appended(grid) + n));
    const double energy = ffx_blocks_sum(blocks, energies);
    if (!(energy > 0))
        return (flip_strain){0};
    return (flip_strain){(float)sqrt(ffx_blocks_sum(blocks, gradients) / energy) / h,
                         (float)sqrt(ffx_blocks_sum(blocks, stretches) / energy) / h};
}
