/* Where a handle's arrays are valid: on the host, on a device, or on both.
 *
 * The owner groups its arrays into parts, one bit each, and supplies a function that downloads
 * some. Host code asks for read or write access, which downloads only what is stale. Device code
 * uploads unless `valid_on_device` is set, and says when its kernels are to change the arrays. */
#ifndef FFX_EXEC_RESIDENCY_H
#define FFX_EXEC_RESIDENCY_H

#include "exec/device.h"

/* Copies `parts` of the owner's arrays to the host. The device is entered. */
typedef ffx_status ffx_download(void *owner, unsigned parts);

/* Zeroed, the arrays are valid on the host alone. */
typedef struct ffx_residency {
    _Atomic unsigned stale_on_host; /* The parts that only the device holds. */
    bool valid_on_device;
    ffx_gpu *gpu;
    ffx_download *download;
} ffx_residency;

/* Makes `parts` valid on the host. Threads may call this at once. */
ffx_status ffx_residency_read(const ffx_residency *residency, const void *owner, unsigned parts);

/* Makes every part valid on the host alone, which may then change them. */
ffx_status ffx_residency_write(ffx_residency *residency, void *owner);

/* Records that `gpu` holds every part, and that the host's copies of `stale_parts` are stale. */
void ffx_residency_set_on_device(ffx_residency *residency, ffx_gpu *gpu, ffx_download *download,
                                 unsigned stale_parts);

/* Gives up the device's copy unread, for an owner that overwrites or empties the host's. */
void ffx_residency_discard_device(ffx_residency *residency);

#endif
