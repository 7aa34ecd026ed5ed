/* One step of SPH: its substeps, and when neighbours are searched and emitted liquid enters. */
#include "sph/step.h"

#include "core/memory.h"
#include "particles/recover.h"
#include "sph/nozzles.h"

#include <string.h>

static bool has_waiting(const ffx_sph_job *now)
{
    return now->sph->intake.released < now->sph->intake.count;
}

/* Two things can close in by the sum of their travels, and the lists allow for one skin. */
static bool lists_are_stale(const ffx_sph_job *now)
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
static void admit_emitted(ffx_sph_job *now)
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

static ffx_status search(ffx_sph_job *now, float speed)
{
    ffx_sph *sph = now->sph;
    const bool last = now->time.total - now->time.done < 1.5 * now->time.length;
    ffx_sph_choose_skin(&sph->model, speed * now->dt, last);
    if (has_waiting(now))
        FFX_TRY(ffx_sph_nozzles_prepare(&sph->model, now->set, now->dt));
    admit_emitted(now);
    now->liquid_travel = now->other_travel = 0;
    sph->stats.searches++;
    return now->passes->search(now);
}

static double longest_substep(const ffx_sph_job *now, float speed, float driving_speed)
{
    ffx_sph *sph = now->sph;
    ffx_sph_pace pace = {.speed = speed};
    if (ffx_sph_is_incompressible(&sph->model)) {
        ffx_dfsph_sound(&sph->model, &sph->dfsph, now->passes->moments(now), driving_speed);
        pace.pressure = sph->dfsph.deep_pressure;
    }
    const ffx_colliders *colliders = &sph->solids.colliders;
    for (size_t k = 0; k < colliders->moving_count; k++)
        pace.mass_ratio = max_f(sph->solids.mass_ratio[colliders->moving[k]], pace.mass_ratio);
    return fmin(ffx_sph_stable_substep(&sph->model, pace), ffx_sph_tension_substep(&sph->model));
}

static ffx_substep_limit collider_limit(ffx_sph_job *now)
{
    const ffx_sph *sph = now->sph;
    const ffx_sph_model *model = &sph->model;
    if (sph->solids.colliders.moving_count == 0)
        return (ffx_substep_limit){INFINITY, 0};
    now->wet = ffx_intake_include(&sph->intake, now->passes->bounds(now));
    const float speed = max_f(now->liquid_speed, has_waiting(now) ? sph->intake.max_speed : 0);
    const double seconds = fmin(ffx_sph_stable_substep(model, (ffx_sph_pace){.speed = speed}),
                                now->time.total - now->time.done);
    const float travel = model->config.max_cfl * model->spacing;
    /* A collider throws liquid at up to twice its own speed. */
    const ffx_liquid_extent liquid = {now->wet, model->room, speed, model->support + 2 * travel};
    return ffx_colliders_limit_substep(&sph->solids.colliders, liquid, seconds, travel);
}

static ffx_status run_substeps(ffx_sph_job *now)
{
    ffx_sph *sph = now->sph;
    for (; now->time.done < now->time.total; ffx_substeps_complete(&now->time)) {
        const ffx_substep_limit limit = collider_limit(now);
        const float other_speed =
            max_f(limit.speed, now->boundary ? now->passes->boundary_speed(now) : 0);
        const float driving_speed =
            max_f(has_waiting(now) ? sph->intake.max_speed : 0, other_speed);
        const float speed = max_f(now->liquid_speed, driving_speed);
        FFX_TRY(ffx_substeps_next(now->context, &now->time,
                                  fmin(longest_substep(now, speed, driving_speed), limit.seconds),
                                  sph->config.max_substep));
        /* Pressure divides by it. So short a time changes nothing else. */
        now->dt =
            max_f((float)now->time.length, 1e-9f * sph->model.spacing / sph->model.ripple_speed);
        sph->model.explicit_viscosity = ffx_sph_explicit_viscosity(&sph->model, now->dt);
        const bool stale = lists_are_stale(now);
        if (stale)
            FFX_TRY(search(now, speed));
        FFX_TRY(now->passes->substep(now, stale));
        now->other_travel += other_speed * now->dt;
    }
    return FFX_OK;
}

ffx_status ffx_sph_run(ffx_sph_job *now)
{
    ffx_sph *sph = now->sph;
    ffx_sph_solids *solids = &sph->solids;
    now->most_particles = now->set->count;
    FFX_TRY(FFX_RESERVE(now->context, solids->mass_ratio, solids->colliders.count));
    memset(solids->mass_ratio, 0, solids->colliders.count * sizeof *solids->mass_ratio);
    FFX_TRY(ffx_sph_liquid_attach(&sph->model, &sph->liquid, now->set));
    FFX_TRY(now->passes->prepare(now));
    FFX_TRY(ffx_intake_begin(&sph->intake, now->set, sph->config.domain, &solids->colliders,
                             &sph->stats.removed));
    ffx_status status = now->passes->begin(now);
    if (status == FFX_OK)
        status = run_substeps(now);
    ffx_intake_end(&sph->intake, now->set, now->time.done);
    return status;
}

ffx_status ffx_sph_moved(ffx_sph_job *now, ffx_sph_motion motion)
{
    if (!(motion.speed <= FFX_MAX_MAGNITUDE))
        return ffx_fail(FFX_ERROR_UNSTABLE,
                        "a particle's speed became %g m/s after %g s; lower max_substep",
                        motion.speed, now->time.done);
    now->liquid_speed = motion.speed;
    now->liquid_travel += motion.move;
    return FFX_OK;
}

ffx_status ffx_sph_advance(ffx_sph *sph, ffx_particles *set, ffx_boundary *boundary, double dt)
{
    sph->model = ffx_sph_model_of(&sph->config, set);
    sph->stats = (ffx_sph_stats){.sound_speed = sph->model.sound_speed, .converged = 1};
    ffx_stages_start(&sph->stages);

    ffx_sph_job now = {.sph = sph,
                       .context = sph->handle.context,
                       .set = set,
                       .boundary = boundary,
                       .time = {.total = dt, .elements = set->count},
                       .liquid_travel = INFINITY};
    ffx_status status = FFX_OK;
    if (dt > 0) {
        FFX_TRY(ffx_colliders_begin_step(&sph->solids.colliders, dt, set->config.dimensions));
        status = now.context->gpu ? ffx_sph_run_on_device(&now) : ffx_sph_run_on_cpu(&now);
    }

    ffx_colliders_end_step(&sph->solids.colliders, now.time.done);
    sph->stats.substeps = now.time.count;
    sph->stats.advanced = now.time.done;
    return ffx_particles_recover(set, status);
}

void ffx_sph_free_scratch(ffx_sph *sph)
{
    ffx_gpu_sph_free(sph->on_device);
    ffx_sph_liquid_free(&sph->liquid);
    ffx_dfsph_free(&sph->dfsph);
    ffx_sph_tension_free(&sph->tension);
    ffx_sph_viscosity_free(&sph->viscosity);
    ffx_intake_free(&sph->intake);
    ffx_cells_free(&sph->cells);
    ffx_wetting_free(&sph->wetting);
    ffx_particle_ccd_free(&sph->ccd);
}
