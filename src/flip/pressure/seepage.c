/* The film between a body and another solid, as wall patches of the nodes round its rim. So its
 * pressure is part of the solve, and a body that lifts off draws liquid from the rim. */
#include "flip/pressure/pressure.h"

#include "core/memory.h"

static struct flip_component *component_at(const ffx_flip *flip, uint32_t node)
{
    return &flip->pressure.components[flip->pressure.component_of[flip_unknown_of(flip, node)]];
}

/* The element and the piece that a point lies in. The element is 0 if there is none. */
static ffx_location locate(const ffx_flip *flip, ffx_vec3 point, bool *on_grid)
{
    const ffx_grid *grid = &flip->grid;
    int32_t cell[3] = {FIRST_CELL, FIRST_CELL, FIRST_CELL};
    float inside[3] = {0};
    for (int axis = 0; axis < min_i(grid->frame.dimensions, 3); axis++) {
        const ffx_grid_axis *along = &grid->frame.axes[axis];
        const float at = (v3_get(point, axis) - along->origin) / grid->frame.cell_size - 0.5f;
        const float lowest = clamp_f(floorf(at), -1, (float)along->last);
        cell[axis] += (int32_t)lowest;
        inside[axis] = clamp_f(at - lowest, 0, 1);
    }
    const uint32_t row = ffx_rows_find(&grid->rows, cell[0], cell[1], cell[2]);
    const uint32_t element = row ? row * ROW + (uint32_t)cell[0] % ROW : 0;
    *on_grid = row != 0;
    if (!row || !ffx_pieces_of(&grid->cut, element))
        return (ffx_location){.element = element};
    return ffx_grid_locate(grid, &flip->colliders, element, v3(inside[0], inside[1], inside[2]),
                           point);
}

static ffx_liquid_probe probe(const void *solver, ffx_vec3 point, float reach)
{
    (void)reach;
    const ffx_flip *flip = solver;
    const ffx_grid *grid = &flip->grid;
    bool on_grid;
    const ffx_location location = locate(flip, point, &on_grid);
    if (!location.element)
        return (ffx_liquid_probe){.wetness = on_grid ? FFX_UNRESOLVED : FFX_DRY};
    ffx_cut_weights weights;
    ffx_grid_cut_weights(grid, location, point, &weights);
    float level = 0, most = 0;
    uint32_t nearest = 0;
    for (int n = 0; n < 8; n++) {
        const float weight = weights.node_weights[n], own = grid->level_set[weights.nodes[n]];
        level += weight * own;
        if (own < 0 && weight > most) {
            most = weight;
            nearest = weights.nodes[n];
        }
    }
    if (!(level < 0))
        return (ffx_liquid_probe){.wetness = FFX_DRY};
    component_at(flip, nearest)->is_probed = true;
    return (ffx_liquid_probe){FFX_WET, nearest,
                              ffx_grid_centre(grid, ffx_grid_cell_of(grid, nearest)), false};
}

/* In m^2, or in 2D in m. */
static float face_area(const ffx_flip *flip)
{
    const float h = flip->scales.cell_size;
    return flip->scales.dimensions == 3 ? h * h : h;
}

/* No probe reaches a component that is sealed within a body. */
static ffx_spatial wetted_area(const void *solver, uint32_t body, uint32_t source)
{
    const ffx_flip *flip = solver;
    const ffx_cut_cells *cut = &flip->grid.cut;
    (void)source;
    ffx_spatial sum = {0};
    for (const ffx_wall_patch *patch = cut->patches; patch < cut->patches + cut->patch_count;
         patch++)
        if (patch->collider == body && !patch->overhang &&
            component_at(flip, patch->node)->is_probed)
            ffx_impulse_add_at(&sum, &flip->colliders.items[body].posed, patch->point, patch->area);
    return spatial_scale(&sum, face_area(flip));
}

static ffx_status find_loads(ffx_flip *flip)
{
    const ffx_colliders *colliders = &flip->colliders;
    const ffx_cut_cells *cut = &flip->grid.cut;
    const ffx_seepage_scene scene = {colliders,
                                     flip->config.domain,
                                     flip->body_acceleration,
                                     flip->scales.cell_size,
                                     flip,
                                     probe,
                                     wetted_area,
                                     0};
    flip_body_response *bodies = flip->pressure.bodies;
    for (size_t k = 0; k < colliders->moving_count; k++)
        bodies[colliders->moving[k]].is_wet = false;
    for (size_t n = 0; n < cut->patch_count; n++)
        bodies[cut->patches[n].collider].is_wet = true;
    ffx_seepage_clear(&flip->pressure.seepage);
    for (size_t k = 0; k < colliders->moving_count; k++) {
        const uint32_t body = colliders->moving[k];
        if (bodies[body].is_wet && ffx_seepage_is_body(&colliders->items[body]))
            FFX_TRY(ffx_seepage_add_loads(&flip->pressure.seepage, &scene, body));
    }
    return FFX_OK;
}

ffx_status ffx_flip_add_seepage(ffx_flip *flip)
{
    ffx_cut_cells *cut = &flip->grid.cut;
    const ffx_seepage *seepage = &flip->pressure.seepage;
    if (!flip->has_bodies || cut->patch_count == 0)
        return FFX_OK;
    FFX_TRY(find_loads(flip));
    FFX_TRY(FFX_GROW(flip->handle.context, cut->patches, cut->patch_count + seepage->load_count));
    for (size_t n = 0; n < seepage->load_count; n++) {
        const ffx_seepage_load *load = &seepage->loads[n];
        const ffx_wall_patch patch = {load->source, load->collider, load->point,
                                      .area = v3_scale(load->area, 1 / face_area(flip))};
        if (v3_length(load->area) > 0)
            cut->patches[cut->patch_count++] = patch;
        ffx_flip_add_patch_load(
            flip, &patch,
            v3_scale(load->lift, flip->dt / (face_area(flip) * flip->scales.cell_size)));
    }
    return FFX_OK;
}
