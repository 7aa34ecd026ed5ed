/* The Laplacian on the fine points, the wave equation's substep, and curvature. */
#include "turbulence/stencil.h"
#include "turbulence/waves.h"

FFX_INLINE float *couplings_at(const ffx_waves *waves, const uint32_t *row)
{
    return waves->couplings + (row - waves->neighbours.indices);
}

typedef struct wave_neighbour {
    edge to;
    wide weight;
    wide2 at;
} wave_neighbour;

FFX_INLINE wave_neighbour neighbour_in(const ffx_surface *surface, const plane_fit *fit,
                                       wide3 place, wide3 normal, const uint32_t *row)
{
    const edge to = edge_to(surface, place, row);
    const wide weight = hat(to, 1 / (FFX_WAVE_RADIUS * surface->spacing));
    return (wave_neighbour){
        to, same_sheet(weight, normal, gather_records(surface->normals, row).vector),
        fit_coordinates(fit, to.offset)};
}

/* The mean over a circle of radius d exceeds the centre's value by d^2 / 4 Laplacians. On a
 * lopsided neighbourhood the gradient leaks into that mean, so a fitted gradient is taken out
 * again. */
static void couple_lanes(ffx_waves *waves, const ffx_surface *surface, size_t i)
{
    const ffx_neighbour_list list = ffx_neighbours_of(&waves->neighbours, i);
    const wide3 place = load_records(surface->places + i).vector;
    const wide3 normal = load_records(surface->normals + i).vector;
    const float closest = FFX_CROWDED * surface->spacing;
    plane_fit fit = fit_begin(normal);
    wide2 leak = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wave_neighbour other = neighbour_in(surface, &fit, place, normal, row);
        const wide coupling =
            other.weight / wide_max(other.to.squared, wide_set(closest * closest));
        const wide unrolled = coupling * other.to.length *
                              inverse_length(other.at.u * other.at.u + other.at.v * other.at.v);
        fit_add(&fit, other.at, wide_set(0), other.weight);
        leak = (wide2){leak.u + unrolled * other.at.u, leak.v + unrolled * other.at.v};
        wide_store(couplings_at(waves, row), coupling);
    }

    /* Couplings turn negative only at a torn rim, where they would make waves grow. */
    const wide2 lean = fit_solve(&fit, leak), centre = {fit.u / fit.total, fit.v / fit.total};
    wide sum = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wave_neighbour other = neighbour_in(surface, &fit, place, normal, row);
        const wide share = lean.u * (other.at.u - centre.u) + lean.v * (other.at.v - centre.v);
        const wide coupling =
            wide_positive_part(wide_load(couplings_at(waves, row)) - other.weight * share);
        sum += coupling;
        wide_store(couplings_at(waves, row), coupling);
    }

    const float most = FFX_MAX_COUPLING / (surface->spacing * surface->spacing);
    const wide scale = 1 / wide_max(wide_max((fit.total - 1) / 4, sum / most), wide_set(1e-6f));
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP)
        wide_store(couplings_at(waves, row), scale * wide_load(couplings_at(waves, row)));
}

void FFX_KERNEL(ffx_waves_couple)(const ffx_context *context, ffx_waves *waves,
                                  const ffx_surface *surface)
{
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t i = 0; i < surface->linked; i += FFX_LANES)
        couple_lanes(waves, surface, i);
}

/* Symplectic Euler. Scaling both height and rate damps every wavelength alike. */
void FFX_KERNEL(ffx_waves_substep)(const ffx_context *context, ffx_waves *waves, size_t count,
                                   const ffx_wave_settings *settings, float dt)
{
    const float push = dt * settings->speed * settings->speed;
    const float decay = expf(-settings->damping * dt), max_height = settings->max_height;
    const float max_rate =
        max_height * settings->speed * (float)(2 * FFX_PI) / settings->wavelength;
    FFX_PARALLEL_FOR(context, count)
    for (size_t i = 0; i < count; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&waves->neighbours, i);
        const wide own = wide_load(waves->field + i);
        wide laplacian = {0};
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP)
            laplacian +=
                wide_load(couplings_at(waves, row)) * (wide_gather(waves->field, row) - own);
        const wide rate = wide_load(waves->rate + i) + push * laplacian;
        const wide height = wide_load(waves->height + i) + dt * rate;
        wide_store(waves->rate + i, wide_clamp(decay * rate, -max_rate, max_rate));
        wide_store(waves->height + i, wide_clamp(decay * height, -max_height, max_height));
    }
}

void FFX_KERNEL(ffx_waves_tilt_normals)(const ffx_context *context, const ffx_waves *waves,
                                        ffx_surface *surface)
{
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t i = 0; i < surface->linked; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&waves->neighbours, i);
        const wide3 place = load_records(surface->places + i).vector;
        const wide3 normal = load_records(surface->normals + i).vector;
        const wide own = wide_load(waves->field + i);
        plane_fit fit = fit_begin(normal);
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wave_neighbour other = neighbour_in(surface, &fit, place, normal, row);
            fit_add(&fit, other.at, wide_gather(waves->field, row) - own, other.weight);
        }
        store_records(surface->spare_records + i, fit_normal(&fit, normal), wide_set(0));
    }
}

/* On a sphere, a neighbour at distance d lies d^2 / 2 curvatures below the tangent plane. Dividing
 * by the mean of d^2 makes the reading independent of how dense the points are. */
void FFX_KERNEL(ffx_waves_measure_curvature)(const ffx_context *context, const ffx_surface *surface,
                                             float *curvature)
{
    const float inverse_radius = 1 / surface->radius;
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t i = 0; i < surface->linked; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&surface->neighbours, i);
        const wide3 place = load_records(surface->places + i).vector;
        const wide3 normal = load_records(surface->normals + i).vector;
        wide above = {0}, squared = wide_set(1e-9f);
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const edge to = edge_to(surface, place, row);
            const wide weight = same_sheet(hat(to, inverse_radius), normal,
                                           gather_records(surface->normals, row).vector);
            above += weight * wide3_dot(to.offset, normal);
            squared += weight * to.squared;
        }
        wide_store(curvature + i, 2 * wide_abs(above) / squared);
    }
}

void FFX_KERNEL(ffx_waves_smooth)(const ffx_context *context, const ffx_surface *surface,
                                  const float *field, float *smoothed)
{
    const float inverse_radius = 1 / surface->radius;
    FFX_PARALLEL_FOR(context, surface->linked)
    for (size_t i = 0; i < surface->linked; i += FFX_LANES) {
        const ffx_neighbour_list list = ffx_neighbours_of(&surface->neighbours, i);
        const wide3 place = load_records(surface->places + i).vector;
        wide sum = wide_load(field + i), total = wide_set(1);
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wide weight = hat(edge_to(surface, place, row), inverse_radius);
            sum += weight * wide_gather(field, row);
            total += weight;
        }
        wide_store(smoothed + i, sum / total);
    }
}
