/* Begins and ends a coupled step on a device. */
#include "coupling/coupling_device.h"

#include "core/memory.h"

static ffx_status begin_step(ffx_cloth_set *cloth_set, double dt)
{
    ffx_boundary *boundary = &cloth_set->boundary;
    if (!boundary->device)
        boundary->device = ffx_allocate(cloth_set->context, 1, sizeof *boundary->device);
    ffx_gpu_coupling *coupling = boundary->device;
    if (!coupling)
        return FFX_ERROR_MEMORY;
    FFX_TRY(ffx_gpu_cloths_begin_step(&cloth_set->group, dt));
    coupling->gpu = cloth_set->context->gpu;
    coupling->cloths = cloth_set->group.device;
    coupling->sample_spacing = cloth_set->sample_spacing;
    return FFX_OK;
}

ffx_status ffx_cloth_set_begin_on_device(ffx_cloth_set *cloth_set, ffx_particles *set, double dt)
{
    ffx_gpu *gpu = cloth_set->context->gpu;
    if (set->mirror && set->mirror->gpu != gpu) /* Before this one's lock is held. */
        FFX_TRY(ffx_particles_reclaim(set));
    FFX_TRY(ffx_gpu_enter(gpu));
    const ffx_status status = begin_step(cloth_set, dt);
    return status == FFX_OK ? FFX_OK : ffx_gpu_leave(gpu, status);
}

ffx_status ffx_cloth_set_end_on_device(ffx_cloth_set *cloth_set, ffx_status status)
{
    ffx_gpu_cloths *cloths = cloth_set->group.device;
    const ffx_status ended = ffx_gpu_cloths_end_step(cloths);
    status = ffx_gpu_leave(cloths->gpu, status != FFX_OK ? status : ended);
    cloth_set->seconds = ffx_gpu_cloths_seconds(cloths);
    return status;
}

static ffx_status build_tree(ffx_context *context, ffx_gpu_coupling *coupling)
{
    const ffx_gpu_cloths *cloths = coupling->cloths;
    const size_t vertices = cloths->vertex_count, triangles = cloths->triangle_count;
    ffx_vec4 *positions = ffx_allocate(context, vertices, sizeof *positions);
    ffx_triangle *faces = ffx_allocate(context, triangles, sizeof *faces);
    ffx_status status = positions && faces ? FFX_OK : FFX_ERROR_MEMORY;
    if (status == FFX_OK)
        ffx_cloth_group_spread_out(cloths->group, (ffx_cloth_vector *)positions);
    if (status == FFX_OK)
        status = ffx_buffer_read(cloths->triangles, 0, triangles * sizeof *faces, faces);
    if (status == FFX_OK)
        status = ffx_gpu_tree_build(context, &coupling->tree, faces, triangles, positions);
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

ffx_status ffx_gpu_coupling_prepare(ffx_sph_job *now)
{
    ffx_gpu_coupling *coupling = now->boundary->device;
    const ffx_gpu_cloths *cloths = coupling->cloths;
    coupling->units = ffx_penalty_units_of(now->set, now->sph->model.gravity);
    FFX_TRY(ffx_penalty_attach(now->set, &coupling->memory));
    FFX_TRY(reserve(coupling, now->most_particles));
    if (coupling->version != cloths->version) {
        FFX_TRY(build_tree(now->context, coupling));
        coupling->version = cloths->version;
    }
    FFX_TRY(ffx_gpu_samples_prepare(coupling, (ffx_cloth_set *)now->boundary));

    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_SAMPLES);
    ffx_buffer_zero(coupling->report, 0, sizeof(ffx_coupling_report));
    /* A step that failed may have left something. */
    ffx_buffer_zero(coupling->sums, 0, cloths->vertex_count * sizeof(ffx_vertex_sums));
    ffx_gpu_tree_refit(coupling->gpu, &coupling->tree, cloths->position, cloths->position);
    return FFX_OK;
}

ffx_status ffx_gpu_coupling_survey(ffx_sph_job *now)
{
    ffx_gpu_coupling *coupling = now->boundary->device;
    const ffx_gpu_cloths *cloths = coupling->cloths;
    const ffx_box wet = box_expand(now->sph->on_device->bounds, now->sph->model.support);
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_CROSSING);
    FFX_LAUNCH(coupling->gpu, particle_ccd, measure_speed, cloths->vertex_count,
               cloths->vertex_count, wet, cloths->position, cloths->velocity, coupling->report);
    ffx_coupling_report report;
    FFX_TRY(ffx_buffer_read(coupling->report, 0, sizeof report, &report));
    ffx_buffer_zero(coupling->report, 0, sizeof report);
    coupling->speed = sqrtf(max_f(ffx_peak_value(report.speed2), 0));
    now->boundary->counts.corrections += report.corrections;
    now->liquid_travel += max_f(ffx_peak_value(report.shift), 0);
    return FFX_OK;
}

void ffx_gpu_coupling_free(ffx_gpu_coupling *coupling)
{
    if (!coupling)
        return;
    ffx_gpu_tree_free(&coupling->tree);
    FFX_FREE_BUFFERS(&coupling->samples.layouts, &coupling->report, &coupling->firsts,
                     &coupling->listed, &coupling->contacts, &coupling->changes, &coupling->sums,
                     &coupling->forces);
    ffx_free(coupling);
}
