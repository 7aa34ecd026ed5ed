/* The friction of nozzles on thick liquid. */
#include "sph/viscosity/nozzles.h"

#include "sph/step.h"

#define ATTRIBUTE "ffx.sph.nozzle"

#define LENGTH 1.5f /* The grip's reach past the opening, in spacings: always a layer. */
#define DRAG 4.0f   /* The drag rate, in viscosity / spacing^2: that of two no-slip walls. */

const ffx_attribute *ffx_sph_nozzles_attribute(const ffx_particles *set)
{
    const ffx_attribute *found = ffx_particles_find_attribute(set, ATTRIBUTE);
    return found && found->components == 4 ? found : NULL; /* A checkpoint may hold anything. */
}

float ffx_sph_nozzles_drag(const ffx_sph_model *model, float dt)
{
    return DRAG * model->config.viscosity * dt / (model->spacing * model->spacing);
}

ffx_status ffx_sph_nozzles_prepare(const ffx_sph_model *model, ffx_particles *set, float dt)
{
    ffx_attribute *nozzle;
    if (ffx_sph_explicit_viscosity(model, dt) < model->config.viscosity)
        return ffx_particles_ensure_attribute(set, ATTRIBUTE, 4, &nozzle);
    return FFX_OK;
}

void ffx_sph_nozzles_admit(const ffx_sph_model *model, ffx_particles *set, size_t particle,
                           float delay)
{
    const ffx_attribute *nozzle = ffx_sph_nozzles_attribute(set);
    if (!nozzle)
        return;
    const ffx_vec3 velocity = v3_load(set->velocity, particle);
    const float speed = v3_length(velocity);
    v3_store(nozzle->columns, particle, velocity);
    nozzle->columns[3][particle] = speed > 0 ? delay + LENGTH * model->spacing / speed : 0;
}

typedef struct nozzle_job {
    const ffx_sph_job *job;
    float *const *nozzle; /* The attribute's columns. */
} nozzle_job;

static void for_particles(const ffx_sph_job *job, void (*body)(const void *loop, ffx_range range))
{
    const ffx_attribute *nozzle = ffx_sph_nozzles_attribute(job->set);
    const size_t count = job->set->count;
    if (nozzle)
        ffx_parallel_for(job->context, 0, count, count / 16, body,
                         &(nozzle_job){job, nozzle->columns});
}

static void add_friction(const void *opaque, ffx_range range)
{
    const nozzle_job *loop = opaque;
    const ffx_sph_job *job = loop->job;
    const ffx_sph_viscosity *viscosity = &job->sph->viscosity;
    float *const *nozzle = loop->nozzle;
    const float drag = ffx_sph_nozzles_drag(job->model, job->dt);
    for (size_t i = range.begin; i < range.end; i++) {
        if (!(nozzle[3][i] > 0))
            continue;
        const ffx_vec3 relative_velocity =
            v3_sub(v3_load(nozzle, i), v3_load(job->liquid->next_velocity, i));
        viscosity->drag[i] += drag;
        v3_store(viscosity->residual, i,
                 v3_add_scaled(v3_load(viscosity->residual, i), relative_velocity, drag));
    }
}

void ffx_sph_nozzles_add_friction(const ffx_sph_job *job)
{
    for_particles(job, add_friction);
}

static void count_down(const void *opaque, ffx_range range)
{
    const nozzle_job *loop = opaque;
    float *seconds = loop->nozzle[3];
    const float dt = loop->job->dt;
    for (size_t i = range.begin; i < range.end; i++)
        seconds[i] = max_f(seconds[i] - dt, 0);
}

void ffx_sph_advance_nozzles(ffx_sph_job *job)
{
    for_particles(job, count_down);
}
