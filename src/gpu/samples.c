#include "cloth/samples.h"

#include "core/memory.h"
#include "gpu/coupling.h"

/* `taken` is scratch for each of the cloth's edges. */
static void share_out_edges(const ffx_cloth_topology *topology, bool *taken,
                            ffx_sample_layout *layouts)
{
    for (size_t corner = 0; corner < 3 * topology->triangle_count; corner++) {
        const uint32_t edge = topology->edge_of_side[corner];
        if (edge != FFX_NO_EDGE && !taken[edge]) {
            taken[edge] = true;
            layouts[corner / 3].own_sides |= 1u << corner % 3;
        }
    }
}

static ffx_status blank_layouts(ffx_gpu_samples *samples, const ffx_cloth_run *run,
                                ffx_sample_layout *layouts)
{
    samples->on_vertices = 0;
    for (size_t m = 0; m < run->member_count; m++) {
        const ffx_cloth *cloth = run->members[m].cloth;
        bool *taken = ffx_allocate(run->context, cloth->topology.edge_count, sizeof *taken);
        if (!taken)
            return FFX_ERROR_MEMORY;
        share_out_edges(&cloth->topology, taken, layouts);
        ffx_free(taken);
        layouts += cloth->topology.triangle_count;
        for (size_t a = 0; a < cloth->vertex_count; a++)
            samples->on_vertices += cloth->mass[a] > 0;
    }
    return FFX_OK;
}

ffx_status ffx_gpu_samples_prepare(ffx_gpu_coupling *coupling)
{
    ffx_gpu_samples *samples = &coupling->samples;
    if (coupling->sample_spacing == 0 || coupling->sample_spacing == samples->spacing)
        return FFX_OK;
    const ffx_cloth_run *run = &coupling->cloths->group->run;
    const size_t count = coupling->cloths->triangle_count;
    ffx_sample_layout *layouts = ffx_allocate(run->context, count, sizeof *layouts);
    ffx_status status = layouts ? blank_layouts(samples, run, layouts) : FFX_ERROR_MEMORY;
    if (status == FFX_OK)
        status =
            ffx_buffer_upload(coupling->gpu, &samples->layouts, count * sizeof *layouts, layouts);
    ffx_free(layouts);
    samples->spacing = status == FFX_OK ? coupling->sample_spacing : 0;
    return status;
}

void ffx_gpu_samples_review(const ffx_gpu_coupling *coupling)
{
    const ffx_gpu_cloths *cloths = coupling->cloths;
    FFX_LAUNCH(coupling->gpu, samples, review_samples, cloths->triangle_count,
               cloths->triangle_count, cloths->triangles, cloths->position,
               coupling->samples.spacing, coupling->samples.layouts, coupling->report);
}

ffx_status ffx_gpu_samples_cover(const ffx_sph_job *now, const ffx_coupling_report *report)
{
    const ffx_gpu_coupling *coupling = now->boundary->device;
    const ffx_gpu_samples *samples = &coupling->samples;
    const size_t count = samples->on_vertices + (size_t)ffx_tally_total(&report->samples);
    FFX_TRY(ffx_cloth_samples_check(count, samples->spacing));
    now->boundary->sample_count = count;

    const ffx_sph_model *model = &now->sph->model;
    FFX_LAUNCH(coupling->gpu, samples, gather_cover, 2 * (size_t)coupling->near_count,
               coupling->report, coupling->contacts, model->spacing, model->layer_density,
               coupling->tree.nodes, coupling->tree.node_count, coupling->cloths->triangles,
               coupling->cloths->position, samples->layouts, now->sph->on_device->covers);
    return FFX_OK;
}
