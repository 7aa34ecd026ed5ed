/* Brings the particles that were added since the last step into a solver's step.
 *
 * Each emitted particle leaves its nozzle at its own time. Until then it waits in this queue,
 * outside the set, so that no solver needs to know about it. */
#ifndef FFX_PARTICLES_EMISSION_QUEUE_H
#define FFX_PARTICLES_EMISSION_QUEUE_H

#include "bodies/colliders.h"
#include "particles/particles.h"

typedef struct ffx_waiting {
    float delay;  /* When it leaves its nozzle, in seconds into the step. */
    uint32_t row; /* In the queue's `rows`. */
    uint64_t id;
} ffx_waiting;

/* A solver's scratch. Zeroed, it is ready for use. */
typedef struct ffx_emission_queue {
    ffx_waiting *queue; /* Sorted by delay. */
    float *rows;        /* Every column of each waiting particle. */
    size_t count, released, row_length;
    float max_speed; /* Of the waiting particles, for the solver's substep limit. */
    ffx_box bounds;  /* Of the waiting particles' paths up to their nozzles. */
    /* How far from a solid's face a jet enters, in metres, as if from a short pipe. A grid solver
     * sets its cell size here, or the grid's velocity of 0 at the wall would slow the jet. */
    float standoff;
} ffx_emission_queue;

/* Removes the new particles that lie outside `domain` or inside a collider, counts them in
 * `removed`, and moves those that must wait into the queue. On failure nothing has changed; on
 * success ffx_emission_queue_end must follow. */
ffx_status ffx_emission_queue_begin(ffx_emission_queue *emission, ffx_particles *set,
                                    ffx_box domain, const ffx_colliders *colliders,
                                    uint64_t *removed);

/* Appends the particles that leave their nozzle before `until`, where they are at `now` on their
 * straight path. Both times are seconds into the step. With `now` at the start of a substep and
 * `until` at its end, they start just behind the nozzle and the substep itself carries them out. */
void ffx_emission_queue_release(ffx_emission_queue *emission, ffx_particles *set, double until,
                                double now);

/* Returns to the set the particles that still wait after `advanced` seconds, as new particles for
 * the next step. */
void ffx_emission_queue_end(ffx_emission_queue *emission, ffx_particles *set, double advanced);

/* Extends `bounds` by the paths of the particles up to their nozzles, while any still wait. */
static inline ffx_box ffx_emission_queue_include(const ffx_emission_queue *emission, ffx_box bounds)
{
    return emission->released < emission->count ? box_union(bounds, emission->bounds) : bounds;
}

void ffx_emission_queue_free(ffx_emission_queue *emission);

#endif
