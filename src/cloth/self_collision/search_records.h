/* The records of the device's search for self-collisions. The device compiles this too. */
#ifndef FFX_CLOTH_SELF_COLLISION_SEARCH_RECORDS_H
#define FFX_CLOTH_SELF_COLLISION_SEARCH_RECORDS_H

#include "cloth/collision/contact_math.h"
#include "cloth/self_collision/search_math.h"
#include "cloth/tangles/tangle_records.h"

enum {
    /* Work items in listing a pair's candidates: both patches' vertices, and one's edges. */
    FFX_LIST_ROWS = 2 * FFX_PATCH_VERTICES + FFX_PATCH_EDGES,
    FFX_CLUSTER_PATCHES = 32, /* Patches that share a bounding box in the search for pairs. */
};

typedef struct ffx_gpu_patch_state {
    ffx_box start, end;
    ffx_box drift;  /* Bounds its vertices' displacements over the previous run. */
    ffx_box motion; /* Bounds their displacements in this run. */
    ffx_box paired; /* ffx_pairing_box, relative to the group's first vertex. */
    ffx_cone cone;
    uint32_t member;
    uint32_t torn;    /* See ffx_patch_is_torn. */
    uint32_t suspect; /* It may cross something. */
} ffx_gpu_patch_state;

typedef struct ffx_gpu_pair {
    uint32_t a, b; /* Patches; a <= b. */
    uint32_t adjacent, close;
    float gap, friction;
    float margin;  /* Of its candidate list; 0 if it has none that lasts. */
    float moved;   /* Bounds the relative motion from the listing to any moment of the run. */
    ffx_box drift; /* Bounds the relative motion from the listing to the run's start. */
    uint32_t listed_from; /* Its candidates below this index are stale. */
    uint32_t count;       /* Of its valid candidates, which lie among those of other pairs. */
} ffx_gpu_pair;

typedef struct __attribute__((aligned(16))) ffx_gpu_candidate {
    uint32_t vertex[4];
    float gap, distance;
    uint32_t pair;
    uint16_t kind;
    uint16_t owned; /* The triangle's, as in ffx_patch. */
} ffx_gpu_candidate;

/* An impact zone. Each vertex has a record, and a zone's sums are kept by its root, which is its
 * lowest vertex. */
typedef struct ffx_gpu_zone {
    uint32_t root, size;
    uint32_t pin; /* The lowest pinned vertex, which the zone follows, or UINT32_MAX. */
    ffx_fixed mass, momentum[3];
    /* Per sweep, the largest push by obstacles along -x, -y, -z, x, y and z, as a float's bits. */
    uint32_t corrections[FFX_ZONE_SWEEPS][6];
} ffx_gpu_zone;

#endif
