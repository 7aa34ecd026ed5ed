/* Displaces a liquid's mesh by the waves of turbulence.
 *
 *
 * The turbulence's points float about two particle spacings above the liquid. Each has a cylinder
 * of influence below it, which its wave moves along its normal, and a vertex moves with the
 * weighted mean of the cylinders that contain it. That is one smooth deformation of space: the two
 * sides of a sheet flap together and cannot cross, and the cylinders that meet in a drop cancel.
 * Lengths are in the turbulence's coarse scale, of two particle spacings. */
#ifndef FFX_MESHER_RIPPLES_H
#define FFX_MESHER_RIPPLES_H

#include "geometry/mesh.h"
#include "mesher/walls.h"
#include "spatial/cells.h"

/* The depth of a cylinder's centre below its point, which is also half its length. */
#define FFX_CYLINDER_DEPTH 0.9f

/* Zeroed, it is ready for use. */
typedef struct ffx_ripples {
    ffx_cells cells;
    float unit;   /* The coarse scale in metres. */
    float radius; /* Of a cylinder. */

    /* The cylinders, in the cells' order. */
    float *centre[3], *normal[3];
    float *slope[3]; /* The gradient of the height. */
    float *height, *rate;

    /* For each vertex. */
    ffx_vec3 *shifts, *velocities; /* In metres and m/s. */
    ffx_vec3 *face_normals;        /* The mean of its triangles' normals, before the waves. */

    ffx_collider *colliders; /* Copies of the turbulence's colliders. Only `posed` is set. */
} ffx_ripples;

/* Gives the largest cell size that resolves the waves, in metres. Fails if the turbulence last
 * followed particles of another spacing. */
ffx_status ffx_ripples_cell_size(const ffx_turbulence *waves, float particle_spacing,
                                 float *cell_size);
/* Moves the vertices, turns the normals, adds to the velocities, and adds the attribute
 * "height". */
ffx_status ffx_ripples_displace(ffx_context *context, ffx_ripples *ripples,
                                const ffx_turbulence *waves, const ffx_mesher_walls *walls,
                                ffx_mesh *mesh);
void ffx_ripples_free(ffx_ripples *ripples);

/* Fills `shifts` and `velocities`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_ripples_sample,
                          (const ffx_context *context, const ffx_ripples *ripples,
                           const ffx_mesh *mesh));

#endif
