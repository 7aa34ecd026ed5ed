/* In a collider's own frame only the particle moves, so no speed can carry it past unseen. The
 * device compiles this too. */
#include "geometry/anchor.h"

#include "geometry/bvh4.h"
#include "geometry/skin.h"

enum {
    MAX_PIECES = 64
};

/* A turn bends the path in that frame. Its chords stay within a quarter of the clearance. */
static int pieces_for(GLOBAL const ffx_collider *collider, ffx_path path, float clearance)
{
    const float angle = collider->leg.angle;
    if (angle == 0)
        return 1;
    ffx_vec3 start = v3_sub(path.start, collider->leg.before.position);
    ffx_vec3 end = v3_sub(path.end, collider->solid.position);
    if (collider->solid.dimensions == 2)
        start.z = end.z = 0;
    const float arm = max_f(v3_length(start), v3_length(end));
    const float bend = angle * (angle * arm / 8 + v3_distance(start, end) / 4);
    return (int)clamp_f(ceilf(sqrtf(4 * bend / clearance)), 1, MAX_PIECES);
}

/* The collider's material at `point` after so many pieces, in its own frame. */
static ffx_vec3 local_at(GLOBAL const ffx_collider *collider, ffx_vec3 point, int piece, int pieces)
{
    if (piece == 0)
        return ffx_solid_to_local(&collider->leg.before, point);
    if (piece == pieces)
        return ffx_solid_to_local(&collider->solid, point);
    const ffx_solid then = ffx_collider_between(collider, (float)piece / (float)pieces);
    return ffx_solid_to_local(&then, point);
}

/* The last piece is left to the caller, who knows the other colliders too. */
static ffx_anchor follow_rigid(GLOBAL const ffx_collider *collider, ffx_path path, int pieces,
                               float clearance, float grain)
{
    GLOBAL const ffx_solid *solid = &collider->solid;
    ffx_anchor anchor = {.point =
                             ffx_solid_to_world(solid, local_at(collider, path.start, 0, pieces))};
    for (int piece = 1; piece < pieces; piece++) {
        const ffx_solid then = ffx_collider_between(collider, (float)piece / (float)pieces);
        const ffx_vec3 unhindered = v3_lerp(path.start, path.end, (float)piece / (float)pieces);
        ffx_vec3 next =
            ffx_solid_to_world(solid, ffx_solid_to_local(&then, v3_add(unhindered, anchor.shove)));
        ffx_impact impact;
        const bool hit = ffx_solid_cast(solid, anchor.point, next, &impact);
        if (hit)
            next = v3_add_scaled(next, impact.normal,
                                 clearance - v3_dot(v3_sub(next, impact.point), impact.normal));
        if (!(hit && ffx_solid_cast(solid, anchor.point, next, &impact)) &&
            ffx_solid_distance_within(solid, next, grain, NULL) >= grain)
            anchor.point = next;
        if (hit)
            anchor.shove = v3_sub(
                ffx_solid_to_world(&then, ffx_solid_to_local(solid, anchor.point)), unhindered);
    }
    return anchor;
}

static ffx_vec3 skin_corner_at(GLOBAL const ffx_skin *skin, uint32_t item, int corner, int piece,
                               int pieces)
{
    const ffx_vec3 end = ffx_hull_facets(&skin->hull)[item].corners[corner];
    return piece == pieces ? end
                           : v3_lerp(FFX_FOLLOW(ffx_facet, skin->earlier)[item].corners[corner],
                                     end, (float)piece / (float)pieces);
}

static ffx_box swept_bounds(GLOBAL const ffx_skin *skin, uint32_t item)
{
    const ffx_facet start = FFX_FOLLOW(ffx_facet, skin->earlier)[item];
    const ffx_facet end = ffx_hull_facets(&skin->hull)[item];
    return box_union(ffx_facet_bounds(&start), ffx_facet_bounds(&end));
}

/* The facet that the path first passes in this piece, or FFX_BVH_NONE. The normal becomes that of
 * the facet as it now stands. A solid's facets let a particle out. */
static uint32_t first_skin_crossing(GLOBAL const ffx_skin *skin, ffx_path path, int piece,
                                    int pieces, float thickness, ffx_crossing *first)
{
    const ffx_box bounds = box_expand(
        (ffx_box){v3_min(path.start, path.end), v3_max(path.start, path.end)}, thickness);
    uint32_t found = FFX_BVH_NONE;
    ffx_bvh_query query;
    ffx_bvh_query_begin(&query, &skin->hull.bvh, path.start, path.end, thickness);
    for (uint32_t item; ffx_bvh_query_next(&query, &item);) {
        if (!box_overlaps(swept_bounds(skin, item), bounds)) /* The tree holds a longer time. */
            continue;
        ffx_path corners[3];
        ffx_facet facet;
        for (int k = 0; k < 3; k++) {
            facet.corners[k] = skin_corner_at(skin, item, k, piece, pieces);
            corners[k] =
                (ffx_path){skin_corner_at(skin, item, k, piece - 1, pieces), facet.corners[k]};
        }
        ffx_crossing crossing;
        if (!ffx_find_exact_crossing(path, corners, thickness, &crossing) ||
            (found != FFX_BVH_NONE && crossing.time >= first->time))
            continue;
        const bool front = v3_dot(crossing.normal, ffx_facet_area(&facet)) >= 0;
        if (!front && !skin->shell)
            continue;
        found = item;
        *first = crossing;
        facet = ffx_hull_facets(&skin->hull)[item];
        first->normal = v3_scale(v3_unit(ffx_facet_area(&facet)), front ? 1 : -1);
    }
    return found;
}

/* A free point over the place that was hit. It keeps off the edges, where a crease may be tight. */
static ffx_vec3 hover_over(GLOBAL const ffx_solid *solid, const ffx_facet *facet,
                           const ffx_crossing *crossing, float clearance, float grain)
{
    const ffx_vec3 hit = ffx_facet_blend(facet, crossing->weight), center = ffx_facet_center(facet);
    const float inset = min_f(4 * max_f(clearance, 8 * grain) / v3_distance(hit, center), 0.5f);
    ffx_vec3 point = ffx_solid_to_world(solid, v3_lerp(hit, center, inset));
    ffx_vec3 normal = ffx_solid_turn_to_world(solid, crossing->normal);
    if (solid->dimensions == 2) {
        const float slope = hypotf(normal.x, normal.y);
        const float along = slope > 1e-3f ? point.z * normal.z / slope : 0;
        normal = v3_unit(v3(normal.x, normal.y, 0));
        point = v3_add_scaled(v3(point.x, point.y, 0), normal, along);
    }
    const ffx_vec3 low = v3_add_scaled(point, normal, 0.5f * grain);
    const ffx_vec3 high = v3_add_scaled(point, normal, 2 * clearance);
    ffx_impact impact;
    return v3_lerp(low, high,
                   ffx_solid_cast(solid, low, high, &impact) ? impact.fraction / 2 : 0.5f);
}

/* The particle rides on the first facet that it meets. */
static ffx_vec3 follow_deforming(GLOBAL const ffx_collider *collider, ffx_path path, int pieces,
                                 float clearance, float grain)
{
    GLOBAL const ffx_solid *solid = &collider->solid;
    GLOBAL const ffx_skin *skin = ffx_solid_skin(solid);
    const ffx_vec3 plane = ffx_solid_across(solid);
    const ffx_vec3 *across = solid->dimensions == 2 ? &plane : NULL;
    ffx_path own = {.end = ffx_skin_cut(skin, local_at(collider, path.start, 0, pieces), across)};
    for (int piece = 1; piece <= pieces; piece++) {
        const ffx_vec3 next =
            piece < pieces ? v3_lerp(path.start, path.end, (float)piece / (float)pieces) : path.end;
        own = (ffx_path){own.end,
                         ffx_skin_cut(skin, local_at(collider, next, piece, pieces), across)};
        ffx_crossing crossing = {0};
        const uint32_t item = first_skin_crossing(skin, own, piece, pieces,
                                                  piece == pieces ? grain / 2 : 0, &crossing);
        if (item != FFX_BVH_NONE) {
            const ffx_facet facet = ffx_hull_facets(&skin->hull)[item];
            return hover_over(solid, &facet, &crossing, clearance, grain);
        }
    }
    return path.end;
}

ffx_anchor ffx_anchor_of(GLOBAL const ffx_collider *collider, ffx_path path, float clearance,
                         float grain)
{
    GLOBAL const ffx_solid *solid = &collider->solid;
    const int pieces = pieces_for(collider, path, clearance);
    if (solid->skin && ffx_solid_skin(solid)->earlier)
        return (ffx_anchor){.point = follow_deforming(collider, path, pieces, clearance, grain)};
    return follow_rigid(collider, path, pieces, clearance, grain);
}
