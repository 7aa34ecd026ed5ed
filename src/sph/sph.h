/* The SPH solver as the rest of the library sees it. */
#ifndef FFX_SPH_SPH_H
#define FFX_SPH_SPH_H

#include "core/stages.h"
#include "particles/emission_queue.h"
#include "sph/boundary/boundary.h"
#include "sph/packing/packing.h"
#include "sph/pressure/dfsph.h"
#include "sph/solids/seepage.h"
#include "sph/solids/solids.h"
#include "sph/solids/wetted.h"
#include "sph/tension/tension.h"
#include "sph/viscosity/viscosity.h"

enum {
    FFX_SPH_STAGE_SORT,
    FFX_SPH_STAGE_NEIGHBOURS,
    FFX_SPH_STAGE_SOLIDS,
    FFX_SPH_STAGE_FORCES,
    FFX_SPH_STAGE_TENSION,
    FFX_SPH_STAGE_VISCOSITY,
    FFX_SPH_STAGE_PRESSURE,
    FFX_SPH_STAGE_MOVE,
    /* The last three stages occur only in a step with cloth. */
    FFX_SPH_STAGE_SAMPLES,
    FFX_SPH_STAGE_CONTACT,
    FFX_SPH_STAGE_CROSSING,
    FFX_SPH_STAGE_COUNT
};

#define FFX_SPH_LIQUID_STAGE_NAMES                                                                 \
    "sort", "neighbours", "solids", "forces", "tension", "viscosity", "pressure", "move"
#define FFX_SPH_BOUNDARY_STAGE_NAMES "samples", "contact", "crossing"

/* Apart from the settings, the colliders and the stats, all of this is scratch for one step. */
struct ffx_sph {
    ffx_handle handle;
    ffx_sph_config config;
    ffx_sph_stats stats;
    ffx_stages stages;

    ffx_sph_model model;
    ffx_emission_queue emission;
    ffx_cells cells;
    ffx_sph_liquid liquid;
    ffx_sph_solids solids;
    ffx_sph_packing packing;
    ffx_sph_seepage seepage;
    ffx_dfsph dfsph;
    ffx_sph_wetted wetted;
    ffx_sph_tension tension;
    ffx_sph_viscosity viscosity;
    ffx_sph_boundary boundary;
    struct ffx_gpu_sph *on_device; /* NULL until a device steps it. */
};

ffx_status ffx_sph_read_config(ffx_sph_config *ours, const ffx_sph_config *theirs);

/* Checks the arguments of a step, which must come before ffx_sph_advance. It changes nothing. */
ffx_status ffx_sph_check_step(const ffx_sph *sph, const ffx_particles *particles, double dt);

/* Advances the liquid and, unless it is NULL, the boundary. `boundary_passes` must be for the
 * processor of the solver's context. */
ffx_status ffx_sph_advance(ffx_sph *sph, ffx_particles *set, ffx_boundary *boundary,
                           const ffx_sph_boundary_passes *boundary_passes, double dt);

void ffx_sph_free_scratch(ffx_sph *sph);

#endif
