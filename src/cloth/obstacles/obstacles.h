/* Finds the contacts of cloth with obstacles, which are walls and colliders, and of its ties. */
#ifndef FFX_CLOTH_OBSTACLES_OBSTACLES_H
#define FFX_CLOTH_OBSTACLES_OBSTACLES_H

#include "cloth/collision/contacts.h"
#include "cloth/obstacles/plane.h"

/* What the cloths can hit besides their own colliders. */
typedef struct ffx_surroundings {
    ffx_box domain;           /* Its finite sides are walls. */
    ffx_colliders *colliders; /* May be NULL. */
    double elapsed;           /* Seconds of those colliders' last sweep that have passed. */
} ffx_surroundings;

/* The contact planes of one cloth with one collider, kept from run to run. It starts zeroed. */
typedef struct ffx_plane_cache {
    ffx_contact_plane *planes; /* Per vertex. */
    uint64_t run_number;       /* Of the last run that updated them. */
} ffx_plane_cache;

/* The state of the search, which lasts from run to run. A zeroed struct is empty. */
typedef struct ffx_obstacle_search {
    /* For each cloth in turn: its own colliders, then the surroundings'. */
    ffx_plane_cache *caches;
    size_t cache_count;
    uint64_t run_number;      /* Counts the runs. Skipping a number invalidates the planes. */
    ffx_found_contact *found; /* Scratch: each thread writes from the index of its first item. */
} ffx_obstacle_search;

/* Adds the contacts that the run's motions call for. Before the substeps, it also takes those
 * motions out of the obstacles. After them (`again`), it searches only around vertices that
 * strayed. `around` may be NULL. */
ffx_status ffx_find_obstacle_contacts(ffx_obstacle_search *search, ffx_cloth_run *run,
                                      const ffx_surroundings *around, bool again);
void ffx_obstacle_search_free(ffx_obstacle_search *search);

/* ties.c: the part of that search for one member's skin, attachments and stitches. */
ffx_status ffx_find_tie_contacts(ffx_cloth_run *run, const ffx_cloth_member *member, bool again);

#endif
