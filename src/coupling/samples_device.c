#include "cloth/samples.h"

#include "core/memory.h"
#include "coupling/coupling_device.h"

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

/* Takes over the cuts that a restore has left with the pieces. */
static void take_cuts(ffx_cloth_set *cloth_set, float spacing, ffx_sample_layout *layouts)
{
    for (size_t k = 0; k < cloth_set->piece_count; k++) {
        const ffx_cloth_topology *topology = &cloth_set->pieces[k].cloth->topology;
        const ffx_cloth_samples *cuts = &cloth_set->pieces[k].samples;
        for (size_t corner = 0; cuts->spacing == spacing && corner < 3 * topology->triangle_count;
             corner++) {
            const uint32_t edge = topology->edge_of_side[corner];
            layouts[corner / 3].shape = cuts->shapes[corner / 3];
            layouts[corner / 3].parts[corner % 3] =
                edge == FFX_NO_EDGE ? 0 : cuts->edge_parts[edge];
        }
        layouts += topology->triangle_count;
    }
}

ffx_status ffx_gpu_samples_prepare(ffx_gpu_coupling *coupling, ffx_cloth_set *cloth_set)
{
    ffx_gpu_samples *samples = &coupling->samples;
    if (coupling->sample_spacing == 0 || coupling->sample_spacing == samples->spacing)
        return FFX_OK;
    const ffx_cloth_run *run = &coupling->cloths->group->run;
    const size_t count = coupling->cloths->triangle_count;
    ffx_sample_layout *layouts = ffx_allocate(run->context, count, sizeof *layouts);
    ffx_status status = layouts ? blank_layouts(samples, run, layouts) : FFX_ERROR_MEMORY;
    if (status == FFX_OK) {
        take_cuts(cloth_set, coupling->sample_spacing, layouts);
        status =
            ffx_buffer_upload(coupling->gpu, &samples->layouts, count * sizeof *layouts, layouts);
    }
    for (size_t k = 0; status == FFX_OK && k < cloth_set->piece_count; k++)
        ffx_cloth_samples_free(&cloth_set->pieces[k].samples);
    ffx_free(layouts);
    samples->spacing = status == FFX_OK ? coupling->sample_spacing : 0;
    return status;
}

float ffx_cloth_set_device_spacing(const ffx_cloth_set *cloth_set)
{
    return cloth_set->boundary.device ? cloth_set->boundary.device->samples.spacing : 0;
}

void ffx_cloth_set_forget_device_cuts(ffx_cloth_set *cloth_set)
{
    if (cloth_set->boundary.device)
        cloth_set->boundary.device->samples.spacing = 0;
}

static ffx_status read_layouts(const ffx_cloth_set *cloth_set, size_t piece,
                               ffx_sample_layout *layouts)
{
    const ffx_gpu_coupling *coupling = cloth_set->boundary.device;
    size_t first = 0;
    for (size_t k = 0; k < piece; k++)
        first += cloth_set->pieces[k].cloth->topology.triangle_count;
    const size_t count = cloth_set->pieces[piece].cloth->topology.triangle_count;
    FFX_TRY(ffx_gpu_enter(coupling->gpu));
    return ffx_gpu_leave(coupling->gpu,
                         ffx_buffer_read(coupling->samples.layouts, first * sizeof *layouts,
                                         count * sizeof *layouts, layouts));
}

ffx_status ffx_cloth_set_fetch_cuts(const ffx_cloth_set *cloth_set, size_t piece,
                                    ffx_cloth_samples *cuts)
{
    const ffx_cloth *cloth = cloth_set->pieces[piece].cloth;
    const ffx_cloth_topology *topology = &cloth->topology;
    FFX_TRY(ffx_cloth_samples_reset(cuts, cloth, ffx_cloth_set_device_spacing(cloth_set)));
    ffx_sample_layout *layouts = NULL;
    FFX_TRY(FFX_RESERVE(cloth_set->context, layouts, topology->triangle_count));
    const ffx_status status = read_layouts(cloth_set, piece, layouts);
    for (size_t corner = 0; corner < 3 * topology->triangle_count; corner++) {
        cuts->shapes[corner / 3] = layouts[corner / 3].shape;
        if (topology->edge_of_side[corner] != FFX_NO_EDGE)
            cuts->edge_parts[topology->edge_of_side[corner]] =
                layouts[corner / 3].parts[corner % 3];
    }
    ffx_free(layouts);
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
    ffx_gpu_coupling *coupling = now->boundary->device;
    ffx_gpu_samples *samples = &coupling->samples;
    const size_t count = samples->on_vertices + (size_t)ffx_exact_sum_total(&report->samples);
    if (ffx_cloth_samples_check(count, samples->spacing) != FFX_OK) {
        samples->spacing = 0; /* As on the CPU, since such cuts need not be finite. */
        return FFX_ERROR_LIMIT;
    }
    now->boundary->sample_count = count;

    const ffx_sph_model *model = &now->sph->model;
    FFX_LAUNCH(coupling->gpu, samples, gather_cover, 2 * (size_t)coupling->near_count,
               coupling->report, coupling->contacts, model->spacing, model->layer_density,
               coupling->tree.nodes, coupling->tree.node_count, coupling->cloths->triangles,
               coupling->cloths->position, samples->layouts, now->sph->on_device->covers);
    return FFX_OK;
}
