/* The film between a body and other solids, and its rim. Internal to bodies/seepage. */
#ifndef FFX_BODIES_SEEPAGE_FILM_H
#define FFX_BODIES_SEEPAGE_FILM_H

#include "bodies/seepage/seepage.h"

/* Where a line along one of the body's axes meets its surface, near another solid. */
typedef struct ffx_film_sample {
    ffx_vec3 point, normal; /* The normal points out of the body. */
    ffx_vec3 area;          /* The line's cross-section, as a vector into the body. */
    float pitch;            /* Metres to the next line. */
    int direction;          /* Of `area`: 2 axis + side. */
    uint32_t other;         /* The other solid's collider, or FFX_DOMAIN_WALL. */
    ffx_vec3 other_normal;
    float gap;   /* Metres to the other solid, negative within it. */
    float share; /* The fraction of `area` on which the solver does not press. */
    bool done;   /* Its loads have been listed. */
} ffx_film_sample;

/* Resolved liquid or air beside the film. */
typedef struct ffx_rim_point {
    ffx_vec3 point;
    int direction; /* Of the sample that it lies beside. */
    ffx_liquid_probe liquid;
    /* Scratch: its weight for one sample, and the area that it presses on with that area's moment.
     */
    float weight, area;
    ffx_vec3 moment;
} ffx_rim_point;

/* film.c. Sets `samples`, with a share of 0 or 1. */
ffx_status ffx_seepage_sample_film(ffx_seepage *seepage, const ffx_seepage_scene *scene,
                                   uint32_t body);
/* rim.c. Sets `rim` from the samples. */
ffx_status ffx_seepage_find_rim(ffx_seepage *seepage, const ffx_seepage_scene *scene,
                                uint32_t body);
/* Whether a point lies far enough from all solids for the solver to have liquid there. */
bool ffx_seepage_is_clear(const ffx_seepage_scene *scene, ffx_vec3 point);

#endif
