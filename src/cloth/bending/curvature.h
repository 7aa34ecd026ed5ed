/* How a triangle's curvature follows from the angles of the hinges around it. */
#ifndef FFX_CLOTH_BENDING_CURVATURE_H
#define FFX_CLOTH_BENDING_CURVATURE_H

#include "cloth/springs/quads.h"

enum {
    FFX_ROTATION_TERMS = 5, /* A side's own hinge, and those on the other sides of its triangles. */
};

/* The side of a triangle at rest, as the x axis from 0 to `length`, and its opposite corner. */
typedef struct ffx_hinge_side {
    double length, along, height; /* m */
    uint32_t hinge;
    uint32_t opposite; /* The hinge's other side; FFX_NO_SIDE if there is no hinge. */
    bool runs_along;   /* That side starts at the same vertex. */
    float sign;        /* 1 if the hinge's angle is about this triangle's normal, or else -1. */
} ffx_hinge_side;

/* The angle between a triangle and the smooth surface, across the middle of one of its sides: a
 * weighted sum of hinges' angles. Unused terms have no weight. */
typedef struct ffx_side_rotation {
    uint32_t hinges[FFX_ROTATION_TERMS];
    float weights[FFX_ROTATION_TERMS];
} ffx_side_rotation;

ffx_side_rotation ffx_side_rotation_of(const ffx_hinge_side *sides, size_t side);

/* A triangle with the three rotations r stores bend_stiffness r^T matrix r / 2. */
void ffx_rotation_stiffness(const ffx_hinge_side sides[3], float matrix[3][3]);

#endif
