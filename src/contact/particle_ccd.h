/* Continuous collision detection (CCD) between liquid and a movable boundary: a particle that
 * passed through a triangle in a substep is put back on its own side.
 *
 * Unlike the response of position-based dynamics, this moves the particle alone. Light cloth would
 * otherwise take nearly all of the move, and sweep over other particles. The impulse that ends the
 * approach is shared by inverse mass, so momentum is kept. */
#ifndef FFX_CONTACT_PARTICLE_CCD_H
#define FFX_CONTACT_PARTICLE_CCD_H

#include "contact/boundary.h"
#include "exec/dispatch.h"
#include "particles/particles.h"

/* A solver's scratch. Zeroed, it is ready for use. */
typedef struct ffx_particle_ccd {
    uint8_t *candidates; /* A bit for each particle, set if it may have crossed. */
} ffx_particle_ccd;

/* One substep's motion. The boundary went from its marked position to its position. */
typedef struct ffx_ccd_motion {
    ffx_boundary *boundary;
    size_t count;
    float spacing, mass;
    float *const *start;
    float *const *position; /* `position` and `velocity`, at the substep's end, are corrected. */
    float *const *velocity;
} ffx_ccd_motion;

/* Puts back the particles that crossed. It counts the corrections in the boundary, and gives the
 * longest in `shift`, in metres. On failure nothing has changed. */
ffx_status ffx_particle_ccd_enforce(ffx_context *context, ffx_particle_ccd *ccd,
                                    const ffx_ccd_motion *motion, float *shift);
void ffx_particle_ccd_free(ffx_particle_ccd *ccd);

/* Sets the bits of the particles that may have come within `margin` metres of the boundary. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_particle_ccd_cull,
                          (const ffx_context *context, const ffx_ccd_motion *motion, float margin,
                           uint8_t *candidates));

#endif
