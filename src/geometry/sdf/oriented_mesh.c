/* The inside test, by ray stabbing. A ray from a point crosses facets from behind and from the
 * front. The point is inside if the two counts differ, which holds where components overlap too. A
 * hole misleads few rays, so six of them vote (after Nooruddin and Turk 2003, "Simplification and
 * repair of polygonal models using volumetric techniques"). The device compiles this too. */
#include "geometry/sdf/oriented_mesh.h"

#include "geometry/bvh/bvh4.h"
#include "math/box.h"
#include "math/precise.h"

typedef struct plane_point {
    ffx_real u, v;
} plane_point;

/* Which side of the edge from `a` to `b` the origin is on: +1 or -1, or 0 for an edge of no length.
 * Ties go as if the origin were nudged, so a ray through a shared edge meets just one facet. */
static inline int side_of_edge(plane_point a, plane_point b, ffx_real *area)
{
    *area = real_determinant(a.u, a.v, b.u, b.v);
    const ffx_real sign = *area != 0 ? *area : a.v != b.v ? a.v - b.v : b.u - a.u;
    return (sign > 0) - (sign < 0);
}

/* If the line through `point` along `axis` pierces the facet, returns +1 or -1 by the way that the
 * facet faces, and sets `crossing` to the coordinate along that axis. Otherwise returns 0. */
static inline int pierce_facet(GLOBAL const ffx_facet *facet, ffx_vec3 point, int axis,
                               float *crossing)
{
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    plane_point projected[3];
    for (int i = 0; i < 3; i++)
        projected[i] = (plane_point){(ffx_real)v3_get(facet->corners[i], u) - v3_get(point, u),
                                     (ffx_real)v3_get(facet->corners[i], v) - v3_get(point, v)};
    ffx_real weights[3];
    const int side = side_of_edge(projected[1], projected[2], &weights[0]);
    if (side == 0 || side_of_edge(projected[2], projected[0], &weights[1]) != side ||
        side_of_edge(projected[0], projected[1], &weights[2]) != side)
        return 0;

    ffx_real sum = 0;
    for (int i = 0; i < 3; i++)
        sum += weights[i] * v3_get(facet->corners[i], axis);
    *crossing = (float)(sum / (weights[0] + weights[1] + weights[2]));
    return side;
}

/* Adds the votes of both rays along `axis` for a row of points. */
static void vote_along(GLOBAL const ffx_oriented_mesh *oriented, int axis, ffx_vec3 start,
                       float step, int count, int *votes, int stride)
{
    const ffx_vec3 infinite = v3_along(axis, INFINITY);
    const ffx_box line = {v3_sub(start, infinite), v3_add(start, infinite)};
    int total = 0, behind[FFX_ORIENTED_MESH_MAX_SIDE] = {0};
    for (uint32_t cursor = 0, item; ffx_bvh_next(&oriented->bvh, line, &cursor, &item);) {
        float crossing = 0;
        const int side =
            pierce_facet(ffx_oriented_mesh_facets(oriented) + item, start, axis, &crossing);
        total += side;
        for (int i = 0; i < count; i++)
            behind[i] += crossing < v3_get(start, axis) + (float)i * step ? side : 0;
    }
    for (int i = 0; i < count; i++)
        votes[i * stride] += (behind[i] != 0) + (behind[i] != total);
}

void ffx_oriented_mesh_contains_cube(GLOBAL const ffx_oriented_mesh *oriented, ffx_vec3 origin,
                                     float step, int side, bool *inside)
{
    int votes[FFX_ORIENTED_MESH_MAX_SIDE * FFX_ORIENTED_MESH_MAX_SIDE *
              FFX_ORIENTED_MESH_MAX_SIDE] = {0};
    const int count = side * side * side, strides[3] = {1, side, side * side};

    const int axes = oriented->closed ? 1 : 3;
    for (int axis = 0; axis < axes; axis++) {
        const int u = (axis + 1) % 3, v = (axis + 2) % 3;
        for (int j = 0; j < side; j++) {
            for (int i = 0; i < side; i++) {
                const ffx_vec3 start =
                    v3_add(origin, v3_add(v3_along(u, i * step), v3_along(v, j * step)));
                vote_along(oriented, axis, start, step, side,
                           &votes[i * strides[u] + j * strides[v]], strides[axis]);
            }
        }
    }
    for (int i = 0; i < count; i++)
        inside[i] = votes[i] > axes;
}

/* Whether one ray finds the point inside. Its axis is ray / 2, and it goes in the positive
 * direction if `ray` is odd. */
static bool ray_votes_inside(GLOBAL const ffx_oriented_mesh *oriented, ffx_vec3 point, int ray,
                             float length)
{
    const int axis = ray / 2;
    const bool upwards = ray % 2;
    const ffx_vec3 end = v3_add(point, v3_along(axis, upwards ? length : -length));
    ffx_bvh_query query;
    ffx_bvh_query_begin(&query, &oriented->bvh, point, end, 0);
    int winding = 0;
    for (uint32_t item; ffx_bvh_query_next(&query, &item);) {
        float crossing = 0;
        const int side =
            pierce_facet(ffx_oriented_mesh_facets(oriented) + item, point, axis, &crossing);
        winding += (crossing < v3_get(point, axis)) != upwards ? side : 0;
    }
    return winding != 0;
}

/* Rays are cast shortest first, until the vote is decided. In a closed mesh they all agree. */
bool ffx_oriented_mesh_contains(GLOBAL const ffx_oriented_mesh *oriented, ffx_vec3 point)
{
    if (oriented->bvh.node_count == 0)
        return false;
    const ffx_box bounds = ffx_bvh_nodes(&oriented->bvh)->bounds;
    const ffx_vec3 down = v3_sub(point, bounds.lower), up = v3_sub(bounds.upper, point);
    float lengths[6] = {down.x, up.x, down.y, up.y, down.z, up.z};
    for (int inside = 0, outside = 0;;) {
        int ray = 0;
        for (int k = 1; k < 6; k++)
            ray = lengths[k] < lengths[ray] ? k : ray;
        const bool vote = ray_votes_inside(oriented, point, ray, max_f(2 * lengths[ray], 0));
        lengths[ray] = INFINITY;
        inside += vote;
        outside += !vote;
        if (oriented->closed || inside > 3 || outside >= 3)
            return vote;
    }
}

#ifndef FFX_ON_DEVICE

ffx_passages ffx_oriented_mesh_cross(const ffx_oriented_mesh *oriented, ffx_vec3 a, ffx_vec3 b)
{
    const ffx_vec3 along = v3_sub(b, a), size = v3_max(along, v3_scale(along, -1));
    const int axis = size.x > max_f(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
    const float length = v3_get(along, axis);
    ffx_passages found = {0};
    if (length == 0)
        return found;
    /* The facets are sheared so that the segment runs along the axis. */
    const ffx_vec3 shear = v3_scale(v3_sub(along, v3_along(axis, length)), -1 / length);
    ffx_bvh_query query;
    ffx_bvh_query_begin(&query, &oriented->bvh, a, b, 0);
    for (uint32_t item; ffx_bvh_query_next(&query, &item);) {
        ffx_facet facet;
        for (int i = 0; i < 3; i++) {
            const ffx_vec3 corner = v3_sub(oriented->facets[item].corners[i], a);
            facet.corners[i] = v3_add_scaled(corner, shear, v3_get(corner, axis));
        }
        float crossing = 0;
        const int side = pierce_facet(&facet, v3_all(0), axis, &crossing);
        if (side != 0 && crossing / length > 0 && crossing / length <= 1)
            ++*((side > 0) == (length > 0) ? &found.exits : &found.entries);
    }
    return found;
}

ffx_passages ffx_oriented_mesh_view(const ffx_oriented_mesh *oriented, ffx_vec3 point, int view)
{
    const float golden_angle = 2.3999632f, angle = golden_angle * (float)view;
    const float z = (float)(2 * view + 1) / FFX_ORIENTED_MESH_VIEWS - 1, radius = sqrtf(1 - z * z);
    const ffx_vec3 direction = v3(radius * cosf(angle), radius * sinf(angle), z);
    const float length = 2 * v3_length(ffx_box_size(oriented->bvh.nodes->bounds));
    return ffx_oriented_mesh_cross(oriented, point, v3_add_scaled(point, direction, length));
}

#endif
