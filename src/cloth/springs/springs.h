/* The springs of a cloth, coloured twice so that impulses can be written straight to the vertices.
 * The springs of a batch share no vertex, and so can fill a vector. A tile is a range of batches.
 * The tiles of a phase share no vertex, and so can go to different threads.
 *
 * Substeps work on packed vertices: copies in the solver's order, in blocks of FFX_GROUP. For a
 * general mesh, a block holds one record of x, y, z and w after another. For a grid it is
 * interleaved (see grid_order.c): it holds a column of x, then those of y, z and w. */
#ifndef FFX_CLOTH_SPRINGS_SPRINGS_H
#define FFX_CLOTH_SPRINGS_SPRINGS_H

#include "cloth/springs/limit.h"
#include "cloth/springs/quads.h"
#include "exec/dispatch.h"
#include "exec/parallel.h"

enum {
    FFX_MAX_SPRING_TILES = 64,
    FFX_TILE_VERTICES = 512, /* With their springs, a tile's vertices about fill the L1 cache. */
    FFX_BLOCK_FLOATS = 4 * FFX_GROUP,
    FFX_BUNDLE_BATCHES = 6, /* The most in a bundle. */
};

typedef enum ffx_spring_kind {
    FFX_SPRING_STRUCTURAL,
    FFX_SPRING_SHEAR,
} ffx_spring_kind;

typedef struct ffx_spring {
    uint32_t a, b;
    ffx_spring_kind kind;
    float rest_length;
    float scale; /* The spring's stiffness divided by stretch_stiffness or shear_stiffness. */
} ffx_spring;

/* FFX_GROUP springs. A lane without a spring is slack and has no stiffness. */
typedef struct ffx_spring_batch {
    float rest_length[FFX_GROUP], stiffness[FFX_GROUP], damping[FFX_GROUP]; /* m, N/m, N s/m */
    /* XPBD's warm start: the length that each spring predicted for the end of the last substep. */
    float warm_start[FFX_GROUP];
} ffx_spring_batch;

/* FFX_GROUP clusters of four vertices, none of which is in two. Batch k of the bundle holds the
 * springs between the two vertices ffx_bundle_ends[k] of each. */
typedef struct ffx_spring_bundle {
    uint32_t offsets[4][FFX_GROUP]; /* Of the packed vertices, in floats. */
    uint32_t first_batch, batch_count;
} ffx_spring_bundle;

/* Batches 0 and 1 share no vertex, so the processor can overlap them. So do 2 and 3, and 4 and 5.
 */
static const uint8_t ffx_bundle_ends[FFX_BUNDLE_BATCHES][2] = {{0, 1}, {2, 3}, {1, 2},
                                                               {3, 0}, {0, 2}, {1, 3}};

typedef struct ffx_springs {
    ffx_spring *list; /* In the order in which they were found, which a checkpoint keeps. */
    size_t count;
    ffx_diagonal *diagonals; /* Per triangle of a general mesh. */
    ffx_sort ends;           /* At each vertex: 2 s for end a of spring s, and 2 s + 1 for end b. */
    uint32_t *slot;          /* Of each spring: FFX_GROUP times its batch, plus its lane. */

    size_t grid_columns, blocks_per_row; /* Of a grid; 0 for a general mesh. */
    uint32_t *vertex_at; /* Per packed vertex: its vertex, or the vertex count for padding. */
    size_t block_count;

    ffx_spring_batch *batches; /* In solving order. */
    float *shortening; /* Per slot of a general mesh: what wrinkles take off the rest length. */
    uint32_t *a, *b;   /* Per batch of a grid: the offset of its ends' first x, in floats. */
    ffx_spring_bundle *bundles; /* Of a general mesh. */
    size_t bundle_count;
    uint32_t *bundle_at; /* Per batch that begins a bundle, and for the end of the last. */
    ffx_range tiles[FFX_MAX_SPRING_TILES];        /* Of batches. */
    size_t phase_start[FFX_MAX_SPRING_TILES + 1]; /* Into tiles. */
    size_t tile_count, phase_count;

    float *scratch; /* Two floats a vertex, while tuning. */
} ffx_springs;

/* The vertex at the other end from entry `end` of ffx_springs.ends. */
static inline uint32_t ffx_spring_far_end(const ffx_springs *springs, uint32_t end)
{
    return end % 2 ? springs->list[end / 2].a : springs->list[end / 2].b;
}

static inline size_t ffx_spring_slot_count(const ffx_springs *springs)
{
    return springs->tiles[springs->tile_count - 1].end * FFX_GROUP;
}

static inline size_t ffx_interleaved_index(const ffx_springs *springs, size_t row, size_t column)
{
    return (row * springs->blocks_per_row + column % springs->blocks_per_row) * FFX_GROUP +
           column / springs->blocks_per_row;
}

/* The number of tiles: 1, or a multiple of 4, so that two threads share each of two phases
 * evenly. */
static inline size_t ffx_spring_tiles_for(size_t vertex_count)
{
    const size_t fours = (vertex_count / FFX_TILE_VERTICES + 2) / 4;
    return fours == 0 ? 1 : min_z(4 * fours, FFX_MAX_SPRING_TILES);
}

/* Finds the springs and puts them into solving order. */
ffx_status ffx_springs_build(ffx_context *context, ffx_springs *springs, const ffx_mesh *mesh,
                             const ffx_cloth_topology *topology);

/* Find the solving order, for a grid and for a general mesh. Each fills the fields of `springs`
 * from `slot` on, except `batches` and `scratch`. */
ffx_status ffx_springs_order_grid(ffx_context *context, ffx_springs *springs, const ffx_mesh *mesh);
ffx_status ffx_springs_order_mesh(ffx_context *context, ffx_springs *springs, size_t vertex_count);

/* Sets stiffness and damping, softened if need be for substeps of `wanted` seconds (or 0), and
 * returns the longest substep in which the config's method is stable. */
double ffx_springs_tune(ffx_springs *springs, const ffx_cloth_config *config, const float *mass,
                        size_t vertex_count, double wanted);

void ffx_springs_free(ffx_springs *springs);

/* Where the warm start of spring `s` of the list is kept. */
static inline float *ffx_spring_warm_start(const ffx_springs *springs, size_t s)
{
    const uint32_t slot = springs->slot[s];
    return &springs->batches[slot / FFX_GROUP].warm_start[slot % FFX_GROUP];
}

typedef enum ffx_sweep_kind {
    FFX_SWEEP_XPBD,
    FFX_SWEEP_FORCES,
    FFX_SWEEP_LIMIT, /* The strain limit. */
} ffx_sweep_kind;

/* What a sweep needs of the springs, the packed vertices and the substep. */
typedef struct ffx_spring_sweep {
    const ffx_springs *springs;
    const float *position, *old_velocity;
    float *velocity;
    float length; /* Of the substep, in seconds. */
    float limit;  /* The greatest strain, or 0 for none. */
    float warm_start_scale;
    ffx_limit_share limit_share;
    bool interleaved;
} ffx_spring_sweep;

/* Solves a tile's batches in order. An XPBD or forces sweep returns the greatest strain beyond
 * the limit with which one of these springs that can move began the substep, or 0. */
FFX_DECLARE_SIMD_FUNCTION(float, ffx_cloth_sweep,
                          (const ffx_spring_sweep *sweep, ffx_range batches, ffx_sweep_kind kind));

#endif
