/* Finds where cloth touches walls and colliders. */
#ifndef FFX_CLOTH_OBSTACLES_H
#define FFX_CLOTH_OBSTACLES_H

#include "cloth/contacts.h"
#include "cloth/probe.h"

/* One collider as one cloth knows it. Zeroed, it knows nothing. */
typedef struct ffx_obstacle {
    ffx_probe *probes; /* Per vertex. */
    bool known;        /* The probes are those of the last run. */
} ffx_obstacle;

/* A run's place within a collider's leg, in seconds from the leg's start. */
typedef struct ffx_interval {
    double begin, end;
} ffx_interval;

/* Holds the member's vertices throughout the run. */
ffx_box ffx_member_bounds(const ffx_cloth_run *run, const ffx_cloth_member *member);

ffx_status ffx_touch_walls(ffx_cloth_run *run, const ffx_cloth_member *member, ffx_box bounds,
                           ffx_box room);
ffx_status ffx_touch_collider(ffx_cloth_run *run, const ffx_cloth_member *member, ffx_box bounds,
                              ffx_collider *collider, ffx_interval time, ffx_obstacle *obstacle);

#endif
