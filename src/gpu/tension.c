#include "gpu/tension.h"

#include "gpu/sph.h"

static ffx_status reserve(const ffx_sph_job *now)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    ffx_gpu_tension *tension = &solver->tension;
    const size_t bytes = now->most_particles * sizeof(ffx_record);
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &tension->places, bytes));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &tension->normals, bytes));
    return ffx_buffer_reserve(solver->gpu, &tension->leans, bytes);
}

/* Into cells of half the range. The margin makes the grid at least the five wide that a walk needs.
 */
static ffx_status sort_particles(const ffx_sph_job *now, float range)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    ffx_gpu_tension *tension = &solver->tension;
    const uint32_t count = solver->liquid.count;
    const ffx_box known = solver->bounds;
    const ffx_box bounds =
        v3_is_finite(known.lower) && v3_is_finite(known.upper) ? known : (ffx_box){0};
    FFX_TRY(ffx_gpu_grid_build(solver->gpu, &tension->grid, solver->places, count,
                               box_expand(bounds, 0.6f * range), 0.5f * range));
    FFX_LAUNCH(solver->gpu, tension, sort_places, count, count, tension->grid.order, solver->places,
               tension->places);
    return FFX_OK;
}

ffx_status ffx_gpu_tension_apply(ffx_sph_job *now)
{
    const ffx_sph_model *model = &now->sph->model;
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_tension *tension = &solver->tension;
    const ffx_gpu_grid *grid = &tension->grid;
    const uint32_t count = solver->liquid.count;
    if (model->config.surface_tension == 0 || count == 0)
        return FFX_OK;
    if (now->sph->solids.colliders.count > 0)
        return ffx_fail(FFX_ERROR_UNSUPPORTED, "tension with colliders does not run on OpenCL");
    const ffx_tension_law law = ffx_sph_tension_calibrate(model, now->dt);
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_TENSION);
    FFX_TRY(reserve(now));
    FFX_TRY(sort_particles(now, law.range));
    FFX_LAUNCH(solver->gpu, tension, find_stress, count, *model, law, count, grid->plan,
               grid->starts, grid->order, tension->places, tension->normals, tension->leans,
               solver->next_velocity);
    FFX_LAUNCH(solver->gpu, tension, pull, count, law, model->dimensions, count, grid->plan,
               grid->starts, grid->order, tension->places, tension->normals, tension->leans,
               solver->next_velocity);
    return FFX_OK;
}

void ffx_gpu_tension_free(ffx_gpu_tension *tension)
{
    ffx_gpu_grid_free(&tension->grid);
    FFX_FREE_BUFFERS(&tension->places, &tension->normals, &tension->leans);
}
