/* A particle set's copy on a device. The set's `residency` says which copy is valid. */
#ifndef FFX_PARTICLES_PARTICLES_DEVICE_H
#define FFX_PARTICLES_PARTICLES_DEVICE_H

#include "bodies/colliders_device.h"
#include "particles/particles.h"
#include "particles/particles_kernels.h"

enum {
    FFX_CACHED_DRAINS = 8
};

/* What ffx_gpu_particles_drain keeps between calls. Zeroed, it is ready for use. */
typedef struct ffx_gpu_drains {
    /* The shapes last used, latest first and each in a list of its own, so that a mesh is uploaded
     * once. */
    ffx_colliders recent[FFX_CACHED_DRAINS];
    ffx_buffer new_indices, order, scan;
} ffx_gpu_drains;

void ffx_gpu_drains_free(ffx_gpu_drains *drains);

typedef struct ffx_gpu_particles {
    ffx_gpu *gpu;
    /* The float columns in the order of ffx_particles_columns, `stride` floats apart. */
    ffx_buffer state, ids;
    ffx_buffer spare_state, spare_ids; /* Reordering writes here, and swaps. */
    ffx_buffer maxima;                 /* Scratch for the stats. */
    ffx_gpu_drains drains;
    uint32_t stride, column_count;
} ffx_gpu_particles;

static inline ffx_particle_columns_args ffx_gpu_particles_args(const ffx_particles *set)
{
    return (ffx_particle_columns_args){.count = (uint32_t)set->on_device,
                                       .stride = set->mirror->stride,
                                       .state = &set->mirror->state};
}

/* Write access on the device: uploads the particles that it lacks, and makes room for `room`
 * particles in all. The host's columns are then stale, so kernels may change the set until the next
 * access on the host. */
ffx_status ffx_gpu_particles_upload(ffx_gpu *gpu, ffx_particles *set, size_t room);

/* Particle order[k] becomes particle k, for k below `count`, and the others are dropped. */
void ffx_gpu_particles_reorder(ffx_particles *set, ffx_buffer order, uint32_t count);

/* The index of the attribute's first component among the columns, or FFX_NO_COLUMN for NULL. */
uint32_t ffx_gpu_particles_column(const ffx_particles *set, const ffx_attribute *attribute);

#endif
