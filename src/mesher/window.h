/* A window is a tile's coarse nodes with those of its neighbours, as one dense array. */
#ifndef FFX_MESHER_WINDOW_H
#define FFX_MESHER_WINDOW_H

#include "exec/parallel.h"
#include "math/wide.h"
#include "mesher/mesher.h"

enum {
    WINDOW_Y = FFX_WINDOW,
    WINDOW_Z = FFX_WINDOW * FFX_WINDOW,
};

/* The tile's own nodes are 0 to 7 along each axis. */
FFX_INLINE int window_index(int x, int y, int z)
{
    return (x + FFX_BRICK) + (y + FFX_BRICK) * WINDOW_Y + (z + FFX_BRICK) * WINDOW_Z;
}

/* The share of a node's tent weight that lies less than `at` spacings from it along an axis. */
FFX_INLINE float ffx_tent_below(float at)
{
    const float t = clamp_f(at, -1, 1);
    return 0.5f + t - 0.5f * t * fabsf(t);
}

/* Copies the nodes within `radius` of the tile's own. Missing tiles give zeros. */
static inline void window_gather(const ffx_mesher_tile *tile, ffx_brick *bricks, int radius,
                                 float *window)
{
    static const ffx_brick nothing;
    for (int line = 0; line < 9; line++) {
        const float *from[3];
        for (int k = 0; k < 3; k++) {
            const uint32_t number = tile->around[3 * line + k];
            from[k] = number == FFX_NO_TILE ? nothing : bricks[number];
        }
        const int y0 = (line % 3 - 1) * FFX_BRICK, z0 = (line / 3 - 1) * FFX_BRICK;
        const int y_end = min_i(FFX_BRICK, FFX_BRICK + radius - y0);
        const int z_end = min_i(FFX_BRICK, FFX_BRICK + radius - z0);
        for (int z = max_i(0, -radius - z0); z < z_end; z++) {
            for (int y = max_i(0, -radius - y0); y < y_end; y++) {
                float *to = window + window_index(-FFX_BRICK, y0 + y, z0 + z);
                const int row = (z * FFX_BRICK + y) * FFX_BRICK;
                FFX_UNROLL
                for (int x = 0; x < FFX_WINDOW; x += FFX_LANES)
                    wide_store(to + x, wide_load(from[x / FFX_BRICK] + row + x % FFX_BRICK));
            }
        }
    }
}

/* Where the level is read, in spacings from the tile's corner: at least half a spacing within the
 * domain, where the particles are. The surface thus meets a face at a right angle. */
static inline ffx_box window_box(const ffx_tile_job *job)
{
    const ffx_box box = ffx_tile_box(job->tile, job->mesher->spacing, job->mesher->vessel.box);
    const ffx_vec3 inset = v3_min(v3_scale(v3_sub(box.upper, box.lower), 0.5f), v3_all(0.5f));
    return (ffx_box){v3_add(box.lower, inset), v3_sub(box.upper, inset)};
}

FFX_INLINE float window_held(ffx_box box, int axis, float at)
{
    return clamp_f(at, v3_get(box.lower, axis), v3_get(box.upper, axis));
}

#endif
