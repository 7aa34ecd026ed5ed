/* DFSPH's loops over the particles on the CPU. Pressure is never negative, so each solve is a
 * complementarity problem. It takes projected Jacobi steps with the momentum of Chebyshev
 * polynomials of the fourth kind (Lottes 2023, "Optimal polynomial smoothers for multigrid
 * V-cycles"), which need no inner products. */
#include "sph/coincident_math.h"

#include "sph/records.h"

#include "sph/pressure/dfsph_math.h"

typedef int16_t wide_short __attribute__((vector_size(2 * FFX_LANES), aligned(2), may_alias));

FFX_INLINE wide load_slopes(const int16_t *from)
{
#ifdef FFX_WIDE_AVX2
    return wide_from_int((wide_int)_mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i *)from)));
#else
    return wide_from_int(__builtin_convertvector(*(const wide_short *)from, wide_int));
#endif
}

/* Returns the slopes as they were stored. */
FFX_INLINE wide store_slopes(int16_t *to, wide slope)
{
    const wide_int whole = wide_to_int(slope * (1 / SLOPE_UNIT) + 0.5f);
    *(wide_short *)to = __builtin_convertvector(whole, wide_short);
    return wide_from_int(whole) * SLOPE_UNIT;
}

FFX_INLINE int16_t *slopes_of(const ffx_sph_job *job, ffx_neighbour_list list)
{
    return job->sph->dfsph.slopes + (list.begin - job->liquid->neighbours.indices);
}

typedef struct wide_findings {
    wide target_density, warm_stiffness;
} wide_findings;

FFX_INLINE wide_findings predict_at(const ffx_sph_job *job, size_t i, size_t end,
                                    wide_unpaired *unpaired)
{
    const ffx_sph_model *model = job->model;
    ffx_sph_liquid *liquid = job->liquid;
    const float *positions = liquid->positions, *velocities = liquid->velocities;
    const float inverse_support = 1 / model->support;
    const bool held = is_held(job->solids->sides, model->gravity);
    const friction_constants constants = friction_constants_of(model, held);
    const wide_record own = load_records(positions + 4 * i, 4);
    const wide3 velocity = wide3_load(job->set->velocity, i);
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    int16_t *slopes = slopes_of(job, list);

    wide_pair_sums sums = {.weights = wide_set(1)};
    for (const uint32_t *row = list.begin; row < list.end; row += BATCH_ROWS * FFX_GROUP) {
        const size_t rows = batch_rows(row, list);
        wide_pair pairs[BATCH_ROWS];
        wide rises[BATCH_ROWS];
        for (size_t k = 0; k < rows; k++) {
            const wide_record other = gather_records(positions, 4, row + FFX_GROUP * k);
            pairs[k] = pair_at(wide3_sub(own.vector, other.vector), inverse_support, true);
            PREFETCH_ENTRIES(row + FFX_GROUP * k);
            rises[k] = other.scalar - own.scalar;
        }
        for (size_t k = 0; k < rows; k++, slopes += FFX_GROUP) {
            pairs[k].slope = store_slopes(slopes, pairs[k].slope);
            add_density_terms(&sums, pairs[k], rises[k]);
        }
        for (size_t k = 0; k < rows; k++)
            add_to_gradient_sums(&sums.gradient, pairs[k], rises[k]);
        for (size_t k = 0; k < rows; k++)
            add_velocity_terms(
                &sums, constants, pairs[k],
                wide3_sub(gather_records(velocities, 4, row + FFX_GROUP * k).vector, velocity),
                own.scalar, rises[k]);
    }
    const wide_prediction found =
        prediction_of(model, &sums, solids_at(liquid, i), velocity, own.scalar, held, job->dt);
    wide3_store(liquid->next_velocity, i, found.velocity);

    ffx_dfsph *dfsph = &job->sph->dfsph;
    const wide target_density = record_density(model, liquid, i, found.density,
                                               overload_at(model, own.vector, own.scalar), job->dt);
    wide_store(dfsph->bias + i,
               found.missed_rate - allowed_rate(model, found.density - target_density,
                                                found.gradient.interior, job->dt));
    wide_store(dfsph->alpha + i, found.alpha);
    wide3_store(dfsph->own_slope, i, found.own_slope);
    wide3_store(dfsph->ordering, i, found.ordering);
    wide3_store(dfsph->unfelt, i, found.unfelt);
    record_gradient(job, i, end, &found.gradient, unpaired);
    wide_store(dfsph->warm_pressure + i, found.gradient.pressure);
    wide_store(dfsph->pressure_scale + i, found.pressure_scale);
    return (wide_findings){target_density, found.warm_stiffness};
}

/* After the unpaired sums come the warm stiffness, and whether particles may coincide. */
static ffx_sph_sums predict(const ffx_sph_job *job, ffx_range range)
{
    wide highest = wide_set(0), stiffness = wide_set(0);
    wide_unpaired unpaired = {0};
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const wide_findings found = predict_at(job, i, range.end, &unpaired);
        highest = wide_max(highest, wide_keep(wide_before(i, range.end), found.target_density));
        stiffness += wide_keep(wide_before(i, range.end), found.warm_stiffness);
    }
    ffx_sph_sums sums = sums_of_unpaired(unpaired);
    sums.at[6] = wide_sum(stiffness);
    sums.at[7] = wide_largest(highest) > COINCIDENT_DENSITY;
    return sums;
}

void FFX_SIMD_FUNCTION(ffx_dfsph_predict)(const ffx_sph_job *job)
{
    const ffx_sph_sums sums = ffx_sph_sum_particles(job, job->set->count, predict);
    keep_unpaired(job, &sums);
    job->sph->dfsph.warm_stiffness = sums.at[6];
    job->liquid->may_coincide = sums.at[7] > 0;
}

FFX_INLINE void store_impulse(const ffx_sph_job *job, size_t i, wide impulse)
{
    store_records(job->liquid->positions + 4 * i, 4, wide3_load(job->set->position, i), impulse);
}

/* Positions are taken from the first particle's, so that their products keep their precision. */
FFX_INLINE wide3 local_position(const ffx_sph_job *job, size_t i)
{
    return wide3_sub(wide3_load(job->set->position, i), wide3_set(v3_load(job->set->position, 0)));
}

/* The record's scalar is the position times the velocity, so that rate_at needs no other record. */
FFX_INLINE void store_velocity(const ffx_sph_job *job, size_t i, wide3 velocity)
{
    store_records(job->liquid->velocities + 4 * i, 4, velocity,
                  wide3_dot(local_position(job, i), velocity));
}

static void begin_divergence(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        store_impulse(job, i, wide_set(0));
        store_velocity(job, i, wide3_load(job->liquid->next_velocity, i));
    }
}

void FFX_SIMD_FUNCTION(ffx_dfsph_begin_divergence)(const ffx_sph_job *job)
{
    ffx_sph_for_particles(job, job->set->count / 4, begin_divergence);
    pad_liquid_records(job);
}

/* In the divergence solve it also sets previous_pressure. */
FFX_INLINE void apply_pressure_gradient_at(const ffx_sph_job *job, size_t i)
{
    const ffx_sph_liquid *liquid = job->liquid;
    const ffx_dfsph *dfsph = &job->sph->dfsph;
    const float *positions = liquid->positions;
    const wide_record own = load_records(positions + 4 * i, 4);
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    const int16_t *slopes = slopes_of(job, list);
    wide3 sum = {0};
    wide impulses = wide_set(0), all_slopes = impulses;
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP, slopes += FFX_GROUP) {
        PREFETCH_ENTRIES(row);
        PREFETCH_ENTRIES(slopes);
        const wide_record other = gather_records(positions, 4, row);
        const wide slope = load_slopes(slopes), weighted = other.scalar * slope;
        sum = wide3_add_scaled(sum, wide3_sub(own.vector, other.vector), weighted);
        impulses += weighted;
        all_slopes += slope;
    }
    const wide3 own_slope = wide3_load(dfsph->own_slope, i);
    const wide3 pushed = wide3_add_scaled(wide3_scale(own_slope, own.scalar), sum,
                                          wide_set(job->model->gradient_scale * SLOPE_UNIT));
    const wide3 change = wide3_select(wide_load(dfsph->alpha + i) > 0, pushed, (wide3){0});
    if (dfsph->rules.of_density) {
        store_velocity(job, i, wide3_add(change, wide3_load(dfsph->ordering, i)));
        return;
    }
    store_velocity(job, i, wide3_add(change, wide3_load(liquid->next_velocity, i)));
    wide_store(liquid->previous_pressure->columns[0] + i,
               next_pressure(job->model, wide_load(dfsph->warm_pressure + i), own.scalar,
                             wide_load(liquid->interior + i), impulses - own.scalar * all_slopes,
                             all_slopes, job->dt));
}

static void apply_pressure_gradient(const void *job, ffx_range range)
{
    for (size_t i = range.begin; i < range.end; i += FFX_LANES)
        apply_pressure_gradient_at(job, i);
}

void FFX_SIMD_FUNCTION(ffx_dfsph_apply_pressure_gradient)(const ffx_sph_job *job)
{
    ffx_sph_for_particles(job, job->set->count, apply_pressure_gradient);
    pad_liquid_records(job);
}

FFX_INLINE wide least_impulse(const ffx_sph_job *job, size_t i)
{
    const ffx_dfsph *dfsph = &job->sph->dfsph;
    return least_impulse_of(job->model, dfsph->rules.of_density,
                            wide_load(job->liquid->interior + i),
                            wide_load(dfsph->warm_pressure + i), job->dt);
}

FFX_INLINE wide range_above(const ffx_sph_job *job, wide least)
{
    const ffx_dfsph_rules *rules = &job->sph->dfsph.rules;
    return impulse_range(rules->of_density, least, rules->max_impulse);
}

/* Returns the rate of compression. */
FFX_INLINE wide rate_at(const ffx_sph_job *job, size_t i)
{
    const ffx_dfsph *dfsph = &job->sph->dfsph;
    const float *velocities = job->liquid->velocities;
    const wide3 position = local_position(job, i);
    const ffx_neighbour_list list = ffx_neighbours_of(&job->liquid->neighbours, i);
    const int16_t *slopes = slopes_of(job, list);
    wide sums[4] = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP, slopes += FFX_GROUP) {
        PREFETCH_ENTRIES(row);
        PREFETCH_ENTRIES(slopes);
        wide_add_records(sums, velocities, 4, row, load_slopes(slopes));
    }
    wide_transpose4(sums);
    const wide sum = wide3_dot(position, (wide3){sums[0], sums[1], sums[2]}) - sums[3];
    return sum * (job->model->gradient_scale * SLOPE_UNIT) -
           wide3_dot(wide3_load(dfsph->own_slope, i), load_records(velocities + 4 * i, 4).vector) +
           wide_load(dfsph->bias + i);
}

static ffx_sph_sums sum_unfelt(const ffx_sph_job *job, ffx_range range)
{
    wide_unpaired sums = {0};
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const wide pressure = load_records(job->liquid->positions + 4 * i, 4).scalar / job->dt;
        add_unpaired(job, i, range.end,
                     wide3_scale(wide3_load(job->sph->dfsph.unfelt, i), -pressure), &sums);
    }
    return sums_of_unpaired(sums);
}

void FFX_SIMD_FUNCTION(ffx_dfsph_sum_unfelt)(const ffx_sph_job *job)
{
    const ffx_sph_sums sums = ffx_sph_sum_particles(job, job->set->count / 4, sum_unfelt);
    keep_unpaired(job, &sums);
}

/* Keeps the divergence solve's results, and returns the compression that the new velocities would
 * leave. */
FFX_INLINE wide begin_density_at(const ffx_sph_job *job, size_t i)
{
    ffx_sph_liquid *liquid = job->liquid;
    const ffx_dfsph *dfsph = &job->sph->dfsph;
    const float rest_density = job->model->rest_density;
    const wide pressure = wide_load(liquid->previous_pressure->columns[0] + i);
    wide_store(liquid->pressure->columns[0] + i, pressure * wide_load(dfsph->pressure_scale + i));
    wide3_store(liquid->next_velocity, i,
                solved_velocity(load_records(liquid->velocities + 4 * i, 4).vector,
                                wide3_load(dfsph->unfelt, i),
                                load_records(liquid->positions + 4 * i, 4).scalar));
    store_impulse(job, i, wide_set(0));

    const wide compression = wide_load(liquid->density->columns[0] + i) / rest_density -
                             wide_load(liquid->target_density->columns[0] + i);
    const wide predicted =
        compression_after(job->model, compression, wide_load(job->liquid->interior + i),
                          wide_load(dfsph->rate + i), job->dt);
    wide_store(dfsph->bias + i, predicted);
    return predicted;
}

/* A particle's error: its compression, or in the divergence solve also expansion under pressure.
 * `impulse` counts from the least. */
FFX_INLINE wide error_of(const ffx_sph_job *job, size_t i, wide rate, wide impulse)
{
    if (job->sph->dfsph.rules.of_density)
        return wide_positive_part(rate);
    return divergence_error(rate, impulse, wide_load(job->sph->dfsph.alpha + i), job->dt);
}

/* Sets the rates, and sums the error, the removable error and the rate times the warm pressure. */
FFX_INLINE ffx_sph_sums find_rates(const ffx_sph_job *job, ffx_range range, bool at_density_start)
{
    wide errors = wide_set(0), removable = wide_set(0), along_warm = wide_set(0);
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const wide rate = at_density_start ? begin_density_at(job, i) : rate_at(job, i);
        wide_store(job->sph->dfsph.rate + i, rate);
        const wide_int present = wide_before(i, range.end);
        const wide least = least_impulse(job, i),
                   impulse = load_records(job->liquid->positions + 4 * i, 4).scalar - least;
        const wide error = wide_keep(present, error_of(job, i, rate, impulse));
        errors += error;
        removable += wide_keep(is_removable(impulse, range_above(job, least)), error);
        along_warm += wide_keep(present, rate * wide_load(job->sph->dfsph.warm_pressure + i));
    }
    return (ffx_sph_sums){{wide_sum(errors), wide_sum(removable), wide_sum(along_warm)}};
}

static ffx_sph_sums compute_divergence(const ffx_sph_job *job, ffx_range range)
{
    return find_rates(job, range, false);
}

static ffx_sph_sums begin_density(const ffx_sph_job *job, ffx_range range)
{
    return find_rates(job, range, true);
}

static void store_residual(const ffx_sph_job *job, ffx_sph_sums sums)
{
    ffx_dfsph *dfsph = &job->sph->dfsph;
    const double count = (double)job->set->count;
    dfsph->residual = (ffx_dfsph_residual){.error = (float)(sums.at[0] / count),
                                           .removable = (float)(sums.at[1] / count),
                                           .along_warm = (float)sums.at[2],
                                           .warm_stiffness = (float)dfsph->warm_stiffness};
}

void FFX_SIMD_FUNCTION(ffx_dfsph_compute_divergence)(const ffx_sph_job *job)
{
    store_residual(job, ffx_sph_sum_particles(job, job->set->count, compute_divergence));
}

void FFX_SIMD_FUNCTION(ffx_dfsph_begin_density)(const ffx_sph_job *job)
{
    store_residual(job, ffx_sph_sum_particles(job, job->set->count, begin_density));
}

static void update_impulses(const void *opaque, ffx_range range)
{
    const ffx_sph_job *job = opaque;
    const ffx_dfsph *dfsph = &job->sph->dfsph;
    const int degree = (int)(dfsph->progress.iterations % FFX_DFSPH_MAX_DEGREE);
    const float warm_scale = dfsph->progress.warm_scale;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const wide impulse = load_records(job->liquid->positions + 4 * i, 4).scalar +
                             warm_scale * wide_load(dfsph->warm_pressure + i);
        const wide least = least_impulse(job, i);
        const wide next = chebyshev_step(degree, impulse, wide_load(dfsph->previous_impulse + i),
                                         wide_load(dfsph->alpha + i), wide_load(dfsph->rate + i),
                                         least, range_above(job, least));
        wide_store(dfsph->previous_impulse + i, impulse);
        store_impulse(job, i, next);
    }
}

void FFX_SIMD_FUNCTION(ffx_dfsph_update_impulses)(const ffx_sph_job *job)
{
    ffx_sph_for_particles(job, job->set->count / 4, update_impulses);
    pad_liquid_records(job);
}
