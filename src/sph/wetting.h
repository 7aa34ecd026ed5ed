/* What a movable boundary means to SPH, besides the contacts of contact/penalty.h: its samples add
 * to the density and return the pressure (Akinci et al. 2012, "Versatile Rigid-Fluid Coupling for
 * Incompressible SPH"), and it hides the liquid behind it. */
#ifndef FFX_SPH_WETTING_H
#define FFX_SPH_WETTING_H

#include "contact/penalty.h"
#include "sph/liquid.h"

/* Zeroed, it is ready for use. */
typedef struct ffx_wetting {
    ffx_penalty penalty;
    ffx_cells cells; /* Of the samples; the next two are in their order. */
    float *position[3];
    float *records;      /* Of 4: the position and the area. */
    ffx_neighbours near; /* The samples near each contact's particle. */
    float *cover;        /* Per contact: the density that they add, */
    float *slope;        /* and its fall per metre along the normal. */
} ffx_wetting;

/* Finds the contacts, and adds the samples' density to solid_cover. */
ffx_status ffx_wetting_find(ffx_context *context, const ffx_sph_model *model, ffx_wetting *wetting,
                            ffx_boundary *boundary, ffx_sph_liquid *liquid);

/* Strikes from the neighbour lists the pairs that the boundary separates. It overwrites `motions`
 * and next_position. */
void ffx_wetting_screen(const ffx_context *context, const ffx_wetting *wetting,
                        const ffx_boundary *boundary, ffx_sph_liquid *liquid);

/* Adds the contacts' present force to next_velocity. The pressure is the scalar of `records`. */
void ffx_wetting_preload(const ffx_sph_model *model, ffx_wetting *wetting, ffx_sph_liquid *liquid,
                         const float *records, float dt);

/* The share of its slip that a particle on the boundary loses in a second. */
float ffx_wetting_grip(const ffx_sph_model *model, const ffx_boundary *boundary);

/* Advances the boundary by `dt`, and corrects next_velocity. */
ffx_status ffx_wetting_exchange(ffx_context *context, const ffx_sph_model *model,
                                ffx_wetting *wetting, ffx_boundary *boundary,
                                ffx_sph_liquid *liquid, double dt);

void ffx_wetting_free(ffx_wetting *wetting);

/* Sets `cover` and `slope`. */
FFX_DECLARE_KERNEL(void, ffx_wetting_cover,
                   (const ffx_context *context, const ffx_sph_model *model, ffx_wetting *wetting));

#endif
