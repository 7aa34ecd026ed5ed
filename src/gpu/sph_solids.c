/* SPH against walls, on a device. */
#include "gpu/sph.h"

ffx_status ffx_gpu_sph_meet_solids(ffx_sph_job *now, bool searched)
{
    (void)searched;
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_particles *mirror = now->set->mirror;
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_SOLIDS);
    FFX_LAUNCH(solver->gpu, sph, meet_walls, solver->liquid.count, now->sph->model, solver->liquid,
               mirror->state, mirror->ids, solver->places, solver->motions, solver->contacts,
               solver->contact_counts, solver->covers);
    return FFX_OK;
}

ffx_status ffx_gpu_sph_rub(ffx_sph_job *now, ffx_buffer records)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_SOLIDS);
    FFX_LAUNCH(solver->gpu, sph, rub_walls, solver->liquid.count, now->sph->model, solver->liquid,
               now->set->mirror->state, solver->contacts, solver->contact_counts, records,
               solver->next_velocity);
    return FFX_OK;
}
