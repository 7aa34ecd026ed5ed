/* The public calls for a cloth's own colliders. */
#include "cloth/cloth.h"

#include "bodies/accessors.h"

FFX_DEFINE_COLLIDER_CALLS(cloth, colliders)
FFX_DEFINE_COLLIDER_FORCE_CALL(cloth, colliders)
