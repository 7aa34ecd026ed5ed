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
/* Turns the angular velocity of a body that has tumbled here from the pose `start`. */
void ffx_rigid_keep_momentum(ffx_rigid_state *state, const ffx_pose *start);
/* No point within `radius` of the centre of mass is faster than this. */
double ffx_rigid_speed(ffx_spatial velocity, double radius);

/* A step to be taken between walls. */
typedef struct ffx_wall_step {
    ffx_rigid_state start; /* Its velocity has the impulses that `acceleration` does not give. */
    ffx_spatial acceleration;
    double seconds;
    double most_speed; /* The pose changes no faster, by ffx_rigid_speed with `radius`. */
    double radius;
} ffx_wall_step;

/* `end` is where the step would leave the body without walls. If the body touches one there or at
 * the start, this replaces `end`. Returns whether a wall pushed it or still touches it. A body
 * whose centre started outside the domain meets none. */
bool ffx_meet_walls(ffx_rigid_state *end, const ffx_wall_step *step, ffx_box domain);

#endif
