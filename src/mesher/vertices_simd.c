/* Places each vertex on its cut edge, and finds its normal.
 *
 * Marching cubes would bevel the waterline and the corners of a tank. So a vertex in the last cell
 * before a wall that the liquid touches slides up to that wall. */
#include "mesher/nodes.h"

#include "math/box.h"

/* The least distance of a vertex from a node or a corner, in cells, so that no two vertices
 * meet. */
#define VERTEX_GAP 0.01f

/* A cut edge, from its inside node to its outside one. Lengths are in cells. */
typedef struct edge {
    ffx_vec3 inside;
    const float *value; /* The field at the inside node. */
    int axis, sign;     /* `sign` is 1 or -1. */
} edge;

/* What bounds the liquid at a vertex. */
typedef enum boundary_kind {
    ON_AIR,
    ON_BOX,
    ON_COLLIDER
} boundary_kind;

typedef struct vertex {
    float along; /* The share of the edge from its inside node. */
    ffx_vec3 normal;
    boundary_kind on;
} vertex;

FFX_INLINE ffx_vec3 negative_gradient(const ffx_fine_field *fine, const float *value)
{
    return v3(value[-1] - value[1], value[-fine->stride[1]] - value[fine->stride[1]],
              value[-fine->stride[2]] - value[fine->stride[2]]);
}

FFX_INLINE vertex intersect_isosurface(const ffx_fine_field *fine, const edge *cut)
{
    const float *outside = cut->value + cut->sign * fine->stride[cut->axis];
    const float fall = *cut->value - *outside;
    const float along = *outside > 0 ? 1 : clamp_f(*cut->value / fall, VERTEX_GAP, 1 - VERTEX_GAP);
    ffx_vec3 normal =
        v3_lerp(negative_gradient(fine, cut->value), negative_gradient(fine, outside), along);
    /* Across a feature of one cell, central differences may even point inwards. */
    const float lack = max_f(0.5f * fall, 1e-6f) - v3_get(normal, cut->axis) * (float)cut->sign;
    if (lack > 0)
        normal = v3_add(normal, v3_along(cut->axis, lack * (float)cut->sign));
    return (vertex){along, v3_unit(normal), ON_AIR};
}

static void intersect_box(ffx_box box, const edge *cut, vertex *hit)
{
    const float face = v3_get(cut->sign > 0 ? box.upper : box.lower, cut->axis);
    const float along = fabsf(face - v3_get(cut->inside, cut->axis));
    if (along <= (hit->along < 1 ? hit->along : 1 + 2 * FINE_WALL_GAP))
        *hit = (vertex){along, v3_along(cut->axis, (float)cut->sign), ON_BOX};
}

static float collider_distance(const ffx_tile_job *job, ffx_vec3 point, ffx_vec3 *normal)
{
    const float cell = job->mesher->cell_size;
    return ffx_mesher_walls_distance(&job->mesher->walls, point, 3 * cell, normal) / cell;
}

static void intersect_collider(const ffx_tile_job *job, const edge *cut, vertex *hit)
{
    const ffx_vec3 end = v3_add(cut->inside, v3_along(cut->axis, (float)cut->sign));
    const float beyond = collider_distance(job, fine_point(job, end), NULL);
    if (beyond >= 2 * FINE_WALL_GAP)
        return;
    const float before = collider_distance(job, fine_point(job, cut->inside), NULL);
    const float along = beyond < 0 ? clamp_f(before / (before - beyond), VERTEX_GAP, 1) : 1;
    if (along <= hit->along || (hit->on == ON_AIR && hit->along == 1)) {
        hit->along = along;
        hit->on = ON_COLLIDER;
    }
}

static bool liquid_continues(const ffx_fine_field *fine, const edge *cut, int axis, int sign)
{
    return cut->value[sign * fine->stride[axis]] > 0;
}

static ffx_vec3 slide_to_box(const ffx_fine_field *fine, ffx_box box, const edge *cut,
                             boundary_kind on, ffx_vec3 at)
{
    const float short_by = on == ON_AIR ? 0 : VERTEX_GAP;
    for (int axis = 0; axis < 3; axis++) {
        if (axis == cut->axis)
            continue;
        const float below = v3_get(cut->inside, axis) - v3_get(box.lower, axis);
        const float above = v3_get(box.upper, axis) - v3_get(cut->inside, axis);
        if (min_f(below, above) > 1 + FINE_WALL_GAP)
            continue;
        const int sign = above < below ? 1 : -1;
        if (liquid_continues(fine, cut, axis, sign))
            at = v3_add(at, v3_along(axis, (float)sign * (min_f(below, above) - short_by)));
    }
    return at;
}

/* Moves a vertex, in world coordinates, onto a collider that the liquid touches, and out of any
 * that it is in. */
static ffx_vec3 fit_collider(const ffx_tile_job *job, const ffx_fine_field *fine, const edge *cut,
                             vertex *hit, ffx_vec3 point)
{
    const float cell = job->mesher->cell_size;
    ffx_vec3 out = v3_scale(hit->normal, -1);
    float distance = collider_distance(job, point, &out);
    if (hit->on != ON_COLLIDER && distance > 0) {
        const int one = (cut->axis + 1) % 3, other = (cut->axis + 2) % 3;
        const int axis = fabsf(v3_get(out, one)) > fabsf(v3_get(out, other)) ? one : other;
        const float slope = v3_get(out, axis);
        if (distance >= fabsf(slope) || !liquid_continues(fine, cut, axis, slope > 0 ? -1 : 1))
            return point;
        point = v3_add(point, v3_along(axis, (VERTEX_GAP - 1) * cell * distance / slope));
        distance = collider_distance(job, point, &out);
    }
    if (hit->on == ON_COLLIDER) {
        hit->normal = v3_scale(out, -1);
        point = v3_add_scaled(point, out, -cell * min_f(distance, 1));
        distance = collider_distance(job, point, &out);
    }
    /* Where two colliders meet, the way out of one may lead into the other. */
    for (int round = 0; round < 3 && distance < -1e-3f; round++) {
        point = v3_add_scaled(point, out, -cell * distance);
        distance = collider_distance(job, point, &out);
    }
    return point;
}

static ffx_vec3 fit_walls(const ffx_tile_job *job, const ffx_fine_field *fine, ffx_box box,
                          const edge *cut, vertex *hit)
{
    intersect_box(box, cut, hit);
    if (job->tile->near_collider)
        intersect_collider(job, cut, hit);
    const ffx_vec3 at = v3_add(cut->inside, v3_along(cut->axis, hit->along * (float)cut->sign));
    ffx_vec3 point = fine_point(job, slide_to_box(fine, box, cut, hit->on, at));
    if (job->tile->near_collider)
        point = fit_collider(job, fine, cut, hit, point);
    if (hit->on == ON_BOX) /* Overshoot, so that the clamp below puts it exactly on the face. */
        point = v3_add_scaled(point, hit->normal, job->mesher->cell_size);
    return ffx_box_nearest(job->mesher->walls.box, point);
}

/* Pulls a vertex back to any shell that lies between it and its inside node. */
static void stop_at_shell(const ffx_tile_job *job, const edge *cut, vertex *hit, ffx_vec3 *point)
{
    const ffx_vec3 from = fine_point(job, cut->inside);
    ffx_cast_hit impact;
    if (ffx_mesher_walls_cast_at_shells(&job->mesher->walls, from, *point, &impact)) {
        *point = v3_lerp(from, *point, clamp_f(impact.fraction, VERTEX_GAP, 1 - VERTEX_GAP));
        hit->normal = v3_scale(impact.normal, -1);
    } else if (hit->on == ON_AIR && hit->along == 1) { /* A shell hides the outside node. */
        *point = v3_lerp(from, *point, 1 - VERTEX_GAP);
    }
}

void FFX_SIMD_FUNCTION(ffx_mesher_place_vertices)(const ffx_tile_job *job)
{
    const ffx_mesher *mesher = job->mesher;
    const ffx_mesher_tile *tile = job->tile;
    if (tile->vertex_count == 0)
        return;
    const ffx_fine_field fine = FFX_SIMD_FUNCTION(ffx_mesher_sample_fine)(job);
    const ffx_box box = fine_box(job), clear = box_expand(box, -1 - 2 * FINE_WALL_GAP);
    const size_t first_row = fine_first_row(mesher, job->number);
    size_t number = tile->first_vertex;
    for (int z = 0, row = 0; z < mesher->cells; z++) {
        for (int y = 0; y < mesher->cells; y++, row++) {
            const uint64_t *cuts = mesher->cut_rows[first_row + (size_t)row].cuts;
            const uint64_t inside = mesher->inside[first_row + (size_t)row];
            const float *values = fine.values + y * fine.stride[1] + z * fine.stride[2];
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                for (uint64_t rest = cuts[axis]; rest; rest &= rest - 1, number++) {
                    const int x = __builtin_ctzll(rest), up = !(inside >> x & 1);
                    const edge cut = {
                        v3_add(v3((float)x, (float)y, (float)z), v3_along(axis, (float)up)),
                        values + x + up * fine.stride[axis], axis, 1 - 2 * up};
                    vertex hit = intersect_isosurface(&fine, &cut);
                    const ffx_vec3 step = v3_along(axis, hit.along * (float)cut.sign);
                    job->mesh->vertices[number] =
                        tile->near_collider || (tile->near_box && !box_contains(clear, cut.inside))
                            ? fit_walls(job, &fine, box, &cut, &hit)
                            : fine_point(job, v3_add(cut.inside, step));
                    if (tile->near_shell)
                        stop_at_shell(job, &cut, &hit, &job->mesh->vertices[number]);
                    job->mesh->normals[number] = hit.normal;
                }
            }
        }
    }
}
