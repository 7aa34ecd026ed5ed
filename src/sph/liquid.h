/* The passes over all particles. Every method shares `pack` and `drift`. */
#ifndef FFX_SPH_LIQUID_H
#define FFX_SPH_LIQUID_H

#include "particles/neighbours.h"
#include "sph/model.h"

/* Where the record that pads neighbour lists lies: beyond every kernel, with a finite square. */
#define FFX_SPH_FAR 1e18f

enum {
    FFX_SPH_BLOCK = 128 /* Particles that a thread takes at once. */
};

typedef struct ffx_sph_liquid {
    ffx_particles *set;
    /* Attributes of the set. `density` and `pressure` are in SI. */
    ffx_attribute *density, *pressure;
    /* The density at which pressure begins. It is 1, except in liquid that was added too densely,
     * where it eases down to 1 so that nothing bursts. 0 marks a particle as new. */
    ffx_attribute *unloaded;
    ffx_attribute *compression; /* Density beyond that, in the substep before. */

    ffx_neighbours neighbours;
    float *solid_cover, *boundary_cover; /* The density that these add. */
    float *points;                       /* Records of 4: position. */
    float *states; /* Records of 8: position, 1 / density, velocity, pressure. */
    /* The end of the substep. The set itself changes only once that is known to be sound. */
    float *next_position[3], *next_velocity[3];
} ffx_sph_liquid;

/* Fills `points`. */
FFX_DECLARE_KERNEL(void, ffx_sph_pack, (const ffx_context *context, ffx_sph_liquid *liquid));

/* Sets density and pressure, and fills `states`. */
FFX_DECLARE_KERNEL(void, ffx_muller_find_pressure,
                   (const ffx_context *context, const ffx_sph_model *model, ffx_sph_liquid *liquid,
                    float dt));

/* Sets next_velocity from gravity, pressure and viscosity. */
FFX_DECLARE_KERNEL(void, ffx_muller_accelerate,
                   (const ffx_context *context, const ffx_sph_model *model, ffx_sph_liquid *liquid,
                    float dt));

/* Sets next_position, within the domain. Returns the highest speed, or infinity if one is NaN. */
FFX_DECLARE_KERNEL(float, ffx_sph_drift,
                   (const ffx_context *context, const ffx_sph_model *model, ffx_sph_liquid *liquid,
                    float dt));

/* Copies next_position and next_velocity into the set. */
FFX_DECLARE_KERNEL(void, ffx_sph_commit, (const ffx_context *context, ffx_sph_liquid *liquid));

/* Writes the record that pads the lists, after `count` records of `stride` floats. */
static inline void ffx_sph_pad_records(float *records, size_t stride, size_t count)
{
    for (size_t k = 0; k < stride; k++)
        records[stride * count + k] = k == 0 ? FFX_SPH_FAR : 0;
}

#endif
