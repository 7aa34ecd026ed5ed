/* One step of SPH. All but `accelerate_liquid` is the same for any method of finding pressure. */
#include "sph/sph.h"

#include "core/memory.h"
#include "core/substeps.h"
#include "core/vec.h"

#include <string.h>

#define SEARCH_COST 1.0f /* In substeps. */

enum {
    MAX_SORTS = 3 /* Pushing particles far out of a solid spoils the order just made. */
};

typedef struct step {
    ffx_sph *sph;
    ffx_context *context;
    ffx_particles *set;
    ffx_boundary *boundary; /* May be NULL. */
    ffx_substeps time;
    float liquid_speed; /* Of the fastest particle. */
    float solid_speed;  /* Of the fastest collider near the liquid. */
    /* Metres since the last search: bounds for any particle, and for any solid or sample. */
    float liquid_travel, other_travel;
} step;

static void lap(step *now, int stage)
{
    ffx_stages_lap(&now->sph->stages, stage);
}

static ffx_status prepare_liquid(ffx_context *context, ffx_sph_liquid *liquid, ffx_particles *set)
{
    const size_t room = set->count + FFX_GROUP;
    liquid->set = set;
    FFX_TRY(FFX_RESERVE(context, liquid->solid_cover, room));
    FFX_TRY(FFX_RESERVE(context, liquid->boundary_cover, room));
    FFX_TRY(FFX_RESERVE(context, liquid->points, 4 * room));
    FFX_TRY(FFX_RESERVE(context, liquid->states, 8 * room));
    for (int axis = 0; axis < 3; axis++) {
        FFX_TRY(FFX_RESERVE(context, liquid->next_position[axis], room));
        FFX_TRY(FFX_RESERVE(context, liquid->next_velocity[axis], room));
    }
    FFX_TRY(ffx_particles_ensure_attribute(set, "density", 1, &liquid->density));
    FFX_TRY(ffx_particles_ensure_attribute(set, "pressure", 1, &liquid->pressure));
    FFX_TRY(ffx_particles_ensure_attribute(set, "ffx.sph.compression", 1, &liquid->compression));
    return ffx_particles_ensure_attribute(set, "ffx.sph.unloaded", 1, &liquid->unloaded);
}

static float boundary_speed(const ffx_boundary *boundary)
{
    float squared = 0;
    for (size_t a = 0; boundary && a < boundary->vertex_count; a++)
        squared = max_f(squared, v3_dot(boundary->velocity[a], boundary->velocity[a]));
    return sqrtf(squared);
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
    return !(now->liquid_travel + max_f(now->liquid_travel, now->other_travel) <=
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
    ffx_intake_release(intake, now->set, until, now->time.done);
    now->liquid_speed = max_f(now->liquid_speed, intake->max_speed);
}

static ffx_status sort_and_meet_solids(step *now)
{
    ffx_sph *sph = now->sph;
    ffx_particles *set = now->set;
    const ffx_sph_model *model = &sph->model;
    FFX_TRY(ffx_cells_build(now->context, &sph->cells, set->position, set->count,
                            model->support + model->skin));
    ffx_particles_reorder(set, sph->cells.sort.order, set->count);
    lap(now, FFX_SPH_STAGE_SORT);

    FFX_TRY(ffx_sph_solids_find(now->context, model, &sph->solids, &sph->liquid));
    now->liquid_travel = ffx_sph_solids_resolve(now->context, model, &sph->solids, &sph->liquid,
                                                set->position, set->velocity);
    lap(now, FFX_SPH_STAGE_SOLIDS);
    return FFX_OK;
}

static ffx_status search(step *now, float speed)
{
    ffx_sph *sph = now->sph;
    ffx_particles *set = now->set;
    const ffx_sph_model *model = &sph->model;
    ffx_sph_choose_skin(&sph->model, speed * now->time.length, SEARCH_COST);
    admit_emitted(now);
    int sorts = 0;
    do
        FFX_TRY(sort_and_meet_solids(now));
    while (now->liquid_travel > 0.5f * model->skin && ++sorts < MAX_SORTS);
    now->other_travel = 0;
    sph->stats.searches++;

    const ffx_neighbour_search among_liquid = {&sph->cells, set->position, set->position,
                                               set->count, model->support + model->skin};
    FFX_TRY(ffx_neighbours_find(now->context, &sph->liquid.neighbours, &among_liquid));
    memset(sph->liquid.boundary_cover, 0, set->count * sizeof(float));
    lap(now, FFX_SPH_STAGE_NEIGHBOURS);

    if (now->boundary) {
        sph->barrier.slack = 0;
        FFX_TRY(ffx_wetting_find(now->context, model, &sph->wetting, now->boundary, &sph->liquid,
                                 &sph->cells));
        lap(now, FFX_SPH_STAGE_SAMPLES);
    }
    return FFX_OK;
}

/* Sets next_velocity from everything but the boundary's push. */
static void accelerate_liquid(step *now, float dt)
{
    ffx_sph *sph = now->sph;
    FFX_DISPATCH(now->context, ffx_sph_pack)(now->context, &sph->liquid);
    FFX_DISPATCH(now->context, ffx_muller_find_pressure)
    (now->context, &sph->model, &sph->liquid, dt);
    lap(now, FFX_SPH_STAGE_PRESSURE);
    FFX_DISPATCH(now->context, ffx_muller_accelerate)(now->context, &sph->model, &sph->liquid, dt);
    lap(now, FFX_SPH_STAGE_FORCES);
    ffx_sph_solids_push(now->context, &sph->model, &sph->solids, &sph->liquid, dt);
    lap(now, FFX_SPH_STAGE_SOLIDS);
}

/* Returns the longest move that it makes. */
static float keep_out_of_solids(step *now)
{
    ffx_sph *sph = now->sph;
    const float shift =
        ffx_sph_solids_resolve(now->context, &sph->model, &sph->solids, &sph->liquid,
                               sph->liquid.next_position, sph->liquid.next_velocity);
    lap(now, FFX_SPH_STAGE_SOLIDS);
    return shift;
}

/* Adds the longest move that it makes to `moved`. */
static ffx_status keep_sides(step *now, float *moved)
{
    ffx_sph *sph = now->sph;
    const ffx_passage passage = {.boundary = now->boundary,
                                 .set = now->set,
                                 .cells = &sph->cells,
                                 .strayed = now->liquid_travel,
                                 .moved = *moved,
                                 .position = sph->liquid.next_position,
                                 .velocity = sph->liquid.next_velocity};
    float shift;
    FFX_TRY(ffx_barrier_enforce(now->context, &sph->barrier, &passage, &shift));
    lap(now, FFX_SPH_STAGE_CROSSING);
    /* Where cloth presses a particle into a solid, the solid wins. */
    *moved += shift > 0 ? shift + keep_out_of_solids(now) : 0;
    return FFX_OK;
}

static ffx_status move_liquid(step *now, float dt)
{
    ffx_sph *sph = now->sph;
    const float speed =
        FFX_DISPATCH(now->context, ffx_sph_drift)(now->context, &sph->model, &sph->liquid, dt);
    if (!(speed <= FFX_MAX_MAGNITUDE))
        return ffx_fail(FFX_ERROR_UNSTABLE,
                        "a particle's speed became %g m/s after %g s; lower max_substep", speed,
                        now->time.done);
    lap(now, FFX_SPH_STAGE_MOVE);

    ffx_colliders_place(&sph->solids.colliders, now->time.done + now->time.length);
    float moved = speed * dt + keep_out_of_solids(now);
    if (now->boundary)
        FFX_TRY(keep_sides(now, &moved));

    FFX_DISPATCH(now->context, ffx_sph_commit)(now->context, &sph->liquid);
    now->liquid_speed = speed;
    now->liquid_travel += moved;
    lap(now, FFX_SPH_STAGE_MOVE);
    return FFX_OK;
}

static ffx_status coupled_substep(step *now)
{
    ffx_sph *sph = now->sph;
    ffx_wetting_measure(now->context, &sph->model, &sph->wetting, now->boundary, &sph->liquid);
    lap(now, FFX_SPH_STAGE_CONTACT);
    accelerate_liquid(now, now->time.length);
    FFX_TRY(ffx_wetting_advance(now->context, &sph->model, &sph->wetting, now->boundary,
                                &sph->liquid, now->time.length));
    lap(now, FFX_SPH_STAGE_CONTACT);
    return move_liquid(now, now->time.length);
}

static ffx_status substep(step *now)
{
    if (!now->boundary) {
        accelerate_liquid(now, now->time.length);
        return move_liquid(now, now->time.length);
    }
    now->boundary->operations->mark(now->boundary);
    const ffx_status status = coupled_substep(now);
    if (status != FFX_OK)
        now->boundary->operations->rewind(now->boundary);
    return status;
}

static ffx_status run_substeps(step *now)
{
    ffx_sph *sph = now->sph;
    for (; now->time.done < now->time.total; ffx_substeps_complete(&now->time)) {
        const float other_speed = max_f(now->solid_speed, boundary_speed(now->boundary));
        const float jet_speed = has_waiting(now) ? sph->intake.max_speed : 0;
        const float speed = max_f(max_f(now->liquid_speed, jet_speed), other_speed);
        FFX_TRY(ffx_substeps_next(now->context, &now->time,
                                  ffx_sph_stable_substep(&sph->model, speed),
                                  sph->config.max_substep));
        if (lists_are_stale(now))
            FFX_TRY(search(now, speed));
        FFX_TRY(substep(now));
        now->other_travel += other_speed * now->time.length;
    }
    return FFX_OK;
}

static ffx_status admit_and_run(step *now)
{
    ffx_sph *sph = now->sph;
    FFX_TRY(prepare_liquid(now->context, &sph->liquid, now->set));
    FFX_TRY(ffx_intake_begin(&sph->intake, now->set, sph->config.domain, &sph->solids.colliders,
                             &sph->stats.removed));
    now->liquid_speed = ffx_vectors_max_length(now->context, now->set->velocity, now->set->count);
    now->solid_speed = ffx_colliders_max_speed(&sph->solids.colliders, sph->config.domain);
    const ffx_status status = run_substeps(now);
    ffx_intake_end(&sph->intake, now->set, now->time.done);
    return status;
}

ffx_status ffx_sph_advance(ffx_sph *sph, ffx_particles *set, ffx_boundary *boundary, double dt)
{
    sph->model = ffx_sph_model_of(&sph->config, set);
    sph->stats = (ffx_sph_stats){.sound_speed = sph->model.sound_speed};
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
    ffx_sph_solids_flush(&sph->solids);
    ffx_colliders_end_step(&sph->solids.colliders, now.time.done);
    sph->stats.substeps = now.time.count;
    sph->stats.advanced = now.time.done;
    return status;
}

void ffx_sph_free_scratch(ffx_sph *sph)
{
    ffx_sph_liquid *liquid = &sph->liquid;
    ffx_neighbours_free(&liquid->neighbours);
    ffx_free(liquid->solid_cover);
    ffx_free(liquid->boundary_cover);
    ffx_free(liquid->points);
    ffx_free(liquid->states);
    for (int axis = 0; axis < 3; axis++) {
        ffx_free(liquid->next_position[axis]);
        ffx_free(liquid->next_velocity[axis]);
    }
    ffx_intake_free(&sph->intake);
    ffx_cells_free(&sph->cells);
    ffx_wetting_free(&sph->wetting);
    ffx_barrier_free(&sph->barrier);
}
