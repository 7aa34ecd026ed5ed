#include "sph/sph_device.h"

#include "core/memory.h"
#include "coupling/coupling_device.h"

enum {
    FIRST_LIST_CAPACITY = 48
};

static ffx_status prepare(ffx_sph_job *now)
{
    ffx_sph *sph = now->sph;
    if (!sph->on_device)
        sph->on_device = ffx_allocate(now->context, 1, sizeof *sph->on_device);
    ffx_gpu_sph *solver = sph->on_device;
    if (!solver)
        return FFX_ERROR_MEMORY;
    ffx_gpu *gpu = solver->gpu = now->context->gpu;
    const size_t room = now->most_particles;
    ffx_buffer *const records[] = {&solver->places, &solver->motions, &solver->covers,
                                   &solver->next_position, &solver->next_velocity};
    for (size_t k = 0; k < FFX_COUNT_OF(records); k++)
        FFX_TRY(ffx_buffer_reserve(gpu, records[k], room * sizeof(ffx_vec4)));
    FFX_TRY(ffx_buffer_reserve(gpu, &solver->degrees, room * sizeof(uint32_t)));
    FFX_TRY(ffx_buffer_reserve(gpu, &solver->longest_list, sizeof(ffx_peak)));
    FFX_TRY(ffx_buffer_reserve(gpu, &solver->contact_counts, room * sizeof(uint32_t)));
    FFX_TRY(ffx_buffer_reserve(gpu, &solver->contacts,
                               room * FFX_SPH_MAX_CONTACTS * sizeof(ffx_sph_contact)));
    FFX_TRY(ffx_buffer_reserve(gpu, &solver->report, sizeof(ffx_sph_report)));
    FFX_TRY(ffx_gpu_sph_solids_prepare(now));
    return now->boundary ? ffx_gpu_coupling_prepare(now) : FFX_OK;
}

/* Sends the particles that are new, and finds the columns. */
static ffx_status send_particles(ffx_sph_job *now)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_sph_liquid *host = &now->sph->liquid;
    ffx_particles *set = now->set;
    FFX_TRY(ffx_gpu_particles_send(solver->gpu, set, now->most_particles));
    solver->liquid = (ffx_liquid){
        .count = set->mirror->count,
        .stride = set->mirror->stride,
        .list_capacity = max_i((int)solver->liquid.list_capacity, FIRST_LIST_CAPACITY),
        .density = ffx_gpu_particles_column(set, host->density),
        .pressure = ffx_gpu_particles_column(set, host->pressure),
        .unloaded = ffx_gpu_particles_column(set, host->unloaded),
        .memory = ffx_gpu_particles_column(set, host->memory),
        .wear = ffx_gpu_particles_column(set, host->wear),
    };
    return FFX_OK;
}

static ffx_status read_report(ffx_gpu_sph *solver, ffx_sph_report *report)
{
    FFX_TRY(ffx_buffer_read(solver->report, 0, sizeof *report, report));
    const double share = 1 / fmax(solver->liquid.count, 1);
    solver->bounds = ffx_peaks_box(report->peaks + FFX_PEAK_BOUNDS);
    solver->moments =
        (ffx_dfsph_moments){share * ffx_exact_sum_total(report->sums + FFX_SUM_PRESSURE),
                            share * ffx_exact_sum_total(report->sums + FFX_SUM_PRESSURE2),
                            share * ffx_exact_sum_total(report->sums + FFX_SUM_SPEED2)};
    return FFX_OK;
}

static float root_of(ffx_peak square)
{
    return sqrtf(max_f(ffx_peak_value(square), 0));
}

static ffx_status begin(ffx_sph_job *now)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    FFX_TRY(send_particles(now));
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_MOVE);
    ffx_buffer_zero(solver->report, 0, sizeof(ffx_sph_report));
    ffx_gpu_sph_leave_colliders(now);
    FFX_LAUNCH(solver->gpu, sph, enter_room, solver->liquid.count, now->sph->model, solver->liquid,
               now->set->mirror->state, solver->next_position, solver->report);
    ffx_sph_report report;
    FFX_TRY(read_report(solver, &report));
    now->liquid_speed = root_of(report.peaks[FFX_PEAK_SPEED2]);
    return now->boundary ? ffx_gpu_coupling_survey(now) : FFX_OK;
}

static ffx_dfsph_moments moments(const ffx_sph_job *now)
{
    return now->sph->on_device->moments;
}

static ffx_box bounds(const ffx_sph_job *now)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    return solver->liquid.count > 0 ? solver->bounds : box_empty();
}

static float boundary_speed(const ffx_sph_job *now)
{
    return now->boundary->device->speed;
}

static void copy_positions(const ffx_sph_job *now, uint32_t first, ffx_buffer to)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    FFX_LAUNCH(solver->gpu, sph, copy_positions, solver->liquid.count - first, solver->liquid,
               first, now->set->mirror->state, to);
}

/* Lists that do not fit are made again, so that no pair is lost below FFX_MAX_NEIGHBOURS. */
static ffx_status list_neighbours(ffx_sph_job *now)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    ffx_liquid *liquid = &solver->liquid;
    for (;;) {
        const size_t entries = (now->most_particles + FFX_LIST_TILE) * liquid->list_capacity;
        FFX_TRY(ffx_buffer_reserve(solver->gpu, &solver->lists, entries * sizeof(uint32_t)));
        ffx_buffer_zero(solver->longest_list, 0, sizeof(uint32_t));
        FFX_LAUNCH(solver->gpu, sph, list_neighbours, liquid->count, *liquid, solver->grid.plan,
                   now->sph->model.reach, solver->grid.starts, solver->places, solver->lists,
                   solver->degrees, solver->longest_list);
        uint32_t longest;
        FFX_TRY(ffx_buffer_read(solver->longest_list, 0, sizeof longest, &longest));
        if (longest == 0 || liquid->list_capacity == FFX_MAX_NEIGHBOURS)
            return FFX_OK;
        liquid->list_capacity = (uint32_t)min_z(longest + longest / 4, FFX_MAX_NEIGHBOURS);
    }
}

static ffx_status search(ffx_sph_job *now)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    const uint32_t known = solver->liquid.count;
    FFX_TRY(send_particles(now));
    const uint32_t count = solver->liquid.count;
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_SORT);
    copy_positions(now, known, solver->next_position);
    FFX_TRY(ffx_gpu_grid_build(solver->gpu, &solver->grid, solver->next_position, count,
                               solver->bounds, now->sph->model.reach));
    ffx_gpu_particles_reorder(now->set, solver->grid.order, count);
    copy_positions(now, 0, solver->places);
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_NEIGHBOURS);
    return list_neighbours(now);
}

static void predict_compressible(const ffx_sph_job *now)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_liquid liquid = solver->liquid;
    const ffx_buffer state = now->set->mirror->state;
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_PRESSURE);
    FFX_LAUNCH(solver->gpu, sph, find_pressure, liquid.count, now->sph->model, liquid, state,
               solver->lists, solver->degrees, solver->places, solver->covers, solver->motions,
               solver->report);
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_FORCES);
    FFX_LAUNCH(solver->gpu, sph, accelerate, liquid.count, now->sph->model, liquid, state,
               solver->lists, solver->degrees, solver->places, solver->covers, solver->motions,
               solver->next_velocity);
}

/* Sets next_velocity from gravity, explicit viscosity, and the pressure as far as it is known. */
static ffx_status predict(ffx_sph_job *now)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const bool incompressible = ffx_sph_is_incompressible(&now->sph->model);
    if (incompressible)
        FFX_TRY(ffx_gpu_dfsph_predict(now));
    else
        predict_compressible(now);
    FFX_LAUNCH(solver->gpu, sph, part_twins, solver->liquid.count, now->sph->model, solver->liquid,
               now->set->mirror->state, now->set->mirror->ids, solver->lists, solver->degrees,
               solver->places, solver->report, solver->next_velocity);
    const ffx_buffer pressures = incompressible ? solver->places : solver->motions;
    if (now->boundary)
        ffx_gpu_penalty_preload(now, pressures);
    return ffx_gpu_sph_rub(now, pressures);
}

static ffx_status accelerate_liquid(ffx_sph_job *now)
{
    const ffx_sph_model *model = &now->sph->model;
    FFX_TRY(predict(now));
    FFX_TRY(ffx_gpu_tension_apply(now));
    if (model->explicit_viscosity < model->config.viscosity)
        FFX_TRY(ffx_gpu_viscosity_solve(now));
    if (ffx_sph_is_incompressible(model))
        FFX_TRY(ffx_gpu_dfsph_correct(now));
    return FFX_OK;
}

static void drift(const ffx_sph_job *now)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_MOVE);
    FFX_LAUNCH(solver->gpu, sph, drift, solver->liquid.count, now->sph->model, solver->liquid,
               now->set->mirror->state, solver->motions, solver->next_position,
               solver->next_velocity, solver->report);
}

/* The device itself holds back a substep that flew apart, so one read serves for all. */
static ffx_status commit(ffx_sph_job *now)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_MOVE);
    FFX_LAUNCH(solver->gpu, sph, commit, solver->liquid.count, solver->liquid, FFX_MAX_MAGNITUDE,
               solver->next_position, solver->next_velocity, solver->contact_counts,
               now->set->mirror->state, solver->report);
    ffx_sph_report report;
    FFX_TRY(read_report(solver, &report));
    now->sph->stats.contacts = (uint32_t)ffx_exact_sum_total(report.sums + FFX_SUM_ASHORE);
    for (size_t k = 0; k < FFX_COUNT_OF(report.shifts); k++)
        now->liquid_travel += max_f(ffx_peak_value(report.shifts[k]), 0);
    return ffx_sph_moved(now, (ffx_sph_motion){root_of(report.drift[0]), root_of(report.drift[1])});
}

static ffx_status move_liquid(ffx_sph_job *now)
{
    drift(now);
    ffx_gpu_sph_confine(now, false);
    if (now->boundary) {
        ffx_gpu_particle_ccd_enforce(now);
        ffx_gpu_sph_confine(now, true);
    }
    FFX_TRY(ffx_gpu_colliders_settle(&now->sph->solids.colliders));
    return commit(now);
}

static ffx_status move_with_boundary(ffx_sph_job *now)
{
    ffx_gpu_cloths *cloths = now->boundary->device->cloths;
    ffx_gpu_cloths_mark(cloths);
    ffx_status status = ffx_gpu_penalty_exchange(now);
    if (status == FFX_OK)
        status = move_liquid(now);
    if (status == FFX_OK)
        return ffx_gpu_coupling_survey(now);
    ffx_gpu_cloths_rewind(cloths);
    return status;
}

static ffx_status substep(ffx_sph_job *now, bool searched)
{
    ffx_gpu_sph *solver = now->sph->on_device;
    solver->liquid.dt = now->dt;
    ffx_buffer_zero(solver->report, 0, sizeof(ffx_sph_report));
    FFX_TRY(ffx_gpu_sph_meet_solids(now, searched));
    if (now->boundary)
        FFX_TRY(ffx_gpu_penalty_find(now, searched));
    FFX_TRY(accelerate_liquid(now));
    FFX_TRY(ffx_gpu_sph_move_colliders(now));
    FFX_TRY(now->boundary ? move_with_boundary(now) : move_liquid(now));
    ffx_gpu_nozzles_advance(now);
    return FFX_OK;
}

ffx_status ffx_sph_run_on_device(ffx_sph_job *now)
{
    static const ffx_sph_passes passes = {prepare,        begin,  moments, bounds,
                                          boundary_speed, search, substep};
    now->passes = &passes;
    ffx_gpu *gpu = now->context->gpu;
    if (now->set->mirror && now->set->mirror->gpu != gpu) /* Before this one's lock is held. */
        FFX_TRY(ffx_particles_reclaim(now->set));
    FFX_TRY(ffx_gpu_enter(gpu));
    const ffx_status status = ffx_sph_run(now);
    const ffx_status collected = ffx_gpu_colliders_collect(&now->sph->solids.colliders);
    return ffx_gpu_leave(gpu, status != FFX_OK ? status : collected);
}

void ffx_gpu_sph_free(ffx_gpu_sph *solver)
{
    if (!solver)
        return;
    ffx_gpu_grid_free(&solver->grid);
    ffx_gpu_sph_solids_free(&solver->solids);
    ffx_gpu_dfsph_free(&solver->dfsph);
    ffx_gpu_tension_free(&solver->tension);
    ffx_gpu_viscosity_free(&solver->viscosity);
    FFX_FREE_BUFFERS(&solver->lists, &solver->degrees, &solver->longest_list, &solver->places,
                     &solver->motions, &solver->covers, &solver->next_position,
                     &solver->next_velocity, &solver->contacts, &solver->contact_counts,
                     &solver->report);
    ffx_free(solver);
}
