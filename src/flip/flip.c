/* The solver's handle: settings, colliders and stats. */
#include "flip/flip.h"

#include "bodies/accessors.h"
#include "core/accessors.h"
#include "core/memory.h"
#include "exec/context.h"

static const char *const stage_names[] = {FLIP_LIQUID_STAGE_NAMES, NULL};

static const ffx_flip_config default_config = {
    .size = sizeof default_config,
    .gravity = {0, -FFX_STANDARD_GRAVITY, 0},
    .max_cfl = 4,
    .tolerance = 1e-3f,
    .max_iterations = 200,
    .over_relaxation = 1.9f,
    .drift_rate = 0.03f,
    .drift_iterations = 1,
};

FFX_DEFINE_CONFIG_CALLS(flip, default_config)

ffx_status ffx_flip_read_config(ffx_flip_config *into, const ffx_flip_config *config)
{
    ffx_flip_config c = default_config;
    FFX_TRY(ffx_struct_read("config", &c, sizeof c, config));
    FFX_TRY(ffx_check_box("domain", c.domain, 2));
    FFX_TRY(ffx_check_vec3("gravity", c.gravity));
    FFX_TRY(ffx_check_not_negative("cell_size", c.cell_size));
    FFX_TRY(ffx_check_enum("transfer", c.transfer, 3, "0 (FLIP), 1 (PIC) or 2 (APIC)"));
    FFX_TRY(ffx_check_not_negative("pic_time", c.pic_time));
    FFX_TRY(ffx_check_range("max_cfl", c.max_cfl, 0.01f, 100));
    FFX_TRY(ffx_check_not_negative("max_substep", c.max_substep));
    FFX_TRY(ffx_check_enum("pressure_solver", c.pressure_solver, 2,
                           "0 (multigrid) or 1 (Gauss-Seidel)"));
    FFX_TRY(ffx_check_range("tolerance", c.tolerance, 1e-9f, 1));
    FFX_TRY(ffx_check_range("max_iterations", c.max_iterations, 1, 100000));
    FFX_TRY(ffx_check_range("over_relaxation", c.over_relaxation, 1, 1.99f));
    FFX_TRY(
        ffx_check_enum("drift_correction", c.drift_correction, 2, "0 (position) or 1 (velocity)"));
    FFX_TRY(ffx_check_range("drift_rate", c.drift_rate, 0, 2));
    FFX_TRY(ffx_check_range("push_apart_passes", c.push_apart_passes, 0, 100));
    FFX_TRY(ffx_check_not_negative("particle_radius", c.particle_radius));
    FFX_TRY(ffx_check_range("wall_friction", c.wall_friction, 0, 1));
    FFX_TRY(ffx_check_range("drift_iterations", c.drift_iterations, 1, 100));
    *into = c;
    return FFX_OK;
}

ffx_status ffx_flip_create(ffx_context *context, const ffx_flip_config *config, ffx_flip **flip)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(flip);
    ffx_flip_config settings;
    FFX_TRY(ffx_flip_read_config(&settings, config));
    ffx_flip *made = ffx_handle_create(context, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    made->config = settings;
    made->stats.converged = 1;
    made->grid.context = made->pressure.poisson.context = made->handle.context;
    *flip = made;
    return FFX_OK;
}

static void free_all(float *const *arrays, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ffx_free(arrays[i]);
}

void ffx_flip_destroy(ffx_flip *flip)
{
    if (!flip || !ffx_handle_release(&flip->handle))
        return;
    ffx_colliders_free(&flip->colliders);
    ffx_emission_queue_free(&flip->emission);

    ffx_tile_table_free(&flip->bins.tiles);
    ffx_sort_free(&flip->bins.sort);
    ffx_free(flip->bins.keys);
    ffx_free(flip->bins.renumbering);
    ffx_free(flip->bins.found);
    ffx_free(flip->bins.occupied);

    ffx_grid_free(&flip->grid);
    ffx_free(flip->locations.items);
    ffx_free(flip->locations.near);
    ffx_free(flip->locations.row_bits[0]);
    ffx_free(flip->locations.row_bits[1]);
    ffx_free(flip->impulses.impacts);
    ffx_free(flip->impulses.recoil);
    ffx_accumulator_free(&flip->impulses.sums);

    ffx_poisson_free(&flip->pressure.poisson);
    ffx_free(flip->pressure.grid_row_of);
    ffx_free(flip->pressure.poisson_row_of);
    free_all(flip->pressure.fields, FFX_COUNT_OF(flip->pressure.fields));
    ffx_free(flip->pressure.wall_flows);
    ffx_free(flip->pressure.contacts);
    ffx_seepage_free(&flip->pressure.seepage);
    ffx_free(flip->pressure.bodies);
    ffx_free(flip->pressure.regions);
    ffx_free(flip->pressure.component_of);
    ffx_free(flip->pressure.components);
    ffx_free(flip->tile_scratch);
    ffx_free(flip->scratch_is_zero);

    ffx_cells_free(&flip->push_apart.cells);
    ffx_neighbours_free(&flip->push_apart.neighbours);
    free_all(flip->push_apart.position, 3);
    free_all(flip->push_apart.records, 2);
    ffx_flip_cloth_free(&flip->cloth);
    ffx_handle_free(&flip->handle);
}

FFX_DEFINE_SET_CONFIG_CALL(flip)
FFX_DEFINE_COLLIDER_CALLS(flip, colliders)
FFX_DEFINE_COLLIDER_FORCE_CALL(flip, colliders)
FFX_DEFINE_MOVE_BODIES_CALL(flip, colliders, &flip->config.domain)
FFX_DEFINE_STATS_CALL(flip)
FFX_DEFINE_STAGE_CALLS(flip, stage_names)
