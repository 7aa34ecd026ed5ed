/* The springs of a cloth, coloured twice so that both forces and projections can be written
 * straight to the vertices: the springs of a group share no vertex, and so can fill a vector; the
 * tiles of a phase share none, and so can go to different threads. */
#ifndef FFX_CLOTH_SPRINGS_H
#define FFX_CLOTH_SPRINGS_H

#include "core/dispatch.h"

#include "cloth/topology.h"

enum {
    FFX_MAX_SPRING_TILES = 64,
    /* Each tile pads its groups with a spare vertex of its own, a cache line from the next. */
    FFX_SPARE_STRIDE = 4,
    FFX_SPARE_VERTICES = FFX_SPARE_STRIDE * (FFX_MAX_SPRING_TILES + 1),
};

typedef enum ffx_spring_kind {
    FFX_SPRING_STRUCTURAL,
    FFX_SPRING_SHEAR,
    FFX_SPRING_BEND,
} ffx_spring_kind;

typedef struct ffx_spring {
    uint32_t a, b;
    ffx_spring_kind kind;
    float rest_length;
    float share; /* Its stiffness over the fabric's stiffness of that kind. */
} ffx_spring;

/* Springs that lie close together. Those before `bend` are subject to the strain limit. All three
 * are multiples of FFX_GROUP. */
typedef struct ffx_spring_tile {
    size_t begin, bend, end;
} ffx_spring_tile;

typedef struct ffx_springs {
    ffx_spring *list; /* In the order in which they were found. */
    size_t count;
    ffx_sort ends;  /* At each vertex: 2 s for end a of spring s, and 2 s + 1 for end b. */
    uint32_t *slot; /* Where each is in the arrays below. */

    /* In solving order. Padding joins a spare vertex to itself and has no stiffness. */
    uint32_t *a, *b;
    float *rest_length, *stiffness, *damping; /* m, N/m, N s/m */
    ffx_spring_tile tiles[FFX_MAX_SPRING_TILES];
    size_t phase_start[FFX_MAX_SPRING_TILES + 1]; /* Into tiles. */
    size_t tile_count, phase_count;

    float *scratch; /* Two floats a vertex, while tuning. */
} ffx_springs;

/* The vertex at the other end from entry `end` of ffx_springs.ends. */
static inline uint32_t ffx_spring_far_end(const ffx_springs *springs, uint32_t end)
{
    return end % 2 ? springs->list[end / 2].a : springs->list[end / 2].b;
}

/* More would have no tile in most phases. */
static inline size_t ffx_springs_most_threads(const ffx_springs *springs)
{
    return springs->tile_count / springs->phase_count;
}

/* Fills list, count and ends. */
ffx_status ffx_springs_find(ffx_context *context, ffx_springs *springs, const ffx_mesh *mesh,
                            const ffx_cloth_topology *topology);

/* Puts them into solving order. */
ffx_status ffx_springs_colour(ffx_context *context, ffx_springs *springs, const ffx_mesh *mesh);

/* Sets stiffness and damping, and returns the longest substep in which forces are stable. */
double ffx_springs_tune(ffx_springs *springs, const ffx_cloth_config *config, const float *mass,
                        size_t vertex_count);

void ffx_springs_free(ffx_springs *springs);

#endif
