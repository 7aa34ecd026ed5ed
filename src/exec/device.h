/* What lower modules know of the OpenCL back end, which src/gpu implements.
 *
 * A module that can run there declares its own hooks likewise. Headers that say "The device
 * compiles this too" keep to what C, OpenCL C 1.2 and CUDA C share: no doubles and no library. */
#ifndef FFX_EXEC_DEVICE_H
#define FFX_EXEC_DEVICE_H

#include "core/context.h"

/* Sets context->gpu, and resolves the config's device_index. */
ffx_status ffx_gpu_open(ffx_context *context);
void ffx_gpu_close(ffx_gpu *gpu);

/* Fills in the fields that count the traffic. */
void ffx_gpu_get_traffic(const ffx_gpu *gpu, ffx_context_stats *stats);

#endif
