/* Finds the contacts of cloth with itself and with other cloths, on the CPU.
 *
 * Three levels of culling come before the continuous test. First, patches that are anywhere near
 * each other are paired. Second, in each run a pair is skipped if a gap separates its boxes, or if
 * its patches are adjacent and nearly flat together (Volino and Magnenat-Thalmann 1994; Provot
 * 1997). Third, each other pair lists its candidates: the vertices, triangles and edges that are
 * close. As in a Verlet list, pairs and candidates reach a margin further than they need, and last
 * until their members have moved that far relative to each other.
 *
 * Pairs and lists always hold all that a test could hit, in one order. So the contacts depend
 * neither on when they were made, nor on the number of threads. */
#ifndef FFX_CLOTH_SELF_COLLISION_SEARCH_H
#define FFX_CLOTH_SELF_COLLISION_SEARCH_H

#include "cloth/collision/contacts.h"
#include "cloth/self_collision/search_math.h"
#include "cloth/self_collision/zones.h"
#include "cloth/tangles/untangle.h"
#include "exec/dispatch.h"
#include "exec/parallel.h"

/* A box whose corners load as vectors. */
typedef struct ffx_extent {
    ffx_vec4 lower, upper;
} ffx_extent;

/* Where a patch's vertices were at the last search, by place: at the run's start and end. */
typedef struct ffx_patch_points {
    ffx_vec4 at[2][FFX_PATCH_VERTICES];
} ffx_patch_points;

/* A patch during a run. */
typedef struct ffx_patch_state {
    ffx_extent start, end; /* Its bounds. */
    ffx_extent drift;      /* Bounds how its vertices' starts have moved since the last search. */
    ffx_extent motion;     /* Bounds their motions in this run. */
    ffx_cone cone;         /* Of its normals at the run's end. */
    float cone_error;      /* Metres that its vertices may have moved since that was found. */
    bool changed;          /* Its motion is not that of the last search. */
    bool torn;             /* See ffx_patch_is_torn. */
    bool suspect;          /* It may cross something. */
    ffx_box paired;        /* ffx_pairing_box, relative to the run's first vertex. */
    uint32_t first_pair;   /* Of those in which it is `a`. */
    const ffx_patch *patch;
    const ffx_cloth_member *member;
} ffx_patch_state;

/* Two features that may touch: a vertex and a triangle, or two edges. */
typedef struct ffx_candidate {
    uint32_t vertex[4];
    uint32_t owned; /* The triangle's, as in ffx_patch. */
    float gap;      /* Metres to keep between them. */
} ffx_candidate;

/* Candidates of one kind and one pair of patches. */
typedef struct ffx_candidate_group {
    /* The pair's `travel` before which each cannot be near enough to fail a test, by test. */
    float due[2][FFX_GROUP];
    ffx_candidate items[FFX_GROUP];
} ffx_candidate_group;

enum {
    FFX_MOST_CANDIDATES_OF_PAIR =
        2 * FFX_PATCH_VERTICES * FFX_PATCH_TRIANGLES + FFX_PATCH_EDGES * FFX_PATCH_EDGES
};

typedef struct ffx_patch_pair {
    uint32_t a, b; /* Patches; a <= b. */
    bool adjacent;
    bool close, hit; /* The last search tested it, and found features that might cross. */
    float gap, mean_edge;
    float margin; /* Of its candidate list; 0 if it has none that lasts. */
    float travel; /* Bounds the relative motion from the listing to the run's start. */
    float moved;  /* Bounds the relative motion within the run. */
    uint32_t first_group, room;
    uint32_t count[FFX_FEATURE_KINDS]; /* Its groups of each kind, which are stored in turn. */
} ffx_patch_pair;

typedef union ffx_finding {
    ffx_layer_contact contact;
    ffx_crossing crossing;
} ffx_finding;

/* The work of one task: the pairs of some patches, and its part of the array of findings. */
typedef struct ffx_search_block {
    ffx_range pairs;
    size_t first, room;
    size_t count; /* Of its findings, even those that had no room. */
} ffx_search_block;

enum {
    FFX_MOST_LEVELS = 12 /* Of the tree of patches: enough for 2^32 of them. */
};

/* The bounds of FFX_GROUP patches, or of as many nodes of the level below. */
typedef struct ffx_patch_node {
    float lower[3][FFX_GROUP], upper[3][FFX_GROUP];
} ffx_patch_node;

/* The state of the search, which lasts from run to run. A zeroed struct is empty. */
typedef struct ffx_self_collision {
    uint64_t hash;  /* Of the cloths and settings that all of this is for. */
    bool has_past;  /* The last search was of those cloths, and it succeeded. */
    bool is_paired; /* The patches' `paired` boxes may be used. */
    ffx_patch_state *patches;
    ffx_patch_points *points;
    size_t patch_count;

    ffx_patch_pair *pairs, *old_pairs; /* By a, and then by b. */
    size_t pair_count;
    ffx_patch_node *nodes;

    /* The candidate lists. A pair takes its room from `group_count`, which passes the capacity when
     * the array is full. */
    ffx_candidate_group *groups, *old_groups;
    size_t group_count, group_capacity;
    ffx_candidate *scratch; /* FFX_MOST_CANDIDATES_OF_PAIR for each thread. */

    ffx_search_block *blocks;
    size_t block_count;
    ffx_finding *findings;
    size_t work; /* About what the last search cost, as exec/parallel.h counts. */

    /* Per vertex. It is tangled if it is part of an edge and a triangle that cross at the run's
     * start, and suspect if it may be so at the next. */
    uint8_t *tangled, *suspect;
    bool has_suspects;
    bool suspects_all; /* The next run looks for crossings everywhere. */
    ffx_tangles tangles;

    ffx_zones zones;
    bool has_zones; /* In the last run. */
} ffx_self_collision;

bool ffx_self_collision_is_possible(const ffx_cloth_run *run);
/* Takes the patches of the run's members. */
ffx_status ffx_self_collision_begin_step(ffx_self_collision *search, const ffx_cloth_run *run);
/* Has the next run pair the patches anew and look for crossings, once the vertices have been moved
 * by other means. */
void ffx_self_collision_forget(ffx_self_collision *search);
/* Adds a contact for each two features that fail `test` on their straight paths through the run.
 * FFX_TEST_PROXIMITY begins a run, and also pushes cloth that has crossed back. */
ffx_status ffx_self_collision_find_contacts(ffx_self_collision *search, ffx_cloth_run *run,
                                            ffx_collision_test test);
/* FFX_ERROR_LIMIT if the run's vertices have too many candidates. */
ffx_status ffx_self_collision_check_crowding(const ffx_cloth_run *run, size_t candidate_count);
void ffx_self_collision_free(ffx_self_collision *search);

/* The rest is shared by the parts of the search. */

static inline ffx_box ffx_box_of_extent(const ffx_extent *extent)
{
    return (ffx_box){extent->lower.xyz, extent->upper.xyz};
}

static inline float ffx_gap_of_member(const ffx_cloth_member *member)
{
    return ffx_self_collision_gap(member->thickness, member->cloth->patches.mean_edge);
}

static inline ffx_rings ffx_rings_of_member(const ffx_cloth_member *member)
{
    const ffx_cloth_topology *topology = &member->cloth->topology;
    return (ffx_rings){topology->corners.start, topology->corners.order, topology->triangles,
                       member->first};
}

/* Whether a pair's patches cannot come within `radius` gaps of each other in this run, or are not
 * to collide. */
static inline bool ffx_pair_is_culled(const ffx_self_collision *search, const ffx_patch_pair *pair,
                                      float radius)
{
    const ffx_patch_state *a = &search->patches[pair->a], *b = &search->patches[pair->b];
    if (a->torn || b->torn)
        return true;
    if (pair->adjacent)
        return ffx_cones_are_flat(a->cone, b->cone);
    return ffx_boxes_stay_apart(
        ffx_box_difference(ffx_box_of_extent(&a->start), ffx_box_of_extent(&b->start)),
        ffx_box_difference(ffx_box_of_extent(&a->end), ffx_box_of_extent(&b->end)),
        radius * pair->gap);
}

/* Notes that a candidate's features cannot touch before its pair's travel is `meeting`. */
static inline void ffx_set_due(ffx_candidate_group *group, size_t lane, float meeting)
{
    const float gap = group->items[lane].gap;
    group->due[FFX_TEST_PROXIMITY][lane] = meeting - ffx_test_radius(FFX_TEST_PROXIMITY) * gap;
    group->due[FFX_TEST_CROSSING][lane] = meeting - ffx_test_radius(FFX_TEST_CROSSING) * gap;
}

static inline void ffx_block_add(const ffx_self_collision *search, ffx_search_block *block,
                                 const ffx_finding *found)
{
    if (block->count < block->room)
        search->findings[block->first + block->count] = *found;
    block->count++;
}

/* One pass of the tasks over the blocks. It is repeated if an array was too small. */
typedef struct ffx_search_job {
    ffx_self_collision *search;
    const ffx_cloth_run *run;
    ffx_collision_test test;
    bool is_repeat;
} ffx_search_job;

/* pairs.c. Pairs the patches anew if any has left its box. Pairs that remain keep their lists. */
ffx_status ffx_pair_patches(ffx_self_collision *search, const ffx_cloth_run *run);

/* measure_simd.c. Updates each patch's points, boxes, cone and flags. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_measure_patches, (const ffx_search_job *job));
/* candidates_simd.c. Makes a pair's list. It has none if the array of groups was full. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_list_candidates,
                          (const ffx_search_job *job, ffx_patch_pair *pair, size_t worker));
/* impact_simd.c. A task: culls a block's pairs, renews their lists, and tests the candidates. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_test_block, (const void *job, size_t block, size_t worker));
/* tangles/crossings_simd.c. A task: finds the crossings of a block's suspect pairs. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_find_crossings, (const void *job, size_t block, size_t worker));

#endif
