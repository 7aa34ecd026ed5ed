/* The schedule of DFSPH's two solves, on either processor. */
#include "sph/pressure/dfsph.h"

#include "sph/step.h"

/* The divergence solve leaves no more than this share of the density tolerance. What it leaves
 * piles up, and the density solve, which has no warm start, would pay more to remove it. */
#define DIVERGENCE_SHARE 0.3f

/* In spacings of depth. A deeper pool would ring at the tolerance that DIVERGENCE_SHARE gives, so
 * there the tolerance shrinks. */
#define RINGING_DEPTH 45.0f

/* The density solve's highest impulse, in square spacings. It adds to the ordering's, and from a
 * sum of about 0.3 on they overshoot. */
#define MAX_SHIFT_IMPULSE 0.05f

/* Without a warm start the divergence solve aims at this share of its tolerance, or a new pool
 * would sag. */
#define COLD_SHARE 0.1f

/* Among colliders, the first iterations aim lower in liquid that is slower than CALM_SPEED ripple
 * speeds, down to CALM_SHARE. Otherwise chambers that narrow channels join would hammer. Later
 * iterations do not, as a sealed pocket may never get there. */
#define CALM_SPEED 0.25f
#define CALM_SHARE 0.3f

enum {
    /* After a single iteration, the warm start would make the finest pattern of pressure grow. */
    MIN_DIVERGENCE_ITERATIONS = 2
};

/* One iteration of either solve. */
static void iterate(ffx_sph_job *job)
{
    const ffx_dfsph_passes *passes = job->passes->dfsph;
    passes->update_impulses(job);
    passes->apply_pressure_gradient(job);
    if (job->sph->dfsph.rules.with_bodies)
        passes->move_bodies(job);
    passes->compute_divergence(job);
    passes->test_convergence(job, false);
}

/* How many iterations to run before looking at the progress. Looking makes the host wait for a
 * device, so it guesses from the last solve. Iterations after the stop change nothing. */
static size_t batch_size(const ffx_sph_job *job)
{
    const ffx_dfsph *dfsph = &job->sph->dfsph;
    if (!job->passes->dfsph->fetch_progress)
        return 1;
    if (dfsph->progress.iterations > 0)
        return dfsph->progress.iterations / 4 + 2;
    return max_z(dfsph->last_iterations[dfsph->rules.of_density], dfsph->rules.min_iterations);
}

/* Iterates from the initial residual, and updates the step's stats. `error` points to the stat that
 * keeps this solve's highest error. */
static ffx_status iterate_until_stopped(ffx_sph_job *job, float tolerance, float *error)
{
    const ffx_dfsph_passes *passes = job->passes->dfsph;
    ffx_dfsph *dfsph = &job->sph->dfsph;
    passes->test_convergence(job, true);
    while (!dfsph->progress.stopped) {
        for (size_t left = batch_size(job); left > 0; left--)
            iterate(job);
        if (passes->fetch_progress)
            FFX_TRY(passes->fetch_progress(job));
    }
    dfsph->last_iterations[dfsph->rules.of_density] = dfsph->progress.iterations;
    job->sph->stats.iterations += dfsph->progress.iterations;
    job->sph->stats.converged &= dfsph->progress.removable <= tolerance;
    *error = max_f(dfsph->progress.error, *error);
    return FFX_OK;
}

static float divergence_tolerance(const ffx_sph_model *model, const ffx_dfsph *dfsph)
{
    const float depth = dfsph->deep_pressure / (model->ripple_speed * model->ripple_speed);
    const float share = DIVERGENCE_SHARE * powf(RINGING_DEPTH / max_f(depth, RINGING_DEPTH), 1.5f);
    return min_f(model->config.divergence_tolerance, share * model->config.density_tolerance);
}

/* The divergence solve: Algorithm 2 of Bender and Koschier 2015. */
static ffx_status correct_divergence_error(ffx_sph_job *job)
{
    const ffx_dfsph_passes *passes = job->passes->dfsph;
    ffx_dfsph *dfsph = &job->sph->dfsph;
    const float tolerance = divergence_tolerance(job->model, dfsph);
    const float aim = dfsph->deep_pressure > 0 ? tolerance : COLD_SHARE * tolerance;
    const float calm =
        clamp_f(dfsph->mean_speed / (CALM_SPEED * job->model->ripple_speed), CALM_SHARE, 1);
    dfsph->progress = (ffx_dfsph_progress){0};
    dfsph->rules = (ffx_dfsph_rules){
        .with_bodies = job->solids->colliders.body_count > 0,
        .min_iterations = MIN_DIVERGENCE_ITERATIONS,
        .max_iterations = (uint32_t)job->model->config.max_iterations,
        .aim = aim,
        .first_aim = job->solids->colliders.count > 0 ? calm * aim : aim,
        .max_impulse = dfsph->max_pressure * job->dt,
    };
    FFX_TRY(passes->begin_divergence(job));
    passes->compute_divergence(job);
    FFX_TRY(iterate_until_stopped(job, tolerance, &job->sph->stats.divergence_error));
    if (ffx_sph_loads_areas(job))
        passes->cancel_unfelt(job);
    return passes->push_colliders(job);
}

/* The density solve: Algorithm 3 of Bender and Koschier 2015. */
static ffx_status correct_density_error(ffx_sph_job *job)
{
    const ffx_sph_model *model = job->model;
    ffx_dfsph *dfsph = &job->sph->dfsph;
    const float max_impulse = MAX_SHIFT_IMPULSE * model->spacing * model->spacing;
    dfsph->progress = (ffx_dfsph_progress){0};
    dfsph->rules = (ffx_dfsph_rules){
        .of_density = true,
        .min_iterations = 1,
        .max_iterations = (uint32_t)model->config.max_iterations,
        .aim = model->config.density_tolerance,
        .first_aim = model->config.density_tolerance,
        .max_impulse = max_impulse,
        .max_warm_scale = max_impulse / max_f(dfsph->deep_pressure, 1e-30f),
    };
    job->passes->dfsph->begin_density(job);
    return iterate_until_stopped(job, dfsph->rules.aim, &job->sph->stats.density_error);
}

ffx_status ffx_dfsph_solve_pressure(ffx_sph_job *job)
{
    if (job->set->count == 0)
        return FFX_OK;
    FFX_TRY(correct_divergence_error(job));
    return correct_density_error(job);
}
