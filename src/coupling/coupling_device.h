/* SPH with cloth on a device. In each substep the host reads the report three times: to size the
 * contacts' buffers, to count the contact substeps, and at the end. */
#ifndef FFX_COUPLING_COUPLING_DEVICE_H
#define FFX_COUPLING_COUPLING_DEVICE_H

#include "cloth/group_device.h"
#include "coupling/cloth_set.h"
#include "coupling/coupling_kernels.h"
#include "geometry/bvh/bvh_device.h"
#include "sph/sph_device.h"

/* How the cloths are divided into samples. Zeroed, they are yet to be laid out. */
typedef struct ffx_gpu_samples {
    ffx_buffer layouts; /* An ffx_sample_layout for each triangle. */
    float spacing;      /* The sample spacing of those layouts, or 0. */
    size_t on_vertices;
} ffx_gpu_samples;

/* Only the tree's shape and the samples last from one step to the next. */
typedef struct ffx_gpu_coupling {
    ffx_gpu *gpu;
    ffx_gpu_cloths *cloths;
    uint64_t version; /* The version of `cloths` for which the tree was built. */
    ffx_gpu_bvh tree; /* A BVH over the triangles' sweeps since the mark. */
    ffx_gpu_samples samples;
    float sample_spacing; /* 0 for none. */

    ffx_penalty_units units;
    ffx_attribute *previous_force; /* As in ffx_penalty. */
    uint32_t near_count;           /* Particles that may touch in this substep. */
    uint32_t contact_count;        /* Known once the exchange has begun. */
    float speed;                   /* m/s: the fastest vertex that could reach the liquid. */

    ffx_buffer report;            /* One ffx_coupling_report. */
    ffx_buffer firsts;            /* Per particle: its first contact, or FFX_NO_PENALTY_CONTACT. */
    ffx_buffer listed;            /* A uint32_t for each particle, which each pass may overwrite. */
    ffx_buffer contacts, changes; /* Per contact: an ffx_penalty_record and an ffx_vec4. */
    ffx_buffer sums, forces;      /* Per vertex: an ffx_vertex_sums and an ffx_vec4. */
} ffx_gpu_coupling;

void ffx_gpu_coupling_free(ffx_gpu_coupling *coupling);

static inline ffx_gpu_coupling *ffx_gpu_coupling_of(const ffx_sph_job *job)
{
    return ((const ffx_cloth_set *)job->boundary)->device;
}

/* The group of kernel arguments in coupling/coupling_kernels.h. */
static inline ffx_cloth_surface_args ffx_gpu_coupling_surface(const ffx_gpu_coupling *coupling)
{
    return (ffx_cloth_surface_args){&coupling->tree.nodes, coupling->tree.node_count,
                                    &coupling->cloths->triangles, &coupling->cloths->position};
}

/* The device's passes; see ffx_sph_boundary_passes. After a search, ffx_gpu_penalty_find overwrites
 * next_velocity. */
ffx_status ffx_gpu_penalty_find(ffx_sph_job *job);
void ffx_gpu_penalty_preload(ffx_sph_job *job);
ffx_status ffx_gpu_penalty_exchange(ffx_sph_job *job);
ffx_status ffx_gpu_particle_ccd_enforce(ffx_sph_job *job, bool *moved);

/* Starts the triangles' layouts afresh, unless they are for `sample_spacing` already. */
ffx_status ffx_gpu_samples_prepare(ffx_gpu_coupling *coupling, ffx_cloth_set *cloth_set);
/* If a particle is near, renews the layouts where the cloth changed, and counts the samples. */
void ffx_gpu_samples_update(const ffx_gpu_coupling *coupling);
/* Checks the report's count of samples, and adds their density to the particles in contact. */
ffx_status ffx_gpu_samples_add_density(const ffx_sph_job *job, const ffx_coupling_report *report);

#endif
