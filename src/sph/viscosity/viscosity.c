/* The schedule of the implicit viscosity solve, on either processor. */
#include "sph/viscosity/viscosity.h"

#include "sph/step.h"

/* The highest viscosity * dt / spacing^2 that is applied explicitly, in DFSPH and in the
 * compressible methods. The pair forces alone are stable up to 1/6, but sound waves take much of
 * that margin. */
#define DIFFUSION_NUMBER 0.11f
#define COMPRESSIBLE_DIFFUSION_NUMBER 0.04f

float ffx_sph_explicit_viscosity(const ffx_sph_model *model, float dt)
{
    const float viscosity = model->config.viscosity;
    const float most =
        ffx_sph_is_incompressible(model) ? DIFFUSION_NUMBER : COMPRESSIBLE_DIFFUSION_NUMBER;
    return viscosity * dt <= most * model->spacing * model->spacing ? viscosity : 0;
}

/* The iteration at which to look at the progress next, after `done` of them. Looking makes the host
 * wait for a device, so it guesses from the last solve. */
static uint32_t batch_end(const ffx_sph_job *job, uint32_t done)
{
    if (!job->passes->viscosity->fetch_progress)
        return done + 1;
    const uint32_t last = job->sph->viscosity.last_iterations;
    const uint32_t guess = done == 0 ? last + last / 8 + 1 : done + done / 2 + 4;
    return (uint32_t)min_z(guess, (size_t)job->model->config.max_iterations + 1);
}

static ffx_status conjugate_gradients(ffx_sph_job *job)
{
    const ffx_viscosity_passes *passes = job->passes->viscosity;
    ffx_sph_viscosity *viscosity = &job->sph->viscosity;
    viscosity->progress = (ffx_viscous_progress){0};
    passes->multiply(job, 0);
    for (uint32_t iteration = 0; !viscosity->progress.stopped;) {
        for (const uint32_t end = batch_end(job, iteration); iteration < end; iteration++) {
            passes->advance(job, iteration);
            passes->multiply(job, iteration + 1);
        }
        if (passes->fetch_progress)
            FFX_TRY(passes->fetch_progress(job));
    }
    viscosity->last_iterations = viscosity->progress.iterations;
    job->sph->stats.viscosity_iterations += viscosity->progress.iterations;
    job->sph->stats.converged &= viscosity->progress.converged;
    return FFX_OK;
}

ffx_status ffx_sph_solve_viscosity(ffx_sph_job *job)
{
    const ffx_viscosity_passes *passes = job->passes->viscosity;
    if (job->set->count == 0)
        return FFX_OK;
    FFX_TRY(ffx_particles_ensure_attribute(job->set, "ffx.sph.viscous", 4,
                                           &job->sph->viscosity.change));
    FFX_TRY(passes->begin(job));
    FFX_TRY(conjugate_gradients(job));
    passes->restore_momentum(job);
    FFX_TRY(passes->push_colliders(job));
    passes->apply_change(job);
    passes->update_suction(job);
    return FFX_OK;
}
