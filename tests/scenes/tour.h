/* A small scene that uses every module, with loops just long enough to run on several threads.
 *
 * It does no arithmetic of its own, so only the library can tell the floating-point mode, and it
 * holds subnormal numbers. */
#ifndef TESTS_SCENES_TOUR_H
#define TESTS_SCENES_TOUR_H

#include "scenes/scene.h"

typedef struct tour {
    ffx_context *context;
    ffx_particles *water;
    ffx_emitter *tap;
    ffx_shape *rock;
    ffx_flip *flip;
    ffx_sph *sph;
    ffx_cloth *sheet;
    ffx_coupling *coupling;
    ffx_turbulence *waves;
    ffx_mesher *mesher;
    ffx_preview *preview;
} tour;

tour tour_create(ffx_context *context);
void tour_destroy(const tour *t);

/* Steps, saves, restores, meshes, draws, writes and reads. Returns a hash of all that came out. */
uint64_t tour_go(const tour *t);

/* All three. */
uint64_t tour_run(ffx_context *context);

/* An octahedron that cuts into the water. */
ffx_mesh *tour_rock(ffx_context *context);
uint64_t tour_hash_mesh(uint64_t hash, const ffx_mesh *mesh);

#endif
