/* Batches of up to 64 particles against the colliders. */
#ifndef FFX_FLIP_COLLIDE_COLLIDE_H
#define FFX_FLIP_COLLIDE_COLLIDE_H

#include "flip/flip.h"

/* Straight paths, which took as long as the colliders' last move. */
typedef struct flip_moves {
    float *from[3], *to[3];
    size_t count;
} flip_moves;

FFX_DECLARE_KERNEL(ffx_box, ffx_flip_bounds_of_moves, (const flip_moves *moves));
/* A bit for each that may have come within `margin` metres of a collider, or that lies in it. With
 * `swept` false, the collider stood where it is now. */
FFX_DECLARE_KERNEL(uint64_t, ffx_flip_moves_near,
                   (const flip_moves *moves, const ffx_collider *collider, float margin,
                    bool swept));
/* The `count` particles from `first` on have just moved from `from`. */
FFX_DECLARE_KERNEL(void, ffx_flip_stop_at_colliders,
                   (const ffx_flip *flip, float *const from[3], size_t first, size_t count));

#endif
