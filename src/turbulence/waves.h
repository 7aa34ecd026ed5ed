/* The wave equation on the surface points, h'' = speed^2 Laplacian(h + source), and the seeding of
 * its sources where the surface is curved. */
#ifndef FFX_TURBULENCE_WAVES_H
#define FFX_TURBULENCE_WAVES_H

#include "turbulence/surface.h"

/* Point spacings that a wave may cross in a substep. With FFX_MAX_LAPLACIAN_WEIGHT, up to 0.47 is
 * stable. */
#define FFX_WAVE_COURANT 0.45

enum {
    FFX_MAX_OCTAVES = 4
};

/* The most that a point's Laplacian weights add up to, times the squared point spacing. Points that
 * are FFX_MIN_POINT_DISTANCE apart reach about this sum. Twice this bounds the Laplacian's
 * eigenvalues. */
#define FFX_MAX_LAPLACIAN_WEIGHT 9.0f

typedef struct ffx_wave_settings {
    float speed, damping;
    float wavelength, amplitude; /* Of the shortest octave. */
    int octaves;
    float max_height;
    float curvature; /* The mean curvature above which sources grow. */
} ffx_wave_settings;

/* Scratch, with an element for each sorted point. Zeroed, it is ready for use. */
typedef struct ffx_waves {
    ffx_neighbours neighbours; /* Within the wave radius. */
    float *weights; /* Per neighbour: Laplacian(z) = sum of weight * (z_neighbour - z). */
    float *height, *rate, *source_amplitude; /* Copies of the points' fields, as columns. */
    float *field;  /* The input of a kernel that reads neighbours. It has values for ghosts too. */
    float *result; /* The output of the smoothing and curvature kernels. */
} ffx_waves;

/* The share of a step's reported progress that surface maintenance takes. Waves take the rest. */
#define FFX_SURFACE_SHARE 0.8

/* Advances the points' heights and rates, and the `phase` of the sources' shortest octave. */
ffx_status ffx_waves_advance(ffx_context *context, ffx_waves *waves, ffx_surface *surface,
                             const ffx_wave_settings *settings, double dt, double *phase,
                             uint32_t *substeps);
/* Lets sources grow where the surface is sharply curved, and fade elsewhere. Call it after
 * ffx_waves_advance. */
void ffx_waves_seed(const ffx_context *context, ffx_waves *waves, ffx_surface *surface,
                    const ffx_wave_settings *settings, double dt);
/* Writes the normals of the displaced surface to surface->spare_vectors. Call it after
 * ffx_waves_advance. */
void ffx_waves_find_normals(const ffx_context *context, ffx_waves *waves, ffx_surface *surface);
void ffx_waves_free(ffx_waves *waves);

/* The job of the loop bodies below, which run over the sorted points. */
typedef struct ffx_wave_job {
    const ffx_waves *waves;
    const ffx_surface *surface;
    const ffx_wave_settings *settings;
    double dt;
    float source_height; /* The present height of a source at full amplitude. */
} ffx_wave_job;

/* Fills `weights`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_waves_build_laplacian, (const void *job, ffx_range range));
/* Advances `height` and `rate` by dt, driven by the Laplacian of `field`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_waves_substep, (const void *job, ffx_range range));
/* Tilts the normals by the gradient of `field`, into surface->spare_vectors. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_waves_tilt_normals, (const void *job, ffx_range range));
/* Writes the magnitude of the mean curvature to `result`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_waves_measure_curvature, (const void *job, ffx_range range));
/* Writes the local mean of `field` to `result`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_waves_smooth, (const void *job, ffx_range range));

#endif
