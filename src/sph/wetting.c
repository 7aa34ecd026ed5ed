#include "sph/wetting.h"

#include "core/memory.h"
#include "sph/load_math.h"
#include "sph/solids.h"

#include <string.h>

static ffx_status sort_samples(ffx_context *context, ffx_wetting *wetting,
                               const ffx_boundary *boundary, float reach)
{
    const size_t count = boundary->sample_count;
    for (int axis = 0; axis < 3; axis++)
        FFX_TRY(FFX_RESERVE(context, wetting->position[axis], count));
    FFX_TRY(FFX_RESERVE(context, wetting->records, 4 * (count + FFX_GROUP)));
    FFX_TRY(ffx_cells_build(context, &wetting->cells, boundary->sample_position, count, reach));
    FFX_PARALLEL_FOR(context, count / 8)
    for (size_t b = 0; b < count; b++) {
        const uint32_t sample = wetting->cells.sort.order[b];
        const ffx_vec3 point = v3_load(boundary->sample_position, sample);
        const float record[4] = {point.x, point.y, point.z, boundary->sample_area[sample]};
        v3_store(wetting->position, b, point);
        memcpy(wetting->records + 4 * b, record, sizeof record);
    }
    ffx_sph_pad_records(wetting->records, 4, count, FFX_SPH_FAR);
    return FFX_OK;
}

static bool is_nearest(const ffx_penalty *penalty, size_t k)
{
    return k == 0 || penalty->particle[k] != penalty->particle[k - 1];
}

ffx_status ffx_wetting_find(ffx_context *context, const ffx_sph_model *model, ffx_wetting *wetting,
                            ffx_boundary *boundary, ffx_sph_liquid *liquid)
{
    ffx_penalty *penalty = &wetting->penalty;
    FFX_TRY(ffx_penalty_find(context, penalty, boundary, liquid->set));
    FFX_TRY(FFX_RESERVE(context, wetting->cover, penalty->count + FFX_GROUP));
    FFX_TRY(FFX_RESERVE(context, wetting->slope, penalty->count + FFX_GROUP));
    memset(wetting->slope, 0, penalty->count * sizeof(float));
    if (!boundary->sampled || penalty->count == 0)
        return FFX_OK;

    const float reach = FFX_SAMPLE_SUPPORT * model->spacing;
    FFX_TRY(boundary->operations->resample(boundary));
    FFX_TRY(sort_samples(context, wetting, boundary, reach));
    const ffx_neighbour_search search = {&wetting->cells, wetting->position, penalty->origin,
                                         penalty->count, reach};
    FFX_TRY(ffx_neighbours_find(context, &wetting->near, &search));
    boundary->counts.crowded += wetting->near.truncated;

    FFX_DISPATCH(context, ffx_wetting_cover)(context, model, wetting);
    for (size_t k = 0; k < penalty->count; k++)
        if (is_nearest(penalty, k))
            liquid->solid_cover[penalty->particle[k]] += wetting->cover[k];
    return FFX_OK;
}

void ffx_wetting_screen(const ffx_context *context, const ffx_wetting *wetting,
                        const ffx_boundary *boundary, ffx_sph_liquid *liquid)
{
    const ffx_penalty *penalty = &wetting->penalty;
    if (penalty->count == 0)
        return;
    ffx_sph_screens_clear(liquid);
    for (size_t k = 0; k < penalty->count; k++)
        if (is_nearest(penalty, k))
            ffx_sph_screens_add(liquid, penalty->particle[k], v3_load(penalty->normal, k),
                                penalty->gap[k]);
    FFX_DISPATCH(context, ffx_sph_screen)(context, NULL, boundary, liquid);
}

void ffx_wetting_preload(const ffx_sph_model *model, ffx_wetting *wetting, ffx_sph_liquid *liquid,
                         const float *records, float dt)
{
    ffx_penalty *penalty = &wetting->penalty;
    for (size_t k = 0; k < penalty->count; k++) {
        const ffx_sample_load load =
            ffx_sample_load_of(records[4 * (size_t)penalty->particle[k] + 3], wetting->slope[k],
                               model->sound_speed, model->spacing);
        penalty->load[k] = load.force;
        penalty->load_stiffness[k] = load.stiffness;
    }
    ffx_penalty_preload(penalty, liquid->next_velocity, dt);
}

float ffx_wetting_grip(const ffx_sph_model *model, const ffx_boundary *boundary)
{
    const float speed = max_f(model->ripple_speed, 2 * model->config.viscosity / model->spacing);
    return ffx_boundary_slip_decay(boundary) * speed / model->spacing;
}

ffx_status ffx_wetting_exchange(ffx_context *context, const ffx_sph_model *model,
                                ffx_wetting *wetting, ffx_boundary *boundary,
                                ffx_sph_liquid *liquid, double dt)
{
    const ffx_flow flow = {dt, liquid->next_velocity,
                           ffx_sph_is_incompressible(model) ? liquid->motions : NULL,
                           ffx_wetting_grip(model, boundary)};
    return ffx_penalty_exchange(context, &wetting->penalty, boundary, &flow);
}

void ffx_wetting_free(ffx_wetting *wetting)
{
    ffx_penalty_free(&wetting->penalty);
    ffx_cells_free(&wetting->cells);
    ffx_neighbours_free(&wetting->near);
    for (int axis = 0; axis < 3; axis++)
        ffx_free(wetting->position[axis]);
    ffx_free(wetting->records);
    ffx_free(wetting->cover);
    ffx_free(wetting->slope);
}
