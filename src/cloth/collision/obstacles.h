/* Finds the contacts of cloth with obstacles, which are walls and colliders. */
#ifndef FFX_CLOTH_COLLISION_OBSTACLES_H
#define FFX_CLOTH_COLLISION_OBSTACLES_H

#include "cloth/collision/contacts.h"
#include "cloth/collision/plane.h"

/* The contact planes of one cloth with one collider, kept from run to run. It starts zeroed. */
typedef struct ffx_plane_cache {
    ffx_contact_plane *planes; /* Per vertex. */
    uint64_t next_run;         /* The number of the run that may reuse the planes, or 0. */
} ffx_plane_cache;

/* A run's part of a collider's last sweep, in seconds from the sweep's start. */
typedef struct ffx_time_span {
    double begin, end;
} ffx_time_span;

/* Bounds the member's vertices throughout the run. */
ffx_box ffx_member_bounds(const ffx_cloth_run *run, const ffx_cloth_member *member);

ffx_status ffx_find_wall_contacts(ffx_cloth_run *run, const ffx_cloth_member *member,
                                  ffx_box bounds, ffx_box domain);
/* `number` counts the runs from 1. The cache is reused only in the run with the next number. */
ffx_status ffx_find_collider_contacts(ffx_cloth_run *run, const ffx_cloth_member *member,
                                      uint64_t number, ffx_collider *collider, ffx_time_span time,
                                      ffx_plane_cache *cache);

#endif
