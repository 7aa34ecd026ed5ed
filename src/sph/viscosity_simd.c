/* The passes of the implicit viscosity solve. */
#include "sph/viscosity.h"

#include "sph/pairs.h"
#include "sph/viscosity_math.h"

/* What viscosity does to the velocity in a substep, against that rate of the vectors of `motions`,
 * whose scalars are the suction. */
FFX_INLINE wide3 resist(const ffx_viscous_task *task, size_t i, wide_field own, pair_rate kind)
{
    const ffx_sph_liquid *liquid = task->liquid;
    const float *places = liquid->places, *motions = liquid->motions;
    const viscous_law law = viscous_law_of(task->model, task->dt);
    const wide3 position = wide3_load(liquid->set->position, i);
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    wide3 sum = {0};
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide3 offset = wide3_sub(position, gather_field(places, 4, row).vector);
        const wide_field other = gather_field(motions, 4, row);
        sum = add_resistance(sum, law, kind, offset, wide3_sub(other.vector, own.vector),
                             own.scalar + other.scalar);
    }
    return wide3_scale(sum, wide_set(law.kick));
}

FFX_INLINE wide3 keep3(wide_int mask, wide3 v)
{
    return (wide3){wide_keep(mask, v.x), wide_keep(mask, v.y), wide_keep(mask, v.z)};
}

/* Copies into `motions`, with the suction. */
static void spread_out(const ffx_viscous_task *task, float *const columns[3])
{
    ffx_sph_liquid *liquid = task->liquid;
    FFX_PARALLEL_FOR(task->context, liquid->set->count / 8)
    for (size_t i = 0; i < liquid->set->count; i += FFX_LANES)
        store_field(liquid->motions + 4 * i, 4, finite_or_zero(wide3_load(columns, i)),
                    wide_load(task->viscosity->change->columns[3] + i));
    ffx_sph_pad_records(liquid->motions, 4, liquid->set->count, 0);
}

FFX_INLINE void add_to_residual(const ffx_viscous_task *task, ffx_range range, pair_rate kind)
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
        add_to_residual(task, ffx_block(blocks, block), SWING);
    spread_out(task, task->liquid->next_velocity);
    FFX_PARALLEL_FOR(task->context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++)
        add_to_residual(task, ffx_block(blocks, block), PULL);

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

FFX_INLINE wide swelling_at(const ffx_viscous_task *task, size_t i)
{
    const ffx_sph_liquid *liquid = task->liquid;
    const float *places = liquid->places, *motions = liquid->motions;
    const viscous_law law = viscous_law_of(task->model, task->dt);
    const wide3 position = wide3_load(liquid->set->position, i);
    const wide3 velocity = load_field(motions + 4 * i, 4).vector;
    const ffx_neighbour_list list = ffx_neighbours_of(&liquid->neighbours, i);
    wide sum = wide_set(0);
    for (const uint32_t *row = list.begin; row < list.end; row += FFX_GROUP) {
        const wide3 offset = wide3_sub(position, gather_field(places, 4, row).vector);
        const wide3 lead = wide3_sub(velocity, gather_field(motions, 4, row).vector);
        sum += swelling_of(law, offset, lead);
    }
    return sum;
}

void FFX_KERNEL(ffx_viscous_adjust_suction)(const ffx_viscous_task *task)
{
    const ffx_sph_liquid *liquid = task->liquid;
    const ffx_blocks blocks = ffx_blocks_of(liquid->set->count, FFX_SPH_BLOCK);
    float *column = task->viscosity->change->columns[3];
    spread_out(task, liquid->next_velocity);
    FFX_PARALLEL_FOR(task->context, blocks.total)
    for (size_t block = 0; block < blocks.count; block++) {
        const ffx_range range = ffx_block(blocks, block);
        for (size_t i = range.begin; i < range.end; i += FFX_LANES)
            wide_store(column + i,
                       next_suction(task->model, wide_load(column + i), swelling_at(task, i),
                                    wide_load(liquid->pressure->columns[0] + i)));
    }
}
