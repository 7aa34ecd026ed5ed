/* A point of the fine surface.
 *
 * Throughout the module lengths are in units of the coarse scale, which is two particle spacings,
 * and times are in seconds. */
#ifndef FFX_TURBULENCE_POINT_H
#define FFX_TURBULENCE_POINT_H

#include "math/vec.h"

/* Beyond this, a float no longer resolves the distances between points. */
#define FFX_FINE_RANGE 131072.0f

/* Of the band round a lone particle. A level is 0 at its inner side, 1 at its outer side, and -1
 * deep in the liquid. */
#define FFX_BAND_INNER 0.5f
#define FFX_BAND_WIDTH 0.5f

typedef enum ffx_point_role {
    FFX_POINT_DEAD,
    FFX_POINT_LIVE,
    FFX_POINT_GHOST, /* The mirror image of a live point in a wall. */
} ffx_point_role;

/* One cache line, so that sorting moves a point in one piece. */
typedef struct ffx_fine_point {
    ffx_vec3 position; /* Not displaced by the wave. */
    float height;
    ffx_vec3 normal; /* The band's outward direction, until a step ends with the fitted normal. */
    float rate;      /* Of the height. */
    union {
        ffx_vec3 velocity;
        ffx_vec3 collider_normal; /* Of a ghost that is mirrored in a collider. */
    };
    float excitation; /* The wave source's share of its full amplitude, from 0 to 1. */
    uint64_t birth;   /* Unique, and rising with time. */
    float level;      /* Across the band, as last measured and carried along since. */
    uint8_t role;
    bool level_known; /* False if it has to be measured again: the point is new, or has jumped. */
    bool near_wall;   /* It could come to need ghosts before its level is next measured. */
    uint8_t walls;    /* Those in which a live point has ghosts, or in which a ghost is mirrored. */
} ffx_fine_point;

#endif
