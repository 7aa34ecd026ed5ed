/* The particle set as the rest of the library sees it: one array per quantity. */
#ifndef FFX_PARTICLES_PARTICLES_H
#define FFX_PARTICLES_PARTICLES_H

#include "core/limits.h"
#include "storage/attributes.h"

enum {
    FFX_MAX_COLUMNS = 6 + FFX_MAX_ATTRIBUTES * FFX_MAX_COMPONENTS,
};

/* Columns move when the set grows or is reordered. A vector may be loaded or stored at any index
 * up to `count`; the lanes beyond the set hold arbitrary values. */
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

    struct ffx_gpu_particles *mirror; /* NULL unless a device has stepped the set. */
};

/* A device may hold the only true copy of the particles that it has stepped. Whoever reads their
 * columns here fetches first, and whoever changes or reorders them reclaims. Appending needs
 * neither. src/gpu implements these. */
typedef enum ffx_particle_parts {
    FFX_POSITIONS = 1,
    FFX_VELOCITIES = 2,
    FFX_IDS = 4,
    FFX_ATTRIBUTES = 8,
    FFX_ALL_PARTS = 15,
} ffx_particle_parts;

/* Threads may fetch from one set at once. */
ffx_status ffx_particles_fetch(const ffx_particles *set, unsigned parts);
ffx_status ffx_particles_reclaim(ffx_particles *set);
/* Sets the count, bounds and max_speed of the particles that a device holds, which are the first.
 */
ffx_status ffx_particles_measure_mirror(const ffx_particles *set, ffx_particles_stats *stats);
/* Removes those of them that are inside a solid, adds their number to `removed`, and gives the
 * number that stay. */
ffx_status ffx_particles_drain_mirror(ffx_particles *set, const ffx_shape *shape, size_t *removed,
                                      size_t *kept);
/* How many particles a device holds. */
size_t ffx_particles_mirrored(const ffx_particles *set);
/* Sends the first `count` of `copy` to the device that `set` would use, if there is one. */
ffx_status ffx_particles_mirror_like(ffx_particles *copy, const ffx_particles *set, size_t count);
/* Frees the device's copy, unread. */
void ffx_particles_drop_mirror(ffx_particles *set);

ffx_status ffx_particles_read_config(ffx_particles_config *ours,
                                     const ffx_particles_config *theirs);

/* In kg. */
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

/* Removes the particles for which `doomed`, called on worker threads, is true, and keeps the order
 * of the rest. Only those from index `first` on are asked. Returns how many went. */
size_t ffx_particles_remove_if(ffx_particles *set, size_t first,
                               bool (*doomed)(const ffx_particles *, size_t, const void *),
                               const void *user);

/* Lists the address of each float column: position, velocity, then attributes. Returns how many. */
size_t ffx_particles_columns(ffx_particles *set, float **columns[FFX_MAX_COLUMNS]);

/* NULL if there is none. Reserved names are found too. */
const ffx_attribute *ffx_particles_find_attribute(const ffx_particles *set, const char *name);

/* Finds an attribute, or makes it with zeros; one with other components is replaced. The pointer
 * is good until an attribute is removed. */
ffx_status ffx_particles_ensure_attribute(ffx_particles *set, const char *name, int components,
                                          ffx_attribute **attribute);

/* Bounds of `count` points; box_empty() for none. */
ffx_box ffx_points_bounds(const ffx_context *context, float *const position[3], size_t count);

/* Length of the longest of `count` vectors. Not finite if one of them is not. */
float ffx_vectors_max_length(const ffx_context *context, float *const vectors[3], size_t count);
size_t ffx_vectors_count_longer(const ffx_context *context, float *const vectors[3], size_t count,
                                float length);

#endif
