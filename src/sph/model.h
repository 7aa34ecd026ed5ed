/* The numbers that one step works with, resolved from the settings and the particle set.
 *
 * Inside the solver a density is a multiple of the rest density, and a pressure is divided by the
 * rest density (m^2/s^2). Kernels are functions of r / h, so no power of h leaves a float's range.
 */
#ifndef FFX_SPH_MODEL_H
#define FFX_SPH_MODEL_H

#include "particles/particles.h"

typedef struct ffx_sph_model {
    int dimensions;
    ffx_box domain;
    ffx_vec3 gravity;
    float spacing, mass, rest_density;
    float support; /* h, in metres. */
    float skin;    /* Lists reach this much further, so that they last for several substeps. */
    float sound_speed, viscosity;
    float damping_speed; /* Artificial viscosity times the sound speed. */
    float look_ahead;    /* Seconds by which pressure runs ahead of compression, to damp sound. */
    float easing_rate;   /* Density per second by which liquid that began too dense may spread. */

    /* Factors of the kernels that make them exact on the lattice that fills use. */
    float density_scale, gradient_scale, laplacian_scale;
    float layer_density; /* What one neighbouring layer of that lattice adds. */
} ffx_sph_model;

ffx_sph_model ffx_sph_model_of(const ffx_sph_config *config, const ffx_particles *set);

/* Sets `skin`, for things that go `move` metres in a substep and a search that costs as much as
 * `search_cost` substeps. */
void ffx_sph_choose_skin(ffx_sph_model *model, float move, float search_cost);

/* The longest stable substep in seconds, when nothing is faster than `speed`. */
double ffx_sph_stable_substep(const ffx_sph_model *model, float speed);

#endif
