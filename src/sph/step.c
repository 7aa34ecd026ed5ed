/* One step of SPH: the length of its substeps, when neighbours are searched, and when emitted
 * liquid enters. sph/substep.c has the substep itself. */
#include "sph/step.h"

#include "core/memory.h"
#include "exec/device.h"
#include "sph/viscosity/nozzles.h"

#include <string.h>

#define REPORTED_COMPRESSION 0.01

static bool has_pending_emission(const ffx_sph_job *job)
{
    return job->sph->emission.released < job->sph->emission.count;
}

/* Two particles, or a particle and a solid, can close in by the sum of their travels, and the
 * neighbour lists allow for one skin of that. An emitted particle that is due also needs new
 * lists. */
static bool lists_are_stale(const ffx_sph_job *job)
{
    const ffx_emission_queue *emission = &job->sph->emission;
    if (has_pending_emission(job) &&
        emission->queue[emission->released].delay < job->time.done + job->time.length)
        return true;
    return !(job->liquid_travel + max_f(job->liquid_travel, job->other_travel) < job->model->skin);
}

/* Admits every emitted particle that will leave its nozzle while the new lists last, so that a jet
 * costs no extra searches. */
static void admit_emitted(ffx_sph_job *job)
{
    ffx_emission_queue *emission = &job->sph->emission;
    if (!has_pending_emission(job))
        return;
    const double life = 0.5 * job->model->skin / max_f(emission->max_speed, 1e-30f);
    const double until = fmin(job->time.done + job->time.length + life, job->time.total);
    ffx_particles *set = job->set;
    const ffx_waiting *emitted = emission->queue + emission->released;
    const size_t first = set->count;
    ffx_emission_queue_release(emission, set, until, job->time.done);
    for (size_t i = first; i < set->count; i++, emitted++) {
        const float delay = (float)(emitted->delay - job->time.done);
        ffx_sph_nozzles_admit(job->model, set, i, delay);
        ffx_sph_solids_admit(
            job, i, v3_add_scaled(v3_load(set->position, i), v3_load(set->velocity, i), delay));
    }
    job->liquid_speed = max_f(job->liquid_speed, emission->max_speed);
}

static ffx_status rebuild_neighbour_lists(ffx_sph_job *job, float speed)
{
    ffx_sph *sph = job->sph;
    const bool last = job->time.total - job->time.done < 1.5 * job->time.length;
    ffx_sph_choose_skin(&sph->model, speed * job->dt, last);
    if (has_pending_emission(job))
        FFX_TRY(ffx_sph_nozzles_prepare(&sph->model, job->set, job->dt));
    admit_emitted(job);
    job->liquid_travel = job->other_travel = 0;
    sph->stats.searches++;
    return job->passes->find_neighbours(job);
}

/* The longest stable substep. For DFSPH it first estimates the pressure, which bounds that. */
static double longest_substep(const ffx_sph_job *job, float speed, float driving_speed)
{
    ffx_sph *sph = job->sph;
    ffx_sph_scales scales = {.speed = speed};
    if (ffx_sph_is_incompressible(&sph->model)) {
        ffx_dfsph_begin_substep(job, driving_speed);
        scales.pressure = sph->dfsph.deep_pressure;
    }
    const ffx_colliders *colliders = &sph->solids.colliders;
    for (size_t k = 0; k < colliders->moving_count; k++)
        scales.mass_ratio = max_f(sph->solids.mass_ratio[colliders->moving[k]], scales.mass_ratio);
    return fmin(ffx_sph_stable_substep(&sph->model, scales), ffx_sph_tension_substep(&sph->model));
}

/* The limit on the substep from the colliders that could reach the liquid. */
static ffx_substep_limit collider_limit(const ffx_sph_job *job)
{
    const ffx_sph *sph = job->sph;
    const ffx_sph_model *model = &sph->model;
    if (sph->solids.colliders.moving_count == 0)
        return (ffx_substep_limit){INFINITY, 0};
    const float speed =
        max_f(job->liquid_speed, has_pending_emission(job) ? sph->emission.max_speed : 0);
    const double seconds = fmin(ffx_sph_stable_substep(model, (ffx_sph_scales){.speed = speed}),
                                job->time.total - job->time.done);
    const float travel = model->config.max_cfl * model->spacing;
    /* A collider throws liquid at up to twice its own speed. */
    const ffx_liquid_extent liquid = {job->wet, model->interior, speed,
                                      model->support + 2 * travel};
    return ffx_colliders_limit_substep(&sph->solids.colliders, liquid, seconds, travel);
}

/* In m/s: the highest speed of anything, and of the colliders and the boundary alone. */
typedef struct top_speeds {
    float any, other;
} top_speeds;

/* Sets the next substep's length, and whether its viscosity is explicit. */
static ffx_status choose_substep(ffx_sph_job *job, top_speeds *speeds)
{
    ffx_sph_model *model = job->model;
    if (job->solids->colliders.count > 0)
        job->wet = ffx_emission_queue_include(&job->sph->emission, job->passes->bounds(job));
    const ffx_substep_limit limit = collider_limit(job);
    speeds->other = max_f(limit.speed, job->boundary ? job->boundary_passes->speed(job) : 0);
    const float driving_speed =
        max_f(has_pending_emission(job) ? job->sph->emission.max_speed : 0, speeds->other);
    speeds->any = max_f(job->liquid_speed, driving_speed);
    FFX_TRY(ffx_substeps_next(job->context, &job->time,
                              fmin(longest_substep(job, speeds->any, driving_speed), limit.seconds),
                              job->sph->config.max_substep));
    /* The solves divide by dt, so it has a floor, which is too short to affect the motion. */
    job->dt = max_f((float)job->time.length, 1e-9f * model->spacing / model->ripple_speed);
    model->explicit_viscosity = ffx_sph_explicit_viscosity(model, job->dt);
    return FFX_OK;
}

/* In m^3. Liquid with a free surface stays below REPORTED_COMPRESSION. */
static double excess_volume(const ffx_sph_job *job)
{
    const double compression = 1 - job->passes->means(job).volume;
    const double volume = (double)job->set->count * job->model->mass / job->model->rest_density;
    return compression > REPORTED_COMPRESSION ? volume * compression : 0;
}

static ffx_status run_substeps(ffx_sph_job *job)
{
    for (; job->time.done < job->time.total; ffx_substeps_complete(&job->time)) {
        top_speeds speeds;
        FFX_TRY(choose_substep(job, &speeds));
        job->searched = lists_are_stale(job);
        if (job->searched)
            FFX_TRY(rebuild_neighbour_lists(job, speeds.any));
        FFX_TRY(ffx_sph_substep(job));
        job->other_travel += speeds.other * job->dt;
    }
    job->sph->stats.excess_volume = excess_volume(job);
    return FFX_OK;
}

/* On failure the set is unchanged. */
static ffx_status take_in_new_liquid(const ffx_sph_job *job)
{
    ffx_sph *sph = job->sph;
    FFX_TRY(ffx_sph_pack_new_liquid(job));
    const ffx_status status = ffx_emission_queue_begin(
        &sph->emission, job->set, sph->config.domain, &job->solids->colliders, &sph->stats.removed);
    if (status != FFX_OK)
        ffx_sph_undo_packing(job);
    return status;
}

static ffx_status begin_step(ffx_sph_job *job)
{
    FFX_TRY(job->passes->begin_step(job));
    const ffx_sph_boundary_passes *boundary = job->boundary_passes;
    return job->boundary && boundary->fetch_results ? boundary->fetch_results(job) : FFX_OK;
}

ffx_status ffx_sph_run(ffx_sph_job *job, const ffx_sph_passes *passes)
{
    ffx_sph *sph = job->sph;
    ffx_sph_solids *solids = job->solids;
    job->passes = passes;
    job->most_particles = job->set->count;
    FFX_TRY(FFX_RESERVE(job->context, solids->mass_ratio, solids->colliders.count));
    memset(solids->mass_ratio, 0, solids->colliders.count * sizeof *solids->mass_ratio);
    FFX_TRY(ffx_sph_liquid_attach(job->model, job->liquid, job->set));
    FFX_TRY(passes->prepare(job));
    if (job->boundary)
        FFX_TRY(job->boundary_passes->prepare(job));
    FFX_TRY(take_in_new_liquid(job));
    ffx_status status = begin_step(job);
    if (status == FFX_OK)
        status = run_substeps(job);
    ffx_emission_queue_end(&sph->emission, job->set, job->time.done);
    return status;
}

ffx_status ffx_sph_record_motion(ffx_sph_job *job, float speed, float move)
{
    if (!(speed <= FFX_MAX_MAGNITUDE))
        return ffx_fail(FFX_ERROR_UNSTABLE,
                        "a particle's speed became %g m/s after %g s; lower max_substep", speed,
                        job->time.done);
    job->liquid_speed = speed;
    job->liquid_travel += move;
    return FFX_OK;
}

ffx_status ffx_sph_advance(ffx_sph *sph, ffx_particles *set, ffx_boundary *boundary,
                           const ffx_sph_boundary_passes *boundary_passes, double dt)
{
    sph->model = ffx_sph_model_of(&sph->config, set);
    sph->stats = (ffx_sph_stats){.sound_speed = sph->model.sound_speed, .converged = 1};
    ffx_stages_start(&sph->stages);

    ffx_sph_job job = {.sph = sph,
                       .context = sph->handle.context,
                       .set = set,
                       .model = &sph->model,
                       .liquid = &sph->liquid,
                       .solids = &sph->solids,
                       .boundary = boundary,
                       .boundary_passes = boundary_passes,
                       .time = {.total = dt, .elements = set->count},
                       .liquid_travel = INFINITY};
    ffx_status status = FFX_OK;
    if (dt > 0) {
        FFX_TRY(ffx_colliders_begin_step(&sph->solids.colliders, dt, set->config.dimensions));
        status = ffx_sph_find_seepage(&job);
        if (status == FFX_OK)
            status = FFX_IF_DEVICE(job.context->gpu, ffx_sph_run_on_device(&job),
                                   ffx_sph_run_on_cpu(&job));
    }

    ffx_colliders_end_step(&sph->solids.colliders, job.time.done);
    sph->stats.substeps = job.time.count;
    sph->stats.advanced = job.time.done;
    return ffx_particles_recover(set, status);
}

void ffx_sph_free_scratch(ffx_sph *sph)
{
    FFX_IF_DEVICE(sph->on_device, ffx_gpu_sph_free(sph->on_device), (void)0);
    ffx_sph_liquid_free(&sph->liquid);
    ffx_sph_packing_free(&sph->packing);
    ffx_sph_seepage_free(&sph->seepage);
    ffx_dfsph_free(&sph->dfsph);
    ffx_sph_wetted_free(&sph->wetted);
    ffx_sph_tension_free(&sph->tension);
    ffx_sph_viscosity_free(&sph->viscosity);
    ffx_emission_queue_free(&sph->emission);
    ffx_cells_free(&sph->cells);
    ffx_sph_boundary_free(&sph->boundary);
}
