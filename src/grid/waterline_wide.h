/* What the stages share that carry the surface's level from open water into walls. */
#ifndef FFX_GRID_WATERLINE_WIDE_H
#define FFX_GRID_WATERLINE_WIDE_H

#include "grid/grid_wide.h"
#include "math/box.h"

/* In cells: how far above and below the surface the level is extrapolated. The deep nodes matter at
 * gently sloping walls. */
static const float MAX_HEIGHT = 1.2f, MAX_DEPTH = 2.4f;

typedef struct ffx_waterline_node {
    uint32_t node;
    float depth; /* Below the extrapolated level, in cells. */
} waterline_node;

/* The face of a cell whose normal is nearest to `up`. */
static inline int top_face(ffx_vec3 up)
{
    const ffx_vec3 size = v3_abs(up);
    const int axis = size.y >= max_f(size.x, size.z) ? 1 : size.x >= size.z ? 0 : 2;
    return 2 * axis + (v3_get(up, axis) > 0);
}

/* The depth in cells of a topmost liquid node, as the pressure equation will see it. */
static inline float depth_of(const ffx_grid *grid, ffx_vec3 up, int top, size_t node)
{
    const size_t above = ffx_cell_beside(&grid->rows, node, top / 2, top % 2);
    const wide own = distance_of_fraction(wide_set(grid->liquid_fraction[node]));
    const wide other = distance_of_fraction(wide_set(grid->liquid_fraction[above]));
    return fabsf(v3_get(up, top / 2)) / inverse_theta(wide_min(own, wide_set(-1e-6f)), other)[0];
}

static inline float fraction_at_depth(float depth)
{
    const float t = clamp_f(depth, -1, 1);
    return 0.5f + t - 0.5f * t * fabsf(t);
}

/* The neighbour across a face, with its depth below the same level. Its node is 0 if the face is
 * closed. */
static inline waterline_node step_from(const ffx_grid *grid, ffx_vec3 up, waterline_node from,
                                       int face)
{
    const float rise = v3_get(up, face / 2) * (face % 2 == UPPER ? 1.0f : -1.0f);
    return (waterline_node){ffx_grid_neighbour_of(grid, from.node, face).node, from.depth - rise};
}

static inline bool is_marked(const uint8_t *bits, size_t node)
{
    return bits[node / ROW] >> node % ROW & 1;
}

#endif
