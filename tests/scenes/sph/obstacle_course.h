/* A small block of SPH liquid that meets a collider of any kind. */
#ifndef TESTS_SCENES_SPH_OBSTACLE_COURSE_H
#define TESTS_SCENES_SPH_OBSTACLE_COURSE_H

#include "scenes/sph/sph_scenes.h"

typedef enum obstacle_kind {
    OBSTACLE_BOX,
    OBSTACLE_CAPSULE,
    OBSTACLE_CYLINDER,
    OBSTACLE_HALF_SPACE,
    OBSTACLE_MESH,
    OBSTACLE_DEFORMED_MESH,
    OBSTACLE_SOLIDS, /* Those before this have an inside. */
    OBSTACLE_SHELL = OBSTACLE_SOLIDS,
    OBSTACLE_DEFORMED_SHELL,
    OBSTACLE_KINDS
} obstacle_kind;

#define COURSE_SPACING 0.02f

/* A mesh of a box, solid or a shell. */
ffx_shape *obstacle_mesh_box(ffx_context *context, ffx_box box, bool shell);

/* It reaches 0.05 m from its position, which is the origin, and has friction. */
ffx_shape *obstacle_create(ffx_context *context, obstacle_kind kind);

/* Stretches a deformed kind by `factor` along x. Others stay as they are. */
void obstacle_stretch(ffx_shape *shape, obstacle_kind kind, float factor);

/* The obstacle, turned and spinning, runs into a block of liquid that is `side` wide. */
sph_scene obstacle_course_create(ffx_context *context, ffx_sph_method method, int dimensions,
                                 float side, ffx_shape *obstacle);

#endif
