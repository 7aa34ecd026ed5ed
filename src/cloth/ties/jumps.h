/* What a cloth does when its pins go where it cannot follow by being pulled. */
#ifndef FFX_CLOTH_TIES_JUMPS_H
#define FFX_CLOTH_TIES_JUMPS_H

#include "cloth/cloth.h"

/* Called before each step of `dt` seconds, before the colliders begin theirs. */
ffx_status ffx_cloth_follow_pins(ffx_cloth *cloth, double dt);

#endif
