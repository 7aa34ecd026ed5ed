/* The passes of DFSPH. Pressure is never negative, so each solve is a complementarity problem. It
 * takes projected Jacobi steps with the momentum of Chebyshev polynomials of the fourth kind
 * (Lottes 2023, "Optimal polynomial smoothers for multigrid V-cycles"), which need no inner
 * products. */
#include "sph/dfsph.h"

#include "sph/pairs.h"

#include "sph/dfsph_math.h"

/* Slopes run from 0 to 12, and are kept in 16 bits. */
#define SLOPE_UNIT (12.0f / 32000)

typedef int16_t wide_short __attribute__((vector_size(2 * FFX_LANES), aligned(2), may_alias));

FFX_INLINE wide load_slopes(const int16_t *from)
{
#ifdef FFX_WIDE_AVX2
    return wide_from_int((wide_int)_mm256_cvtepi16_epi32(_mm_loadu_si128((const __m128i *)from)));
#else
    return wide_from_int(__builtin_convertvector(*(const wide_short *)from, wide_int));
#endif
}

FFX_INLINE void store_slopes(int16_t *to, wide slope)
{
    const wide_int whole = wide_to_int(slope * (1 / SLOPE_UNIT) + 0.5f);
    *(wide_short *)to = __builtin_convertvector(whole, wide_short);
}

FFX_INLINE int16_t *slopes_of(const ffx_dfsph_task *task, ffx_neighbour_list list)
{
    return task->dfsph->slopes + (list.begin - task->liquid->neighbours.indices);
}

ffx_dfsph_moments FFX_KERNEL(ffx_dfsph_average)(const ffx_context *context,
                                                const ffx_sph_liquid *liquid)
{
    const ffx_blocks blocks = ffx_blocks_of(liquid->set->count, FFX_SPH_BLOCK);
    double pressures[FFX_MAX_BLOCKS], squares[FFX_MAX_BLOCKS], speeds[FFX_MAX_BLOCKS];
    FFX_PARALLEL_FOR(context, blocks.total / 8)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        wide sum = wide_set(0), square = sum, speed2 = sum;
        for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
            const wide_int present = wide_before(i, range.end);
            const wide pressure = wide_keep(present, wide_load(liquid->memory->columns[0] + i));
            const wide3 velocity = wide3_load(liquid->set->velocity, i);
            sum += pressure;
            square += pressure * pressure;
            speed2 += wide_keep(present, wide3_dot(velocity, velocity));
        }
        pressures[block] = wide_sum(sum);
        squares[block] = wide_sum(square);
        speeds[block] = wide_sum(speed2);
    }
    const double share = 1 / fmax((double)blocks.total, 1);
    return (ffx_dfsph_moments){share * ffx_blocks_sum(blocks, pressures),
                               share * ffx_blocks_sum(blocks, squares),
                               share * ffx_blocks_sum(blocks, speeds)};
}

typedef struct wide_measures {
    wide unloaded, warm_stiffness;
} wide_measures;

FFX_INLINE wide_measures measure(const ffx_dfsph_task *task, size_t i)
{
    const ffx_sph_model *model = task->model;
    ffx_sph_liquid *liquid = task->liquid;
    const float *places = liquid->places, *motions = liquid->motions;
    const float inverse_support = 1 / model->support;
    const pair_law law = pair_law_of(model);
    const wide_field own = load_field(places + 4 * i, 4);
    const wide3 velocity = wide3_load(liquid->set->velocity, i);
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    int16_t *slopes = slopes_of(task, list);

    wide_survey sums = {.weights = wide_set(1)};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP, slopes += FFX_GROUP) {
        const wide_field other = gather_field(places, 4, row);
        const wide_pair pair = pair_at(wide3_sub(own.vector, other.vector), inverse_support, true);
        store_slopes(slopes, pair.slope);
        survey_pair(&sums, law, pair, wide3_sub(gather_field(motions, 4, row).vector, velocity),
                    own.scalar + other.scalar);
    }
    const wide_solids solids = solids_at(liquid, i);
    wide3_store(liquid->next_velocity, i,
                accelerated(model, solids, velocity, wide3_add(sums.force, sums.pressed),
                            own.scalar, task->dt));

    ffx_dfsph *dfsph = task->dfsph;
    const wide density = model->density_scale * sums.weights + solids.cover;
    const wide unloaded = record_density(model, liquid, i, density, task->dt);
    const wide_footing footing = footing_of(model, &sums, solids, own.scalar);
    wide_store(dfsph->bias + i, -room_rate(model, density - unloaded, task->dt));
    wide_store(dfsph->compliance + i, footing.compliance);
    wide_store(dfsph->warm + i, own.scalar);
    wide_store(dfsph->gauge + i, gauge_of(model, solids, sums.virial));
    return (wide_measures){unloaded, footing.warm_stiffness};
}

float FFX_KERNEL(ffx_dfsph_measure)(const ffx_dfsph_task *task)
{
    const ffx_blocks blocks = ffx_blocks_of(task->liquid->set->count, FFX_SPH_BLOCK);
    double stiffnesses[FFX_MAX_BLOCKS];
    float highest = 0;
    FFX_PARALLEL_FOR(task->context, blocks.total, reduction(max : highest))
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        wide most = wide_set(0), stiffness = wide_set(0);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
            const wide_measures found = measure(task, i);
            most = wide_max(most, wide_keep(wide_before(i, range.end), found.unloaded));
            stiffness += wide_keep(wide_before(i, range.end), found.warm_stiffness);
        }
        highest = max_f(highest, wide_largest(most));
        stiffnesses[block] = wide_sum(stiffness);
    }
    task->dfsph->warm_stiffness = ffx_blocks_sum(blocks, stiffnesses);
    return highest;
}

FFX_INLINE void store_impulse(ffx_sph_liquid *liquid, size_t i, wide impulse)
{
    store_field(liquid->places + 4 * i, 4, wide3_load(liquid->set->position, i), impulse);
}

static void pad(ffx_sph_liquid *liquid)
{
    ffx_sph_pad_records(liquid->places, 4, liquid->set->count, FFX_SPH_FAR);
    ffx_sph_pad_records(liquid->motions, 4, liquid->set->count, 0);
}

void FFX_KERNEL(ffx_dfsph_begin)(const ffx_dfsph_task *task)
{
    ffx_sph_liquid *liquid = task->liquid;
    FFX_PARALLEL_FOR(task->context, liquid->set->count / 4)
    for (size_t i = 0; i < liquid->set->count; i += FFX_LANES) {
        store_impulse(liquid, i, wide_set(0));
        store_field(liquid->motions + 4 * i, 4, wide3_load(liquid->next_velocity, i), wide_set(0));
    }
    pad(liquid);
}

FFX_INLINE void push(const ffx_dfsph_task *task, size_t i)
{
    ffx_sph_liquid *liquid = task->liquid;
    const float *places = liquid->places;
    const wide_field own = load_field(places + 4 * i, 4);
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    const int16_t *slopes = slopes_of(task, list);
    wide3 sum = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP, slopes += FFX_GROUP) {
        const wide_field other = gather_field(places, 4, row);
        sum = wide3_add_scaled(sum, wide3_sub(own.vector, other.vector),
                               (own.scalar + other.scalar) * load_slopes(slopes));
    }
    wide3 motion = wide3_add_scaled(wide3_scale(wide3_load(liquid->solid_slope, i), own.scalar),
                                    sum, wide_set(task->model->gradient_scale * SLOPE_UNIT));
    if (task->goal == FFX_DFSPH_DIVERGENCE)
        motion = wide3_add(motion, wide3_load(liquid->next_velocity, i));
    store_field(liquid->motions + 4 * i, 4, motion, wide_set(0));
}

void FFX_KERNEL(ffx_dfsph_push)(const ffx_dfsph_task *task)
{
    const ffx_blocks blocks = ffx_blocks_of(task->liquid->set->count, FFX_SPH_BLOCK);
    FFX_PARALLEL_FOR(task->context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES)
            push(task, i);
    }
    pad(task->liquid);
}

/* The divergence solve may take back the pressure that the prediction applied, and no more. */
FFX_INLINE wide least_impulse(const ffx_dfsph_task *task, size_t i)
{
    return task->goal == FFX_DFSPH_DENSITY ? wide_set(0)
                                           : wide_load(task->dfsph->warm + i) * -task->dt;
}

/* Returns the rate of compression. */
FFX_INLINE wide squeeze(const ffx_dfsph_task *task, size_t i)
{
    const ffx_sph_liquid *liquid = task->liquid;
    const float *places = liquid->places, *motions = liquid->motions;
    const wide_field own = load_field(places + 4 * i, 4);
    const wide3 motion = load_field(motions + 4 * i, 4).vector;
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    const int16_t *slopes = slopes_of(task, list);
    wide sum = wide_set(0);
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP, slopes += FFX_GROUP) {
        const wide3 offset = wide3_sub(own.vector, gather_field(places, 4, row).vector);
        const wide3 lag = wide3_sub(gather_field(motions, 4, row).vector, motion);
        sum += wide3_dot(offset, lag) * load_slopes(slopes);
    }
    return sum * (task->model->gradient_scale * SLOPE_UNIT) -
           wide3_dot(wide3_load(liquid->solid_slope, i), motion) + wide_load(task->dfsph->bias + i);
}

/* Returns the compression that the new velocities would leave. */
FFX_INLINE wide switch_goal(const ffx_dfsph_task *task, size_t i)
{
    ffx_sph_liquid *liquid = task->liquid;
    const ffx_dfsph *dfsph = task->dfsph;
    const float rest_density = task->model->rest_density;
    const wide pressure = wide_positive_part(
        wide_load(dfsph->warm + i) + load_field(liquid->places + 4 * i, 4).scalar / task->dt);
    wide_store(liquid->memory->columns[0] + i, pressure);
    wide_store(liquid->pressure->columns[0] + i, pressure * wide_load(dfsph->gauge + i));
    wide3_store(liquid->next_velocity, i, load_field(liquid->motions + 4 * i, 4).vector);
    store_impulse(liquid, i, wide_set(0));

    const wide now = wide_load(liquid->density->columns[0] + i) / rest_density -
                     wide_load(liquid->unloaded->columns[0] + i);
    const wide then =
        compression_after(task->model, now, wide_load(liquid->solid_cover + i), task->dt);
    wide_store(dfsph->bias + i, then);
    return then;
}

/* Compression, or for the divergence also expansion under pressure. */
FFX_INLINE wide error_of(const ffx_dfsph_task *task, size_t i, wide rate, wide impulse)
{
    if (task->goal == FFX_DFSPH_DENSITY)
        return wide_positive_part(rate);
    return divergence_error(rate, impulse - least_impulse(task, i),
                            wide_load(task->dfsph->compliance + i), task->dt);
}

FFX_INLINE void find_rates(const ffx_dfsph_task *task, ffx_range range, bool switching,
                           ffx_dfsph_residual *sums)
{
    wide errors = wide_set(0), removable = wide_set(0), along_warm = wide_set(0);
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const wide rate = switching ? switch_goal(task, i) : squeeze(task, i);
        wide_store(task->liquid->solid_cover + i, rate);
        const wide_int present = wide_before(i, range.end);
        const wide impulse = load_field(task->liquid->places + 4 * i, 4).scalar;
        const wide error = wide_keep(present, error_of(task, i, rate, impulse));
        errors += error;
        removable +=
            wide_keep(is_removable(impulse - least_impulse(task, i), task->max_impulse), error);
        along_warm += wide_keep(present, rate * wide_load(task->dfsph->warm + i));
    }
    *sums = (ffx_dfsph_residual){wide_sum(errors), wide_sum(removable), wide_sum(along_warm)};
}

static ffx_dfsph_residual find_residual(const ffx_dfsph_task *task, bool switching)
{
    const ffx_blocks blocks = ffx_blocks_of(task->liquid->set->count, FFX_SPH_BLOCK);
    ffx_dfsph_residual partial[FFX_MAX_BLOCKS], total = {0};
    FFX_PARALLEL_FOR(task->context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++)
        find_rates(task, ffx_block(blocks, block), switching, &partial[block]);
    for (size_t block = 0; block < blocks.count; block++) {
        total.error += partial[block].error / (double)blocks.total;
        total.removable += partial[block].removable / (double)blocks.total;
        total.along_warm += partial[block].along_warm;
    }
    return total;
}

ffx_dfsph_residual FFX_KERNEL(ffx_dfsph_squeeze)(const ffx_dfsph_task *task)
{
    return find_residual(task, false);
}

ffx_dfsph_residual FFX_KERNEL(ffx_dfsph_switch)(const ffx_dfsph_task *task)
{
    return find_residual(task, true);
}

void FFX_KERNEL(ffx_dfsph_relax)(const ffx_dfsph_task *task, int iteration, float swell)
{
    ffx_sph_liquid *liquid = task->liquid;
    const ffx_dfsph *dfsph = task->dfsph;
    FFX_PARALLEL_FOR(task->context, liquid->set->count / 4)
    for (size_t i = 0; i < liquid->set->count; i += FFX_LANES) {
        const wide impulse =
            load_field(liquid->places + 4 * i, 4).scalar + swell * wide_load(dfsph->warm + i);
        const wide next = chebyshev_step(
            iteration, impulse, wide_load(dfsph->previous + i), wide_load(dfsph->compliance + i),
            wide_load(liquid->solid_cover + i), least_impulse(task, i), task->max_impulse);
        wide_store(dfsph->previous + i, impulse);
        store_impulse(liquid, i, next);
    }
    pad(liquid);
}
