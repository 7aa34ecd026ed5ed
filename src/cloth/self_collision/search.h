/* Finds the contacts of cloth with itself and with other cloths, on the CPU.
 *
 * Three levels of culling come before the continuous test. First, patches that are anywhere near
 * each other are paired. Second, in each run a pair is skipped if a gap separates its boxes, or if
 * its patches are adjacent and nearly flat together (Volino and Magnenat-Thalmann 1994; Provot
 * 1997). Third, each other pair lists its candidates: the vertices, triangles and edges that are
 * close. As in a Verlet list, pairs and candidates reach a margin further than they need, and last
 * until their members have moved that far relative to each other. */
#ifndef FFX_CLOTH_SELF_COLLISION_SEARCH_H
#define FFX_CLOTH_SELF_COLLISION_SEARCH_H

#include "cloth/collision/contacts.h"
#include "cloth/self_collision/search_math.h"
#include "cloth/self_collision/zones.h"
#include "exec/dispatch.h"
#include "geometry/bvh/bvh.h"

/* A box whose corners load as vectors. */
typedef struct ffx_extent {
    ffx_vec4 lower, upper;
} ffx_extent;

/* A patch during a run. */
typedef struct ffx_patch_state {
    const ffx_patch *patch;
    const ffx_cloth_member *member;
    /* Its bounds at the run's start and end, and when the pairs were found. */
    ffx_extent start, end, paired;
    ffx_cone cone; /* Of its normals at the run's end. */
} ffx_patch_state;

/* Two features that may touch: a vertex and a triangle, or two edges. */
typedef struct ffx_candidate {
    uint32_t vertex[4];
    float gap;      /* Metres to keep between them. */
    float distance; /* Metres between them when they were listed. */
} ffx_candidate;

enum {
    FFX_MOST_CANDIDATES_OF_PAIR =
        2 * FFX_PATCH_VERTICES * FFX_PATCH_TRIANGLES + FFX_PATCH_EDGES * FFX_PATCH_EDGES
};

typedef struct ffx_patch_pair {
    uint32_t a, b; /* Patches; a <= b. */
    bool adjacent;
    float gap;
    float margin; /* Of its candidate list; 0 if it has none. */
    float moved;  /* Bounds the relative motion from the listing to any moment of the run. */
    size_t first_origin, first_candidate;
    uint32_t count[FFX_FEATURE_KINDS]; /* Its candidates of each kind, which are stored in turn. */
} ffx_patch_pair;

/* The state of the search, which lasts from run to run. A zeroed struct is empty. */
typedef struct ffx_self_collision {
    ffx_patch_state *patches;
    size_t patch_count;

    ffx_patch_pair *pairs;
    size_t pair_count;
    float pair_margin; /* 0 if the pairs are yet to be found. */
    ffx_box *boxes;
    ffx_bvh tree;
    uint32_t *close; /* The pairs that this run has not culled. */
    size_t close_count;

    /* The candidate lists, and their patches' vertex positions when each was made. Stale lists stay
     * until ffx_lists_are_stale. */
    ffx_candidate *candidates;
    ffx_vec4 *origins;
    size_t candidate_count, origin_count, stale_count;

    ffx_zones zones;
    bool has_zones; /* In the last run. */
} ffx_self_collision;

bool ffx_self_collision_is_possible(const ffx_cloth_run *run);
/* Takes the patches of the run's members, and forgets all pairs and candidates. */
ffx_status ffx_self_collision_begin_step(ffx_self_collision *search, const ffx_cloth_run *run);
/* Drops what earlier runs found, once the vertices have been moved by other means. */
void ffx_self_collision_forget(ffx_self_collision *search);
/* Adds a contact for each two features that fail `test` on their straight paths through the run. */
ffx_status ffx_self_collision_find_contacts(ffx_self_collision *search, ffx_cloth_run *run,
                                            ffx_collision_test test);
/* FFX_ERROR_LIMIT if the run's vertices have too many candidates. */
ffx_status ffx_self_collision_check_crowding(const ffx_cloth_run *run, size_t candidate_count);
void ffx_self_collision_free(ffx_self_collision *search);

/* Sets each patch's boxes and cone. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_measure_patches,
                          (ffx_self_collision * search, const ffx_cloth_run *run));
/* Lists and counts the pair's candidates as of the run's start. There must be room for them. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_list_candidates,
                          (const ffx_self_collision *search, const ffx_cloth_run *run,
                           ffx_patch_pair *pair));
/* The continuous test on the lists of the close pairs. */
FFX_DECLARE_SIMD_FUNCTION(ffx_status, ffx_test_candidates,
                          (const ffx_self_collision *search, ffx_cloth_run *run,
                           ffx_collision_test test));

#endif
