/* A shape as it was made, and the pose and velocity that the caller has given it. */
#ifndef FFX_GEOMETRY_SHAPE_H
#define FFX_GEOMETRY_SHAPE_H

#include "core/context.h"
#include "geometry/model.h"
#include "geometry/pose.h"
#include "geometry/precise.h"

typedef enum ffx_shape_kind {
    FFX_SHAPE_BOX,
    FFX_SHAPE_CAPSULE, /* A sphere is one of no length. */
    FFX_SHAPE_CYLINDER,
    FFX_SHAPE_HALF_SPACE,
    FFX_SHAPE_MESH,
} ffx_shape_kind;

/* The geometry, in the shape's own frame. */
typedef struct ffx_form {
    ffx_shape_kind kind;
    ffx_vec3 center;           /* For a half-space, a point of its surface. */
    ffx_vec3 half_size;        /* Of a box, or of a mesh's bounds. */
    ffx_vec3 axis;             /* Unit: along a capsule or cylinder, or out of a half-space. */
    float half_length, radius; /* Of a capsule or cylinder. */
    struct ffx_field *field;   /* Of a solid mesh. The shape owns it. */
} ffx_form;

/* In the shape's own frame. */
typedef struct ffx_body {
    float mass; /* 0 if nothing can push it. */
    ffx_vec3 center;
    float inertia[9];
    ffx_precise inverse_inertia[3];
} ffx_body;

struct ffx_shape {
    ffx_handle handle;
    ffx_form form;
    ffx_model model;
    ffx_body body;
    ffx_pose pose, last_teleport;
    ffx_vec3 linear, angular;
    float friction; /* From 0 for free slip to 1 for none. */
    /* Calls so far. A solver may not modify a shape, so it learns from these what is new. */
    uint64_t poses, teleports;
};

#endif
