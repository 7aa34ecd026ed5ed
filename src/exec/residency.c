/* Downloads a handle's arrays when the host needs them. */
#include "exec/residency.h"

/* The device's lock guards the host's arrays, so of several readers only the first downloads. */
static ffx_status download_stale(ffx_residency *residency, void *owner, unsigned parts)
{
    FFX_TRY(ffx_gpu_enter(residency->gpu));
    parts &= residency->stale_on_host;
    const ffx_status status = parts ? residency->download(owner, parts) : FFX_OK;
    if (status == FFX_OK)
        residency->stale_on_host &= ~parts;
    return ffx_gpu_leave(residency->gpu, status);
}

ffx_status ffx_residency_read(const ffx_residency *residency, const void *owner, unsigned parts)
{
    if (!(residency->stale_on_host & parts))
        return FFX_OK;
    /* The host's arrays are a cache, so filling them does not change the owner. */
    return download_stale((ffx_residency *)residency, (void *)owner, parts);
}

ffx_status ffx_residency_write(ffx_residency *residency, void *owner)
{
    FFX_TRY(ffx_residency_read(residency, owner, ~0u));
    residency->valid_on_device = false;
    return FFX_OK;
}

void ffx_residency_set_on_device(ffx_residency *residency, ffx_gpu *gpu, ffx_download *download,
                                 unsigned stale_parts)
{
    residency->gpu = gpu;
    residency->download = download;
    residency->valid_on_device = true;
    residency->stale_on_host = stale_parts;
}

void ffx_residency_discard_device(ffx_residency *residency)
{
    residency->valid_on_device = false;
    residency->stale_on_host = 0;
}
