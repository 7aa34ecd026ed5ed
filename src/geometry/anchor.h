/* Follows a particle through a collider's last move, which leaves a problem at rest. The device
 * compiles this too. */
#ifndef FFX_GEOMETRY_ANCHOR_H
#define FFX_GEOMETRY_ANCHOR_H

#include "geometry/colliders.h"
#include "geometry/crossing.h"

typedef struct ffx_anchor {
    ffx_vec3 point; /* On the particle's own side of the collider as that now stands. */
    ffx_vec3 shove; /* How far a turning collider has pushed the particle on the way. */
} ffx_anchor;

/* `grain` is a length that rounding cannot bridge. */
FFX_QUERY ffx_anchor ffx_anchor_of(GLOBAL const ffx_collider *collider, ffx_path path,
                                   float clearance, float grain);

#endif
