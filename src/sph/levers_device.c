/* Colliders in DFSPH's divergence solve. Within it, bodies answer on the device. */
#include "sph/sph_device.h"

/* Gives the reaction to the scalars of `places`: as a trial to the bodies, or for good to all. */
static void press(const ffx_sph_job *now, uint32_t trial)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_colliders *colliders = now->sph->solids.colliders.mirror;
    FFX_LAUNCH(solver->gpu, levers, press, solver->liquid.count, solver->liquid,
               now->sph->model.mass, trial, solver->dfsph.board, colliders->items, solver->contacts,
               solver->contact_counts, solver->places,
               trial ? solver->solids.trial_loads : colliders->loads);
}

static void try_pressure(const ffx_sph_job *now, uint32_t warm)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_colliders *colliders = now->sph->solids.colliders.mirror;
    press(now, true);
    FFX_LAUNCH_GROUPS(solver->gpu, levers, answer_loads, colliders->count, 6, now->sph->model.mass,
                      warm, solver->dfsph.board, colliders->items, solver->solids.trial_loads,
                      solver->solids.twists);
}

void ffx_gpu_levers_prepare(const ffx_sph_job *now)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_colliders *colliders = &now->sph->solids.colliders;
    if (colliders->count == 0)
        return;
    FFX_LAUNCH(solver->gpu, sph_colliders, lean_on_colliders, solver->liquid.count, now->sph->model,
               solver->liquid, colliders->mirror->items, solver->solids.mass_ratios,
               solver->contacts, solver->contact_counts, solver->places, solver->dfsph.bias,
               solver->dfsph.compliance);
    if (ffx_colliders_have_mass(colliders))
        try_pressure(now, true);
}

void ffx_gpu_levers_move_bodies(const ffx_sph_job *now)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    try_pressure(now, false);
    FFX_LAUNCH(solver->gpu, levers, follow_bodies, solver->liquid.count, solver->liquid,
               solver->dfsph.board, now->sph->solids.colliders.mirror->items, solver->solids.twists,
               solver->contacts, solver->contact_counts, solver->places, solver->dfsph.bias);
}

void ffx_gpu_levers_weigh(const ffx_sph_job *now)
{
    const ffx_gpu_sph *solver = now->sph->on_device;
    FFX_LAUNCH(solver->gpu, levers, weigh_levers, solver->liquid.count, solver->liquid,
               now->sph->config.divergence_tolerance, solver->solids.mass_ratios, solver->contacts,
               solver->contact_counts, solver->dfsph.rate, solver->dfsph.board);
}

ffx_status ffx_gpu_levers_press(const ffx_sph_job *now)
{
    if (now->sph->solids.colliders.count == 0)
        return FFX_OK;
    press(now, false);
    return ffx_gpu_colliders_settle(&now->sph->solids.colliders);
}
