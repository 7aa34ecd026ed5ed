/* Segment casts: where a segment first meets a posed shape. The device compiles this too. */
#include "geometry/bvh/bvh4.h"
#include "geometry/posed_shape.h"
#include "geometry/sdf/field.h"
#include "geometry/sdf/mesh_query.h"
#include "math/precise.h"

enum {
    MAX_NEWTON_STEPS = 32
};

/* The distance to a convex solid is convex along a line, so Newton's method never overshoots. */
static bool cast_at_convex(GLOBAL const ffx_posed_shape *posed, ffx_vec3 a, ffx_vec3 b,
                           ffx_cast_hit *hit)
{
    const ffx_vec3 direction = v3_sub(b, a);
    const float tolerance = 1e-6f * v3_length(direction) + 1e-7f * v3_length(a);
    float fraction = 0;
    for (int step = 1;; step++) {
        const ffx_vec3 point = v3_add_scaled(a, direction, fraction);
        ffx_vec3 normal;
        const float distance = ffx_posed_distance(posed, point, &normal);
        const float descent = -v3_dot(normal, direction);
        if (distance > 0 && distance > descent * (1 - fraction))
            return false;
        if (distance <= tolerance || step == MAX_NEWTON_STEPS) {
            *hit = (ffx_cast_hit){fraction, v3_add_scaled(point, normal, -distance), normal};
            return true;
        }
        fraction += distance / descent;
    }
}

/* Whether the line from the origin along `direction` passes through the triangle. Edges are widened
 * by more than rounding, so that no line slips between two facets. */
static bool passes_within(const ffx_precise corners[3], ffx_precise direction)
{
    ffx_real least = INFINITY, most = -INFINITY;
    for (int i = 0; i < 3; i++) {
        const ffx_real volume = d3_dot(direction, d3_cross(corners[i], corners[(i + 1) % 3]));
        least = volume < least ? volume : least;
        most = volume > most ? volume : most;
    }
    return least >= -1e-9 * most || most <= -1e-9 * least;
}

/* Finds the first facet that the segment crosses, and sets the hit's fraction and normal. The
 * normal points to the side of `a`, or if `a` lies in the facet, away from `b`. */
static bool cast_at_facets(GLOBAL const ffx_oriented_mesh *oriented, bool two_sided, ffx_vec3 a,
                           ffx_vec3 b, ffx_cast_hit *hit)
{
    const ffx_precise direction = d3_difference(b, a);
    ffx_bvh_query query;
    ffx_bvh_query_begin(&query, &oriented->bvh, a, b, 0);
    ffx_real first = INFINITY;
    for (uint32_t item; ffx_bvh_query_next(&query, &item);) {
        GLOBAL const ffx_vec3 *c = ffx_oriented_mesh_facets(oriented)[item].corners;
        const ffx_precise normal = d3_cross(d3_difference(c[1], c[0]), d3_difference(c[2], c[0]));
        const ffx_precise corners[3] = {d3_difference(c[0], a), d3_difference(c[1], a),
                                        d3_difference(c[2], a)};
        const ffx_real start = -d3_dot(normal, corners[0]);
        const ffx_real end = d3_dot(normal, d3_difference(b, c[0]));
        if ((start > 0 && end > 0) || (start < 0 && end < 0) || start == end ||
            (start < end && !two_sided))
            continue;
        const ffx_real fraction = start / (start - end);
        if (fraction >= first || !passes_within(corners, direction))
            continue;
        first = fraction;
        const ffx_real to_unit = copysign(1 / sqrt(d3_square(normal)), start - end);
        hit->fraction = (float)fraction;
        hit->normal = d3_rounded(d3_scale(normal, to_unit));
    }
    return first <= 1;
}

static bool cast_at_mesh(GLOBAL const ffx_posed_shape *posed, ffx_vec3 a, ffx_vec3 b,
                         ffx_cast_hit *hit)
{
    GLOBAL const ffx_shape_geometry *geometry = ffx_posed_geometry(posed);
    const ffx_vec3 plane = ffx_posed_section_normal(posed);
    const ffx_vec3 *section = posed->dimensions == 2 ? &plane : NULL;
    ffx_vec3 ends[2] = {ffx_posed_to_local(posed, a), ffx_posed_to_local(posed, b)};
    for (int i = 0; i < 2; i++)
        ends[i] = posed->mesh_query
                      ? ffx_mesh_query_section_point(ffx_posed_mesh_query(posed), ends[i], section)
                      : ffx_field_to_cells(ffx_shape_geometry_field(geometry),
                                           v3_sub(ends[i], geometry->center), section);
    GLOBAL const ffx_oriented_mesh *oriented = posed->mesh_query
                                                   ? &ffx_posed_mesh_query(posed)->oriented
                                                   : &ffx_shape_geometry_field(geometry)->oriented;
    *hit = (ffx_cast_hit){0};
    if (!cast_at_facets(oriented, ffx_posed_is_shell(posed), ends[0], ends[1], hit))
        return false;
    hit->point = d3_rounded(d3_add_scaled(d3_of(a), d3_difference(b, a), hit->fraction));
    hit->normal = ffx_posed_rotate_to_world(posed, hit->normal);
    if (section)
        hit->normal = v3_unit(v3(hit->normal.x, hit->normal.y, 0));
    return true;
}

bool ffx_posed_cast(GLOBAL const ffx_posed_shape *posed, ffx_vec3 a, ffx_vec3 b, ffx_cast_hit *hit)
{
    if (posed->dimensions == 2)
        a.z = b.z = 0;
    return ffx_posed_geometry(posed)->kind == FFX_SHAPE_MESH ? cast_at_mesh(posed, a, b, hit)
                                                             : cast_at_convex(posed, a, b, hit);
}
