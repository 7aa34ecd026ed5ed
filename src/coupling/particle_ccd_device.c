/* CCD between SPH's particles and cloth, on a device. */
#include "coupling/coupling_device.h"

/* The host does not wait to learn the number of candidates, so at most this many threads share
 * them. */
enum {
    MOST_THREADS = 1 << 15
};

ffx_status ffx_gpu_particle_ccd_enforce(ffx_sph_job *job, bool *moved)
{
    const ffx_gpu_coupling *coupling = ffx_gpu_coupling_of(job);
    const ffx_gpu_cloths *cloths = coupling->cloths;
    const ffx_gpu_sph *solver = job->sph->on_device;
    const ffx_gpu_bvh *tree = &coupling->tree;
    const uint32_t count = solver->liquid.count;
    ffx_gpu *gpu = coupling->gpu;
    ffx_gpu_sph_stage(job, FFX_SPH_STAGE_CROSSING);
    ffx_gpu_bvh_refit(gpu, tree, cloths->marked_position, cloths->position);
    FFX_LAUNCH_KERNEL(gpu, list_candidates, count,
                      .cloth_surface = ffx_gpu_coupling_surface(coupling), .count = count,
                      .spacing = coupling->units.spacing, .starts = &solver->positions,
                      .ends = &solver->next_position, .marked = &cloths->marked_position,
                      .candidates = &coupling->listed, .report = &coupling->report);
    for (int32_t weights_only = 1; weights_only >= 0; weights_only--)
        FFX_LAUNCH_KERNEL(gpu, resolve_crossing, min_z(count, MOST_THREADS),
                          .cloth_surface = ffx_gpu_coupling_surface(coupling),
                          .weights_only = weights_only, .candidates = &coupling->listed,
                          .units = coupling->units, .walls = job->model->config.domain,
                          .starts = &solver->positions, .ends = &solver->next_position,
                          .velocities = &solver->next_velocity, .marked = &cloths->marked_position,
                          .vertex_velocities = &cloths->velocity, .sums = &coupling->sums,
                          .report = &coupling->report);
    FFX_LAUNCH_KERNEL(gpu, apply_impacts, cloths->vertex_count,
                      .vertex_count = cloths->vertex_count, .units = coupling->units,
                      .sums = &coupling->sums, .vertices = &cloths->position,
                      .vertex_velocities = &cloths->velocity, .reactions = &cloths->reaction,
                      .report = &coupling->report);
    *moved = true; /* Only the device knows. */
    return FFX_OK;
}
