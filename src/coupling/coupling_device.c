/* Begins a coupled step on a device, and has the table of passes through which SPH reaches the
 * cloths. */
#include "coupling/coupling_device.h"

#include "core/memory.h"
#include "coupling/coupling.h"

ffx_status ffx_cloth_set_begin_on_device(ffx_cloth_set *cloth_set, ffx_particles *set, double dt)
{
    ffx_gpu *gpu = cloth_set->context->gpu;
    /* Fetch a set from another device first, so as never to hold two devices' locks. */
    if (set->mirror && set->mirror->gpu != gpu)
        FFX_TRY(ffx_particles_write_access(set));
    if (!cloth_set->device)
        cloth_set->device = ffx_allocate(cloth_set->context, 1, sizeof *cloth_set->device);
    ffx_gpu_coupling *coupling = cloth_set->device;
    if (!coupling)
        return FFX_ERROR_MEMORY;
    ffx_cloth_set_wake(cloth_set);
    FFX_TRY(ffx_cloth_group_begin_on_device(&cloth_set->group, dt));
    coupling->gpu = gpu;
    coupling->cloths = cloth_set->group.device;
    coupling->sample_spacing = cloth_set->sample_spacing;
    return FFX_OK;
}

static ffx_status build_tree(ffx_context *context, ffx_gpu_coupling *coupling)
{
    const ffx_gpu_cloths *cloths = coupling->cloths;
    const size_t vertices = cloths->vertex_count, triangles = cloths->triangle_count;
    ffx_vec4 *positions = ffx_allocate(context, vertices, sizeof *positions);
    ffx_triangle *faces = ffx_allocate(context, triangles, sizeof *faces);
    ffx_status status = positions && faces ? FFX_OK : FFX_ERROR_MEMORY;
    if (status == FFX_OK)
        ffx_cloth_group_spread_out(cloths->group, positions);
    if (status == FFX_OK)
        status = ffx_buffer_read(cloths->triangles, 0, triangles * sizeof *faces, faces);
    if (status == FFX_OK)
        status = ffx_gpu_bvh_build(context, &coupling->tree, faces, triangles, positions);
    ffx_free(positions);
    ffx_free(faces);
    return status;
}

static ffx_status reserve(ffx_gpu_coupling *coupling, size_t particles)
{
    ffx_gpu *gpu = coupling->gpu;
    const size_t vertices = coupling->cloths->vertex_count;
    FFX_TRY(ffx_buffer_reserve(gpu, &coupling->report, sizeof(ffx_coupling_report)));
    FFX_TRY(ffx_buffer_reserve(gpu, &coupling->firsts, particles * sizeof(uint32_t)));
    FFX_TRY(ffx_buffer_reserve(gpu, &coupling->listed, particles * sizeof(uint32_t)));
    FFX_TRY(ffx_buffer_reserve(gpu, &coupling->sums, vertices * sizeof(ffx_vertex_sums)));
    return ffx_buffer_reserve(gpu, &coupling->forces, vertices * sizeof(ffx_vec4));
}

static ffx_status prepare(ffx_sph_job *job)
{
    ffx_gpu_coupling *coupling = ffx_gpu_coupling_of(job);
    const ffx_gpu_cloths *cloths = coupling->cloths;
    coupling->units = ffx_penalty_units_of(job->set, job->model->gravity);
    FFX_TRY(ffx_penalty_attach(job->set, &coupling->previous_force));
    FFX_TRY(reserve(coupling, job->most_particles));
    job->sph->on_device->ccd_corrections = coupling->report;
    if (coupling->version != cloths->version) {
        FFX_TRY(build_tree(job->context, coupling));
        coupling->version = cloths->version;
    }
    FFX_TRY(ffx_gpu_samples_prepare(coupling, (ffx_cloth_set *)job->boundary));

    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_SAMPLES);
    ffx_buffer_zero(coupling->report, 0, sizeof(ffx_coupling_report));
    /* A step that failed may have left something. */
    ffx_buffer_zero(coupling->sums, 0, cloths->vertex_count * sizeof(ffx_vertex_sums));
    ffx_gpu_bvh_refit(coupling->gpu, &coupling->tree, cloths->position, cloths->position);
    return FFX_OK;
}

static ffx_status fetch_results(ffx_sph_job *job)
{
    ffx_gpu_coupling *coupling = ffx_gpu_coupling_of(job);
    const ffx_gpu_cloths *cloths = coupling->cloths;
    const ffx_box wet = box_expand(job->sph->on_device->bounds, job->model->support);
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_CROSSING);
    FFX_LAUNCH_KERNEL(coupling->gpu, measure_speed, cloths->vertex_count,
                      .vertex_count = cloths->vertex_count, .region = wet,
                      .vertices = &cloths->position, .vertex_velocities = &cloths->velocity,
                      .report = &coupling->report);
    ffx_coupling_report report;
    FFX_TRY(ffx_buffer_read(coupling->report, 0, sizeof report, &report));
    ffx_buffer_zero(coupling->report, 0, sizeof report);
    coupling->speed = sqrtf(max_f(ffx_from_ordered_float(report.speed2), 0));
    job->boundary->counts.corrections += report.corrections;
    job->liquid_travel += max_f(ffx_from_ordered_float(report.shift), 0);
    return FFX_OK;
}

static float speed(const ffx_sph_job *job)
{
    return ffx_gpu_coupling_of(job)->speed;
}

static void mark(ffx_sph_job *job)
{
    ffx_cloth_group_mark(ffx_gpu_coupling_of(job)->cloths->group);
}

static void rewind_to_mark(ffx_sph_job *job)
{
    ffx_cloth_group_rewind(ffx_gpu_coupling_of(job)->cloths->group);
}

const ffx_sph_boundary_passes ffx_coupling_device_passes = {
    .prepare = prepare,
    .speed = speed,
    .find_contacts = ffx_gpu_penalty_find,
    .preload = ffx_gpu_penalty_preload,
    .mark = mark,
    .rewind = rewind_to_mark,
    .exchange = ffx_gpu_penalty_exchange,
    .enforce_ccd = ffx_gpu_particle_ccd_enforce,
    .fetch_results = fetch_results,
};

void ffx_gpu_coupling_free(ffx_gpu_coupling *coupling)
{
    ffx_gpu_bvh_free(&coupling->tree);
    FFX_FREE_BUFFERS(&coupling->samples.layouts, &coupling->report, &coupling->firsts,
                     &coupling->listed, &coupling->contacts, &coupling->changes, &coupling->sums,
                     &coupling->forces);
    ffx_free(coupling);
}
