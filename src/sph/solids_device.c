#include "sph/solids_device.h"

#include "core/memory.h"
#include "coupling/coupling_device.h"

/* NULL if there are no colliders. */
static const ffx_gpu_colliders *mirror_of(const ffx_sph_job *now)
{
    const ffx_colliders *colliders = &now->sph->solids.colliders;
    return colliders->count > 0 ? colliders->mirror : NULL;
}

ffx_status ffx_gpu_sph_solids_prepare(ffx_sph_job *now)
{
    ffx_colliders *colliders = &now->sph->solids.colliders;
    ffx_gpu_sph_solids *own = &now->sph->on_device->solids;
    ffx_gpu *gpu = now->context->gpu;
    const size_t count = colliders->count, room = now->most_particles;
    if (count == 0)
        return FFX_OK;
    FFX_TRY(ffx_buffer_reserve(gpu, &own->freedom, room * sizeof(float)));
    FFX_TRY(ffx_buffer_reserve(gpu, &own->spare_freedom, room * sizeof(float)));
    FFX_TRY(ffx_buffer_reserve(gpu, &own->hidden, room * sizeof(uint32_t)));
    FFX_TRY(ffx_buffer_reserve(gpu, &own->mass_ratios, count * sizeof(float)));
    FFX_TRY(ffx_buffer_reserve(gpu, &own->trial_loads, count * sizeof(ffx_collider_load)));
    FFX_TRY(ffx_buffer_reserve(gpu, &own->twists, count * sizeof(float[2][6])));
    FFX_TRY(FFX_RESERVE(now->context, own->received, count));
    FFX_TRY(ffx_gpu_colliders_send(gpu, colliders));

    /* A step that failed may have left something. */
    ffx_buffer_zero(colliders->mirror->loads, 0, count * sizeof(ffx_collider_load));
    ffx_buffer_zero(own->trial_loads, 0, count * sizeof(ffx_collider_load));
    ffx_buffer_zero(own->mass_ratios, 0, count * sizeof(float));
    return FFX_OK;
}

void ffx_gpu_sph_solids_free(ffx_gpu_sph_solids *solids)
{
    FFX_FREE_BUFFERS(&solids->freedom, &solids->spare_freedom, &solids->hidden,
                     &solids->mass_ratios, &solids->trial_loads, &solids->twists);
    ffx_free(solids->received);
}

static void confine(const ffx_sph_job *now, uint32_t turn)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_colliders *colliders = mirror_of(now);
    if (!colliders)
        return;
    const ffx_buffer coupling = now->boundary ? now->boundary->device->report : (ffx_buffer){0};
    double *const stage = ffx_gpu_charge(solver->gpu, NULL);
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_SOLIDS);
    FFX_LAUNCH(solver->gpu, sph_colliders, confine, solver->liquid.count, now->sph->model,
               solver->liquid, turn, now->solid_speed * now->dt, FFX_MAX_MAGNITUDE,
               colliders->items, colliders->count, now->set->mirror->state, solver->next_position,
               solver->next_velocity, solver->solids.freedom, colliders->loads, coupling,
               solver->report);
    ffx_gpu_charge(solver->gpu, stage);
}

void ffx_gpu_sph_leave_colliders(const ffx_sph_job *now)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    solver->solids.known = solver->liquid.count;
    confine(now, FFX_BEFORE_STEP);
}

void ffx_gpu_sph_confine(const ffx_sph_job *now, bool again)
{
    confine(now, again ? FFX_AFTER_CLOTH : FFX_AFTER_DRIFT);
}

static void screen(const ffx_sph_job *now, const ffx_gpu_colliders *colliders)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    for (uint32_t turn = 0; turn < 2; turn++)
        FFX_LAUNCH(solver->gpu, sph_colliders, strike_pairs, solver->liquid.count, solver->liquid,
                   turn, colliders->items, colliders->count, now->set->mirror->state, solver->lists,
                   solver->degrees, solver->solids.hidden, solver->places, solver->next_velocity);
}

static ffx_status find_mass_ratios(const ffx_sph_job *now, const ffx_gpu_colliders *colliders)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_sph_solids *own = &solver->solids;
    float *ratios = now->sph->solids.mass_ratio;
    const size_t bytes = colliders->count * sizeof *own->received;
    FFX_LAUNCH(solver->gpu, levers, sum_mass_ratios, solver->liquid.count, now->sph->model,
               solver->liquid, colliders->items, solver->contacts, solver->contact_counts,
               solver->places, own->trial_loads);
    FFX_TRY(ffx_buffer_read(own->trial_loads, 0, bytes, own->received));
    ffx_buffer_zero(own->trial_loads, 0, bytes);
    for (uint32_t index = 0; index < colliders->count; index++)
        ratios[index] = (float)ffx_exact_sum_total(own->received[index].parts + FFX_LOAD_MASS);
    ffx_buffer_write(own->mass_ratios, 0, colliders->count * sizeof *ratios, ratios);
    return FFX_OK;
}

ffx_status ffx_gpu_sph_meet_solids(ffx_sph_job *now, bool searched)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    ffx_gpu_sph_solids *own = &solver->solids;
    const ffx_gpu_particles *set = now->set->mirror;
    const ffx_gpu_colliders *colliders = mirror_of(now);
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_SOLIDS);
    if (!colliders) {
        FFX_LAUNCH(solver->gpu, sph, meet_walls, solver->liquid.count, now->sph->model,
                   solver->liquid, set->state, set->ids, solver->places, solver->motions,
                   solver->contacts, solver->contact_counts, solver->covers);
        return FFX_OK;
    }
    FFX_SWAP(own->freedom, own->spare_freedom);
    FFX_LAUNCH(solver->gpu, sph_colliders, meet_solids, solver->liquid.count, now->sph->model,
               solver->liquid, (uint32_t)searched, colliders->items, colliders->count, set->state,
               set->ids, solver->grid.order, own->known, own->spare_freedom, own->freedom,
               solver->places, solver->motions, solver->contacts, solver->contact_counts,
               solver->covers, solver->next_velocity, own->hidden);
    own->known = solver->liquid.count;
    if (searched)
        screen(now, colliders);
    return now->sph->solids.colliders.body_count > 0 ? find_mass_ratios(now, colliders) : FFX_OK;
}

ffx_status ffx_gpu_sph_rub(ffx_sph_job *now, ffx_buffer records)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_colliders *colliders = mirror_of(now);
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_SOLIDS);
    if (!colliders) {
        FFX_LAUNCH(solver->gpu, sph, rub_walls, solver->liquid.count, now->sph->model,
                   solver->liquid, now->set->mirror->state, solver->contacts,
                   solver->contact_counts, records, solver->next_velocity);
        return FFX_OK;
    }
    FFX_LAUNCH(solver->gpu, sph_colliders, rub_solids, solver->liquid.count, now->sph->model,
               solver->liquid, colliders->items, colliders->count, solver->solids.mass_ratios,
               now->set->mirror->state, solver->contacts, solver->contact_counts, records,
               solver->next_velocity, colliders->loads);
    ffx_colliders_apply_gravity(&now->sph->solids.colliders, now->sph->model.gravity,
                                now->time.length);
    return ffx_gpu_colliders_settle(&now->sph->solids.colliders);
}

ffx_status ffx_gpu_sph_move_colliders(ffx_sph_job *now)
{
    ffx_colliders *colliders = &now->sph->solids.colliders;
    if (colliders->count == 0)
        return FFX_OK;
    now->solid_speed = ffx_colliders_max_speed(colliders, now->sph->model.room);
    ffx_colliders_place(colliders, now->time.done + now->time.length);
    return ffx_gpu_colliders_send(now->context->gpu, colliders);
}
