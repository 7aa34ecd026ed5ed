/* Shells, and solids too thin to close a face by covering it. Each closes the faces whose two
 * centres it parts (Guendelman et al. 2005, "Coupling water and smoke to thin deformable and rigid
 * shells"), and hides the particles behind it from the cells in front. */
#include "flip/solids.h"

flip_viewpoint ffx_flip_viewpoint(const ffx_flip *flip, size_t cell)
{
    flip_viewpoint view = {.centre = flip_cell_point(flip, cell)};
    view.distance = flip_measure(flip, view.centre, 3, &view.normal, NULL);
    const float out = view.distance < 0 ? 0.02f - view.distance : 0;
    view.eye = v3_add_scaled(view.centre, view.normal, out * flip->scales.cell_size);
    return view;
}

static bool any_blocks(const ffx_flip *flip, ffx_vec3 a, ffx_vec3 b, bool shells_only)
{
    const ffx_box path = {v3_min(a, b), v3_max(a, b)};
    for (size_t i = 0; i < flip->colliders.count; i++) {
        const ffx_solid *solid = &flip->colliders.items[i].solid;
        if (box_overlaps(solid->bounds, path) && (!shells_only || ffx_solid_is_shell(solid)) &&
            ffx_solid_blocks(solid, a, b))
            return true;
    }
    return false;
}

bool ffx_flip_sees(const ffx_flip *flip, const flip_viewpoint *view, ffx_vec3 point)
{
    return v3_distance(point, view->eye) < view->distance * flip->scales.cell_size ||
           !any_blocks(flip, view->eye, point, false);
}

/* True if the two cells face away from each other, on opposite sides of one solid. */
static bool straddle_a_plate(const ffx_flip *flip, size_t lower, size_t upper, int axis)
{
    const flip_rows *rows = &flip->grid.rows;
    const float *distance = flip->solids.distance;
    const size_t below = ffx_cell_beside(rows, lower, axis, LOWER);
    const size_t above = ffx_cell_beside(rows, upper, axis, UPPER);
    const bool has_valley = below < ROW || above < ROW ||
                            distance[below] + distance[above] > distance[lower] + distance[upper] + 0.02f;
    if (!has_valley || min_f(distance[lower], distance[upper]) < -1.5f)
        return false;
    const flip_viewpoint a = ffx_flip_viewpoint(flip, lower), b = ffx_flip_viewpoint(flip, upper);
    return v3_dot(a.normal, b.normal) < -0.5f && v3_get(a.normal, axis) < v3_get(b.normal, axis) &&
           any_blocks(flip, a.centre, b.centre, false);
}

void ffx_flip_find_thin_walls(const ffx_flip *flip, size_t cell)
{
    const float *distance = flip->solids.distance;
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        const size_t lower = ffx_cell_beside(&flip->grid.rows, cell, axis, LOWER);
        const float clear = distance[cell] + distance[lower];
        if (lower < ROW || clear > 1.01f || clear < -1)
            continue;
        if (straddle_a_plate(flip, lower, cell, axis) ||
            (flip->solids.has_shells && clear >= 0 &&
             any_blocks(flip, flip_cell_point(flip, lower), flip_cell_point(flip, cell), true)))
            flip->solids.walled[cell] |= 1u << axis;
    }
}

/* The particles of the pair of cells that holds the cell (x, y, z). */
static ffx_run particles_of_pair(const ffx_flip *flip, uint32_t x, uint32_t y, uint32_t z)
{
    const uint32_t tile = ffx_tile_table_find(&flip->bins.tiles, ffx_tile_key(x / ROW, y / ROW, z / ROW));
    if (tile == FFX_NO_TILE)
        return (ffx_run){0, 0};
    const uint32_t *start = flip->bins.sort.start + (size_t)tile * TILE_BINS +
                            (z % ROW * ROW + y % ROW) * PAIRS + x % ROW / 2;
    return (ffx_run){start[0], start[1]};
}

float ffx_flip_visible_volume(const ffx_flip *flip, size_t cell)
{
    const flip_viewpoint view = ffx_flip_viewpoint(flip, cell);
    const int32_t *first = flip->grid.rows.items[cell / ROW].cell;
    const uint32_t x = (uint32_t)first[0] + cell % ROW, y = (uint32_t)first[1], z = (uint32_t)first[2];
    const uint32_t deep = flip->scales.dimensions == 3;
    float hidden = 0;
    for (uint32_t n = 0; n < 6 + 12 * deep; n++) { /* Two pairs hold the three cells of each row. */
        const ffx_run run = particles_of_pair(flip, x - 1 + n % 2 * 2, y - 1 + n / 2 % 3, z - deep + n / 6);
        for (uint32_t i = run.begin; i < run.end; i++) {
            const ffx_vec3 point = v3_load(flip->set->position, i);
            const ffx_vec3 offset = v3_scale(v3_sub(point, view.centre), 1 / flip->scales.cell_size);
            const float weight = max_f(1 - fabsf(offset.x), 0) * max_f(1 - fabsf(offset.y), 0) * max_f(1 - fabsf(offset.z), 0);
            if (weight > 0 && view.distance + v3_dot(offset, view.normal) < 0 && !ffx_flip_sees(flip, &view, point))
                hidden += weight;
        }
    }
    return max_f(flip->grid.volume[cell] - hidden * flip->scales.particle_volume, 0);
}

/* The velocity that carries particles, at the centre of a face. */
static ffx_vec3 carry_at_face(const ffx_flip *flip, size_t face, int axis)
{
    const flip_grid *grid = &flip->grid;
    const size_t lower = ffx_cell_beside(&grid->rows, face, axis, LOWER);
    ffx_vec3 carry = v3_along(axis, grid->carry[axis][face]);
    for (int across = 0; across < flip->scales.dimensions; across++) {
        const float *field = grid->carry[across];
        const float sum = field[face] + field[ffx_cell_beside(&grid->rows, face, across, UPPER)] +
                          field[lower] + field[ffx_cell_beside(&grid->rows, lower, across, UPPER)];
        if (across != axis)
            carry = v3_add(carry, v3_along(across, sum / 4));
    }
    return carry;
}

/* The closed faces have been extrapolated like the air. Only the part through the wall is taken
 * off them, so that liquid slides along a slanted wall and not along its stair steps. */
void ffx_flip_slide_along_thin_walls(ffx_flip *flip)
{
    flip_contact *const contacts = flip->solids.contacts;
    for (size_t i = 0; i < flip->solids.contact_count; i++) {
        flip_contact *contact = &contacts[i];
        if (v3_get(contact->wall_normal, contact->axis) == 0)
            continue;
        const ffx_vec3 wall = ffx_solid_velocity(&flip->colliders.items[contact->collider].solid, contact->point);
        contact->slip = v3_dot(v3_sub(carry_at_face(flip, contact->face, contact->axis), wall), contact->wall_normal);
    }
    for (size_t i = 0; i < flip->solids.contact_count; i++) {
        const flip_contact *contact = &contacts[i];
        if (contact->slip == 0)
            continue;
        const float through = contact->slip * v3_get(contact->wall_normal, contact->axis);
        flip->grid.carry[contact->axis][contact->face] -= through;
        flip->grid.change[contact->axis][contact->face] -= through;
    }
}
