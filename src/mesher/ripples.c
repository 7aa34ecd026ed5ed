/* Builds the cylinders below the turbulence's points, and moves the mesh with them. */
#include "mesher/ripples.h"

#include "core/memory.h"
#include "exec/parallel.h"
#include "geometry/shape.h"
#include "turbulence/turbulence.h"

#define CYLINDER_RADIUS 1.8f /* In point spacings. About nine cylinders then contain a vertex. */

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

static ffx_vec3 cylinder_centre(const ffx_surface_point *point)
{
    return v3_add_scaled(point->position, point->normal, -FFX_CYLINDER_DEPTH);
}

typedef struct cylinder_job {
    const ffx_ripples *ripples;
    const ffx_turbulence *waves;
} cylinder_job;

static void find_centres(const void *data, ffx_range range)
{
    const cylinder_job *job = data;
    for (size_t i = range.begin; i < range.end; i++)
        v3_store(job->ripples->centre, i, cylinder_centre(&job->waves->points[i]));
}

static void fill_sorted_cylinders(const void *data, ffx_range range)
{
    const cylinder_job *job = data;
    const ffx_ripples *ripples = job->ripples;
    for (size_t k = range.begin; k < range.end; k++) {
        const ffx_surface_point *point = &job->waves->points[ripples->cells.sort.order[k]];
        const ffx_vec3 tilted = job->waves->shading_normals[ripples->cells.sort.order[k]];
        const float cosine = max_f(v3_dot(tilted, point->normal), 1e-3f);
        v3_store(ripples->centre, k, cylinder_centre(point));
        v3_store(ripples->normal, k, point->normal);
        v3_store(ripples->slope, k, v3_add_scaled(point->normal, tilted, -1 / cosine));
        ripples->height[k] = point->height;
        ripples->rate[k] = point->rate;
    }
}

static ffx_status build_cylinders(ffx_context *context, ffx_ripples *ripples,
                                  const ffx_turbulence *waves)
{
    const size_t count = waves->count;
    for (int axis = 0; axis < 3; axis++) {
        FFX_TRY(FFX_RESERVE(context, ripples->centre[axis], count));
        FFX_TRY(FFX_RESERVE(context, ripples->normal[axis], count));
        FFX_TRY(FFX_RESERVE(context, ripples->slope[axis], count));
    }
    FFX_TRY(FFX_RESERVE(context, ripples->height, count));
    FFX_TRY(FFX_RESERVE(context, ripples->rate, count));
    ripples->unit = ffx_coarse_scale(&waves->liquid);
    ripples->radius = CYLINDER_RADIUS * waves->point_spacing / ripples->unit;

    const cylinder_job job = {ripples, waves};
    ffx_parallel_for(context, 0, count, count, find_centres, &job);
    FFX_TRY(ffx_cells_build(context, &ripples->cells, ripples->centre, count,
                            hypotf(ripples->radius, FFX_CYLINDER_DEPTH)));
    ffx_parallel_for(context, 0, count, count, fill_sorted_cylinders, &job);
    return FFX_OK;
}

/* Motion across a wall fades to nothing at the wall. `gap` is the distance from the wall, over the
 * distance at which the fade begins. */
static void damp_across(ffx_vec3 normal, float gap, ffx_vec3 *shift, ffx_vec3 *velocity)
{
    const float lost = 1 - clamp_f(gap, 0, 1);
    *shift = v3_add_scaled(*shift, normal, -lost * v3_dot(*shift, normal));
    *velocity = v3_add_scaled(*velocity, normal, -lost * v3_dot(*velocity, normal));
}

static void damp_at_walls(const ffx_mesher_walls *walls, ffx_vec3 at, float fade, ffx_vec3 *shift,
                          ffx_vec3 *velocity)
{
    for (int shells = 0; shells < 2 && v3_dot(*shift, *shift) > 0; shells++) {
        ffx_vec3 normal;
        const float gap = ffx_colliders_distance(shells ? &walls->shells : &walls->colliders, at,
                                                 fade, &normal, NULL);
        if (gap < fade)
            damp_across(normal, gap / fade, shift, velocity);
    }
    const ffx_vec3 gaps = v3_min(v3_sub(at, walls->box.lower), v3_sub(walls->box.upper, at));
    for (int axis = 0; axis < 3; axis++) {
        if (v3_get(gaps, axis) < fade)
            damp_across(v3_along(axis, 1), v3_get(gaps, axis) / fade, shift, velocity);
    }
}

/* Poses copies of the turbulence's colliders where its last step left them. Their own `posed` is
 * scratch of that step, which a restore does not bring back. */
static ffx_status pose_colliders(ffx_context *context, ffx_ripples *ripples,
                                 const ffx_colliders *colliders)
{
    FFX_TRY(FFX_GROW(context, ripples->colliders, colliders->count));
    for (size_t k = 0; k < colliders->count; k++) {
        const ffx_collider *collider = &colliders->items[k];
        const ffx_shape *shape = collider->shape;
        const ffx_pose *pose = collider->previous.exists ? &collider->previous.end : &shape->pose;
        ripples->colliders[k].posed = ffx_posed_shape_at(shape, 3, pose, v3_all(0), v3_all(0));
    }
    return FFX_OK;
}

typedef struct displace_job {
    const ffx_ripples *ripples;
    const ffx_mesh *mesh;
    const ffx_mesher_walls *walls[2]; /* The turbulence's and the mesher's. */
    float fade; /* The distance from a wall over which motion across it fades, in metres. */
    float *heights;
} displace_job;

static void displace_vertices(const void *data, ffx_range range)
{
    const displace_job *job = data;
    const ffx_mesh *mesh = job->mesh;
    for (size_t i = range.begin; i < range.end; i++) {
        ffx_vec3 shift = job->ripples->shifts[i], velocity = job->ripples->velocities[i];
        for (size_t k = 0; k < FFX_COUNT_OF(job->walls); k++)
            damp_at_walls(job->walls[k], mesh->vertices[i], job->fade, &shift, &velocity);
        job->heights[i] = v3_dot(shift, mesh->normals[i]);
        mesh->vertices[i] = v3_add(mesh->vertices[i], shift);
        mesh->velocities[i] = v3_add(mesh->velocities[i], velocity);
    }
}

/* Turns the mesh's normals by as much as the waves have turned its triangles. That keeps them
 * smoother than the triangles' own normals, whose new values are in `shifts`. */
static void turn_normals(const void *data, ffx_range range)
{
    const displace_job *job = data;
    const ffx_vec3 *before = job->ripples->face_normals, *after = job->ripples->shifts;
    ffx_vec3 *normals = job->mesh->normals;
    for (size_t i = range.begin; i < range.end; i++) {
        const ffx_vec3 turned = v3_add(normals[i], v3_sub(after[i], before[i]));
        if (v3_dot(after[i], before[i]) < 1 && v3_length(turned) > 0.1f)
            normals[i] = v3_unit(turned);
    }
}

ffx_status ffx_ripples_displace(ffx_context *context, ffx_ripples *ripples,
                                const ffx_turbulence *waves, const ffx_mesher_walls *walls,
                                ffx_mesh *mesh)
{
    ffx_attribute *heights;
    FFX_TRY(ffx_mesh_ensure_attribute(mesh, "height", 1, &heights));
    if (waves->count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(context, ripples->shifts, mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, ripples->velocities, mesh->vertex_count));
    FFX_TRY(FFX_RESERVE(context, ripples->face_normals, mesh->vertex_count));
    FFX_TRY(pose_colliders(context, ripples, &waves->colliders));
    FFX_TRY(build_cylinders(context, ripples, waves));
    FFX_DISPATCH(context, ffx_ripples_sample)(context, ripples, mesh);

    /* Over a shorter fade, a deep trough would pass through the floor. */
    const float fade = max_f(ripples->unit, 1.5f * waves->stats.max_height);
    const ffx_mesher_walls own = {
        .box = ffx_turbulence_has_domain(&waves->config) ? waves->config.domain : walls->box,
        .colliders = {.items = ripples->colliders, .count = waves->colliders.count}};
    const displace_job job = {ripples, mesh, {&own, walls}, fade, heights->columns[0]};
    ffx_mesh_find_normals(mesh, ripples->face_normals);
    ffx_parallel_for(context, 0, mesh->vertex_count, mesh->vertex_count, displace_vertices, &job);
    ffx_mesh_find_normals(mesh, ripples->shifts);
    ffx_parallel_for(context, 0, mesh->vertex_count, mesh->vertex_count, turn_normals, &job);
    return FFX_OK;
}

void ffx_ripples_free(ffx_ripples *ripples)
{
    ffx_cells_free(&ripples->cells);
    for (int axis = 0; axis < 3; axis++) {
        ffx_free(ripples->centre[axis]);
        ffx_free(ripples->normal[axis]);
        ffx_free(ripples->slope[axis]);
    }
    ffx_free(ripples->height);
    ffx_free(ripples->rate);
    ffx_free(ripples->shifts);
    ffx_free(ripples->velocities);
    ffx_free(ripples->face_normals);
    ffx_free(ripples->colliders);
}
