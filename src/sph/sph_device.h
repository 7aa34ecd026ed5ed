/* What SPH keeps on a device during a step. */
#ifndef FFX_SPH_SPH_DEVICE_H
#define FFX_SPH_SPH_DEVICE_H

#include "particles/particles_device.h"
#include "spatial/cells_device.h"
#include "sph/pressure/dfsph_device.h"
#include "sph/solids/solids_device.h"
#include "sph/sph_kernels.h"
#include "sph/step.h"
#include "sph/tension/tension_device.h"
#include "sph/viscosity/viscosity_device.h"

/* Scratch for one step. Buffers are per particle, in the order of the last search. */
typedef struct ffx_gpu_sph {
    ffx_gpu *gpu;
    ffx_sph_columns liquid;
    ffx_gpu_grid grid; /* Its `order` gives each particle's index before the sort. */
    ffx_buffer lists, neighbour_counts, longest_list; /* Of uint32_t; see FOR_NEIGHBOURS. */

    /* The next five buffers hold an ffx_vec4 per particle. */
    ffx_buffer positions;       /* w is previous_pressure, or in DFSPH's solves the impulse. */
    ffx_buffer velocities;      /* w is the acting pressure. DFSPH leaves its shifts in xyz. */
    ffx_buffer solid_densities; /* xyz is ffx_sph_liquid's solid_slope, and w its solid_density. */
    ffx_buffer next_position, next_velocity; /* Between substeps next_position is the position. */

    ffx_buffer interior, rise_to_solids; /* Of floats; see wide_gradient. */
    ffx_buffer unpaired;                 /* The exact sums of an ffx_uncancelled. */
    ffx_buffer contacts, contact_counts; /* Of ffx_sph_contact, and of uint32_t. */
    /* Borrowed from the boundary's passes. Its first uint32_t counts this substep's CCD
     * corrections. */
    ffx_buffer ccd_corrections;
    ffx_gpu_sph_solids solids;
    ffx_gpu_wetted wetted;
    ffx_gpu_dfsph dfsph;
    ffx_gpu_tension tension;
    ffx_gpu_viscosity viscosity;

    ffx_buffer report; /* An ffx_sph_report. `bounds` and `means` are from its last read. */
    ffx_box bounds;
    ffx_sph_means means;
} ffx_gpu_sph;

/* Charges what is launched from now on to one of SPH's stages. */
static inline void ffx_gpu_sph_stage(const ffx_sph_job *job, int stage)
{
    ffx_gpu_set_timer(job->context->gpu, &job->sph->stages.seconds[stage]);
}

/* After the prediction: the buffer whose scalar is the pressure that acts on each particle. */
static inline const ffx_buffer *ffx_gpu_sph_pressures(const ffx_sph_job *job)
{
    const ffx_gpu_sph *solver = job->sph->on_device;
    return ffx_sph_is_incompressible(job->model) ? &solver->positions : &solver->velocities;
}

/* The groups of kernel arguments in sph/sph_kernels.h. */

static inline ffx_sph_particles_args ffx_gpu_sph_particles(const ffx_sph_job *job)
{
    return (ffx_sph_particles_args){*job->model, job->sph->on_device->liquid,
                                    &job->set->mirror->state};
}

static inline ffx_neighbour_lists_args ffx_gpu_sph_neighbours(const ffx_gpu_sph *solver)
{
    return (ffx_neighbour_lists_args){&solver->lists, &solver->neighbour_counts};
}

static inline ffx_contact_lists_args ffx_gpu_sph_contacts(const ffx_gpu_sph *solver)
{
    return (ffx_contact_lists_args){&solver->contacts, &solver->contact_counts};
}

#endif
