/* What a movable boundary, such as cloth, means to SPH. Besides the penalty contacts of
 * contact/penalty.h, its samples add to the density and return the pressure (Akinci et al. 2012,
 * "Versatile Rigid-Fluid Coupling for Incompressible SPH"), and it occludes the liquid behind it.
 */
#ifndef FFX_SPH_BOUNDARY_BOUNDARY_H
#define FFX_SPH_BOUNDARY_BOUNDARY_H

#include "contact/particle_ccd.h"
#include "contact/penalty.h"
#include "sph/liquid.h"

/* The passes of a substep with a boundary. The CPU's are below. A device's come from the owner of
 * the boundary, whose buffers they read. */
typedef struct ffx_sph_boundary_passes {
    /* Comes first in a step, before the particles are sent to a device. */
    ffx_status (*prepare)(ffx_sph_job *job);
    /* The speed of the fastest vertex that could reach the liquid. */
    float (*speed)(const ffx_sph_job *job);
    /* Finds the penalty contacts, and adds the samples' density to the solids'. After a search it
     * drops the pairs that the boundary separates. */
    ffx_status (*find_contacts)(ffx_sph_job *job);
    /* Adds the contacts' present force to next_velocity. */
    void (*preload)(ffx_sph_job *job);
    /* Remember the boundary's state, and return to it. */
    void (*mark)(ffx_sph_job *job);
    void (*rewind)(ffx_sph_job *job);
    /* Advances the boundary by the substep with ffx_exchange_run, and corrects next_velocity. */
    ffx_status (*exchange)(ffx_sph_job *job);
    /* Corrects next_position and next_velocity of particles that crossed the boundary. `moved` is
     * false if it is known that none did. */
    ffx_status (*enforce_ccd)(ffx_sph_job *job, bool *moved);
    /* Waits for a device, and reads the speed and the corrections. It comes before the first
     * substep and after each. NULL on the CPU. */
    ffx_status (*fetch_results)(ffx_sph_job *job);
} ffx_sph_boundary_passes;

/* The share of its slip that a particle on the boundary loses in a second. */
float ffx_sph_boundary_friction_rate(const ffx_sph_job *job);

extern const ffx_sph_boundary_passes ffx_sph_boundary_cpu_passes;

/* The scratch of the CPU's passes. Zeroed, it is ready for use. */
typedef struct ffx_sph_boundary {
    ffx_penalty penalty;
    ffx_particle_ccd ccd;
    ffx_cells cells; /* The samples' grid. `position` and `records` are in its order. */
    float *position[3];
    float *records;         /* 4 floats per sample: its position and area. */
    ffx_neighbours samples; /* Per contact: the samples near its particle. */
    float *density;         /* Per contact: the density that those samples add. */
    float *slope;           /* Per contact: that density's fall per metre along the normal. */
} ffx_sph_boundary;

void ffx_sph_boundary_free(ffx_sph_boundary *scratch);

/* Sets `density` and `slope`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_sph_sample_density, (const ffx_sph_job *job));

#endif
