/* Builds the matrix of the pressure equation. Faces are weighted by their open area (Batty,
 * Bertails and Bridson 2007), and the free surface lies between nodes, where the level set is 0
 * (Gibou et al. 2002). */
#include "flip/pressure/pressure_wide.h"

#include "core/memory.h"

/* Writes a request for each tile's rows with liquid. */
static void find_liquid_rows(const void *job, ffx_range tiles)
{
    const ffx_flip *flip = job;
    const ffx_rows *all = &flip->grid.rows;
    const ffx_rows *liquid = &flip->pressure.poisson.levels[0].rows;
    for (size_t tile = tiles.begin; tile < tiles.end; tile++) {
        uint64_t wet = 0;
        for (uint64_t mask = all->masks[tile]; mask; mask &= mask - 1) {
            const size_t row = all->numbers[tile * TILE_ROWS + (size_t)__builtin_ctzll(mask)];
            FOR_PARTS (part)
                wet |= wide_bits(is_liquid(row_load(flip->grid.level_set, row, part)))
                           ? mask & -mask
                           : 0;
        }
        liquid->requests[tile] = (ffx_tile_rows){all->tiles.keys[tile], wet};
    }
}

static void map_rows(const void *job, ffx_range tiles)
{
    const ffx_flip *flip = job;
    const flip_pressure *pressure = &flip->pressure;
    const ffx_rows *all = &flip->grid.rows, *liquid = &pressure->poisson.levels[0].rows;
    for (size_t tile = tiles.begin; tile < tiles.end; tile++) {
        const uint32_t *numbers = ffx_rows_of_tile(liquid, all->tiles.keys[tile]);
        for (uint64_t mask = all->masks[tile]; mask; mask &= mask - 1) {
            const size_t at = (size_t)__builtin_ctzll(mask);
            const uint32_t row = all->numbers[tile * TILE_ROWS + at];
            pressure->poisson_row_of[row] = numbers[at];
            if (numbers[at])
                pressure->grid_row_of[numbers[at]] = row;
        }
    }
}

/* Builds the pressure equation's own layout, with only the rows that hold liquid, and the maps
 * between that and the grid's. */
static ffx_status lay_out_liquid(ffx_flip *flip)
{
    ffx_context *context = flip->handle.context;
    flip_pressure *pressure = &flip->pressure;
    const ffx_rows *all = &flip->grid.rows;
    ffx_rows *liquid = &pressure->poisson.levels[0].rows;
    FFX_TRY(FFX_RESERVE(context, liquid->requests, all->tiles.count));
    ffx_parallel_for(context, 0, all->tiles.count, all->end, find_liquid_rows, flip);
    liquid->request_count = 0;
    for (size_t tile = 0; tile < all->tiles.count; tile++)
        FFX_TRY(ffx_rows_request(context, liquid, liquid->requests[tile]));
    FFX_TRY(ffx_rows_build(context, liquid));
    FFX_TRY(ffx_rows_append(context, liquid, flip->grid.cut.virtual_count));
    const size_t nodes_end = liquid->end;
    pressure->first_contact = nodes_end * ROW;
    FFX_TRY(ffx_rows_append(context, liquid, flip->grid.cut.overhang_count));

    FFX_TRY(FFX_RESERVE(context, pressure->grid_row_of, liquid->end));
    FFX_TRY(FFX_RESERVE(context, pressure->poisson_row_of, all->end));
    ffx_parallel_for(context, 0, all->tiles.count, all->end, map_rows, flip);
    for (size_t row = all->regular_end, own = liquid->regular_end; row < all->end; row++, own++) {
        pressure->poisson_row_of[row] = own < nodes_end ? (uint32_t)own : 0;
        if (own < nodes_end)
            pressure->grid_row_of[own] = (uint32_t)row;
    }
    for (size_t own = nodes_end; own < liquid->end; own++)
        pressure->grid_row_of[own] = 0;
    FFX_TRY(ffx_rows_reserve(context, liquid, pressure->fields, FFX_COUNT_OF(pressure->fields)));
    return ffx_poisson_reserve(&pressure->poisson);
}

static ffx_status add_irregular_faces(ffx_flip *flip)
{
    const ffx_grid *grid = &flip->grid;
    ffx_poisson *poisson = &flip->pressure.poisson;
    FFX_TRY(FFX_RESERVE(flip->handle.context, poisson->entries, grid->cut.irregular_count));
    poisson->entry_count = 0;
    for (size_t n = 0; n < grid->cut.irregular_count; n++) {
        const ffx_irregular_face *face = &grid->cut.irregular[n];
        const float levels[2] = {grid->level_set[face->nodes[0]], grid->level_set[face->nodes[1]]};
        const int deeper = levels[1] < levels[0];
        const uint32_t unknown = (uint32_t)flip_unknown_of(flip, face->nodes[deeper]);
        if (levels[!deeper] < 0)
            poisson->entries[poisson->entry_count++] = (poisson_entry){
                {unknown, (uint32_t)flip_unknown_of(flip, face->nodes[!deeper])}, face->open};
        else if (levels[deeper] < 0)
            poisson->levels[0].dirichlet[unknown] +=
                face->open * inverse_theta(wide_set(levels[deeper]), wide_set(levels[!deeper]))[0];
    }
    return FFX_OK;
}

/* Sets the stencil's coefficients, and returns the number of liquid nodes. */
static uint64_t assemble_rows(const void *job, ffx_range rows)
{
    const ffx_flip *flip = job;
    const ffx_grid *grid = &flip->grid;
    const poisson_level *level = &flip->pressure.poisson.levels[0];
    uint32_t cells = 0;
    for (size_t unknowns = rows.begin; unknowns < rows.end; unknowns++) {
        const size_t row = flip->pressure.grid_row_of[unknowns];
        FOR_PARTS (part) {
            const wide own = row_load(grid->level_set, row, part);
            wide dirichlet = {0};
            FFX_UNROLL
            for (int n = 0; n < 6; n++) {
                const wide other =
                    row_beside(grid->level_set, grid->rows.items, row, part, n / 2, n % 2);
                const wide open = wide_keep(
                    is_liquid(own), at_face(grid, grid->open_area, row, part, n / 2, n % 2));
                if (n % 2 == LOWER)
                    row_store(level->off_diagonal[n / 2], unknowns, part,
                              wide_keep(is_liquid(other), open));
                const wide_int to_air = ~is_liquid(other) & (open > 0);
                if (wide_bits(to_air))
                    dirichlet += wide_keep(to_air, open * inverse_theta(own, other));
            }
            row_store(level->dirichlet, unknowns, part, dirichlet);
            row_store(flip->pressure.released, unknowns, part, (wide){0});
            cells += ffx_set_bit_count[wide_bits(is_liquid(own))];
        }
    }
    return cells;
}

ffx_status FFX_SIMD_FUNCTION(ffx_flip_assemble)(ffx_flip *flip)
{
    FFX_TRY(lay_out_liquid(flip));
    const size_t end = flip->pressure.poisson.levels[0].rows.end;
    flip->stats.liquid_cells =
        (uint32_t)ffx_parallel_count(flip->handle.context, 1, end, 2 * end, assemble_rows, flip);
    FFX_TRY(add_irregular_faces(flip));
    FFX_TRY(ffx_flip_add_contacts(flip));
    ffx_flip_add_dirichlet_diagonal(flip);
    return FFX_SIMD_FUNCTION(ffx_poisson_prepare)(
        &flip->pressure.poisson, flip->config.pressure_solver == FFX_PRESSURE_MULTIGRID);
}
