/* The load of the prediction's pressure on colliders.
 *
 * In the interior the pressure does not act in pairs (see sph/pressure/gradient_math.h), so a
 * collider's load is not the reaction to its contacts. It is the pressure summed over the wetted
 * area. docs/methods/sph-boundaries.md has the method. */
#ifndef FFX_SPH_SOLIDS_WETTED_H
#define FFX_SPH_SOLIDS_WETTED_H

#include "sph/liquid.h"
#include "sph/solids/wetted_load_math.h"

/* The CPU's sums. Zeroed, it is ready for use. */
typedef struct ffx_sph_wetted {
    ffx_wetted_surface *surfaces; /* Per collider. */
    ffx_precise walls;            /* See find_wetted_loads. */
    ffx_uncancelled unpaired;     /* The particles' acceleration that is not in pairs. */
    uint32_t *list_of;       /* Per particle: 1 more than the index of its contact list, or 0. */
    ffx_contact_load *loads; /* Per place in the contact lists. */
} ffx_sph_wetted;

void ffx_sph_wetted_free(ffx_sph_wetted *wetted);

/* The CPU's passes; see ffx_sph_passes and ffx_dfsph_passes. */
ffx_status ffx_sph_load_wetted_areas(ffx_sph_job *job);
void ffx_sph_cancel_unfelt(const ffx_sph_job *job);

#endif
