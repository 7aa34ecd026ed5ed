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
    uint32_t collider;
    float near, far;
} shares;

/* Of several bodies across one face, only the first counts. */
static shares measure_across(const ffx_cut_cells *cut, const ffx_cut_node *cut_node, uint32_t copy,
                             int face, const ffx_colliders *colliders)
{
    const int axis = face / 2;
    const float sign = face % 2 == UPPER ? 1 : -1;
    shares found = {UINT32_MAX, 0, 0};
    for (int k = 0; k < 4; k++) {
        const int e = element_at_face(face, k);
        const ffx_piece *records = ffx_pieces_of(cut, cut_node->elements[e]);
        for (int n = 0; records && n < records->record_count; n++) {
            const ffx_piece *record = &records[n];
            if (!is_on_body(record, colliders) || cut_node->copy_of[e][record->piece] != copy ||
                (found.collider != UINT32_MAX && found.collider != record->collider))
                continue;
            const float near = sign * record->area[axis][7 - e];
            const float far = sign * record->area[axis][(7 - e) ^ 1 << axis];
            if (near >= 0 && far > 0)
                found = (shares){record->collider, found.near + near, found.far + far};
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

static ffx_status add_if_overhung(ffx_grid *grid, const ffx_cut_node *cut_node, uint32_t copy,
                                  int face, const ffx_colliders *colliders)
{
    ffx_cut_cells *cut = &grid->cut;
    const uint32_t node = cut_node->nodes[copy];
    const ffx_grid_neighbour air = ffx_grid_neighbour_of(grid, node, face);
    if (!air.node || grid->level_set[air.node] < 0)
        return FFX_OK;
    const shares body = measure_across(cut, cut_node, copy, face, colliders);
    const float area = body.near + body.far, sign = face % 2 == UPPER ? 1 : -1;
    if (area < MIN_AREA)
        return FFX_OK;
    /* The face is too narrow for the far node's share at a thin wall's rim. */
    const float far = min_f(body.far, air.open), covered = body.near + far;
    FFX_TRY(FFX_GROW(grid->context, cut->overhangs, cut->overhang_count + 1));
    FFX_TRY(FFX_GROW(grid->context, cut->patches, cut->patch_count + 2));
    ffx_wall_patch patch = {node, body.collider, ffx_grid_centre(grid, cut_node->cell),
                            .area = v3_along(face / 2, -sign * body.near)};
    cut->patches[cut->patch_count++] = patch;
    ffx_overhang *added = &cut->overhangs[cut->overhang_count++];
    *added = (ffx_overhang){node, air.node, air.face,        (uint32_t)cut->patch_count, face / 2,
                            sign, covered,  body.far / area, air.open + body.near};
    patch.area = v3_along(face / 2, sign * covered);
    patch.overhang = (uint32_t)cut->overhang_count;
    cut->patches[cut->patch_count++] = patch;
    *open_area_of(grid, added) = air.open - far < MIN_AREA ? 0 : air.open - far;
    return FFX_OK;
}

ffx_status ffx_grid_find_overhangs(ffx_grid *grid, const ffx_colliders *colliders)
{
    const ffx_cut_cells *cut = &grid->cut;
    for (size_t n = 0; colliders->body_count > 0 && n < cut->cut_node_count; n++) {
        const ffx_cut_node *cut_node = &cut->cut_nodes[n];
        for (uint32_t copy = 0; copy < cut_node->copy_count; copy++)
            for (int face = 0;
                 grid->level_set[cut_node->nodes[copy]] < 0 && face < 2 * grid->frame.dimensions;
                 face++)
                FFX_TRY(add_if_overhung(grid, cut_node, copy, face, colliders));
    }
    return FFX_OK;
}

void ffx_grid_open_overhangs(ffx_grid *grid)
{
    for (size_t n = 0; n < grid->cut.overhang_count; n++)
        *open_area_of(grid, &grid->cut.overhangs[n]) = grid->cut.overhangs[n].open;
}
