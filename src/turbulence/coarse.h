/* The coarse particles, which are a sorted copy of the liquid's, and the two things that the
 * surface points read from them: their motion, and the band around them. Searches start from the
 * points, so particles deep in the liquid cost only their sorting and matching. */
#ifndef FFX_TURBULENCE_COARSE_H
#define FFX_TURBULENCE_COARSE_H

#include "exec/dispatch.h"
#include "math/hash_table.h"
#include "particles/view.h"
#include "spatial/cells.h"
#include "turbulence/point.h"
#include "turbulence/walls.h"

/* Zeroed, it is empty. */
typedef struct ffx_coarse {
    ffx_cells cells; /* Each cell is one coarse scale wide. */
    size_t count;
    float *position[3]; /* In cell order. */
    uint64_t *ids;      /* In cell order. */

    /* Scratch. */
    uint32_t *successors;
    ffx_hash_table id_table;
    float *spare;
} ffx_coarse;

#define FFX_PARTICLE_GONE FFX_HASH_EMPTY

/* How the liquid has moved over a step. */
typedef struct ffx_coarse_motion {
    const ffx_coarse *before;
    const ffx_particle_view *after;
    const uint32_t
        *successors; /* Per particle of `before`: its index in `after`, or FFX_PARTICLE_GONE. */
} ffx_coarse_motion;

/* The coarse scale in metres: the width of a cell that holds eight particles. */
static inline float ffx_coarse_scale(const ffx_particles_config *liquid)
{
    return 2 * liquid->spacing;
}

/* Converts a coordinate from metres to coarse scales. Distant particles are clamped to just beyond
 * the reach of any point. */
static inline float ffx_in_coarse_units(float metres, float inverse_unit)
{
    return clamp_f(metres * inverse_unit, -FFX_TURBULENCE_RANGE - 8, FFX_TURBULENCE_RANGE + 8);
}

/* Copies and sorts the set's particles. */
ffx_status ffx_coarse_load(ffx_context *context, ffx_coarse *coarse, const ffx_particle_view *set);
/* Restores the particles from a checkpoint, with their cells' origin. `positions` is three columns.
 */
ffx_status ffx_coarse_restore(ffx_context *context, ffx_coarse *coarse, size_t count,
                              ffx_vec3 origin, const uint8_t *ids, const uint8_t *positions);
/* Gives the motion that takes each particle to the one with its id in `set`. */
ffx_status ffx_coarse_match_ids(ffx_context *context, ffx_coarse *coarse,
                                const ffx_particle_view *set, ffx_coarse_motion *motion);
/* Copies the set as its velocities say it was `dt` ago, and gives the motion since. */
ffx_status ffx_coarse_rewind(ffx_context *context, ffx_coarse *coarse, const ffx_particle_view *set,
                             double dt, ffx_coarse_motion *motion);
void ffx_coarse_free(ffx_coarse *coarse);

/* Moves each point by the weighted mean displacement of the particles around it. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_coarse_advect,
                          (const ffx_context *context, const ffx_coarse_motion *motion,
                           ffx_surface_point *points, size_t count, double dt));

/* What defines the band in which the points must stay. */
typedef struct ffx_band {
    const ffx_coarse *coarse;
    const ffx_walls *walls;
    /* The surface's `radius`. A point that is nearer to a wall needs ghosts. */
    float kernel_radius;
} ffx_band;

typedef struct ffx_band_constraint {
    float min_level, max_level; /* Points are moved to within these levels. */
    /* Points that start further than this outside that range of levels are deleted. */
    float tolerance;
    bool skip_known; /* Points with `level_known` are neither measured nor moved. */
} ffx_band_constraint;

/* Projects the live points into the band, and sets their normals and walls. Points that have
 * crossed a wall are deleted. It is fastest if consecutive points are close. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_band_project,
                          (const ffx_context *context, const ffx_band *band,
                           ffx_band_constraint constraint, ffx_surface_point *points,
                           size_t count));

#endif
