/* The passes of SPH with a movable boundary, on the CPU. */
#include "sph/boundary/boundary.h"

#include "core/memory.h"
#include "sph/boundary/load_math.h"
#include "sph/solids/occlusion.h"

#include <string.h>

float ffx_sph_boundary_friction_rate(const ffx_sph_job *job)
{
    const ffx_sph_model *model = job->model;
    const float speed = max_f(model->ripple_speed, 2 * model->config.viscosity / model->spacing);
    return ffx_boundary_slip_decay(job->boundary) * speed / model->spacing;
}

static ffx_status prepare(ffx_sph_job *job)
{
    FFX_TRY(ffx_penalty_prepare(&job->sph->boundary.penalty, job->set, job->model->gravity));
    ffx_boundary_begin(job->context, job->boundary, &job->solids->colliders,
                       job->model->config.domain);
    return FFX_OK;
}

static float speed(const ffx_sph_job *job)
{
    return ffx_boundary_speed(job->boundary,
                              box_expand(job->passes->bounds(job), job->model->support));
}

static void pack_samples(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const ffx_sph_boundary *scratch = &job->sph->boundary;
    for (size_t k = range.begin; k < range.end; k++) {
        const uint32_t sample = scratch->cells.sort.order[k];
        const ffx_vec3 point = v3_load(job->boundary->sample_position, sample);
        v3_store(scratch->position, k, point);
        ffx_sph_store_record(scratch->records + 4 * k, point, job->boundary->sample_area[sample]);
    }
}

static ffx_status sort_samples(const ffx_sph_job *job, float reach)
{
    ffx_sph_boundary *scratch = &job->sph->boundary;
    const size_t count = job->boundary->sample_count;
    for (int axis = 0; axis < 3; axis++)
        FFX_TRY(FFX_RESERVE(job->context, scratch->position[axis], count));
    FFX_TRY(FFX_RESERVE(job->context, scratch->records, 4 * (count + FFX_GROUP)));
    FFX_TRY(ffx_cells_build(job->context, &scratch->cells, job->boundary->sample_position, count,
                            reach));
    ffx_parallel_for(job->context, 0, count, count / 8, pack_samples, job);
    ffx_sph_pad_records(scratch->records, 4, count, FFX_SPH_FAR);
    return FFX_OK;
}

/* Whether contact k is the nearer of its particle's contacts. */
static bool is_nearest(const ffx_penalty *penalty, size_t k)
{
    return k == 0 || penalty->particle[k] != penalty->particle[k - 1];
}

static ffx_status add_sample_density(const ffx_sph_job *job)
{
    ffx_boundary *boundary = job->boundary;
    ffx_sph_boundary *scratch = &job->sph->boundary;
    const ffx_penalty *penalty = &scratch->penalty;
    const float reach = FFX_SAMPLE_SUPPORT * job->model->spacing;
    FFX_TRY(boundary->operations->resample(boundary));
    FFX_TRY(sort_samples(job, reach));
    const ffx_neighbour_search search = {&scratch->cells, scratch->position, penalty->origin,
                                         penalty->count, reach};
    FFX_TRY(ffx_neighbours_find(job->context, &scratch->samples, &search));
    boundary->counts.crowded += scratch->samples.truncated;

    FFX_DISPATCH(job->context, ffx_sph_sample_density)(job);
    for (size_t k = 0; k < penalty->count; k++)
        if (is_nearest(penalty, k))
            job->liquid->solid_density[penalty->particle[k]] += scratch->density[k];
    return FFX_OK;
}

static void remove_occluded_pairs(const ffx_sph_job *job)
{
    const ffx_penalty *penalty = &job->sph->boundary.penalty;
    ffx_sph_clear_planes(job->liquid, job->set->count);
    for (size_t k = 0; k < penalty->count; k++)
        if (is_nearest(penalty, k))
            ffx_sph_set_plane(job->liquid, penalty->particle[k], v3_load(penalty->normal, k),
                              penalty->gap[k]);
    FFX_DISPATCH(job->context, ffx_sph_remove_occluded_pairs)(job, job->boundary);
}

static ffx_status find_contacts(ffx_sph_job *job)
{
    ffx_sph_boundary *scratch = &job->sph->boundary;
    ffx_penalty *penalty = &scratch->penalty;
    FFX_TRY(ffx_penalty_find(job->context, penalty, job->boundary, job->set));
    FFX_TRY(FFX_RESERVE(job->context, scratch->density, penalty->count + FFX_GROUP));
    FFX_TRY(FFX_RESERVE(job->context, scratch->slope, penalty->count + FFX_GROUP));
    memset(scratch->slope, 0, penalty->count * sizeof(float));
    if (penalty->count > 0 && job->boundary->sampled)
        FFX_TRY(add_sample_density(job));
    if (penalty->count > 0 && job->searched)
        remove_occluded_pairs(job);
    ffx_sph_lap(job, FFX_SPH_STAGE_SAMPLES);
    return FFX_OK;
}

static void preload(ffx_sph_job *job)
{
    const ffx_sph_model *model = job->model;
    ffx_sph_boundary *scratch = &job->sph->boundary;
    ffx_penalty *penalty = &scratch->penalty;
    const float *records = ffx_sph_pressure_records(model, job->liquid);
    for (size_t k = 0; k < penalty->count; k++) {
        const ffx_sample_load load =
            ffx_sample_load_of(records[4 * (size_t)penalty->particle[k] + 3], scratch->slope[k],
                               model->sound_speed, model->spacing);
        penalty->load[k] = load.force;
        penalty->load_stiffness[k] = load.stiffness;
    }
    ffx_penalty_preload(penalty, job->liquid->next_velocity, job->dt);
}

static void mark(ffx_sph_job *job)
{
    job->boundary->operations->mark(job->boundary);
}

static void rewind_to_mark(ffx_sph_job *job)
{
    job->boundary->operations->rewind(job->boundary);
}

static ffx_status exchange(ffx_sph_job *job)
{
    const ffx_flow flow = {job->time.length, job->liquid->next_velocity,
                           ffx_sph_is_incompressible(job->model) ? job->liquid->velocities : NULL,
                           ffx_sph_boundary_friction_rate(job)};
    FFX_TRY(ffx_penalty_exchange(job->context, &job->sph->boundary.penalty, job->boundary, &flow));
    ffx_sph_lap(job, FFX_SPH_STAGE_CONTACT);
    return FFX_OK;
}

static ffx_status enforce_ccd(ffx_sph_job *job, bool *moved)
{
    const ffx_ccd_motion motion = {.boundary = job->boundary,
                                   .count = job->set->count,
                                   .spacing = job->model->spacing,
                                   .mass = job->model->mass,
                                   .start = job->set->position,
                                   .position = job->liquid->next_position,
                                   .velocity = job->liquid->next_velocity};
    float shift;
    FFX_TRY(ffx_particle_ccd_enforce(job->context, &job->sph->boundary.ccd, &motion, &shift));
    job->liquid_travel += shift;
    *moved = shift > 0;
    ffx_sph_lap(job, FFX_SPH_STAGE_CROSSING);
    return FFX_OK;
}

const ffx_sph_boundary_passes ffx_sph_boundary_cpu_passes = {
    .prepare = prepare,
    .speed = speed,
    .find_contacts = find_contacts,
    .preload = preload,
    .mark = mark,
    .rewind = rewind_to_mark,
    .exchange = exchange,
    .enforce_ccd = enforce_ccd,
};

void ffx_sph_boundary_free(ffx_sph_boundary *scratch)
{
    ffx_penalty_free(&scratch->penalty);
    ffx_particle_ccd_free(&scratch->ccd);
    ffx_cells_free(&scratch->cells);
    ffx_neighbours_free(&scratch->samples);
    for (int axis = 0; axis < 3; axis++)
        ffx_free(scratch->position[axis]);
    ffx_free(scratch->records);
    ffx_free(scratch->density);
    ffx_free(scratch->slope);
}
