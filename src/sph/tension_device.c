#include "sph/tension_device.h"

#include "sph/sph_device.h"

static ffx_status reserve(const ffx_sph_job *now)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    ffx_gpu_tension *tension = &solver->tension;
    const size_t bytes = now->most_particles * sizeof(ffx_vec4);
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

static ffx_status look_round(const ffx_sph_job *now, const ffx_gpu_colliders *colliders,
                             float sight)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    ffx_gpu_tension *tension = &solver->tension;
    const size_t room = now->most_particles;
    const uint32_t count = solver->liquid.count;
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &tension->contacts,
                               room * FFX_SPH_MAX_CONTACTS * sizeof(ffx_sph_contact)));
    FFX_TRY(ffx_buffer_reserve(solver->gpu, &tension->contact_counts, room * sizeof(uint32_t)));
    FFX_LAUNCH(solver->gpu, tension_colliders, look_round, count, now->sph->model, sight, count,
               colliders->items, colliders->count, tension->places, tension->contacts,
               tension->contact_counts);
    return FFX_OK;
}

static ffx_status find_stress(const ffx_sph_job *now, ffx_tension_law law)
{
    const ffx_sph_model *model = &now->sph->model;
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_tension *tension = &solver->tension;
    const ffx_gpu_grid *grid = &tension->grid;
    const uint32_t count = solver->liquid.count;
    ffx_gpu_colliders colliders = {0};
    if (now->sph->solids.colliders.count > 0) {
        colliders = *now->sph->solids.colliders.mirror;
        FFX_TRY(look_round(now, &colliders, tension_sight(model, &law)));
    }
    FFX_LAUNCH(solver->gpu, tension, find_stress, count, *model, law, count, grid->plan,
               grid->starts, grid->order, tension->places, colliders.count, colliders.items,
               tension->contacts, tension->contact_counts, tension->normals, tension->leans,
               solver->next_velocity, colliders.loads);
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
    const ffx_tension_law law = ffx_sph_tension_calibrate(model, now->dt);
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_TENSION);
    FFX_TRY(reserve(now));
    FFX_TRY(sort_particles(now, law.range));
    FFX_TRY(find_stress(now, law));
    FFX_LAUNCH(solver->gpu, tension, pull, count, law, model->dimensions, count, grid->plan,
               grid->starts, grid->order, tension->places, tension->normals, tension->leans,
               solver->next_velocity);
    return ffx_gpu_colliders_settle(&now->sph->solids.colliders);
}

void ffx_gpu_tension_free(ffx_gpu_tension *tension)
{
    ffx_gpu_grid_free(&tension->grid);
    FFX_FREE_BUFFERS(&tension->places, &tension->normals, &tension->leans, &tension->contacts,
                     &tension->contact_counts);
}
