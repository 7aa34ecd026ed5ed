/* Where on its edge each vertex lies, and which way the surface faces there.
 *
 * Marching cubes would bevel the waterline and the corners of a tank. So a vertex in the last cell
 * before a wall that the liquid touches slides up to that wall. */
#include "mesher/fine.h"

#include "math/box.h"

/* In cells. Keeps vertices apart that would otherwise meet in a node or a corner. */
#define APART 0.01f

/* A cut edge, from its wet node to its dry one. Lengths are in cells. */
typedef struct edge {
    ffx_vec3 wet;
    const float *value; /* The field at the wet node. */
    int axis, way;      /* `way` is 1 or -1. */
} edge;

typedef enum lying {
    ON_AIR,
    ON_BOX,
    ON_COLLIDER
} lying;

typedef struct vertex {
    float along; /* The edge. */
    ffx_vec3 normal;
    lying on;
} vertex;

FFX_INLINE ffx_vec3 downhill(const ffx_fine *fine, const float *value)
{
    return v3(value[-1] - value[1], value[-fine->stride[1]] - value[fine->stride[1]],
              value[-fine->stride[2]] - value[fine->stride[2]]);
}

FFX_INLINE vertex meet_air(const ffx_fine *fine, const edge *cut)
{
    const float *dry = cut->value + cut->way * fine->stride[cut->axis];
    const float fall = *cut->value - *dry;
    const float along = *dry > 0 ? 1 : clamp_f(*cut->value / fall, APART, 1 - APART);
    ffx_vec3 normal = v3_lerp(downhill(fine, cut->value), downhill(fine, dry), along);
    /* Across a feature of one cell, central differences may even point inwards. */
    const float lack = max_f(0.5f * fall, 1e-6f) - v3_get(normal, cut->axis) * (float)cut->way;
    if (lack > 0)
        normal = v3_add(normal, v3_along(cut->axis, lack * (float)cut->way));
    return (vertex){along, v3_unit(normal), ON_AIR};
}

static void meet_box(ffx_box box, const edge *cut, vertex *met)
{
    const float face = v3_get(cut->way > 0 ? box.upper : box.lower, cut->axis);
    const float along = fabsf(face - v3_get(cut->wet, cut->axis));
    if (along <= (met->along < 1 ? met->along : 1 + 2 * FINE_WALL_GAP))
        *met = (vertex){along, v3_along(cut->axis, (float)cut->way), ON_BOX};
}

static float clearance(const ffx_tile_job *job, ffx_vec3 point, ffx_vec3 *normal)
{
    const float cell = job->mesher->cell_size;
    return ffx_vessel_clearance(&job->mesher->vessel, point, 3 * cell, normal) / cell;
}

static void meet_collider(const ffx_tile_job *job, const edge *cut, vertex *met)
{
    const ffx_vec3 end = v3_add(cut->wet, v3_along(cut->axis, (float)cut->way));
    const float beyond = clearance(job, fine_point(job, end), NULL);
    if (beyond >= 2 * FINE_WALL_GAP)
        return;
    const float before = clearance(job, fine_point(job, cut->wet), NULL);
    const float along = beyond < 0 ? clamp_f(before / (before - beyond), APART, 1) : 1;
    if (along <= met->along || (met->on == ON_AIR && met->along == 1)) {
        met->along = along;
        met->on = ON_COLLIDER;
    }
}

static bool liquid_goes_on(const ffx_fine *fine, const edge *cut, int axis, int way)
{
    return cut->value[way * fine->stride[axis]] > 0;
}

static ffx_vec3 slide_to_box(const ffx_fine *fine, ffx_box box, const edge *cut, lying on,
                             ffx_vec3 at)
{
    const float short_by = on == ON_AIR ? 0 : APART;
    for (int axis = 0; axis < 3; axis++) {
        if (axis == cut->axis)
            continue;
        const float below = v3_get(cut->wet, axis) - v3_get(box.lower, axis);
        const float above = v3_get(box.upper, axis) - v3_get(cut->wet, axis);
        if (min_f(below, above) > 1 + FINE_WALL_GAP)
            continue;
        const int way = above < below ? 1 : -1;
        if (liquid_goes_on(fine, cut, axis, way))
            at = v3_add(at, v3_along(axis, (float)way * (min_f(below, above) - short_by)));
    }
    return at;
}

/* In the world. Leaves no vertex within a collider. */
static ffx_vec3 fit_collider(const ffx_tile_job *job, const ffx_fine *fine, const edge *cut,
                             vertex *met, ffx_vec3 point)
{
    const float cell = job->mesher->cell_size;
    ffx_vec3 out = v3_scale(met->normal, -1);
    float distance = clearance(job, point, &out);
    if (met->on != ON_COLLIDER && distance > 0) {
        const int one = (cut->axis + 1) % 3, other = (cut->axis + 2) % 3;
        const int axis = fabsf(v3_get(out, one)) > fabsf(v3_get(out, other)) ? one : other;
        const float slope = v3_get(out, axis);
        if (distance >= fabsf(slope) || !liquid_goes_on(fine, cut, axis, slope > 0 ? -1 : 1))
            return point;
        point = v3_add(point, v3_along(axis, (APART - 1) * cell * distance / slope));
        distance = clearance(job, point, &out);
    }
    if (met->on == ON_COLLIDER) {
        met->normal = v3_scale(out, -1);
        point = v3_add_scaled(point, out, -cell * min_f(distance, 1));
        distance = clearance(job, point, &out);
    }
    /* Where two colliders meet, the way out of one may lead into the other. */
    for (int round = 0; round < 3 && distance < -1e-3f; round++) {
        point = v3_add_scaled(point, out, -cell * distance);
        distance = clearance(job, point, &out);
    }
    return point;
}

static ffx_vec3 fit_walls(const ffx_tile_job *job, const ffx_fine *fine, ffx_box box,
                          const edge *cut, vertex *met)
{
    meet_box(box, cut, met);
    if (job->tile->near_collider)
        meet_collider(job, cut, met);
    const ffx_vec3 at = v3_add(cut->wet, v3_along(cut->axis, met->along * (float)cut->way));
    ffx_vec3 point = fine_point(job, slide_to_box(fine, box, cut, met->on, at));
    if (job->tile->near_collider)
        point = fit_collider(job, fine, cut, met, point);
    if (met->on == ON_BOX) /* The clamp then puts it there to the bit. */
        point = v3_add_scaled(point, met->normal, job->mesher->cell_size);
    return ffx_box_nearest(job->mesher->vessel.box, point);
}

/* Draws a vertex back to the shell that lies between it and its wet node. */
static void stop_at_shell(const ffx_tile_job *job, const edge *cut, vertex *met, ffx_vec3 *point)
{
    const ffx_vec3 from = fine_point(job, cut->wet);
    ffx_impact impact;
    if (ffx_vessel_cast_at_shells(&job->mesher->vessel, from, *point, &impact)) {
        *point = v3_lerp(from, *point, clamp_f(impact.fraction, APART, 1 - APART));
        met->normal = v3_scale(impact.normal, -1);
    } else if (met->on == ON_AIR && met->along == 1) { /* The dry node is in a shell's shadow. */
        *point = v3_lerp(from, *point, 1 - APART);
    }
}

void FFX_KERNEL(ffx_mesher_place)(const ffx_tile_job *job)
{
    const ffx_mesher *mesher = job->mesher;
    const ffx_mesher_tile *tile = job->tile;
    if (tile->vertex_count == 0)
        return;
    const ffx_fine fine = FFX_KERNEL(ffx_mesher_sample)(job);
    const ffx_box box = fine_box(job), clear = box_expand(box, -1 - 2 * FINE_WALL_GAP);
    const size_t first_row = fine_first_row(mesher, job->number);
    size_t number = tile->first_vertex;
    for (int z = 0, row = 0; z < mesher->cells; z++) {
        for (int y = 0; y < mesher->cells; y++, row++) {
            const uint64_t *cuts = mesher->cut_rows[first_row + (size_t)row].cuts;
            const uint64_t wet = mesher->wet[first_row + (size_t)row];
            const float *values = fine.values + y * fine.stride[1] + z * fine.stride[2];
            FFX_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                for (uint64_t rest = cuts[axis]; rest; rest &= rest - 1, number++) {
                    const int x = __builtin_ctzll(rest), up = !(wet >> x & 1);
                    const edge cut = {
                        v3_add(v3((float)x, (float)y, (float)z), v3_along(axis, (float)up)),
                        values + x + up * fine.stride[axis], axis, 1 - 2 * up};
                    vertex met = meet_air(&fine, &cut);
                    const ffx_vec3 step = v3_along(axis, met.along * (float)cut.way);
                    job->mesh->vertices[number] =
                        tile->near_collider || (tile->near_box && !box_contains(clear, cut.wet))
                            ? fit_walls(job, &fine, box, &cut, &met)
                            : fine_point(job, v3_add(cut.wet, step));
                    if (tile->near_shell)
                        stop_at_shell(job, &cut, &met, &job->mesh->vertices[number]);
                    job->mesh->normals[number] = met.normal;
                }
            }
        }
    }
}
