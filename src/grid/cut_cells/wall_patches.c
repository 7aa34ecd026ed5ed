/* The colliders' surfaces under the hats of the nodes in the liquid. */
#include "grid/cut_cells/cut_nodes.h"

#include "core/memory.h"
#include "exec/parallel.h"

enum {
    MAX_PATCHES = 6 /* Of a node. The last takes any further colliders. */
};

/* Unit normals whose mean is longer lie on one plane. */
static const float FLAT = 0.9999f;

typedef struct patch_sums {
    int count;
    uint32_t colliders[MAX_PATCHES];
    float area[MAX_PATCHES][3], beyond[MAX_PATCHES][3], size[MAX_PATCHES];
    ffx_vec3 normals; /* The sum over all blocked links, */
    float hits;       /* and their number. */
} patch_sums;

static void add_record(patch_sums *sums, const ffx_piece *record, int corner)
{
    int at = 0;
    while (at < min_i(sums->count, MAX_PATCHES - 1) && sums->colliders[at] != record->collider)
        at++;
    sums->normals = v3_add_scaled(sums->normals, record->normal, record->agreement);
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

static bool is_at_wall(const ffx_site *site, int axis)
{
    return site->ends >> 2 * axis & 3;
}

/* By the divergence theorem, a node's walls have the area by which its LOWER faces are more open
 * than its UPPER ones. Holding the patches to that keeps momentum, and lets liquid that moves with
 * a collider do so without pressure. At the domain's wall, the rest is that wall's. */
static void close_surface(const ffx_grid *grid, const ffx_site *site, const float imbalance[3],
                          patch_sums *sums)
{
    float size = 0;
    for (int n = 0; n < sums->count; n++)
        size += sums->size[n];
    for (int axis = 0; size > 0 && axis < grid->frame.dimensions; axis++) {
        if (is_at_wall(site, axis))
            continue;
        float missing = imbalance[axis];
        for (int n = 0; n < sums->count; n++)
            missing -= sums->area[n][axis];
        for (int n = 0; n < sums->count; n++)
            sums->area[n][axis] += missing * sums->size[n] / size;
    }
}

/* The normal of a node's walls if they are one plane that close_surface has closed, or else 0. */
static ffx_vec3 plane_of(const ffx_grid *grid, const ffx_site *site, const patch_sums *sums)
{
    const ffx_vec3 normal = v3_unit(sums->normals);
    bool flat = v3_length(sums->normals) > FLAT * sums->hits;
    for (int axis = 0; axis < grid->frame.dimensions; axis++)
        flat &= !is_at_wall(site, axis) || fabsf(v3_get(normal, axis)) < 1e-3f;
    return flat ? normal : v3_all(0);
}

/* Writes at most `room` patches, and returns how many there are. */
static int list_patches(const ffx_grid *grid, const ffx_site *site, uint32_t copy,
                        ffx_wall_patch *to, int room)
{
    const ffx_cut_cells *cut = &grid->cut;
    const uint32_t node = site->nodes[copy];
    patch_sums sums = {0};
    for (int e = 0; e < 8; e++) {
        const ffx_piece *records = ffx_pieces_of(cut, site->elements[e]);
        for (int n = 0; records && n < records->record_count; n++)
            if (site->copy_of[e][records[n].piece] == copy && records[n].collider != UINT32_MAX)
                add_record(&sums, &records[n], 7 - e);
    }
    if (sums.count == 0) /* The surface lies in a solid piece. It has no area here. */
        sums.count = 1;
    float imbalance[3];
    for (int axis = 0; axis < 3; axis++)
        imbalance[axis] = (cut->irregular_count > 0 ? grid->scratch[axis][node] : 0) +
                          grid->open[axis][node] -
                          grid->open[axis][ffx_grid_face(grid, node, 2 * axis + UPPER)];
    close_surface(grid, site, imbalance, &sums);
    /* Liquid that no face carries rests on the wall. */
    for (int axis = 0; axis < 3; axis++)
        sums.beyond[0][axis] += site->closed[axis] / (float)site->copy_count;
    const ffx_vec3 point = ffx_grid_centre(grid, site->cell);
    const ffx_vec3 plane = plane_of(grid, site, &sums);
    for (int n = 0; n < min_i(sums.count, room); n++) {
        const ffx_vec3 area = v3(sums.area[n][0], sums.area[n][1], sums.area[n][2]);
        to[n] = (ffx_wall_patch){node,
                                 sums.colliders[n],
                                 point,
                                 area,
                                 v3_cross(plane, v3_cross(area, plane)),
                                 v3(sums.beyond[n][0], sums.beyond[n][1], sums.beyond[n][2])};
    }
    return sums.count;
}

/* Sets `scratch` at the sites' nodes to what their irregular faces add to the imbalance. */
static void sum_irregular_faces(const ffx_grid *grid)
{
    const ffx_cut_cells *cut = &grid->cut;
    for (const ffx_site *site = cut->sites; site < cut->sites + cut->site_count; site++)
        for (uint32_t copy = 0; copy < site->copy_count; copy++)
            for (int axis = 0; axis < 3; axis++)
                grid->scratch[axis][site->nodes[copy]] = 0;
    for (size_t n = 0; n < cut->irregular_count; n++) {
        const ffx_irregular_face *face = &cut->irregular[n];
        grid->scratch[face->axis][face->nodes[UPPER]] += face->open;
        grid->scratch[face->axis][face->nodes[LOWER]] -= face->open;
    }
}

static bool is_wet(const ffx_grid *grid, const ffx_site *site, uint32_t copy)
{
    return grid->level_set[site->nodes[copy]] < 0;
}

/* Most nodes have one collider, so threads fill in a place for each. Those with more are marked. */
static void list_first_patches(const ffx_grid *grid, size_t number)
{
    const ffx_cut_cells *cut = &grid->cut;
    const ffx_site *site = &cut->sites[number];
    ffx_wall_patch *to = cut->patches + cut->first_patch[number];
    cut->first_patch[number] = 0;
    for (uint32_t copy = 0; copy < site->copy_count; copy++)
        if (is_wet(grid, site, copy))
            cut->first_patch[number] |= (uint32_t)(list_patches(grid, site, copy, to++, 1) > 1)
                                        << copy;
}

static ffx_status list_further_patches(ffx_grid *grid, const ffx_site *site, uint32_t copy)
{
    ffx_cut_cells *cut = &grid->cut;
    ffx_wall_patch all[MAX_PATCHES];
    const int count = list_patches(grid, site, copy, all, MAX_PATCHES);
    FFX_TRY(FFX_GROW(grid->context, cut->patches, cut->patch_count + MAX_PATCHES));
    for (int n = 1; n < count; n++)
        cut->patches[cut->patch_count++] = all[n];
    return FFX_OK;
}

ffx_status ffx_grid_find_wall_patches(ffx_grid *grid)
{
    ffx_cut_cells *cut = &grid->cut;
    cut->patch_count = 0;
    if (cut->site_count == 0)
        return FFX_OK;
    if (cut->irregular_count > 0)
        sum_irregular_faces(grid);
    FFX_TRY(FFX_RESERVE(grid->context, cut->first_patch, cut->site_count));
    FFX_PARALLEL_FOR(grid->context, cut->site_count)
    for (size_t n = 0; n < cut->site_count; n++) {
        cut->first_patch[n] = 0;
        for (uint32_t copy = 0; copy < cut->sites[n].copy_count; copy++)
            cut->first_patch[n] += is_wet(grid, &cut->sites[n], copy);
    }
    const size_t count = ffx_prefix_sum(grid->context, cut->first_patch, cut->site_count);
    FFX_TRY(FFX_RESERVE(grid->context, cut->patches, count));
    FFX_PARALLEL(ffx_threads_for(grid->context, 4 * count))
#pragma omp for schedule(static, 64) nowait
    for (size_t n = 0; n < cut->site_count; n++)
        list_first_patches(grid, n);
    cut->patch_count = count;
    for (size_t n = 0; n < cut->site_count; n++)
        for (uint32_t left = cut->first_patch[n]; left; left &= left - 1)
            FFX_TRY(list_further_patches(grid, &cut->sites[n], (uint32_t)__builtin_ctz(left)));
    return FFX_OK;
}
