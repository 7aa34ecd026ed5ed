/* A substep on the CPU, for any method of finding pressure. */
#include "sph/nozzles.h"
#include "sph/step.h"
#include "sph/twin_math.h"

static void lap(ffx_sph_job *now, int stage)
{
    ffx_stages_lap(&now->sph->stages, stage);
}

static ffx_status prepare(ffx_sph_job *now)
{
    ffx_sph *sph = now->sph;
    if (now->boundary) {
        FFX_TRY(ffx_penalty_prepare(&sph->wetting.penalty, now->set, sph->model.gravity));
        ffx_boundary_begin(now->context, now->boundary, &sph->solids.colliders, sph->config.domain);
    }
    return ffx_sph_liquid_reserve(now->context, &sph->liquid);
}

static ffx_status begin(ffx_sph_job *now)
{
    ffx_sph *sph = now->sph;
    FFX_TRY(ffx_sph_solids_begin_step(now->context, &sph->model, &sph->solids, &sph->liquid,
                                      now->most_particles));
    now->liquid_speed = ffx_vectors_max_length(now->context, now->set->velocity, now->set->count);
    return FFX_OK;
}

static ffx_dfsph_moments moments(const ffx_sph_job *now)
{
    return FFX_DISPATCH(now->context, ffx_dfsph_average)(now->context, &now->sph->liquid);
}

static ffx_box bounds(const ffx_sph_job *now)
{
    return ffx_points_bounds(now->context, now->set->position, now->set->count);
}

static float boundary_speed(const ffx_sph_job *now)
{
    return ffx_boundary_speed(now->boundary, box_expand(bounds(now), now->sph->model.support));
}

static ffx_status search(ffx_sph_job *now)
{
    ffx_sph *sph = now->sph;
    ffx_particles *set = now->set;
    const float reach = sph->model.reach;
    FFX_TRY(ffx_cells_build(now->context, &sph->cells, set->position, set->count, reach));
    ffx_particles_reorder(set, sph->cells.sort.order, set->count);
    ffx_sph_solids_reorder(now->context, &sph->solids, &sph->liquid, sph->cells.sort.order);
    lap(now, FFX_SPH_STAGE_SORT);

    const ffx_neighbour_search among_liquid = {&sph->cells, set->position, set->position,
                                               set->count, reach};
    FFX_TRY(ffx_neighbours_find(now->context, &sph->liquid.neighbours, &among_liquid));
    lap(now, FFX_SPH_STAGE_NEIGHBOURS);
    return FFX_OK;
}

static ffx_status find_surroundings(ffx_sph_job *now, bool searched)
{
    ffx_sph *sph = now->sph;
    FFX_TRY(ffx_sph_solids_measure(now->context, &sph->model, &sph->solids, &sph->liquid));
    sph->stats.contacts = (uint32_t)sph->solids.shore_count;
    if (searched)
        ffx_sph_solids_screen(now->context, &sph->model, &sph->solids, &sph->liquid);
    lap(now, FFX_SPH_STAGE_SOLIDS);
    if (!now->boundary)
        return FFX_OK;

    FFX_TRY(
        ffx_wetting_find(now->context, &sph->model, &sph->wetting, now->boundary, &sph->liquid));
    if (searched)
        ffx_wetting_screen(now->context, &sph->wetting, now->boundary, &sph->liquid);
    lap(now, FFX_SPH_STAGE_SAMPLES);
    return FFX_OK;
}

/* Sets next_velocity from gravity, explicit viscosity, and the pressure as far as it is known. */
static ffx_status predict(ffx_sph_job *now)
{
    ffx_sph *sph = now->sph;
    ffx_context *context = now->context;
    const ffx_sph_model *model = &sph->model;
    ffx_sph_liquid *liquid = &sph->liquid;
    float unloaded;
    FFX_DISPATCH(context, ffx_sph_pack)(context, model, liquid);
    if (ffx_sph_is_incompressible(model)) {
        FFX_TRY(ffx_dfsph_predict(context, model, &sph->dfsph, liquid, now->dt, &unloaded));
    } else {
        unloaded = FFX_DISPATCH(context, ffx_sph_find_pressure)(context, model, liquid, now->dt);
        lap(now, FFX_SPH_STAGE_PRESSURE);
        FFX_DISPATCH(context, ffx_sph_accelerate)(context, model, liquid, now->dt);
    }
    if (unloaded > CROWDED)
        ffx_sph_part_twins(context, model, liquid, now->dt);
    lap(now, FFX_SPH_STAGE_FORCES);

    const float *pressures = ffx_sph_is_incompressible(model) ? liquid->places : liquid->motions;
    if (now->boundary)
        ffx_wetting_preload(model, &sph->wetting, liquid, pressures, now->dt);
    ffx_sph_solids_rub(context, model, &sph->solids, liquid, pressures, now->dt);
    ffx_colliders_apply_gravity(&sph->solids.colliders, model->gravity, now->time.length);
    lap(now, FFX_SPH_STAGE_SOLIDS);
    return FFX_OK;
}

/* Sets next_velocity as if the boundary's push stayed as it is. */
static ffx_status accelerate_liquid(ffx_sph_job *now)
{
    ffx_sph *sph = now->sph;
    const ffx_sph_model *model = &sph->model;
    FFX_TRY(predict(now));
    FFX_TRY(ffx_sph_tension_apply(now->context, model, &sph->tension, &sph->liquid, &sph->solids,
                                  now->dt));
    lap(now, FFX_SPH_STAGE_TENSION);
    if (model->explicit_viscosity < model->config.viscosity)
        FFX_TRY(ffx_sph_viscosity_solve(now->context, model, &sph->viscosity, &sph->liquid,
                                        &sph->solids, now->dt, &sph->stats));
    lap(now, FFX_SPH_STAGE_VISCOSITY);
    if (ffx_sph_is_incompressible(model))
        FFX_TRY(ffx_dfsph_correct(now->context, model, &sph->dfsph, &sph->liquid, &sph->solids,
                                  now->dt, &sph->stats));
    lap(now, FFX_SPH_STAGE_PRESSURE);
    return FFX_OK;
}

static float speed_in_sight(const ffx_sph_job *now)
{
    return ffx_sph_solids_speed(&now->sph->model, &now->sph->solids,
                                box_expand(now->wet, now->liquid_travel));
}

static void keep_out_of_solids(ffx_sph_job *now)
{
    ffx_sph *sph = now->sph;
    now->solid_speed = max_f(now->solid_speed, speed_in_sight(now));
    now->liquid_travel += ffx_sph_solids_confine(now->context, &sph->model, &sph->solids,
                                                 &sph->liquid, now->solid_speed * now->dt);
    lap(now, FFX_SPH_STAGE_SOLIDS);
}

static ffx_status keep_sides(ffx_sph_job *now)
{
    ffx_sph *sph = now->sph;
    const ffx_ccd_motion motion = {.boundary = now->boundary,
                                   .count = now->set->count,
                                   .spacing = sph->model.spacing,
                                   .mass = sph->model.mass,
                                   .start = now->set->position,
                                   .position = sph->liquid.next_position,
                                   .velocity = sph->liquid.next_velocity};
    float shift;
    FFX_TRY(ffx_particle_ccd_enforce(now->context, &sph->ccd, &motion, &shift));
    lap(now, FFX_SPH_STAGE_CROSSING);
    /* Where cloth presses a particle into a solid, the solid wins. */
    now->liquid_travel += shift;
    if (shift > 0)
        keep_out_of_solids(now);
    return FFX_OK;
}

static ffx_status move_liquid(ffx_sph_job *now)
{
    ffx_sph *sph = now->sph;
    const ffx_sph_motion motion =
        FFX_DISPATCH(now->context, ffx_sph_drift)(now->context, &sph->model, &sph->liquid, now->dt);
    FFX_TRY(ffx_sph_moved(now, motion));
    lap(now, FFX_SPH_STAGE_MOVE);

    keep_out_of_solids(now);
    if (now->boundary)
        FFX_TRY(keep_sides(now));

    FFX_DISPATCH(now->context, ffx_sph_commit)(now->context, &sph->liquid);
    ffx_sph_nozzles_advance(now->context, now->set, now->dt);
    lap(now, FFX_SPH_STAGE_MOVE);
    return FFX_OK;
}

static ffx_status move_with_boundary(ffx_sph_job *now)
{
    ffx_sph *sph = now->sph;
    FFX_TRY(ffx_wetting_exchange(now->context, &sph->model, &sph->wetting, now->boundary,
                                 &sph->liquid, now->time.length));
    lap(now, FFX_SPH_STAGE_CONTACT);
    return move_liquid(now);
}

static ffx_status substep(ffx_sph_job *now, bool searched)
{
    ffx_colliders *colliders = &now->sph->solids.colliders;
    FFX_TRY(find_surroundings(now, searched));
    FFX_TRY(accelerate_liquid(now));
    if (now->boundary)
        now->boundary->operations->mark(now->boundary);
    now->solid_speed = speed_in_sight(now); /* Of bodies too, before they are placed. */
    ffx_colliders_place(colliders, now->time.done + now->time.length);
    if (!now->boundary)
        return move_liquid(now);

    const ffx_status status = move_with_boundary(now);
    if (status != FFX_OK)
        now->boundary->operations->rewind(now->boundary);
    return status;
}

ffx_status ffx_sph_run_on_cpu(ffx_sph_job *now)
{
    static const ffx_sph_passes passes = {prepare,        begin,  moments, bounds,
                                          boundary_speed, search, substep};
    now->passes = &passes;
    FFX_TRY(ffx_particles_reclaim(now->set));
    return ffx_sph_run(now);
}
