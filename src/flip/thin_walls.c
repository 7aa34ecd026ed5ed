/* Shells, and solids too thin to close a face by covering it. Each closes the faces whose two
 * centres it parts (Guendelman et al. 2005, "Coupling water and smoke to thin deformable and rigid
 * shells"), and hides the particles behind it from the cells in front. */
#include "flip/solids.h"

/* In cells. A centre in a solid looks out from this far above the surface, so that it sees its
 * neighbours over a convex wall. */
static const float EYE_HEIGHT = 0.2f;
/* In cells. A thicker solid covers some face of every path through it. */
static const float THIN = 2;

flip_viewpoint ffx_flip_viewpoint(const ffx_flip *flip, size_t cell)
{
    flip_viewpoint view = {.centre = flip_cell_point(flip, cell)};
    view.distance = flip_measure(flip, view.centre, 3, &view.normal, NULL);
    const float out = view.distance < 0 ? EYE_HEIGHT - view.distance : 0;
    view.eye = v3_add_scaled(view.centre, view.normal, out * flip->scales.cell_size);
    return view;
}

static ffx_vec3 eye_of(const ffx_flip *flip, size_t cell)
{
    return flip->solids.distance[cell] < 0 ? ffx_flip_viewpoint(flip, cell).eye
                                           : flip_cell_point(flip, cell);
}

/* The first thin wall on the way from `a` to `b`. */
static bool meet_thin_wall(const ffx_flip *flip, ffx_vec3 a, ffx_vec3 b, flip_wall *wall)
{
    const ffx_box path = {v3_min(a, b), v3_max(a, b)};
    float first = INFINITY;
    for (size_t i = 0; i < flip->colliders.count; i++) {
        const ffx_solid *solid = &flip->colliders.items[i].solid;
        ffx_impact impact;
        if (!box_overlaps(solid->bounds, path) || !ffx_solid_cast(solid, a, b, &impact) ||
            impact.fraction >= first)
            continue;

        const ffx_vec3 behind =
            v3_add_scaled(impact.point, impact.normal, -THIN * flip->scales.cell_size);
        if (ffx_solid_is_shell(solid) || ffx_solid_distance(solid, behind, NULL) > 0) {
            first = impact.fraction;
            *wall = (flip_wall){impact.point, impact.normal, (uint32_t)i};
        }
    }
    return first < INFINITY;
}

bool ffx_flip_sees(const ffx_flip *flip, const flip_viewpoint *view, ffx_vec3 point)
{
    flip_wall wall;
    return v3_distance(point, view->eye) < view->distance * flip->scales.cell_size ||
           !meet_thin_wall(flip, view->eye, point, &wall);
}

bool ffx_flip_wall_between(const ffx_flip *flip, size_t cell, size_t other, flip_wall *wall)
{
    return meet_thin_wall(flip, eye_of(flip, cell), eye_of(flip, other), wall);
}

/* False if the distance is linear through the two cells, as it is along and into a thick solid. */
static bool distance_bends(const ffx_flip *flip, size_t lower, size_t upper, int axis)
{
    const float *distance = flip->solids.distance;
    const size_t below = ffx_cell_beside(&flip->grid.rows, lower, axis, LOWER);
    const size_t above = ffx_cell_beside(&flip->grid.rows, upper, axis, UPPER);
    return below < ROW || above < ROW ||
           fabsf(distance[below] + distance[above] - distance[lower] - distance[upper]) > 0.02f;
}

void ffx_flip_find_thin_walls(const ffx_flip *flip, size_t cell)
{
    const float *distance = flip->solids.distance;
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        const size_t lower = ffx_cell_beside(&flip->grid.rows, cell, axis, LOWER);
        const float clear = distance[cell] + distance[lower];
        if (lower < ROW || clear > 1.01f || clear < -1)
            continue;
        flip_wall wall;
        if ((min_f(distance[cell], distance[lower]) >= 0 ||
             distance_bends(flip, lower, cell, axis)) &&
            ffx_flip_wall_between(flip, lower, cell, &wall))
            flip->solids.walled[cell] |= 1u << axis;
    }
}

/* The particles of the pair of cells that holds the cell (x, y, z). */
static ffx_run particles_of_pair(const ffx_flip *flip, uint32_t x, uint32_t y, uint32_t z)
{
    const uint32_t tile =
        ffx_tile_table_find(&flip->bins.tiles, ffx_tile_key(x / ROW, y / ROW, z / ROW));
    if (tile == FFX_NO_TILE)
        return (ffx_run){0, 0};
    const uint32_t *start = flip->bins.sort.start + (size_t)tile * TILE_BINS +
                            (z % ROW * ROW + y % ROW) * PAIRS + x % ROW / 2;
    return (ffx_run){start[0], start[1]};
}

/* The hat kernel, except that it stays level towards the given faces. */
static float kernel_weight(ffx_vec3 offset, unsigned level_faces)
{
    float weight = 1;
    for (int axis = 0; axis < 3; axis++) {
        const float along = v3_get(offset, axis);
        const bool level = level_faces >> (2 * axis + (along > 0)) & 1;
        weight *= fabsf(along) >= 1 ? 0 : level ? 1 : 1 - fabsf(along);
    }
    return weight;
}

/* How much more room the level kernel has than the hat. Walls are taken as normal to the axes. */
static float room_gained(const ffx_flip *flip, size_t cell, unsigned thin_walls)
{
    float gain = 1;
    for (int n = 0; n < 6; n++) {
        flip_wall wall;
        if (!(thin_walls >> n & 1) ||
            !ffx_flip_wall_between(flip, cell,
                                   ffx_cell_beside(&flip->grid.rows, cell, n / 2, n % 2), &wall))
            continue;
        const float way =
            v3_get(v3_sub(wall.point, flip_cell_point(flip, cell)), n / 2) / flip->scales.cell_size;
        const float gap = clamp_f(n % 2 == UPPER ? way : -way, 0, 1);
        gain *= (0.5f + gap) / flip_kernel_outside(gap);
    }
    return gain;
}

/* No centre behind the wall counts the particles that crowd against it, so this one must count them
 * in full, or the liquid would lose volume there unseen. */
static float visible_volume(const ffx_flip *flip, size_t cell, unsigned thin_walls)
{
    const flip_viewpoint view = ffx_flip_viewpoint(flip, cell);
    const int32_t *first = flip->grid.rows.items[cell / ROW].cell;
    const uint32_t x = (uint32_t)first[0] + cell % ROW, y = (uint32_t)first[1],
                   z = (uint32_t)first[2];
    const uint32_t deep = flip->scales.dimensions == 3;
    float visible = 0;
    for (uint32_t n = 0; n < 6 + 12 * deep; n++) { /* Two pairs hold the three cells of each row. */
        const ffx_run run =
            particles_of_pair(flip, x - 1 + n % 2 * 2, y - 1 + n / 2 % 3, z - deep + n / 6);
        for (uint32_t i = run.begin; i < run.end; i++) {
            const ffx_vec3 point = v3_load(flip->set->position, i);
            const ffx_vec3 offset =
                v3_scale(v3_sub(point, view.centre), 1 / flip->scales.cell_size);
            const float weight = kernel_weight(offset, thin_walls);
            if (weight > 0 && ffx_flip_sees(flip, &view, point))
                visible += weight;
        }
    }
    return visible > 0
               ? visible * flip->scales.particle_volume / room_gained(flip, cell, thin_walls)
               : 0;
}

void ffx_flip_fit_cell_to_thin_walls(const ffx_flip *flip, size_t cell, unsigned thin_walls)
{
    const flip_grid *grid = &flip->grid;
    const float *distance = flip->solids.distance;
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        const size_t lower = ffx_cell_beside(&grid->rows, cell, axis, LOWER);
        const float was_open = 1 - flip->solids.cover[axis][cell];
        float open = was_open;
        /* Cells at a thin wall reach up to it, since those beyond it hold nothing of this side. */
        if (thin_walls >> 2 * axis & 1)
            open = 0;
        else if (lower >= ROW && was_open > 0.5f && ffx_flip_thin_walls_round(flip, lower))
            open = min_f(0.5f + (distance[cell] + distance[lower]) / 2, 1.5f);
        flip->solids.cover[axis][cell] = 1 - open;
        grid->open[axis][cell] *= was_open > 0 ? open / was_open : 0;
    }
    if (grid->volume[cell] > 0)
        grid->volume[cell] = visible_volume(flip, cell, thin_walls);
}

/* The liquid's new velocity in a cell, from those of its faces that the pressure has set. */
static ffx_vec3 velocity_in_cell(const ffx_flip *flip, size_t cell, ffx_vec3 *change)
{
    const flip_grid *grid = &flip->grid;
    ffx_vec3 old = {0};
    *change = v3_all(0);
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        const size_t upper = ffx_cell_beside(&grid->rows, cell, axis, UPPER);
        const float known = grid->weight[axis][cell] + grid->weight[axis][upper];
        const float sum = grid->change[axis][cell] + grid->change[axis][upper];
        const float fall = v3_get(flip->scales.gravity, axis) * flip->dt;
        *change = v3_add(*change, v3_along(axis, known > 0 ? sum / known : -fall));
        old = v3_add(
            old, v3_along(axis, (grid->velocity[axis][cell] + grid->velocity[axis][upper]) / 2));
    }
    return v3_add(v3_add_scaled(old, flip->scales.gravity, flip->dt), *change);
}

/* A closed face changes like the liquid beside it, and then loses only the part that goes through
 * the wall. So liquid slides along a slanted wall, and not along its stair steps. */
void ffx_flip_slide_along_thin_walls(ffx_flip *flip)
{
    const flip_grid *grid = &flip->grid;
    for (size_t k = 0; k < flip->solids.contact_count; k++) {
        flip_contact *contact = &flip->solids.contacts[k];
        if (!flip_is_thin_wall(contact))
            continue;
        const int axis = contact->axis;
        const size_t face = contact->face;
        ffx_vec3 change,
            velocity = velocity_in_cell(
                flip,
                contact->cells[UPPER] ? face : ffx_cell_beside(&grid->rows, face, axis, LOWER),
                &change);
        const float own = grid->velocity[axis][face] +
                          v3_get(flip->scales.gravity, axis) * flip->dt + v3_get(change, axis);
        velocity = v3_add(velocity, v3_along(axis, own - v3_get(velocity, axis)));
        const ffx_vec3 wall =
            ffx_solid_velocity(&flip->colliders.items[contact->collider].solid, contact->point);
        contact->change =
            v3_get(change, axis) - v3_get(contact->wall_normal, axis) *
                                       v3_dot(v3_sub(velocity, wall), contact->wall_normal);
    }
    for (size_t k = 0; k < flip->solids.contact_count; k++) {
        const flip_contact *contact = &flip->solids.contacts[k];
        if (!flip_is_thin_wall(contact))
            continue;
        float *const change = grid->change[contact->axis], *const weight =
                                                               grid->weight[contact->axis];
        const float *const old = grid->velocity[contact->axis];
        change[contact->face] = contact->change;
        weight[contact->face] = 1;
        /* Particles at the wall also use the next face on a dry side, or would drift into it. */
        for (int side = LOWER; side <= UPPER; side++) {
            const size_t behind = ffx_cell_beside(&grid->rows, contact->face, contact->axis, side);
            if (!contact->cells[side] && behind >= ROW && weight[behind] == 0) {
                change[behind] = old[contact->face] + contact->change - old[behind];
                weight[behind] = 1;
            }
        }
    }
}
