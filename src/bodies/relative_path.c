/* In a collider's local frame only the particle moves, so a cast along its path there misses no
 * collider, however fast. The device compiles this too. */
#include "bodies/relative_path.h"

#include "geometry/bvh/bvh4.h"
#include "geometry/sdf/mesh_query.h"

enum {
    MAX_SEGMENTS = 64
};

/* Rotation bends the path in the local frame. Returns how many straight segments follow that curve
 * to within a quarter of the clearance. */
static int segment_count(GLOBAL const ffx_collider *collider, ffx_path path, float clearance)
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
    return (int)clamp_f(ceilf(sqrtf(4 * bend / clearance)), 1, MAX_SEGMENTS);
}

/* `point` in the collider's local frame at the end of segment number `segment`. */
static ffx_vec3 local_at(GLOBAL const ffx_collider *collider, ffx_vec3 point, int segment,
                         int segments)
{
    if (segment == 0)
        return ffx_posed_to_local(&collider->last_sweep.before, point);
    if (segment == segments)
        return ffx_posed_to_local(&collider->posed, point);
    const ffx_posed_shape then = ffx_collider_between(collider, (float)segment / (float)segments);
    return ffx_posed_to_local(&then, point);
}

/* Slides the particle along a rigid collider. The last segment is left to the caller, who knows the
 * other colliders too. */
static ffx_carried_point follow_rigid(GLOBAL const ffx_collider *collider, ffx_path path,
                                      int segments, float clearance, float tolerance)
{
    GLOBAL const ffx_posed_shape *posed = &collider->posed;
    ffx_carried_point carried = {
        .point = ffx_posed_to_world(posed, local_at(collider, path.start, 0, segments))};
    for (int segment = 1; segment < segments; segment++) {
        const ffx_posed_shape then =
            ffx_collider_between(collider, (float)segment / (float)segments);
        const ffx_vec3 unhindered = v3_lerp(path.start, path.end, (float)segment / (float)segments);
        ffx_vec3 next =
            ffx_posed_to_world(posed, ffx_posed_to_local(&then, v3_add(unhindered, carried.push)));
        ffx_cast_hit hit;
        const bool blocked = ffx_posed_cast(posed, carried.point, next, &hit);
        if (blocked)
            next = v3_add_scaled(next, hit.normal,
                                 clearance - v3_dot(v3_sub(next, hit.point), hit.normal));
        if (!(blocked && ffx_posed_cast(posed, carried.point, next, &hit)) &&
            ffx_posed_distance_within(posed, next, tolerance, NULL) >= tolerance)
            carried.point = next;
        if (blocked)
            carried.push = v3_sub(
                ffx_posed_to_world(&then, ffx_posed_to_local(posed, carried.point)), unhindered);
    }
    return carried;
}

static ffx_vec3 corner_at(GLOBAL const ffx_mesh_query *mesh_query, uint32_t item, int corner,
                          int segment, int segments)
{
    const ffx_vec3 end = ffx_oriented_mesh_facets(&mesh_query->oriented)[item].corners[corner];
    return segment == segments
               ? end
               : v3_lerp(FFX_DEREF(ffx_facet, mesh_query->previous_facets)[item].corners[corner],
                         end, (float)segment / (float)segments);
}

static ffx_box swept_bounds(GLOBAL const ffx_mesh_query *mesh_query, uint32_t item)
{
    const ffx_facet start = FFX_DEREF(ffx_facet, mesh_query->previous_facets)[item];
    const ffx_facet end = ffx_oriented_mesh_facets(&mesh_query->oriented)[item];
    return box_union(ffx_facet_bounds(&start), ffx_facet_bounds(&end));
}

/* The facet that the path first crosses in this segment, or FFX_BVH_NONE. first->normal is that of
 * the facet in its present pose. A crossing from the inside of a solid is ignored. */
static uint32_t first_crossing(GLOBAL const ffx_mesh_query *mesh_query, ffx_path path, int segment,
                               int segments, float thickness, ffx_crossing *first)
{
    const ffx_box bounds = box_expand(
        (ffx_box){v3_min(path.start, path.end), v3_max(path.start, path.end)}, thickness);
    uint32_t found = FFX_BVH_NONE;
    ffx_bvh_query query;
    ffx_bvh_query_begin(&query, &mesh_query->oriented.bvh, path.start, path.end, thickness);
    for (uint32_t item; ffx_bvh_query_next(&query, &item);) {
        /* The tree's boxes hold a longer window of time than this substep. */
        if (!box_overlaps(swept_bounds(mesh_query, item), bounds))
            continue;
        ffx_path corners[3];
        ffx_facet facet;
        for (int k = 0; k < 3; k++) {
            facet.corners[k] = corner_at(mesh_query, item, k, segment, segments);
            corners[k] =
                (ffx_path){corner_at(mesh_query, item, k, segment - 1, segments), facet.corners[k]};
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

/* A point in free space above the hit. It keeps off the edges, where a crease may be tight. */
static ffx_vec3 point_above_hit(GLOBAL const ffx_posed_shape *posed, const ffx_facet *facet,
                                const ffx_crossing *crossing, float clearance, float tolerance)
{
    const ffx_vec3 on_facet = ffx_facet_blend(facet, crossing->weight),
                   center = ffx_facet_center(facet);
    const float inset =
        min_f(4 * max_f(clearance, 8 * tolerance) / v3_distance(on_facet, center), 0.5f);
    ffx_vec3 point = ffx_posed_to_world(posed, v3_lerp(on_facet, center, inset));
    ffx_vec3 normal = ffx_posed_rotate_to_world(posed, crossing->normal);
    if (posed->dimensions == 2) {
        const float slope = hypotf(normal.x, normal.y);
        const float along = slope > 1e-3f ? point.z * normal.z / slope : 0;
        normal = v3_unit(v3(normal.x, normal.y, 0));
        point = v3_add_scaled(v3(point.x, point.y, 0), normal, along);
    }
    const ffx_vec3 low = v3_add_scaled(point, normal, 0.5f * tolerance);
    const ffx_vec3 high = v3_add_scaled(point, normal, 2 * clearance);
    ffx_cast_hit hit;
    return v3_lerp(low, high, ffx_posed_cast(posed, low, high, &hit) ? hit.fraction / 2 : 0.5f);
}

/* The particle is carried along by the first facet that it meets. If it meets none, returns the end
 * of its path. */
static ffx_vec3 follow_deforming(GLOBAL const ffx_collider *collider, ffx_path path, int segments,
                                 float clearance, float tolerance)
{
    GLOBAL const ffx_posed_shape *posed = &collider->posed;
    GLOBAL const ffx_mesh_query *mesh_query = ffx_posed_mesh_query(posed);
    const ffx_vec3 plane = ffx_posed_section_normal(posed);
    const ffx_vec3 *section = posed->dimensions == 2 ? &plane : NULL;
    ffx_path local_path = {.end = ffx_mesh_query_section_point(
                               mesh_query, local_at(collider, path.start, 0, segments), section)};
    for (int segment = 1; segment <= segments; segment++) {
        const ffx_vec3 next = segment < segments
                                  ? v3_lerp(path.start, path.end, (float)segment / (float)segments)
                                  : path.end;
        local_path = (ffx_path){
            local_path.end, ffx_mesh_query_section_point(
                                mesh_query, local_at(collider, next, segment, segments), section)};
        ffx_crossing crossing = {0};
        const uint32_t item = first_crossing(mesh_query, local_path, segment, segments,
                                             segment == segments ? tolerance / 2 : 0, &crossing);
        if (item != FFX_BVH_NONE) {
            const ffx_facet facet = ffx_oriented_mesh_facets(&mesh_query->oriented)[item];
            return point_above_hit(posed, &facet, &crossing, clearance, tolerance);
        }
    }
    return path.end;
}

ffx_carried_point ffx_follow_relative_path(GLOBAL const ffx_collider *collider, ffx_path path,
                                           float clearance, float tolerance)
{
    GLOBAL const ffx_posed_shape *posed = &collider->posed;
    const int segments = segment_count(collider, path, clearance);
    if (posed->mesh_query && ffx_posed_mesh_query(posed)->previous_facets)
        return (ffx_carried_point){
            .point = follow_deforming(collider, path, segments, clearance, tolerance)};
    return follow_rigid(collider, path, segments, clearance, tolerance);
}
