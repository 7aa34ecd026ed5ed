/* The device's table of passes, and those of them that belong to no one feature. */
#include "sph/sph_device.h"

#include "core/memory.h"

enum {
    FIRST_LIST_CAPACITY = 48
};

static ffx_status prepare(ffx_sph_job *job)
{
    ffx_sph *sph = job->sph;
    if (!sph->on_device)
        sph->on_device = ffx_allocate(job->context, 1, sizeof *sph->on_device);
    ffx_gpu_sph *solver = sph->on_device;
    if (!solver)
        return FFX_ERROR_MEMORY;
    ffx_gpu *gpu = solver->gpu = job->context->gpu;
    const size_t capacity = job->most_particles;
    ffx_buffer *const records[] = {&solver->positions, &solver->velocities,
                                   &solver->solid_densities, &solver->next_position,
                                   &solver->next_velocity};
    for (size_t k = 0; k < FFX_COUNT_OF(records); k++)
        FFX_TRY(ffx_buffer_reserve(gpu, records[k], capacity * sizeof(ffx_vec4)));
    FFX_TRY(ffx_buffer_reserve(gpu, &solver->neighbour_counts, capacity * sizeof(uint32_t)));
    FFX_TRY(ffx_buffer_reserve(gpu, &solver->interior, capacity * sizeof(float)));
    FFX_TRY(ffx_buffer_reserve(gpu, &solver->rise_to_solids, capacity * sizeof(float)));
    FFX_TRY(ffx_buffer_reserve(gpu, &solver->longest_list, sizeof(ffx_ordered_float)));
    FFX_TRY(ffx_buffer_reserve(gpu, &solver->contact_counts, capacity * sizeof(uint32_t)));
    FFX_TRY(ffx_buffer_reserve(gpu, &solver->contacts,
                               capacity * FFX_SPH_MAX_CONTACTS * sizeof(ffx_sph_contact)));
    FFX_TRY(ffx_buffer_reserve(gpu, &solver->report, sizeof(ffx_sph_report)));
    FFX_TRY(ffx_buffer_reserve(gpu, &solver->unpaired, FFX_UNPAIRED_SUMS * sizeof(ffx_exact_sum)));
    solver->ccd_corrections = (ffx_buffer){0};
    return ffx_gpu_sph_solids_prepare(job);
}

/* Uploads the particles that are new, and finds the attributes' columns. */
static ffx_status send_particles(ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_sph_liquid *host = job->liquid;
    ffx_particles *set = job->set;
    FFX_TRY(ffx_gpu_particles_upload(solver->gpu, set, job->most_particles));
    solver->liquid = (ffx_sph_columns){
        .count = (uint32_t)set->on_device,
        .stride = set->mirror->stride,
        .list_capacity = max_i((int)solver->liquid.list_capacity, FIRST_LIST_CAPACITY),
        .density = ffx_gpu_particles_column(set, host->density),
        .pressure = ffx_gpu_particles_column(set, host->pressure),
        .target_density = ffx_gpu_particles_column(set, host->target_density),
        .previous_pressure = ffx_gpu_particles_column(set, host->previous_pressure),
    };
    return FFX_OK;
}

static ffx_status read_report(const ffx_sph_job *job, ffx_sph_report *report)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    FFX_TRY(ffx_buffer_read(solver->report, 0, sizeof *report, report));
    const double share = 1 / fmax(solver->liquid.count, 1);
    solver->bounds = ffx_box_from_maxima(report->maxima + FFX_MAXIMUM_BOUNDS);
    solver->means = (ffx_sph_means){share * ffx_exact_sum_total(report->sums + FFX_SUM_PRESSURE),
                                    share * ffx_exact_sum_total(report->sums + FFX_SUM_PRESSURE2),
                                    share * ffx_exact_sum_total(report->sums + FFX_SUM_SPEED2),
                                    share * ffx_exact_sum_total(report->sums + FFX_SUM_VOLUME) *
                                        job->model->rest_density};
    return FFX_OK;
}

static float root_of(ffx_ordered_float square)
{
    return sqrtf(max_f(ffx_from_ordered_float(square), 0));
}

static ffx_status begin_step(ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    FFX_TRY(send_particles(job));
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_MOVE);
    ffx_buffer_zero(solver->report, 0, sizeof(ffx_sph_report));
    ffx_gpu_sph_leave_colliders(job);
    FFX_LAUNCH_KERNEL(solver->gpu, begin_step, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .positions = &solver->next_position, .report = &solver->report);
    ffx_sph_report report;
    FFX_TRY(read_report(job, &report));
    job->liquid_speed = root_of(report.maxima[FFX_MAXIMUM_SPEED2]);
    return FFX_OK;
}

static ffx_sph_means means(const ffx_sph_job *job)
{
    return job->sph->on_device->means;
}

static ffx_box bounds(const ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    return solver->liquid.count > 0 ? solver->bounds : box_empty();
}

static void copy_positions(const ffx_sph_job *job, uint32_t first, ffx_buffer to)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    FFX_LAUNCH_KERNEL(solver->gpu, copy_positions, solver->liquid.count - first,
                      .sph_particles = ffx_gpu_sph_particles(job), .first = first,
                      .positions = &to);
}

/* If a list overflows, the search is repeated with more room, up to FFX_MAX_NEIGHBOURS entries. */
static ffx_status list_neighbours(ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    ffx_sph_columns *liquid = &solver->liquid;
    for (;;) {
        const size_t entries = (job->most_particles + FFX_LIST_TILE) * liquid->list_capacity;
        FFX_TRY(ffx_buffer_reserve(solver->gpu, &solver->lists, entries * sizeof(uint32_t)));
        ffx_buffer_zero(solver->longest_list, 0, sizeof(uint32_t));
        FFX_LAUNCH_KERNEL(solver->gpu, list_neighbours, liquid->count,
                          .sph_particles = ffx_gpu_sph_particles(job), .plan = solver->grid.plan,
                          .reach = job->model->reach, .starts = &solver->grid.starts,
                          .positions = &solver->positions, .lists = &solver->lists,
                          .neighbour_counts = &solver->neighbour_counts,
                          .longest = &solver->longest_list);
        uint32_t longest;
        FFX_TRY(ffx_buffer_read(solver->longest_list, 0, sizeof longest, &longest));
        if (longest == 0 || liquid->list_capacity == FFX_MAX_NEIGHBOURS)
            return FFX_OK;
        liquid->list_capacity = (uint32_t)min_z(longest + longest / 4, FFX_MAX_NEIGHBOURS);
    }
}

static ffx_status find_neighbours(ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    const uint32_t known = solver->liquid.count;
    FFX_TRY(send_particles(job));
    const uint32_t count = solver->liquid.count;
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_SORT);
    copy_positions(job, known, solver->next_position);
    FFX_TRY(ffx_gpu_grid_build(solver->gpu, &solver->grid, solver->next_position, count,
                               solver->bounds, job->model->reach));
    ffx_gpu_particles_reorder(job->set, solver->grid.order, count);
    copy_positions(job, 0, solver->positions);
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_NEIGHBOURS);
    return list_neighbours(job);
}

static ffx_status find_solid_contacts(ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    solver->liquid.dt = job->dt;
    ffx_buffer_zero(solver->report, 0, sizeof(ffx_sph_report));
    ffx_buffer_zero(solver->unpaired, 0, FFX_UNPAIRED_SUMS * sizeof(ffx_exact_sum));
    return ffx_gpu_sph_find_solid_contacts(job);
}

static void compute_pressure(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_PRESSURE);
    FFX_LAUNCH_KERNEL(solver->gpu, compute_pressure, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .neighbour_lists = ffx_gpu_sph_neighbours(solver),
                      .positions = &solver->positions, .solid_densities = &solver->solid_densities,
                      .velocities = &solver->velocities, .report = &solver->report);
}

static void apply_forces(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_FORCES);
    FFX_LAUNCH_KERNEL(solver->gpu, apply_forces, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .neighbour_lists = ffx_gpu_sph_neighbours(solver),
                      .positions = &solver->positions, .solid_densities = &solver->solid_densities,
                      .velocities = &solver->velocities, .interior = &solver->interior,
                      .unpaired_sums = &solver->unpaired, .rise_to_solids = &solver->rise_to_solids,
                      .report = &solver->report, .next_velocity = &solver->next_velocity);
}

static void separate_coincident(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    FFX_LAUNCH_KERNEL(solver->gpu, separate_coincident, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job),
                      .neighbour_lists = ffx_gpu_sph_neighbours(solver),
                      .ids = &job->set->mirror->ids, .positions = &solver->positions,
                      .report = &solver->report, .next_velocity = &solver->next_velocity);
}

static ffx_status advect(ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_MOVE);
    FFX_LAUNCH_KERNEL(solver->gpu, advect, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job), .shifts = &solver->velocities,
                      .next_position = &solver->next_position,
                      .next_velocity = &solver->next_velocity, .report = &solver->report);
    return FFX_OK;
}

/* The kernel leaves the particles alone if the substep blew up, so the host need read the report
 * only once, after it. */
static ffx_status commit(ffx_sph_job *job)
{
    ffx_gpu_sph *solver = job->sph->on_device;
    FFX_TRY(ffx_gpu_colliders_update_bodies(&job->solids->colliders));
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_MOVE);
    FFX_LAUNCH_KERNEL(solver->gpu, commit, solver->liquid.count,
                      .sph_particles = ffx_gpu_sph_particles(job), .max_speed = FFX_MAX_MAGNITUDE,
                      .next_position = &solver->next_position,
                      .next_velocity = &solver->next_velocity,
                      .contact_counts = &solver->contact_counts, .report = &solver->report);
    ffx_sph_report report;
    FFX_TRY(read_report(job, &report));
    job->sph->stats.contacts = (uint32_t)ffx_exact_sum_total(report.sums + FFX_SUM_IN_CONTACT);
    for (size_t k = 0; k < FFX_COUNT_OF(report.shifts); k++)
        job->liquid_travel += max_f(ffx_from_ordered_float(report.shifts[k]), 0);
    return ffx_sph_record_motion(job, root_of(report.motion[0]), root_of(report.motion[1]));
}

ffx_status ffx_sph_run_on_device(ffx_sph_job *job)
{
    static const ffx_sph_passes passes = {
        .prepare = prepare,
        .begin_step = begin_step,
        .means = means,
        .bounds = bounds,
        .find_neighbours = find_neighbours,
        .find_solid_contacts = find_solid_contacts,
        .compute_pressure = compute_pressure,
        .apply_forces = apply_forces,
        .separate_coincident = separate_coincident,
        .load_wetted_areas = ffx_gpu_sph_load_wetted_areas,
        .apply_wall_friction = ffx_gpu_sph_apply_wall_friction,
        .apply_tension = ffx_gpu_sph_apply_tension,
        .viscosity = &ffx_viscosity_device_passes,
        .dfsph = &ffx_dfsph_device_passes,
        .move_colliders = ffx_gpu_sph_move_colliders,
        .advect = advect,
        .confine = ffx_gpu_sph_confine,
        .commit = commit,
        .advance_nozzles = ffx_gpu_sph_advance_nozzles,
    };
    ffx_gpu *gpu = job->context->gpu;
    /* Fetch a set from another device first, so as never to hold two devices' locks. */
    if (job->set->mirror && job->set->mirror->gpu != gpu)
        FFX_TRY(ffx_particles_write_access(job->set));
    FFX_TRY(ffx_gpu_enter(gpu));
    const ffx_status status = ffx_sph_run(job, &passes);
    /* With bodies, each substep's commit has collected all loads. */
    const bool pending = status != FFX_OK || job->solids->colliders.body_count == 0;
    const ffx_status collected =
        pending ? ffx_gpu_colliders_collect(&job->solids->colliders) : FFX_OK;
    return ffx_gpu_leave(gpu, status != FFX_OK ? status : collected);
}

void ffx_gpu_sph_free(ffx_gpu_sph *solver)
{
    ffx_gpu_grid_free(&solver->grid);
    ffx_gpu_sph_solids_free(&solver->solids);
    ffx_gpu_wetted_free(&solver->wetted);
    ffx_gpu_dfsph_free(&solver->dfsph);
    ffx_gpu_tension_free(&solver->tension);
    ffx_gpu_viscosity_free(&solver->viscosity);
    FFX_FREE_BUFFERS(&solver->lists, &solver->neighbour_counts, &solver->longest_list,
                     &solver->positions, &solver->velocities, &solver->solid_densities,
                     &solver->next_position, &solver->next_velocity, &solver->contacts,
                     &solver->contact_counts, &solver->interior, &solver->rise_to_solids,
                     &solver->unpaired, &solver->report);
    ffx_free(solver);
}
