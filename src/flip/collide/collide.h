/* Collision tests of batches of up to 64 particles against the colliders. */
#ifndef FFX_FLIP_COLLIDE_COLLIDE_H
#define FFX_FLIP_COLLIDE_COLLIDE_H

#include "flip/flip.h"

/* The straight paths of a batch of particles, during the colliders' last move. */
typedef struct flip_paths {
    float *from[3], *to[3];
    size_t count;
} flip_paths;

FFX_DECLARE_SIMD_FUNCTION(ffx_box, ffx_flip_bounds_of_paths, (const flip_paths *paths));
/* A bit for each path that may have come within `margin` metres of a collider, or that ends in it.
 * With `swept` false, the collider is taken to have stood where it is now. */
FFX_DECLARE_SIMD_FUNCTION(uint64_t, ffx_flip_paths_near,
                          (const flip_paths *paths, const ffx_collider *collider, float margin,
                           bool swept));
/* Projects out of the colliders the `count` particles from `first` on, which have just moved from
 * `from`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_flip_stop_at_colliders,
                          (const ffx_flip *flip, size_t worker, float *const from[3], size_t first,
                           size_t count));

#endif
