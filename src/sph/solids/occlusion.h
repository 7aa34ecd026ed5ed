/* Keeps liquid from feeling liquid through a thin wall, such as a shell or cloth, on the CPU.
 *
 * Each particle near such a wall gets the wall's plane. Pairs that a plane may separate are then
 * tested, and dropped from the neighbour lists. The planes lie in the liquid's `velocities`, and
 * flags in next_position, so this comes before the prediction. */
#ifndef FFX_SPH_SOLIDS_OCCLUSION_H
#define FFX_SPH_SOLIDS_OCCLUSION_H

#include "sph/step.h"

#include <string.h>

/* The flag of a group of FFX_GROUP particles, if it is not 0. */
enum {
    FFX_SPH_HAS_PLANE = 1,
    FFX_SPH_OCCLUDED /* A particle of another group may be occluded from one in this group. */
};

static inline uint8_t *ffx_sph_occlusion_flag(const ffx_sph_liquid *liquid, size_t particle)
{
    return (uint8_t *)liquid->next_position[0] + particle / FFX_GROUP;
}

static inline void ffx_sph_clear_planes(const ffx_sph_liquid *liquid, size_t count)
{
    memset(liquid->velocities, 0, 4 * (count + 1) * sizeof(float));
    memset(ffx_sph_occlusion_flag(liquid, 0), 0, count / FFX_GROUP + 1);
}

/* `normal` points from the wall to particle i, `distance` metres away. Safe on worker threads. */
static inline void ffx_sph_set_plane(const ffx_sph_liquid *liquid, size_t i, ffx_vec3 normal,
                                     float distance)
{
    ffx_sph_store_record(liquid->velocities + 4 * i, normal, distance);
    __atomic_store_n(ffx_sph_occlusion_flag(liquid, i), FFX_SPH_HAS_PLANE, __ATOMIC_RELAXED);
}

/* Drops the occluded pairs. Where the planes leave doubt, a ray is cast against `boundary`, or if
 * that is NULL against the colliders. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_sph_remove_occluded_pairs,
                          (const ffx_sph_job *job, const ffx_boundary *boundary));

#endif
