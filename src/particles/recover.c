#include "particles/recover.h"

#include "particles/intake.h"

#include <string.h>

ffx_status ffx_particles_recover(ffx_particles *set, ffx_status status)
{
    if (status != FFX_ERROR_UNSTABLE)
        return status;
    FFX_TRY(ffx_particles_reclaim(set));
    for (size_t a = 0; a < set->attributes.count; a++) {
        const ffx_attribute *attribute = &set->attributes.list[a];
        const bool warm_start = ffx_attribute_is_reserved(attribute->name) &&
                                strcmp(attribute->name, FFX_DELAY_ATTRIBUTE) != 0;
        for (int component = 0; component < attribute->components; component++) {
            float *values = attribute->columns[component];
            for (size_t i = 0; i < set->count; i++)
                values[i] = warm_start || !isfinite(values[i]) ? 0 : values[i];
        }
    }
    return status;
}
