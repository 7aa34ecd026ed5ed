/* The Laplacian on the surface points, the wave equation's substep, and curvature. */
#include "turbulence/stencil.h"
#include "turbulence/waves.h"

FFX_INLINE float *weights_at(const ffx_waves *waves, const uint32_t *row)
{
    return waves->weights + (row - waves->neighbours.indices);
}

typedef struct wave_neighbour {
    edge to;
    wide weight;
    wide2 at;
} wave_neighbour;

FFX_INLINE wave_neighbour neighbour_in(const ffx_surface *surface, const plane_fit *fit,
                                       wide3 position, wide3 normal, const uint32_t *row)
{
    const edge to = edge_to(surface, position, row);
    const wide weight = hat(to, 1 / (FFX_WAVE_RADIUS * surface->spacing));
    return (wave_neighbour){to, same_sheet(weight, normal, gather_vec4(surface->normals, row).xyz),
                            fit_coordinates(fit, to.offset)};
}

/* The Laplacian's weights for the points from i on. The mean over a circle of radius d exceeds the
 * centre's value by d^2 / 4 times the Laplacian. In a lopsided neighbourhood the gradient adds to
 * that mean too, so the weights are corrected to cancel a fitted gradient. */
static void find_weights(const ffx_waves *waves, const ffx_surface *surface, size_t i)
{
    const ffx_neighbour_list list = ffx_neighbours_of(&waves->neighbours, i);
    const wide3 position = load_vec4(surface->packed_positions + i).xyz;
    const wide3 normal = load_vec4(surface->normals + i).xyz;
    const float closest = FFX_MIN_POINT_DISTANCE * surface->spacing;
    plane_fit fit = fit_begin(normal);
    wide2 first_moment = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wave_neighbour other = neighbour_in(surface, &fit, position, normal, row);
        const wide weight = other.weight / wide_max(other.to.squared, wide_set(closest * closest));
        const wide unrolled = weight * other.to.length *
                              inverse_length(other.at.u * other.at.u + other.at.v * other.at.v);
        fit_add(&fit, other.at, wide_set(0), other.weight);
        first_moment =
            (wide2){first_moment.u + unrolled * other.at.u, first_moment.v + unrolled * other.at.v};
        wide_store(weights_at(waves, row), weight);
    }

    /* Weights turn negative only at the edge of a hole, where they would make waves grow. */
    const wide2 correction = fit_solve(&fit, first_moment),
                centre = {fit.u / fit.total, fit.v / fit.total};
    wide sum = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wave_neighbour other = neighbour_in(surface, &fit, position, normal, row);
        const wide share =
            correction.u * (other.at.u - centre.u) + correction.v * (other.at.v - centre.v);
        const wide weight =
            wide_positive_part(wide_load(weights_at(waves, row)) - other.weight * share);
        sum += weight;
        wide_store(weights_at(waves, row), weight);
    }

    const float most = FFX_MAX_LAPLACIAN_WEIGHT / (surface->spacing * surface->spacing);
    const wide scale = 1 / wide_max(wide_max((fit.total - 1) / 4, sum / most), wide_set(1e-6f));
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP)
        wide_store(weights_at(waves, row), scale * wide_load(weights_at(waves, row)));
}

void FFX_SIMD_FUNCTION(ffx_waves_build_laplacian)(const void *data, ffx_range range)
{
    const ffx_wave_job *job = data;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES)
        find_weights(job->waves, job->surface, i);
}

/* Symplectic Euler. Scaling both height and rate damps every wavelength alike. */
void FFX_SIMD_FUNCTION(ffx_waves_substep)(const void *data, ffx_range range)
{
    const ffx_wave_job *job = data;
    const ffx_waves *waves = job->waves;
    const ffx_wave_settings *settings = job->settings;
    const float dt = (float)job->dt;
    const float stiffness_dt = dt * settings->speed * settings->speed;
    const float decay = expf(-settings->damping * dt), max_height = settings->max_height;
    const float max_rate =
        max_height * settings->speed * (float)(2 * FFX_PI) / settings->wavelength;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&waves->neighbours, i);
        const wide own = wide_load(waves->field + i);
        wide laplacian = {0};
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP)
            laplacian += wide_load(weights_at(waves, row)) * (wide_gather(waves->field, row) - own);
        const wide rate = wide_load(waves->rate + i) + stiffness_dt * laplacian;
        const wide height = wide_load(waves->height + i) + dt * rate;
        wide_store(waves->rate + i, wide_clamp(decay * rate, -max_rate, max_rate));
        wide_store(waves->height + i, wide_clamp(decay * height, -max_height, max_height));
    }
}

void FFX_SIMD_FUNCTION(ffx_waves_tilt_normals)(const void *data, ffx_range range)
{
    const ffx_wave_job *job = data;
    const ffx_waves *waves = job->waves;
    const ffx_surface *surface = job->surface;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&waves->neighbours, i);
        const wide3 position = load_vec4(surface->packed_positions + i).xyz;
        const wide3 normal = load_vec4(surface->normals + i).xyz;
        const wide own = wide_load(waves->field + i);
        plane_fit fit = fit_begin(normal);
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wave_neighbour other = neighbour_in(surface, &fit, position, normal, row);
            fit_add(&fit, other.at, wide_gather(waves->field, row) - own, other.weight);
        }
        store_vec4(surface->spare_vectors + i, fit_normal(&fit, normal), wide_set(0));
    }
}

/* On a sphere, a neighbour at distance d lies d^2 / 2 times the curvature below the tangent plane.
 * Dividing by the mean of d^2 makes the estimate independent of the density of points. */
void FFX_SIMD_FUNCTION(ffx_waves_measure_curvature)(const void *data, ffx_range range)
{
    const ffx_wave_job *job = data;
    const ffx_surface *surface = job->surface;
    float *curvature = job->waves->result;
    const float inverse_radius = 1 / surface->radius;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&surface->neighbours, i);
        const wide3 position = load_vec4(surface->packed_positions + i).xyz;
        const wide3 normal = load_vec4(surface->normals + i).xyz;
        wide above = {0}, squared = wide_set(1e-9f);
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const edge to = edge_to(surface, position, row);
            const wide weight =
                same_sheet(hat(to, inverse_radius), normal, gather_vec4(surface->normals, row).xyz);
            above += weight * wide3_dot(to.offset, normal);
            squared += weight * to.squared;
        }
        wide_store(curvature + i, 2 * wide_abs(above) / squared);
    }
}

void FFX_SIMD_FUNCTION(ffx_waves_smooth)(const void *data, ffx_range range)
{
    const ffx_wave_job *job = data;
    const ffx_surface *surface = job->surface;
    const float *field = job->waves->field;
    float *smoothed = job->waves->result;
    const float inverse_radius = 1 / surface->radius;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&surface->neighbours, i);
        const wide3 position = load_vec4(surface->packed_positions + i).xyz;
        wide sum = wide_load(field + i), total = wide_set(1);
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wide weight = hat(edge_to(surface, position, row), inverse_radius);
            sum += weight * wide_gather(field, row);
            total += weight;
        }
        wide_store(smoothed + i, sum / total);
    }
}
