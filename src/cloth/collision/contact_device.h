/* The collisions of one run on the device: the host's side of obstacles.cl and contact.cl.
 */
#ifndef FFX_CLOTH_COLLISION_CONTACT_DEVICE_H
#define FFX_CLOTH_COLLISION_CONTACT_DEVICE_H

#include "cloth/collision/contact_kernels.h"
#include "cloth/group_device.h"

/* contact_pass.clh says what the buffers hold. */
typedef struct ffx_gpu_contact {
    ffx_gpu_contact_run run;
    /* How many of a run's passes get a launch of their own; 0 for small cloth. */
    uint32_t wide_passes;

    uint64_t version; /* The ffx_gpu_cloths.version for which the tables below were uploaded. */
    ffx_buffer edges, rest, triangles, ring_starts, ring_corners, patches;
    ffx_buffer members;
    ffx_gpu_member *sent_members;

    ffx_buffer skin, attachments, stitches;

    bool has_searched; /* For the contacts of the present run. */
    bool touching;     /* Two cloths had a contact, when the host last looked. */
    ffx_buffer solver_state, trial, flags, items, links;
    ffx_buffer last_start, drift, states, clusters, pairs, renewed, candidates, marks;
    ffx_buffer parents, zones;

    /* The bodies are `others`, the surroundings' colliders, and then each cloth's own colliders in
     * turn. */
    ffx_colliders *others;
    ffx_buffer bodies, loads;
    ffx_gpu_body_load *received_loads;
    /* The contact planes as of the last check, from which an interval can be redone, and the
     * current ones. */
    ffx_buffer checked_planes, planes;
    bool has_checked_planes, has_planes;
} ffx_gpu_contact;

/* Allocates for the group's members, whose buffers need not be filled yet. */
ffx_status ffx_gpu_contact_begin_step(ffx_gpu_cloths *cloths);
ffx_status ffx_gpu_contact_send_ties(ffx_gpu_cloths *cloths);
/* The device's ffx_cloth_find_contacts and ffx_cloth_correct_run, which add to the report. The
 * first waits for the device once a step, if there are several cloths. */
ffx_status ffx_gpu_contact_find(ffx_gpu_cloths *cloths, const ffx_surroundings *around);
ffx_status ffx_gpu_contact_correct(ffx_gpu_cloths *cloths, const ffx_surroundings *around);
/* Acts on an interval's report. If a buffer was too small, it grows that and sets `*redo`.
 * Otherwise it applies the impulses to the colliders. */
ffx_status ffx_gpu_contact_check(ffx_gpu_cloths *cloths, const ffx_gpu_contact_report *report,
                                 bool *redo);
/* Drops the impulses, pairs and candidates of the interval. */
void ffx_gpu_contact_rewind(ffx_gpu_cloths *cloths);
void ffx_gpu_contact_free(ffx_gpu_contact *contact);

/* The rest is shared by contact_device.c and obstacles_device.c. */

#define FFX_WRITE_ITEMS(buffer, first, count, from)                                                \
    ffx_buffer_write(buffer, (first) * sizeof *(from), (count) * sizeof *(from), from)

/* How many work-groups share the work on so many vertices. */
size_t ffx_gpu_contact_groups(const ffx_gpu *gpu, size_t vertex_count);
ffx_cloth_contacts_args ffx_gpu_contact_args(const ffx_gpu_cloths *cloths);
/* The device's ffx_find_obstacle_contacts. It sets run.body_count. */
ffx_status ffx_gpu_contact_find_with_obstacles(ffx_gpu_cloths *cloths,
                                               const ffx_surroundings *around, bool again);
/* Applies to the colliders the impulses that the interval has summed. */
ffx_status ffx_gpu_contact_load_colliders(ffx_gpu_cloths *cloths);

#endif
