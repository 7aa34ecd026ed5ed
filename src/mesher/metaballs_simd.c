/* Drops, threads and sheets are too thin to raise the level to 1/2. Their particles become
 * metaballs (Blinn 1982), each with the weight that makes up the difference. */
#include "mesher/nodes.h"

#include "core/memory.h"

FFX_INLINE float mix(quad row, const float weights[3])
{
    return row[0] * weights[0] + row[1] * weights[1] + row[2] * weights[2];
}

/* The level at a particle. Near the bulk, the level's rise over 0.8 spacings is added: particles at
 * a calm surface have a level of only about 1/2, and must not become metaballs. */
static float peak_level_at(const float *level, const float *broad, const float at[3])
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
        const int y = k % 3, z = k / 3, node = halo_index(first[0], first[1] + y, first[2] + z);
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

/* A metaball's weight, from peak_level_at its particle. The curve lets a lone particle, a row and a
 * sheet each hold their own volume, and was fitted with the gains of level_simd.c. Marching cubes
 * cuts more off a drop the larger the `cell`, which is in spacings. */
static float weight_for(float peak, float cell)
{
    const float lone = 0.745f + 0.58f * cell * cell;
    const struct {
        float peak, weight;
    } knots[] = {{-0.2f, lone + 0.3f}, {0.08f, lone},  {0.125f, lone - 0.04f},
                 {0.19f, 0.48f},       {0.42f, 0.19f}, {0.555f, 0}};
    for (size_t k = 1; k < FFX_COUNT_OF(knots); k++) {
        if (peak < knots[k].peak) {
            const float t = (peak - knots[k - 1].peak) / (knots[k].peak - knots[k - 1].peak);
            return knots[k - 1].weight + max_f(t, 0) * (knots[k].weight - knots[k - 1].weight);
        }
    }
    return 0;
}

void FFX_SIMD_FUNCTION(ffx_mesher_make_metaballs)(const ffx_tile_job *job)
{
    const ffx_mesher *mesher = job->mesher;
    ffx_mesher_tile *tile = job->tile;
    if (tile->splat == FFX_NO_TILE || tile->least_level > 0.9f)
        return;
    float *level = job->scratch, *broad = level + FFX_HALO_NODES;
    halo_gather(tile, mesher->level, 3, level);
    halo_gather(tile, mesher->broad, 3, broad);
    const float cell = mesher->cell_size / mesher->spacing;
    const ffx_box clamp_box = sampling_box(job);
    ffx_metaball *metaballs = mesher->metaballs + tile->particles.begin;
    uint32_t count = 0;
    for (uint32_t k = tile->particles.begin; k < tile->particles.end; k++) {
        const uint32_t particle = mesher->bins.sort.order[k];
        ffx_metaball ball;
        int nearest[3];
        FFX_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            const float at = ffx_tile_along(tile, mesher->spacing, axis,
                                            job->particles->position[axis][particle]);
            ball.at[axis] = clamp_f(clamp_to_box(clamp_box, axis, at), -0.5f, FFX_BRICK + 0.5f);
            nearest[axis] = (int)(ball.at[axis] + 0.5f);
        }
        if (level[halo_index(nearest[0], nearest[1], nearest[2])] > 0.8f)
            continue;
        ball.weight = weight_for(peak_level_at(level, broad, ball.at), cell);
        if (ball.weight > 0)
            metaballs[count++] = ball;
    }
    tile->metaball_count = count;
}
