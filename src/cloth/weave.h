/* A second layout of a grid's springs, for working out forces without gathers.
 *
 * On a grid each spring joins a vertex to the one a fixed number of places later, in one of six
 * directions, so the ends of successive springs are successive too. */
#ifndef FFX_CLOTH_WEAVE_H
#define FFX_CLOTH_WEAVE_H

#include "core/parallel.h"

#include "cloth/springs.h"

enum {
    FFX_WEAVE_DIRECTIONS = 6,
    FFX_WEAVE_LIMITED = 4,  /* The first directions, which the strain limit applies to. */
    FFX_WEAVE_COLUMNS = 12, /* Position, velocity, and the forces on either end. */
};

typedef struct ffx_weave {
    /* False for other meshes, and for grids so wide that a tile may be under two rows. */
    bool in_use;
    /* Two for each ffx_spring_kind; the last is the longest. */
    size_t offset[FFX_WEAVE_DIRECTIONS];
    ffx_range starts[FFX_MAX_SPRING_TILES]; /* The vertices at which a tile's springs start. */

    /* By tile, direction and start. A spring that does not exist is slack and has no stiffness. */
    float *rest_length, *stiffness, *damping;
    size_t stride;

    float *columns; /* Scratch: FFX_WEAVE_COLUMNS for each thread. */
    size_t column_length;
} ffx_weave;

ffx_status ffx_weave_build(ffx_context *context, ffx_weave *weave, const ffx_springs *springs,
                           const ffx_mesh *mesh);

/* Copies the springs' lengths, stiffness and damping. */
void ffx_weave_tune(ffx_weave *weave, const ffx_springs *springs);

void ffx_weave_free(ffx_weave *weave);

#endif
