/* Wall patches: the colliders' surfaces under the hat functions of the liquid's nodes. */
#include "grid/cut_cells/cut_nodes.h"

#include "core/memory.h"
#include "exec/parallel.h"

enum {
    MAX_PATCHES = 6 /* The most patches of one node. The last one takes any further colliders. */
};

/* Unit normals whose mean is longer than this belong to one plane. */
static const float FLAT = 0.9999f;

typedef struct patch_sums {
    int count;
    uint32_t colliders[MAX_PATCHES];
    float area[MAX_PATCHES][3], beyond[MAX_PATCHES][3], size[MAX_PATCHES];
    ffx_vec3 normals; /* The sum of the normals of all blocked links. */
    float hits;       /* The number of those links. */
} patch_sums;

static void add_record(patch_sums *sums, const ffx_piece *record, int corner)
{
    int at = 0;
    while (at < min_i(sums->count, MAX_PATCHES - 1) && sums->colliders[at] != record->collider)
        at++;
    sums->normals = v3_add_scaled(sums->normals, record->normal, record->normal_sum_length);
    sums->hits += record->hits;
    if (at == sums->count)
        sums->colliders[sums->count++] = record->collider;
    for (int axis = 0; axis < 3; axis++) {
        const float area = record->area[axis][corner];
        sums->area[at][axis] += area;
        sums->beyond[at][axis] += area * record->beyond[axis];
        sums->size[at] += fabsf(area);
    }
}

static bool is_at_wall(const ffx_cut_node *cut_node, int axis)
{
    return cut_node->domain_walls >> 2 * axis & 3;
}

/* By the divergence theorem, the area vector of a node's walls equals the open area of its LOWER
 * faces less that of its UPPER ones. Scaling the patches to that conserves momentum, and lets
 * liquid move with a collider without pressure. At the domain's wall, the difference belongs to
 * that wall. */
static void close_surface(const ffx_grid *grid, const ffx_cut_node *cut_node,
                          const float imbalance[3], patch_sums *sums)
{
    float size = 0;
    for (int n = 0; n < sums->count; n++)
        size += sums->size[n];
    for (int axis = 0; size > 0 && axis < grid->frame.dimensions; axis++) {
        if (is_at_wall(cut_node, axis))
            continue;
        float missing = imbalance[axis];
        for (int n = 0; n < sums->count; n++)
            missing -= sums->area[n][axis];
        for (int n = 0; n < sums->count; n++)
            sums->area[n][axis] += missing * sums->size[n] / size;
    }
}

/* The normal of a node's walls if they are one plane that close_surface has closed, or else 0. */
static ffx_vec3 plane_of(const ffx_grid *grid, const ffx_cut_node *cut_node, const patch_sums *sums)
{
    const ffx_vec3 normal = v3_unit(sums->normals);
    bool flat = v3_length(sums->normals) > FLAT * sums->hits;
    for (int axis = 0; axis < grid->frame.dimensions; axis++)
        flat &= !is_at_wall(cut_node, axis) || fabsf(v3_get(normal, axis)) < 1e-3f;
    return flat ? normal : v3_all(0);
}

/* Writes at most `capacity` of a copy's patches, and returns how many it has. */
static int list_patches(const ffx_grid *grid, const ffx_cut_node *cut_node, uint32_t copy,
                        ffx_wall_patch *to, int capacity)
{
    const ffx_cut_cells *cut = &grid->cut;
    const uint32_t node = cut_node->nodes[copy];
    patch_sums sums = {0};
    for (int e = 0; e < 8; e++) {
        const ffx_piece *records = ffx_pieces_of(cut, cut_node->elements[e]);
        for (int n = 0; records && n < records->record_count; n++)
            if (cut_node->copy_of[e][records[n].piece] == copy && records[n].collider != UINT32_MAX)
                add_record(&sums, &records[n], 7 - e);
    }
    /* Every surface here borders a solid piece, so the copy gets one patch with no area. */
    if (sums.count == 0)
        sums.count = 1;
    float imbalance[3];
    for (int axis = 0; axis < 3; axis++)
        imbalance[axis] = (cut->irregular_count > 0 ? grid->scratch[axis][node] : 0) +
                          grid->open_area[axis][node] -
                          grid->open_area[axis][ffx_grid_face(grid, node, 2 * axis + UPPER)];
    close_surface(grid, cut_node, imbalance, &sums);
    /* Liquid that no face accounts for rests on the wall. */
    for (int axis = 0; axis < 3; axis++)
        sums.beyond[0][axis] += cut_node->closed[axis] / (float)cut_node->copy_count;
    const ffx_vec3 point = ffx_grid_centre(grid, cut_node->cell);
    const ffx_vec3 plane = plane_of(grid, cut_node, &sums);
    for (int n = 0; n < min_i(sums.count, capacity); n++) {
        const ffx_vec3 area = v3(sums.area[n][0], sums.area[n][1], sums.area[n][2]);
        to[n] = (ffx_wall_patch){node,
                                 sums.colliders[n],
                                 point,
                                 area,
                                 v3_cross(plane, v3_cross(area, plane)),
                                 v3(sums.beyond[n][0], sums.beyond[n][1], sums.beyond[n][2]),
                                 0};
    }
    return sums.count;
}

/* Sets `scratch` at the cut nodes' copies to what their irregular faces add to the imbalance. */
static void sum_irregular_faces(const ffx_grid *grid)
{
    const ffx_cut_cells *cut = &grid->cut;
    for (const ffx_cut_node *cut_node = cut->cut_nodes;
         cut_node < cut->cut_nodes + cut->cut_node_count; cut_node++)
        for (uint32_t copy = 0; copy < cut_node->copy_count; copy++)
            for (int axis = 0; axis < 3; axis++)
                grid->scratch[axis][cut_node->nodes[copy]] = 0;
    for (size_t n = 0; n < cut->irregular_count; n++) {
        const ffx_irregular_face *face = &cut->irregular[n];
        grid->scratch[face->axis][face->nodes[UPPER]] += face->open;
        grid->scratch[face->axis][face->nodes[LOWER]] -= face->open;
    }
}

static bool is_wet(const ffx_grid *grid, const ffx_cut_node *cut_node, uint32_t copy)
{
    return grid->level_set[cut_node->nodes[copy]] < 0;
}

static void count_wet_copies(const void *job, ffx_range range)
{
    const ffx_grid *grid = job;
    const ffx_cut_cells *cut = &grid->cut;
    for (size_t n = range.begin; n < range.end; n++) {
        cut->first_patch[n] = 0;
        for (uint32_t copy = 0; copy < cut->cut_nodes[n].copy_count; copy++)
            cut->first_patch[n] += is_wet(grid, &cut->cut_nodes[n], copy);
    }
}

/* Most nodes touch one collider, so the first patches are written in parallel. `first_patch` then
 * becomes a mask of the copies that have more. */
static void list_first_patches(const ffx_grid *grid, size_t number)
{
    const ffx_cut_cells *cut = &grid->cut;
    const ffx_cut_node *cut_node = &cut->cut_nodes[number];
    ffx_wall_patch *to = cut->patches + cut->first_patch[number];
    cut->first_patch[number] = 0;
    for (uint32_t copy = 0; copy < cut_node->copy_count; copy++)
        if (is_wet(grid, cut_node, copy))
            cut->first_patch[number] |= (uint32_t)(list_patches(grid, cut_node, copy, to++, 1) > 1)
                                        << copy;
}

static void list_first_patches_in(const void *job, ffx_range range)
{
    for (size_t n = range.begin; n < range.end; n++)
        list_first_patches(job, n);
}

static ffx_status list_further_patches(ffx_grid *grid, const ffx_cut_node *cut_node, uint32_t copy)
{
    ffx_cut_cells *cut = &grid->cut;
    ffx_wall_patch all[MAX_PATCHES];
    const int count = list_patches(grid, cut_node, copy, all, MAX_PATCHES);
    FFX_TRY(FFX_GROW(grid->context, cut->patches, cut->patch_count + MAX_PATCHES));
    for (int n = 1; n < count; n++)
        cut->patches[cut->patch_count++] = all[n];
    return FFX_OK;
}

ffx_status ffx_grid_find_wall_patches(ffx_grid *grid)
{
    ffx_cut_cells *cut = &grid->cut;
    cut->patch_count = cut->overhang_count = 0;
    if (cut->cut_node_count == 0)
        return FFX_OK;
    if (cut->irregular_count > 0)
        sum_irregular_faces(grid);
    FFX_TRY(FFX_RESERVE(grid->context, cut->first_patch, cut->cut_node_count));
    ffx_parallel_for(grid->context, 0, cut->cut_node_count, cut->cut_node_count, count_wet_copies,
                     grid);
    const size_t count = ffx_prefix_sum(grid->context, cut->first_patch, cut->cut_node_count);
    FFX_TRY(FFX_RESERVE(grid->context, cut->patches, count));
    ffx_parallel_for(grid->context, 0, cut->cut_node_count, 4 * count, list_first_patches_in, grid);
    cut->patch_count = count;
    for (size_t n = 0; n < cut->cut_node_count; n++)
        for (uint32_t left = cut->first_patch[n]; left; left &= left - 1)
            FFX_TRY(list_further_patches(grid, &cut->cut_nodes[n], (uint32_t)__builtin_ctz(left)));
    return FFX_OK;
}
