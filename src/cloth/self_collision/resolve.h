/* Keeps the cloths of a run from crossing themselves and each other, on the CPU. */
#ifndef FFX_CLOTH_SELF_COLLISION_RESOLVE_H
#define FFX_CLOTH_SELF_COLLISION_RESOLVE_H

#include "cloth/self_collision/search.h"

/* Adds contacts between layers to the run's contacts with obstacles, and corrects the motions until
 * nothing would cross. */
ffx_status ffx_self_collision_resolve(ffx_self_collision *search, ffx_cloth_run *run);

/* Gives each impact zone of that run its mean velocity, and adds what that takes to the run's
 * impulses. */
void ffx_self_collision_join_velocities(const ffx_self_collision *search, ffx_cloth_run *run);

#endif
