/* The impulse accumulator of bodies/accumulator.h. */
#include "bodies/accumulator.h"

#include "core/memory.h"

ffx_status ffx_accumulator_reserve(ffx_context *context, ffx_impulse_accumulator *accumulator,
                                   size_t collider_count, size_t slot_count)
{
    accumulator->collider_count = 0; /* A failed FFX_RESERVE leaves its array NULL. */
    FFX_TRY(FFX_RESERVE(context, accumulator->sums, collider_count * slot_count));
    FFX_TRY(FFX_RESERVE(context, accumulator->touched, (collider_count + 63) / 64));
    accumulator->collider_count = collider_count;
    accumulator->slot_count = slot_count;
    return FFX_OK;
}

void ffx_accumulator_free(ffx_impulse_accumulator *accumulator)
{
    ffx_free(accumulator->sums);
    ffx_free(accumulator->touched);
    *accumulator = (ffx_impulse_accumulator){0};
}

/* Rounds to a multiple of `quantum`: the sum with `large` has no bits for anything finer. */
static double quantise(double value, double quantum)
{
    const double large = 0x1.8p52 * quantum;
    return (value + large) - large;
}

void ffx_accumulator_add(const ffx_impulse_accumulator *accumulator, size_t slot, size_t collider,
                         const ffx_spatial *impulse, double mass)
{
    ffx_impulse_sum *sum = &accumulator->sums[collider * accumulator->slot_count + slot];
    const double linear = accumulator->linear_quantum, angular = accumulator->angular_quantum;
    for (int axis = 0; axis < 3; axis++) {
        sum->impulse.linear[axis] += quantise(impulse->linear[axis], linear);
        sum->impulse.angular[axis] += quantise(impulse->angular[axis], angular);
    }
    sum->mass += mass;

    /* Testing the bit first avoids contention for its cache line. */
    uint64_t *word = &accumulator->touched[collider / 64];
    const uint64_t bit = UINT64_C(1) << collider % 64;
    if (!(__atomic_load_n(word, __ATOMIC_RELAXED) & bit))
        __atomic_fetch_or(word, bit, __ATOMIC_RELAXED);
}

void ffx_accumulator_add_at(const ffx_impulse_accumulator *accumulator, size_t slot,
                            const ffx_colliders *colliders, size_t collider, ffx_vec3 point,
                            ffx_vec3 impulse, double mass)
{
    const ffx_spatial about_position =
        ffx_impulse_at(&colliders->items[collider].posed, point, impulse);
    ffx_accumulator_add(accumulator, slot, collider, &about_position, mass);
}

bool ffx_accumulator_take_next(ffx_impulse_accumulator *accumulator, size_t *collider,
                               ffx_impulse_sum *total)
{
    for (size_t first = *collider / 64 * 64; first < accumulator->collider_count; first += 64) {
        uint64_t *word = &accumulator->touched[first / 64];
        if (!*word)
            continue;
        *collider = first + (size_t)__builtin_ctzll(*word);
        *word &= *word - 1;
        *total = (ffx_impulse_sum){0};
        ffx_impulse_sum *sums = &accumulator->sums[*collider * accumulator->slot_count];
        for (size_t slot = 0; slot < accumulator->slot_count; slot++) {
            spatial_add(&total->impulse, &sums[slot].impulse);
            total->mass += sums[slot].mass;
            sums[slot] = (ffx_impulse_sum){0};
        }
        return true;
    }
    return false;
}

void ffx_accumulator_apply(ffx_impulse_accumulator *accumulator, ffx_colliders *colliders)
{
    ffx_impulse_sum total;
    for (size_t i = 0; ffx_accumulator_take_next(accumulator, &i, &total);)
        ffx_collider_apply_impact(&colliders->items[i], &total.impulse, total.mass);
}
