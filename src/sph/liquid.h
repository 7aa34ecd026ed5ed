/* The particles as every method sees them, and the passes that they share. */
#ifndef FFX_SPH_LIQUID_H
#define FFX_SPH_LIQUID_H

#include "spatial/neighbours.h"
#include "sph/model.h"

/* Where the record that pads neighbour lists lies: beyond every kernel, with a finite square. */
#define FFX_SPH_FAR 1e15f

enum {
    FFX_SPH_BLOCK = 128 /* Particles that a thread takes at once. */
};

typedef struct ffx_sph_liquid {
    ffx_particles *set;
    /* Attributes of the set. `density` and `pressure` are in SI. */
    ffx_attribute *density, *pressure;
    /* The density at which pressure begins. It is 1, except in liquid that was added too densely,
     * where it eases down to 1 so that nothing bursts. 0 marks a particle as new. A minus sign
     * marks one whose density may jump without any motion: the jump is then eased likewise. */
    ffx_attribute *unloaded;
    /* From the last substep: the pressure, or if the liquid is compressible, the compression. */
    ffx_attribute *memory;
    /* From 0 to 1: how rough solids feel to a particle. It rises as that slides along them. */
    ffx_attribute *wear;

    ffx_neighbours neighbours;
    float *solid_cover;    /* The density that solids add. */
    float *solid_slope[3]; /* How fast that falls, per metre: it points away from them. */
    /* Records of 4, for neighbours to gather: a position or a velocity, and a scalar. A pass may
     * overwrite `motions` and the scalars; the positions stay for the substep. */
    float *places, *motions;
    /* The end of the substep. The set itself changes only once that is known to be sound. */
    float *next_position[3], *next_velocity[3];
} ffx_sph_liquid;

/* Finds or makes the attributes. */
ffx_status ffx_sph_liquid_attach(const ffx_sph_model *model, ffx_sph_liquid *liquid,
                                 ffx_particles *set);
/* Makes room for the CPU's passes. */
ffx_status ffx_sph_liquid_reserve(ffx_context *context, ffx_sph_liquid *liquid);
void ffx_sph_liquid_free(ffx_sph_liquid *liquid);

/* Particles in one place feel the same forces for ever, so each gets a small push of its own. */
void ffx_sph_part_twins(const ffx_context *context, const ffx_sph_model *model,
                        ffx_sph_liquid *liquid, float dt);

/* Fills `places` with the positions and `memory`, and `motions` with the velocities. */
FFX_DECLARE_KERNEL(void, ffx_sph_pack,
                   (const ffx_context *context, const ffx_sph_model *model,
                    ffx_sph_liquid *liquid));

/* Compressible methods. Sets density and pressure, and puts the pressure that acts into `motions`.
 * Returns the highest unloaded density. */
FFX_DECLARE_KERNEL(float, ffx_sph_find_pressure,
                   (const ffx_context *context, const ffx_sph_model *model, ffx_sph_liquid *liquid,
                    float dt));

/* Compressible methods. Sets next_velocity from gravity, pressure and explicit viscosity. */
FFX_DECLARE_KERNEL(void, ffx_sph_accelerate,
                   (const ffx_context *context, const ffx_sph_model *model, ffx_sph_liquid *liquid,
                    float dt));

typedef struct ffx_sph_motion {
    float speed; /* The highest, or infinity if one is NaN. */
    float move;  /* The longest, in metres. */
} ffx_sph_motion;

/* Sets next_position, within the room. Incompressible liquid also moves by `motions`, in metres. */
FFX_DECLARE_KERNEL(ffx_sph_motion, ffx_sph_drift,
                   (const ffx_context *context, const ffx_sph_model *model, ffx_sph_liquid *liquid,
                    float dt));

/* Copies next_position and next_velocity into the set. */
FFX_DECLARE_KERNEL(void, ffx_sph_commit, (const ffx_context *context, ffx_sph_liquid *liquid));

/* Writes the record that pads the lists, after `count` records of `stride` floats. */
static inline void ffx_sph_pad_records(float *records, size_t stride, size_t count, float first)
{
    for (size_t k = 0; k < stride; k++)
        records[stride * count + k] = k == 0 ? first : 0;
}

#endif
