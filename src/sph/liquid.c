#include "sph/liquid.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "sph/twin_math.h"

ffx_status ffx_sph_liquid_reserve(ffx_context *context, ffx_sph_liquid *liquid)
{
    const size_t room = liquid->set->count + FFX_GROUP;
    FFX_TRY(FFX_RESERVE(context, liquid->solid_cover, room));
    FFX_TRY(FFX_RESERVE(context, liquid->places, 4 * room));
    FFX_TRY(FFX_RESERVE(context, liquid->motions, 4 * room));
    for (int axis = 0; axis < 3; axis++) {
        FFX_TRY(FFX_RESERVE(context, liquid->solid_slope[axis], room));
        FFX_TRY(FFX_RESERVE(context, liquid->next_position[axis], room));
        FFX_TRY(FFX_RESERVE(context, liquid->next_velocity[axis], room));
    }
    return FFX_OK;
}

ffx_status ffx_sph_liquid_attach(const ffx_sph_model *model, ffx_sph_liquid *liquid,
                                 ffx_particles *set)
{
    liquid->set = set;
    FFX_TRY(ffx_particles_ensure_attribute(set, "density", 1, &liquid->density));
    FFX_TRY(ffx_particles_ensure_attribute(set, "pressure", 1, &liquid->pressure));
    FFX_TRY(ffx_particles_ensure_attribute(set, "ffx.sph.unloaded", 1, &liquid->unloaded));
    FFX_TRY(ffx_particles_ensure_attribute(set, "ffx.sph.wear", 1, &liquid->wear));
    if (ffx_sph_is_incompressible(model))
        return ffx_particles_ensure_attribute(set, "ffx.sph.pressure", 1, &liquid->memory);
    return ffx_particles_ensure_attribute(set, "ffx.sph.compression", 1, &liquid->memory);
}

void ffx_sph_liquid_free(ffx_sph_liquid *liquid)
{
    ffx_neighbours_free(&liquid->neighbours);
    ffx_free(liquid->solid_cover);
    ffx_free(liquid->places);
    ffx_free(liquid->motions);
    for (int axis = 0; axis < 3; axis++) {
        ffx_free(liquid->solid_slope[axis]);
        ffx_free(liquid->next_position[axis]);
        ffx_free(liquid->next_velocity[axis]);
    }
}

void ffx_sph_part_twins(const ffx_context *context, const ffx_sph_model *model,
                        ffx_sph_liquid *liquid, float dt)
{
    const ffx_particles *set = liquid->set;
    FFX_PARALLEL_FOR(context, set->count)
    for (size_t i = 0; i < set->count; i++) {
        if (liquid->unloaded->columns[0][i] <= 1)
            continue;
        const ffx_vec3 point = v3_load(set->position, i);
        const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
        ffx_vec3 push = {0};
        for (const uint32_t *j = list.begin; j < list.end; j += FFX_GROUP)
            if (*j < set->count)
                push = add_twin(model, push, v3_sub(point, v3_load(set->position, *j)), set->ids[i],
                                set->ids[*j]);
        v3_store(liquid->next_velocity, i,
                 pushed_from_twins(model, v3_load(liquid->next_velocity, i), push, dt));
    }
}
