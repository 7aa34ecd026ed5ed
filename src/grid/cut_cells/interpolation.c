#include "grid/cut_cells/interpolation.h"

#include "exec/parallel.h"
#include "grid/cut_cells/brick.h"
#include "grid/cut_cells/cut_nodes.h"

static void corners_of(const ffx_grid *grid, size_t element, size_t cells[8])
{
    cells[0] = element;
    for (int axis = 0; axis < 3; axis++)
        for (int corner = 0; corner < 1 << axis; corner++)
            cells[corner + (1 << axis)] = ffx_cell_beside(&grid->rows, cells[corner], axis, UPPER);
}

static bool is_split(const ffx_site *site)
{
    return site->copy_count > 1;
}

static bool is_at_rim(const ffx_site *site)
{
    return site->rims != 0;
}

static inline bool any_corner(const ffx_grid *grid, size_t element, bool (*test)(const ffx_site *))
{
    size_t cells[8];
    corners_of(grid, element, cells);
    for (int corner = 0; corner < 8; corner++)
        if (ffx_grid_is_cut(grid, cells[corner]) && test(ffx_site_at(&grid->cut, cells[corner])))
            return true;
    return false;
}

/* The piece with a sample, or -1 if that is solid. */
static inline int piece_with(const ffx_piece *pieces, const int sample[3])
{
    const int bit = sample[0] + SAMPLES * (sample[1] + SAMPLES * sample[2]);
    for (int k = 0; pieces && k < pieces->piece_count; k++)
        if (pieces[k].samples >> bit & 1)
            return k;
    return pieces ? -1 : 0;
}

/* One of the eight samples round a point: `flips` has a bit for each axis along which it is not the
 * nearest. Returns its place, or none if it is solid, and sets the way to it in cells. */
static ffx_place sample_near(const ffx_grid *grid, size_t element, const float offset[3],
                             unsigned flips, float way[3])
{
    ffx_place place = {.element = (uint32_t)element};
    int sample[3] = {0};
    for (int axis = 0; axis < grid->frame.dimensions; axis++) {
        const float along = SAMPLES * offset[axis];
        int k = min_i((int)along, SAMPLES - 1);
        if (flips >> axis & 1)
            k += along - (float)k < 0.5f ? -1 : 1;
        const int32_t number = SAMPLES * ffx_grid_coordinate(grid, element, axis) + k;
        if (number < FIRST_SAMPLE || number > grid->frame.axes[axis].last_sample)
            return (ffx_place){0};
        way[axis] = ((float)k + 0.5f + (float)OFF_GRID[axis] - along) / SAMPLES;
        sample[axis] = k & (SAMPLES - 1);
        if (k != sample[axis]) {
            place.element = (uint32_t)ffx_cell_beside(&grid->rows, place.element, axis, k > 0);
            place.displaced = true;
        }
    }
    const int piece = piece_with(ffx_pieces_of(&grid->cut, place.element), sample);
    place.piece = (uint8_t)piece;
    return piece < 0 || place.element < ROW ? (ffx_place){0} : place;
}

/* The place of the nearest sample that the point can see. */
static ffx_place look_for_sample(const ffx_grid *grid, const ffx_colliders *colliders,
                                 size_t element, const float offset[3], ffx_vec3 point)
{
    static const unsigned order[8] = {0, 1, 2, 4, 3, 5, 6, 7};
    for (int n = 0; n < 8; n++) {
        float way[3] = {0};
        if (order[n] >> grid->frame.dimensions)
            continue;
        const ffx_place place = sample_near(grid, element, offset, order[n], way);
        const ffx_vec3 sample =
            v3_add_scaled(point, v3(way[0], way[1], way[2]), grid->frame.cell_size);
        if (place.element && !ffx_colliders_separate(colliders, point, sample))
            return place;
    }
    return (ffx_place){0};
}

ffx_place ffx_grid_locate(const ffx_grid *grid, const ffx_colliders *colliders, uint32_t element,
                          ffx_vec3 inside, ffx_vec3 point)
{
    const float within[3] = {inside.x, inside.y, inside.z};
    int nearest[3];
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++)
        nearest[axis] = min_i((int)(SAMPLES * within[axis]), SAMPLES - 1);
    const ffx_piece *pieces = ffx_pieces_of(&grid->cut, element);
    const int k = piece_with(pieces, nearest);
    ffx_place place = {.element = element};
    if (k >= 0 && v3_dot(inside, pieces[k].normal) > pieces[k].clear)
        place.piece = (uint8_t)k;
    else if (pieces->piece_count != 1 ||
             (grid->cut.has_split && any_corner(grid, element, is_split)))
        place = look_for_sample(grid, colliders, element, within, point);

    const ffx_piece *own = ffx_pieces_of(&grid->cut, place.element);
    if (own && own[place.piece].agreement > 0.9f * own[place.piece].hits) {
        const float gap =
            place.displaced ? 0 : v3_dot(inside, own[place.piece].normal) - own[place.piece].wall;
        place.nearness = (uint8_t)(255 * clamp_f(1 - gap / WALL_LAYER, 0, 1));
    }
    /* Beside a rim the faces also hold the flow that passes it. The wall must stop that, or the
     * particles would carry it over the rim and widen the jet. */
    if (place.nearness && grid->cut.has_rims && any_corner(grid, place.element, is_at_rim))
        place.nearness = 0;
    return place;
}

static uint32_t face_between(const ffx_grid *grid, uint32_t lower, uint32_t upper, int axis)
{
    if (!lower || !upper)
        return 0;
    const ffx_grid_step up = ffx_grid_through(grid, lower, 2 * axis + UPPER);
    if (up.node == upper)
        return up.face;
    const ffx_grid_step down = ffx_grid_through(grid, upper, 2 * axis + LOWER);
    return down.node == lower ? down.face : 0;
}

void ffx_grid_stencil(const ffx_grid *grid, ffx_place place, ffx_vec3 point, ffx_stencil *stencil)
{
    const ffx_vec3 origin = ffx_grid_centre(grid, place.element);
    float offset[3], hats[3][2];
    for (int axis = 0; axis < 3; axis++) {
        const int32_t at = ffx_grid_coordinate(grid, place.element, axis);
        offset[axis] = clamp_f(v3_get(v3_sub(point, origin), axis) / grid->frame.cell_size, 0, 1);
        hats[axis][UPPER] = at < 0 ? 1 : at < grid->frame.axes[axis].last ? offset[axis] : 0;
        hats[axis][LOWER] = 1 - hats[axis][UPPER];
    }
    size_t cells[8];
    corners_of(grid, place.element, cells);
    *stencil = (ffx_stencil){0};
    for (int corner = 0; corner < 1 << grid->frame.dimensions; corner++) {
        stencil->nodes[corner] = ffx_node_of_piece(grid, cells[corner], 7 - corner, place.piece);
        stencil->node_weights[corner] =
            hats[0][corner & 1] * hats[1][corner >> 1 & 1] * hats[2][corner >> 2];
    }
    /* Along its own axis, a velocity lies between the element's face and the nearer next one. */
    for (int axis = 0; axis < grid->frame.dimensions; axis++) {
        const int side = offset[axis] > 0.5f;
        const float beyond = fabsf(offset[axis] - 0.5f);
        for (int n = 0; n < 1 << (grid->frame.dimensions - 1); n++) {
            const int low = n & ((1 << axis) - 1), lower = low | (n - low) << 1;
            const int upper = lower | 1 << axis;
            const float across = stencil->node_weights[lower] + stencil->node_weights[upper];
            const uint32_t nearer = stencil->nodes[side ? upper : lower];
            stencil->faces[axis][2 * n] =
                face_between(grid, stencil->nodes[lower], stencil->nodes[upper], axis);
            stencil->faces[axis][2 * n + 1] =
                nearer ? ffx_grid_through(grid, nearer, 2 * axis + side).face : 0;
            stencil->face_weights[axis][2 * n] = across * (1 - beyond);
            stencil->face_weights[axis][2 * n + 1] = across * beyond;
        }
    }
}
