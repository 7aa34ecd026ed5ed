/* The device's prefix sum, and its counting sort of points by cell. */
#include "spatial/cells.clh"

#include "spatial/cells_kernels.h"

/* Each work group takes the exclusive prefix sum of one block, and writes the block's total. */
FFX_DEVICE_KERNEL(scan_blocks)
{
    SHARED uint32_t sums[FFX_WORK_GROUP_SIZE];
    const uint32_t begin = thread_index() * FFX_SCAN_ITEMS,
                   end = min(begin + FFX_SCAN_ITEMS, count);
    uint32_t sum = 0;
    for (uint32_t k = begin; k < end; k++)
        sum += values[first + k];
    sums[index_in_group()] = sum;
    sync_group();
    if (index_in_group() == 0) {
        uint32_t total = 0;
        for (int k = 0; k < FFX_WORK_GROUP_SIZE; k++) {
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

/* Completes the prefix sum, once the blocks' totals have had their own prefix sum. */
FFX_DEVICE_KERNEL(add_block_starts)
{
    const uint32_t k = thread_index();
    if (k < count)
        values[first + k] += totals[first_total + k / FFX_SCAN_BLOCK];
}

/* Finds each point's cell, and takes a slot in it. The slots' order varies from run to run. */
FFX_DEVICE_KERNEL(count_points)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const grid_cell at = grid_cell_of(&plan, points[i].xyz);
    const uint32_t cell = (uint32_t)((at.z * plan.size[1] + at.y) * plan.size[0] + at.x);
    cells[i] = cell;
    slots[i] = add_atomically(counts + cell, 1u);
}

FFX_DEVICE_KERNEL(scatter_points)
{
    const uint32_t i = thread_index();
    if (i < count)
        unsorted[starts[cells[i]] + slots[i]] = i;
}

/* Orders each cell's points by index, so that the result is the same on every run. */
FFX_DEVICE_KERNEL(rank_points)
{
    const uint32_t i = thread_index();
    if (i >= count)
        return;
    const uint32_t begin = starts[cells[i]], end = starts[cells[i] + 1];
    uint32_t rank = begin;
    for (uint32_t k = begin; k < end; k++)
        rank += unsorted[k] < i;
    order[rank] = i;
}
