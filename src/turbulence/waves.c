/* Wave simulation and wave seeding on the surface points. */
#include "turbulence/waves.h"

#include "core/memory.h"
#include "core/substeps.h"

#define RAMP_PERIODS 1.0 /* A source grows to full strength, or fades, in this many periods. */
/* Sources fade at full rate this share below the threshold curvature, and grow at full rate this
 * share above it. */
#define THRESHOLD_WIDTH 0.4f

static void for_each_point(const ffx_context *context, const ffx_wave_job *job,
                           void (*body)(const void *job, ffx_range range))
{
    const size_t count = job->surface->sorted_count;
    ffx_parallel_for(context, 0, count, count, body, job);
}

static void mark_new_points(const void *data, ffx_range range)
{
    const ffx_wave_job *job = data;
    for (size_t k = range.begin; k < range.end; k++)
        job->waves->field[k] = job->surface->points[k].id >= job->surface->first_new_id;
}

/* Copies the points' waves to columns. New points copied their neighbours' rates, which would add
 * momentum wherever the surface stretches, and so pump up long waves. Each rate is therefore scaled
 * by the share of old points around it. `result` holds the share of new ones. */
static void load_waves(const void *data, ffx_range range)
{
    const ffx_wave_job *job = data;
    const ffx_waves *waves = job->waves;
    for (size_t k = range.begin; k < range.end; k++) {
        const ffx_surface_point *point = &job->surface->points[k];
        waves->height[k] = point->height;
        waves->rate[k] = (1 - waves->result[k]) * point->rate;
        waves->source_amplitude[k] = point->source_amplitude;
    }
}

static void store_waves(const void *data, ffx_range range)
{
    const ffx_wave_job *job = data;
    for (size_t k = range.begin; k < range.end; k++) {
        job->surface->points[k].height = job->waves->height[k];
        job->surface->points[k].rate = job->waves->rate[k];
    }
}

/* Loads the waves, and builds the Laplacian that all substeps share. */
static ffx_status prepare(ffx_context *context, ffx_waves *waves, const ffx_surface *surface)
{
    const size_t count = surface->sorted_count, padded = count + FFX_GROUP;
    const ffx_neighbour_search search = {&surface->cells, surface->position, surface->position,
                                         count, FFX_WAVE_RADIUS * surface->spacing};
    FFX_TRY(ffx_neighbours_find(context, &waves->neighbours, &search));
    FFX_TRY(FFX_RESERVE(context, waves->weights, waves->neighbours.row_count * FFX_GROUP));
    FFX_TRY(FFX_RESERVE(context, waves->height, padded));
    FFX_TRY(FFX_RESERVE(context, waves->rate, padded));
    FFX_TRY(FFX_RESERVE(context, waves->source_amplitude, padded));
    FFX_TRY(FFX_RESERVE(context, waves->field, padded));
    FFX_TRY(FFX_RESERVE(context, waves->result, padded));
    for (size_t k = count; k < padded; k++)
        waves->height[k] = waves->rate[k] = waves->field[k] = 0;

    const ffx_wave_job job = {.waves = waves, .surface = surface};
    for_each_point(context, &job, mark_new_points);
    for_each_point(context, &job, FFX_DISPATCH(context, ffx_waves_smooth));
    for_each_point(context, &job, load_waves);
    for_each_point(context, &job, FFX_DISPATCH(context, ffx_waves_build_laplacian));
    return FFX_OK;
}

/* The height of a source at full amplitude. Each octave has twice the period and twice the height
 * of the one before. */
static float source_height(const ffx_wave_settings *settings, double phase)
{
    double sum = 0;
    for (int octave = 0; octave < settings->octaves; octave++)
        sum += ldexp(cos(ldexp(phase, -octave)), octave);
    return (float)sum * settings->amplitude;
}

/* Sets `field` to the height plus the source. A ghost takes its original's value, so waves
 * reflect. */
static void add_sources(const void *data, ffx_range range)
{
    const ffx_wave_job *job = data;
    const ffx_waves *waves = job->waves;
    const float source = job->source_height;
    for (size_t k = range.begin; k < range.end; k++) {
        const uint32_t real = job->surface->original[k];
        waves->field[k] = waves->height[real] + source * waves->source_amplitude[real];
    }
}

ffx_status ffx_waves_advance(ffx_context *context, ffx_waves *waves, ffx_surface *surface,
                             const ffx_wave_settings *settings, double dt, double *phase,
                             uint32_t *substeps)
{
    FFX_TRY(prepare(context, waves, surface));
    const double frequency = 2 * FFX_PI * settings->speed / settings->wavelength;
    ffx_substeps time = {
        .total = dt, .head_start = FFX_SURFACE_SHARE, .elements = surface->sorted_count};
    ffx_wave_job job = {.waves = waves, .surface = surface, .settings = settings};
    for (; time.done < dt; ffx_substeps_complete(&time)) {
        FFX_TRY(ffx_substeps_next(context, &time,
                                  FFX_WAVE_COURANT * surface->spacing / settings->speed, 0));
        job.dt = time.length;
        job.source_height = source_height(settings, *phase + frequency * time.done);
        for_each_point(context, &job, add_sources);
        for_each_point(context, &job, FFX_DISPATCH(context, ffx_waves_substep));
    }
    for_each_point(context, &job, store_waves);
    *phase = fmod(*phase + frequency * dt, ldexp(FFX_PI, FFX_MAX_OCTAVES));
    *substeps = time.count;
    return FFX_OK;
}

/* Copies `result` to `field`, with each ghost taking its original's value. */
static void mirror_result(const void *data, ffx_range range)
{
    const ffx_wave_job *job = data;
    for (size_t k = range.begin; k < range.end; k++)
        job->waves->field[k] = job->waves->result[job->surface->original[k]];
}

/* Raises or lowers each source by a smooth step of the curvature, which is in `result`. */
static void update_sources(const void *data, ffx_range range)
{
    const ffx_wave_job *job = data;
    const ffx_wave_settings settings = *job->settings;
    const ffx_waves *waves = job->waves;
    const float ramp = (float)(job->dt * settings.speed / (RAMP_PERIODS * settings.wavelength));
    for (size_t k = range.begin; k < range.end; k++) {
        const float excess =
            clamp_f((waves->result[k] / settings.curvature - 1) / THRESHOLD_WIDTH, -1, 1);
        const float growth = 0.5f * excess * (3 - excess * excess);
        job->surface->points[k].source_amplitude =
            clamp_f(waves->source_amplitude[k] + growth * ramp, 0, 1);
    }
}

void ffx_waves_seed(const ffx_context *context, ffx_waves *waves, ffx_surface *surface,
                    const ffx_wave_settings *settings, double dt)
{
    const ffx_wave_job job = {.waves = waves, .surface = surface, .settings = settings, .dt = dt};
    for_each_point(context, &job, FFX_DISPATCH(context, ffx_waves_measure_curvature));
    for_each_point(context, &job, mirror_result);
    for_each_point(context, &job, FFX_DISPATCH(context, ffx_waves_smooth));
    for_each_point(context, &job, update_sources);
}

void ffx_waves_find_normals(const ffx_context *context, ffx_waves *waves, ffx_surface *surface)
{
    /* The sources drive the waves, but are not displayed. */
    const ffx_wave_job job = {.waves = waves, .surface = surface, .source_height = 0};
    for_each_point(context, &job, add_sources);
    for_each_point(context, &job, FFX_DISPATCH(context, ffx_waves_tilt_normals));
}

void ffx_waves_free(ffx_waves *waves)
{
    ffx_neighbours_free(&waves->neighbours);
    ffx_free(waves->weights);
    ffx_free(waves->height);
    ffx_free(waves->rate);
    ffx_free(waves->source_amplitude);
    ffx_free(waves->field);
    ffx_free(waves->result);
}
