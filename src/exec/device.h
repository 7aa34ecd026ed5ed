/* What every build knows of the device. exec/device/ implements it, or else device_absent.c.
 *
 * Host code that only the device needs is in files named *_device.c. Headers that say "The device
 * compiles this too" keep to what C, OpenCL C 1.2 and CUDA C share: no doubles and no library. */
#ifndef FFX_EXEC_DEVICE_H
#define FFX_EXEC_DEVICE_H

#include "core/context.h"

/* `condition ? on_device : otherwise`. A build without the device (make DEVICE=0) drops `on_device`
 * unseen, so this is how code outside a *_device.c names anything that one defines:
 *
 *     passes = FFX_IF_DEVICE(context->gpu, &ffx_sph_device_passes, &ffx_sph_cpu_passes); */
#ifdef FFX_NO_DEVICE
#define FFX_IF_DEVICE(condition, on_device, otherwise) ((void)(condition), (otherwise))
#else
#define FFX_IF_DEVICE(condition, on_device, otherwise) ((condition) ? (on_device) : (otherwise))
#endif

/* Sets context->gpu, which must be closed after a failure too, and resolves the config's
 * device_index. */
ffx_status ffx_gpu_open(ffx_context *context);
void ffx_gpu_close(ffx_gpu *gpu);

/* Locks the device for this thread. Pairs may nest. */
ffx_status ffx_gpu_enter(ffx_gpu *gpu);
/* Returns `status`, or if that is FFX_OK, the queue's. The outermost call waits for the queue. */
ffx_status ffx_gpu_leave(ffx_gpu *gpu, ffx_status status);

/* Fills in the fields that count the traffic. */
void ffx_gpu_get_traffic(const ffx_gpu *gpu, ffx_context_stats *stats);

#endif
