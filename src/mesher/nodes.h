/* What the mesher's kernels share for reading a tile's coarse and fine nodes.
 *
 * A halo is a dense copy of a tile's coarse nodes with those of its 26 neighbours, so that a
 * stencil needs no tests at the tile's edge. */
#ifndef FFX_MESHER_NODES_H
#define FFX_MESHER_NODES_H

#include "math/wide.h"
#include "mesher/mesher.h"

enum {
    HALO_Y = FFX_HALO_SIDE,
    HALO_Z = FFX_HALO_SIDE * FFX_HALO_SIDE,
};

/* The index of a node in a halo. The tile's own nodes are 0 to 7 along each axis. */
FFX_INLINE int halo_index(int x, int y, int z)
{
    return (x + FFX_BRICK) + (y + FFX_BRICK) * HALO_Y + (z + FFX_BRICK) * HALO_Z;
}

/* The integral of a node's tent function up to `at` spacings from the node, along one axis. */
FFX_INLINE float ffx_tent_below(float at)
{
    const float t = clamp_f(at, -1, 1);
    return 0.5f + t - 0.5f * t * fabsf(t);
}

/* Fills a halo as far as `radius` nodes beyond the tile. Missing tiles give zeros. */
static inline void halo_gather(const ffx_mesher_tile *tile, ffx_brick *bricks, int radius,
                               float *halo)
{
    static const ffx_brick nothing;
    for (int line = 0; line < 9; line++) {
        const float *from[3];
        for (int k = 0; k < 3; k++) {
            const uint32_t number = tile->neighbours[3 * line + k];
            from[k] = number == FFX_NO_TILE ? nothing : bricks[number];
        }
        const int y0 = (line % 3 - 1) * FFX_BRICK, z0 = (line / 3 - 1) * FFX_BRICK;
        const int y_end = min_i(FFX_BRICK, FFX_BRICK + radius - y0);
        const int z_end = min_i(FFX_BRICK, FFX_BRICK + radius - z0);
        for (int z = max_i(0, -radius - z0); z < z_end; z++) {
            for (int y = max_i(0, -radius - y0); y < y_end; y++) {
                float *to = halo + halo_index(-FFX_BRICK, y0 + y, z0 + z);
                const int row = (z * FFX_BRICK + y) * FFX_BRICK;
                FFX_UNROLL
                for (int x = 0; x < FFX_HALO_SIDE; x += FFX_LANES)
                    wide_store(to + x, wide_load(from[x / FFX_BRICK] + row + x % FFX_BRICK));
            }
        }
    }
}

/* The box to which samples of the level are clamped, in spacings from the tile's corner. It is half
 * a spacing inside the domain, where the particles are, so the surface meets a face at a right
 * angle. */
static inline ffx_box sampling_box(const ffx_tile_job *job)
{
    const ffx_box box = ffx_tile_box(job->tile, job->mesher->spacing, job->mesher->walls.box);
    const ffx_vec3 inset = v3_min(v3_scale(v3_sub(box.upper, box.lower), 0.5f), v3_all(0.5f));
    return (ffx_box){v3_add(box.lower, inset), v3_sub(box.upper, inset)};
}

FFX_INLINE float clamp_to_box(ffx_box box, int axis, float at)
{
    return clamp_f(at, v3_get(box.lower, axis), v3_get(box.upper, axis));
}

/* A fine node that is nearer than this to a wall, in cells, counts as in the wall, so that no
 * triangle shrinks to a point. */
#define FINE_WALL_GAP 0.02f

/* The field on a tile's fine nodes: the level plus the metaballs, less FFX_ISOVALUE. It is positive
 * in the liquid. Classifying and placing vertices each evaluate it, which is cheaper than storing
 * it. */
typedef struct ffx_fine_field {
    float *values; /* At node (0, 0, 0). Nodes -1 to cells + 1 exist along each axis. */
    ptrdiff_t stride[3];
} ffx_fine_field;

/* Evaluates the field on the tile's fine nodes, into the job's scratch. */
FFX_DECLARE_SIMD_FUNCTION(ffx_fine_field, ffx_mesher_sample_fine, (const ffx_tile_job *job));

/* Clears the bits of the nodes that a shell separates from the liquid. Overwrites the scratch. */
void ffx_mesher_clear_behind_shells(const ffx_tile_job *job, uint64_t *inside);

/* The domain, in the coordinates of the tile's fine nodes. */
static inline ffx_box fine_box(const ffx_tile_job *job)
{
    const ffx_box box = ffx_tile_box(job->tile, job->mesher->cell_size, job->mesher->walls.box);
    return (ffx_box){v3_sub(box.lower, v3_all(0.5f)), v3_sub(box.upper, v3_all(0.5f))};
}

static inline ffx_vec3 fine_point(const ffx_tile_job *job, ffx_vec3 node)
{
    return ffx_tile_point(job->tile, job->mesher->cell_size, node.x + 0.5f, node.y + 0.5f,
                          node.z + 0.5f);
}

/* The number of a tile's first row in `inside` and `cut_rows`. */
static inline size_t fine_first_row(const ffx_mesher *mesher, size_t number)
{
    return number * (size_t)(mesher->cells * mesher->cells);
}

#endif
