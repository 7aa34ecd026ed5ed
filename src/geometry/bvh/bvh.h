/* A bounding volume hierarchy over items that are known by their boxes. Queries are safe on worker
 * threads. The device compiles this too. */
#ifndef FFX_GEOMETRY_BVH_BVH_H
#define FFX_GEOMETRY_BVH_BVH_H

#include "geometry/bvh/bvh_nodes.h"
#include "math/facet.h"

#define FFX_BVH_MAX_DEPTH 64

/* A zeroed ffx_bvh is an empty tree. */
typedef struct ffx_bvh {
    FFX_POINTER(ffx_bvh_node) nodes;
    FFX_POINTER(uint32_t) order; /* Scratch, kept so that building again allocates nothing. */
    uint64_t node_count;
    /* The four-wide copy of bvh4.h. Only a tree of facets has one, and only on the host. */
    FFX_POINTER(struct ffx_bvh4_node) nodes4;
    uint64_t node4_count;
} ffx_bvh;

static inline GLOBAL const ffx_bvh_node *ffx_bvh_nodes(GLOBAL const ffx_bvh *bvh)
{
    return FFX_DEREF(ffx_bvh_node, bvh->nodes);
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
    uint32_t item;   /* FFX_BVH_NONE if no facet was found. */
    ffx_vec3 offset; /* From the item's closest point to the query point. */
} ffx_nearest;

/* The nearest of the facets that the tree was built from. */
FFX_QUERY ffx_nearest ffx_bvh_nearest(GLOBAL const ffx_bvh *bvh, GLOBAL const ffx_facet *facets,
                                      ffx_vec3 point);

/* ffx_bvh_nearest among the facets nearer than `reach`. Unless `section` is NULL, the search keeps
 * to the plane through `point` that has this unit normal. */
FFX_QUERY ffx_nearest ffx_bvh_nearest_within(GLOBAL const ffx_bvh *bvh,
                                             GLOBAL const ffx_facet *facets, ffx_vec3 point,
                                             const ffx_vec3 *section, float reach);

#ifndef FFX_ON_DEVICE

#include "exec/dispatch.h"

/* Builds the tree of at most 2^30 finite boxes. */
ffx_status ffx_bvh_build(ffx_context *context, ffx_bvh *bvh, const ffx_box *boxes, size_t count);
/* Builds the tree of the `count` items that bvh->order lists. It allocates nothing, so bvh->nodes
 * must have room for 2 * count - 1. */
void ffx_bvh_build_in_place(ffx_bvh *bvh, const ffx_box *boxes, size_t count);
/* Builds the tree of facets, and its four-wide copy. It allocates and frees scratch. */
ffx_status ffx_bvh_build_facets(ffx_context *context, ffx_bvh *bvh, const ffx_facet *facets,
                                size_t count);
/* Gives the same items new boxes. Queries stay right, and slow down as neighbours drift apart. */
void ffx_bvh_refit(ffx_bvh *bvh, const ffx_box *boxes);
/* ffx_bvh_refit with boxes that hold both facets[i] and others[i], such as the start and end of a
 * move. */
void ffx_bvh_refit_facets(ffx_bvh *bvh, const ffx_facet *facets, const ffx_facet *others);
void ffx_bvh_free(ffx_bvh *bvh);

/* The nearest facet to each point, for a tree that is not empty. It is faster than single queries
 * if points that follow each other lie close together. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_bvh_nearest_items,
                          (const ffx_bvh *bvh, const ffx_facet *facets, const ffx_vec3 *points,
                           size_t count, uint32_t *items));

#endif

#endif
