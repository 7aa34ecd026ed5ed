/* Sorts points by cell on the device, for kernels to search with cells.clh. */
#ifndef FFX_SPATIAL_CELLS_DEVICE_H
#define FFX_SPATIAL_CELLS_DEVICE_H

#include "exec/device/runtime.h"
#include "spatial/cells_plan.h"

/* Zeroed, it is ready for use. The buffers hold uint32_t. */
typedef struct ffx_gpu_grid {
    ffx_grid_plan plan;
    ffx_buffer starts; /* Per cell, and one more: where its points begin in `order`. */
    ffx_buffer order;  /* The points' indices, rising within each cell. */
    ffx_buffer cells, slots, unsorted, scan; /* Scratch. */
} ffx_gpu_grid;

/* Sorts `points`, which holds ffx_vec4, into the grid. A walk then finds all points within `reach`
 * metres, even outside `bounds`, but is fastest if `bounds` contains them. */
ffx_status ffx_gpu_grid_build(ffx_gpu *gpu, ffx_gpu_grid *grid, ffx_buffer points, uint32_t count,
                              ffx_box bounds, float reach);
void ffx_gpu_grid_free(ffx_gpu_grid *grid);

/* Replaces each of the first `count` uint32_t of `values` by the sum of those before it. To get the
 * total, include one more element. It reserves `scratch`. */
ffx_status ffx_gpu_scan(ffx_gpu *gpu, ffx_buffer values, uint32_t count, ffx_buffer *scratch);

#endif
