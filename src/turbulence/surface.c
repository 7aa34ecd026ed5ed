/* Surface maintenance: ghosts, sorting, and the insertion and deletion of points. */
#include "turbulence/surface.h"

#include "core/limits.h"
#include "core/memory.h"

static const ffx_vec4 out_of_reach = {{1e9f, 1e9f, 1e9f}, 0};

static ffx_status check_point_count(uint64_t count)
{
    if (count > FFX_MAX_PARTICLES)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the surface needs %g points, but the limit is %d; lower the detail",
                        (double)count, FFX_MAX_PARTICLES);
    return FFX_OK;
}

static void for_each_sorted(const ffx_context *context, const ffx_surface *surface,
                            void (*body)(const void *surface, ffx_range range))
{
    ffx_parallel_for(context, 0, surface->sorted_count, surface->sorted_count, body, surface);
}

/* Counts each live point together with its ghosts. */
static void count_images(const void *job, ffx_range range)
{
    const ffx_surface *surface = job;
    for (size_t i = range.begin; i < range.end; i++) {
        const ffx_surface_point *point = &surface->points[i];
        uint32_t count = point->role == FFX_POINT_LIVE;
        for (unsigned mirrors = 0; count && (mirrors = ffx_next_mirrors(point->walls, mirrors));)
            count++;
        surface->counts[i] = count;
    }
}

static ffx_status reserve_sorted(ffx_context *context, ffx_surface *surface, size_t count)
{
    const size_t padded = count + FFX_GROUP;
    for (int axis = 0; axis < 3; axis++)
        FFX_TRY(FFX_RESERVE(context, surface->position[axis], padded));
    FFX_TRY(FFX_RESERVE(context, surface->original, padded));
    FFX_TRY(FFX_RESERVE(context, surface->packed_positions, padded));
    FFX_TRY(FFX_RESERVE(context, surface->normals, padded));
    FFX_TRY(FFX_RESERVE(context, surface->spare_points, padded));
    FFX_TRY(FFX_RESERVE(context, surface->spare_vectors, padded));
    FFX_TRY(FFX_RESERVE(context, surface->sources, padded));
    FFX_TRY(FFX_RESERVE(context, surface->ranks, padded));
    return FFX_GROW(context, surface->counts, padded);
}

typedef struct image_job {
    const ffx_surface *surface;
    const ffx_walls *walls;
} image_job;

/* Lists each live point's position and index, followed by those of its ghosts. A ghost's spare
 * vector holds the collider's normal and its mask of mirrors. */
static void list_images(const void *data, ffx_range range)
{
    const image_job *job = data;
    const ffx_surface *surface = job->surface;
    const ffx_walls *walls = job->walls;
    for (size_t i = range.begin; i < range.end; i++) {
        const ffx_surface_point *point = &surface->points[i];
        if (point->role != FFX_POINT_LIVE)
            continue;
        size_t entry = surface->counts[i];
        v3_store(surface->position, entry, point->position);
        surface->sources[entry] = (uint32_t)i;
        if (!point->walls)
            continue;
        const ffx_near_walls near = ffx_walls_near(walls, point->position, surface->radius);
        for (unsigned mirrors = 0; (mirrors = ffx_next_mirrors(point->walls, mirrors));) {
            const ffx_vec3 image = ffx_walls_image(walls, &near, mirrors, point->position);
            v3_store(surface->position, ++entry, image);
            surface->sources[entry] = (uint32_t)i;
            surface->spare_vectors[entry] = (ffx_vec4){near.normal, (float)mirrors};
        }
    }
}

/* Copies the listed points and ghosts to `spare_points`, in cell order. */
static void gather_images(const void *job, ffx_range range)
{
    const ffx_surface *surface = job;
    const uint32_t *order = surface->cells.sort.order;
    for (size_t k = range.begin; k < range.end; k++) {
        const uint32_t entry = order[k], source = surface->sources[entry];
        ffx_surface_point *point = &surface->spare_points[k];
        *point = surface->points[source];
        surface->ranks[entry] = (uint32_t)k;
        surface->original[k] = surface->counts[source];
        if (entry != surface->counts[source]) {
            point->role = FFX_POINT_GHOST;
            point->position = v3_load(surface->position, entry);
            point->collider_normal = surface->spare_vectors[entry].xyz;
            point->walls = (uint32_t)surface->spare_vectors[entry].w;
        }
        surface->packed_positions[k] = (ffx_vec4){point->position, 0};
    }
}

/* Brings `original` and the columns of positions into cell order too. */
static void renumber_images(const void *job, ffx_range range)
{
    const ffx_surface *surface = job;
    for (size_t k = range.begin; k < range.end; k++) {
        surface->original[k] = surface->ranks[surface->original[k]];
        v3_store(surface->position, k, surface->packed_positions[k].xyz);
    }
}

/* Replaces the points by the `count` that were listed, and pads them for whole vectors. */
static void sort_images(const ffx_context *context, ffx_surface *surface, size_t count)
{
    surface->count = surface->sorted_count = count;
    for_each_sorted(context, surface, gather_images);
    for_each_sorted(context, surface, renumber_images);
    FFX_SWAP(surface->points, surface->spare_points);
    for (size_t k = count; k < count + FFX_GROUP; k++) {
        surface->points[k] = (ffx_surface_point){.normal = {0, 0, 1}};
        surface->packed_positions[k] = out_of_reach;
        surface->normals[k] = surface->spare_vectors[k] = (ffx_vec4){{0, 0, 1}, 0};
    }
}

ffx_status ffx_surface_find_neighbours(ffx_context *context, ffx_surface *surface,
                                       const ffx_walls *walls)
{
    FFX_TRY(FFX_RESERVE(context, surface->counts, surface->count));
    ffx_parallel_for(context, 0, surface->count, surface->count, count_images, surface);
    const uint64_t count = ffx_prefix_sum(context, surface->counts, surface->count);
    FFX_TRY(check_point_count(count));
    FFX_TRY(reserve_sorted(context, surface, count));
    ffx_parallel_for(context, 0, surface->count, surface->count, list_images,
                     &(image_job){surface, walls});
    FFX_TRY(ffx_cells_build(context, &surface->cells, surface->position, count, surface->radius));
    sort_images(context, surface, count);

    const ffx_neighbour_search search = {&surface->cells, surface->position, surface->position,
                                         count, surface->radius};
    return ffx_neighbours_find(context, &surface->neighbours, &search);
}

/* A ghost is deleted with the point that it mirrors. */
static void delete_marked(const void *job, ffx_range range)
{
    const ffx_surface *surface = job;
    for (size_t k = range.begin; k < range.end; k++) {
        if (surface->counts[surface->original[k]]) {
            surface->points[k].role = FFX_POINT_DEAD;
            surface->packed_positions[k] = out_of_reach;
        }
    }
}

void ffx_surface_delete_crowded(const ffx_context *context, ffx_surface *surface)
{
    for_each_sorted(context, surface, FFX_DISPATCH(context, ffx_surface_mark_crowded));
    for_each_sorted(context, surface, delete_marked);
}

/* Gives each ghost the mirror image of its original's normal. */
static void mirror_normals(const ffx_surface *surface, ffx_vec4 *normals, ffx_range range)
{
    for (size_t k = range.begin; k < range.end; k++) {
        if (surface->original[k] == k)
            continue;
        const ffx_surface_point *ghost = &surface->points[k];
        const ffx_vec4 real = normals[surface->original[k]];
        const ffx_vec3 normal =
            ffx_mirror_in_collider(ghost->walls, ghost->collider_normal, real.xyz);
        normals[k] = (ffx_vec4){ffx_mirror_in_faces(ghost->walls, normal), real.w};
    }
}

static void mirror_fitted_normals(const void *job, ffx_range range)
{
    const ffx_surface *surface = job;
    mirror_normals(surface, surface->spare_vectors, range);
}

static void mirror_smoothed_normals(const void *job, ffx_range range)
{
    const ffx_surface *surface = job;
    mirror_normals(surface, surface->normals, range);
}

void ffx_surface_find_normals(const ffx_context *context, ffx_surface *surface)
{
    for_each_sorted(context, surface, FFX_DISPATCH(context, ffx_surface_fit_planes));
    for_each_sorted(context, surface, mirror_fitted_normals);
    for_each_sorted(context, surface, FFX_DISPATCH(context, ffx_surface_smooth_normals));
    for_each_sorted(context, surface, mirror_smoothed_normals);
}

void ffx_surface_regularise(const ffx_context *context, ffx_surface *surface)
{
    for_each_sorted(context, surface, FFX_DISPATCH(context, ffx_surface_shift_points));
}

static void initialise_appended(const void *job, ffx_range range)
{
    const ffx_surface *surface = job;
    for (size_t i = range.begin; i < range.end; i++)
        surface->points[surface->count + i] =
            (ffx_surface_point){.role = FFX_POINT_LIVE, .id = surface->next_id + i};
}

ffx_status ffx_surface_append(ffx_context *context, ffx_surface *surface, size_t length)
{
    const uint64_t added = ffx_prefix_sum(context, surface->counts, length);
    FFX_TRY(check_point_count(surface->count + added));
    FFX_TRY(FFX_GROW(context, surface->points, surface->count + added));
    surface->counts[length] = (uint32_t)added;
    ffx_parallel_for(context, 0, added, added, initialise_appended, surface);
    surface->count += added;
    surface->next_id += added;
    return FFX_OK;
}

static bool row_has_point(const ffx_surface *surface, ffx_run row, ffx_vec3 position, float radius)
{
    for (uint32_t k = row.begin; k < row.end; k++) {
        const ffx_vec3 offset = v3_sub(surface->packed_positions[k].xyz, position);
        if (v3_dot(offset, offset) < radius * radius)
            return true;
    }
    return false;
}

bool ffx_surface_has_point(const ffx_surface *surface, ffx_vec3 position, float radius)
{
    if (surface->sorted_count == 0)
        return false;
    const ffx_cells *cells = &surface->cells;
    const ffx_cell first = ffx_cells_locate(cells, v3_sub(position, v3_all(radius)));
    const ffx_cell last = ffx_cells_locate(cells, v3_add(position, v3_all(radius)));
    for (int32_t z = first.z; z <= last.z; z++) {
        for (int32_t y = first.y; y <= last.y; y++) {
            if (row_has_point(surface, ffx_cells_row(cells, first.x, last.x, y, z), position,
                              radius))
                return true;
        }
    }
    return false;
}

void ffx_surface_interpolate(const ffx_surface *surface, ffx_surface_point *point)
{
    if (surface->sorted_count == 0)
        return;
    ffx_run runs[FFX_NEAR_RUNS];
    const int run_count =
        ffx_cells_near(&surface->cells, ffx_cells_locate(&surface->cells, point->position), runs);
    const float radius = FFX_WAVE_RADIUS * surface->spacing;
    float total = 0;
    ffx_surface_point sum = {0};
    for (int r = 0; r < run_count; r++) {
        for (uint32_t k = runs[r].begin; k < runs[r].end; k++) {
            const ffx_vec3 offset = v3_sub(surface->packed_positions[k].xyz, point->position);
            const float squared = v3_dot(offset, offset);
            if (squared >= radius * radius)
                continue;
            const ffx_surface_point *other = &surface->points[surface->original[k]];
            const float weight = radius - sqrtf(squared);
            total += weight;
            sum.height += weight * other->height;
            sum.rate += weight * other->rate;
            sum.source_amplitude += weight * other->source_amplitude;
            sum.velocity = v3_add_scaled(sum.velocity, other->velocity, weight);
        }
    }
    if (total > 0) {
        point->height = sum.height / total;
        point->rate = sum.rate / total;
        point->source_amplitude = sum.source_amplitude / total;
        point->velocity = v3_scale(sum.velocity, 1 / total);
    }
}

static void place_in_gaps(const void *job, ffx_range range)
{
    const ffx_surface *surface = job;
    ffx_surface_point *appended = surface->points + surface->sorted_count;
    for (size_t k = range.begin; k < range.end; k++) {
        if (surface->counts[k] == surface->counts[k + 1])
            continue;
        ffx_surface_point *point = &appended[surface->counts[k]];
        point->position = surface->spare_vectors[k].xyz;
        ffx_surface_interpolate(surface, point);
    }
}

ffx_status ffx_surface_fill_gaps(ffx_context *context, ffx_surface *surface)
{
    FFX_TRY(ffx_surface_append(context, surface, surface->sorted_count));
    for_each_sorted(context, surface, place_in_gaps);
    return FFX_OK;
}

void ffx_surface_free(ffx_surface *surface)
{
    ffx_free(surface->points);
    ffx_cells_free(&surface->cells);
    ffx_neighbours_free(&surface->neighbours);
    for (int axis = 0; axis < 3; axis++)
        ffx_free(surface->position[axis]);
    ffx_free(surface->original);
    ffx_free(surface->packed_positions);
    ffx_free(surface->normals);
    ffx_free(surface->spare_points);
    ffx_free(surface->spare_vectors);
    ffx_free(surface->counts);
    ffx_free(surface->sources);
    ffx_free(surface->ranks);
    ffx_free(surface->strips);
}
