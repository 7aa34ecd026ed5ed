/* A facet is a triangle given by its corners' positions, where an ffx_triangle gives their indices.
 * The device compiles this too. */
#ifndef FFX_MATH_FACET_H
#define FFX_MATH_FACET_H

#include "math/portable.h"

typedef struct ffx_facet {
    ffx_vec3 corners[3];
} ffx_facet;

static inline ffx_facet ffx_facet_of(const ffx_vec3 *vertices, ffx_triangle triangle)
{
    return (ffx_facet){{vertices[triangle.a], vertices[triangle.b], vertices[triangle.c]}};
}

/* The point with these barycentric weights. */
static inline ffx_vec3 ffx_facet_blend(const ffx_facet *facet, const float weights[3])
{
    const ffx_vec3 *c = facet->corners;
    return v3_add(c[0], v3_add_scaled(v3_scale(v3_sub(c[1], c[0]), weights[1]), v3_sub(c[2], c[0]),
                                      weights[2]));
}

static inline ffx_box ffx_facet_bounds(const ffx_facet *facet)
{
    const ffx_vec3 *c = facet->corners;
    return (ffx_box){v3_min(v3_min(c[0], c[1]), c[2]), v3_max(v3_max(c[0], c[1]), c[2])};
}

static inline ffx_vec3 ffx_facet_center(const ffx_facet *facet)
{
    const ffx_vec3 *c = facet->corners;
    return v3_scale(v3_add(v3_add(c[0], c[1]), c[2]), 1.0f / 3);
}

/* The barycentric weights of a point on the facet. */
FFX_QUERY void ffx_facet_weights(const ffx_facet *facet, ffx_vec3 point, float weights[3]);

/* The facet's unit normal times its area. */
FFX_QUERY ffx_vec3 ffx_facet_area(const ffx_facet *facet);

/* The vector from the facet's closest point to `point`. The facet may be a sliver, a segment or a
 * point. */
FFX_QUERY ffx_vec3 ffx_facet_offset(const ffx_facet *facet, ffx_vec3 point);

/* ffx_facet_offset for 2D: from the segment in which the facet meets the plane through `point`
 * whose unit normal is `section`. False if they do not meet. */
FFX_QUERY bool ffx_facet_section_offset(const ffx_facet *facet, ffx_vec3 point, ffx_vec3 section,
                                        ffx_vec3 *offset);

#endif
