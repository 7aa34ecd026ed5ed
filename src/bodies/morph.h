/* A collider's own copy of a deforming mesh, whose vertices move linearly through a step. */
#ifndef FFX_BODIES_MORPH_H
#define FFX_BODIES_MORPH_H

#include "geometry/shape.h"

typedef struct ffx_morph {
    ffx_mesh_query
        mesh_query;     /* At the moment last placed. Its boxes hold the moment before too. */
    ffx_vec3 *start;    /* The vertices where the last step left them. */
    ffx_vec3 *vertices; /* Scratch. */
    ffx_box bounds;     /* Holds them throughout the step. */
    float speed;        /* Of the fastest. It is 0 if nothing moves, and the skin is then unused. */
    /* Fractions of the step. The boxes hold a window of time, so that most substeps need no refit.
     */
    double placed, window_start, window_end, window_length;
    ffx_facet *ahead;    /* Scratch: the facets at the window's end. */
    uint64_t placements; /* Calls so far. */
} ffx_morph;

/* It starts at the vertices as made. They also shape its tree, which so has no history. */
ffx_status ffx_morph_create(ffx_context *context, const ffx_shape *shape, ffx_morph **morph);
/* Plans the way to the vertices of a shape that has been deformed. `*morph` is NULL at first, and
 * is to be destroyed after a failure too. With `jump` they are there at once. */
ffx_status ffx_morph_begin(ffx_context *context, ffx_morph **morph, const ffx_shape *shape,
                           double duration, bool jump);
void ffx_morph_place(ffx_morph *morph, const ffx_shape *shape, double fraction);
void ffx_morph_end(ffx_morph *morph, const ffx_shape *shape, double fraction);
void ffx_morph_destroy(ffx_morph *morph);

static inline bool ffx_morph_is_moving(const ffx_morph *morph)
{
    return morph && morph->speed > 0;
}

#endif
