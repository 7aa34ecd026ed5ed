/* The constants of one step, derived from the settings and the particle set.
 *
 * Inside the solver a density is a multiple of the rest density, and a pressure is divided by the
 * rest density (m^2/s^2). Kernels are functions of r / h, so no power of h leaves a float's range.
 * The device compiles this too. */
#ifndef FFX_SPH_MODEL_MATH_H
#define FFX_SPH_MODEL_MATH_H

#include "math/vec.h"

/* WCSPH's most_interior. A shift would set off sound, so the rest of the force must keep its
 * particles in order. */
#define FFX_WCSPH_INTERIOR 0.7f

typedef struct ffx_sph_model {
    ffx_sph_config config;
    int dimensions;
    ffx_box interior; /* Where the particles' centres may be: the domain less the clearance. */
    ffx_vec3 gravity;
    float spacing, mass, rest_density;
    float support; /* h, in metres. */
    float reach;   /* The neighbour search's radius in metres, including the skin. */
    float skin;    /* The Verlet skin in metres, which lets the lists last for several substeps. */
    float clearance; /* The least distance from a solid, in metres. Pressure keeps more. */
    /* Metres. A body under water feels no particle in a narrower level gap to another solid, but
     * the film of bodies/seepage. */
    float film_gap;
    /* The scale of all default speeds, in m/s: sqrt(g spacing), the speed of a wave in water one
     * spacing deep. Here g is at least the earth's, and surface tension adds to the speed. */
    float ripple_speed;
    /* m^2/s^2: the pressure one spacing under a surface, with the most that tension adds. */
    float surface_pressure;
    float sound_speed;   /* m/s, or 0 if the liquid is incompressible. */
    float damping_speed; /* m/s: the signal speed in Monaghan's artificial viscosity. */
    float look_ahead;    /* Seconds by which pressure runs ahead of compression, to damp sound. */
    float easing_rate;   /* How fast a target density above 1 falls, in 1/s. */
    /* In this substep, liquid that is open to the air has at most this pressure in m^2/s^2 at
     * `summit`, which is above all of it. See overload_at. */
    float open_pressure;
    ffx_vec3 summit;
    int32_t may_yield;   /* Liquid that is being squeezed gives way. */
    float most_interior; /* In this substep, no particle counts as more interior than this. */
    float kept_change; /* The share of the solve's change of pressure that the next starts from. */
    /* The viscosity that the pair forces apply, in m^2/s. It is 0 in a substep whose viscosity is
     * implicit. */
    float explicit_viscosity;

    /* Factors of the kernels that make them exact on the cubic lattice on which liquid is seeded.
     * The last two are per square metre. A gradient is its factor, times the offset, times the
     * kernel's slope over q. */
    float density_scale, gradient_scale, laplacian_scale;
    /* What one neighbouring layer of that lattice adds to the density. */
    float layer_density;
    float wall_setback;  /* Metres: how far within a solid its mirror lies. */
    float resting_slope; /* A contact's slope at half a spacing from the solid, per spacing. */
} ffx_sph_model;

static inline bool ffx_sph_is_incompressible(const ffx_sph_model *model)
{
    return model->config.method == FFX_SPH_DFSPH;
}

/* Whether this substep's viscosity is too high for the pair forces, and needs a solve. */
static inline bool ffx_sph_viscosity_is_implicit(const ffx_sph_model *model)
{
    return model->explicit_viscosity < model->config.viscosity;
}

#endif
