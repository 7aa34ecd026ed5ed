/* Keeps the cloths' subdivision into samples on a device, and sums their density. */
#include "cloth/samples.h"

#include "core/memory.h"
#include "coupling/coupling_device.h"

/* Gives each edge to the first triangle that has it. `taken` is scratch for each edge. */
static void assign_edges(const ffx_cloth_topology *topology, bool *taken,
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
        assign_edges(&cloth->topology, taken, layouts);
        ffx_free(taken);
        layouts += cloth->topology.triangle_count;
        for (size_t a = 0; a < cloth->vertex_count; a++)
            samples->on_vertices += cloth->mass[a] > 0;
    }
    return FFX_OK;
}

/* Takes over the subdivisions that a restore has left with the pieces. */
static void take_subdivisions(ffx_cloth_set *cloth_set, float spacing, ffx_sample_layout *layouts)
{
    for (size_t k = 0; k < cloth_set->piece_count; k++) {
        const ffx_cloth_topology *topology = &cloth_set->pieces[k].cloth->topology;
        const ffx_cloth_samples *subdivision = &cloth_set->pieces[k].samples;
        for (size_t corner = 0;
             subdivision->spacing == spacing && corner < 3 * topology->triangle_count; corner++) {
            const uint32_t edge = topology->edge_of_side[corner];
            layouts[corner / 3].shape = subdivision->shapes[corner / 3];
            layouts[corner / 3].parts[corner % 3] =
                edge == FFX_NO_EDGE ? 0 : subdivision->edge_parts[edge];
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
        take_subdivisions(cloth_set, coupling->sample_spacing, layouts);
        status =
            ffx_buffer_upload(coupling->gpu, &samples->layouts, count * sizeof *layouts, layouts);
    }
    for (size_t k = 0; status == FFX_OK && k < cloth_set->piece_count; k++)
        ffx_cloth_samples_free(&cloth_set->pieces[k].samples);
    ffx_free(layouts);
    samples->spacing = status == FFX_OK ? coupling->sample_spacing : 0;
    return status;
}

static ffx_status read_layouts(const ffx_cloth_set *cloth_set, size_t piece,
                               ffx_sample_layout *layouts)
{
    const ffx_gpu_coupling *coupling = cloth_set->device;
    size_t first = 0;
    for (size_t k = 0; k < piece; k++)
        first += cloth_set->pieces[k].cloth->topology.triangle_count;
    const size_t count = cloth_set->pieces[piece].cloth->topology.triangle_count;
    FFX_TRY(ffx_gpu_enter(coupling->gpu));
    return ffx_gpu_leave(coupling->gpu,
                         ffx_buffer_read(coupling->samples.layouts, first * sizeof *layouts,
                                         count * sizeof *layouts, layouts));
}

ffx_status ffx_cloth_set_fetch_subdivision(const ffx_cloth_set *cloth_set, size_t piece,
                                           ffx_cloth_samples *subdivision)
{
    const ffx_cloth *cloth = cloth_set->pieces[piece].cloth;
    const ffx_cloth_topology *topology = &cloth->topology;
    FFX_TRY(ffx_cloth_samples_reset(subdivision, cloth, ffx_cloth_set_device_spacing(cloth_set)));
    ffx_sample_layout *layouts = NULL;
    FFX_TRY(FFX_RESERVE(cloth_set->context, layouts, topology->triangle_count));
    const ffx_status status = read_layouts(cloth_set, piece, layouts);
    for (size_t corner = 0; corner < 3 * topology->triangle_count; corner++) {
        subdivision->shapes[corner / 3] = layouts[corner / 3].shape;
        if (topology->edge_of_side[corner] != FFX_NO_EDGE)
            subdivision->edge_parts[topology->edge_of_side[corner]] =
                layouts[corner / 3].parts[corner % 3];
    }
    ffx_free(layouts);
    return status;
}

void ffx_gpu_samples_update(const ffx_gpu_coupling *coupling)
{
    const ffx_gpu_cloths *cloths = coupling->cloths;
    FFX_LAUNCH_KERNEL(coupling->gpu, update_layouts, cloths->triangle_count,
                      .triangle_count = cloths->triangle_count, .triangles = &cloths->triangles,
                      .vertices = &cloths->position, .spacing = coupling->samples.spacing,
                      .layouts = &coupling->samples.layouts, .report = &coupling->report);
}

ffx_status ffx_gpu_samples_add_density(const ffx_sph_job *job, const ffx_coupling_report *report)
{
    ffx_gpu_coupling *coupling = ffx_gpu_coupling_of(job);
    ffx_gpu_samples *samples = &coupling->samples;
    const size_t count = samples->on_vertices + (size_t)ffx_exact_sum_total(&report->samples);
    if (ffx_cloth_samples_check(count, samples->spacing) != FFX_OK) {
        samples->spacing = 0; /* Forget the subdivision, which need not be finite. */
        return FFX_ERROR_LIMIT;
    }
    job->boundary->sample_count = count;

    const ffx_sph_model *model = job->model;
    FFX_LAUNCH_KERNEL(coupling->gpu, gather_density, 2 * (size_t)coupling->near_count,
                      .cloth_surface = ffx_gpu_coupling_surface(coupling),
                      .report = &coupling->report, .contacts = &coupling->contacts,
                      .spacing = model->spacing, .layer_density = model->layer_density,
                      .layouts = &samples->layouts,
                      .solids = &job->sph->on_device->solid_densities);
    return FFX_OK;
}
