/* The room that colliders leave under a cell's kernel, where they are not one plane. */
#include "flip/solids.h"

/* False where the solids under a cell's kernel are not one plane: in a corner or at a rim. */
static bool is_flat(const ffx_flip *flip, size_t cell, unsigned thin_walls)
{
    const float *distance = flip->solids.distance;
    for (int axis = 0; axis < flip->scales.dimensions; axis++) {
        float bend = -2 * distance[cell];
        for (int side = LOWER; side <= UPPER; side++) {
            const size_t other = ffx_cell_beside(&flip->grid.rows, cell, axis, side);
            if (other < ROW)
                return true; /* The grid ends here, so no particle is near. */
            bend += thin_walls >> (2 * axis + side) & 1 ? -distance[other] : distance[other];
        }
        if (bend < -0.1f || (thin_walls && bend > 0.1f))
            return false;
    }
    return true;
}

/* The room under a cell's kernel over what the nearest surface's plane would leave, from the same
 * few samples of each. */
static float room_against_plane(const ffx_flip *flip, size_t cell, bool at_thin_wall)
{
    const flip_viewpoint view = ffx_flip_viewpoint(flip, cell);
    const float reach = 0.375f, deep = flip->scales.dimensions == 3 ? reach : 0;
    float found = 0, expected = 0;
    for (int n = 0; n < 1 << flip->scales.dimensions; n++) {
        const ffx_vec3 offset =
            v3(n & 1 ? reach : -reach, n & 2 ? reach : -reach, n & 4 ? deep : -deep);
        const ffx_vec3 point = v3_add_scaled(view.centre, offset, flip->scales.cell_size);
        float distance = flip_measure(flip, point, 2, NULL, NULL);
        if (at_thin_wall && !ffx_flip_sees(flip, &view, point))
            distance = -fabsf(distance);
        found += clamp_f(0.5f + distance, 0, 1);
        expected += clamp_f(0.5f + view.distance + v3_dot(offset, view.normal), 0, 1);
    }
    return (found + 0.05f) / (expected + 0.05f);
}

void ffx_flip_refine_cell(const ffx_flip *flip, size_t cell)
{
    const unsigned thin_walls = ffx_flip_thin_walls_round(flip, cell);
    const float room = flip_kernel_outside(flip->solids.distance[cell]);
    if (room > 0 && !is_flat(flip, cell, thin_walls))
        flip->grid.capacity[cell] *= min_f(room_against_plane(flip, cell, thin_walls), 1 / room);
    if (thin_walls)
        ffx_flip_fit_cell_to_thin_walls(flip, cell, thin_walls);
}
