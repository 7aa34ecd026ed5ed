#include "coupling/coupling_device.h"

/* The host does not ask how many suspects there are, so these threads share whatever comes. */
enum {
    MOST_THREADS = 1 << 15
};

void ffx_gpu_particle_ccd_enforce(const ffx_sph_job *now)
{
    const ffx_gpu_coupling *coupling = now->boundary->device;
    const ffx_gpu_cloths *cloths = coupling->cloths;
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_tree *tree = &coupling->tree;
    const uint32_t count = solver->liquid.count;
    ffx_gpu *gpu = coupling->gpu;
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_CROSSING);
    ffx_gpu_tree_refit(gpu, tree, cloths->marked_position, cloths->position);
    FFX_LAUNCH(gpu, particle_ccd, list_suspects, count, count, coupling->units.spacing,
               solver->places, solver->next_position, tree->nodes, tree->node_count,
               cloths->triangles, cloths->marked_position, cloths->position, coupling->listed,
               coupling->report);
    for (int32_t rehearsal = 1; rehearsal >= 0; rehearsal--)
        FFX_LAUNCH(gpu, particle_ccd, put_back, min_z(count, MOST_THREADS), rehearsal,
                   coupling->listed, coupling->units, now->sph->config.domain, solver->places,
                   solver->next_position, solver->next_velocity, tree->nodes, tree->node_count,
                   cloths->triangles, cloths->marked_position, cloths->position, cloths->velocity,
                   coupling->sums, coupling->report);
    FFX_LAUNCH(gpu, particle_ccd, take_impacts, cloths->vertex_count, cloths->vertex_count,
               coupling->units, coupling->sums, cloths->position, cloths->velocity,
               cloths->reaction, coupling->report);
}
