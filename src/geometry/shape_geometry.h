/* A shape's geometry, in its local frame. The device compiles this too. */
#ifndef FFX_GEOMETRY_SHAPE_GEOMETRY_H
#define FFX_GEOMETRY_SHAPE_GEOMETRY_H

#include "math/portable.h"

typedef enum ffx_shape_kind {
    FFX_SHAPE_BOX,
    FFX_SHAPE_CAPSULE, /* A sphere is a capsule of no length. */
    FFX_SHAPE_CYLINDER,
    FFX_SHAPE_HALF_SPACE,
    FFX_SHAPE_MESH,
} ffx_shape_kind;

typedef struct ffx_shape_geometry {
    ffx_shape_kind kind;
    ffx_vec3 center;           /* For a half-space, a point of its surface. */
    ffx_vec3 half_size;        /* Of a box, or of a mesh's bounds. */
    ffx_vec3 axis;             /* Unit: along a capsule or cylinder, or out of a half-space. */
    float half_length, radius; /* Of a capsule or cylinder. */
    FFX_POINTER(struct ffx_field) field; /* A solid mesh's distance field, which the shape owns. */
} ffx_shape_geometry;

static inline GLOBAL const struct ffx_field *
ffx_shape_geometry_field(GLOBAL const ffx_shape_geometry *geometry)
{
    return FFX_DEREF(struct ffx_field, geometry->field);
}

#endif
