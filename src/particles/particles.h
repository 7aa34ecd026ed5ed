/* The particle set as solvers see it: one column, or array, for each component of each quantity.
 * Operators that only read a set use particles/view.h. */
#ifndef FFX_PARTICLES_PARTICLES_H
#define FFX_PARTICLES_PARTICLES_H

#include "core/limits.h"
#include "exec/residency.h"
#include "particles/view.h"

enum {
    FFX_MAX_COLUMNS = 6 + FFX_MAX_ATTRIBUTES * FFX_MAX_COMPONENTS,
};

/* Seconds until an emitted particle, moving at its velocity, reaches its nozzle. */
#define FFX_DELAY_ATTRIBUTE "ffx.delay"

/* Columns move when the set grows or is reordered. A SIMD vector may be loaded or stored at any
 * index up to `count`; the lanes beyond the set hold arbitrary values. */
struct ffx_particles {
    ffx_handle handle;
    ffx_particles_config config;
    size_t count;
    size_t admitted; /* The particles from here on were added since the last solver step. */
    float *position[3], *velocity[3];
    uint64_t *ids;
    uint64_t next_id;
    ffx_attributes attributes;

    size_t capacity;
    float *spare_column; /* Reordering writes here, and swaps. */
    uint64_t *spare_ids;

    /* A device holds the first `on_device` particles. Any others are on the host alone. */
    size_t on_device;
    ffx_residency residency;          /* Of the first `on_device` particles. */
    struct ffx_gpu_particles *mirror; /* NULL unless a device has stepped the set. */
};

/* Write access on the host: brings every column over from a device, whose copy is then invalid. A
 * solver calls this before it reads, changes or reorders the columns. Appending does not need it.
 */
ffx_status ffx_particles_write_access(ffx_particles *set);

/* Frees the device's copy, unread. */
void ffx_particles_drop_mirror(ffx_particles *set);

/* particles_device.c and drain_device.c. Call these through FFX_IF_DEVICE. */

/* Sets the count, bounds and max_speed of the particles on the device. `on_device` must not be
 * 0. */
ffx_status ffx_gpu_particles_measure(const ffx_particles *set, ffx_particles_stats *stats);
/* Removes the device's particles that are inside a solid shape, and adds their number to
 * `removed`. */
ffx_status ffx_gpu_particles_drain(ffx_particles *set, const ffx_shape *shape, size_t *removed);
/* Uploads the first `count` particles of `draft` to the device that `set` would use. */
ffx_status ffx_gpu_particles_upload_draft(ffx_particles *draft, const ffx_particles *set,
                                          size_t count);
void ffx_gpu_particles_free(struct ffx_gpu_particles *mirror);

/* Copies the caller's config over the defaults, and checks it. */
ffx_status ffx_particles_read_config(ffx_particles_config *ours,
                                     const ffx_particles_config *theirs);

/* The mass of one particle in kg: that of a cube one spacing wide, in 2D too. */
static inline float ffx_particle_mass(const ffx_particles *set)
{
    return set->config.density * set->config.spacing * set->config.spacing * set->config.spacing;
}

/* Drops z if the set is 2D. */
static inline ffx_vec3 ffx_particles_flatten(const ffx_particles *set, ffx_vec3 v)
{
    return (ffx_vec3){v.x, v.y, set->config.dimensions == 3 ? v.z : 0};
}

/* FFX_ERROR_LIMIT unless the set may hold `more` further particles. */
ffx_status ffx_particles_check_room(const ffx_particles *set, double more);

/* FFX_ERROR_MEMORY unless there is memory for `count` particles in all. */
ffx_status ffx_particles_check_budget(const ffx_particles *set, size_t count);

/* Makes room for `count` particles in all. */
ffx_status ffx_particles_reserve(ffx_particles *set, size_t count);

/* Appends particles with new ids and zeros for everything else, for the caller to fill in. */
ffx_status ffx_particles_append(ffx_particles *set, size_t count);

/* Particle order[k] becomes particle k, for k below `count`, and the others are dropped. */
void ffx_particles_reorder(ffx_particles *set, const uint32_t *order, size_t count);

typedef bool ffx_particle_predicate(const ffx_particles *set, size_t index, const void *user);

/* Removes the particles from index `first` on for which `should_remove` is true, and keeps the
 * order of the rest. The predicate runs on worker threads. Returns the number removed. */
size_t ffx_particles_remove_if(ffx_particles *set, size_t first,
                               ffx_particle_predicate *should_remove, const void *user);

/* Lists the address of each float column: position, velocity, then attributes. Returns how many. */
size_t ffx_particles_columns(ffx_particles *set, float **columns[FFX_MAX_COLUMNS]);

/* NULL if the set has no such attribute. Reserved names are found too. */
const ffx_attribute *ffx_particles_find_attribute(const ffx_particles *set, const char *name);

/* Finds an attribute, or creates it with zeros. One with another number of components is replaced.
 * The pointer is valid until an attribute is removed. */
ffx_status ffx_particles_ensure_attribute(ffx_particles *set, const char *name, int components,
                                          ffx_attribute **attribute);

/* Cleans up after a step, and returns its `status`. After FFX_ERROR_UNSTABLE the attributes may
 * hold anything, so this then zeroes the solvers' warm starts and every attribute value that is not
 * finite. */
ffx_status ffx_particles_recover(ffx_particles *set, ffx_status status);

#endif
