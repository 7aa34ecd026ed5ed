/* Our own copy of the liquid's particles, and what the fine points read from it: how it moves, and
 * the band round it in which they may lie. Searches start from the points, so particles deep in
 * the liquid cost only their sorting and matching. */
#ifndef FFX_TURBULENCE_COARSE_H
#define FFX_TURBULENCE_COARSE_H

#include "exec/dispatch.h"
#include "particles/particles.h"
#include "spatial/cells.h"
#include "turbulence/point.h"
#include "turbulence/walls.h"

/* Zeroed, it is empty. */
typedef struct ffx_coarse {
    ffx_cells cells; /* One coarse scale wide. */
    size_t count;
    float *position[3]; /* In the cells' order, as are the rest. */
    uint64_t *ids;
    uint32_t *successors, *id_table; /* Scratch, as is the rest. */
    float *spare;
} ffx_coarse;

#define FFX_GONE UINT32_MAX

/* How the liquid has moved over a step. */
typedef struct ffx_motion {
    const ffx_coarse *before;
    const ffx_particles *after;
    const uint32_t *successors; /* Each earlier particle's index afterwards, or FFX_GONE. */
} ffx_motion;

/* The coarse scale in metres: the width of a cell that holds eight particles. */
static inline float ffx_coarse_scale(const ffx_particles_config *liquid)
{
    return 2 * liquid->spacing;
}

/* Strays are held just out of reach of any point. */
static inline float ffx_in_coarse_units(float metres, float inverse_unit)
{
    return clamp_f(metres * inverse_unit, -FFX_FINE_RANGE - 8, FFX_FINE_RANGE + 8);
}

/* Copies the set as it is. */
ffx_status ffx_coarse_load(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set);
/* Takes a copy back from a checkpoint, with its cells' origin. `positions` is three columns. */
ffx_status ffx_coarse_restore(ffx_context *context, ffx_coarse *coarse, size_t count,
                              ffx_vec3 origin, const uint8_t *ids, const uint8_t *positions);
/* Gives the motion that takes each particle to the one with its id in `set`. */
ffx_status ffx_coarse_match_ids(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set,
                                ffx_motion *motion);
/* Copies the set as its velocities say it was `dt` ago, and gives the motion since. */
ffx_status ffx_coarse_rewind(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set,
                             double dt, ffx_motion *motion);
void ffx_coarse_free(ffx_coarse *coarse);

/* Moves the points with the particles round them. */
FFX_DECLARE_KERNEL(void, ffx_coarse_advect,
                   (const ffx_context *context, const ffx_motion *motion, ffx_fine_point *points,
                    size_t count, double dt));

typedef struct ffx_band {
    const ffx_coarse *coarse;
    const ffx_walls *walls;
    float ghost_reach; /* Points nearer to a wall than this need ghosts in it. */
} ffx_band;

typedef struct ffx_band_rule {
    float least, most; /* Points are moved to within these levels. */
    float tolerance;   /* Those that start further than this from there die. */
    bool skip_known;   /* Do not measure a level that is known. */
} ffx_band_rule;

/* Applies `rule` to the live points and sets their normals and walls. Points that cross a wall die.
 * It is fastest if points that follow each other are close. */
FFX_DECLARE_KERNEL(void, ffx_band_project,
                   (const ffx_context *context, const ffx_band *band, ffx_band_rule rule,
                    ffx_fine_point *points, size_t count));

#endif
