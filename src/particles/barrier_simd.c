/* Clears most particles of having crossed a boundary, FFX_LANES at a time. */
#include "particles/barrier.h"
#include "particles/packet.h"

/* A particle's height over a moving triangle, times its area, is a cubic in time. It keeps its sign
 * if all four Bernstein coefficients have that sign. */
FFX_INLINE wide_int may_meet(const ffx_boundary *boundary, uint32_t triangle, wide3 start,
                             wide3 end, float margin)
{
    const ffx_triangle face = boundary->triangles[triangle];
    const ffx_vec3 *before = boundary->marked_position, *after = boundary->position;
    const ffx_vec3 e0 = v3_sub(before[face.b], before[face.a]),
                   f0 = v3_sub(before[face.c], before[face.a]);
    const ffx_vec3 e1 = v3_sub(after[face.b], after[face.a]),
                   f1 = v3_sub(after[face.c], after[face.a]);
    const ffx_vec3 last = v3_cross(e1, f1);
    const wide3 n0 = wide3_set(v3_cross(e0, f0)), n1 = wide3_set(last);
    const wide3 between = wide3_set(v3_add(v3_cross(e0, f1), v3_cross(e1, f0)));
    const wide3 q0 = wide3_sub(start, wide3_set(before[face.a]));
    const wide3 q1 = wide3_sub(end, wide3_set(after[face.a]));

    const wide b0 = wide3_dot(n0, q0), b1 = wide3_dot(between, q0) + wide3_dot(n0, q1);
    const wide b3 = wide3_dot(n1, q1), b2 = wide3_dot(between, q1) + wide3_dot(n1, q0);
    const float least = margin * v3_length(last);
    return (wide_min(wide_min(b0, b1), wide_min(b2, b3)) <= least) &
           (wide_max(wide_max(b0, b1), wide_max(b2, b3)) >= -least);
}

FFX_INLINE unsigned find_suspects(const ffx_passage *passage, size_t i, float margin)
{
    const wide3 a = wide3_load(passage->start, i), b = wide3_load(passage->position, i);
    const wide3 lower = {wide_min(a.x, b.x), wide_min(a.y, b.y), wide_min(a.z, b.z)};
    const wide3 upper = {wide_max(a.x, b.x), wide_max(a.y, b.y), wide_max(a.z, b.z)};
    const wide_int present = wide_before(i, passage->count);
    const wide reach2 = wide_select(present, wide_set(margin * margin), wide_set(-1));
    const ffx_bvh *tree = &passage->boundary->tree;
    wide_int suspects = {0};
    for (uint32_t cursor = 0, triangle;
         packet_next(tree, lower, upper, reach2, &cursor, &triangle);)
        suspects |= may_meet(passage->boundary, triangle, a, b, margin) &
                    (packet_distance2(lower, upper, tree->nodes[cursor - 1].bounds) <= reach2);
    return wide_bits(suspects & present);
}

void FFX_KERNEL(ffx_barrier_suspect)(const ffx_context *context, const ffx_passage *passage,
                                     float margin, uint8_t *suspects)
{
    const ffx_blocks blocks = ffx_blocks_of(passage->count, 16 * (size_t)FFX_GROUP);
    FFX_PARALLEL_TASKS(context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t i = range.begin; i < range.end; i += FFX_GROUP) {
            unsigned bits = 0;
            for (size_t lane = 0; lane < FFX_GROUP; lane += FFX_LANES)
                bits |= find_suspects(passage, i + lane, margin) << lane;
            suspects[i / FFX_GROUP] = (uint8_t)bits;
        }
    }
}
