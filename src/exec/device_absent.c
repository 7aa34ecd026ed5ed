/* Takes the place of exec/device/ in a build without the device (make DEVICE=0). */
#include "exec/device.h"

static ffx_status refuse(void)
{
    return ffx_fail(FFX_ERROR_UNSUPPORTED, "this library was built without OpenCL (DEVICE=0); use "
                                           "the device \"cpu\", or build it with DEVICE=1");
}

size_t ffx_device_count(void)
{
    return 0;
}

ffx_status ffx_device_get_info(size_t index, ffx_device_info *info, size_t size)
{
    FFX_ENTER();
    (void)index, (void)info, (void)size;
    return refuse();
}

ffx_status ffx_gpu_open(ffx_context *context)
{
    (void)context;
    return refuse();
}

/* No device can be opened, so nothing calls the rest. */

void ffx_gpu_close(ffx_gpu *gpu)
{
    (void)gpu;
}

void ffx_gpu_get_traffic(const ffx_gpu *gpu, ffx_context_stats *stats)
{
    (void)gpu, (void)stats;
}

ffx_status ffx_gpu_enter(ffx_gpu *gpu)
{
    (void)gpu;
    return refuse();
}

ffx_status ffx_gpu_leave(ffx_gpu *gpu, ffx_status status)
{
    (void)gpu;
    return status;
}
