/* The last word on where a particle may be. The device compiles this too. */
#ifndef FFX_BODIES_CONFINE_H
#define FFX_BODIES_CONFINE_H

#include "bodies/colliders.h"

typedef struct ffx_confinement {
    ffx_box room;    /* May be infinite. In 2D it holds z = 0. */
    float clearance; /* To keep from colliders, in metres. */
    /* The colliders moved meanwhile, from the moment of the last but one ffx_colliders_place to
     * that of the last. Otherwise they stood at the last. */
    bool swept;
} ffx_confinement;

enum {
    FFX_MAX_HITS = 4
};

typedef struct ffx_hit {
    uint32_t collider;
    ffx_vec3 point, velocity_change;
} ffx_hit;

/* What a particle gained from colliders. Further hits are merged into these. */
typedef struct ffx_hits {
    int count;
    ffx_hit items[FFX_MAX_HITS];
} ffx_hits;

/* For a particle that went straight from `from` to `*position`. Afterwards it is in the room,
 * outside every solid, on the side of every shell that it started on, and about the clearance from
 * them where there is space. It slides along what it meets, and loses only the velocity with which
 * it approaches. `hits` may be NULL, and is overwritten. Safe on worker threads. */
FFX_QUERY void ffx_colliders_confine(const ffx_colliders *colliders, const ffx_confinement *rules,
                                     ffx_vec3 from, ffx_vec3 *position, ffx_vec3 *velocity,
                                     ffx_hits *hits);

#endif
