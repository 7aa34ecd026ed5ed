/* The triangles of marching cubes (Lorensen and Cline 1987) for each pattern of inside corners. */
#ifndef FFX_MESHER_CUBES_H
#define FFX_MESHER_CUBES_H

#include <stdint.h>

/* Bits 0, 1 and 2 of a corner's number are its x, y and z. An edge is 8 * axis + lower corner. */
typedef struct ffx_cube {
    uint8_t edge_count, triangle_count;
    uint8_t edges[12];       /* Those that the surface crosses. */
    uint8_t triangles[6][3]; /* Indices into `edges`, anticlockwise as seen from the air. */
} ffx_cube;

/* Fills the case table. Bit n of its index is set if corner n is inside the liquid. */
void ffx_cubes_derive(ffx_cube cubes[256]);

#endif
