/* The CPU's table of passes, and those of them that belong to no one feature. */
#include "sph/step.h"
#include "sph/viscosity/nozzles.h"

static ffx_status prepare(ffx_sph_job *job)
{
    return ffx_sph_liquid_reserve(job->context, job->liquid, job->set->count);
}

static ffx_status begin_step(ffx_sph_job *job)
{
    FFX_TRY(ffx_sph_solids_begin_step(job));
    job->liquid_speed = ffx_vectors_max_length(job->context, job->set->velocity, job->set->count);
    return FFX_OK;
}

static ffx_sph_means means(const ffx_sph_job *job)
{
    return FFX_DISPATCH(job->context, ffx_sph_find_means)(job);
}

static ffx_box bounds(const ffx_sph_job *job)
{
    return ffx_points_bounds(job->context, job->set->position, job->set->count);
}

static ffx_status find_neighbours(ffx_sph_job *job)
{
    ffx_cells *cells = &job->sph->cells;
    ffx_particles *set = job->set;
    const float reach = job->model->reach;
    FFX_TRY(ffx_cells_build(job->context, cells, set->position, set->count, reach));
    ffx_particles_reorder(set, cells->sort.order, set->count);
    ffx_sph_solids_reorder(job, cells->sort.order);
    ffx_sph_lap(job, FFX_SPH_STAGE_SORT);

    const ffx_neighbour_search among_liquid = {cells, set->position, set->position, set->count,
                                               reach};
    FFX_TRY(ffx_neighbours_find(job->context, &job->liquid->neighbours, &among_liquid));
    ffx_sph_lap(job, FFX_SPH_STAGE_NEIGHBOURS);
    return FFX_OK;
}

static void compute_pressure(ffx_sph_job *job)
{
    FFX_DISPATCH(job->context, ffx_sph_pack_records)(job);
    FFX_DISPATCH(job->context, ffx_sph_compute_pressure)(job);
    ffx_sph_lap(job, FFX_SPH_STAGE_PRESSURE);
}

static void apply_forces(ffx_sph_job *job)
{
    FFX_DISPATCH(job->context, ffx_sph_apply_forces)(job);
    ffx_sph_lap(job, FFX_SPH_STAGE_FORCES);
}

static ffx_status advect(ffx_sph_job *job)
{
    const ffx_sph_motion motion = FFX_DISPATCH(job->context, ffx_sph_advect)(job);
    ffx_sph_lap(job, FFX_SPH_STAGE_MOVE);
    return ffx_sph_record_motion(job, motion.speed, motion.move);
}

static ffx_status commit(ffx_sph_job *job)
{
    FFX_DISPATCH(job->context, ffx_sph_commit)(job);
    ffx_sph_lap(job, FFX_SPH_STAGE_MOVE);
    return FFX_OK;
}

ffx_status ffx_sph_run_on_cpu(ffx_sph_job *job)
{
    static const ffx_sph_passes passes = {
        .prepare = prepare,
        .begin_step = begin_step,
        .means = means,
        .bounds = bounds,
        .find_neighbours = find_neighbours,
        .find_solid_contacts = ffx_sph_find_solid_contacts,
        .compute_pressure = compute_pressure,
        .apply_forces = apply_forces,
        .separate_coincident = ffx_sph_separate_coincident,
        .load_wetted_areas = ffx_sph_load_wetted_areas,
        .apply_wall_friction = ffx_sph_apply_wall_friction,
        .apply_tension = ffx_sph_apply_tension,
        .viscosity = &ffx_viscosity_cpu_passes,
        .dfsph = &ffx_dfsph_cpu_passes,
        .move_colliders = ffx_sph_move_colliders,
        .advect = advect,
        .confine = ffx_sph_confine,
        .commit = commit,
        .advance_nozzles = ffx_sph_advance_nozzles,
    };
    FFX_TRY(ffx_particles_write_access(job->set));
    return ffx_sph_run(job, &passes);
}
