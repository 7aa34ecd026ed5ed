/* Finds where cloth touches walls and colliders. */
#ifndef FFX_CLOTH_COLLISION_OBSTACLES_H
#define FFX_CLOTH_COLLISION_OBSTACLES_H

#include "cloth/collision/contacts.h"
#include "cloth/collision/plane.h"

/* One collider as one cloth knows it. Zeroed, it knows nothing. */
typedef struct ffx_plane_cache {
    ffx_contact_plane *planes; /* Per vertex. */
    uint64_t next_run;         /* The number of the run that may go on from the probes, or 0. */
} ffx_plane_cache;

/* A run's place within a collider's leg, in seconds from the leg's start. */
typedef struct ffx_interval {
    double begin, end;
} ffx_interval;

/* Holds the member's vertices throughout the run. */
ffx_box ffx_member_bounds(const ffx_cloth_run *run, const ffx_cloth_member *member);

ffx_status ffx_find_wall_contacts(ffx_cloth_run *run, const ffx_cloth_member *member,
                                  ffx_box bounds, ffx_box room);
/* Runs are numbered from 1. The obstacle's probes serve again only in the next. */
ffx_status ffx_find_collider_contacts(ffx_cloth_run *run, const ffx_cloth_member *member,
                                      uint64_t number, ffx_collider *collider, ffx_interval time,
                                      ffx_plane_cache *cache);

#endif
