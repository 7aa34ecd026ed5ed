/* Advection and the band constraint, which are both sums over the coarse particles around each
 * surface point. Close points form a cluster that shares one search. Its points fill the lanes, and
 * each particle found is broadcast to them. */
#include "exec/parallel.h"
#include "math/wide.h"
#include "turbulence/coarse.h"

#define KERNEL_RADIUS 2.0f /* Of the advection's weights, and of the band's Gaussians. */
/* Each particle adds exp(-FALLOFF d^2) to the band's sum. With this value, the inner envelopes of
 * two particles 1.5 apart just touch. */
#define FALLOFF 2.2180710f
/* Walls within this distance mirror the liquid. A farther one would add under 1% to the band's
 * sum. */
#define MIRROR_RADIUS 1.25f
/* A point is behind a thin collider if the band's sum at its image is over this many times its
 * own. */
#define OCCLUSION_RATIO 1.5f
#define CLUSTER_EXTENT 2.3f

enum {
    CLUSTER_SIZE = 24,
    BATCH_SIZE = 512,
    BLOCK_SIZE = 6 * CLUSTER_SIZE
};

typedef struct cluster {
    int count;
    ffx_box bounds;
    size_t source[CLUSTER_SIZE]; /* The index of the point that each member stands for. */
    float position[3][CLUSTER_SIZE];
    float weight[CLUSTER_SIZE], vector[3][CLUSTER_SIZE]; /* Sums over particles: see add_batch. */
} cluster;

static void cluster_clear(cluster *members)
{
    *members = (cluster){.bounds = box_empty()};
}

static void cluster_add(cluster *members, ffx_vec3 position, size_t source)
{
    const int m = members->count++;
    members->bounds = box_include(members->bounds, position);
    members->source[m] = source;
    members->position[0][m] = position.x;
    members->position[1][m] = position.y;
    members->position[2][m] = position.z;
}

static ffx_vec3 cluster_vector(const cluster *members, int m)
{
    return v3(members->vector[0][m], members->vector[1][m], members->vector[2][m]);
}

/* Takes live points off the front of `range` while they stay close together. Returns false if there
 * are none left. */
static bool next_cluster(cluster *members, const ffx_surface_point *points, bool skip_known,
                         ffx_range *range)
{
    cluster_clear(members);
    for (; range->begin < range->end && members->count < CLUSTER_SIZE; range->begin++) {
        const ffx_surface_point *point = &points[range->begin];
        if (point->role != FFX_POINT_LIVE || (skip_known && point->level_known))
            continue;
        const ffx_box grown = box_include(members->bounds, point->position);
        const ffx_vec3 extent = v3_sub(grown.upper, grown.lower);
        if (max_f(extent.x, max_f(extent.y, extent.z)) > CLUSTER_EXTENT)
            break;
        cluster_add(members, point->position, range->begin);
    }
    return members->count > 0;
}

/* exp(-FALLOFF d^2) within 0.0004, as the eighth power of a cubic that is fitted up to
 * KERNEL_RADIUS. */
FFX_INLINE wide gaussian(wide squared)
{
    wide root = 1 - squared * (0.2767047f - squared * (0.03694509f - squared * 0.0024778f));
    root *= root;
    root *= root;
    return wide_keep(squared < KERNEL_RADIUS * KERNEL_RADIUS, root * root);
}

/* Particle k's displacement and a weight of 1, or zeros if it has been removed. */
FFX_INLINE quad motion_of(const ffx_coarse_motion *motion, uint32_t k, float inverse_unit)
{
    const uint32_t i = motion->successors[k];
    if (i == FFX_PARTICLE_GONE)
        return (quad){0};
    quad moved = {0, 0, 0, 1};
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++)
        moved[axis] = ffx_in_coarse_units(motion->after->position[axis][i], inverse_unit) -
                      motion->before->position[axis][k];
    return moved;
}

/* With a `motion`, sums bell-shaped weights and the weighted displacements. Without, it sums
 * Gaussians and the weighted offsets from the particles. */
FFX_INLINE void add_batch(const ffx_coarse_motion *motion, const ffx_coarse *coarse,
                          cluster *members, const uint32_t *batch, const uint32_t *end)
{
    float *const positions[3] = {members->position[0], members->position[1], members->position[2]};
    float *const vectors[3] = {members->vector[0], members->vector[1], members->vector[2]};
    quad moves[BATCH_SIZE + FFX_LANES];
    if (motion) {
        const float inverse_unit = 1 / ffx_coarse_scale(&motion->after->config);
        for (const uint32_t *k = batch; k < end; k++)
            moves[k - batch] = motion_of(motion, *k, inverse_unit);
    }
    for (int m = 0; m < members->count; m += FFX_LANES) {
        const wide3 position = wide3_load(positions, m);
        wide3 vector = wide3_load(vectors, m);
        wide total = wide_load(members->weight + m);
        for (const uint32_t *k = batch; k < end; k++) {
            const wide3 offset = wide3_sub(position, wide3_set(v3_load(coarse->position, *k)));
            const wide squared = wide3_dot(offset, offset);
            if (motion) {
                const float *moved = (const float *)&moves[k - batch];
                const wide room = wide_positive_part(KERNEL_RADIUS * KERNEL_RADIUS - squared),
                           weight = room * room;
                vector =
                    wide3_add_scaled(vector, wide3_set(v3(moved[0], moved[1], moved[2])), weight);
                total += weight * moved[3];
            } else {
                const wide weight = gaussian(squared);
                vector = wide3_add_scaled(vector, offset, weight);
                total += weight;
            }
        }
        wide3_store(vectors, m, vector);
        wide_store(members->weight + m, total);
    }
}

/* Calls add_batch on the particles within the kernel's radius of the cluster's bounds. */
FFX_INLINE void sum_particles(const ffx_coarse_motion *motion, const ffx_coarse *coarse,
                              cluster *members)
{
    if (coarse->count == 0)
        return;
    const ffx_box searched = box_expand(members->bounds, KERNEL_RADIUS);
    const ffx_cell first = ffx_cells_locate(&coarse->cells, searched.lower);
    const ffx_cell last = ffx_cells_locate(&coarse->cells, searched.upper);
    const wide3 lower = wide3_set(members->bounds.lower), upper = wide3_set(members->bounds.upper);
    uint32_t batch[BATCH_SIZE + 2 * FFX_LANES], *end = batch;
    for (int32_t z = first.z; z <= last.z; z++) {
        for (int32_t y = first.y; y <= last.y; y++) {
            const ffx_run run = ffx_cells_row(&coarse->cells, first.x, last.x, y, z);
            for (uint32_t k = run.begin; k < run.end; k += FFX_LANES) {
                const wide3 p = wide3_load(coarse->position, k);
                const wide3 gap = {p.x - wide_min(wide_max(p.x, lower.x), upper.x),
                                   p.y - wide_min(wide_max(p.y, lower.y), upper.y),
                                   p.z - wide_min(wide_max(p.z, lower.z), upper.z)};
                const wide_int near = wide3_dot(gap, gap) < KERNEL_RADIUS * KERNEL_RADIUS;
                end = wide_append_indices(end, k, wide_bits(near & wide_before(k, run.end)));
                if (end >= batch + BATCH_SIZE) {
                    add_batch(motion, coarse, members, batch, end);
                    end = batch;
                }
            }
        }
    }
    add_batch(motion, coarse, members, batch, end);
}

typedef struct advect_job {
    const ffx_coarse_motion *motion;
    ffx_surface_point *points;
    ffx_blocks blocks; /* Fixed blocks, since the clusters in them decide the order of the sums. */
    float inverse_dt;
} advect_job;

static void advect_block(const void *data, size_t block, size_t worker)
{
    (void)worker;
    const advect_job job = *(const advect_job *)data;
    cluster members;
    ffx_range range = ffx_block(job.blocks, block);
    while (next_cluster(&members, job.points, false, &range)) {
        sum_particles(job.motion, job.motion->before, &members);
        for (int m = 0; m < members.count; m++) {
            ffx_surface_point *point = &job.points[members.source[m]];
            const ffx_vec3 moved =
                v3_scale(cluster_vector(&members, m), 1 / max_f(members.weight[m], 1e-20f));
            point->position = v3_add(point->position, moved);
            point->velocity = v3_scale(moved, job.inverse_dt);
        }
    }
}

void FFX_SIMD_FUNCTION(ffx_coarse_advect)(const ffx_context *context,
                                          const ffx_coarse_motion *motion,
                                          ffx_surface_point *points, size_t count, double dt)
{
    const advect_job job = {motion, points, ffx_blocks_of(count, BLOCK_SIZE),
                            (float)(1 / fmax(dt, 1e-12))};
    ffx_parallel_tasks(context, job.blocks.count, 8 * count, advect_block, &job);
}

static void sum_band(const ffx_coarse *coarse, cluster *members)
{
    sum_particles(NULL, coarse, members);
}

/* Adds the liquid's mirror image to the band's sums. Without it the band would sag towards a wall,
 * and waves would start there on still water. The image's sum at a point is the liquid's sum at the
 * point's image.
 *
 *
 * If the image's sum exceeds OCCLUSION_RATIO times the `direct` sum, the liquid lies behind a
 * thin collider, and the point is marked for deletion. */
static void add_mirrored_liquid(const ffx_band *band, const ffx_surface_point *points,
                                const ffx_near_walls *near, unsigned mirrors, const float *direct,
                                cluster *members)
{
    cluster images;
    cluster_clear(&images);
    for (int m = 0; m < members->count; m++) {
        const ffx_vec3 position = points[members->source[m]].position;
        if ((near[m].mask & mirrors) == mirrors)
            cluster_add(&images, ffx_walls_image(band->walls, &near[m], mirrors, position), m);
    }
    if (images.count == 0)
        return;
    sum_band(band->coarse, &images);
    for (int image = 0; image < images.count; image++) {
        const size_t m = images.source[image];
        if (mirrors == FFX_WALL_COLLIDER && images.weight[image] > OCCLUSION_RATIO * direct[m])
            members->weight[m] = -INFINITY;
        const float share = mirrors & FFX_WALL_COLLIDER ? near[m].image_weight : 1;
        const ffx_vec3 vector = ffx_mirror_in_collider(
            mirrors, near[m].normal, ffx_mirror_in_faces(mirrors, cluster_vector(&images, image)));
        members->weight[m] += share * images.weight[image];
        for (int axis = 0; axis < 3; axis++)
            members->vector[axis][m] += share * v3_get(vector, axis);
    }
}

/* Takes one Newton step towards the band. The point's distance from the liquid is taken as that at
 * which a lone particle's Gaussian equals `sum`. Returns false if the point is too far outside, and
 * must be deleted. */
static bool move_into_band(ffx_band_constraint constraint, float sum, ffx_vec3 outward,
                           ffx_surface_point *point)
{
    const float length = v3_length(outward);
    if (!(sum > 0 && length > 1e-12f))
        return false;
    const float distance = sqrtf(logf(min_f(sum, 1)) * (-1 / FALLOFF));
    const float level = (distance - FFX_BAND_INNER) / FFX_BAND_WIDTH;
    const float excess = level - clamp_f(level, constraint.min_level, constraint.max_level);
    point->normal = v3_scale(outward, 1 / length);
    point->level = level - excess;
    point->level_known = fabsf(excess) < 0.1f; /* A long Newton step may miss its level. */
    if (excess != 0) {
        const float slope = clamp_f(length / max_f(sum * distance, 1e-12f), 1, 2);
        point->position =
            v3_add_scaled(point->position, point->normal, -FFX_BAND_WIDTH * excess / slope);
    }
    return fabsf(excess) <= constraint.tolerance;
}

static void find_near_walls(const ffx_band *band, ffx_surface_point *point)
{
    if (point->near_wall)
        point->walls = ffx_walls_near(band->walls, point->position, band->kernel_radius).mask;
    if (point->walls == FFX_WALL_CROSSED)
        point->role = FFX_POINT_DEAD;
}

static void project_cluster(const ffx_band *band, ffx_band_constraint constraint,
                            ffx_surface_point *points, cluster *members)
{
    ffx_near_walls near[CLUSTER_SIZE];
    unsigned walls = 0;
    for (int m = 0; m < members->count; m++) {
        near[m] = ffx_walls_near(band->walls, points[members->source[m]].position, MIRROR_RADIUS);
        if (near[m].mask != FFX_WALL_CROSSED && near[m].distance < MIRROR_RADIUS)
            near[m].mask |= FFX_WALL_COLLIDER; /* Even one too thin to mirror can hide liquid. */
        walls |= near[m].mask & ~(unsigned)FFX_WALL_CROSSED;
    }
    sum_band(band->coarse, members);
    float direct[CLUSTER_SIZE];
    memcpy(direct, members->weight, sizeof direct);
    for (unsigned mirrors = 0; (mirrors = ffx_next_mirrors(walls, mirrors));)
        add_mirrored_liquid(band, points, near, mirrors, direct, members);

    for (int m = 0; m < members->count; m++) {
        ffx_surface_point *point = &points[members->source[m]];
        if (near[m].mask == FFX_WALL_CROSSED ||
            !move_into_band(constraint, members->weight[m], cluster_vector(members, m), point)) {
            point->role = FFX_POINT_DEAD;
            continue;
        }
        point->position = ffx_walls_reflect_inside(band->walls, point->position);
        point->walls = 0;
        point->near_wall = near[m].mask != 0;
        find_near_walls(band, point);
    }
}

typedef struct project_job {
    const ffx_band *band;
    ffx_band_constraint constraint;
    ffx_surface_point *points;
    ffx_blocks blocks;
} project_job;

static void project_block(const void *data, size_t block, size_t worker)
{
    (void)worker;
    const project_job job = *(const project_job *)data;
    cluster members;
    ffx_range range = ffx_block(job.blocks, block);
    for (size_t i = range.begin; job.constraint.skip_known && i < range.end; i++) {
        if (job.points[i].role == FFX_POINT_LIVE && job.points[i].level_known)
            find_near_walls(job.band, &job.points[i]);
    }
    while (next_cluster(&members, job.points, job.constraint.skip_known, &range))
        project_cluster(job.band, job.constraint, job.points, &members);
}

void FFX_SIMD_FUNCTION(ffx_band_project)(const ffx_context *context, const ffx_band *band,
                                         ffx_band_constraint constraint, ffx_surface_point *points,
                                         size_t count)
{
    const project_job job = {band, constraint, points, ffx_blocks_of(count, BLOCK_SIZE)};
    ffx_parallel_tasks(context, job.blocks.count, 8 * count, project_block, &job);
}
