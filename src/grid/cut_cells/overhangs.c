/* Overhangs: the parts of bodies that lie between a liquid node and an air node.
 *
 * A wall patch would give such a surface the node's pressure, though the liquid may not reach it.
 * So the node's face is opened as if the body were not there, and the surface gets a patch of its
 * own. */
#include "grid/cut_cells/cut_nodes.h"

#include "core/memory.h"

/* In cell faces. A smaller overhang stays with its node, and a smaller rest of the face is closed.
 */
static const float MIN_AREA = 1e-3f;

static bool is_on_body(const ffx_piece *record, const ffx_colliders *colliders)
{
    return record->collider != UINT32_MAX &&
           ffx_collider_has_mass(&colliders->items[record->collider]);
}

bool ffx_cut_node_meets_body(const ffx_cut_cells *cut, const ffx_cut_node *cut_node,
                             const ffx_colliders *colliders)
{
    for (int e = 0; e < 8; e++) {
        const ffx_piece *records = ffx_pieces_of(cut, cut_node->elements[e]);
        for (int n = 0; records && n < records->record_count; n++)
            if (is_on_body(&records[n], colliders))
                return true;
    }
    return false;
}

/* A body's area across a face, as the hat functions of its near and far node share it. */
typedef struct shares {
    float near, far;
    float sampled; /* All of its area at the near node that faces this way, less what faces back. */
} shares;

static shares measure_across(const ffx_grid *grid, const ffx_wall_patch *patch, int face)
{
    const ffx_cut_cells *cut = &grid->cut;
    const ffx_cut_node *cut_node = ffx_cut_node_at(cut, ffx_grid_cell_of(grid, patch->node));
    const int axis = face / 2;
    const float sign = face % 2 == UPPER ? 1 : -1;
    shares found = {0};
    for (int e = 0; e < 8; e++) {
        const ffx_piece *records = ffx_pieces_of(cut, cut_node->elements[e]);
        for (int n = 0; records && n < records->record_count; n++) {
            const ffx_piece *record = &records[n];
            const uint8_t copy = cut_node->copy_of[e][record->piece];
            if (record->collider != patch->collider || copy == NO_COPY ||
                cut_node->nodes[copy] != patch->node)
                continue;
            const float near = sign * record->area[axis][7 - e];
            const float far = sign * record->area[axis][(7 - e) ^ 1 << axis];
            found.sampled += near;
            if ((e >> axis & 1) == face % 2 && near >= 0 && far > 0) {
                found.near += near;
                found.far += far;
            }
        }
    }
    return found;
}

static float *open_area_of(const ffx_grid *grid, const ffx_overhang *at)
{
    const size_t first = ffx_grid_first_appended(grid);
    return at->face < first ? &grid->open_area[at->axis][at->face]
                            : &grid->cut.irregular[at->face - first].open;
}

static ffx_status add_if_overhung(ffx_grid *grid, size_t number, int face)
{
    ffx_cut_cells *cut = &grid->cut;
    const ffx_wall_patch own = cut->patches[number];
    const ffx_grid_neighbour air = ffx_grid_neighbour_of(grid, own.node, face);
    if (!air.node || grid->level_set[air.node] < 0)
        return FFX_OK;
    const shares body = measure_across(grid, &own, face);
    const int axis = face / 2;
    const float sign = face % 2 == UPPER ? 1 : -1;
    if (body.near + body.far < MIN_AREA)
        return FFX_OK;
    /* What was added to close the patch's surface must leave the node too, or it would bear up a
     * light body. At a thin wall's rim, the face is too narrow for the far node's share. */
    const float near = max_f(body.near + sign * v3_get(own.area, axis) - body.sampled, 0);
    const float far = min_f(body.far, air.open);
    FFX_TRY(FFX_GROW(grid->context, cut->overhangs, cut->overhang_count + 1));
    FFX_TRY(FFX_GROW(grid->context, cut->patches, cut->patch_count + 1));
    ffx_overhang *added = &cut->overhangs[cut->overhang_count++];
    *added = (ffx_overhang){own.node, air.node, air.face,   (uint32_t)cut->patch_count,
                            axis,     sign,     near + far, body.far / (body.near + body.far),
                            0};
    cut->patches[number].area = v3_sub(own.area, v3_along(axis, sign * near));
    cut->patches[cut->patch_count++] =
        (ffx_wall_patch){own.node, own.collider, own.point, v3_along(axis, sign * added->area),
                         .overhang = (uint32_t)cut->overhang_count};
    *open_area_of(grid, added) = air.open - far < MIN_AREA ? 0 : air.open - far;
    return FFX_OK;
}

ffx_status ffx_grid_find_overhangs(ffx_grid *grid, const ffx_colliders *colliders)
{
    const size_t count = colliders->body_count > 0 ? grid->cut.patch_count : 0;
    for (size_t n = 0; n < count; n++)
        for (int face = 0; face < 2 * grid->frame.dimensions &&
                           ffx_collider_has_mass(&colliders->items[grid->cut.patches[n].collider]);
             face++)
            FFX_TRY(add_if_overhung(grid, n, face));
    return FFX_OK;
}

void ffx_grid_open_overhangs(ffx_grid *grid)
{
    ffx_overhang *overhangs = grid->cut.overhangs;
    for (size_t n = 0; n < grid->cut.overhang_count; n++)
        *open_area_of(grid, &overhangs[n]) += overhangs[n].area;
    for (size_t n = 0; n < grid->cut.overhang_count; n++)
        overhangs[n].open = *open_area_of(grid, &overhangs[n]);
}
