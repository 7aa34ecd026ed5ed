/* Transfers: from the particles to the coarse nodes with trilinear weights, and from those nodes to
 * the vertices with a quadratic B-spline. */
#include "mesher/nodes.h"

enum {
    BATCH = 64,
    GATHER_RADIUS = 3,
    GATHER_SIDE = FFX_BRICK + 2 * GATHER_RADIUS,
    GATHER_NODES = GATHER_SIDE * GATHER_SIDE * GATHER_SIDE,
};

void FFX_SIMD_FUNCTION(ffx_mesher_splat)(const ffx_tile_job *job)
{
    const ffx_mesher_tile *tile = job->tile;
    if (tile->splat == FFX_NO_TILE)
        return;
    quad *nodes = memset(job->mesher->splats[tile->splat], 0, sizeof(ffx_splat));
    const float spacing = job->mesher->spacing;
    for (uint32_t first = tile->particles.begin; first < tile->particles.end; first += BATCH) {
        const uint32_t *order = job->mesher->bins.sort.order + first;
        const int count = (int)min_z(BATCH, tile->particles.end - first);
        float at[3][BATCH] = {0};
        for (int axis = 0; axis < 3; axis++) {
            const float *from = job->particles->position[axis];
            for (int i = 0; i < count; i++)
                at[axis][i] = ffx_tile_along(tile, spacing, axis, from[order[i]]);
        }
        uint32_t node[BATCH];
        for (int i = 0; i < count; i += FFX_LANES) {
            wide index = wide_set(0);
            for (int axis = 2; axis >= 0; axis--) {
                const wide along = wide_clamp(wide_load(at[axis] + i), 0, FFX_BRICK - 1e-5f);
                wide_store(at[axis] + i, along - wide_floor(along));
                index = index * (float)FFX_SPLAT + wide_floor(along);
            }
            wide_store_int(node + i, wide_to_int(index));
        }
        for (int i = 0; i < count; i++) {
            const quad value = {1, job->columns[0][order[i]], job->columns[1][order[i]],
                                job->columns[2][order[i]]};
            const quad far = value * at[2][i], near = value - far;
            const quad rows[4] = {near - near * at[1][i], near * at[1][i], far - far * at[1][i],
                                  far * at[1][i]};
            FFX_UNROLL
            for (int k = 0; k < 4; k++) {
                quad *pair = nodes + node[i] + (k % 2 + k / 2 * FFX_SPLAT) * (ptrdiff_t)FFX_SPLAT;
                const quad upper = rows[k] * at[0][i];
                pair[0] += rows[k] - upper;
                pair[1] += upper;
            }
        }
    }
}

/* The part of a neighbour's splat that falls within `radius` of this tile's nodes. */
typedef struct overlap {
    const quad *nodes; /* NULL if there is none. */
    int offset[3], begin[3], end[3];
} overlap;

static overlap overlap_with(const ffx_tile_job *job, int which, int radius)
{
    overlap part = {0};
    const uint32_t number = job->tile->neighbours[which];
    if (number == FFX_NO_TILE || job->mesher->tiles[number].splat == FFX_NO_TILE)
        return part;
    for (int axis = 0; axis < 3; axis++) {
        part.offset[axis] = FFX_BRICK * ffx_neighbour_tile_offset(which, axis);
        part.begin[axis] = max_i(0, -radius - part.offset[axis]);
        part.end[axis] = min_i(FFX_SPLAT, FFX_BRICK + radius - part.offset[axis]);
        if (part.begin[axis] >= part.end[axis])
            return part;
    }
    part.nodes = (const quad *)job->mesher->splats[job->mesher->tiles[number].splat];
    return part;
}

/* Sums the splats into a cube of nodes that reaches `radius` beyond the tile's. */
static void gather_splats(const ffx_tile_job *job, int radius, quad *cube)
{
    const int side = FFX_BRICK + 2 * radius;
    memset(cube, 0, sizeof *cube * (size_t)(side * side * side));
    for (int which = 0; which < FFX_TILE_NEIGHBOURS; which++) {
        const overlap part = overlap_with(job, which, radius);
        if (!part.nodes)
            continue;
        for (int z = part.begin[2]; z < part.end[2]; z++) {
            for (int y = part.begin[1]; y < part.end[1]; y++) {
                const int from = (z * FFX_SPLAT + y) * FFX_SPLAT;
                const int to =
                    ((z + part.offset[2] + radius) * side + y + part.offset[1] + radius) * side +
                    part.offset[0] + radius;
                for (int x = part.begin[0]; x < part.end[0]; x++)
                    cube[to + x] += part.nodes[from + x];
            }
        }
    }
}

static void find_solid_fractions(const ffx_tile_job *job, float *solid_fraction)
{
    const ffx_mesher *mesher = job->mesher;
    const float spacing = mesher->spacing;
    memset(solid_fraction, 0, sizeof(ffx_brick));
    if (!job->tile->near_collider)
        return;
    for (int row = 0; row < FFX_BRICK * FFX_BRICK; row++) {
        const int y = row % FFX_BRICK, z = row / FFX_BRICK;
        for (int x = 0; x < FFX_BRICK;) {
            const ffx_vec3 node = ffx_tile_point(job->tile, spacing, (float)x, (float)y, (float)z);
            const float distance =
                ffx_mesher_walls_distance(&mesher->walls, node, 10 * spacing, NULL) / spacing;
            /* Far from the solid's surface, the next few nodes have the same value. */
            const int alike = (int)clamp_f(fabsf(distance) - 1, 1, FFX_BRICK);
            for (const int end = min_i(x + alike, FFX_BRICK); x < end; x++)
                solid_fraction[row * FFX_BRICK + x] = ffx_tent_below(-distance);
        }
    }
}

void FFX_SIMD_FUNCTION(ffx_mesher_find_fractions)(const ffx_tile_job *job)
{
    quad *cube = (quad *)job->scratch;
    gather_splats(job, 0, cube);
    float *liquid_fraction = job->mesher->liquid_fraction[job->number];
    for (int node = 0; node < FFX_BRICK_NODES; node++)
        liquid_fraction[node] = cube[node][0];
    if (job->mesher->walls.colliders.count > 0)
        find_solid_fractions(job, job->mesher->solid_fraction[job->number]);
}

static quad interpolate(const quad *cube, const float at[3])
{
    float weights[3][3];
    for (int axis = 0, stride = 1; axis < 3; axis++, stride *= GATHER_SIDE)
        cube += (ptrdiff_t)stride * (ffx_spline_weights(at[axis], weights[axis]) + GATHER_RADIUS);
    quad sum = {0};
    FFX_UNROLL
    for (int z = 0; z < 3; z++) {
        quad plane = {0};
        FFX_UNROLL
        for (int y = 0; y < 3; y++) {
            const quad *row = cube + (ptrdiff_t)(z * GATHER_SIDE + y) * GATHER_SIDE;
            plane += (row[0] * weights[0][0] + row[1] * weights[0][1] + row[2] * weights[0][2]) *
                     weights[1][y];
        }
        sum += plane * weights[2][z];
    }
    return sum;
}

/* The nearest node that particles have reached. It serves the rare vertex with no particle beside
 * it, such as one where a void at a wall was filled. */
static quad nearest_with_weight(const quad *cube, const float at[3])
{
    quad nearest = {1, 0, 0, 0};
    float least = INFINITY;
    for (int node = 0; node < GATHER_NODES; node++) {
        if (cube[node][0] < 1e-3f)
            continue;
        const int x = node % GATHER_SIDE, y = node / GATHER_SIDE % GATHER_SIDE;
        const int z = node / (GATHER_SIDE * GATHER_SIDE);
        const ffx_vec3 gap = v3_sub(v3((float)x, (float)y, (float)z),
                                    v3_add(v3(at[0], at[1], at[2]), v3_all(GATHER_RADIUS)));
        if (v3_dot(gap, gap) < least) {
            least = v3_dot(gap, gap);
            nearest = cube[node];
        }
    }
    return nearest;
}

void FFX_SIMD_FUNCTION(ffx_mesher_interpolate)(const ffx_tile_job *job)
{
    const ffx_mesher_tile *tile = job->tile;
    if (tile->vertex_count == 0)
        return;
    quad *cube = (quad *)job->scratch;
    gather_splats(job, GATHER_RADIUS, cube);
    const float spacing = job->mesher->spacing;
    for (size_t i = tile->first_vertex; i < tile->first_vertex + tile->vertex_count; i++) {
        float at[3];
        FFX_UNROLL
        for (int axis = 0; axis < 3; axis++)
            at[axis] =
                clamp_f(ffx_tile_along(tile, spacing, axis, v3_get(job->mesh->vertices[i], axis)),
                        0.51f - GATHER_RADIUS, FFX_BRICK + GATHER_RADIUS - 1.51f);
        quad sum = interpolate(cube, at);
        if (sum[0] < 1e-6f)
            sum = nearest_with_weight(cube, at);
        const quad mean = sum / sum[0];
        FFX_UNROLL
        for (int k = 0; k < 3; k++)
            job->outputs[k][i * job->stride] = mean[k + 1];
    }
}
