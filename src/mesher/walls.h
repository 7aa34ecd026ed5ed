/* The walls that a liquid's mesh lies against: the domain's box, solids and shells. */
#ifndef FFX_MESHER_WALLS_H
#define FFX_MESHER_WALLS_H

#include "bodies/colliders.h"

typedef struct ffx_mesher_walls {
    ffx_box box;             /* Infinite if there is no domain. */
    ffx_colliders colliders; /* The solids, posed as their shapes are now. */
    ffx_colliders shells;    /* Colliders without an inside, also posed as they are now. */
} ffx_mesher_walls;

/* Signed distance in metres to the nearest solid, or `reach` if that is less. */
static inline float ffx_mesher_walls_distance(const ffx_mesher_walls *walls, ffx_vec3 point,
                                              float reach, ffx_vec3 *normal)
{
    return ffx_colliders_distance(&walls->colliders, point, reach, normal, NULL);
}

/* Finds where the segment from `a` to `b` first hits a shell. Returns false if it hits none. */
bool ffx_mesher_walls_cast_at_shells(const ffx_mesher_walls *walls, ffx_vec3 a, ffx_vec3 b,
                                     ffx_cast_hit *first);

#endif
