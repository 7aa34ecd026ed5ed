/* The surface points while a step works on them: their neighbours, ghosts and normals, and the
 * operations of surface maintenance (Mercier et al. 2015), which keep them smooth and evenly
 * spread. */
#ifndef FFX_TURBULENCE_SURFACE_H
#define FFX_TURBULENCE_SURFACE_H

#include "exec/parallel.h"
#include "math/vec4.h"
#include "spatial/neighbours.h"
#include "turbulence/coarse.h"

/* In point spacings. */
#define FFX_MIN_POINT_DISTANCE 0.67f /* Of two points that are closer, the younger is deleted. */
#define FFX_WAVE_RADIUS 2.1f         /* Of the Laplacian and of insertion: about 13 neighbours. */

/* Zeroed, it is empty. */
typedef struct ffx_surface {
    float spacing; /* Between points. */
    float radius;  /* Of the kernel for normals, regularisation and curvature. At least the wave
                      radius. */
    ffx_surface_point *points;
    size_t count;                   /* Includes dead points and ghosts. */
    uint64_t first_new_id, next_id; /* The ids of the points that this step has inserted. */

    /* These describe the first `sorted_count` points, as ffx_surface_find_neighbours left them.
     * Points inserted since then come after those. */
    size_t sorted_count;
    ffx_cells cells;
    ffx_neighbours neighbours;
    float *position[3];
    uint32_t *original; /* For a ghost, the index of the point that it mirrors. Else its own. */
    ffx_vec4 *packed_positions; /* For gathers. Dead points and padding lie out of reach. */
    ffx_vec4 *normals;          /* w is 1 / the density of points. */

    /* Scratch. */
    ffx_surface_point *spare_points;
    ffx_vec4 *spare_vectors;
    uint32_t *counts, *sources, *ranks;
    struct ffx_strip_candidates *strips;
} ffx_surface;

/* Drops the dead points, makes the ghosts anew, sorts the points by cell, and lists neighbours. */
ffx_status ffx_surface_find_neighbours(ffx_context *context, ffx_surface *surface,
                                       const ffx_walls *walls);
/* Marks each point as dead that has an older one within FFX_MIN_POINT_DISTANCE. */
void ffx_surface_delete_crowded(const ffx_context *context, ffx_surface *surface);
/* Fits a plane at each point, and averages the planes' normals into `normals`. */
void ffx_surface_find_normals(const ffx_context *context, ffx_surface *surface);
/* Moves the points along their normals to smooth the surface, and along their tangents to spread
 * them evenly. It also finds the gaps between them, for ffx_surface_fill_gaps. */
void ffx_surface_regularise(const ffx_context *context, ffx_surface *surface);
/* Inserts a point in each gap that ffx_surface_regularise has just found. */
ffx_status ffx_surface_fill_gaps(ffx_context *context, ffx_surface *surface);
/* Inserts points wherever the liquid's surface has none. */
ffx_status ffx_surface_sample_liquid(ffx_context *context, ffx_surface *surface,
                                     const ffx_band *band);
void ffx_surface_free(ffx_surface *surface);

/* Turns the first `length` of `counts` into offsets, and appends as many points as they add up to.
 * The new points are live and have ids, and are otherwise zero. */
ffx_status ffx_surface_append(ffx_context *context, ffx_surface *surface, size_t length);
/* Gives a new point the mean wave and velocity of the sorted points around it. Zeros would be
 * noise. */
void ffx_surface_interpolate(const ffx_surface *surface, ffx_surface_point *point);
/* Whether a sorted point lies within `radius` of `position`. */
bool ffx_surface_has_point(const ffx_surface *surface, ffx_vec3 position, float radius);

/* Loop bodies over the sorted points. Their job is the ffx_surface. */

/* Sets a point's count to 1 if it has an older one too close, and else to 0. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_surface_mark_crowded, (const void *job, ffx_range range));
/* Writes the normals of fitted planes to `spare_vectors`. The band gives them their sign. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_surface_fit_planes, (const void *job, ffx_range range));
/* Averages `spare_vectors` into `normals`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_surface_smooth_normals, (const void *job, ffx_range range));
/* Regularises. A point with a gap beside it gets a count of 1, and the gap as its spare vector. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_surface_shift_points, (const void *job, ffx_range range));

#endif
