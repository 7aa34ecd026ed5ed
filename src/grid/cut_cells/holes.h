/* Continues the surface of a solid mesh across its holes and cracks, along the boundary of its
 * inside. Otherwise liquid would meet the solid's inside as if it were air. */
#ifndef FFX_GRID_CUT_CELLS_HOLES_H
#define FFX_GRID_CUT_CELLS_HOLES_H

#include "geometry/posed_shape.h"
#include "grid/cut_cells/cut_cells.h"

enum {
    /* Samples along the searched range: the brick, and an element more on each side, so that two
     * bricks agree on a hole between them. */
    HOLES_SIDE = (BRICK + 2) * SAMPLES + 1,
    HOLES_SAMPLES = HOLES_SIDE * HOLES_SIDE * HOLES_SIDE,
};

/* The search for one mesh's holes near one brick. A link leads from a sample up an axis, and has
 * the number 3 sample + axis. */
typedef struct ffx_holes {
    const ffx_posed_shape *posed;
    ffx_vec3 origin;           /* The first sample, in the world. */
    float step;                /* Metres between samples. */
    int32_t least[3], most[3]; /* The searched range, in samples of the whole grid. */
    size_t link_count;
    uint16_t links[3 * HOLES_SAMPLES]; /* The links that the surface crosses. */
    bool listed[3 * HOLES_SAMPLES];
    int8_t exits[3 * HOLES_SAMPLES]; /* A link's exits from the solid, less its entries. */
    int8_t votes[HOLES_SAMPLES];     /* 1 inside, -1 outside, or 0 if not yet tested. */
} ffx_holes;

/* Forgets the last mesh. Set `posed`, `origin`, `step`, `least` and `most` first. */
void ffx_holes_begin(ffx_holes *holes);
/* Records that a triangle crosses the link from `sample`. A link out of range is ignored. */
void ffx_holes_note_facet(ffx_holes *holes, const int32_t sample[3], int axis, bool leaves);
/* Appends to `links` those that pass through a hole, and returns the index of the first. */
size_t ffx_holes_find(ffx_holes *holes);
/* Gives a link's sample in the whole grid, and returns its axis. */
int ffx_holes_locate(const ffx_holes *holes, int link, int32_t sample[3]);

#endif
