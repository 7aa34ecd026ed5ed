/* The last word between liquid and a movable boundary: a particle that passed through a triangle in
 * a substep is put back on its own side.
 *
 * Unlike the response of position-based dynamics, this moves the particle alone. Light cloth would
 * otherwise take nearly all of the move, and sweep over other particles. The impulse that ends the
 * approach is shared by inverse mass, so momentum is kept. */
#ifndef FFX_PARTICLES_BARRIER_H
#define FFX_PARTICLES_BARRIER_H

#include "core/dispatch.h"
#include "particles/boundary.h"
#include "particles/particles.h"

/* A solver's scratch. Zeroed, it is ready for use. */
typedef struct ffx_barrier {
    uint8_t *suspects; /* A bit for each particle. */
} ffx_barrier;

/* One substep's motion. The boundary went from its marked position to its position. */
typedef struct ffx_passage {
    ffx_boundary *boundary;
    size_t count;
    float spacing, mass;
    float *const *start;
    float *const *position; /* At the end of the substep; these two are corrected. */
    float *const *velocity;
} ffx_passage;

/* Adds its corrections to the boundary's tally, and gives the longest in `shift`, in metres. On
 * failure nothing has changed. */
ffx_status ffx_barrier_enforce(ffx_context *context, ffx_barrier *barrier,
                               const ffx_passage *passage, float *shift);
void ffx_barrier_free(ffx_barrier *barrier);

/* Sets the bits of the particles that may have come within `margin` metres of the boundary. */
FFX_DECLARE_KERNEL(void, ffx_barrier_suspect,
                   (const ffx_context *context, const ffx_passage *passage, float margin,
                    uint8_t *suspects));

#endif
