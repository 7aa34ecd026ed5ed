/* The last word between liquid and a movable boundary: a particle that passed through a triangle in
 * a substep is put back on its own side.
 *
 * Unlike the response of position-based dynamics, this moves the particle alone. Light cloth would
 * otherwise take nearly all of the move, and sweep over other particles. The impulse that ends the
 * approach is shared by inverse mass, so momentum is kept. */
#ifndef FFX_PARTICLES_BARRIER_H
#define FFX_PARTICLES_BARRIER_H

#include "particles/boundary.h"
#include "particles/cells.h"
#include "particles/particles.h"

/* A particle and a triangle that are near enough to be tested. */
typedef struct ffx_suspect {
    uint32_t particle, triangle;
} ffx_suspect;

/* A solver's scratch. Zeroed, it is ready for use. */
typedef struct ffx_barrier {
    ffx_suspect *suspects;
    size_t suspect_count;
    uint32_t *first; /* Each triangle's first suspect. */
    uint32_t *keys;  /* Each suspect's particle. */
    ffx_sort by_particle;
    float slack; /* Metres that particles and triangles may yet close in. Zero it on reordering. */
} ffx_barrier;

/* One substep's motion. The boundary went from its marked position to its position. */
typedef struct ffx_passage {
    ffx_boundary *boundary;
    const ffx_particles *set; /* At the start of the substep. */
    const ffx_cells *cells;   /* In whose order the set is. */
    float strayed;            /* The furthest that a particle is from where it was sorted. */
    float moved;              /* The furthest that one went in the substep. */
    float *const *position;   /* At the end of the substep; these two are corrected. */
    float *const *velocity;
} ffx_passage;

/* Adds its corrections to the boundary's tally, and gives the longest in `shift`, in metres. On
 * failure nothing has changed. */
ffx_status ffx_barrier_enforce(ffx_context *context, ffx_barrier *barrier,
                               const ffx_passage *passage, float *shift);
void ffx_barrier_free(ffx_barrier *barrier);

#endif
