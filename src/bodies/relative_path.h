/* Follows a particle through a collider's last_sweep in the collider's own frame, after which the
 * collider can be treated as standing still. The device compiles this too. */
#ifndef FFX_BODIES_RELATIVE_PATH_H
#define FFX_BODIES_RELATIVE_PATH_H

#include "bodies/colliders.h"
#include "math/ccd.h"

typedef struct ffx_carried_point {
    ffx_vec3 point; /* On the particle's side of the collider in its present pose. */
    ffx_vec3 push;  /* How far a rotating collider has pushed the particle on the way. */
} ffx_carried_point;

/* `path` is the particle's motion during the last_sweep. `clearance` is the distance to keep from
 * the collider, and `tolerance` a length safely above rounding error, both in metres. */
FFX_QUERY ffx_carried_point ffx_follow_relative_path(GLOBAL const ffx_collider *collider,
                                                     ffx_path path, float clearance,
                                                     float tolerance);

#endif
