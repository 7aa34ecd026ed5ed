/* The field on a tile's fine nodes: the level and the blobs, less FFX_SURFACE_LEVEL. It is cheaper
 * to work out twice than to keep. */
#ifndef FFX_MESHER_FINE_H
#define FFX_MESHER_FINE_H

#include "mesher/window.h"

/* In cells. A node that is nearer to a wall counts as within it, so no triangle is a point. */
#define FINE_WALL_GAP 0.02f

typedef struct ffx_fine {
    float *values; /* At node (0, 0, 0). Nodes -1 to cells + 1 exist along each axis. */
    ptrdiff_t stride[3];
} ffx_fine;

/* The result lies in the job's scratch. */
FFX_DECLARE_KERNEL(ffx_fine, ffx_mesher_sample, (const ffx_tile_job *job));

/* Dries the tile's nodes that lie across a shell from the liquid. Overwrites the scratch. */
void ffx_mesher_clear_behind_shells(const ffx_tile_job *job, uint64_t *wet);

/* The domain in the numbers of the tile's fine nodes. */
static inline ffx_box fine_box(const ffx_tile_job *job)
{
    const ffx_box box = ffx_tile_box(job->tile, job->mesher->cell_size, job->mesher->vessel.box);
    return (ffx_box){v3_sub(box.lower, v3_all(0.5f)), v3_sub(box.upper, v3_all(0.5f))};
}

static inline ffx_vec3 fine_point(const ffx_tile_job *job, ffx_vec3 node)
{
    return ffx_tile_point(job->tile, job->mesher->cell_size, node.x + 0.5f, node.y + 0.5f,
                          node.z + 0.5f);
}

/* The number of a tile's first row in `wet` and `cut_rows`. */
static inline size_t fine_first_row(const ffx_mesher *mesher, size_t number)
{
    return number * (size_t)(mesher->cells * mesher->cells);
}

/* Bits 0 to count - 1, for a count from 0 to 64. */
static inline uint64_t fine_low_bits(int count)
{
    return count < 64 ? ((uint64_t)1 << count) - 1 : UINT64_MAX;
}

#endif
