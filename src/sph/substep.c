/* One substep of SPH, for every method and on either processor.
 *
 * For DFSPH this is Algorithm 1 of Bender and Koschier 2015, "Divergence-Free Smoothed Particle
 * Hydrodynamics", with the divergence solve moved ahead of the density solve; sph/pressure/dfsph.h
 * says why. The compressible methods find their pressure in the prediction, and need no solve. */
#include "sph/step.h"

static ffx_status find_contacts(ffx_sph_job *job)
{
    FFX_TRY(job->passes->find_solid_contacts(job));
    return job->boundary ? job->boundary_passes->find_contacts(job) : FFX_OK;
}

/* Sets the density, and next_velocity from all explicit forces. Those forces include a pressure:
 * that of the equation of state, or for DFSPH the last substep's. */
static ffx_status predict_velocity(ffx_sph_job *job)
{
    const ffx_sph_passes *passes = job->passes;
    if (ffx_sph_is_incompressible(job->model)) {
        FFX_TRY(passes->dfsph->predict(job));
    } else {
        passes->compute_pressure(job);
        passes->apply_forces(job);
    }
    if (ffx_sph_loads_areas(job))
        FFX_TRY(passes->load_wetted_areas(job));
    passes->separate_coincident(job);
    if (job->boundary)
        job->boundary_passes->preload(job);
    FFX_TRY(passes->apply_wall_friction(job));
    FFX_TRY(ffx_sph_apply_seepage(job));
    return job->model->config.surface_tension > 0 ? passes->apply_tension(job) : FFX_OK;
}

/* Moves the colliders, the boundary and the particles to the end of the substep. */
static ffx_status integrate_positions(ffx_sph_job *job)
{
    const ffx_sph_passes *passes = job->passes;
    FFX_TRY(passes->move_colliders(job));
    if (job->boundary)
        FFX_TRY(job->boundary_passes->exchange(job));
    FFX_TRY(passes->advect(job));
    passes->confine(job, false);
    if (job->boundary) {
        bool moved;
        FFX_TRY(job->boundary_passes->enforce_ccd(job, &moved));
        if (moved) /* Where cloth presses a particle into a collider, the collider wins. */
            passes->confine(job, true);
    }
    return passes->commit(job);
}

/* A failed substep leaves the particles at its start, so the boundary must return there too. */
static ffx_status integrate_with_boundary(ffx_sph_job *job)
{
    const ffx_sph_boundary_passes *boundary = job->boundary_passes;
    boundary->mark(job);
    const ffx_status status = integrate_positions(job);
    if (status != FFX_OK) {
        boundary->rewind(job);
        return status;
    }
    return boundary->fetch_results ? boundary->fetch_results(job) : FFX_OK;
}

ffx_status ffx_sph_substep(ffx_sph_job *job)
{
    FFX_TRY(find_contacts(job));
    FFX_TRY(predict_velocity(job));
    if (ffx_sph_viscosity_is_implicit(job->model))
        FFX_TRY(ffx_sph_solve_viscosity(job));
    if (ffx_sph_is_incompressible(job->model))
        FFX_TRY(ffx_dfsph_solve_pressure(job));
    FFX_TRY(job->boundary ? integrate_with_boundary(job) : integrate_positions(job));
    job->passes->advance_nozzles(job);
    return FFX_OK;
}
