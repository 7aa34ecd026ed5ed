/* The per-particle arrays that every SPH method uses on the CPU, and the passes that they share. */
#ifndef FFX_SPH_LIQUID_H
#define FFX_SPH_LIQUID_H

#include "exec/parallel.h"
#include "spatial/neighbours.h"
#include "sph/model.h"

/* The coordinate of the record that pads neighbour lists: beyond every kernel, with a finite
 * square. */
#define FFX_SPH_FAR 1e15f

enum {
    FFX_SPH_BLOCK = 128 /* The fewest particles in a block of a sum. */
};

typedef struct ffx_sph_job ffx_sph_job; /* See sph/step.h. */

typedef struct ffx_sph_liquid {
    /* Attributes of the set. `density` and `pressure` are in SI units. */
    ffx_attribute *density, *pressure;
    /* The density at which pressure begins, over the rest density. It is 1, except in liquid that
     * was added too densely, where it eases down to 1 so that nothing bursts. 0 marks a particle as
     * new. A negative value marks one whose density may jump without any motion, as when it gains a
     * neighbour that a wall had hidden: the target takes up that jump, and eases down again. */
    ffx_attribute *target_density;
    /* The last substep's pressure, or for the compressible methods its compression. */
    ffx_attribute *previous_pressure;

    ffx_neighbours neighbours;
    bool may_coincide;     /* Some target density is so high that particles may share a place. */
    float *solid_density;  /* The density that solids add, over the rest density. */
    float *solid_slope[3]; /* Minus solid_density's gradient, in 1/m: away from the solids. */
    float *interior;       /* See wide_gradient. Its rise_to_solids borrows next_position[2]. */
    /* Records of 4 floats, for neighbours to gather: a vector and a scalar. The vectors of
     * `positions` last for the substep. Passes reuse its scalars, and all of `velocities`. */
    float *positions, *velocities;
    /* The state at the end of the substep. It is copied into the set only once known to be
     * finite. */
    float *next_position[3], *next_velocity[3];
} ffx_sph_liquid;

/* Points `liquid` at the set's SPH attributes, and adds those that are missing. */
ffx_status ffx_sph_liquid_attach(const ffx_sph_model *model, ffx_sph_liquid *liquid,
                                 ffx_particles *set);
/* Reserves the arrays of the CPU's passes. */
ffx_status ffx_sph_liquid_reserve(ffx_context *context, ffx_sph_liquid *liquid, size_t count);
void ffx_sph_liquid_free(ffx_sph_liquid *liquid);

/* After the prediction: the records whose scalar is the pressure that acts on each particle. */
static inline const float *ffx_sph_pressure_records(const ffx_sph_model *model,
                                                    const ffx_sph_liquid *liquid)
{
    return ffx_sph_is_incompressible(model) ? liquid->positions : liquid->velocities;
}

static inline void ffx_sph_store_record(float *record, ffx_vec3 vector, float scalar)
{
    record[0] = vector.x;
    record[1] = vector.y;
    record[2] = vector.z;
    record[3] = scalar;
}

/* Writes the record that pads the neighbour lists, after `count` records of `stride` floats. */
static inline void ffx_sph_pad_records(float *records, size_t stride, size_t count, float first)
{
    for (size_t k = 0; k < stride; k++)
        records[stride * count + k] = k == 0 ? first : 0;
}

/* ffx_parallel_for over the particles, with the job as the body's argument. `work` is as there. */
void ffx_sph_for_particles(const ffx_sph_job *job, size_t work,
                           void (*body)(const void *job, ffx_range range));

typedef struct ffx_sph_sums {
    double at[8];
} ffx_sph_sums;

/* Like ffx_sph_for_particles, and adds up the sums that `body` returns. The result's bits do not
 * depend on the number of threads. */
ffx_sph_sums ffx_sph_sum_particles(const ffx_sph_job *job, size_t work,
                                   ffx_sph_sums (*body)(const ffx_sph_job *job, ffx_range range));

/* The CPU's passes. ffx_sph_passes, in sph/step.h, says what each does. */

void ffx_sph_separate_coincident(ffx_sph_job *job);

/* Fills `positions` with the positions and previous_pressure. For DFSPH it also fills `velocities`
 * with the velocities. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_sph_pack_records, (const ffx_sph_job *job));

/* Fills `velocities` with the velocities, and the pressure that acts in the pair forces. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_sph_compute_pressure, (const ffx_sph_job *job));
FFX_DECLARE_SIMD_FUNCTION(void, ffx_sph_apply_forces, (const ffx_sph_job *job));

/* Means over the particles, of previous_pressure, its square, the squared speed, and the rest
 * density over the density. */
typedef struct ffx_sph_means {
    double pressure, pressure2, speed2, volume;
} ffx_sph_means;

FFX_DECLARE_SIMD_FUNCTION(ffx_sph_means, ffx_sph_find_means, (const ffx_sph_job *job));

typedef struct ffx_sph_motion {
    float speed; /* The highest speed in m/s, or infinity if any speed or move is not finite. */
    float move;  /* The longest move of a particle in the substep, in metres. */
} ffx_sph_motion;

/* Sets next_position. For DFSPH the move includes the density solve's shifts, which are the vectors
 * of `velocities`. */
FFX_DECLARE_SIMD_FUNCTION(ffx_sph_motion, ffx_sph_advect, (const ffx_sph_job *job));
FFX_DECLARE_SIMD_FUNCTION(void, ffx_sph_commit, (const ffx_sph_job *job));

#endif
