/* The load of the prediction's pressure on colliders, on either processor.
 *
 * In the interior the pressure does not act in pairs (see sph/pressure/gradient_math.h), so a
 * collider's load is not the reaction to its contacts. It is the pressure summed over the wetted
 * area. docs/methods/sph-boundaries.md has the method. */
#ifndef FFX_SPH_SOLIDS_WETTED_H
#define FFX_SPH_SOLIDS_WETTED_H

#include "sph/liquid.h"
#include "sph/solids/wetted_math.h"

/* Sums over the contacts with one collider. Areas are over a particle's volume, in 1/m. Spatial
 * vectors are about the collider's position. */
typedef struct ffx_wetted_surface {
    ffx_spatial added;       /* Of ffx_contact_load.added, along the normal. */
    ffx_spatial vector_area; /* Of the area, along the normal. */
    ffx_precise moment;      /* Of the area times the particle's position. */
    double area, pressure;   /* The second is the sum of the area times the pressure. */
    float least;             /* The lowest pressure. */
} ffx_wetted_surface;

/* Zeroed, it is ready for use. */
typedef struct ffx_sph_wetted {
    ffx_wetted_surface *surfaces; /* Per collider. */
    ffx_precise walls;            /* The wetted area of the domain's walls across each axis. */
    /* The sum over the particles of the acceleration that is not in pairs, in m/s^2, and of its
     * moment about the origin. */
    ffx_precise unpaired, unpaired_moment;

    /* The remaining fields are for the CPU. */
    uint32_t *list_of;       /* Per particle: 1 more than the index of its contact list, or 0. */
    ffx_contact_load *loads; /* Per place in the contact lists. */
} ffx_sph_wetted;

/* Reserves and zeroes `surfaces` and `walls`. */
ffx_status ffx_sph_wetted_clear(const ffx_sph_job *job);
/* Gives the colliders their impulses, from the sums. */
void ffx_sph_wetted_apply(const ffx_sph_job *job);
void ffx_sph_wetted_free(ffx_sph_wetted *wetted);

/* The CPU's pass; see ffx_sph_passes. */
ffx_status ffx_sph_load_wetted_areas(ffx_sph_job *job);

#endif
