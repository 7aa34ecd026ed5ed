/* Drops, threads and sheets are too thin to raise the level to 1/2. Their particles become
 * metaballs (Blinn 1982), each as heavy as it takes to make up for that. */
#include "surface/fine.h"

/* The level at a particle plus its rise over a spacing: about the highest that is near. */
static float crest_near(const float *window, const float at[3])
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
    quad level = {0}, along_y = {0}, along_z = {0};
    FFX_UNROLL
    for (int k = 0; k < 9; k++) {
        const int y = k % 3, z = k / 3;
        const quad row = quad_load(window + window_index(first[0], first[1] + y, first[2] + z));
        level += row * (weights[1][y] * weights[2][z]);
        along_y += row * (slopes[1][y] * weights[2][z]);
        along_z += row * (weights[1][y] * slopes[2][z]);
    }
    float value = 0;
    ffx_vec3 slope = v3_all(0);
    FFX_UNROLL
    for (int x = 0; x < 3; x++) {
        value += level[x] * weights[0][x];
        slope = v3_add(slope, v3(level[x] * slopes[0][x], along_y[x] * weights[0][x],
                                 along_z[x] * weights[0][x]));
    }
    return value + 1 * v3_length(slope);
}

/* The weight with which a lone particle, a row of them and a sheet each hold their own volume. */
static float weight_for(float crest, float cell)
{
    const float knots[][2] = {{0, 0.8f + 0.4f * cell * cell},
                              {0.08f, 0.8f + 0.4f * cell * cell},
                              {0.17f, 0.46f},
                              {0.42f, 0.12f},
                              {0.57f, 0}};
    for (size_t k = 1; k < sizeof knots / sizeof *knots; k++) {
        if (crest < knots[k][0]) {
            const float t = (crest - knots[k - 1][0]) / (knots[k][0] - knots[k - 1][0]);
            return knots[k - 1][1] + max_f(t, 0) * (knots[k][1] - knots[k - 1][1]);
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
    float *window = job->scratch;
    window_gather(tile, mesher->level, 3, window);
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
        if (window[window_index(nearest[0], nearest[1], nearest[2])] > 0.8f)
            continue;
        blob.weight = weight_for(crest_near(window, blob.at), cell);
        if (blob.weight > 0)
            blobs[count++] = blob;
    }
    tile->blob_count = count;
}
