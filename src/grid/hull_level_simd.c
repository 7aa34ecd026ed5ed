/* The surface's level under a body.
 *
 * Extrapolation fills the solid part of a hat function like its open part, which lies lower under a
 * hull. The surface would then seem to rise up to a cell into the hull, and bear a light body up by
 * as much. So the level there is that of the particles, or that of the nearest open water if this
 * is higher. */
#include "grid/waterline_wide.h"

#include "core/memory.h"

/* The depth of a node that no collider cuts, if the surface lies right above or below it. Otherwise
 * the result's node is 0. */
static waterline_node in_open_water(const ffx_grid *grid, ffx_vec3 up, int top, uint32_t node)
{
    const float *fraction = grid->liquid_fraction;
    const bool is_wet = fraction[node] >= SURFACE_FRACTION;
    const waterline_node other = step_from(grid, up, (waterline_node){node, 0}, top ^ !is_wet);
    if (!other.node || ffx_grid_is_cut(grid, ffx_grid_cell_of(grid, other.node)) ||
        (fraction[other.node] >= SURFACE_FRACTION) == is_wet)
        return (waterline_node){0};
    return (waterline_node){node, is_wet ? depth_of(grid, up, top, node)
                                         : depth_of(grid, up, top, other.node) - other.depth};
}

/* A node's depth by the open water beside it. The result's node is 0 if there is none. */
static waterline_node beside_open_water(const ffx_grid *grid, ffx_vec3 up, int top, uint32_t node)
{
    float sum = 0, count = 0;
    for (int face = 0; face < 2 * grid->frame.dimensions; face++) {
        const waterline_node other = step_from(grid, up, (waterline_node){node, 0}, face);
        if (!other.node || ffx_grid_is_cut(grid, ffx_grid_cell_of(grid, other.node)))
            continue;
        const waterline_node level = in_open_water(grid, up, top, other.node);
        sum += level.node ? level.depth - other.depth : 0;
        count += level.node != 0;
    }
    return count > 0 ? (waterline_node){node, sum / count} : (waterline_node){0};
}

/* Lowers the liquid fraction of a node whose open space widens downwards. */
static void lower_node(const ffx_grid *grid, int top, waterline_node at)
{
    const ffx_grid_neighbour below = ffx_grid_neighbour_of(grid, at.node, top ^ 1);
    const float section = max_f(below.open, ffx_grid_neighbour_of(grid, below.node, top ^ 1).open);
    if (section > grid->open_volume[at.node])
        grid->liquid_fraction[at.node] =
            min_f(max_f(min_f(grid->volume[at.node], grid->open_volume[at.node]) / section,
                        fraction_at_depth(at.depth)),
                  grid->liquid_fraction[at.node]);
}

static void toggle(uint8_t *bits, size_t node)
{
    bits[node / ROW] ^= (uint8_t)(1u << node % ROW);
}

/* Queues the bodies' nodes beside open water, and marks their others as waiting. Returns the
 * queue's length. */
static size_t find_seeds(const ffx_grid *grid, const ffx_colliders *colliders, ffx_vec3 up)
{
    const ffx_cut_cells *cut = &grid->cut;
    size_t count = 0;
    for (const ffx_cut_node *at = cut->cut_nodes; at < cut->cut_nodes + cut->cut_node_count; at++) {
        const uint32_t copies = ffx_cut_node_meets_body(cut, at, colliders) ? at->copy_count : 0;
        for (const uint32_t *node = at->nodes; node < at->nodes + copies; node++) {
            if (!*node)
                continue;
            const waterline_node seed = beside_open_water(grid, up, top_face(up), *node);
            if (seed.node)
                grid->waterline_queue[count++] = seed;
            else
                toggle(grid->waterline_masks[0], *node);
        }
    }
    return count;
}

ffx_status FFX_SIMD_FUNCTION(ffx_grid_level_under_bodies)(ffx_grid *grid,
                                                          const ffx_colliders *colliders,
                                                          ffx_vec3 up)
{
    const size_t nodes = grid->cut.cut_node_count;
    if (nodes == 0 || colliders->body_count == 0)
        return FFX_OK;
    FFX_TRY(FFX_RESERVE(grid->context, grid->waterline_masks[0], grid->rows.end));
    FFX_TRY(FFX_RESERVE(grid->context, grid->waterline_queue, nodes + grid->cut.virtual_count));
    uint8_t *const waiting = memset(grid->waterline_masks[0], 0, grid->rows.end);
    /* Breadth first, so that each node takes the nearest level. */
    for (size_t next = 0, count = find_seeds(grid, colliders, up); next < count; next++) {
        lower_node(grid, top_face(up), grid->waterline_queue[next]);
        for (int face = 0; face < 2 * grid->frame.dimensions; face++) {
            const waterline_node to = step_from(grid, up, grid->waterline_queue[next], face);
            if (to.depth >= -MAX_DEPTH && to.depth <= MAX_DEPTH && is_marked(waiting, to.node)) {
                toggle(waiting, to.node);
                grid->waterline_queue[count++] = to;
            }
        }
    }
    return FFX_OK;
}
