/* In a collider's own frame only the particle moves, so no speed can carry it past unseen. The
 * device compiles this too. */
#include "bodies/relative_path.h"

#include "geometry/bvh/bvh4.h"
#include "geometry/sdf/mesh_query.h"

enum {
    MAX_PIECES = 64
};

/* A turn bends the path in that frame. Its chords stay within a quarter of the clearance. */
static int pieces_for(GLOBAL const ffx_collider *collider, ffx_path path, float clearance)
{
    const float angle = collider->last_sweep.angle;
    if (angle == 0)
        return 1;
    ffx_vec3 start = v3_sub(path.start, collider->last_sweep.before.position);
    ffx_vec3 end = v3_sub(path.end, collider->posed.position);
    if (collider->posed.dimensions == 2)
        start.z = end.z = 0;
    const float arm = max_f(v3_length(start), v3_length(end));
    const float bend = angle * (angle * arm / 8 + v3_distance(start, end) / 4);
    return (int)clamp_f(ceilf(sqrtf(4 * bend / clearance)), 1, MAX_PIECES);
}

/* The collider's material at `point` after so many pieces, in its own frame. */
static ffx_vec3 local_at(GLOBAL const ffx_collider *collider, ffx_vec3 point, int piece, int pieces)
{
    if (piece == 0)
        return ffx_posed_to_local(&collider->last_sweep.before, point);
    if (piece == pieces)
        return ffx_posed_to_local(&collider->posed, point);
    const ffx_posed_shape then = ffx_collider_between(collider, (float)piece / (float)pieces);
    return ffx_posed_to_local(&then, point);
}

/* The last piece is left to the caller, who knows the other colliders too. */
static ffx_carried_point follow_rigid(GLOBAL const ffx_collider *collider, ffx_path path,
                                      int pieces, float clearance, float grain)
{
    GLOBAL const ffx_posed_shape *posed = &collider->posed;
    ffx_carried_point anchor = {
        .point = ffx_posed_to_world(posed, local_at(collider, path.start, 0, pieces))};
    for (int piece = 1; piece < pieces; piece++) {
        const ffx_posed_shape then = ffx_collider_between(collider, (float)piece / (float)pieces);
        const ffx_vec3 unhindered = v3_lerp(path.start, path.end, (float)piece / (float)pieces);
        ffx_vec3 next =
            ffx_posed_to_world(posed, ffx_posed_to_local(&then, v3_add(unhindered, anchor.shove)));
        ffx_impact impact;
        const bool hit = ffx_posed_cast(posed, anchor.point, next, &impact);
        if (hit)
            next = v3_add_scaled(next, impact.normal,
                                 clearance - v3_dot(v3_sub(next, impact.point), impact.normal));
        if (!(hit && ffx_posed_cast(posed, anchor.point, next, &impact)) &&
            ffx_posed_distance_within(posed, next, grain, NULL) >= grain)
            anchor.point = next;
        if (hit)
            anchor.shove = v3_sub(
                ffx_posed_to_world(&then, ffx_posed_to_local(posed, anchor.point)), unhindered);
    }
    return anchor;
}

static ffx_vec3 skin_corner_at(GLOBAL const ffx_mesh_query *mesh_query, uint32_t item, int corner,
                               int piece, int pieces)
{
    const ffx_vec3 end = ffx_oriented_mesh_facets(&mesh_query->oriented)[item].corners[corner];
    return piece == pieces
               ? end
               : v3_lerp(FFX_FOLLOW(ffx_facet, mesh_query->earlier)[item].corners[corner], end,
                         (float)piece / (float)pieces);
}

static ffx_box swept_bounds(GLOBAL const ffx_mesh_query *mesh_query, uint32_t item)
{
    const ffx_facet start = FFX_FOLLOW(ffx_facet, mesh_query->earlier)[item];
    const ffx_facet end = ffx_oriented_mesh_facets(&mesh_query->oriented)[item];
    return box_union(ffx_facet_bounds(&start), ffx_facet_bounds(&end));
}

/* The facet that the path first passes in this piece, or FFX_BVH_NONE. The normal becomes that of
 * the facet as it now stands. A solid's facets let a particle out. */
static uint32_t first_skin_crossing(GLOBAL const ffx_mesh_query *mesh_query, ffx_path path,
                                    int piece, int pieces, float thickness, ffx_crossing *first)
{
    const ffx_box bounds = box_expand(
        (ffx_box){v3_min(path.start, path.end), v3_max(path.start, path.end)}, thickness);
    uint32_t found = FFX_BVH_NONE;
    ffx_bvh_query query;
    ffx_bvh_query_begin(&query, &mesh_query->oriented.bvh, path.start, path.end, thickness);
    for (uint32_t item; ffx_bvh_query_next(&query, &item);) {
        if (!box_overlaps(swept_bounds(mesh_query, item),
                          bounds)) /* The tree holds a longer time. */
            continue;
        ffx_path corners[3];
        ffx_facet facet;
        for (int k = 0; k < 3; k++) {
            facet.corners[k] = skin_corner_at(mesh_query, item, k, piece, pieces);
            corners[k] = (ffx_path){skin_corner_at(mesh_query, item, k, piece - 1, pieces),
                                    facet.corners[k]};
        }
        ffx_crossing crossing;
        if (!ffx_find_exact_crossing(path, corners, thickness, &crossing) ||
            (found != FFX_BVH_NONE && crossing.time >= first->time))
            continue;
        const bool front = v3_dot(crossing.normal, ffx_facet_area(&facet)) >= 0;
        if (!front && !mesh_query->shell)
            continue;
        found = item;
        *first = crossing;
        facet = ffx_oriented_mesh_facets(&mesh_query->oriented)[item];
        first->normal = v3_scale(v3_unit(ffx_facet_area(&facet)), front ? 1 : -1);
    }
    return found;
}

/* A free point over the place that was hit. It keeps off the edges, where a crease may be tight. */
static ffx_vec3 hover_over(GLOBAL const ffx_posed_shape *posed, const ffx_facet *facet,
                           const ffx_crossing *crossing, float clearance, float grain)
{
    const ffx_vec3 hit = ffx_facet_blend(facet, crossing->weight), center = ffx_facet_center(facet);
    const float inset = min_f(4 * max_f(clearance, 8 * grain) / v3_distance(hit, center), 0.5f);
    ffx_vec3 point = ffx_posed_to_world(posed, v3_lerp(hit, center, inset));
    ffx_vec3 normal = ffx_posed_turn_to_world(posed, crossing->normal);
    if (posed->dimensions == 2) {
        const float slope = hypotf(normal.x, normal.y);
        const float along = slope > 1e-3f ? point.z * normal.z / slope : 0;
        normal = v3_unit(v3(normal.x, normal.y, 0));
        point = v3_add_scaled(v3(point.x, point.y, 0), normal, along);
    }
    const ffx_vec3 low = v3_add_scaled(point, normal, 0.5f * grain);
    const ffx_vec3 high = v3_add_scaled(point, normal, 2 * clearance);
    ffx_impact impact;
    return v3_lerp(low, high,
                   ffx_posed_cast(posed, low, high, &impact) ? impact.fraction / 2 : 0.5f);
}

/* The particle rides on the first facet that it meets. */
static ffx_vec3 follow_deforming(GLOBAL const ffx_collider *collider, ffx_path path, int pieces,
                                 float clearance, float grain)
{
    GLOBAL const ffx_posed_shape *posed = &collider->posed;
    GLOBAL const ffx_mesh_query *mesh_query = ffx_posed_mesh_query(posed);
    const ffx_vec3 plane = ffx_posed_across(posed);
    const ffx_vec3 *across = posed->dimensions == 2 ? &plane : NULL;
    ffx_path own = {
        .end = ffx_mesh_query_cut(mesh_query, local_at(collider, path.start, 0, pieces), across)};
    for (int piece = 1; piece <= pieces; piece++) {
        const ffx_vec3 next =
            piece < pieces ? v3_lerp(path.start, path.end, (float)piece / (float)pieces) : path.end;
        own = (ffx_path){own.end, ffx_mesh_query_cut(
                                      mesh_query, local_at(collider, next, piece, pieces), across)};
        ffx_crossing crossing = {0};
        const uint32_t item = first_skin_crossing(mesh_query, own, piece, pieces,
                                                  piece == pieces ? grain / 2 : 0, &crossing);
        if (item != FFX_BVH_NONE) {
            const ffx_facet facet = ffx_oriented_mesh_facets(&mesh_query->oriented)[item];
            return hover_over(posed, &facet, &crossing, clearance, grain);
        }
    }
    return path.end;
}

ffx_carried_point ffx_follow_relative_path(GLOBAL const ffx_collider *collider, ffx_path path,
                                           float clearance, float grain)
{
    GLOBAL const ffx_posed_shape *posed = &collider->posed;
    const int pieces = pieces_for(collider, path, clearance);
    if (posed->mesh_query && ffx_posed_mesh_query(posed)->earlier)
        return (ffx_carried_point){.point =
                                       follow_deforming(collider, path, pieces, clearance, grain)};
    return follow_rigid(collider, path, pieces, clearance, grain);
}
