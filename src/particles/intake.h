/* How newly added liquid enters a solver's step.
 *
 * Emitted particles each have a moment at which they leave their nozzle. Until then they wait
 * here, outside the set, so that no solver needs to know about them. */
#ifndef FFX_PARTICLES_INTAKE_H
#define FFX_PARTICLES_INTAKE_H

#include "bodies/colliders.h"
#include "particles/particles.h"

/* Seconds until a particle, moving at its velocity, reaches its nozzle. */
#define FFX_DELAY_ATTRIBUTE "ffx.delay"

typedef struct ffx_waiting {
    float delay;
    uint32_t row;
    uint64_t id;
} ffx_waiting;

/* A solver's scratch. Zeroed, it is ready for use. */
typedef struct ffx_intake {
    ffx_waiting *queue; /* By rising delay. */
    float *rows;        /* Every column of each waiting particle. */
    size_t count, released, row_length;
    float max_speed; /* Of those that wait, for the solver's substep limit. */
    ffx_box bounds;  /* Of their paths up to their nozzles. */
    /* Metres, which a grid solver sets to its cell size. A jet from a solid's face enters this far
     * out, as from a short pipe, or the grid's velocity at the wall, which is 0, would slow it. */
    float standoff;
} ffx_intake;

/* Removes the new particles that lie outside `domain` or inside a collider, counts them in
 * `removed`, and takes out those that must wait. On failure nothing has changed; on success
 * ffx_intake_end must follow. */
ffx_status ffx_intake_begin(ffx_intake *intake, ffx_particles *set, ffx_box domain,
                            const ffx_colliders *colliders, uint64_t *removed);

/* Appends the particles that leave their nozzle before `until`, where they are at `now` on their
 * straight path; both are seconds into the step. With `now` at the start of a substep and `until`
 * at its end, they start just behind the nozzle and the substep itself carries them out. */
void ffx_intake_release(ffx_intake *intake, ffx_particles *set, double until, double now);

/* Puts back those that still wait after `advanced` seconds, as new particles for the next step. */
void ffx_intake_end(ffx_intake *intake, ffx_particles *set, double advanced);

/* Holds `bounds` and, while any particles wait, their paths up to their nozzles. */
static inline ffx_box ffx_intake_include(const ffx_intake *intake, ffx_box bounds)
{
    return intake->released < intake->count ? box_union(bounds, intake->bounds) : bounds;
}

void ffx_intake_free(ffx_intake *intake);

#endif
