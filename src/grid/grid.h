/* A sparse MAC grid, with the open fractions that the domain's walls and the colliders leave.
 *
 * Pressure lives on nodes, which are the cells' centres, and each node has a trilinear hat function
 * N. Velocity lives on the faces between them, and a cell's index also names its three LOWER faces.
 * Lengths and volumes are in cells. */
#ifndef FFX_GRID_GRID_H
#define FFX_GRID_GRID_H

#include "exec/dispatch.h"
#include "grid/cut_cells/cut_cells.h"
#include "math/vec.h"

enum {
    /* The grid coordinate of the domain's lower corner. It is a power of two, so that it lies on a
     * cell boundary on every multigrid level. */
    FIRST_CELL = 1 << 16,
};

/* A node counts as liquid from this liquid fraction upwards. */
#define SURFACE_FRACTION 0.5f

/* The domain along one axis. The hat functions of its first and last node stay at 1 up to the
 * walls. */
typedef struct ffx_grid_axis {
    float origin;        /* The lower wall's position, in metres. */
    float extent;        /* The distance between the walls, in cells. */
    int32_t last;        /* The last node, counted from 0. */
    float last_width;    /* In cells: the width of the last cell, which ends at the upper wall. */
    int32_t last_sample; /* The last of the samples that cut_cells.h describes. */
} ffx_grid_axis;

typedef struct ffx_grid_frame {
    int32_t dimensions;
    float cell_size; /* In metres. */
    ffx_grid_axis axes[3];
} ffx_grid_frame;

typedef struct ffx_grid {
    ffx_context *context;
    ffx_grid_frame frame;
    /* Appended rows hold the virtual nodes and the irregular faces. */
    ffx_rows rows;
    union {
        struct {
            /* By node. */
            float *open_volume; /* The integral of N over the space that liquid can fill. */
            float *volume;      /* The sum of N over the particles, times a particle's volume. */
            float *liquid_fraction; /* The part of the hat function that lies under the surface. */
            float
                /* The signed distance to the surface in cells, from -1 in the liquid to 1
                 * in air. */
                *level_set;

            /* By face. */
            /* The open area fraction, which weights the divergence. It is 1 in open space. */
            float *open_area[3];
            float *weight[3];   /* The sum of the particles' interpolation weights. */
            float *velocity[3]; /* In m/s, as transferred from the particles. */
            /* The face's weight in the transfer to particles: 0 unless it is beside liquid. */
            float *wet[3];
            float *change[3];    /* `wet` times what a particle's velocity gains, in m/s. */
            float *advection[3]; /* `wet` times the velocity that advects particles, in m/s. */
            float *scratch[3];
        };
        float *fields[25];
    };
    ffx_cut_cells cut;
    struct ffx_waterline_node *waterline_queue; /* Scratch of waterline_simd.c. */
    uint8_t *waterline_masks[2]; /* Scratch of waterline_simd.c: two bit masks, by row. */
    uint32_t *pocket_queue;      /* Scratch of pockets.c. */
} ffx_grid;

/* The frame of a domain whose lower corner is `origin`, in metres, and whose size is `extent`, in
 * cells. */
ffx_grid_frame ffx_grid_frame_of(int dimensions, float cell_size, ffx_vec3 origin,
                                 const float extent[3]);
/* Numbers the virtual nodes, reserves the fields, and sets `open_area` and `open_volume`. Call it
 * after building `rows` and cutting the cells. */
ffx_status ffx_grid_find_open_fractions(ffx_grid *grid);
void ffx_grid_free(ffx_grid *grid);

/* walls_simd.c. Sets `open_area` and `open_volume` as if there were no colliders. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_grid_mark_walls, (ffx_grid * grid));

/* velocity_simd.c. Divides the momentum summed in `velocity` by `weight`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_grid_divide_momentum, (ffx_grid * grid));
/* Gives each open face of the liquid that no particle reached the velocity of its neighbours. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_grid_extrapolate_velocity, (ffx_grid * grid));

/* level_set_simd.c. Sets `liquid_fraction` from `volume`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_grid_find_liquid_fraction, (ffx_grid * grid));
/* Sets `level_set` from `liquid_fraction`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_grid_find_level_set, (ffx_grid * grid));

/* pockets.c. Raises `liquid_fraction` to 1 in thin voids between the liquid and a collider that
 * touch no air. `up` is the unit vector against gravity, or 0. */
ffx_status ffx_grid_close_pockets(ffx_grid *grid, ffx_vec3 up);

/* What waterline_simd.c needs to know of the scene. */
typedef struct ffx_waterline {
    ffx_vec3 up; /* The unit vector against gravity. */
    /* The error of a node's volume at a wall, in cells, because a lattice of particles ends up to
     * half a spacing from where the wall is. */
    float wall_error;
    float wave_speed; /* sqrt(g cell_size), in m/s. */
    /* In m/s. Liquid counts as fully calm up to this speed, and as not calm from twice
     * this speed. */
    float calm_speed;
} ffx_waterline;

/* Extrapolates the level of a calm surface from open water into walls, in `liquid_fraction`, as far
 * as the particles there allow. */
FFX_DECLARE_SIMD_FUNCTION(ffx_status, ffx_grid_level_waterline,
                          (ffx_grid * grid, ffx_waterline rules));

/* hull_level_simd.c. Lowers `liquid_fraction` under bodies to what the particles or the open water
 * beside them show. `up` is the unit vector against gravity. */
FFX_DECLARE_SIMD_FUNCTION(ffx_status, ffx_grid_level_under_bodies,
                          (ffx_grid * grid, const ffx_colliders *colliders, ffx_vec3 up));

/* The velocity at a node: the mean over its open faces. */
ffx_vec3 ffx_grid_velocity_at(const ffx_grid *grid, size_t node);

/* The world coordinate of a position that is given in grid coordinates. */
static inline float ffx_grid_world(const ffx_grid_frame *frame, int axis, double coordinate)
{
    if (axis >= frame->dimensions)
        return 0;
    return (float)(frame->axes[axis].origin + (coordinate - FIRST_CELL) * frame->cell_size);
}

/* The number of whole cells between the domain's lower corner and a regular cell. */
static inline int32_t ffx_grid_coordinate(const ffx_grid *grid, size_t cell, int axis)
{
    const int32_t lane = axis == 0 ? (int32_t)(cell % ROW) : 0;
    return grid->rows.items[cell / ROW].cell[axis] + lane - FIRST_CELL;
}

static inline ffx_vec3 ffx_grid_centre(const ffx_grid *grid, size_t cell)
{
    float centre[3];
    for (int axis = 0; axis < 3; axis++)
        centre[axis] = ffx_grid_world(&grid->frame, axis,
                                      FIRST_CELL + 0.5 + ffx_grid_coordinate(grid, cell, axis));
    return v3(centre[0], centre[1], centre[2]);
}

/* The field index of one of a cell's faces. `face` is 2 axis + side. */
static inline size_t ffx_grid_face(const ffx_grid *grid, size_t cell, int face)
{
    return face % 2 == LOWER ? cell : ffx_cell_beside(&grid->rows, cell, face / 2, UPPER);
}

/* The nodes as a graph, for scalar code. A node's index is its cell's, unless it is virtual. */

static inline size_t ffx_grid_first_appended(const ffx_grid *grid)
{
    return grid->rows.regular_end * ROW;
}

static inline size_t ffx_grid_cell_of(const ffx_grid *grid, size_t node)
{
    const size_t first = ffx_grid_first_appended(grid);
    return node < first ? node
                        : grid->cut.cut_nodes[grid->cut.virtual_nodes[node - first].cut_node].cell;
}

/* Whether a collider lies under the hat function of a regular cell. */
static inline bool ffx_grid_is_cut(const ffx_grid *grid, size_t cell)
{
    return grid->cut.cut_node_count > 0 && grid->cut.cut_node_bits[cell / ROW] >> cell % ROW & 1;
}

/* A node's neighbour, and the field index and open area of the face between the two. All three are
 * 0 if the face is closed. */
typedef struct ffx_grid_neighbour {
    uint32_t node, face;
    float open;
} ffx_grid_neighbour;

static inline ffx_grid_neighbour ffx_grid_neighbour_of(const ffx_grid *grid, size_t node, int face)
{
    const ffx_cut_cells *cut = &grid->cut;
    const size_t first = ffx_grid_first_appended(grid);
    uint32_t number = 0;
    if (node < first) {
        const size_t other = ffx_cell_beside(&grid->rows, node, face / 2, face % 2);
        const size_t index = face % 2 == LOWER ? node : other;
        const float open = grid->open_area[face / 2][index];
        if (open > 0 && other >= ROW)
            return (ffx_grid_neighbour){(uint32_t)other, (uint32_t)index, open};
        if (cut->irregular_count > 0 && ffx_grid_is_cut(grid, node))
            number = ffx_cut_node_at(cut, node)->irregular[face];
    } else {
        number = cut->virtual_nodes[node - first].irregular[face];
    }
    if (number == 0)
        return (ffx_grid_neighbour){0};
    const ffx_irregular_face *found = &cut->irregular[number - 1];
    return (ffx_grid_neighbour){found->nodes[face % 2], (uint32_t)first + number - 1, found->open};
}

#endif
