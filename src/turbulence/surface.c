#include "turbulence/surface.h"

#include "core/memory.h"
#include "exec/parallel.h"

static const ffx_fine_record out_of_reach = {{1e9f, 1e9f, 1e9f}, 0};

static ffx_status check_point_count(uint64_t count)
{
    if (count > FFX_MAX_PARTICLES)
        return ffx_fail(FFX_ERROR_LIMIT,
                        "the surface needs %g points, but the limit is %d; lower the detail",
                        (double)count, FFX_MAX_PARTICLES);
    return FFX_OK;
}

static uint32_t count_images(unsigned walls)
{
    uint32_t count = 1;
    for (unsigned mirrors = 0; (mirrors = ffx_next_mirrors(walls, mirrors));)
        count++;
    return count;
}

static ffx_status reserve_links(ffx_context *context, ffx_surface *surface, size_t count)
{
    const size_t padded = count + FFX_GROUP;
    for (int axis = 0; axis < 3; axis++)
        FFX_TRY(FFX_RESERVE(context, surface->position[axis], padded));
    FFX_TRY(FFX_RESERVE(context, surface->original, padded));
    FFX_TRY(FFX_RESERVE(context, surface->places, padded));
    FFX_TRY(FFX_RESERVE(context, surface->normals, padded));
    FFX_TRY(FFX_RESERVE(context, surface->spare_points, padded));
    FFX_TRY(FFX_RESERVE(context, surface->spare_records, padded));
    FFX_TRY(FFX_RESERVE(context, surface->sources, padded));
    FFX_TRY(FFX_RESERVE(context, surface->ranks, padded));
    return FFX_GROW(context, surface->counts, padded);
}

/* Lists the position and the source of each live point, followed by those of its ghosts. */
static void list_images(const ffx_context *context, ffx_surface *surface, const ffx_walls *walls)
{
    FFX_PARALLEL_FOR(context, surface->count)
    for (size_t i = 0; i < surface->count; i++) {
        const ffx_fine_point *point = &surface->points[i];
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
            surface->spare_records[entry] = (ffx_fine_record){near.normal, (float)mirrors};
        }
    }
}

/* Replaces the points by the `count` that were listed, in the cells' order. */
static void arrange_images(const ffx_context *context, ffx_surface *surface, size_t count)
{
    const uint32_t *order = surface->cells.sort.order;
    FFX_PARALLEL_FOR(context, count)
    for (size_t k = 0; k < count; k++) {
        const uint32_t entry = order[k], source = surface->sources[entry];
        ffx_fine_point *point = &surface->spare_points[k];
        *point = surface->points[source];
        surface->ranks[entry] = (uint32_t)k;
        surface->original[k] = surface->counts[source];
        if (entry != surface->counts[source]) {
            point->role = FFX_POINT_GHOST;
            point->position = v3_load(surface->position, entry);
            point->collider_normal = surface->spare_records[entry].vector;
            point->walls = (uint32_t)surface->spare_records[entry].scalar;
        }
        surface->places[k] = (ffx_fine_record){point->position, 0};
    }
    FFX_PARALLEL_FOR(context, count)
    for (size_t k = 0; k < count; k++) {
        surface->original[k] = surface->ranks[surface->original[k]];
        v3_store(surface->position, k, surface->places[k].vector);
    }
    FFX_SWAP(surface->points, surface->spare_points);
    for (size_t k = count; k < count + FFX_GROUP; k++) {
        surface->points[k] = (ffx_fine_point){.normal = {0, 0, 1}};
        surface->places[k] = out_of_reach;
        surface->normals[k] = surface->spare_records[k] = (ffx_fine_record){{0, 0, 1}, 0};
    }
}

ffx_status ffx_surface_link(ffx_context *context, ffx_surface *surface, const ffx_walls *walls)
{
    FFX_TRY(FFX_RESERVE(context, surface->counts, surface->count));
    FFX_PARALLEL_FOR(context, surface->count)
    for (size_t i = 0; i < surface->count; i++) {
        const ffx_fine_point *point = &surface->points[i];
        surface->counts[i] = point->role == FFX_POINT_LIVE ? count_images(point->walls) : 0;
    }
    const uint64_t count = ffx_prefix_sum(context, surface->counts, surface->count);
    FFX_TRY(check_point_count(count));
    FFX_TRY(reserve_links(context, surface, count));
    list_images(context, surface, walls);
    FFX_TRY(ffx_cells_build(context, &surface->cells, surface->position, count, surface->radius));
    arrange_images(context, surface, count);
    surface->count = surface->linked = count;

    const ffx_neighbour_search search = {&surface->cells, surface->position, surface->position,
                                         count, surface->radius};
    return ffx_neighbours_find(context, &surface->neighbours, &search);
}

void ffx_surface_thin(const ffx_context *context, ffx_surface *surface)
{
    FFX_DISPATCH(context, ffx_surface_mark_crowded)(context, surface);
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t k = 0; k < surface->linked; k++) {
        if (surface->counts[surface->original[k]]) {
            surface->points[k].role = FFX_POINT_DEAD;
            surface->places[k] = out_of_reach;
        }
    }
}

static void mirror_normals(const ffx_context *context, const ffx_surface *surface,
                           ffx_fine_record *normals)
{
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t k = 0; k < surface->linked; k++) {
        if (surface->original[k] == k)
            continue;
        const ffx_fine_point *ghost = &surface->points[k];
        const ffx_fine_record real = normals[surface->original[k]];
        const ffx_vec3 normal =
            ffx_mirror_in_collider(ghost->walls, ghost->collider_normal, real.vector);
        normals[k] = (ffx_fine_record){ffx_mirror_in_faces(ghost->walls, normal), real.scalar};
    }
}

void ffx_surface_find_normals(const ffx_context *context, ffx_surface *surface)
{
    FFX_DISPATCH(context, ffx_surface_fit_planes)(context, surface);
    mirror_normals(context, surface, surface->spare_records);
    FFX_DISPATCH(context, ffx_surface_smooth_normals)(context, surface);
    mirror_normals(context, surface, surface->normals);
}

ffx_status ffx_surface_append(ffx_context *context, ffx_surface *surface, size_t length,
                              size_t *first)
{
    const uint64_t added = ffx_prefix_sum(context, surface->counts, length);
    FFX_TRY(check_point_count(surface->count + added));
    FFX_TRY(FFX_GROW(context, surface->points, surface->count + added));
    surface->counts[length] = (uint32_t)added;
    FFX_PARALLEL_FOR(context, added)
    for (size_t i = 0; i < added; i++)
        surface->points[surface->count + i] =
            (ffx_fine_point){.role = FFX_POINT_LIVE, .birth = surface->next_birth + i};
    *first = surface->count;
    surface->count += added;
    surface->next_birth += added;
    return FFX_OK;
}

static bool row_has_point(const ffx_surface *surface, ffx_run row, ffx_vec3 place, float reach)
{
    for (uint32_t k = row.begin; k < row.end; k++) {
        const ffx_vec3 offset = v3_sub(surface->places[k].vector, place);
        if (v3_dot(offset, offset) < reach * reach)
            return true;
    }
    return false;
}

bool ffx_surface_has_point(const ffx_surface *surface, ffx_vec3 place, float reach)
{
    if (surface->linked == 0)
        return false;
    const ffx_cells *cells = &surface->cells;
    const ffx_cell first = ffx_cells_locate(cells, v3_sub(place, v3_all(reach)));
    const ffx_cell last = ffx_cells_locate(cells, v3_add(place, v3_all(reach)));
    for (int32_t z = first.z; z <= last.z; z++) {
        for (int32_t y = first.y; y <= last.y; y++) {
            if (row_has_point(surface, ffx_cells_row(cells, first.x, last.x, y, z), place, reach))
                return true;
        }
    }
    return false;
}

void ffx_surface_inherit(const ffx_surface *surface, ffx_fine_point *point)
{
    if (surface->linked == 0)
        return;
    ffx_run runs[FFX_NEAR_RUNS];
    const int run_count =
        ffx_cells_near(&surface->cells, ffx_cells_locate(&surface->cells, point->position), runs);
    const float reach = FFX_WAVE_RADIUS * surface->spacing;
    float total = 0;
    ffx_fine_point sum = {0};
    for (int r = 0; r < run_count; r++) {
        for (uint32_t k = runs[r].begin; k < runs[r].end; k++) {
            const ffx_vec3 offset = v3_sub(surface->places[k].vector, point->position);
            const float squared = v3_dot(offset, offset);
            if (squared >= reach * reach)
                continue;
            const ffx_fine_point *other = &surface->points[surface->original[k]];
            const float weight = reach - sqrtf(squared);
            total += weight;
            sum.height += weight * other->height;
            sum.rate += weight * other->rate;
            sum.excitation += weight * other->excitation;
            sum.velocity = v3_add_scaled(sum.velocity, other->velocity, weight);
        }
    }
    if (total > 0) {
        point->height = sum.height / total;
        point->rate = sum.rate / total;
        point->excitation = sum.excitation / total;
        point->velocity = v3_scale(sum.velocity, 1 / total);
    }
}

ffx_status ffx_surface_relax(ffx_context *context, ffx_surface *surface)
{
    FFX_DISPATCH(context, ffx_surface_regularise)(context, surface);
    size_t first;
    FFX_TRY(ffx_surface_append(context, surface, surface->linked, &first));
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t k = 0; k < surface->linked; k++) {
        if (surface->counts[k] == surface->counts[k + 1])
            continue;
        ffx_fine_point *child = &surface->points[first + surface->counts[k]];
        child->position = surface->spare_records[k].vector;
        ffx_surface_inherit(surface, child);
    }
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
    ffx_free(surface->places);
    ffx_free(surface->normals);
    ffx_free(surface->spare_points);
    ffx_free(surface->spare_records);
    ffx_free(surface->counts);
    ffx_free(surface->sources);
    ffx_free(surface->ranks);
    ffx_free(surface->strips);
}
