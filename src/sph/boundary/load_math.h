/* How cloth's samples return a particle's pressure. The device compiles this too. */
#ifndef FFX_SPH_BOUNDARY_LOAD_MATH_H
#define FFX_SPH_BOUNDARY_LOAD_MATH_H

#include "math/vec.h"

/* The radius of the samples' kernel, in spacings. */
#define FFX_SAMPLE_SUPPORT 1.5f

/* In spacings. The pressure's load falls to 0 as the gap opens by this much, or it would fling
 * light cloth. */
#define LOAD_RELIEF 0.05f

/* See `load` and `load_stiffness` in ffx_penalty. */
typedef struct ffx_sample_load {
    float force, stiffness;
} ffx_sample_load;

static inline ffx_sample_load ffx_sample_load_of(float pressure, float slope, float sound_speed,
                                                 float spacing)
{
    const float force = pressure * slope;
    return (ffx_sample_load){force,
                             max_f(pressure > 0 ? sound_speed * sound_speed * slope * slope : 0,
                                   force / (LOAD_RELIEF * spacing))};
}

#endif
