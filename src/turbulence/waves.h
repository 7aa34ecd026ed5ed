/* The wave equation on the fine points, h'' = speed^2 Laplacian(h + source), and its sources. */
#ifndef FFX_TURBULENCE_WAVES_H
#define FFX_TURBULENCE_WAVES_H

#include "turbulence/surface.h"

enum {
    FFX_MAX_OCTAVES = 4
};

/* The most that a point's couplings add up to, times the squared point spacing. Points as close as
 * they may be reach about this, and it bounds the Laplacian's eigenvalues by twice as much. */
#define FFX_MAX_COUPLING 9.0f

typedef struct ffx_wave_settings {
    float speed, damping;
    float wavelength, amplitude; /* Of the shortest octave. */
    int octaves;
    float max_height;
    float curvature; /* The mean curvature above which sources grow. */
} ffx_wave_settings;

/* Scratch with an element for each linked point. Zeroed, it is ready for use. */
typedef struct ffx_waves {
    ffx_neighbours neighbours; /* Within the wave radius. */
    float *couplings;          /* For each of those: Laplacian(z) = sum coupling (z_other - z). */
    float *height, *rate, *excitation;
    float *field; /* What neighbours read, ghosts included. */
} ffx_waves;

#define FFX_SURFACE_SHARE 0.8 /* Of a step's progress. The waves make the rest. */

/* Advances the heights and rates of the surface's points, and the shortest octave's `phase`. */
ffx_status ffx_waves_advance(ffx_context *context, ffx_waves *waves, ffx_surface *surface,
                             const ffx_wave_settings *settings, double dt, double *phase,
                             uint32_t *substeps);
/* These two follow ffx_waves_advance. The first lets sources grow where the surface is sharply
 * curved and fade elsewhere; the second leaves the displaced normals in the spare records. */
void ffx_waves_excite(const ffx_context *context, ffx_waves *waves, ffx_surface *surface,
                      const ffx_wave_settings *settings, double dt);
void ffx_waves_shade(const ffx_context *context, ffx_waves *waves, ffx_surface *surface);
void ffx_waves_free(ffx_waves *waves);

FFX_DECLARE_KERNEL(void, ffx_waves_couple,
                   (const ffx_context *context, ffx_waves *waves, const ffx_surface *surface));
/* Driven by the field's Laplacian. */
FFX_DECLARE_KERNEL(void, ffx_waves_substep,
                   (const ffx_context *context, ffx_waves *waves, size_t count,
                    const ffx_wave_settings *settings, float dt));
/* Tilts the normals by the field's gradient. */
FFX_DECLARE_KERNEL(void, ffx_waves_tilt_normals,
                   (const ffx_context *context, const ffx_waves *waves, ffx_surface *surface));
FFX_DECLARE_KERNEL(void, ffx_waves_measure_curvature,
                   (const ffx_context *context, const ffx_surface *surface, float *curvature));
FFX_DECLARE_KERNEL(void, ffx_waves_smooth,
                   (const ffx_context *context, const ffx_surface *surface, const float *field,
                    float *smoothed));

#endif
