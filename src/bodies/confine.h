/* Projects a particle out of colliders after it has moved, so that it ends neither inside a solid
 * nor behind a shell. The device compiles this too. */
#ifndef FFX_BODIES_CONFINE_H
#define FFX_BODIES_CONFINE_H

#include "bodies/colliders.h"

typedef struct ffx_confinement {
    ffx_box domain;  /* May be infinite. In 2D it holds z = 0. */
    float clearance; /* The distance to keep from colliders, in metres. */
    /* Whether the colliders moved through their last_sweep while the particle moved. Otherwise they
     * stood where they were last placed. */
    bool swept;
} ffx_confinement;

enum {
    FFX_MAX_HITS = 4
};

typedef struct ffx_hit {
    uint32_t collider;
    ffx_vec3 point, velocity_change;
} ffx_hit;

/* The velocity that a particle gained from each collider. Further colliders are merged into the
 * last item. */
typedef struct ffx_hits {
    int count;
    ffx_hit items[FFX_MAX_HITS];
} ffx_hits;

/* Corrects a particle that went straight from `from` to `*position`. Afterwards it is in the
 * domain, outside every solid, on the side of every shell that it started on, and about the
 * clearance from them where there is space. It slides along what it meets, and loses only the
 * velocity with which it approaches. `hits` may be NULL, and is overwritten. If `velocity` is NULL,
 * there are none. Safe on worker threads. */
FFX_QUERY void ffx_colliders_confine(const ffx_colliders *colliders, const ffx_confinement *rules,
                                     ffx_vec3 from, ffx_vec3 *position, ffx_vec3 *velocity,
                                     ffx_hits *hits);

#endif
