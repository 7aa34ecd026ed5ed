#include "sph/viscosity.h"

#include "core/memory.h"

#define DIFFUSION_NUMBER 0.1f

float ffx_sph_explicit_viscosity(const ffx_sph_model *model, float dt)
{
    const float viscosity = model->config.viscosity;
    return viscosity * dt <= DIFFUSION_NUMBER * model->spacing * model->spacing ? viscosity : 0;
}

ffx_status ffx_sph_viscosity_solve(ffx_context *context, const ffx_sph_model *model,
                                   ffx_sph_viscosity *viscosity, ffx_sph_liquid *liquid,
                                   ffx_sph_solids *solids, float dt, ffx_sph_stats *stats)
{
    (void)context, (void)viscosity, (void)liquid, (void)solids, (void)dt, (void)stats;
    return ffx_fail(FFX_ERROR_UNSUPPORTED, "a viscosity of %g m^2/s needs a lower max_substep",
                    model->config.viscosity);
}

void ffx_sph_viscosity_free(ffx_sph_viscosity *viscosity)
{
    ffx_free(viscosity->residual);
}
