#include "coupling/coupling_device.h"

/* Where the contacts' memory starts in the particles' state. */
static uint64_t memory_start(const ffx_sph_job *now)
{
    return (uint64_t)ffx_gpu_particles_column(now->set, now->boundary->device->memory) *
           now->set->mirror->stride;
}

/* For two contacts a particle, which is the most. */
static ffx_status reserve_contacts(ffx_gpu_coupling *coupling, size_t particles)
{
    const size_t needed = 2 * (size_t)coupling->near_count;
    if (needed * sizeof(ffx_penalty_record) <= coupling->contacts.bytes &&
        needed * sizeof(ffx_vec4) <= coupling->changes.bytes)
        return FFX_OK;
    const size_t room = min_z(needed + needed / 2, 2 * particles);
    FFX_TRY(
        ffx_buffer_reserve(coupling->gpu, &coupling->contacts, room * sizeof(ffx_penalty_record)));
    return ffx_buffer_reserve(coupling->gpu, &coupling->changes, room * sizeof(ffx_vec4));
}

static void screen(const ffx_sph_job *now)
{
    const ffx_gpu_coupling *coupling = now->boundary->device;
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_liquid liquid = solver->liquid;
    const ffx_buffer screens = solver->next_velocity, hidden = coupling->listed;
    FFX_LAUNCH(coupling->gpu, penalty, raise_screens, liquid.count, liquid.count, coupling->firsts,
               coupling->contacts, screens, hidden);
    for (uint32_t turn = 0; turn < 2; turn++)
        FFX_LAUNCH(coupling->gpu, penalty, strike_pairs, liquid.count, liquid, turn,
                   now->set->mirror->state, solver->lists, solver->degrees, hidden, solver->places,
                   screens, coupling->tree.nodes, coupling->tree.node_count,
                   coupling->cloths->triangles, coupling->cloths->position);
}

ffx_status ffx_gpu_penalty_find(ffx_sph_job *now, bool searched)
{
    ffx_gpu_coupling *coupling = now->boundary->device;
    const ffx_gpu_sph *solver = now->sph->on_device;
    const ffx_gpu_tree *tree = &coupling->tree;
    const ffx_buffer state = now->set->mirror->state;
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_SAMPLES);
    FFX_LAUNCH(coupling->gpu, penalty, list_near, solver->liquid.count, solver->liquid.count,
               coupling->units.spacing, solver->places, state, memory_start(now), tree->nodes,
               tree->node_count, coupling->firsts, coupling->listed, coupling->report);
    if (now->boundary->sampled)
        ffx_gpu_samples_review(coupling);
    ffx_coupling_report report;
    FFX_TRY(ffx_buffer_read(coupling->report, 0, sizeof report, &report));
    coupling->near_count = report.near;
    if (report.near == 0)
        return FFX_OK;

    FFX_TRY(reserve_contacts(coupling, now->most_particles));
    FFX_LAUNCH(coupling->gpu, penalty, find_contacts, report.near, report.near, coupling->listed,
               coupling->units, solver->places, state, memory_start(now), tree->nodes,
               tree->node_count, coupling->cloths->triangles, coupling->cloths->position,
               coupling->firsts, coupling->contacts, coupling->sums, coupling->report);
    if (now->boundary->sampled)
        FFX_TRY(ffx_gpu_samples_cover(now, &report));
    if (searched)
        screen(now);
    return FFX_OK;
}

void ffx_gpu_penalty_preload(const ffx_sph_job *now, ffx_buffer records)
{
    const ffx_gpu_coupling *coupling = now->boundary->device;
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_CONTACT);
    FFX_LAUNCH(coupling->gpu, penalty, preload, 2 * (size_t)coupling->near_count, coupling->report,
               coupling->contacts, coupling->units, now->sph->model.sound_speed, now->dt, records,
               now->set->mirror->state, memory_start(now), now->sph->on_device->next_velocity);
}

/* How a substep of the liquid is cut up. */
typedef struct schedule {
    uint32_t contacts, substeps;
    float whole; /* Seconds. */
} schedule;

static ffx_status take_in_flow(const ffx_sph_job *now, schedule *plan)
{
    const ffx_gpu_coupling *coupling = now->boundary->device;
    const ffx_gpu_sph *solver = now->sph->on_device;
    *plan = (schedule){0, 1, max_f((float)now->time.length, 1e-20f)};
    if (coupling->near_count == 0)
        return FFX_OK;
    const uint32_t shifted = ffx_sph_is_incompressible(&now->sph->model);
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_CONTACT);
    FFX_LAUNCH(coupling->gpu, penalty, take_in_flow, solver->liquid.count, solver->liquid.count,
               coupling->firsts, coupling->contacts, coupling->units, plan->whole,
               solver->next_velocity, shifted, solver->motions, coupling->cloths->position,
               coupling->cloths->velocity, coupling->sums, coupling->report);
    ffx_coupling_report report;
    FFX_TRY(ffx_buffer_read(coupling->report, 0, sizeof report, &report));
    plan->contacts = report.contacts;
    const double unit = 1 / ((double)plan->whole * plan->whole);
    const ffx_penalty_rates rates = {
        unit * ffx_peak_value(report.highest_rate),
        unit * sqrt(ffx_exact_sum_total(&report.squared_rates) / fmax(report.contacts, 1))};
    return ffx_penalty_count_substeps(now->boundary, rates, now->time.length, &plan->substeps);
}

/* Sets `forces`. */
static void press(const ffx_sph_job *now, uint32_t count, ffx_contact_substep substep)
{
    const ffx_gpu_coupling *coupling = now->boundary->device;
    const ffx_gpu_cloths *cloths = coupling->cloths;
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_CONTACT);
    FFX_LAUNCH(coupling->gpu, penalty, press, count, count, coupling->contacts, coupling->changes,
               coupling->units, substep, cloths->position, cloths->velocity, coupling->sums);
    FFX_LAUNCH(coupling->gpu, penalty, collect_forces, cloths->vertex_count, cloths->vertex_count,
               coupling->units, coupling->sums, coupling->forces);
}

/* It changes no particle, so it can be done again. */
static ffx_status take_substeps(ffx_sph_job *now, schedule plan)
{
    const ffx_gpu_coupling *coupling = now->boundary->device;
    const float length = plan.whole / (float)plan.substeps;
    const float grip = ffx_wetting_grip(&now->sph->model, now->boundary);
    ffx_gpu_cloths *cloths = coupling->cloths;
    for (uint32_t k = 0; k < plan.substeps; k++) {
        if (plan.contacts > 0)
            press(now, plan.contacts,
                  (ffx_contact_substep){(float)k * length, length, plan.whole, grip});
        const ffx_surroundings around = {now->sph->config.domain, &now->sph->solids.colliders,
                                         cloths->group->time - cloths->marked_time};
        FFX_TRY(ffx_gpu_cloths_advance(cloths, now->time.length / plan.substeps,
                                       plan.contacts > 0 ? &coupling->forces : NULL, &around));
    }
    return FFX_OK;
}

ffx_status ffx_gpu_penalty_exchange(ffx_sph_job *now)
{
    const ffx_gpu_coupling *coupling = now->boundary->device;
    schedule plan;
    FFX_TRY(take_in_flow(now, &plan));
    for (bool redo = true; redo;) {
        FFX_TRY(take_substeps(now, plan));
        FFX_TRY(ffx_gpu_cloths_check(coupling->cloths, &redo));
        if (redo)
            ffx_gpu_cloths_rewind(coupling->cloths);
    }
    now->boundary->counts.substeps += plan.substeps;
    ffx_gpu_sph_stage(now, FFX_SPH_STAGE_CONTACT);
    FFX_LAUNCH(coupling->gpu, penalty, give_back, plan.contacts, plan.contacts, coupling->contacts,
               coupling->changes, now->sph->on_device->next_velocity, now->set->mirror->state,
               memory_start(now));
    return FFX_OK;
}
