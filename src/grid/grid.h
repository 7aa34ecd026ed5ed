/* A sparse MAC grid, and what the domain's walls and the colliders leave of it.
 *
 * Pressure lives on nodes, which are the cells' centres, and each has a trilinear hat function N.
 * Velocity lives on the faces between them, and a cell's index also names its three LOWER faces.
 * Lengths and volumes are in cells. docs/flip.md has the equations. */
#ifndef FFX_GRID_GRID_H
#define FFX_GRID_GRID_H

#include "exec/dispatch.h"
#include "grid/cut_cells/cut_cells.h"
#include "math/vec.h"

enum {
    FIRST_CELL = 1 << 16, /* The coordinate at the domain's lower corner; aligned on all levels. */
};

/* A node is in the liquid from this liquid fraction upwards. */
#define SURFACE_FRACTION 0.5f

/* The domain along one axis. The hats of its first and last node stay at 1 up to the walls. */
typedef struct ffx_grid_axis {
    float origin;        /* Of the lower wall, in metres. */
    float extent;        /* In cells. */
    int32_t last;        /* The last node, counted from 0. */
    float last_width;    /* Of its cell, which ends at the upper wall. */
    int32_t last_sample; /* Of the cut cells' samples. */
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
            float *open_volume;     /* The integral of N over the space that liquid can fill. */
            float *volume;          /* The sum of N over the particles, times their volume. */
            float *liquid_fraction; /* The share of the hat that lies under the surface. */
            float *level_set;       /* The distance to the surface, from -1 in the liquid to 1. */
            /* By face. */
            float *open[3];      /* Its weight in the divergence: 1 in open space. */
            float *weight[3];    /* The sum of the particles' weights. */
            float *velocity[3];  /* In m/s, as the particles gave it. */
            float *wet[3];       /* Its weight for particles: 0 unless it is beside liquid. */
            float *change[3];    /* That times what a particle's velocity gains, in m/s, */
            float *advection[3]; /* and times the velocity that moves a particle. */
            float *scratch[3];
        };
        float *fields[25];
    };
    ffx_cut_cells cut;
    struct ffx_shore_node *shore; /* Scratch of the waterline, */
    uint8_t *shore_bits[2];       /* and two of its masks, by row. */
} ffx_grid;

/* `extent` is in cells. */
ffx_grid_frame ffx_grid_frame_of(int dimensions, float cell_size, ffx_vec3 origin,
                                 const float extent[3]);
/* Follows the building of `rows`. Makes room for the fields, and sets `open` and `open_volume`. */
ffx_status ffx_grid_open(ffx_grid *grid);
void ffx_grid_free(ffx_grid *grid);

/* walls_simd.c. Sets `open` and `open_volume` as if there were no colliders. */
FFX_DECLARE_KERNEL(void, ffx_grid_mark_walls, (ffx_grid * grid));

/* empty_faces_simd.c. Turns the momentum in `velocity` into velocity. An open face of the liquid
 * that no particle has reached takes it from its neighbours. */
FFX_DECLARE_KERNEL(void, ffx_grid_divide_momentum, (ffx_grid * grid));
FFX_DECLARE_KERNEL(void, ffx_grid_fill_empty_faces, (ffx_grid * grid));

/* level_set_simd.c. The first sets `liquid_fraction` from `volume`, and the second `level_set`. */
FFX_DECLARE_KERNEL(void, ffx_grid_find_liquid, (ffx_grid * grid));
FFX_DECLARE_KERNEL(void, ffx_grid_find_level_set, (ffx_grid * grid));

/* waterline_simd.c. Where the liquid is calm, continues its level from open water to the walls, as
 * far as the particles there allow. */
typedef struct ffx_waterline {
    ffx_vec3 up;      /* Unit. */
    float wall_error; /* The share of a cell that a lattice may have too much or too little at a
                         wall. */
    float wave_speed; /* sqrt(g cell_size), in m/s. */
    float
        calm_speed; /* In m/s. Liquid counts as calm up to this, and not at all from twice that. */
} ffx_waterline;

FFX_DECLARE_KERNEL(ffx_status, ffx_grid_level_waterline, (ffx_grid * grid, ffx_waterline rules));

/* The mean over a node's open faces. */
ffx_vec3 ffx_grid_velocity_at(const ffx_grid *grid, size_t node);

/* The world coordinate of a position that is given in grid coordinates. */
static inline float ffx_grid_world(const ffx_grid_frame *frame, int axis, double coordinate)
{
    if (axis >= frame->dimensions)
        return 0;
    return (float)(frame->axes[axis].origin + (coordinate - FIRST_CELL) * frame->cell_size);
}

/* Whole cells between the domain's lower corner and a placed cell. */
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

/* The index of a cell's face number 2 axis + side. */
static inline size_t ffx_grid_face(const ffx_grid *grid, size_t cell, int face)
{
    return face % 2 == LOWER ? cell : ffx_cell_beside(&grid->rows, cell, face / 2, UPPER);
}

/* The nodes as a graph, for scalar code. A node's index is its cell's, unless it is virtual. */

static inline size_t ffx_grid_first_appended(const ffx_grid *grid)
{
    return grid->rows.placed_end * ROW;
}

static inline size_t ffx_grid_cell_of(const ffx_grid *grid, size_t node)
{
    const size_t first = ffx_grid_first_appended(grid);
    return node < first ? node : grid->cut.sites[grid->cut.virtual_nodes[node - first].site].cell;
}

/* Whether a collider lies under the hat of a placed cell. */
static inline bool ffx_grid_is_cut(const ffx_grid *grid, size_t cell)
{
    return grid->cut.site_count > 0 && grid->cut.site_bits[cell / ROW] >> cell % ROW & 1;
}

/* The way from a node through one of its faces. All is 0 if that is closed. */
typedef struct ffx_grid_step {
    uint32_t node, face;
    float open;
} ffx_grid_step;

static inline ffx_grid_step ffx_grid_through(const ffx_grid *grid, size_t node, int face)
{
    const ffx_cut_cells *cut = &grid->cut;
    const size_t first = ffx_grid_first_appended(grid);
    uint32_t number = 0;
    if (node < first) {
        const size_t other = ffx_cell_beside(&grid->rows, node, face / 2, face % 2);
        const size_t index = face % 2 == LOWER ? node : other;
        const float open = grid->open[face / 2][index];
        if (open > 0 && other >= ROW)
            return (ffx_grid_step){(uint32_t)other, (uint32_t)index, open};
        if (cut->irregular_count > 0 && ffx_grid_is_cut(grid, node))
            number = ffx_site_at(cut, node)->irregular[face];
    } else {
        number = cut->virtual_nodes[node - first].irregular[face];
    }
    if (number == 0)
        return (ffx_grid_step){0};
    const ffx_irregular_face *found = &cut->irregular[number - 1];
    return (ffx_grid_step){found->nodes[face % 2], (uint32_t)first + number - 1, found->open};
}

#endif
