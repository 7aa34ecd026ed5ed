#include "sph/nozzles.h"

#include "exec/parallel.h"
#include "math/vec.h"
#include "sph/viscosity.h"

#define ATTRIBUTE "ffx.sph.nozzle"

#define LENGTH 1.5f /* In spacings beyond the opening, so that one layer is always gripped. */
#define GRIP 4.0f   /* In viscosity / spacing^2: that of two no-slip walls. */

const ffx_attribute *ffx_sph_nozzles_attribute(const ffx_particles *set)
{
    const ffx_attribute *found = ffx_particles_find_attribute(set, ATTRIBUTE);
    return found && found->components == 4 ? found : NULL; /* A checkpoint may hold anything. */
}

float ffx_sph_nozzles_share(const ffx_sph_model *model, float dt)
{
    return GRIP * model->config.viscosity * dt / (model->spacing * model->spacing);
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

void ffx_sph_nozzles_grip(const ffx_context *context, const ffx_sph_model *model,
                          const ffx_sph_liquid *liquid, float dt, float *grip,
                          float *const friction[3])
{
    const ffx_attribute *nozzle = ffx_sph_nozzles_attribute(liquid->set);
    if (!nozzle)
        return;
    const float share = ffx_sph_nozzles_share(model, dt);
    FFX_PARALLEL_FOR(context, liquid->set->count / 16)
    for (size_t i = 0; i < liquid->set->count; i++) {
        if (!(nozzle->columns[3][i] > 0))
            continue;
        const ffx_vec3 lag = v3_sub(v3_load(nozzle->columns, i), v3_load(liquid->next_velocity, i));
        grip[i] += share;
        v3_store(friction, i, v3_add_scaled(v3_load(friction, i), lag, share));
    }
}

void ffx_sph_nozzles_advance(const ffx_context *context, ffx_particles *set, float dt)
{
    const ffx_attribute *nozzle = ffx_sph_nozzles_attribute(set);
    if (!nozzle)
        return;
    float *seconds = nozzle->columns[3];
    FFX_PARALLEL_FOR(context, set->count / 16)
    for (size_t i = 0; i < set->count; i++)
        seconds[i] = max_f(seconds[i] - dt, 0);
}
