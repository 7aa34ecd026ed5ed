/* Follows a particle through a collider's last move, which leaves a problem at rest. The device
 * compiles this too. */
#ifndef FFX_BODIES_RELATIVE_PATH_H
#define FFX_BODIES_RELATIVE_PATH_H

#include "bodies/colliders.h"
#include "math/ccd.h"

typedef struct ffx_carried_point {
    ffx_vec3 point; /* On the particle's own side of the collider as that now stands. */
    ffx_vec3 shove; /* How far a turning collider has pushed the particle on the way. */
} ffx_carried_point;

/* `grain` is a length that rounding cannot bridge. */
FFX_QUERY ffx_carried_point ffx_follow_relative_path(GLOBAL const ffx_collider *collider,
                                                     ffx_path path, float clearance, float grain);

#endif
