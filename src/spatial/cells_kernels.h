/* The parameters of the kernels in cells.cl. The device compiles this too. */
#ifndef FFX_SPATIAL_CELLS_KERNELS_H
#define FFX_SPATIAL_CELLS_KERNELS_H

#include "exec/device/kernel_args.h"
#include "spatial/cells_plan.h"

/* One level of a prefix sum: `count` values from `first` on, and the totals of their blocks from
 * `first_total` on. The two buffers may be the same one, if the ranges do not overlap. */
#define scan_level_ARGS(VALUE, BUFFER, GROUP)                                                      \
    BUFFER(uint32_t, values)                                                                       \
    VALUE(uint32_t, first)                                                                         \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(uint32_t, totals)                                                                       \
    VALUE(uint32_t, first_total)
FFX_DECLARE_ARGS(scan_level)

#define scan_blocks_ARGS(VALUE, BUFFER, GROUP) GROUP(scan_level)
FFX_DECLARE_DEVICE_KERNEL(cells, scan_blocks)

#define add_block_starts_ARGS(VALUE, BUFFER, GROUP) GROUP(scan_level)
FFX_DECLARE_DEVICE_KERNEL(cells, add_block_starts)

#define count_points_ARGS(VALUE, BUFFER, GROUP)                                                    \
    VALUE(uint32_t, count)                                                                         \
    VALUE(ffx_grid_plan, plan)                                                                     \
    BUFFER(const ffx_vec4, points)                                                                 \
    BUFFER(uint32_t, cells)                                                                        \
    BUFFER(uint32_t, slots)                                                                        \
    BUFFER(uint32_t, counts)
FFX_DECLARE_DEVICE_KERNEL(cells, count_points)

#define scatter_points_ARGS(VALUE, BUFFER, GROUP)                                                  \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(const uint32_t, cells)                                                                  \
    BUFFER(const uint32_t, slots)                                                                  \
    BUFFER(const uint32_t, starts)                                                                 \
    BUFFER(uint32_t, unsorted)
FFX_DECLARE_DEVICE_KERNEL(cells, scatter_points)

#define rank_points_ARGS(VALUE, BUFFER, GROUP)                                                     \
    VALUE(uint32_t, count)                                                                         \
    BUFFER(const uint32_t, cells)                                                                  \
    BUFFER(const uint32_t, starts)                                                                 \
    BUFFER(const uint32_t, unsorted)                                                               \
    BUFFER(uint32_t, order)
FFX_DECLARE_DEVICE_KERNEL(cells, rank_points)

#endif
