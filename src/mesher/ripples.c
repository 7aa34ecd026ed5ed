#include "mesher/ripples.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "geometry/shape.h"
#include "turbulence/turbulence.h"

#define COLUMN_RADIUS 1.8f /* Point spacings: about nine columns hold a vertex. */

ffx_status ffx_ripples_cell_size(const ffx_turbulence *waves, float particle_spacing,
                                 float *cell_size)
{
    if (waves->count > 0 && waves->liquid.spacing != particle_spacing)
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "turbulence last followed particles %g m apart, but these are %g m apart; "
                        "step it with them first",
                        waves->liquid.spacing, particle_spacing);
    *cell_size = waves->count > 0 ? waves->point_spacing : particle_spacing / waves->config.detail;
    return FFX_OK;
}

static ffx_vec3 middle_below(const ffx_fine_point *point)
{
    return v3_add_scaled(point->position, point->normal, -FFX_COLUMN_DEPTH);
}

static ffx_status hang_columns(ffx_context *context, ffx_ripples *ripples,
                               const ffx_turbulence *waves)
{
    const size_t count = waves->count;
    for (int axis = 0; axis < 3; axis++) {
        FFX_TRY(FFX_RESERVE(context, ripples->middle[axis], count));
        FFX_TRY(FFX_RESERVE(context, ripples->normal[axis], count));
        FFX_TRY(FFX_RESERVE(context, ripples->slope[axis], count));
    }
    FFX_TRY(FFX_RESERVE(context, ripples->height, count));
    FFX_TRY(FFX_RESERVE(context, ripples->rate, count));
    ripples->unit = ffx_coarse_scale(&waves->liquid);
    ripples->radius = COLUMN_RADIUS * waves->point_spacing / ripples->unit;

    FFX_PARALLEL_FOR(context, count)
    for (size_t i = 0; i < count; i++)
        v3_store(ripples->middle, i, middle_below(&waves->points[i]));
    FFX_TRY(ffx_cells_build(context, &ripples->cells, ripples->middle, count,
                            hypotf(ripples->radius, FFX_COLUMN_DEPTH)));
    FFX_PARALLEL_FOR(context, count)
    for (size_t k = 0; k < count; k++) {
        const ffx_fine_point *point = &waves->points[ripples->cells.sort.order[k]];
        const ffx_vec3 tilted = waves->shading_normals[ripples->cells.sort.order[k]];
        const float cosine = max_f(v3_dot(tilted, point->normal), 1e-3f);
        v3_store(ripples->middle, k, middle_below(point));
        v3_store(ripples->normal, k, point->normal);
        v3_store(ripples->slope, k, v3_add_scaled(point->normal, tilted, -1 / cosine));
        ripples->height[k] = point->height;
        ripples->rate[k] = point->rate;
    }
    return FFX_OK;
}

/* Motion across a wall fades to nothing at the wall. `gap` is a share of the fade's length. */
static void damp_across(ffx_vec3 normal, float gap, ffx_vec3 *shift, ffx_vec3 *speed)
{
    const float lost = 1 - clamp_f(gap, 0, 1);
    *shift = v3_add_scaled(*shift, normal, -lost * v3_dot(*shift, normal));
    *speed = v3_add_scaled(*speed, normal, -lost * v3_dot(*speed, normal));
}

static void hold_at_walls(const ffx_context *context, ffx_ripples *ripples, const ffx_mesh *mesh,
                          const ffx_vessel *vessel, float fade)
{
    FFX_PARALLEL_FOR(context, mesh->vertex_count)
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const ffx_vec3 at = mesh->vertices[i];
        ffx_vec3 *shift = &ripples->shifts[i], *speed = &ripples->speeds[i], normal;
        for (int kind = 0; kind < 2 && v3_dot(*shift, *shift) > 0; kind++) {
            const float gap = ffx_colliders_distance(kind ? &vessel->shells : &vessel->colliders,
                                                     at, fade, &normal, NULL);
            if (gap < fade)
                damp_across(normal, gap / fade, shift, speed);
        }
        const ffx_vec3 gaps = v3_min(v3_sub(at, vessel->box.lower), v3_sub(vessel->box.upper, at));
        for (int axis = 0; axis < 3; axis++) {
            if (v3_get(gaps, axis) < fade)
                damp_across(v3_along(axis, 1), v3_get(gaps, axis) / fade, shift, speed);
        }
    }
}

/* The turbulence's colliders, where its last step left them. Their own `solid` is scratch of that
 * step, which a restore does not bring back. */
static ffx_status place_walls(ffx_context *context, ffx_ripples *ripples,
                              const ffx_colliders *colliders)
{
    FFX_TRY(FFX_GROW(context, ripples->walls, colliders->count));
    for (size_t k = 0; k < colliders->count; k++) {
        const ffx_collider *collider = &colliders->items[k];
        const ffx_shape *shape = collider->shape;
        const ffx_pose *pose = collider->previous.exists ? &collider->previous.end : &shape->pose;
        ripples->walls[k].posed = ffx_posed_shape_at(shape, 3, pose, v3_all(0), v3_all(0));
    }
    return FFX_OK;
}

/* The field's normals are smoother than the triangles', so they take only the change in those. */
static void move_vertices(const ffx_context *context, ffx_ripples *ripples, ffx_mesh *mesh,
                          float *heights)
{
    ffx_vec3 *before = ripples->facing, *after = ripples->shifts;
    ffx_mesh_find_normals(mesh, before);
    FFX_PARALLEL_FOR(context, mesh->vertex_count)
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        heights[i] = v3_dot(ripples->shifts[i], mesh->normals[i]);
        mesh->vertices[i] = v3_add(mesh->vertices[i], ripples->shifts[i]);
        mesh->velocities[i] = v3_add(mesh->velocities[i], ripples->speeds[i]);
    }
    ffx_mesh_find_normals(mesh, after);
    FFX_PARALLEL_FOR(context, mesh->vertex_count)
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const ffx_vec3 turned = v3_add(mesh->normals[i], v3_sub(after[i], before[i]));
        if (v3_dot(after[i], before[i]) < 1 && v3_length(turned) > 0.1f)
            mesh->normals[i] = v3_unit(turned);
    }
}

ffx_status ffx_ripples_displace(ffx_context *context, ffx_ripples *ripples,
                                const ffx_turbulence *waves, const ffx_vessel *vessel,
                                ffx_mesh *mesh)
{
    ffx_attribute *heights;
    FFX_TRY(ffx_mesh_ensure_attribute(mesh, "height", 1, &heights));
    if (waves->count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(context, ripples->shifts, mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, ripples->speeds, mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, ripples->facing, mesh->vertex_count));
    FFX_TRY(place_walls(context, ripples, &waves->colliders));
    FFX_TRY(hang_columns(context, ripples, waves));
    FFX_DISPATCH(context, ffx_ripples_sample)(context, ripples, mesh);

    /* Over a shorter fade, a deep trough would pass through the floor. */
    const float fade = max_f(ripples->unit, 1.5f * waves->stats.max_height);
    const ffx_vessel own = {
        .box = ffx_turbulence_has_domain(&waves->config) ? waves->config.domain : vessel->box,
        .colliders = {.items = ripples->walls, .count = waves->colliders.count}};
    hold_at_walls(context, ripples, mesh, &own, fade);
    hold_at_walls(context, ripples, mesh, vessel, fade);
    move_vertices(context, ripples, mesh, heights->columns[0]);
    return FFX_OK;
}

void ffx_ripples_free(ffx_ripples *ripples)
{
    ffx_cells_free(&ripples->cells);
    for (int axis = 0; axis < 3; axis++) {
        ffx_free(ripples->middle[axis]);
        ffx_free(ripples->normal[axis]);
        ffx_free(ripples->slope[axis]);
    }
    ffx_free(ripples->height);
    ffx_free(ripples->rate);
    ffx_free(ripples->shifts);
    ffx_free(ripples->speeds);
    ffx_free(ripples->facing);
    ffx_free(ripples->walls);
}
