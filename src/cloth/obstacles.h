/* Finds where cloth touches walls and colliders. */
#ifndef FFX_CLOTH_OBSTACLES_H
#define FFX_CLOTH_OBSTACLES_H

#include "cloth/contacts.h"

/* What a vertex last learnt of a collider, in the collider's own frame. */
typedef struct ffx_probe {
    ffx_vec3 anchor; /* A free place on the vertex's side. */
    float clearance; /* From there to the surface, less the thickness. */
    ffx_vec3 normal; /* Zero if the surface is out of reach. */
    ffx_vec3 flow;   /* Velocity with which the surface deforms. */
    ffx_vec3 place;  /* Where the vertex is headed in this run. */
} ffx_probe;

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
