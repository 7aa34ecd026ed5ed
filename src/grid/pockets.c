/* Closes the pockets that particles leave at a collider under water, as where the flow parts from a
 * moving body, or in the gap under one that lifts off the floor.
 *
 * Such a pocket holds no air. As a free surface it would have no pressure however deep it lay, so
 * the whole head would drive liquid into it, and hammer the collider when it closed. As liquid, it
 * is filled by the drift correction. */
#include "grid/grid.h"

#include "core/memory.h"

/* In cells: a node that lacks more liquid lies in a cavity that the grid resolves. A gap one cell
 * wide takes at most this from a hat function. */
static const float MAX_DEFICIT = 0.75f;

/* The values of `scratch[0]` at the cut nodes. */
enum {
    UNSEEN,
    QUEUED,
    OPEN_AIR
};

static bool is_air(const ffx_grid *grid, size_t node)
{
    return grid->open_volume[node] > 0 && grid->liquid_fraction[node] < SURFACE_FRACTION;
}

/* Whether an air node is, or may lead to, air that the grid resolves. */
static bool is_open_air(const ffx_grid *grid, size_t node)
{
    const size_t cell = ffx_grid_cell_of(grid, node);
    if (!ffx_grid_is_cut(grid, cell) || grid->scratch[0][node] == OPEN_AIR ||
        grid->open_volume[node] - grid->volume[node] > MAX_DEFICIT)
        return true;
    const unsigned walls = ffx_cut_node_at(&grid->cut, cell)->domain_walls;
    for (int face = 0; face < 2 * grid->frame.dimensions; face++)
        if (!(walls >> face & 1) && ffx_cell_beside(&grid->rows, cell, face / 2, face % 2) < ROW)
            return true;
    return false;
}

/* Whether a liquid node has no head to speak of. */
static bool is_at_surface(const ffx_grid *grid, size_t node)
{
    for (int face = 0; face < 2 * grid->frame.dimensions; face++) {
        const uint32_t other = ffx_grid_neighbour_of(grid, node, face).node;
        if (is_air(grid, other) && !ffx_grid_is_cut(grid, ffx_grid_cell_of(grid, other)))
            return true;
    }
    return false;
}

/* In cells. */
static double height_of(const ffx_grid *grid, ffx_vec3 up, size_t node)
{
    double height = 0;
    for (int axis = 0; axis < grid->frame.dimensions; axis++)
        height += (double)v3_get(up, axis) *
                  ffx_grid_coordinate(grid, ffx_grid_cell_of(grid, node), axis);
    return height;
}

/* Queues the air that is connected to the queue's first node, and returns whether it is a pocket.
 * The space over the liquid in a sealed vessel is none, since no liquid lies as high as its top.
 * Nor is the space under a thin sheet of liquid, which may well be in flight. */
static bool explore(const ffx_grid *grid, ffx_vec3 up, size_t *count)
{
    double top = -INFINITY, liquid_top = -INFINITY;
    for (size_t next = 0; next < *count; next++) {
        const uint32_t node = grid->pocket_queue[next];
        top = fmax(top, height_of(grid, up, node));
        for (int face = 0; face < 2 * grid->frame.dimensions; face++) {
            const uint32_t other = ffx_grid_neighbour_of(grid, node, face).node;
            if (!other)
                continue;
            if (!is_air(grid, other)) {
                if (is_at_surface(grid, other))
                    return false;
                liquid_top = fmax(liquid_top, height_of(grid, up, other));
            } else if (is_open_air(grid, other)) {
                return false;
            } else if (grid->scratch[0][other] == UNSEEN) {
                grid->scratch[0][other] = QUEUED;
                grid->pocket_queue[(*count)++] = other;
            }
        }
    }
    return liquid_top > top - 0.5;
}

static void close_if_pocket(const ffx_grid *grid, ffx_vec3 up, uint32_t node)
{
    if (!is_air(grid, node) || is_open_air(grid, node))
        return;
    size_t count = 1;
    grid->pocket_queue[0] = node;
    grid->scratch[0][node] = QUEUED;
    const bool is_pocket = explore(grid, up, &count);
    for (size_t n = 0; n < count; n++) {
        if (is_pocket)
            grid->liquid_fraction[grid->pocket_queue[n]] = 1;
        else
            grid->scratch[0][grid->pocket_queue[n]] = OPEN_AIR;
    }
}

ffx_status ffx_grid_close_pockets(ffx_grid *grid, ffx_vec3 up)
{
    const ffx_cut_cells *cut = &grid->cut;
    if (cut->cut_node_count == 0)
        return FFX_OK;
    FFX_TRY(
        FFX_RESERVE(grid->context, grid->pocket_queue, cut->cut_node_count + cut->virtual_count));
    for (size_t n = 0; n < cut->cut_node_count; n++)
        for (uint32_t copy = 0; copy < cut->cut_nodes[n].copy_count; copy++)
            grid->scratch[0][cut->cut_nodes[n].nodes[copy]] = UNSEEN;
    for (size_t n = 0; n < cut->cut_node_count; n++)
        for (uint32_t copy = 0; copy < cut->cut_nodes[n].copy_count; copy++)
            close_if_pocket(grid, up, cut->cut_nodes[n].nodes[copy]);
    return FFX_OK;
}
