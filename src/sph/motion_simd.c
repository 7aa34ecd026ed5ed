/* Symplectic Euler's second half, and the copies round it. */
#include "sph/liquid.h"

#include "exec/parallel.h"
#include "math/vec.h"
#include "sph/records.h"

#include "sph/motion_math.h"

/* These passes do so little per particle that threads pay only for larger sets. */
enum {
    LIGHT_WORK = 8
};

void FFX_KERNEL(ffx_sph_pack)(const ffx_context *context, const ffx_sph_model *model,
                              ffx_sph_liquid *liquid)
{
    const ffx_particles *set = liquid->set;

    const bool incompressible = ffx_sph_is_incompressible(model);
    FFX_PARALLEL_FOR(context, set->count / LIGHT_WORK)
    for (size_t i = 0; i < set->count; i += FFX_LANES) {
        store_field(liquid->places + 4 * i, 4, wide3_load(set->position, i),
                    wide_load(liquid->memory->columns[0] + i));
        if (incompressible)
            store_field(liquid->motions + 4 * i, 4, wide3_load(set->velocity, i), wide_set(0));
    }
    ffx_sph_pad_records(liquid->places, 4, set->count, FFX_SPH_FAR);
    ffx_sph_pad_records(liquid->motions, 4, set->count, 0);
}

FFX_INLINE wide squared_length(wide3 v, size_t i, size_t end)
{
    return wide_keep(wide_before(i, end), wide_min(wide3_dot(v, v), wide_set(INFINITY)));
}

ffx_sph_motion FFX_KERNEL(ffx_sph_drift)(const ffx_context *context, const ffx_sph_model *model,
                                         ffx_sph_liquid *liquid, float dt)
{
    const ffx_particles *set = liquid->set;
    const ffx_box room = model->room;
    const ffx_vec3 fall = v3_scale(model->gravity, dt);
    const ffx_blocks blocks = ffx_blocks_of(set->count, FFX_SPH_BLOCK);
    float speed2 = 0, move2 = 0;
    FFX_PARALLEL_FOR(context, set->count / LIGHT_WORK, reduction(max : speed2, move2))
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        wide fastest = wide_set(0), furthest = wide_set(0);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
            wide3 velocity = wide3_load(liquid->next_velocity, i);
            wide3 move = wide3_scale(travel_velocity(wide3_load(set->velocity, i), velocity, fall),
                                     wide_set(dt));
            if (ffx_sph_is_incompressible(model))
                move = add_shift(model, move, load_field(liquid->motions + 4 * i, 4).vector);
            fastest = wide_max(fastest, squared_length(velocity, i, range.end));
            furthest = wide_max(furthest, squared_length(move, i, range.end));

            wide3 position = wide3_add(wide3_load(set->position, i), move);
            stop_in_room(room, &position, &velocity);
            wide3_store(liquid->next_position, i, position);
            wide3_store(liquid->next_velocity, i, velocity);
        }
        speed2 = max_f(speed2, wide_largest(fastest));
        move2 = max_f(move2, wide_largest(furthest));
    }
    return (ffx_sph_motion){move2 < INFINITY ? sqrtf(speed2) : INFINITY, sqrtf(move2)};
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
