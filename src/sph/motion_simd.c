/* Symplectic Euler's second half, and the copies round it. */
#include "sph/liquid.h"

#include "core/parallel.h"
#include "core/vec.h"
#include "core/wide.h"

/* These passes do so little per particle that threads pay only for larger sets. */
enum {
    LIGHT_WORK = 8
};

void FFX_KERNEL(ffx_sph_pack)(const ffx_context *context, ffx_sph_liquid *liquid)
{
    const ffx_particles *set = liquid->set;
    FFX_PARALLEL_FOR(context, set->count / LIGHT_WORK)
    for (size_t i = 0; i < set->count; i += FFX_LANES) {
        const wide3 position = wide3_load(set->position, i);
        wide_store4(liquid->points + 4 * i, 4, position.x, position.y, position.z, wide_set(0));
    }
    ffx_sph_pad_records(liquid->points, 4, set->count);
}

float FFX_KERNEL(ffx_sph_drift)(const ffx_context *context, const ffx_sph_model *model,
                                ffx_sph_liquid *liquid, float dt)
{
    const ffx_particles *set = liquid->set;
    const ffx_box domain = model->domain;
    const ffx_blocks blocks = ffx_blocks_of(set->count, FFX_SPH_BLOCK);
    float squared = 0;
    FFX_PARALLEL_FOR(context, set->count / LIGHT_WORK, reduction(max : squared))
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        wide fastest = wide_set(0);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
            const wide3 velocity = wide3_load(liquid->next_velocity, i);
            wide3 position = wide3_add_scaled(wide3_load(set->position, i), velocity, wide_set(dt));
            position.x = wide_clamp(position.x, domain.lower.x, domain.upper.x);
            position.y = wide_clamp(position.y, domain.lower.y, domain.upper.y);
            if (model->dimensions == 3)
                position.z = wide_clamp(position.z, domain.lower.z, domain.upper.z);
            wide3_store(liquid->next_position, i, position);
            const wide speed2 = wide_min(wide3_dot(velocity, velocity), wide_set(INFINITY));
            fastest = wide_max(fastest, wide_keep(wide_before(i, range.end), speed2));
        }
        squared = max_f(squared, wide_largest(fastest));
    }
    return sqrtf(squared);
}

void FFX_KERNEL(ffx_sph_commit)(const ffx_context *context, ffx_sph_liquid *liquid)
{
    const ffx_particles *set = liquid->set;
    FFX_PARALLEL_FOR(context, set->count / LIGHT_WORK)
    for (size_t i = 0; i < set->count; i += FFX_LANES) {
        wide3_store(set->position, i, wide3_load(liquid->next_position, i));
        wide3_store(set->velocity, i, wide3_load(liquid->next_velocity, i));
    }
}
