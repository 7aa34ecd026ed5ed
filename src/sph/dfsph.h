/* Divergence-free SPH: Bender and Koschier 2015, "Divergence-Free Smoothed Particle Hydrodynamics".
 *
 * One solve stops the velocities from compressing the liquid, and another removes the compression
 * that remains. Unlike the paper's, the second moves particles without changing their velocities.
 * So it adds no energy, and the first carries all of the true pressure, which can start in full
 * from the last substep's. */
#ifndef FFX_SPH_DFSPH_H
#define FFX_SPH_DFSPH_H

#include "sph/solids.h"

/* A contact with a collider that has mass. */
typedef struct ffx_dfsph_lever {
    uint32_t particle, collider;
    ffx_impulse rise; /* See lever_of. */
    float impulse;    /* The particle's, as far as the body has felt it. */
} ffx_dfsph_lever;

/* Zeroed, it is ready for use.
 *
 * A solve's unknown is the impulse, which is pressure times seconds; it lies in the scalars of
 * `places`. The rate of compression is `bias` plus a linear function of the vectors of `motions`.
 */
typedef struct ffx_dfsph {
    int16_t *slopes; /* Per entry of the neighbour lists: the kernel's slope over q. */
    size_t slope_rows;
    float *bias;
    float *compliance; /* A safe step of the impulse per unit of that rate. */
    float *previous;   /* The impulse of the iteration before. */
    /* These two borrow next_position: the pressure with which the substep began, and its gauge. */
    float *warm, *gauge;
    double warm_stiffness; /* The sum of `warm` times the rate that it causes as an impulse. */
    float deep_pressure;   /* Typical of the deepest liquid. */
    float max_pressure;    /* Beyond it, trapped liquid gives way. */

    ffx_dfsph_lever *levers;
    size_t lever_count;
    ffx_impulse *loads; /* Per collider: what an iteration adds, */
    ffx_twist *twists;  /* and what that does. */
} ffx_dfsph;

/* Sets the density, and next_velocity from gravity, explicit viscosity and the last pressure. Gives
 * the highest unloaded density. */
ffx_status ffx_dfsph_predict(ffx_context *context, const ffx_sph_model *model, ffx_dfsph *dfsph,
                             ffx_sph_liquid *liquid, float dt, float *unloaded);

/* Corrects next_velocity and the pressure, and leaves each particle's shift in `motions`. */
ffx_status ffx_dfsph_correct(ffx_context *context, const ffx_sph_model *model, ffx_dfsph *dfsph,
                             ffx_sph_liquid *liquid, ffx_sph_solids *solids, float dt,
                             ffx_sph_stats *stats);

/* Means over the particles. */
typedef struct ffx_dfsph_moments {
    double pressure, pressure2, speed2;
} ffx_dfsph_moments;

/* Sets deep_pressure and max_pressure, with the speed of the fastest solid or jet. It comes first
 * in a substep. */
void ffx_dfsph_sound(const ffx_sph_model *model, ffx_dfsph *dfsph, ffx_dfsph_moments mean,
                     float driving_speed);

/* Where a substep's two solves stop, and how far they may go. */
typedef struct ffx_dfsph_aims {
    double divergence_tolerance, divergence_aim;
    float max_impulse;                        /* Of the divergence solve. */
    float max_shift_impulse, max_shift_swell; /* Of the density solve. */
} ffx_dfsph_aims;

ffx_dfsph_aims ffx_dfsph_aims_of(const ffx_sph_model *model, const ffx_dfsph *dfsph, float dt);

void ffx_dfsph_free(ffx_dfsph *dfsph);

typedef enum ffx_dfsph_goal {
    FFX_DFSPH_DIVERGENCE,
    FFX_DFSPH_DENSITY,
} ffx_dfsph_goal;

/* All that the passes work on. */
typedef struct ffx_dfsph_task {
    const ffx_context *context;
    const ffx_sph_model *model;
    ffx_dfsph *dfsph;
    ffx_sph_liquid *liquid;
    float dt;
    ffx_dfsph_goal goal;
    float max_impulse; /* With that of the warm pressure, in the divergence solve. */
} ffx_dfsph_task;

/* What is left for a solve to do. */
typedef struct ffx_dfsph_residual {
    double error;      /* The mean. */
    double removable;  /* The same, without particles that are at max_impulse. */
    double along_warm; /* The sum of the rate times `warm`. */
} ffx_dfsph_residual;

FFX_DECLARE_KERNEL(ffx_dfsph_moments, ffx_dfsph_average,
                   (const ffx_context *context, const ffx_sph_liquid *liquid));

/* The first pass of ffx_dfsph_predict. It also readies all that the solves keep fixed. */
FFX_DECLARE_KERNEL(float, ffx_dfsph_measure, (const ffx_dfsph_task *task));

/* Readies the divergence solve. */
FFX_DECLARE_KERNEL(void, ffx_dfsph_begin, (const ffx_dfsph_task *task));

/* Sets `motions` to what the impulses give. */
FFX_DECLARE_KERNEL(void, ffx_dfsph_push, (const ffx_dfsph_task *task));

/* Measures the rate of compression, and leaves it in `solid_cover`. */
FFX_DECLARE_KERNEL(ffx_dfsph_residual, ffx_dfsph_squeeze, (const ffx_dfsph_task *task));

/* One step of the impulses against that rate, after adding `swell` times the warm pressure. */
FFX_DECLARE_KERNEL(void, ffx_dfsph_relax, (const ffx_dfsph_task *task, int iteration, float swell));

/* Keeps the divergence solve's results, and readies the density solve. */
FFX_DECLARE_KERNEL(ffx_dfsph_residual, ffx_dfsph_switch, (const ffx_dfsph_task *task));

#endif
