#include "spatial/cells.clh"

/* `totals` may be the same buffer as `values`, at other places. */
KERNEL scan_blocks(GLOBAL uint32_t *values, uint32_t first, uint32_t count, GLOBAL uint32_t *totals,
                   uint32_t first_total)
{
    SHARED uint32_t sums[FFX_THREADS];
    const uint32_t begin = thread_index() * FFX_SCAN_ITEMS,
                   end = min(begin + FFX_SCAN_ITEMS, count);
    uint32_t sum = 0;
    for (uint32_t k = begin; k < end; k++)
        sum += values[first + k];
    sums[index_in_group()] = sum;
    sync_group();
    if (index_in_group() == 0) {
        uint32_t total = 0;
        for (int k = 0; k < FFX_THREADS; k++) {
            const uint32_t own = sums[k];
            sums[k] = total;
            total += own;
        }
        totals[first_total + group_index()] = total;
    }
    sync_group();
    sum = sums[index_in_group()];
    for (uint32_t k = begin; k < end; k++) {
        const uint32_t own = values[first + k];
        values[first + k] = sum;
        sum += own;
    }
}

KERNEL add_block_starts(GLOBAL uint32_t *values, uint32_t first, uint32_t count,
                        GLOBAL const uint32_t *starts, uint32_t first_start)
{
    const uint32_t k = thread_index();
    if (k < count)
        values[first + k] += starts[first_start + k / FFX_SCAN_BLOCK];
}

KERNEL count_points(uint32_t count, ffx_grid_plan plan, GLOBAL const ffx_vec4 *points,
                    GLOBAL uint32_t *cells, GLOBAL uint32_t *slots, GLOBAL uint32_t *counts)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const grid_cell at = grid_cell_of(&plan, points[i].xyz);
    const uint32_t cell = (uint32_t)((at.z * plan.size[1] + at.y) * plan.size[0] + at.x);
    cells[i] = cell;
    slots[i] = add_atomically(counts + cell, 1u);
}

KERNEL scatter_points(uint32_t count, GLOBAL const uint32_t *cells, GLOBAL const uint32_t *slots,
                      GLOBAL const uint32_t *starts, GLOBAL uint32_t *arrivals)
{
    const uint32_t i = thread_index();
    if (i < count)
        arrivals[starts[cells[i]] + slots[i]] = i;
}

KERNEL rank_points(uint32_t count, GLOBAL const uint32_t *cells, GLOBAL const uint32_t *starts,
                   GLOBAL const uint32_t *arrivals, GLOBAL uint32_t *order)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const uint32_t begin = starts[cells[i]], end = starts[cells[i] + 1];
    uint32_t place = begin;
    for (uint32_t k = begin; k < end; k++)
        place += arrivals[k] < i;
    order[place] = i;
}

KERNEL reorder_particles(uint32_t count, uint32_t stride, uint32_t column_count,
                         GLOBAL const uint32_t *order, GLOBAL const float *state,
                         GLOBAL const uint64_t *ids, GLOBAL float *new_state,
                         GLOBAL uint64_t *new_ids)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const uint32_t from = order[i];
    for (size_t column = 0; column < column_count; column++)
        new_state[column * stride + i] = state[column * stride + from];
    new_ids[i] = ids[from];
}
