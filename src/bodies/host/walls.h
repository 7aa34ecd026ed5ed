/* Contact between a body and the domain's walls. */
#ifndef FFX_BODIES_HOST_WALLS_H
#define FFX_BODIES_HOST_WALLS_H

#include "bodies/colliders.h"

/* A body between two steps. */
typedef struct ffx_rigid_state {
    const ffx_shape *shape;
    int dimensions;
    ffx_pose pose;
    ffx_spatial velocity; /* Of the centre of mass, and about it. */
} ffx_rigid_state;

/* The state as a free collider, with its pose and mass properties alone. */
ffx_collider ffx_rigid_collider(const ffx_rigid_state *state);
/* Shifts the centre of mass and rotates the body about it, by `displacement`. */
void ffx_rigid_displace(ffx_rigid_state *state, ffx_spatial displacement);

/* Moves the body back within the walls that it has crossed since it stood at `start`, and stops its
 * approach to those that it touches, with friction. Returns whether it touches any. A body whose
 * centre started outside the domain is left alone. */
bool ffx_rest_on_walls(ffx_rigid_state *state, const ffx_pose *start, ffx_box domain);

#endif
