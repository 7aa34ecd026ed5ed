/* Locates points among the pieces of cut elements, and gives their interpolation weights. */
#include "grid/cut_cells/interpolation.h"

#include "grid/cut_cells/brick.h"
#include "grid/cut_cells/cut_nodes.h"

static void corners_of(const ffx_grid *grid, size_t element, size_t cells[8])
{
    cells[0] = element;
    for (int axis = 0; axis < 3; axis++)
        for (int corner = 0; corner < 1 << axis; corner++)
            cells[corner + (1 << axis)] = ffx_cell_beside(&grid->rows, cells[corner], axis, UPPER);
}

static bool is_split(const ffx_cut_node *cut_node)
{
    return cut_node->copy_count > 1;
}

static bool is_at_rim(const ffx_cut_node *cut_node)
{
    return cut_node->rims != 0;
}

static inline bool any_corner(const ffx_grid *grid, size_t element,
                              bool (*test)(const ffx_cut_node *))
{
    size_t cells[8];
    corners_of(grid, element, cells);
    for (int corner = 0; corner < 8; corner++)
        if (ffx_grid_is_cut(grid, cells[corner]) &&
            test(ffx_cut_node_at(&grid->cut, cells[corner])))
            return true;
    return false;
}

/* The piece that has a sample, or -1 if the sample is solid. */
static inline int piece_with(const ffx_piece *pieces, const int sample[3])
{
    const int bit = sample[0] + SAMPLES * (sample[1] + SAMPLES * sample[2]);
    for (int k = 0; pieces && k < pieces->piece_count; k++)
        if (pieces[k].samples >> bit & 1)
            return k;
    return pieces ? -1 : 0;
}

/* Locates one of the eight samples around a point: `flips` has a bit for each axis along which it
 * is not the nearest. The location is zero if the sample is solid. `to_sample` gets the offset in
 * cells. */
static ffx_location sample_near(const ffx_grid *grid, size_t element, const float offset[3],
                                unsigned flips, float to_sample[3])
{
    ffx_location location = {.element = (uint32_t)element};
    int sample[3] = {0};
    for (int axis = 0; axis < grid->frame.dimensions; axis++) {
        const float along = SAMPLES * offset[axis];
        int k = min_i((int)along, SAMPLES - 1);
        if (flips >> axis & 1)
            k += along - (float)k < 0.5f ? -1 : 1;
        const int32_t number = SAMPLES * ffx_grid_coordinate(grid, element, axis) + k;
        if (number < FIRST_SAMPLE || number > grid->frame.axes[axis].last_sample)
            return (ffx_location){0};
        to_sample[axis] = ((float)k + 0.5f + (float)OFF_GRID[axis] - along) / SAMPLES;
        sample[axis] = k & (SAMPLES - 1);
        if (k != sample[axis]) {
            location.element =
                (uint32_t)ffx_cell_beside(&grid->rows, location.element, axis, k > 0);
            location.displaced = true;
        }
    }
    const int piece = piece_with(ffx_pieces_of(&grid->cut, location.element), sample);
    location.piece = (uint8_t)piece;
    return piece < 0 || location.element < ROW ? (ffx_location){0} : location;
}

/* The location of the nearest sample that no collider separates from the point. */
static ffx_location find_visible_sample(const ffx_grid *grid, const ffx_colliders *colliders,
                                        size_t element, const float offset[3], ffx_vec3 point)
{
    static const unsigned order[8] = {0, 1, 2, 4, 3, 5, 6, 7};
    for (int n = 0; n < 8; n++) {
        float to_sample[3] = {0};
        if (order[n] >> grid->frame.dimensions)
            continue;
        const ffx_location location = sample_near(grid, element, offset, order[n], to_sample);
        const ffx_vec3 sample = v3_add_scaled(point, v3(to_sample[0], to_sample[1], to_sample[2]),
                                              grid->frame.cell_size);
        if (location.element && !ffx_colliders_occlude(colliders, point, sample))
            return location;
    }
    return (ffx_location){0};
}

ffx_location ffx_grid_locate(const ffx_grid *grid, const ffx_colliders *colliders, uint32_t element,
                             ffx_vec3 inside, ffx_vec3 point)
{
    const float within[3] = {inside.x, inside.y, inside.z};
    int nearest[3];
    FFX_UNROLL
    for (int axis = 0; axis < 3; axis++)
        nearest[axis] = min_i((int)(SAMPLES * within[axis]), SAMPLES - 1);
    const ffx_piece *pieces = ffx_pieces_of(&grid->cut, element);
    const int k = piece_with(pieces, nearest);
    ffx_location location = {.element = element};
    if (k >= 0 && v3_dot(inside, pieces[k].normal) > pieces[k].clear_height)
        location.piece = (uint8_t)k;
    else if (pieces->piece_count != 1 ||
             (grid->cut.has_split && any_corner(grid, element, is_split)))
        location = find_visible_sample(grid, colliders, element, within, point);

    const ffx_piece *own = ffx_pieces_of(&grid->cut, location.element);
    if (own && own[location.piece].normal_sum_length > 0.9f * own[location.piece].hits) {
        const float gap = location.displaced ? 0
                                             : v3_dot(inside, own[location.piece].normal) -
                                                   own[location.piece].wall_height;
        location.nearness = (uint8_t)(255 * clamp_f(1 - gap / WALL_LAYER, 0, 1));
    }
    /* Beside a rim, the faces also hold the flow that passes the rim. Slowing the particles'
     * approach there would carry them over the rim with that flow, and widen the jet. */
    if (location.nearness && grid->cut.has_rims && any_corner(grid, location.element, is_at_rim))
        location.nearness = 0;
    return location;
}

static uint32_t face_between(const ffx_grid *grid, uint32_t lower, uint32_t upper, int axis)
{
    if (!lower || !upper)
        return 0;
    const ffx_grid_neighbour up = ffx_grid_neighbour_of(grid, lower, 2 * axis + UPPER);
    if (up.node == upper)
        return up.face;
    const ffx_grid_neighbour down = ffx_grid_neighbour_of(grid, upper, 2 * axis + LOWER);
    return down.node == lower ? down.face : 0;
}

void ffx_grid_cut_weights(const ffx_grid *grid, ffx_location location, ffx_vec3 point,
                          ffx_cut_weights *weights)
{
    const ffx_vec3 origin = ffx_grid_centre(grid, location.element);
    float offset[3], hats[3][2];
    for (int axis = 0; axis < 3; axis++) {
        const int32_t at = ffx_grid_coordinate(grid, location.element, axis);
        offset[axis] = clamp_f(v3_get(v3_sub(point, origin), axis) / grid->frame.cell_size, 0, 1);
        hats[axis][UPPER] = at < 0 ? 1 : at < grid->frame.axes[axis].last ? offset[axis] : 0;
        hats[axis][LOWER] = 1 - hats[axis][UPPER];
    }
    size_t cells[8];
    corners_of(grid, location.element, cells);
    *weights = (ffx_cut_weights){0};
    for (int corner = 0; corner < 1 << grid->frame.dimensions; corner++) {
        weights->nodes[corner] = ffx_node_of_piece(grid, cells[corner], 7 - corner, location.piece);
        weights->node_weights[corner] =
            hats[0][corner & 1] * hats[1][corner >> 1 & 1] * hats[2][corner >> 2];
    }
    /* Along its own axis, a velocity is interpolated between the element's face and the nearer next
     * one. */
    for (int axis = 0; axis < grid->frame.dimensions; axis++) {
        const int side = offset[axis] > 0.5f;
        const float beyond = fabsf(offset[axis] - 0.5f);
        for (int n = 0; n < 1 << (grid->frame.dimensions - 1); n++) {
            const int low = n & ((1 << axis) - 1), lower = low | (n - low) << 1;
            const int upper = lower | 1 << axis;
            const float across = weights->node_weights[lower] + weights->node_weights[upper];
            const uint32_t nearer = weights->nodes[side ? upper : lower];
            weights->faces[axis][2 * n] =
                face_between(grid, weights->nodes[lower], weights->nodes[upper], axis);
            weights->faces[axis][2 * n + 1] =
                nearer ? ffx_grid_neighbour_of(grid, nearer, 2 * axis + side).face : 0;
            weights->face_weights[axis][2 * n] = across * (1 - beyond);
            weights->face_weights[axis][2 * n + 1] = across * beyond;
        }
    }
}
