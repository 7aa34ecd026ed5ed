/* The device's side of an ffx_cloth_group: the buffers that all members share during a step. Only
 * ffx_cloth_group_check and ffx_cloth_group_end_step wait for the device. */
#ifndef FFX_CLOTH_GROUP_DEVICE_H
#define FFX_CLOTH_GROUP_DEVICE_H

#include "cloth/group.h"
#include "exec/device/runtime.h"

typedef struct ffx_gpu_cloths {
    ffx_gpu *gpu;
    ffx_cloth_group *group;
    uint32_t vertex_count, triangle_count;
    uint64_t version; /* Never 0. It changes when the members do. */

    /* These five buffers hold an ffx_vec4 for each vertex of all cloths in turn, and are valid
     * during a step. They are always finite. Kernels apply impulses to them with
     * cloth/apply_impulse.clh. */
    ffx_buffer position; /* w is the inverse mass, and 0 for a pinned vertex. */
    ffx_buffer velocity; /* w is 0. */
    ffx_buffer reaction; /* N s. Its sum over a cloth's vertices is the impulse on its pins. */
    ffx_buffer start;    /* `position` before the last run. */
    ffx_buffer marked_position;
    ffx_buffer substep; /* Two such arrays: see FFX_SCRATCH_VELOCITY. */

    ffx_buffer triangles; /* The ffx_triangle of all cloths in turn. They index the arrays above. */
    ffx_buffer report;    /* One ffx_cloth_report, which each mark and rewind zeroes. */
    struct ffx_gpu_contact *contact;

    double contact_seconds; /* The device's time for contacts in this step. */
    uint64_t *known;        /* The serials of the members that `version` stands for. */
    size_t known_count;
} ffx_gpu_cloths;

/* After a step: the device's time for all stages of all members. */
double ffx_gpu_cloths_seconds(const ffx_gpu_cloths *cloths);

void ffx_gpu_cloths_free(ffx_gpu_cloths *cloths);

#endif
