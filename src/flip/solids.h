/* Between the files that put colliders on the grid. */
#ifndef FFX_FLIP_SOLIDS_H
#define FFX_FLIP_SOLIDS_H

#include "flip/flip.h"
#include "geometry/shape.h"

/* The distances of 2D sections are only estimates, so they do not count. */
static inline bool flip_is_convex(const ffx_solid *solid)
{
    return solid->dimensions == 3 && solid->form->kind != FFX_SHAPE_MESH;
}

/* ffx_colliders_distance in cells. */
static inline float flip_measure(const ffx_flip *flip, ffx_vec3 point, float reach,
                                 ffx_vec3 *normal, size_t *collider)
{
    const float h = flip->scales.cell_size;
    return ffx_colliders_distance(&flip->colliders, point, reach * h, normal, collider) / h;
}

/* Whole cells between the domain's lower corner and `cell`. */
static inline float flip_cells_from_corner(const ffx_flip *flip, size_t cell, int axis)
{
    const int32_t lane = axis == 0 ? (int32_t)(cell % ROW) : 0;
    const int32_t cells = flip->grid.rows.items[cell / ROW].cell[axis] + lane - FIRST_CELL;
    return (float)cells;
}

/* The centre of a cell's LOWER face. */
static inline ffx_vec3 flip_face_point(const ffx_flip *flip, size_t cell, int axis)
{
    float point[3];
    for (int along = 0; along < 3; along++)
        point[along] = flip_world(flip, along,
                                  FIRST_CELL + (along == axis ? 0 : 0.5) +
                                      flip_cells_from_corner(flip, cell, along));
    return v3(point[0], point[1], point[2]);
}

/* Of the two cells at a face, the one whose collider the face belongs to. */
static inline size_t flip_nearer_cell(const ffx_flip *flip, size_t cell, size_t lower)
{
    return lower >= ROW && flip->solids.distance[lower] < flip->solids.distance[cell] ? lower
                                                                                      : cell;
}

static inline bool flip_is_thin_wall(const flip_contact *contact)
{
    return v3_dot(contact->wall_normal, contact->wall_normal) > 0;
}

/* A cell near a collider, and its side of it. */
typedef struct flip_viewpoint {
    ffx_vec3 centre, normal;
    ffx_vec3 eye;   /* The centre, or the surface if that lies in a solid. */
    float distance; /* In cells. */
} flip_viewpoint;

flip_viewpoint ffx_flip_viewpoint(const ffx_flip *flip, size_t cell);
bool ffx_flip_sees(const ffx_flip *flip, const flip_viewpoint *view, ffx_vec3 point);

/* Where a path meets a thin wall. */
typedef struct flip_wall {
    ffx_vec3 point, normal;
    uint32_t collider;
} flip_wall;

bool ffx_flip_wall_between(const ffx_flip *flip, size_t cell, size_t other, flip_wall *wall);

/* Sets `walled` for one cell. */
void ffx_flip_find_thin_walls(const ffx_flip *flip, size_t cell);

/* Bit 2 axis + side is set for each face of the cell that a thin wall closes. */
static inline unsigned ffx_flip_thin_walls_round(const ffx_flip *flip, size_t cell)
{
    const uint8_t *walled = flip->solids.walled;
    unsigned faces = 0;
    for (int axis = 0; axis < 3; axis++) {
        const size_t upper = ffx_cell_beside(&flip->grid.rows, cell, axis, UPPER);
        faces |= ((walled[cell] >> axis & 1u) | (walled[upper] >> axis & 1u) << 1) << 2 * axis;
    }
    return faces;
}

/* Corrects a cell that was covered as if by one thick, flat solid. */
void ffx_flip_refine_cell(const ffx_flip *flip, size_t cell);
void ffx_flip_fit_cell_to_thin_walls(const ffx_flip *flip, size_t cell, unsigned thin_walls);

#endif
