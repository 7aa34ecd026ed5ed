/* Finds the nearest facets of points that lie close together, which traverse the BVH as one
 * packet. */
#include "geometry/bvh/bvh.h"
#include "math/box.h"
#include "math/closest_point_math.h"

FFX_INLINE wide gap_along(wide value, float lower, float upper)
{
    return value - wide_clamp(value, lower, upper);
}

FFX_INLINE wide distance2_to_box(ffx_box box, wide3 p)
{
    const wide3 gap = {gap_along(p.x, box.lower.x, box.upper.x),
                       gap_along(p.y, box.lower.y, box.upper.y),
                       gap_along(p.z, box.lower.z, box.upper.z)};
    return wide3_dot(gap, gap);
}

static wide_int search_packet(const ffx_bvh *bvh, const ffx_facet *facets, wide3 p)
{
    const ffx_vec3 middle =
        v3_scale(v3(wide_sum(p.x), wide_sum(p.y), wide_sum(p.z)), 1.0f / FFX_LANES);
    wide least = wide_set(INFINITY);
    wide_int best = {0};
    uint32_t stack[FFX_BVH_MAX_DEPTH + 2];
    stack[0] = 0;
    for (int top = 1; top > 0;) {
        const uint32_t at = stack[--top];
        const ffx_bvh_node *node = &bvh->nodes[at];
        const wide to_box = distance2_to_box(node->bounds, p);
        if (!wide_bits(to_box < least))
            continue;
        if (node->item != FFX_BVH_NONE) {
            const wide distance2 = closest_on_facet(&facets[node->item], p).distance2;
            const wide_int nearer = distance2 < least;
            best = (nearer & (int32_t)node->item) | (~nearer & best);
            least = wide_min(distance2, least);
            continue;
        }
        const uint32_t first = at + 1, second = node[1].after;
        const bool in_order = ffx_box_distance_squared(node[1].bounds, middle) <=
                              ffx_box_distance_squared(bvh->nodes[second].bounds, middle);
        stack[top++] = in_order ? second : first;
        stack[top++] = in_order ? first : second;
    }
    return best;
}

void FFX_SIMD_FUNCTION(ffx_bvh_nearest_items)(const ffx_bvh *bvh, const ffx_facet *facets,
                                              const ffx_vec3 *points, size_t count, uint32_t *items)
{
    for (size_t first = 0; first < count; first += FFX_LANES) {
        wide3 p = {0};
        for (size_t lane = 0; lane < FFX_LANES; lane++) {
            const ffx_vec3 point = points[min_z(first + lane, count - 1)];
            p.x[lane] = point.x;
            p.y[lane] = point.y;
            p.z[lane] = point.z;
        }
        const wide_int best = search_packet(bvh, facets, p);
        for (size_t lane = 0; lane < min_z(FFX_LANES, count - first); lane++)
            items[first + lane] = (uint32_t)best[lane];
    }
}
