/* The walls that a liquid's mesh lies against: a box and placed colliders. */
#ifndef FFX_MESHER_VESSEL_H
#define FFX_MESHER_VESSEL_H

#include "bodies/colliders.h"

typedef struct ffx_vessel {
    ffx_box box;             /* Infinite if there is no domain. */
    ffx_colliders colliders; /* Each `solid` is at its shape's pose. None is a shell. */
    ffx_colliders shells;    /* Posed likewise. */
} ffx_vessel;

/* Signed distance in metres to the nearest collider, or `reach` if that is less. */
static inline float ffx_vessel_clearance(const ffx_vessel *vessel, ffx_vec3 point, float reach,
                                         ffx_vec3 *normal)
{
    return ffx_colliders_distance(&vessel->colliders, point, reach, normal, NULL);
}

/* Where the segment from `a` to `b` first meets a shell. */
bool ffx_vessel_cast_at_shells(const ffx_vessel *vessel, ffx_vec3 a, ffx_vec3 b, ffx_impact *first);

#endif
