/* A surface point: one sample of the high-resolution surface, with the wave that it carries.
 *
 * Throughout the module, lengths are in units of the coarse scale, which is two particle spacings,
 * and times are in seconds. */
#ifndef FFX_TURBULENCE_POINT_H
#define FFX_TURBULENCE_POINT_H

#include "math/vec.h"

/* The largest coordinate. Beyond it, a float no longer resolves the distances between points. */
#define FFX_TURBULENCE_RANGE 131072.0f

/* Points are constrained to a band around the coarse particles. A point's level is 0 at the band's
 * inner envelope, 1 at its outer envelope, and -1 deep in the liquid. Around a lone particle, the
 * band begins at the radius FFX_BAND_INNER and is FFX_BAND_WIDTH wide. */
#define FFX_BAND_INNER 0.5f
#define FFX_BAND_WIDTH 0.5f

typedef enum ffx_point_role {
    FFX_POINT_DEAD,
    FFX_POINT_LIVE,
    FFX_POINT_GHOST, /* The mirror image of a live point in a wall. */
} ffx_point_role;

/* One cache line, so that sorting moves a point in one piece. */
typedef struct ffx_surface_point {
    ffx_vec3 position; /* Not displaced by the wave. */
    float height;      /* The wave's displacement along the normal. */
    ffx_vec3 normal; /* During a step, the band's outward direction. After it, the fitted normal. */
    float rate;      /* The height's time derivative. */
    union {
        ffx_vec3 velocity;
        ffx_vec3 collider_normal; /* For a ghost: the normal of the collider that mirrors it. */
    };
    float source_amplitude; /* The wave source here, as a share of its full amplitude. */
    uint64_t id;            /* Younger points have higher ids. */
    float level;            /* Its place across the band, as last measured and since shifted. */
    uint8_t role;           /* An ffx_point_role. */
    bool level_known; /* False if the level must be measured: the point is new, or has jumped. */
    bool near_wall;   /* The point may come to need ghosts before its level is next measured. */
    uint8_t
        walls; /* A mask of the walls in which it has ghosts, or in which a ghost is mirrored. */
} ffx_surface_point;

#endif
