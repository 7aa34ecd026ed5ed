/* The layout of the device's grid of cells. The device compiles this too. */
#ifndef FFX_SPATIAL_CELLS_PLAN_H
#define FFX_SPATIAL_CELLS_PLAN_H

#include "exec/device/records.h"

enum {
    FFX_SCAN_ITEMS = 16, /* The values that one thread of a prefix sum takes. */
    FFX_SCAN_BLOCK = FFX_SCAN_ITEMS * FFX_WORK_GROUP_SIZE,
};

/* A dense grid of cells. Space wraps around after `size` cells, so distant drops cost no memory. */
typedef struct ffx_grid_plan {
    ffx_vec3 origin;
    float cells_per_metre;
    int32_t size[3]; /* Cells along each axis, at least 3. */
} ffx_grid_plan;

#endif
