/* Cloth against walls, colliders and cloth on the device. cloth/group_device.h says when each of
 * these is called. */
#ifndef FFX_CLOTH_COLLISION_CONTACT_DEVICE_H
#define FFX_CLOTH_COLLISION_CONTACT_DEVICE_H

#include "cloth/group_device.h"

/* The buffers are those of contact_turn.clh. */
typedef struct ffx_gpu_contact {
    ffx_gpu_contact_run run;
    uint32_t
        wide_passes; /* How many of a run's turns get a launch of their own; 0 for small cloth. */

    uint64_t version; /* Of the members that these tables describe. */
    ffx_buffer edges, rest, triangles, ring_starts, ring_corners, patches;
    ffx_buffer members;
    ffx_gpu_member *sent_members;

    ffx_buffer solver_state, trial, items, links;
    ffx_buffer last_start, drift, states, clusters, pairs, renewed, candidates, parents, zones;

    /* The bodies are `others`, and then each cloth's own colliders in turn. */
    ffx_colliders *others;
    ffx_buffer bodies, loads;
    ffx_gpu_screw *received_loads;
    /* As the last stretch left them, and as this one has them, so that it can be done again. */
    ffx_buffer checked_planes, planes;
    bool has_checked_planes, has_planes; /* Each of the two holds any. */
} ffx_gpu_contact;

ffx_status ffx_gpu_contact_begin_step(ffx_gpu_cloths *cloths);
ffx_status ffx_gpu_contact_correct(ffx_gpu_cloths *cloths, ffx_interval time,
                                   const ffx_surroundings *around);
ffx_status ffx_gpu_contact_check(ffx_gpu_cloths *cloths, const ffx_gpu_contact_report *report,
                                 bool *redo);
void ffx_gpu_contact_rewind(ffx_gpu_cloths *cloths);
void ffx_gpu_contact_free(ffx_gpu_contact *own);

/* How many groups share the work on so many vertices. */
size_t ffx_gpu_contact_groups(const ffx_gpu *gpu, size_t vertex_count);

/* For contact.c, from contact_colliders.c. The first adds a run's contacts with colliders, and sets
 * run.body_count. The second gives the colliders what the stretch has put on them. */
ffx_status ffx_gpu_contact_find_with_colliders(ffx_gpu_cloths *cloths, ffx_interval time,
                                          const ffx_surroundings *around);
ffx_status ffx_gpu_contact_load_colliders(ffx_gpu_cloths *cloths);

#endif
