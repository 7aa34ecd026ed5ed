/* The broad phase of CCD: finds the few particles that may have crossed a boundary, FFX_LANES at a
 * time. */
#include "contact/particle_ccd.h"
#include "geometry/bvh/packet.h"

#include "contact/particle_ccd_math.h"

FFX_INLINE unsigned find_candidates(const ffx_ccd_motion *motion, size_t i, float margin)
{
    const wide3 a = wide3_load(motion->start, i), b = wide3_load(motion->position, i);
    const wide3 lower = {wide_min(a.x, b.x), wide_min(a.y, b.y), wide_min(a.z, b.z)};
    const wide3 upper = {wide_max(a.x, b.x), wide_max(a.y, b.y), wide_max(a.z, b.z)};
    const wide_int present = wide_before(i, motion->count);
    const wide reach2 = wide_select(present, wide_set(margin * margin), wide_set(-1));
    const ffx_boundary *boundary = motion->boundary;
    const ffx_bvh *tree = &boundary->tree;
    wide_int candidates = {0};
    for (uint32_t cursor = 0, triangle;
         packet_next(tree, lower, upper, reach2, &cursor, &triangle);) {
        const ffx_facet from =
            ffx_facet_of(boundary->marked_position, boundary->triangles[triangle]);
        const ffx_facet to = ffx_facet_of(boundary->position, boundary->triangles[triangle]);
        candidates |= may_meet(&from, &to, a, b, margin) &
                      (packet_distance2(lower, upper, tree->nodes[cursor - 1].bounds) <= reach2);
    }
    return wide_bits(candidates & present);
}

typedef struct cull_job {
    const ffx_ccd_motion *motion;
    float margin;
    uint8_t *candidates;
    ffx_blocks blocks;
} cull_job;

static void cull_block(const void *opaque, size_t block, size_t worker)
{
    (void)worker;
    const cull_job job = *(const cull_job *)opaque;
    const ffx_range range = ffx_block(job.blocks, block);
    for (size_t i = range.begin; i < range.end; i += FFX_GROUP) {
        unsigned bits = 0;
        for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES)
            bits |= find_candidates(job.motion, i + lane, job.margin) << lane;
        job.candidates[i / FFX_GROUP] = (uint8_t)bits;
    }
}

void FFX_SIMD_FUNCTION(ffx_particle_ccd_cull)(const ffx_context *context,
                                              const ffx_ccd_motion *motion, float margin,
                                              uint8_t *candidates)
{
    const cull_job job = {motion, margin, candidates,
                          ffx_blocks_of(motion->count, 16 * (size_t)FFX_GROUP)};
    ffx_parallel_tasks(context, job.blocks.count, motion->count, cull_block, &job);
}
