/* Surface tension, as the sum of two forces. Both come from a wide kernel, (1 - q^2)^2, and both
 * conserve linear and angular momentum.
 *
 * Most of the tension is a stress along the surface, as strong as the gradient of the colour field,
 * the share of the kernel that liquid fills. It does not press on a flat surface, and its sum
 * across the surface does not depend on how the layers pack. But it does not keep a particle from
 * leaving the surface.
 *
 * The rest is cohesion: minus the gradient of an area. A particle's area goes as the square of its
 * `exposure`, the share of the kernel that neither liquid nor solid fills. This presses the outer
 * layer into a crust that bears some of the tension, so its share is small, and its kernel has a
 * "dent": a narrow kernel is subtracted from its middle. docs/methods/sph-tension.md has the
 * equations. */
#ifndef FFX_SPH_TENSION_TENSION_H
#define FFX_SPH_TENSION_TENSION_H

#include "sph/liquid.h"
#include "sph/tension/tension_math.h"

/* Offsets in a particle's record: three vectors, each with a scalar. */
enum {
    FFX_SPH_STRESS_EXPOSURE = 3, /* After the position. */
    FFX_SPH_STRESS_NORMAL = 4,
    FFX_SPH_STRESS_STRENGTH = 7,
    FFX_SPH_STRESS_SKEW = 8,
    FFX_SPH_STRESS_COLOUR = 11,
    FFX_SPH_STRESS = 12
};

/* Zeroed, it is ready for use. The arrays are in the order of `cells`, not of the particle set. */
typedef struct ffx_sph_tension {
    ffx_tension_constants constants; /* Calibrated for this substep. */
    ffx_cells cells;
    ffx_neighbours neighbours;
    float *position[3];
    float *positions; /* Records of 4: the position, and the solid fraction of the kernel. */
    float *slopes;    /* Records of 4: minus the solid fraction's gradient, per metre. */
    float *stresses;  /* Records of FFX_SPH_STRESS floats. */
} ffx_sph_tension;

/* The longest substep, in seconds, at which the shortest capillary waves are stable. */
double ffx_sph_tension_substep(const ffx_sph_model *model);

/* Scales the forces so that a flat surface has the energy sigma per square metre. */
ffx_tension_constants ffx_sph_tension_calibrate(const ffx_sph_model *model, float dt);

/* The CPU's pass. It adds to next_velocity, and gives colliders the reaction. */
ffx_status ffx_sph_apply_tension(ffx_sph_job *job);

/* Sets the stresses, and adds the forces between particles. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_sph_apply_pair_tension, (const ffx_sph_job *job));

void ffx_sph_tension_free(ffx_sph_tension *tension);

#endif
