/* A bounding volume hierarchy over items that are known by their boxes. Queries are safe on worker
 * threads. The device compiles this too. */
#ifndef FFX_GEOMETRY_BVH_BVH_H
#define FFX_GEOMETRY_BVH_BVH_H

#include "geometry/bvh/bvh_nodes.h"
#include "math/facet.h"

#define FFX_BVH_MAX_DEPTH 64

/* Zeroed, it is an empty tree. */
typedef struct ffx_bvh {
    FFX_LINK(ffx_bvh_node) nodes;
    FFX_LINK(uint32_t) order; /* Scratch, kept so that building again allocates nothing. */
    uint64_t node_count;
    /* Only a tree of facets has these, and only on the host. */
    FFX_LINK(struct ffx_bvh4_node) nodes4;
    uint64_t node4_count;
} ffx_bvh;

static inline GLOBAL const ffx_bvh_node *ffx_bvh_nodes(GLOBAL const ffx_bvh *bvh)
{
    return FFX_FOLLOW(ffx_bvh_node, bvh->nodes);
}

/* Finds the next item whose box touches `box`, which may be infinite. Start `cursor` at 0:
 *
 *     for (uint32_t cursor = 0, item; ffx_bvh_next(bvh, box, &cursor, &item);)
 */
static inline bool ffx_bvh_next(GLOBAL const ffx_bvh *bvh, ffx_box box, uint32_t *cursor,
                                uint32_t *item)
{
    return ffx_bvh_walk(ffx_bvh_nodes(bvh), (uint32_t)bvh->node_count, box, cursor, item);
}

typedef struct ffx_nearest {
    uint32_t item;   /* FFX_BVH_NONE if there is none. */
    ffx_vec3 offset; /* From its nearest point to the query. */
} ffx_nearest;

/* The nearest of the facets that the tree's boxes hold. */
FFX_QUERY ffx_nearest ffx_bvh_nearest(GLOBAL const ffx_bvh *bvh, GLOBAL const ffx_facet *facets,
                                      ffx_vec3 point);

/* The same among those nearer than `reach`. Unless `across` is NULL, the search keeps to the plane
 * through `point` that has this unit normal. */
FFX_QUERY ffx_nearest ffx_bvh_nearest_within(GLOBAL const ffx_bvh *bvh,
                                             GLOBAL const ffx_facet *facets, ffx_vec3 point,
                                             const ffx_vec3 *across, float reach);

#ifndef FFX_ON_DEVICE

#include "exec/dispatch.h"

/* For at most 2^30 finite boxes. */
ffx_status ffx_bvh_build(ffx_context *context, ffx_bvh *bvh, const ffx_box *boxes, size_t count);
/* The same for the `count` items that `order` lists, in a tree that has room for them. */
void ffx_bvh_link(ffx_bvh *bvh, const ffx_box *boxes, size_t count);
/* The same from facets, with scratch that it allocates and frees. */
ffx_status ffx_bvh_build_facets(ffx_context *context, ffx_bvh *bvh, const ffx_facet *facets,
                                size_t count);
/* Gives the same items new boxes. Queries stay right, and slow down as neighbours drift apart. */
void ffx_bvh_refit(ffx_bvh *bvh, const ffx_box *boxes);
/* The same with boxes that hold each facet in two places. */
void ffx_bvh_refit_facets(ffx_bvh *bvh, const ffx_facet *facets, const ffx_facet *others);
void ffx_bvh_free(ffx_bvh *bvh);

/* The nearest facet to each point, for a tree that is not empty. It is faster than single queries
 * if points that follow each other lie close together. */
FFX_DECLARE_KERNEL(void, ffx_bvh_nearest_items,
                   (const ffx_bvh *bvh, const ffx_facet *facets, const ffx_vec3 *points,
                    size_t count, uint32_t *items));

#endif

#endif
