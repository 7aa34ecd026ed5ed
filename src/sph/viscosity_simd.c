/* The passes of the implicit viscosity solve. */
#include "sph/viscosity.h"

#include "sph/pairs.h"

/* The share of the suction that a substep forgets. Under a steady pull the liquid thus swells as if
 * its bulk viscosity were the viscosity over this. Less would make shear flow too slow. */
#define SUCTION_LEAK 0.05f

typedef enum pair_rate {
    STRETCH, /* How fast the pair parts. */
    PULL,    /* That, and its suction, which is the scalar of `motions`. */
    SWING    /* What its turning adds to the stretch, on average over the substep. */
} pair_rate;

/* The slope of the kernel for suction, over q. It pulls hardest on pairs that are about to part,
 * and hardly on near ones, which would clump. */
FFX_INLINE wide suction_weight(wide q2)
{
    return q2 * (1 - q2);
}

/* Per square metre: makes that kernel's divergence exact on the lattice that fills use. */
static inline float suction_scale(const ffx_sph_model *model)
{
    return 1 / ((model->dimensions == 3 ? 3.875f : 1.375f) * model->spacing * model->spacing);
}

/* What viscosity does to the velocity in a substep, against that rate of the vectors of `motions`.
 * Without the swing a spinning body would move along its tangents, and swell. */
FFX_INLINE wide3 resist(const ffx_viscous_task *task, size_t i, wide_field own, pair_rate kind)
{
    const ffx_sph_model *model = task->model;
    const ffx_sph_liquid *liquid = task->liquid;
    const float *places = liquid->places, *motions = liquid->motions;
    const float support2 = model->support * model->support, inverse_support2 = 1 / support2;
    const float scale = model->laplacian_scale * inverse_support2;
    const float pull = suction_scale(model) / scale;
    const wide3 position = wide3_load(liquid->set->position, i);
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    wide3 sum = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide3 offset = wide3_sub(position, gather_field(places, 4, row).vector);
        const wide_field other = gather_field(motions, 4, row);
        const wide3 lag = wide3_sub(other.vector, own.vector);
        const wide q2 = wide3_dot(offset, offset) * inverse_support2 + TINY_DISTANCE2;
        const wide inverse_q2 = 1 / q2;
        wide rate = wide3_dot(offset, lag);
        if (kind == SWING)
            rate = (rate * inverse_q2 * inverse_support2 * rate - wide3_dot(lag, lag)) *
                   (0.5f * task->dt);
        wide push = viscous_weight(1 - q2) * inverse_q2 * rate;
        if (kind == PULL)
            push -= pull * suction_weight(q2) * (own.scalar + other.scalar);
        sum = wide3_add_scaled(sum, offset, wide_keep(q2 < 1, push));
    }
    return wide3_scale(sum, wide_set(model->config.viscosity * task->dt * scale));
}

FFX_INLINE wide3 keep3(wide_int mask, wide3 v)
{
    return (wide3){wide_keep(mask, v.x), wide_keep(mask, v.y), wide_keep(mask, v.z)};
}

/* Copies into `motions`, with the suction. What is not finite, as after a step that failed, becomes
 * 0. */
static void spread_out(const ffx_viscous_task *task, float *const columns[3])
{
    ffx_sph_liquid *liquid = task->liquid;
    FFX_PARALLEL_FOR(task->context, liquid->set->count / 8)
    for (size_t i = 0; i < liquid->set->count; i += FFX_LANES) {
        const wide3 v = wide3_load(columns, i);
        store_field(liquid->motions + 4 * i, 4, keep3(wide3_dot(v, v) < INFINITY, v),
                    wide_load(task->viscosity->change->columns[3] + i));
    }
    ffx_sph_pad_records(liquid->motions, 4, liquid->set->count, 0);
}

FFX_INLINE void add_resistance(const ffx_viscous_task *task, ffx_range range, pair_rate kind)
{
    float *const *residual = task->viscosity->residual;
    for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
        const wide_field own = load_field(task->liquid->motions + 4 * i, 4);
        const wide3 sum = wide3_add(wide3_load(residual, i), resist(task, i, own, kind));
        wide3_store(residual, i, keep3(wide_before(i, range.end), sum));
    }
}

void FFX_KERNEL(ffx_viscous_begin)(const ffx_viscous_task *task)
{
    const ffx_blocks blocks = ffx_blocks_of(task->liquid->set->count, FFX_SPH_BLOCK);
    spread_out(task, task->liquid->set->velocity);
    FFX_PARALLEL_FOR(task->context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++)
        add_resistance(task, ffx_block(blocks, block), SWING);
    spread_out(task, task->liquid->next_velocity);
    FFX_PARALLEL_FOR(task->context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++)
        add_resistance(task, ffx_block(blocks, block), PULL);

    float *const *change = task->viscosity->change->columns;
    spread_out(task, change);
    for (int axis = 0; axis < 3; axis++)
        memset(change[axis], 0, blocks.total * sizeof(float));
}

FFX_INLINE wide3 direction_at(const ffx_viscous_task *task, size_t i, size_t end)
{
    return keep3(wide_before(i, end), load_field(task->liquid->motions + 4 * i, 4).vector);
}

ffx_viscous_sums FFX_KERNEL(ffx_viscous_multiply)(const ffx_viscous_task *task)
{
    const ffx_sph_viscosity *viscosity = task->viscosity;
    const ffx_blocks blocks = ffx_blocks_of(task->liquid->set->count, FFX_SPH_BLOCK);
    double curvatures[FFX_MAX_BLOCKS], descents[FFX_MAX_BLOCKS];
    FFX_PARALLEL_FOR(task->context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        wide curvature = wide_set(0), descent = wide_set(0);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
            const wide3 direction = direction_at(task, i, range.end);
            const wide3 own = wide3_scale(direction, 1 + wide_load(viscosity->grip + i));
            const wide3 product =
                keep3(wide_before(i, range.end),
                      wide3_sub(own, resist(task, i, (wide_field){.vector = direction}, STRETCH)));
            wide3_store(viscosity->product, i, product);
            curvature += wide3_dot(direction, product);
            descent += wide3_dot(direction, wide3_load(viscosity->residual, i));
        }
        curvatures[block] = wide_sum(curvature);
        descents[block] = wide_sum(descent);
    }
    return (ffx_viscous_sums){.curvature = ffx_blocks_sum(blocks, curvatures),
                              .descent = ffx_blocks_sum(blocks, descents)};
}

ffx_viscous_sums FFX_KERNEL(ffx_viscous_advance)(const ffx_viscous_task *task, float stride)
{
    const ffx_sph_viscosity *viscosity = task->viscosity;
    const ffx_blocks blocks = ffx_blocks_of(task->liquid->set->count, FFX_SPH_BLOCK);
    double residuals[FFX_MAX_BLOCKS], changes[FFX_MAX_BLOCKS];
    FFX_PARALLEL_FOR(task->context, blocks.total / 8)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        wide residual2 = wide_set(0), change2 = wide_set(0);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
            const wide3 change =
                wide3_add_scaled(wide3_load(viscosity->change->columns, i),
                                 direction_at(task, i, range.end), wide_set(stride));
            const wide3 residual =
                wide3_add_scaled(wide3_load(viscosity->residual, i),
                                 wide3_load(viscosity->product, i), wide_set(-stride));
            wide3_store(viscosity->change->columns, i, change);
            wide3_store(viscosity->residual, i, residual);
            residual2 += wide3_dot(residual, residual);
            change2 += wide_keep(wide_before(i, range.end), wide3_dot(change, change));
        }
        residuals[block] = wide_sum(residual2);
        changes[block] = wide_sum(change2);
    }
    return (ffx_viscous_sums){.residual2 = ffx_blocks_sum(blocks, residuals),
                              .change2 = ffx_blocks_sum(blocks, changes)};
}

void FFX_KERNEL(ffx_viscous_turn)(const ffx_viscous_task *task, float share)
{
    ffx_sph_liquid *liquid = task->liquid;
    const size_t count = liquid->set->count;
    FFX_PARALLEL_FOR(task->context, count / 8)
    for (size_t i = 0; i < count; i += FFX_LANES)
        store_field(liquid->motions + 4 * i, 4,
                    wide3_add_scaled(wide3_load(task->viscosity->residual, i),
                                     direction_at(task, i, count), wide_set(share)),
                    wide_set(0));
}

/* At the middle of the substep, where that of a spinning body is 0. */
FFX_INLINE wide divergence_at(const ffx_viscous_task *task, size_t i)
{
    const ffx_sph_liquid *liquid = task->liquid;
    const float *places = liquid->places, *motions = liquid->motions;
    const float inverse_support2 = 1 / (task->model->support * task->model->support);
    const wide3 position = wide3_load(liquid->set->position, i);
    const wide3 velocity = load_field(motions + 4 * i, 4).vector;
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    wide sum = wide_set(0);
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide3 offset = wide3_sub(position, gather_field(places, 4, row).vector);
        const wide3 lead = wide3_sub(velocity, gather_field(motions, 4, row).vector);
        const wide q2 = wide3_dot(offset, offset) * inverse_support2;
        const wide3 midway = wide3_add_scaled(offset, lead, wide_set(0.5f * task->dt));
        sum += wide_keep(q2 < 1, suction_weight(q2) * wide3_dot(midway, lead));
    }
    return sum * suction_scale(task->model);
}

void FFX_KERNEL(ffx_viscous_adjust_suction)(const ffx_viscous_task *task)
{
    const ffx_sph_liquid *liquid = task->liquid;
    const ffx_blocks blocks = ffx_blocks_of(liquid->set->count, FFX_SPH_BLOCK);
    const float fluidity = 1 / (task->model->rest_density * task->model->config.viscosity);
    float *column = task->viscosity->change->columns[3];
    spread_out(task, liquid->next_velocity);
    FFX_PARALLEL_FOR(task->context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES) {
            /* Pressure cancels suction, or the two would grow against each other. */
            const wide suction = (1 - SUCTION_LEAK) * wide_load(column + i) +
                                 divergence_at(task, i) -
                                 fluidity * wide_load(liquid->pressure->columns[0] + i);
            wide_store(column + i, wide_keep((suction > 0) & (suction < INFINITY), suction));
        }
    }
}
