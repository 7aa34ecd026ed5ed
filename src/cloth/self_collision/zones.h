/* The last resort against layers that would cross: their vertices move as one for the run, which
 * keeps their distances and their momentum. These are the impact zones of Provot 1997 and Bridson,
 * Fedkiw and Anderson 2002, without the rotation. */
#ifndef FFX_CLOTH_SELF_COLLISION_ZONES_H
#define FFX_CLOTH_SELF_COLLISION_ZONES_H

#include "cloth/collision/contacts.h"

/* One for each vertex of the run. A zone's sums are kept by its root. */
typedef struct ffx_zone {
    uint32_t size;
    uint32_t pin; /* A held vertex, which the zone follows, or UINT32_MAX. */
    float mass;
    ffx_vec3 mean;
} ffx_zone;

/* Both arrays are per vertex of the run. */
typedef struct ffx_zones {
    uint32_t *parents; /* For math/union_find.h. */
    ffx_zone *items;
} ffx_zones;

ffx_status ffx_zones_reserve(ffx_zones *zones, const ffx_cloth_run *run);
void ffx_zones_free(ffx_zones *zones);

/* Makes each vertex a zone of its own. */
void ffx_zones_reset(const ffx_zones *zones, const ffx_cloth_run *run);
/* Joins the vertices of each contact from `first` on, and drops those contacts. False if that
 * joined nothing new. */
bool ffx_zones_merge(const ffx_zones *zones, ffx_cloth_run *run, size_t first);
/* Gives each zone one motion, which the first `obstacle_count` contacts hold back. */
void ffx_zones_average_motion(const ffx_zones *zones, ffx_cloth_run *run, size_t obstacle_count);
void ffx_zones_average_velocity(const ffx_zones *zones, ffx_cloth_run *run);

#endif
