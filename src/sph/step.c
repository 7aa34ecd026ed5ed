/* One step of SPH, for any method of finding pressure. */
#include "sph/sph.h"

#include "core/memory.h"
#include "core/substeps.h"
#include "core/vec.h"
#include "sph/nozzles.h"

/* Two particles in one place are at least this dense among others. */
#define CROWDED 1.1f

typedef struct step {
    ffx_sph *sph;
    ffx_context *context;
    ffx_particles *set;
    ffx_boundary *boundary; /* May be NULL. */
    ffx_substeps time;
    float dt;           /* Of the substep. */
    float liquid_speed; /* Of the fastest particle. */
    float solid_speed;  /* Of the fastest collider near the liquid. */
    /* Metres since the last search: bounds for any particle, and for any solid or sample. */
    float liquid_travel, other_travel;
} step;

static void lap(step *now, int stage)
{
    ffx_stages_lap(&now->sph->stages, stage);
}

/* Of the part that could reach the liquid. */
static float boundary_speed(const step *now)
{
    if (!now->boundary)
        return 0;
    const ffx_box wet = ffx_points_bounds(now->context, now->set->position, now->set->count);
    return ffx_boundary_speed(now->boundary, box_expand(wet, now->sph->model.support));
}

static bool has_waiting(const step *now)
{
    return now->sph->intake.released < now->sph->intake.count;
}

/* Two things can close in by the sum of their travels, and the lists allow for one skin. */
static bool lists_are_stale(const step *now)
{
    const ffx_intake *intake = &now->sph->intake;
    if (has_waiting(now) &&
        intake->queue[intake->released].delay < now->time.done + now->time.length)
        return true;
    return !(now->liquid_travel + max_f(now->liquid_travel, now->other_travel) <
             now->sph->model.skin);
}

/* Lets in all that will leave a nozzle while the new lists last, so that a jet costs no searches.
 */
static void admit_emitted(step *now)
{
    ffx_intake *intake = &now->sph->intake;
    if (!has_waiting(now))
        return;
    const double life = 0.5 * now->sph->model.skin / max_f(intake->max_speed, 1e-30f);
    const double until = fmin(now->time.done + now->time.length + life, now->time.total);
    ffx_particles *set = now->set;
    const ffx_waiting *born = intake->queue + intake->released;
    const size_t first = set->count;
    ffx_intake_release(intake, set, until, now->time.done);
    for (size_t i = first; i < set->count; i++, born++) {
        const float delay = (float)(born->delay - now->time.done);
        ffx_sph_nozzles_admit(&now->sph->model, set, i, delay);
        ffx_sph_solids_admit(
            &now->sph->model, &now->sph->solids, set, i,
            v3_add_scaled(v3_load(set->position, i), v3_load(set->velocity, i), delay));
    }
    now->liquid_speed = max_f(now->liquid_speed, intake->max_speed);
}

static ffx_status search(step *now, float speed)
{
    ffx_sph *sph = now->sph;
    ffx_particles *set = now->set;
    const ffx_sph_model *model = &sph->model;
    const bool last = now->time.total - now->time.done < 1.5 * now->time.length;
    ffx_sph_choose_skin(&sph->model, speed * now->dt, last);
    if (has_waiting(now))
        FFX_TRY(ffx_sph_nozzles_prepare(model, set, now->dt));
    admit_emitted(now);
    FFX_TRY(ffx_cells_build(now->context, &sph->cells, set->position, set->count, model->reach));
    ffx_particles_reorder(set, sph->cells.sort.order, set->count);
    ffx_sph_solids_reorder(now->context, &sph->solids, &sph->liquid, sph->cells.sort.order);
    now->liquid_travel = now->other_travel = 0;
    sph->stats.searches++;
    lap(now, FFX_SPH_STAGE_SORT);

    const ffx_neighbour_search among_liquid = {&sph->cells, set->position, set->position,
                                               set->count, model->reach};
    FFX_TRY(ffx_neighbours_find(now->context, &sph->liquid.neighbours, &among_liquid));
    lap(now, FFX_SPH_STAGE_NEIGHBOURS);
    return FFX_OK;
}

static ffx_status find_surroundings(step *now, float speed)
{
    ffx_sph *sph = now->sph;
    const bool stale = lists_are_stale(now);
    if (stale)
        FFX_TRY(search(now, speed));
    FFX_TRY(ffx_sph_solids_measure(now->context, &sph->model, &sph->solids, &sph->liquid));
    sph->stats.contacts = (uint32_t)sph->solids.shore_count;
    if (stale)
        ffx_sph_solids_screen(now->context, &sph->model, &sph->solids, &sph->liquid);
    lap(now, FFX_SPH_STAGE_SOLIDS);
    if (!now->boundary)
        return FFX_OK;

    FFX_TRY(
        ffx_wetting_find(now->context, &sph->model, &sph->wetting, now->boundary, &sph->liquid));
    if (stale)
        ffx_wetting_screen(now->context, &sph->wetting, now->boundary, &sph->liquid);
    lap(now, FFX_SPH_STAGE_SAMPLES);
    return FFX_OK;
}

/* Sets next_velocity from gravity, explicit viscosity, and the pressure as far as it is known. */
static ffx_status predict(step *now)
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
    ffx_colliders_fall(&sph->solids.colliders, model->gravity, now->time.length);
    lap(now, FFX_SPH_STAGE_SOLIDS);
    return FFX_OK;
}

/* Sets next_velocity as if the boundary's push stayed as it is. */
static ffx_status accelerate_liquid(step *now)
{
    ffx_sph *sph = now->sph;
    ffx_sph_model *model = &sph->model;
    model->explicit_viscosity = ffx_sph_explicit_viscosity(model, now->dt);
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

/* Returns the longest move that it makes. */
static float keep_out_of_solids(step *now)
{
    ffx_sph *sph = now->sph;
    const float shift = ffx_sph_solids_confine(now->context, &sph->model, &sph->solids,
                                               &sph->liquid, now->solid_speed * now->dt);
    lap(now, FFX_SPH_STAGE_SOLIDS);
    return shift;
}

/* Adds the longest move that it makes to `moved`. */
static ffx_status keep_sides(step *now, float *moved)
{
    ffx_sph *sph = now->sph;
    const ffx_passage passage = {.boundary = now->boundary,
                                 .count = now->set->count,
                                 .spacing = sph->model.spacing,
                                 .mass = sph->model.mass,
                                 .start = now->set->position,
                                 .position = sph->liquid.next_position,
                                 .velocity = sph->liquid.next_velocity};
    float shift;
    FFX_TRY(ffx_barrier_enforce(now->context, &sph->barrier, &passage, &shift));
    lap(now, FFX_SPH_STAGE_CROSSING);
    /* Where cloth presses a particle into a solid, the solid wins. */
    *moved += shift > 0 ? shift + keep_out_of_solids(now) : 0;
    return FFX_OK;
}

static ffx_status move_liquid(step *now)
{
    ffx_sph *sph = now->sph;
    const ffx_sph_motion motion =
        FFX_DISPATCH(now->context, ffx_sph_drift)(now->context, &sph->model, &sph->liquid, now->dt);
    if (!(motion.speed <= FFX_MAX_MAGNITUDE))
        return ffx_fail(FFX_ERROR_UNSTABLE,
                        "a particle's speed became %g m/s after %g s; lower max_substep",
                        motion.speed, now->time.done);
    lap(now, FFX_SPH_STAGE_MOVE);

    float moved = motion.move + keep_out_of_solids(now);
    if (now->boundary)
        FFX_TRY(keep_sides(now, &moved));

    FFX_DISPATCH(now->context, ffx_sph_commit)(now->context, &sph->liquid);
    ffx_sph_nozzles_advance(now->context, now->set, now->dt);
    now->liquid_speed = motion.speed;
    now->liquid_travel += moved;
    lap(now, FFX_SPH_STAGE_MOVE);
    return FFX_OK;
}

static ffx_status move_with_boundary(step *now)
{
    ffx_sph *sph = now->sph;
    FFX_TRY(ffx_wetting_exchange(now->context, &sph->model, &sph->wetting, now->boundary,
                                 &sph->liquid, now->time.length));
    lap(now, FFX_SPH_STAGE_CONTACT);
    return move_liquid(now);
}

static ffx_status substep(step *now)
{
    ffx_colliders *colliders = &now->sph->solids.colliders;
    FFX_TRY(accelerate_liquid(now));
    if (now->boundary)
        now->boundary->operations->mark(now->boundary);
    now->solid_speed = ffx_colliders_max_speed(colliders, now->sph->model.room);
    ffx_colliders_place(colliders, now->time.done + now->time.length);
    if (!now->boundary)
        return move_liquid(now);

    const ffx_status status = move_with_boundary(now);
    if (status != FFX_OK)
        now->boundary->operations->rewind(now->boundary);
    return status;
}

static double longest_substep(const step *now, float speed, float driving_speed)
{
    ffx_sph *sph = now->sph;
    ffx_sph_pace pace = {.speed = speed};
    if (ffx_sph_is_incompressible(&sph->model)) {
        ffx_dfsph_sound(now->context, &sph->model, &sph->dfsph, &sph->liquid, driving_speed);
        pace.pressure = sph->dfsph.deep_pressure;
    }
    for (size_t index = 0; index < sph->solids.colliders.count; index++)
        pace.mass_ratio = max_f(sph->solids.mass_ratio[index], pace.mass_ratio);
    return fmin(ffx_sph_stable_substep(&sph->model, pace), ffx_sph_tension_substep(&sph->model));
}

static ffx_status run_substeps(step *now)
{
    ffx_sph *sph = now->sph;
    for (; now->time.done < now->time.total; ffx_substeps_complete(&now->time)) {
        const float other_speed = max_f(now->solid_speed, boundary_speed(now));
        const float driving_speed =
            max_f(has_waiting(now) ? sph->intake.max_speed : 0, other_speed);
        const float speed = max_f(now->liquid_speed, driving_speed);
        FFX_TRY(ffx_substeps_next(now->context, &now->time,
                                  longest_substep(now, speed, driving_speed),
                                  sph->config.max_substep));
        /* Pressure divides by it. So short a time changes nothing else. */
        now->dt =
            max_f((float)now->time.length, 1e-9f * sph->model.spacing / sph->model.ripple_speed);
        FFX_TRY(find_surroundings(now, speed));
        FFX_TRY(substep(now));
        now->other_travel += other_speed * now->dt;
    }
    return FFX_OK;
}

static ffx_status admit_and_run(step *now)
{
    ffx_sph *sph = now->sph;
    const size_t room = now->set->count;
    if (now->boundary) {
        FFX_TRY(ffx_touch_prepare(&sph->wetting.touch, now->set, sph->model.gravity));
        FFX_TRY(ffx_boundary_begin(now->context, now->boundary, &sph->solids.colliders,
                                   sph->config.domain));
    }
    FFX_TRY(ffx_sph_liquid_prepare(now->context, &sph->model, &sph->liquid, now->set));
    FFX_TRY(ffx_intake_begin(&sph->intake, now->set, sph->config.domain, &sph->solids.colliders,
                             &sph->stats.removed));
    ffx_status status =
        ffx_sph_solids_begin_step(now->context, &sph->model, &sph->solids, &sph->liquid, room);
    now->liquid_speed = ffx_vectors_max_length(now->context, now->set->velocity, now->set->count);
    now->solid_speed = ffx_colliders_max_speed(&sph->solids.colliders, sph->model.room);
    if (status == FFX_OK)
        status = run_substeps(now);
    ffx_intake_end(&sph->intake, now->set, now->time.done);
    return status;
}

ffx_status ffx_sph_advance(ffx_sph *sph, ffx_particles *set, ffx_boundary *boundary, double dt)
{
    sph->model = ffx_sph_model_of(&sph->config, set);
    sph->stats = (ffx_sph_stats){.sound_speed = sph->model.sound_speed, .converged = 1};
    ffx_stages_start(&sph->stages);

    step now = {.sph = sph,
                .context = sph->handle.context,
                .set = set,
                .boundary = boundary,
                .time = {.total = dt},
                .liquid_travel = INFINITY};
    ffx_status status = FFX_OK;
    if (dt > 0) {
        FFX_TRY(ffx_colliders_begin_step(&sph->solids.colliders, dt, set->config.dimensions));
        status = admit_and_run(&now);
    }

    ffx_colliders_end_step(&sph->solids.colliders, now.time.done);
    sph->stats.substeps = now.time.count;
    sph->stats.advanced = now.time.done;
    return status;
}

void ffx_sph_free_scratch(ffx_sph *sph)
{
    ffx_sph_liquid_free(&sph->liquid);
    ffx_dfsph_free(&sph->dfsph);
    ffx_sph_tension_free(&sph->tension);
    ffx_sph_viscosity_free(&sph->viscosity);
    ffx_intake_free(&sph->intake);
    ffx_cells_free(&sph->cells);
    ffx_wetting_free(&sph->wetting);
    ffx_barrier_free(&sph->barrier);
}
