/* Drops, threads and sheets are too thin to raise the level to 1/2. Their particles become
 * metaballs (Blinn 1982), each as heavy as it takes to make up for that. */
#include "mesher/window.h"

#include "core/memory.h"

FFX_INLINE float mix(quad row, const float weights[3])
{
    return row[0] * weights[0] + row[1] * weights[1] + row[2] * weights[2];
}

/* The level at a particle. On the bulk's surface, where it is 1/2 too, its rise over about a
 * spacing is added, so that no blob stands out of calm water. */
static float crest_at(const float *level, const float *broad, const float at[3])
{
    float weights[3][3], slopes[3][3];
    int first[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = ffx_spline_weights(at[axis], weights[axis]);
        const float t = at[axis] - (float)(first[axis] + 1);
        slopes[axis][0] = t - 0.5f;
        slopes[axis][1] = -2 * t;
        slopes[axis][2] = t + 0.5f;
    }
    quad levels = {0}, broads = {0}, along_y = {0}, along_z = {0};
    FFX_UNROLL
    for (int k = 0; k < 9; k++) {
        const int y = k % 3, z = k / 3, node = window_index(first[0], first[1] + y, first[2] + z);
        const quad row = quad_load(level + node);
        levels += row * (weights[1][y] * weights[2][z]);
        broads += quad_load(broad + node) * (weights[1][y] * weights[2][z]);
        along_y += row * (slopes[1][y] * weights[2][z]);
        along_z += row * (weights[1][y] * slopes[2][z]);
    }
    const ffx_vec3 slope =
        v3(mix(levels, slopes[0]), mix(along_y, weights[0]), mix(along_z, weights[0]));
    const float bulkiness = clamp_f((mix(broads, weights[0]) - 0.08f) / 0.13f, 0, 1);
    return mix(levels, weights[0]) + 0.8f * bulkiness * v3_length(slope);
}

/* The weight with which a lone particle, a row of them and a sheet each hold their own volume. It
 * was fitted with the gains of level_simd.c. Marching cubes cuts more off a drop the larger the
 * `cell`, which is in spacings. */
static float weight_for(float crest, float cell)
{
    const float lone = 0.745f + 0.58f * cell * cell;
    const struct {
        float crest, weight;
    } knots[] = {{-0.2f, lone + 0.3f}, {0.08f, lone},  {0.125f, lone - 0.04f},
                 {0.19f, 0.48f},       {0.42f, 0.19f}, {0.555f, 0}};
    for (size_t k = 1; k < FFX_COUNT_OF(knots); k++) {
        if (crest < knots[k].crest) {
            const float t = (crest - knots[k - 1].crest) / (knots[k].crest - knots[k - 1].crest);
            return knots[k - 1].weight + max_f(t, 0) * (knots[k].weight - knots[k - 1].weight);
        }
    }
    return 0;
}

void FFX_KERNEL(ffx_mesher_find_blobs)(const ffx_tile_job *job)
{
    const ffx_mesher *mesher = job->mesher;
    ffx_mesher_tile *tile = job->tile;
    if (tile->splat == FFX_NO_TILE || tile->least_level > 0.9f)
        return;
    float *level = job->scratch, *broad = level + FFX_WINDOW_NODES;
    window_gather(tile, mesher->level, 3, level);
    window_gather(tile, mesher->broad, 3, broad);
    const float cell = mesher->cell_size / mesher->spacing;
    const ffx_box held = window_box(job);
    ffx_blob *blobs = mesher->blobs + tile->particles.begin;
    uint32_t count = 0;
    for (uint32_t k = tile->particles.begin; k < tile->particles.end; k++) {
        const uint32_t particle = mesher->bins.sort.order[k];
        ffx_blob blob;
        int nearest[3];
        FFX_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const float at = ffx_tile_along(tile, mesher->spacing, axis,
                                            job->particles->position[axis][particle]);
            blob.at[axis] = clamp_f(window_held(held, axis, at), -0.5f, FFX_BRICK + 0.5f);
            nearest[axis] = (int)(blob.at[axis] + 0.5f);
        }
        if (level[window_index(nearest[0], nearest[1], nearest[2])] > 0.8f)
            continue;
        blob.weight = weight_for(crest_at(level, broad, blob.at), cell);
        if (blob.weight > 0)
            blobs[count++] = blob;
    }
    tile->blob_count = count;
}
