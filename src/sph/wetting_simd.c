#include "sph/wetting.h"

#include "core/parallel.h"
#include "sph/records.h"

/* Resting liquid stands 1.17 spacings from a sheet of samples, where the density that they add
 * falls by 0.67 per spacing. This factor makes the sheet bear the true pressure. */
#define PRESSURE_FACTOR 1.5f

/* How far ahead pressure looks, in contact substeps. That damps the ringing of light cloth. */
#define LOOK_AHEAD 0.5f

enum {
    PAIR_WORK = 2 /* The cost of one list, for the choice of threads. */
};

static size_t wet_sample(const ffx_wetting *wetting, size_t k)
{
    return wetting->wet_groups[k / FFX_GROUP] + k % FFX_GROUP;
}

void FFX_KERNEL(ffx_wetting_weigh_samples)(const ffx_context *context, const ffx_sph_model *model,
                                           ffx_wetting *wetting)
{
    const ffx_wet_side *samples = &wetting->samples;
    const float inverse_support2 = 1 / (model->support * model->support);
    for (size_t b = 0; b < samples->count; b += FFX_LANES) {
        store_field(samples->records + 8 * b, 8, wide3_load(samples->position, b), wide_set(0));
        store_field(samples->records + 8 * b + 4, 8, (wide3){0}, wide_set(0));
    }
    ffx_sph_pad_records(samples->records, 8, samples->count, FFX_SPH_FAR);

    const size_t wet_count = wetting->wet_group_count * FFX_GROUP;
    FFX_PARALLEL_FOR(context, wet_count)
    for (size_t k = 0; k < wet_count; k += FFX_LANES) {
        const wide3 position = wide3_load(wetting->wet_position, k);
        const ffx_neighbour_list list = ffx_neighbours_of(&wetting->sample_neighbours, k);
        wide sum = wide_set(0);
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wide3 offset = wide3_sub(position, gather_field(samples->records, 8, row).vector);
            sum += poly6(wide_positive_part(1 - wide3_dot(offset, offset) * inverse_support2));
        }
        wide_store(wetting->volume + wet_sample(wetting, k), 1 / wide_max(sum, wide_set(1)));
    }
}

void FFX_KERNEL(ffx_wetting_place_samples)(const ffx_context *context, ffx_wetting *wetting,
                                           const ffx_boundary *boundary)
{
    const ffx_wet_side *samples = &wetting->samples;
    FFX_PARALLEL_FOR(context, wetting->wet_group_count * FFX_GROUP)
    for (size_t group = 0; group < wetting->wet_group_count; group++) {
        const size_t first = wetting->wet_groups[group];
        for (size_t b = first; b < first + FFX_GROUP && b < samples->count; b++) {
            const ffx_boundary_sample *sample = &boundary->samples[samples->index[b]];
            quad position = {0}, velocity = {0};
            FFX_UNROLL
            for (int c = 0; c < 3; c++) {
                const uint32_t vertex = sample->vertex[c];
                position +=
                    sample->weight[c] * quad_load((const float *)&boundary->position[vertex]);
                velocity +=
                    sample->weight[c] * quad_load((const float *)&boundary->velocity[vertex]);
            }
            position[3] = wetting->volume[b];
            quad_store(samples->records + 8 * b, position);
            quad_store(samples->records + 8 * b + 4, velocity);
        }
    }
}

void FFX_KERNEL(ffx_wetting_cover)(const ffx_context *context, const ffx_sph_model *model,
                                   const ffx_wetting *wetting, ffx_sph_liquid *liquid)
{
    const ffx_wet_side *particles = &wetting->particles;
    const float inverse_support2 = 1 / (model->support * model->support);
    FFX_PARALLEL_FOR(context, particles->count)
    for (size_t i = 0; i < particles->count; i += FFX_LANES) {
        const wide3 position = wide3_load(wetting->particles.position, i);
        const ffx_neighbour_list list = ffx_neighbours_of(&particles->near, i);
        wide cover = wide_set(0);
        for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
            const wide_field sample = gather_field(wetting->samples.records, 8, row);
            const wide3 offset = wide3_sub(position, sample.vector);
            cover += sample.scalar *
                     poly6(wide_positive_part(1 - wide3_dot(offset, offset) * inverse_support2));
        }
        for (size_t lane = 0; lane < FFX_LANES && i + lane < particles->count; lane++)
            liquid->boundary_cover[particles->index[i + lane]] = cover[lane];
    }
}

/* A point and a row of the other side's records. Both sides see the same numbers, so action and
 * reaction agree. */
typedef struct pair {
    wide3 offset; /* Away from the other. */
    wide nearness2, closing, friction;
    wide scalar; /* The other's. */
} pair;

FFX_INLINE pair pair_with(const float *records, const uint32_t *row, wide3 position, wide3 velocity,
                          float support2, float friction)
{
    const wide_field other = gather_field(records, 8, row);
    const wide3 offset = wide3_sub(position, other.vector);
    const wide3 lag = wide3_sub(gather_field(records + 4, 8, row).vector, velocity);
    const wide distance2 = wide3_dot(offset, offset), closing = wide3_dot(offset, lag);
    return (pair){offset, wide_positive_part(1 - distance2 * (1 / support2)), closing,
                  sample_friction(wide_positive_part(closing), distance2, friction, support2),
                  other.scalar};
}

FFX_INLINE void push_particles(const ffx_sph_model *model, ffx_wetting *wetting,
                               ffx_contact_substep substep, size_t i)
{
    const float support2 = model->support * model->support;
    const wide3 velocity = wide3_load(wetting->velocity, i);
    /* This path ends where the liquid's own drift will put the particle. */
    const wide3 position = wide3_add_scaled(wide3_load(wetting->particles.position, i), velocity,
                                            wide_set(substep.elapsed));
    const ffx_neighbour_list list = ffx_neighbours_of(&wetting->particles.near, i);

    wide cover = wide_set(0), rise = wide_set(0);
    wide3 away = {0}, rubbing = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const pair with = pair_with(wetting->samples.records, row, position, velocity, support2,
                                    substep.friction);
        const wide slope = with.scalar * poly6_slope(with.nearness2);
        cover += with.scalar * poly6(with.nearness2);
        rise += slope * with.closing;
        away = wide3_add_scaled(away, with.offset, slope);
        rubbing = wide3_add_scaled(rubbing, with.offset, slope * with.friction);
    }
    const wide excess = wide_load(wetting->other_excess + i) + cover +
                        rise * (LOOK_AHEAD * substep.length / support2);
    const wide pressure =
        PRESSURE_FACTOR * model->sound_speed * model->sound_speed * wide_positive_part(excess);
    store_field(wetting->particles.records + 8 * i, 8, position, pressure);
    store_field(wetting->particles.records + 8 * i + 4, 8, velocity, wide_set(0));

    const wide3 acceleration =
        wide3_add_scaled(wide3_load(wetting->acceleration, i),
                         wide3_add_scaled(rubbing, away, pressure), wide_set(1 / support2));
    wide3_store(wetting->velocity, i,
                wide3_add_scaled(velocity, acceleration, wide_set(substep.length)));
}

FFX_INLINE void push_samples(const ffx_sph_model *model, const ffx_wetting *wetting, float friction,
                             size_t b)
{
    const ffx_wet_side *samples = &wetting->samples;
    const float support2 = model->support * model->support;
    const ffx_neighbour_list list = ffx_neighbours_of(&samples->near, b);
    const wide_field place = load_field(samples->records + 8 * b, 8);
    const wide3 velocity = load_field(samples->records + 8 * b + 4, 8).vector;

    wide3 sum = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const pair with =
            pair_with(wetting->particles.records, row, place.vector, velocity, support2, friction);
        sum = wide3_add_scaled(sum, with.offset,
                               poly6_slope(with.nearness2) * (with.scalar + with.friction));
    }
    wide3_store(wetting->force, b, wide3_scale(sum, place.scalar * (model->mass / support2)));
}

void FFX_KERNEL(ffx_wetting_exchange)(const ffx_context *context, const ffx_sph_model *model,
                                      ffx_wetting *wetting, ffx_contact_substep substep)
{
    FFX_PARALLEL_FOR(context, wetting->particles.count * PAIR_WORK)
    for (size_t i = 0; i < wetting->particles.count; i += FFX_LANES)
        push_particles(model, wetting, substep, i);
    ffx_sph_pad_records(wetting->particles.records, 8, wetting->particles.count, FFX_SPH_FAR);

    const size_t wet_count = wetting->wet_group_count * FFX_GROUP;
    FFX_PARALLEL_FOR(context, wet_count * PAIR_WORK)
    for (size_t k = 0; k < wet_count; k += FFX_LANES)
        push_samples(model, wetting, substep.friction, wet_sample(wetting, k));
}
