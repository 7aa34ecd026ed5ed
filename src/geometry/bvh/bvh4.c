/* Builds, refits and searches the four-wide BVH of bvh4.h. */
#include "geometry/bvh/bvh4.h"

#include "core/memory.h"

static uint32_t subtree_size(const ffx_bvh *bvh, uint32_t at)
{
    return bvh->nodes[at].after - at;
}

/* Chooses up to four binary nodes as children, by splitting the largest subtree each time. Boxes
 * play no role, so that a deforming mesh keeps its tree. */
static void choose_children(const ffx_bvh *bvh, uint32_t root, uint32_t sources[4])
{
    sources[0] = root;
    sources[1] = sources[2] = sources[3] = FFX_BVH_NONE;
    for (int count = 1; count < 4; count++) {
        int largest = 0;
        for (int k = 1; k < count; k++)
            if (subtree_size(bvh, sources[k]) > subtree_size(bvh, sources[largest]))
                largest = k;
        if (subtree_size(bvh, sources[largest]) == 1)
            return;
        sources[count] = bvh->nodes[++sources[largest]].after;
    }
}

/* Numbers the nodes for a subtree from `at` on, and writes them unless `nodes` is NULL. Returns the
 * next free number. */
static uint32_t collapse(const ffx_bvh *bvh, uint32_t root, ffx_bvh4_node *nodes, uint32_t at)
{
    ffx_bvh4_node node = {0};
    choose_children(bvh, root, node.sources);
    uint32_t next = at + 1;
    for (int k = 0; k < 4 && node.sources[k] != FFX_BVH_NONE; k++) {
        const uint32_t item = bvh->nodes[node.sources[k]].item;
        node.children[k] = item == FFX_BVH_NONE ? next : item | FFX_BVH4_LEAF;
        if (item == FFX_BVH_NONE)
            next = collapse(bvh, node.sources[k], nodes, next);
        else
            node.leaves |= 1u << k;
    }
    if (nodes)
        nodes[at] = node;
    return next;
}

ffx_status ffx_bvh4_build(ffx_context *context, ffx_bvh *bvh, const ffx_facet *facets)
{
    const uint32_t count = collapse(bvh, 0, NULL, 0);
    FFX_TRY(FFX_RESERVE(context, bvh->nodes4, count));
    bvh->node4_count = collapse(bvh, 0, bvh->nodes4, 0);
    ffx_bvh4_refit(bvh, facets, facets);
    return FFX_OK;
}

/* Gathers the corners of a node's facets. Non-leaf children get zeros. */
FFX_INLINE void gather_corners(const ffx_bvh4_node *node, const ffx_facet *facets, wide3 corners[3])
{
    static const ffx_facet none;
    const float *f[4];
    quad first[4], second[4];
    FFX_UNROLL
    for (int k = 0; k < 4; k++) {
        const uint32_t child = node->children[k];
        f[k] = (const float *)(child & FFX_BVH4_LEAF ? &facets[child & ~FFX_BVH4_LEAF] : &none);
        first[k] = quad_load(f[k]);
        second[k] = quad_load(f[k] + 4);
    }
    wide_transpose4(first);
    wide_transpose4(second);
    corners[0] = (wide3){first[0], first[1], first[2]};
    corners[1] = (wide3){first[3], second[0], second[1]};
    corners[2] = (wide3){second[2], second[3], (quad){f[0][8], f[1][8], f[2][8], f[3][8]}};
}

/* Fits each leaf's slab along its facet's normal. Any direction makes a valid slab, so a normal may
 * be inexact. It is kept shorter than 1, so that a gap to the slab never exceeds the distance. */
static void fit_slabs(ffx_bvh4_node *node, const ffx_facet *facets, const ffx_facet *others)
{
    const int count = others == facets ? 3 : 6;
    wide3 points[6];
    gather_corners(node, facets, points);
    if (count == 6)
        gather_corners(node, others, points + 3);
    const wide3 area =
        wide3_cross(wide3_sub(points[1], points[0]), wide3_sub(points[2], points[0]));
    const quad square = wide3_dot(area, area), scale = 0.99999f / wide_sqrt(square);
    const quad_int usable = (square > 1e-36f) & (square < 1e36f);
    const wide3 normal = {wide_select(usable, area.x * scale, (quad){0}),
                          wide_select(usable, area.y * scale, (quad){0}),
                          wide_select(usable, area.z * scale, (quad){0})};
    quad bottom = wide_set(INFINITY), top = -bottom, size = {0};
    for (int i = 0; i < count; i++) {
        bottom = quad_min(wide3_dot(points[i], normal), bottom);
        top = quad_max(wide3_dot(points[i], normal), top);
        size =
            quad_max(wide_abs(points[i].x) + wide_abs(points[i].y) + wide_abs(points[i].z), size);
    }
    node->normal[0] = normal.x;
    node->normal[1] = normal.y;
    node->normal[2] = normal.z;
    node->bottom = bottom - FFX_BVH4_ROUNDING * size;
    node->top = top + FFX_BVH4_ROUNDING * size;
}

void ffx_bvh4_refit(ffx_bvh *bvh, const ffx_facet *facets, const ffx_facet *others)
{
    const ffx_box unused = box_empty();
    for (size_t at = 0; at < bvh->node4_count; at++) {
        ffx_bvh4_node *node = &bvh->nodes4[at];
        quad lower[4], upper[4]; /* The second load is of lower.z and the upper corner. */
        FFX_UNROLL
        for (int k = 0; k < 4; k++) {
            const float *box = (const float *)(node->sources[k] == FFX_BVH_NONE
                                                   ? &unused
                                                   : &bvh->nodes[node->sources[k]].bounds);
            lower[k] = quad_load(box);
            upper[k] = quad_load(box + 2);
        }
        wide_transpose4(lower);
        wide_transpose4(upper);
        FFX_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            node->lower[axis] = lower[axis];
            node->upper[axis] = upper[axis + 1];
        }
        if (node->leaves)
            fit_slabs(node, facets, others);
    }
}

/* Lower bounds on the squared distances from `point` to the four children. */
static inline quad squared_distances(const ffx_bvh4_node *node, ffx_vec3 point, float rounding)
{
    quad sum = {0};
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const quad coordinate = wide_set(v3_get(point, axis));
        const quad gap =
            coordinate - quad_min(quad_max(coordinate, node->lower[axis]), node->upper[axis]);
        sum += gap * gap;
    }
    if (!node->leaves)
        return sum;
    const quad height = ffx_bvh4_heights(node, point);
    const quad gap =
        quad_max(quad_max(height - node->top, node->bottom - height) - rounding, (quad){0});
    return quad_max(gap * gap, sum);
}

/* The lane of the least value. It must be among those whose bits are set in `lanes`. */
static inline unsigned least_lane(quad values, unsigned lanes)
{
    quad least = quad_min(values, __builtin_shufflevector(values, values, 2, 3, 0, 1));
    least = quad_min(least, __builtin_shufflevector(least, least, 1, 0, 3, 2));
    return (unsigned)__builtin_ctz(lanes & ~quad_bits(values > least));
}

/* Branch and bound, nearest child first. */
ffx_nearest ffx_bvh4_nearest(const ffx_bvh *bvh, const ffx_facet *facets, ffx_vec3 point,
                             float reach)
{
    ffx_nearest best = {.item = FFX_BVH_NONE};
    const float rounding = ffx_bvh4_rounding(point);
    float least = reach * reach;
    uint32_t stack[FFX_BVH4_STACK];
    float squares[FFX_BVH4_STACK];
    stack[0] = 0;
    squares[0] = 0;
    for (int top = bvh->node_count > 0; top > 0;) {
        uint32_t next = stack[--top];
        if (!(squares[top] < least))
            continue;
        while (!(next & FFX_BVH4_LEAF)) {
            const ffx_bvh4_node *node = &bvh->nodes4[next];
            const quad to_boxes = squared_distances(node, point, rounding);
            const unsigned near = quad_bits(to_boxes < least);
            if (!near)
                break;
            const unsigned first =
                near & (near - 1) ? least_lane(to_boxes, near) : (unsigned)__builtin_ctz(near);
            for (unsigned later = near & ~(1u << first); later; later &= later - 1) {
                stack[top] = node->children[__builtin_ctz(later)];
                squares[top++] = to_boxes[__builtin_ctz(later)];
            }
            next = node->children[first];
        }
        if (!(next & FFX_BVH4_LEAF))
            continue;
        const ffx_vec3 offset = ffx_facet_offset(&facets[next & ~FFX_BVH4_LEAF], point);
        if (v3_dot(offset, offset) < least) {
            least = v3_dot(offset, offset);
            best = (ffx_nearest){next & ~FFX_BVH4_LEAF, offset};
        }
    }
    return best;
}
