/* Read access to a particle set on the host, for operators that do not change it.
 *
 * The set is opaque here, so its columns can only be had from ffx_particles_read_access, which
 * first brings them over from a device. Solvers, which change the set, use particles/particles.h.
 */
#ifndef FFX_PARTICLES_VIEW_H
#define FFX_PARTICLES_VIEW_H

#include "storage/attributes.h"

typedef enum ffx_particle_parts {
    FFX_POSITIONS = 1,
    FFX_VELOCITIES = 2,
    FFX_IDS = 4,
    FFX_ATTRIBUTES = 8,
    FFX_ALL_PARTS = 15,
} ffx_particle_parts;

/* Valid until the set changes. The parts that were not asked for are NULL. A SIMD vector may be
 * loaded at any index up to `count`; the lanes beyond the set hold arbitrary values. */
typedef struct ffx_particle_view {
    ffx_particles_config config;
    size_t count;
    size_t admitted; /* The particles from here on were added since the last solver step. */
    float *position[3], *velocity[3]; /* Not to be written. */
    const uint64_t *ids;
    const ffx_attributes *attributes;
} ffx_particle_view;

/* `parts` is a union of ffx_particle_parts. With none, this copies nothing and cannot fail. Threads
 * may read one set at once. */
ffx_status ffx_particles_read_access(const ffx_particles *set, unsigned parts,
                                     ffx_particle_view *view);

/* Bounds of `count` points; box_empty() for none. */
ffx_box ffx_points_bounds(const ffx_context *context, float *const position[3], size_t count);

/* Length of the longest of `count` vectors. Not finite if one of them is not. */
float ffx_vectors_max_length(const ffx_context *context, float *const vectors[3], size_t count);

/* How many of `count` vectors are longer than `length`. */
size_t ffx_vectors_count_longer(const ffx_context *context, float *const vectors[3], size_t count,
                                float length);

#endif
