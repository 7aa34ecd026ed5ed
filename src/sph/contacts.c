/* Finds the planes that stand for the solids near each particle. */
#include "sph/solids.h"

#include "core/memory.h"
#include "sph/collider_math.h"
#include "sph/lever_math.h"

#include <string.h>

void ffx_sph_solids_look(const ffx_sph_model *model, const ffx_sph_solids *solids, ffx_vec3 point,
                         float reach, ffx_sph_shore *shore)
{
    look_for_solids(model, &solids->colliders, point, reach, shore);
}

/* Sets `ashore` to 1 for particles that may touch something and to 0 for others, and counts. */
static uint32_t mark_shore(ffx_box inland, const float *freedom, float reach,
                           float *const position[3], ffx_range range, float *ashore)
{
    const float *x = position[0], *y = position[1], *z = position[2];
    const float *room = freedom ? freedom : x, least = freedom ? reach : -INFINITY;
    const float x0 = inland.lower.x, y0 = inland.lower.y, z0 = inland.lower.z;
    const float x1 = inland.upper.x, y1 = inland.upper.y, z1 = inland.upper.z;
    int count = 0;
    FFX_VECTORIZE_SUM(count)
    for (size_t i = range.begin; i < range.end; i++) {
        const int near = (x[i] < x0) | (x[i] > x1) | (y[i] < y0) | (y[i] > y1) | (z[i] < z0) |
                         (z[i] > z1) | (room[i] < least);
        ashore[i] = (float)near;
        count += near;
    }
    return (uint32_t)count;
}

static void find_mass_ratios(const ffx_sph_model *model, ffx_sph_solids *solids,
                             const ffx_particles *set)
{
    if (solids->colliders.body_count == 0)
        return;
    memset(solids->mass_ratio, 0, solids->colliders.count * sizeof *solids->mass_ratio);
    for (size_t s = 0; s < solids->shore_count; s++) {
        const ffx_sph_shore *shore = &solids->shore[s];
        for (const ffx_sph_contact *c = shore->contacts; c < shore->contacts + shore->count; c++)
            if (c->collider != FFX_SPH_WALL)
                solids->mass_ratio[c->collider] +=
                    mass_ratio_from(model, &solids->colliders.items[c->collider], *c,
                                    v3_load(set->position, shore->particle));
    }
}

ffx_status ffx_sph_solids_measure(ffx_context *context, const ffx_sph_model *model,
                                  ffx_sph_solids *solids, ffx_sph_liquid *liquid)
{
    const ffx_particles *set = liquid->set;
    float *freedom = solids->colliders.count > 0 ? solids->freedom : NULL;
    const float reach = touching_reach(model);
    ffx_box inland = box_expand(model->config.domain, -TOUCH * model->spacing);
    if (model->dimensions == 2)
        inland.lower.z = inland.upper.z = 0;

    const ffx_blocks blocks = ffx_blocks_of(set->count, FFX_SPH_BLOCK);
    uint32_t first[FFX_MAX_BLOCKS + 1] = {0};
    FFX_PARALLEL_FOR(context, set->count / 4)
    for (size_t block = 0; block < blocks.count; block++)
        first[block] = mark_shore(inland, freedom, reach, set->position, ffx_block(blocks, block),
                                  liquid->solid_cover);
    solids->shore_count = 0;
    const size_t count = ffx_prefix_sum(context, first, blocks.count + 1);
    FFX_TRY(FFX_RESERVE(context, solids->shore, 0)); /* So that even the first size has headroom. */
    FFX_TRY(FFX_RESERVE(context, solids->shore, count));
    solids->shore_count = count;

    FFX_PARALLEL_TASKS(context, set->count)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        const size_t bytes = (range.end - range.begin) * sizeof(float);
        for (int axis = 0; axis < 3; axis++)
            memset(liquid->solid_slope[axis] + range.begin, 0, bytes);
        ffx_sph_shore *shore = solids->shore + first[block];
        for (size_t i = range.begin; shore < solids->shore + first[block + 1]; i++) {
            if (liquid->solid_cover[i] == 0)
                continue;
            const ffx_vec3 point = v3_load(set->position, i);
            shore->particle = (uint32_t)i;
            shore->count = 0;
            add_walls(model, shore, point);
            if (freedom && freedom[i] < reach)
                freedom[i] = add_colliders(model, &solids->colliders, shore, point);
            const ffx_sph_cover cover =
                weigh_contacts(model, shore++, liquid->wear->columns[0][i], set->ids[i]);
            liquid->solid_cover[i] = cover.density;
            v3_store(liquid->solid_slope, i, cover.slope);
        }
    }
    find_mass_ratios(model, solids, set);
    return FFX_OK;
}

void ffx_sph_screens_clear(ffx_sph_liquid *liquid)
{
    memset(liquid->motions, 0, 4 * (liquid->set->count + 1) * sizeof(float));
    memset(liquid->next_position[0], 0, liquid->set->count / FFX_GROUP + 1);
}

void ffx_sph_screens_add(ffx_sph_liquid *liquid, size_t i, ffx_vec3 normal, float distance)
{
    const float screen[4] = {normal.x, normal.y, normal.z, distance};
    memcpy(liquid->motions + 4 * i, screen, sizeof screen);
    __atomic_store_n((uint8_t *)liquid->next_position[0] + i / FFX_GROUP, 1, __ATOMIC_RELAXED);
}

void ffx_sph_solids_screen(const ffx_context *context, const ffx_sph_model *model,
                           const ffx_sph_solids *solids, ffx_sph_liquid *liquid)
{
    const ffx_particles *set = liquid->set;
    if (solids->colliders.count == 0)
        return;
    ffx_sph_screens_clear(liquid);
    int any = 0;
    FFX_PARALLEL_FOR(context, solids->shore_count, reduction(| : any))
    for (size_t s = 0; s < solids->shore_count; s++) {
        const size_t i = solids->shore[s].particle;
        const ffx_sph_contact *thin =
            thin_contact(model, &solids->colliders, &solids->shore[s], v3_load(set->position, i));
        if (!thin)
            continue;
        ffx_sph_screens_add(liquid, i, thin->normal, thin->distance);
        any |= 1;
    }
    if (any)
        FFX_DISPATCH(context, ffx_sph_screen)(context, &solids->colliders, NULL, liquid);
}
