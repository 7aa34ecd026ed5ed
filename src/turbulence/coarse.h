/* Our own copy of the liquid's particles, and what the fine points read from it: how it moves, and
 * the band round it in which they may lie. Searches start from the points, so particles deep in
 * the liquid cost only their sorting and matching. */
#ifndef FFX_TURBULENCE_COARSE_H
#define FFX_TURBULENCE_COARSE_H

#include "core/dispatch.h"
#include "particles/cells.h"
#include "particles/particles.h"
#include "turbulence/point.h"
#include "turbulence/walls.h"

/* Zeroed, it is empty. */
typedef struct ffx_coarse {
    ffx_cells cells; /* One coarse scale wide. */
    size_t count;
    float *position[3]; /* In the cells' order, as are the rest. */
    uint64_t *ids;
    float *motion; /* Four floats each: the displacement over the step and 1, or 0s if unknown. */
    uint32_t *id_table;
} ffx_coarse;

/* Copies the set as it is. */
ffx_status ffx_coarse_load(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set);
/* Sets the motion that takes each particle to the one with its id in `set`. */
ffx_status ffx_coarse_match_ids(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set);
/* Copies the set as its velocities say it was `dt` ago, with the motion since. */
ffx_status ffx_coarse_rewind(ffx_context *context, ffx_coarse *coarse, const ffx_particles *set,
                             double dt);
void ffx_coarse_free(ffx_coarse *coarse);

/* Moves the points with the particles round them. */
FFX_DECLARE_KERNEL(void, ffx_coarse_advect,
                   (const ffx_context *context, const ffx_coarse *coarse, ffx_fine_point *points,
                    size_t count, double dt));

typedef struct ffx_band {
    const ffx_coarse *coarse;
    const ffx_walls *walls;
    float ghost_reach; /* Points nearer to a wall than this need ghosts in it. */
} ffx_band;

typedef struct ffx_band_rule {
    float least, most; /* Points are moved to within these levels. */
    float tolerance;   /* Those that start further than this from there die. */
    bool skip_known;   /* Leave the points whose level is known. */
} ffx_band_rule;

/* Applies `rule` to the live points and sets their normals and walls. Points that cross a wall die.
 * It is fastest if points that follow each other are close. */
FFX_DECLARE_KERNEL(void, ffx_band_project,
                   (const ffx_context *context, const ffx_band *band, ffx_band_rule rule,
                    ffx_fine_point *points, size_t count));

#endif
