#include "sph/tension.h"

#include "core/memory.h"

double ffx_sph_tension_substep(const ffx_sph_model *model)
{
    return 0.4 * sqrt((double)model->mass / model->config.surface_tension);
}

ffx_status ffx_sph_tension_apply(ffx_context *context, const ffx_sph_model *model,
                                 ffx_sph_tension *tension, ffx_sph_liquid *liquid,
                                 ffx_sph_solids *solids, float dt)
{
    (void)context, (void)tension, (void)liquid, (void)solids, (void)dt;
    if (model->config.surface_tension == 0)
        return FFX_OK;
    return ffx_fail(FFX_ERROR_UNSUPPORTED, "surface_tension is not supported; set it to 0");
}

void ffx_sph_tension_free(ffx_sph_tension *tension)
{
    ffx_free(tension->normals);
}
