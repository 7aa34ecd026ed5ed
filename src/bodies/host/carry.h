/* Colliders that jump together with what they touch, so that only the rest of their move is swept.
 * The calls are for the time between steps. */
#ifndef FFX_BODIES_HOST_CARRY_H
#define FFX_BODIES_HOST_CARRY_H

#include "bodies/colliders.h"
#include "geometry/rigid_fit.h"

/* Points of the collider, from where the last step left them to where the caller has since posed
 * or deformed them. It is empty before the collider's first step. */
ffx_rigid_fit ffx_collider_pending_move(const ffx_collider *collider);

/* Allocates what ffx_collider_carry needs. */
ffx_status ffx_collider_reserve_carry(ffx_context *context, ffx_collider *collider);
/* Applies `motion` to where the last step left the collider. */
void ffx_collider_carry(ffx_collider *collider, const ffx_pose *motion);

#endif
