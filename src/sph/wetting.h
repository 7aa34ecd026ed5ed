/* Forces between the liquid and a movable boundary's samples (Akinci et al. 2012, "Versatile
 * Rigid-Fluid Coupling for Incompressible SPH").
 *
 * Fabric is about a hundred times lighter than the layer of particles on it, so the contact rings
 * far faster than the liquid. The boundary, and the particles that wet it, therefore take several
 * contact substeps within each of the liquid's, with the pressure found anew in each. */
#ifndef FFX_SPH_WETTING_H
#define FFX_SPH_WETTING_H

#include "particles/boundary.h"
#include "sph/liquid.h"

/* The particles that are near a sample, or all the samples; either in the order of their cells. */
typedef struct ffx_wet_side {
    size_t count;
    uint32_t *index;     /* In the whole set, or among all samples. */
    float *position[3];  /* Samples at the last search; particles at the start of the substep. */
    float *records;      /* Of 8: position, pressure or volume, velocity, 0. */
    ffx_neighbours near; /* The records of the other side. */
} ffx_wet_side;

/* Zeroed, it is ready for use. */
typedef struct ffx_wetting {
    ffx_wet_side particles, samples;
    uint32_t *rank;   /* Of each particle among the wet ones. */
    float mass_ratio; /* The most liquid that a vertex stands in for, per unit of its own mass. */

    /* Only the groups of samples that have particles near them are worked on. */
    uint32_t *wet_groups; /* The first sample of each. */
    size_t wet_group_count;
    float *wet_position[3]; /* Of their samples, side by side. */
    ffx_cells sample_cells;
    ffx_neighbours sample_neighbours;
    float *volume; /* Per sample, as the density that it adds at its own place. */
    float *force[3];

    /* Per wet particle, within a substep. */
    float *velocity[3];
    float *acceleration[3]; /* From everything but the boundary. */
    float *other_excess;    /* Density beyond the unloaded one, without the boundary's part. */
} ffx_wetting;

/* Resamples the boundary, and pairs its samples with particles that were just sorted by `cells`. */
ffx_status ffx_wetting_find(ffx_context *context, const ffx_sph_model *model, ffx_wetting *wetting,
                            ffx_boundary *boundary, ffx_sph_liquid *liquid, const ffx_cells *cells);

/* Sets boundary_cover. */
void ffx_wetting_measure(const ffx_context *context, const ffx_sph_model *model,
                         ffx_wetting *wetting, const ffx_boundary *boundary,
                         ffx_sph_liquid *liquid);

/* Advances the boundary by `dt`, and adds what it does to the liquid to next_velocity. */
ffx_status ffx_wetting_advance(const ffx_context *context, const ffx_sph_model *model,
                               ffx_wetting *wetting, ffx_boundary *boundary, ffx_sph_liquid *liquid,
                               double dt);

void ffx_wetting_free(ffx_wetting *wetting);

/* One contact substep. */
typedef struct ffx_contact_substep {
    float elapsed, length; /* Seconds: of the liquid's substep so far, and of this one. */
    float friction;        /* m^2/s. */
} ffx_contact_substep;

/* Brings the wet samples' records up to date with the vertices. */
FFX_DECLARE_KERNEL(void, ffx_wetting_place_samples,
                   (const ffx_context *context, ffx_wetting *wetting,
                    const ffx_boundary *boundary));

/* Sets the wet samples' volumes, and fills the records of the others for good. */
FFX_DECLARE_KERNEL(void, ffx_wetting_weigh_samples,
                   (const ffx_context *context, const ffx_sph_model *model, ffx_wetting *wetting));

/* Sets boundary_cover from the samples' records. */
FFX_DECLARE_KERNEL(void, ffx_wetting_cover,
                   (const ffx_context *context, const ffx_sph_model *model,
                    const ffx_wetting *wetting, ffx_sph_liquid *liquid));

/* Changes the wet particles' velocities, and sets the opposite forces on the samples. */
FFX_DECLARE_KERNEL(void, ffx_wetting_exchange,
                   (const ffx_context *context, const ffx_sph_model *model, ffx_wetting *wetting,
                    ffx_contact_substep substep));

#endif
