/* A list of colliders on the device, for kernels to query with colliders.clh and to push with
 * impulses.clh. Their motion stays on the host.
 *
 * All calls need ffx_gpu_enter. A step sends the list after each ffx_colliders_place, and after
 * whatever else changed a velocity, and collects the loads before ffx_colliders_end_step. */
#ifndef FFX_BODIES_COLLIDERS_DEVICE_H
#define FFX_BODIES_COLLIDERS_DEVICE_H

#include "bodies/collider_load.h"
#include "bodies/colliders.h"
#include "exec/device/runtime.h"

/* The device's copy of an ffx_colliders, which owns it as its `mirror`. */
typedef struct ffx_gpu_colliders {
    ffx_buffer items; /* An array of ffx_collider, followed by all that they point to. */
    ffx_buffer loads; /* An ffx_collider_load for each collider. */
    uint32_t count;
    struct ffx_geometry_offsets *offsets; /* Per collider: where its geometry lies in `items`. */
    unsigned char *sent;                  /* The colliders as the device has them. */
    ffx_collider_load *received;
} ffx_gpu_colliders;

/* Brings colliders->mirror up to date, and writes only what has changed. An empty list gets a
 * mirror too. */
ffx_status ffx_gpu_colliders_send(ffx_gpu *gpu, ffx_colliders *colliders);

/* Reads and zeroes the loads, and applies them with ffx_collider_apply_impact. */
ffx_status ffx_gpu_colliders_collect(ffx_colliders *colliders);

/* If any collider has mass, collects the loads and sends the new velocities. Otherwise the loads
 * can wait. */
ffx_status ffx_gpu_colliders_update_bodies(ffx_colliders *colliders);

/* `mirror` may be NULL. */
void ffx_gpu_colliders_destroy(ffx_gpu_colliders *mirror);

#endif
