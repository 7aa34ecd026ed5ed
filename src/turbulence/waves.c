#include "turbulence/waves.h"

#include "core/memory.h"
#include "core/substeps.h"
#include "exec/parallel.h"

#define COURANT 0.45         /* Point spacings a substep; FFX_MAX_COUPLING allows 0.47. */
#define RAMP_PERIODS 1.0     /* A source grows to full strength, or fades, in this many periods. */
#define THRESHOLD_WIDTH 0.4f /* Sources go from fading to growing within this share of it. */

/* New points copy their neighbours' rates, which would make momentum wherever the surface stretches
 * and so pump up long waves. Each rate gives up the share of new points round it. */
static void load_rates(const ffx_context *context, ffx_waves *waves, const ffx_surface *surface)
{
    const size_t padded = surface->linked + FFX_GROUP;
    FFX_PARALLEL_FOR(context, padded)
    for (size_t k = 0; k < padded; k++) {
        waves->field[k] = surface->points[k].birth >= surface->first_birth;
        waves->rate[k] = 0;
    }
    FFX_DISPATCH(context, ffx_waves_smooth)(context, surface, waves->field, waves->rate);
    FFX_PARALLEL_FOR(context, padded)
    for (size_t k = 0; k < padded; k++)
        waves->rate[k] = (1 - waves->rate[k]) * surface->points[k].rate;
}

static ffx_status prepare(ffx_context *context, ffx_waves *waves, const ffx_surface *surface)
{
    const size_t count = surface->linked, padded = count + FFX_GROUP;
    const ffx_neighbour_search search = {&surface->cells, surface->position, surface->position,
                                         count, FFX_WAVE_RADIUS * surface->spacing};
    FFX_TRY(ffx_neighbours_find(context, &waves->neighbours, &search));
    FFX_TRY(FFX_RESERVE(context, waves->couplings, waves->neighbours.row_count * FFX_GROUP));
    FFX_TRY(FFX_RESERVE(context, waves->height, padded));
    FFX_TRY(FFX_RESERVE(context, waves->rate, padded));
    FFX_TRY(FFX_RESERVE(context, waves->excitation, padded));
    FFX_TRY(FFX_RESERVE(context, waves->field, padded));
    load_rates(context, waves, surface);
    FFX_PARALLEL_FOR(context, count)
    for (size_t k = 0; k < padded; k++) {
        waves->height[k] = surface->points[k].height;
        waves->excitation[k] = surface->points[k].excitation;
        waves->field[k] = 0;
    }
    FFX_DISPATCH(context, ffx_waves_couple)(context, waves, surface);
    return FFX_OK;
}

/* The height of a source at full strength. */
static float source_height(const ffx_wave_settings *settings, double phase)
{
    double sum = 0;
    for (int octave = 0; octave < settings->octaves; octave++)
        sum += ldexp(cos(ldexp(phase, -octave)), octave);
    return (float)sum * settings->amplitude;
}

static void set_field(const ffx_context *context, ffx_waves *waves, const ffx_surface *surface,
                      float source)
{
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t k = 0; k < surface->linked; k++) {
        const uint32_t real = surface->original[k];
        waves->field[k] = waves->height[real] + source * waves->excitation[real];
    }
}

ffx_status ffx_waves_advance(ffx_context *context, ffx_waves *waves, ffx_surface *surface,
                             const ffx_wave_settings *settings, double dt, double *phase,
                             uint32_t *substeps)
{
    FFX_TRY(prepare(context, waves, surface));
    const double frequency = 2 * FFX_PI * settings->speed / settings->wavelength;
    ffx_substeps time = {.total = dt, .head_start = FFX_SURFACE_SHARE, .elements = surface->linked};
    for (; time.done < dt; ffx_substeps_complete(&time)) {
        FFX_TRY(ffx_substeps_next(context, &time, COURANT * surface->spacing / settings->speed, 0));
        set_field(context, waves, surface, source_height(settings, *phase + frequency * time.done));
        FFX_DISPATCH(context, ffx_waves_substep)
        (context, waves, surface->linked, settings, (float)time.length);
    }
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t k = 0; k < surface->linked; k++) {
        surface->points[k].height = waves->height[k];
        surface->points[k].rate = waves->rate[k];
    }
    *phase = fmod(*phase + frequency * dt, ldexp(FFX_PI, FFX_MAX_OCTAVES));
    *substeps = time.count;
    return FFX_OK;
}

void ffx_waves_excite(const ffx_context *context, ffx_waves *waves, ffx_surface *surface,
                      const ffx_wave_settings *settings, double dt)
{
    float *curvature = waves->rate; /* The points have the rates by now. */
    FFX_DISPATCH(context, ffx_waves_measure_curvature)(context, surface, curvature);
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t k = 0; k < surface->linked; k++)
        waves->field[k] = curvature[surface->original[k]];
    FFX_DISPATCH(context, ffx_waves_smooth)(context, surface, waves->field, curvature);

    const float ramp = (float)(dt * settings->speed / (RAMP_PERIODS * settings->wavelength));
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t k = 0; k < surface->linked; k++) {
        const float excess =
            clamp_f((curvature[k] / settings->curvature - 1) / THRESHOLD_WIDTH, -1, 1);
        const float growth = 0.5f * excess * (3 - excess * excess);
        surface->points[k].excitation = clamp_f(waves->excitation[k] + growth * ramp, 0, 1);
    }
}

void ffx_waves_shade(const ffx_context *context, ffx_waves *waves, ffx_surface *surface)
{
    set_field(context, waves, surface, 0);
    FFX_DISPATCH(context, ffx_waves_tilt_normals)(context, waves, surface);
}

void ffx_waves_free(ffx_waves *waves)
{
    ffx_neighbours_free(&waves->neighbours);
    ffx_free(waves->couplings);
    ffx_free(waves->height);
    ffx_free(waves->rate);
    ffx_free(waves->excitation);
    ffx_free(waves->field);
}
