/* Searches the eight-wide BVH of bvh8.h for the nearest facet, by branch and bound.
 *
 * The result does not depend on the order of the search. A facet's distance is the same bits
 * whenever it is tested, and the bound is wider than the least distance by more than rounding, so
 * every facet that could win or tie is tested. */
#include "geometry/bvh/bvh8.h"
#include "math/closest_point_math.h"

#define ROUNDING 1e-6f /* Bounds a distance's error, as a share of the coordinates' magnitude. */

enum {
    STACK_SIZE = (FFX_GROUP - 1) * (FFX_BVH_MAX_DEPTH + 1) + 2
};

typedef struct search {
    wide3 point;
    wide fraction;
    ffx_bvh8_pose start, end;
    float rounding; /* Metres. */
    float bound2;   /* Nothing farther than the root of this matters. */
    /* Each lane's nearest facet, and the squared distance of its nearest that the point is
     * behind. */
    wide least2, u, v, behind2;
    wide_int item, leaf;
} search;

FFX_INLINE wide interpolate(const search *s, const float *start, const float *end)
{
    const wide from = wide_load(start);
    return from + (wide_load(end) - from) * s->fraction;
}

FFX_INLINE wide least_in_all_lanes(wide value)
{
#if FFX_LANES == 8
    value = wide_min(value, __builtin_shufflevector(value, value, 4, 5, 6, 7, 0, 1, 2, 3));
#endif
    value = wide_min(value, wide_shuffle(value, value, 2, 3, 0, 1));
    return wide_min(value, wide_shuffle(value, value, 1, 0, 3, 2));
}

FFX_INLINE float widened_square(float distance, float by)
{
    return (distance + by) * (distance + by);
}

/* A corner of the facets from `k` on, relative to the query point. */
FFX_INLINE wide3 corner_of(const search *s, uint32_t leaf, int corner, size_t k)
{
    const float(*start)[FFX_GROUP] =
        (const float(*)[FFX_GROUP])s->start.facets[leaf].corners[corner];
    const float(*end)[FFX_GROUP] = (const float(*)[FFX_GROUP])s->end.facets[leaf].corners[corner];
    return wide3_sub((wide3){interpolate(s, start[0] + k, end[0] + k),
                             interpolate(s, start[1] + k, end[1] + k),
                             interpolate(s, start[2] + k, end[2] + k)},
                     s->point);
}

FFX_INLINE void test_leaf(search *s, const ffx_bvh8_list *items, uint32_t leaf)
{
    for (size_t k = 0; k < FFX_GROUP && (k == 0 || k < items->count); k += FFX_LANES) {
        const wide3 a = corner_of(s, leaf, 0, k), b = corner_of(s, leaf, 1, k),
                    c = corner_of(s, leaf, 2, k);
        const wide_triangle_point closest = closest_on_triangle(a, b, c);
        const wide_int item = wide_load_int(items->entries + k);
        const wide_int nearer =
            (closest.distance2 < s->least2) | ((closest.distance2 == s->least2) & (item < s->item));
        s->least2 = wide_min(closest.distance2, s->least2);
        s->item = wide_select_int(nearer, item, s->item);
        s->leaf = wide_select_int(nearer, (wide_int){0} + (int32_t)leaf, s->leaf);
        s->u = wide_select(nearer, closest.u, s->u);
        s->v = wide_select(nearer, closest.v, s->v);
        const wide depth = wide3_dot(wide3_cross(wide3_sub(b, a), wide3_sub(c, a)), a);
        s->behind2 = wide_select(depth < 0, s->behind2, wide_min(closest.distance2, s->behind2));
    }
    s->bound2 =
        min_f(widened_square(sqrtf(least_in_all_lanes(s->least2)[0]), 2 * s->rounding), s->bound2);
}

FFX_INLINE wide gap_along(const search *s, uint32_t node, int axis, size_t k, wide coordinate)
{
    const ffx_bvh8_boxes *start = &s->start.boxes[node], *end = &s->end.boxes[node];
    const wide lower = interpolate(s, start->lower[axis] + k, end->lower[axis] + k);
    const wide upper = interpolate(s, start->upper[axis] + k, end->upper[axis] + k);
    return coordinate - wide_min(wide_max(coordinate, lower), upper);
}

/* Writes the squared distances to a node's children, and returns a bit for each within the
 * bound. */
FFX_INLINE unsigned test_node(const search *s, uint32_t node, float *squares)
{
    unsigned near = 0;
    for (size_t k = 0; k < FFX_GROUP; k += FFX_LANES) {
        const wide3 gap = {gap_along(s, node, 0, k, s->point.x),
                           gap_along(s, node, 1, k, s->point.y),
                           gap_along(s, node, 2, k, s->point.z)};
        wide_store(squares + k, wide3_dot(gap, gap));
        near |= wide_bits(wide3_dot(gap, gap) <= s->bound2) << k;
    }
    return near;
}

/* The nearest of the children whose bits are set. */
FFX_INLINE unsigned nearest_child(const float *squares, unsigned children)
{
    unsigned nearest = (unsigned)__builtin_ctz(children);
    while (children &= children - 1) {
        const unsigned k = (unsigned)__builtin_ctz(children);
        nearest = squares[k] < squares[nearest] ? k : nearest;
    }
    return nearest;
}

FFX_INLINE ffx_bvh8_nearest result_of(const search *s, float reach)
{
    const wide least2 = least_in_all_lanes(s->least2);
    if (!(least2[0] < reach * reach))
        return (ffx_bvh8_nearest){.item = FFX_BVH_NONE, .leaf = FFX_BVH_NONE};
    unsigned ties = wide_bits(s->least2 == least2), lane = (unsigned)__builtin_ctz(ties);
    while (ties &= ties - 1) {
        const unsigned k = (unsigned)__builtin_ctz(ties);
        lane = s->item[k] < s->item[lane] ? k : lane;
    }
    const float tied2 = widened_square(sqrtf(least2[0]), s->rounding);
    return (ffx_bvh8_nearest){(uint32_t)s->item[lane], (uint32_t)s->leaf[lane], s->u[lane],
                              s->v[lane], !wide_bits(s->behind2 <= tied2)};
}

ffx_bvh8_nearest FFX_SIMD_FUNCTION(ffx_bvh8_search)(const ffx_bvh8 *tree, ffx_vec3 point,
                                                    float reach, uint32_t first)
{
    const float rounding =
        ROUNDING * (tree->size + fabsf(point.x) + fabsf(point.y) + fabsf(point.z));
    search s = {.point = wide3_set(point),
                .fraction = wide_set(tree->fraction),
                .start = tree->start,
                .end = tree->end.boxes ? tree->end : tree->start,
                .rounding = rounding,
                .bound2 = widened_square(reach, 2 * rounding),
                .least2 = wide_set(INFINITY),
                .behind2 = wide_set(INFINITY)};
    uint32_t stack[STACK_SIZE];
    float stack_squares[STACK_SIZE];
    const bool has_first = first < tree->leaf_count;
    const uint32_t tested = has_first ? first | FFX_BVH8_LEAF : FFX_BVH_NONE;
    int top = has_first;
    stack[0] = 0;
    stack_squares[0] = 0;
    for (uint32_t next = has_first ? tested : 0;; next = stack[top]) {
        if (next & FFX_BVH8_LEAF) {
            test_leaf(&s, &tree->leaves[next & ~FFX_BVH8_LEAF], next & ~FFX_BVH8_LEAF);
        } else {
            const ffx_bvh8_list *node = &tree->nodes[next];
            float squares[FFX_GROUP];
            const unsigned near = test_node(&s, next, squares) & ((1u << node->count) - 1);
            const unsigned nearest = near ? nearest_child(squares, near) : 0;
            for (unsigned others = near & ~(1u << nearest); others; others &= others - 1) {
                stack[top] = node->entries[__builtin_ctz(others)];
                stack_squares[top] = squares[__builtin_ctz(others)];
                top += stack[top] != tested;
            }
            stack[top] = node->entries[nearest];
            stack_squares[top] = squares[nearest];
            top += (near != 0) & (stack[top] != tested);
        }
        do
            if (top-- == 0)
                return result_of(&s, reach);
        while (!(stack_squares[top] <= s.bound2));
    }
}
