/* Triangle soups with known shapes. Every triangle has vertices of its own and faces outwards. */
#ifndef TESTS_SCENES_GEOMETRY_MODELS_H
#define TESTS_SCENES_GEOMETRY_MODELS_H

#include "math/facet.h"
#include "scenes/scene.h"

/* Zeroed, it is empty. */
typedef struct triangle_soup {
    ffx_facet *facets;
    size_t count;
} triangle_soup;

void soup_add_box(triangle_soup *soup, ffx_box box);
/* About the z axis, with `sides` quads round the tube and twice as many round the ring. */
void soup_add_torus(triangle_soup *soup, float ring_radius, float tube_radius, int sides);
void soup_flip(triangle_soup *soup, size_t facet);

/* Frees the soup. */
ffx_mesh *soup_to_mesh(ffx_context *context, triangle_soup *soup);

/* The n-th of a repeatable series of points in a box. */
ffx_vec3 random_point(ffx_box box, uint64_t n);

#endif
