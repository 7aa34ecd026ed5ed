/* Sums the impulses that a parallel loop gives to colliders, with the same bits for any number of
 * threads. impulses.clh does this job in kernels.
 *
 * Calls that run at once add to different slots, and the slots are summed in order afterwards.
 * There are two ways to make that repeatable:
 * - A slot is a block of the loop, and the blocks do not depend on the number of threads.
 * - A slot is a worker, and linear_quantum and angular_quantum are set. Then each sum is exact, so
 *   the order does not matter. */
#ifndef FFX_BODIES_ACCUMULATOR_H
#define FFX_BODIES_ACCUMULATOR_H

#include "bodies/colliders.h"

/* The arguments of ffx_collider_apply_impact. */
typedef struct ffx_impulse_sum {
    ffx_spatial impulse; /* N s, and N m s about the collider's position. */
    double mass;         /* In kg, of the liquid that treated the collider as immovable, or 0. */
    double padding;      /* Fills a cache line, so that no two slots share one. */
} ffx_impulse_sum;

/* A zeroed accumulator is empty. */
typedef struct ffx_impulse_accumulator {
    ffx_impulse_sum *sums; /* By collider and then by slot. */
    uint64_t *touched;     /* A bit for each collider that has a sum. */
    size_t collider_count, slot_count;
    /* Each impulse is rounded to a multiple of these powers of two, unless they are 0. */
    double linear_quantum, angular_quantum;
} ffx_impulse_accumulator;

/* Sizes the accumulator, which must be empty, as it is after ffx_accumulator_apply. */
ffx_status ffx_accumulator_reserve(ffx_context *context, ffx_impulse_accumulator *accumulator,
                                   size_t collider_count, size_t slot_count);
void ffx_accumulator_free(ffx_impulse_accumulator *accumulator);

/* Adds an impulse about the collider's position. `mass` is not rounded. Safe on worker threads. */
void ffx_accumulator_add(const ffx_impulse_accumulator *accumulator, size_t slot, size_t collider,
                         const ffx_spatial *impulse, double mass);

/* Adds an impulse that acts on the collider at `point`. Safe on worker threads. */
void ffx_accumulator_add_at(const ffx_impulse_accumulator *accumulator, size_t slot,
                            const ffx_colliders *colliders, size_t collider, ffx_vec3 point,
                            ffx_vec3 impulse, double mass);

/* Removes and returns the total of each collider that has one, by rising index:
 *
 *     ffx_impulse_sum total;
 *     for (size_t i = 0; ffx_accumulator_take_next(accumulator, &i, &total);)
 */
bool ffx_accumulator_take_next(ffx_impulse_accumulator *accumulator, size_t *collider,
                               ffx_impulse_sum *total);

/* Gives each collider its total through ffx_collider_apply_impact, and empties the accumulator. */
void ffx_accumulator_apply(ffx_impulse_accumulator *accumulator, ffx_colliders *colliders);

#endif
