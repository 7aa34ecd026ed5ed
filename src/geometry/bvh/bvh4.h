/* A copy of a tree with four children to a node, which the CPU tests at once (Dammertz, Hanika and
 * Keller 2008, "Shallow bounding volume hierarchies for fast SIMD ray tracing of incoherent rays").
 * The device compiles this too, and there walks the binary tree. */
#ifndef FFX_GEOMETRY_BVH_BVH4_H
#define FFX_GEOMETRY_BVH_BVH4_H

#include "geometry/bvh/bvh.h"

#ifdef FFX_ON_DEVICE

typedef struct ffx_bvh_query {
    GLOBAL const ffx_bvh *bvh;
    ffx_box box;
    uint32_t cursor;
} ffx_bvh_query;

static inline void ffx_bvh_query_begin(ffx_bvh_query *query, GLOBAL const ffx_bvh *bvh, ffx_vec3 a,
                                       ffx_vec3 b, float margin)
{
    *query = (ffx_bvh_query){bvh, box_expand((ffx_box){v3_min(a, b), v3_max(a, b)}, margin), 0};
}

static inline bool ffx_bvh_query_next(ffx_bvh_query *query, uint32_t *item)
{
    return ffx_bvh_next(query->bvh, query->box, &query->cursor, item);
}

#else

#include "math/wide.h"

#include <float.h>

#define FFX_BVH4_LEAF 0x80000000u /* Marks a child that is an item. */
#define FFX_BVH4_ROUNDING 5e-7f   /* Error of dot(normal, p), per unit of |x| + |y| + |z|. */

enum {
    FFX_BVH4_STACK = 3 * FFX_BVH_MAX_DEPTH + 4
};

/* A child lies within its box, which is empty if there is no child. A facet also lies within a slab
 * along its normal, which is far tighter where it slants. Non-leaf children have slabs of zeros. */
typedef struct ffx_bvh4_node {
    quad lower[3], upper[3];
    uint32_t children[4];
    uint32_t leaves; /* A bit for each child that is an item. */
    quad normal[3], bottom, top;
    uint32_t sources[4]; /* Each child's node in the binary tree, or FFX_BVH_NONE. */
} ffx_bvh4_node;

/* Makes the four-wide copy of a binary tree that is not empty. */
ffx_status ffx_bvh4_build(ffx_context *context, ffx_bvh *bvh, const ffx_facet *facets);
/* Copies the binary tree's boxes, and fits slabs that hold both facets[i] and others[i]. */
void ffx_bvh4_refit(ffx_bvh *bvh, const ffx_facet *facets, const ffx_facet *others);

/* ffx_bvh_nearest_within without a section plane. */
ffx_nearest ffx_bvh4_nearest(const ffx_bvh *bvh, const ffx_facet *facets, ffx_vec3 point,
                             float reach);

/* Bounds the rounding of a point's height along a unit normal. */
FFX_INLINE float ffx_bvh4_rounding(ffx_vec3 point)
{
    return FFX_BVH4_ROUNDING * (fabsf(point.x) + fabsf(point.y) + fabsf(point.z));
}

FFX_INLINE quad ffx_bvh4_heights(const ffx_bvh4_node *node, ffx_vec3 point)
{
    return node->normal[0] * point.x + node->normal[1] * point.y + node->normal[2] * point.z;
}

/* Finds each facet that comes within `margin` of the segment from `a` to `b`, and a few more, in a
 * tree from ffx_bvh_build_facets:
 *
 *     ffx_bvh_query query;
 *     ffx_bvh_query_begin(&query, bvh, a, b, margin);
 *     for (uint32_t item; ffx_bvh_query_next(&query, &item);)
 */
typedef struct ffx_bvh_query {
    const ffx_bvh4_node *nodes;
    ffx_box box;
    ffx_vec3 a, b;
    float margin;
    int top;
    uint32_t stack[FFX_BVH4_STACK];
} ffx_bvh_query;

FFX_INLINE void ffx_bvh_query_begin(ffx_bvh_query *query, const ffx_bvh *bvh, ffx_vec3 a,
                                    ffx_vec3 b, float margin)
{
    query->nodes = bvh->nodes4;
    query->box = box_expand((ffx_box){v3_min(a, b), v3_max(a, b)}, margin);
    /* An unused child's empty box would overlap an infinite query box. */
    query->box.upper.x = min_f(FLT_MAX, query->box.upper.x);
    query->a = a;
    query->b = b;
    query->margin = margin + max_f(ffx_bvh4_rounding(a), ffx_bvh4_rounding(b));
    query->top = bvh->node_count > 0;
    query->stack[0] = 0;
}

/* A bit for each child that the segment may come near. */
FFX_INLINE unsigned ffx_bvh4_hits(const ffx_bvh4_node *node, const ffx_bvh_query *query)
{
    const ffx_box *box = &query->box;
    const unsigned hits =
        quad_bits((node->lower[0] <= box->upper.x) & (node->upper[0] >= box->lower.x) &
                  (node->lower[1] <= box->upper.y) & (node->upper[1] >= box->lower.y) &
                  (node->lower[2] <= box->upper.z) & (node->upper[2] >= box->lower.z));
    if (!(hits & node->leaves))
        return hits;
    const quad a = ffx_bvh4_heights(node, query->a), b = ffx_bvh4_heights(node, query->b);
    const quad gap = quad_max(quad_min(a, b) - node->top, node->bottom - quad_max(a, b));
    return hits & ~quad_bits(gap > query->margin);
}

FFX_INLINE bool ffx_bvh_query_next(ffx_bvh_query *query, uint32_t *item)
{
    for (int top = query->top; top > 0;) {
        uint32_t next = query->stack[--top];
        while (!(next & FFX_BVH4_LEAF)) {
            const ffx_bvh4_node *node = &query->nodes[next];
            unsigned hits = ffx_bvh4_hits(node, query);
            if (!hits)
                break;
            next = node->children[__builtin_ctz(hits)];
            while (hits &= hits - 1)
                query->stack[top++] = node->children[__builtin_ctz(hits)];
        }
        if (next & FFX_BVH4_LEAF) {
            query->top = top;
            *item = next & ~FFX_BVH4_LEAF;
            return true;
        }
    }
    return false;
}

#endif

#endif
