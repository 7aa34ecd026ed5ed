/* Wave turbulence, after Mercier et al. 2015, "Surface turbulence for particle-based liquid
 * simulations". step.c has the algorithm, and docs/methods/turbulence.md lists where we depart from
 * the paper. */
#ifndef FFX_TURBULENCE_TURBULENCE_H
#define FFX_TURBULENCE_TURBULENCE_H

#include "core/stages.h"
#include "turbulence/waves.h"

enum {
    FFX_TURBULENCE_PARTICLES,
    FFX_TURBULENCE_ADVECT,
    FFX_TURBULENCE_BAND,
    FFX_TURBULENCE_NEIGHBOURS,
    FFX_TURBULENCE_NORMALS,
    FFX_TURBULENCE_REGULARISE,
    FFX_TURBULENCE_COVER,
    FFX_TURBULENCE_WAVES,
    FFX_TURBULENCE_OUTPUT,
};

struct ffx_turbulence {
    ffx_handle handle;
    ffx_turbulence_config config;
    ffx_colliders colliders;
    ffx_turbulence_stats stats;
    ffx_stages stages;

    /* The state, which a step replaces only once nothing can fail any more. */
    ffx_particles_config liquid; /* The settings of the particle set of the last step. */
    ffx_coarse coarse;           /* The particles of the last step. */
    ffx_surface_point *points;   /* All are live. */
    ffx_vec3 *shading_normals;   /* Of the displaced surface. */
    size_t count;
    float point_spacing; /* Metres. */
    uint64_t next_id;
    double phase; /* Of the wave sources' shortest octave, in radians. */

    /* Scratch. */
    ffx_coarse next_coarse;
    ffx_surface surface;
    ffx_waves waves;
};

static inline bool ffx_turbulence_has_domain(const ffx_turbulence_config *config)
{
    return v3_length(config->domain.lower) != 0 || v3_length(config->domain.upper) != 0;
}

ffx_status ffx_turbulence_read_config(ffx_turbulence_config *ours,
                                      const ffx_turbulence_config *theirs);

#endif
