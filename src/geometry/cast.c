/* Where a segment first meets a solid. The device compiles this too. */
#include "geometry/bvh4.h"
#include "geometry/field.h"
#include "geometry/precise.h"
#include "geometry/skin.h"
#include "geometry/solid.h"

enum {
    MAX_NEWTON_STEPS = 32
};

/* The distance to a convex solid is convex along a line, so Newton's method never overshoots. */
static bool cast_at_convex(GLOBAL const ffx_solid *solid, ffx_vec3 a, ffx_vec3 b,
                           ffx_impact *impact)
{
    const ffx_vec3 way = v3_sub(b, a);
    const float touching = 1e-6f * v3_length(way) + 1e-7f * v3_length(a);
    float fraction = 0;
    for (int step = 1;; step++) {
        const ffx_vec3 point = v3_add_scaled(a, way, fraction);
        ffx_vec3 normal;
        const float distance = ffx_solid_distance(solid, point, &normal);
        const float descent = -v3_dot(normal, way);
        if (distance > 0 && distance > descent * (1 - fraction))
            return false;
        if (distance <= touching || step == MAX_NEWTON_STEPS) {
            *impact = (ffx_impact){fraction, v3_add_scaled(point, normal, -distance), normal};
            return true;
        }
        fraction += distance / descent;
    }
}

/* Edges are widened by more than rounding, so that no line slips between two facets. */
static bool passes_within(const ffx_precise corners[3], ffx_precise way)
{
    ffx_real least = INFINITY, most = -INFINITY;
    for (int i = 0; i < 3; i++) {
        const ffx_real turn = d3_dot(way, d3_cross(corners[i], corners[(i + 1) % 3]));
        least = turn < least ? turn : least;
        most = turn > most ? turn : most;
    }
    return least >= -1e-9 * most || most <= -1e-9 * least;
}

/* The normal is on the side of `a`, or if that lies in the facet, on the side away from `b`. */
static bool cast_at_facets(GLOBAL const ffx_hull *hull, bool two_sided, ffx_vec3 a, ffx_vec3 b,
                           ffx_impact *impact)
{
    const ffx_precise way = d3_difference(b, a);
    ffx_bvh_query query;
    ffx_bvh_query_begin(&query, &hull->bvh, a, b, 0);
    ffx_real first = INFINITY;
    for (uint32_t item; ffx_bvh_query_next(&query, &item);) {
        GLOBAL const ffx_vec3 *c = ffx_hull_facets(hull)[item].corners;
        const ffx_precise normal = d3_cross(d3_difference(c[1], c[0]), d3_difference(c[2], c[0]));
        const ffx_precise corners[3] = {d3_difference(c[0], a), d3_difference(c[1], a),
                                        d3_difference(c[2], a)};
        const ffx_real start = -d3_dot(normal, corners[0]);
        const ffx_real end = d3_dot(normal, d3_difference(b, c[0]));
        if ((start > 0 && end > 0) || (start < 0 && end < 0) || start == end ||
            (start < end && !two_sided))
            continue;
        const ffx_real fraction = start / (start - end);
        if (fraction >= first || !passes_within(corners, way))
            continue;
        first = fraction;
        const ffx_real to_unit = copysign(1 / sqrt(d3_square(normal)), start - end);
        impact->fraction = (float)fraction;
        impact->normal = d3_rounded(d3_scale(normal, to_unit));
    }
    return first <= 1;
}

static bool cast_at_mesh(GLOBAL const ffx_solid *solid, ffx_vec3 a, ffx_vec3 b, ffx_impact *impact)
{
    GLOBAL const ffx_form *form = ffx_solid_form(solid);
    const ffx_vec3 plane = ffx_solid_across(solid);
    const ffx_vec3 *across = solid->dimensions == 2 ? &plane : NULL;
    ffx_vec3 ends[2] = {ffx_solid_to_local(solid, a), ffx_solid_to_local(solid, b)};
    for (int i = 0; i < 2; i++)
        ends[i] = solid->skin ? ffx_skin_cut(ffx_solid_skin(solid), ends[i], across)
                              : ffx_field_place(ffx_form_field(form), v3_sub(ends[i], form->center),
                                                across);
    GLOBAL const ffx_hull *hull =
        solid->skin ? &ffx_solid_skin(solid)->hull : &ffx_form_field(form)->hull;
    *impact = (ffx_impact){0};
    if (!cast_at_facets(hull, ffx_solid_is_shell(solid), ends[0], ends[1], impact))
        return false;
    impact->point = d3_rounded(d3_add_scaled(d3_of(a), d3_difference(b, a), impact->fraction));
    impact->normal = ffx_solid_turn_to_world(solid, impact->normal);
    if (across)
        impact->normal = v3_unit(v3(impact->normal.x, impact->normal.y, 0));
    return true;
}

bool ffx_solid_cast(GLOBAL const ffx_solid *solid, ffx_vec3 a, ffx_vec3 b, ffx_impact *impact)
{
    if (solid->dimensions == 2)
        a.z = b.z = 0;
    return ffx_solid_form(solid)->kind == FFX_SHAPE_MESH ? cast_at_mesh(solid, a, b, impact)
                                                         : cast_at_convex(solid, a, b, impact);
}
