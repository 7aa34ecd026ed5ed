/* Cutting one brick of 4 x 4 x 4 elements. Along each axis, sample s of the whole grid lies s / 4 +
 * 5/8 cells from the domain's lower wall, so element c has the samples 4 c to 4 c + 3. */
#ifndef FFX_GRID_CUT_CELLS_BRICK_H
#define FFX_GRID_CUT_CELLS_BRICK_H

#include "grid/cut_cells/holes.h"
#include "grid/grid.h"

enum {
    BRICK_SAMPLES = BRICK * SAMPLES,
    BRICK_ELEMENTS = BRICK * BRICK * BRICK,
    /* The first sample in the domain. The lower wall lies half a cell before node 0. */
    FIRST_SAMPLE = -2,
    /* The fixed-point value of 1 in a normal. */
    UNIT_NORMAL = 32767,
    MAX_RECORDS = 12, /* The most ffx_piece records of one element. */
};

/* The domain's lower wall, in samples. */
#define WALL_SAMPLE (-2.5)

/* A small offset of all samples, in samples, so that no wall at a round coordinate passes exactly
 * through them. */
static const double OFF_GRID[3] = {0.00124, 0.00228, 0.00332};

/* Where the link from a sample to its neighbour first meets a collider's surface. */
typedef struct ffx_link_hit {
    float distance;    /* From the sample, as a fraction of the link. */
    int16_t normal[3]; /* The surface's unit normal, times UNIT_NORMAL. */
    bool from_inside;  /* The sample lies behind the surface of a solid. */
    uint32_t collider;
} ffx_link_hit;

/* A worker's scratch for cutting one brick. */
typedef struct ffx_crossings {
    const ffx_grid_frame *frame;
    int32_t first[3];               /* The brick's first sample. */
    int32_t least[3], most[3];      /* The range of its samples that lie in the domain. */
    uint64_t cut;                   /* A bit for each element with a blocked link. */
    bool buried;                    /* The brick lies wholly within a solid. */
    uint64_t solid[BRICK_ELEMENTS]; /* By element: the samples that lie within a convex solid. */
    /* By element and by direction, 2 axis + side: a bit for each sample whose link is blocked. An
     * entry of `hits` is valid only where that bit is set. */
    uint64_t blocked[BRICK_ELEMENTS][6];
    ffx_link_hit hits[BRICK_ELEMENTS][6][64];
    ffx_piece records[BRICK_ELEMENTS * MAX_RECORDS];
    ffx_holes holes; /* Reused for each mesh in turn. */
} ffx_crossings;

/* crossings.c. The world bounds of a cube of elements. `corner` is its first element, counted from
 * the domain's corner. */
ffx_box ffx_brick_bounds(const ffx_grid_frame *frame, const int32_t corner[3], int elements);
void ffx_crossings_begin(ffx_crossings *brick, const ffx_grid_frame *frame,
                         const int32_t corner[3]);
/* Blocks the links that a collider's surface crosses. `bounds` are the brick's. */
void ffx_crossings_add(ffx_crossings *brick, ffx_box bounds, const ffx_posed_shape *posed,
                       uint32_t collider);

/* pieces.c. Fills `records` from the blocked links, and returns their number. */
size_t ffx_crossings_to_pieces(ffx_crossings *brick);

#endif
