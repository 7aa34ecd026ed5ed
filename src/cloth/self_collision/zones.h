/* Impact zones (Provot 1997; Bridson, Fedkiw and Anderson 2002), the fail-safe against features
 * that would cross. A zone's vertices move as one for the run, which keeps their distances and
 * their momentum. Unlike in the papers, a zone does not rotate. */
#ifndef FFX_CLOTH_SELF_COLLISION_ZONES_H
#define FFX_CLOTH_SELF_COLLISION_ZONES_H

#include "cloth/collision/contacts.h"

/* An impact zone. Each vertex of the run has a record, and a zone's sums are kept by its root. */
typedef struct ffx_zone {
    uint32_t size;
    uint32_t pin; /* A pinned vertex, which the zone follows, or UINT32_MAX. */
    float mass;
    ffx_vec3 mean; /* The zone's common motion or velocity. */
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
/* Joins the zones of two vertices. False if they were one already. */
bool ffx_zones_join(const ffx_zones *zones, uint32_t a, uint32_t b);
/* Joins the vertices of each contact from `first` on, and drops those contacts. False if that
 * joined nothing new. */
bool ffx_zones_merge(const ffx_zones *zones, ffx_cloth_run *run, size_t first);
/* Gives each zone its mean motion, corrected by the first `obstacle_count` contacts. */
void ffx_zones_average_motion(const ffx_zones *zones, ffx_cloth_run *run, size_t obstacle_count);
/* Gives each zone its mean velocity, and adds what that takes to the run's impulses. */
void ffx_zones_average_velocity(const ffx_zones *zones, ffx_cloth_run *run);

#endif
