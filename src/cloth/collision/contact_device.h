/* Resolves the collisions of one run on the device: the host's side of obstacles.cl and contact.cl.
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

    ffx_buffer solver_state, trial, items, links;
    ffx_buffer last_start, drift, states, clusters, pairs, renewed, candidates, marks;
    ffx_buffer parents, zones;

    /* The bodies are `others`, the surroundings' colliders, and then each cloth's own colliders in
     * turn. */
    ffx_colliders *others;
    ffx_buffer bodies, loads;
    ffx_spatial32 *received_loads;
    /* The contact planes as of the last check, from which an interval can be redone, and the
     * current ones. */
    ffx_buffer checked_planes, planes;
    bool has_checked_planes, has_planes;
} ffx_gpu_contact;

/* Allocates for the group's members, whose buffers need not be filled yet. */
ffx_status ffx_gpu_contact_begin_step(ffx_gpu_cloths *cloths);
/* Corrects the run that took the vertices from `start` to `position`, and adds to the report. It
 * does not wait for the device. */
ffx_status ffx_gpu_contact_correct(ffx_gpu_cloths *cloths, ffx_time_span time,
                                   const ffx_surroundings *around);
/* Acts on an interval's report. If a buffer was too small, it grows that and sets `*redo`.
 * Otherwise it applies the impulses to the colliders, and chooses the length of the next runs. */
ffx_status ffx_gpu_contact_check(ffx_gpu_cloths *cloths, const ffx_gpu_contact_report *report,
                                 bool *redo);
/* Drops the impulses, pairs and candidates of the interval. */
void ffx_gpu_contact_rewind(ffx_gpu_cloths *cloths);
void ffx_gpu_contact_free(ffx_gpu_contact *contact);

/* The rest is shared by contact_device.c and obstacles_device.c. */

/* How many work-groups share the work on so many vertices. */
size_t ffx_gpu_contact_groups(const ffx_gpu *gpu, size_t vertex_count);
ffx_cloth_contacts_args ffx_gpu_contact_args(const ffx_gpu_cloths *cloths);
/* Adds a run's contacts with colliders, and sets run.body_count. */
ffx_status ffx_gpu_contact_find_with_colliders(ffx_gpu_cloths *cloths, ffx_time_span time,
                                               const ffx_surroundings *around);
/* Applies to the colliders the impulses that the interval has summed. */
ffx_status ffx_gpu_contact_load_colliders(ffx_gpu_cloths *cloths);

#endif
