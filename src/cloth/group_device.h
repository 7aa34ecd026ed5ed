/* The device's side of an ffx_cloth_group. One step, between ffx_gpu_enter and _leave, is
 *
 *     ffx_cloth_group_clear(group), and ffx_cloth_group_add for each cloth
 *     ffx_gpu_cloths_begin_step(group, dt);      on success the last line must follow
 *     for each stretch of time, such as a substep of the liquid:
 *         ffx_gpu_cloths_mark(group->device);
 *         any number of ffx_gpu_cloths_advance, and kernels that push vertices
 *         ffx_gpu_cloths_check(group->device, &redo);
 *         after a failure, or to redo the stretch: ffx_gpu_cloths_rewind(group->device);
 *     ffx_gpu_cloths_end_step(group->device);
 *
 * The first and the last do each cloth's own ffx_cloth_begin_step and ffx_cloth_end_step too. Only
 * _check and _end_step read from the device. The work is charged to the cloths' own stages.
 *
 * Each run of substeps is corrected by cloth/collision/contact_device.h, which gets these calls:
 *
 *     ffx_gpu_contact_begin_step(cloths)      After the buffers below are reserved, and perhaps
 *         before they are filled. A new cloth calls it once, so that its steps need not allocate.
 *     ffx_gpu_contact_correct(cloths, time, around)      The springs have taken the vertices from
 *         `start` to `position` in the interval `time`, which counts from the start of the call to
 *         _advance. The cloths' own colliders are placed at the end of that call. It corrects the
 *         free vertices' `position`, pushes, and adds to `report`, without reading.
 *     ffx_gpu_contact_check(cloths, report, &redo)      With the report of an unbroken stretch. If
 *         a buffer was too small it grows that and sets `redo`. Otherwise it loads the colliders,
 *         and sets the group's `longest_run` for the next stretch.
 *     ffx_gpu_contact_rewind(cloths)      Forgets the stretch's impulses, and what it knew.
 *     ffx_gpu_contact_free(cloths->contact) */
#ifndef FFX_CLOTH_GROUP_DEVICE_H
#define FFX_CLOTH_GROUP_DEVICE_H

#include "cloth/group.h"
#include "cloth/report.h"
#include "exec/device/runtime.h"

typedef struct ffx_gpu_cloths {
    ffx_gpu *gpu;
    ffx_cloth_group *group; /* It has the members, the time and the longest run. */
    uint32_t vertex_count, triangle_count;
    uint64_t version; /* Never 0. It changes when the members do. */

    /* These hold an ffx_vec4 for each vertex of all cloths in turn, and are valid during a step.
     * They are always finite. Kernels push vertices with cloth_push.clh. */
    ffx_buffer position; /* w is the inverse mass, and 0 where it is held. */
    ffx_buffer velocity; /* w is 0. */
    ffx_buffer reaction; /* N s. Its sum over a cloth's vertices is the impulse on its pins. */
    ffx_buffer start;    /* `position` before the last run. */
    ffx_buffer marked_position;

    ffx_buffer triangles; /* ffx_triangle, of all cloths in turn, into the arrays above. */
    ffx_buffer report;    /* One ffx_cloth_report, which each mark and rewind zeroes. */
    struct ffx_gpu_contact *contact;

    double marked_time;     /* Seconds into the step. */
    double contact_seconds; /* The device's time for contacts in this step. */
    uint64_t *known;        /* The serials of the members that `version` stands for. */
    size_t known_count;
} ffx_gpu_cloths;

/* Sets group->device, which lasts as long as the group, and sets memory aside for the members. */
ffx_status ffx_gpu_cloths_reserve(ffx_cloth_group *group);
/* It starts with that, and ends with a mark. */
ffx_status ffx_gpu_cloths_begin_step(ffx_cloth_group *group, double dt);

/* Remembers the whole state, with that of the cloths' own colliders. */
void ffx_gpu_cloths_mark(ffx_gpu_cloths *cloths);
void ffx_gpu_cloths_rewind(ffx_gpu_cloths *cloths);

/* `force` holds an ffx_vec4 of newtons for each vertex. It and `around` may be NULL. */
ffx_status ffx_gpu_cloths_advance(ffx_gpu_cloths *cloths, double dt, const ffx_buffer *force,
                                  const ffx_surroundings *around);

/* Reads the report on all since the mark. It fails with FFX_ERROR_UNSTABLE if a cloth flew apart,
 * and sets `*redo` if a buffer was too small and has now grown. */
ffx_status ffx_gpu_cloths_check(ffx_gpu_cloths *cloths, bool *redo);

ffx_status ffx_gpu_cloths_end_step(ffx_gpu_cloths *cloths);

/* After that: the device's time for all their stages. */
double ffx_gpu_cloths_seconds(const ffx_gpu_cloths *cloths);

#endif
