/* A copy of a tree of facets with eight children to a node and eight facets to a leaf, for
 * closest-point queries on the CPU. For a mesh whose vertices move linearly, it keeps boxes and
 * corners for both ends of the move and interpolates them, so one refit serves the whole move
 * (Christensen et al. 2006, "Ray tracing for the movie 'Cars'"). */
#ifndef FFX_GEOMETRY_BVH_BVH8_H
#define FFX_GEOMETRY_BVH_BVH8_H

#include "geometry/bvh/bvh.h"

#define FFX_BVH8_LEAF 0x80000000u /* Marks a child that is a leaf. */

/* The boxes of a node's children, by axis and child. */
typedef struct ffx_bvh8_boxes {
    float lower[3][FFX_GROUP], upper[3][FFX_GROUP];
} ffx_bvh8_boxes;

/* The facets of a leaf, by corner, axis and facet. */
typedef struct ffx_bvh8_facets {
    float corners[3][3][FFX_GROUP];
} ffx_bvh8_facets;

/* A node's children, or a leaf's items. Spare places repeat the first. */
typedef struct ffx_bvh8_list {
    uint32_t entries[FFX_GROUP];
    uint32_t count;
} ffx_bvh8_list;

typedef struct ffx_bvh8_pose {
    ffx_bvh8_boxes *boxes;   /* Per node. */
    ffx_bvh8_facets *facets; /* Per leaf. */
} ffx_bvh8_pose;

typedef struct ffx_bvh8 {
    ffx_context *context;
    ffx_bvh8_list *nodes, *leaves; /* A node comes before its children. */
    uint32_t node_count, leaf_count;
    ffx_bvh8_pose start, end; /* `end` is NULL in a tree that does not move. */
    float fraction;           /* Of the move: the moment that queries see. */
    float size;               /* No coordinate of either pose has a greater magnitude. */
} ffx_bvh8;

/* Makes the copy of a binary tree that is not empty. It must be fitted before a query, and
 * destroyed after a failure too. */
ffx_status ffx_bvh8_create(ffx_context *context, const ffx_bvh *bvh, ffx_bvh8 **tree);
/* Makes room for the end of a move. */
ffx_status ffx_bvh8_reserve_move(ffx_bvh8 *tree);
/* Fits a tree that does not move to `facets`, or the start of one that does. */
void ffx_bvh8_fit(ffx_bvh8 *tree, const ffx_facet *facets);
/* Of the facets that it was last fitted to. */
ffx_box ffx_bvh8_bounds(const ffx_bvh8 *tree);
/* Makes a fitted tree move to the pose of `other`, a copy of the same binary tree. */
void ffx_bvh8_move_to(ffx_bvh8 *tree, const ffx_bvh8 *other);
void ffx_bvh8_destroy(ffx_bvh8 *tree);

typedef struct ffx_bvh8_nearest {
    uint32_t item; /* FFX_BVH_NONE if no facet is in reach. */
    uint32_t leaf;
    float u, v;    /* The closest point's weights of the second and third corners. */
    bool in_front; /* The point is in front of every facet that is as near, to within rounding. */
} ffx_bvh8_nearest;

/* The nearest facet within `reach`; of equally near ones, the first. The search begins with the
 * leaf `first` if there is such a leaf, which changes its cost but never its result. */
FFX_DECLARE_SIMD_FUNCTION(ffx_bvh8_nearest, ffx_bvh8_search,
                          (const ffx_bvh8 *tree, ffx_vec3 point, float reach, uint32_t first));

#endif
