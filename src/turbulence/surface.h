/* The surface points while a step works on them: their neighbours, ghosts and normals, and the
 * operations of surface maintenance (Mercier et al. 2015), which keep them smooth and evenly
 * spread. */
#ifndef FFX_TURBULENCE_SURFACE_H
#define FFX_TURBULENCE_SURFACE_H

#include "exec/parallel.h"
#include "math/vec4.h"
#include "spatial/neighbours.h"
#include "turbulence/coarse.h"

/* Both of these distances are in point spacings. */
#define FFX_MIN_POINT_DISTANCE 0.67f /* Of two points that are closer, the younger is deleted. */
/* Radius of the Laplacian and of filling gaps: 13 or so points. */
#define FFX_WAVE_RADIUS 2.1f

/* Zeroed, it is empty. */
typedef struct ffx_surface {
    float spacing; /* Between points. */
    /* The radius of the weights for normals, regularisation and curvature. It is at least
     * FFX_WAVE_RADIUS point spacings. */
    float radius;
    ffx_surface_point *points;
    size_t count;                   /* Includes dead points and ghosts. */
    uint64_t first_new_id, next_id; /* This step has inserted the ids in [first_new_id, next_id). */

    /* The fields from here to `normals` describe the first `sorted_count` points, as
     * ffx_surface_find_neighbours left them. Points inserted since then come after those. */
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
/* Where a cell of particles tries candidates: outside its faces and the corners between them, and,
 * for spray and sheets, along the diagonals. */
typedef struct ffx_directions {
    bool faces, diagonals;
} ffx_directions;

/* Inserts points wherever the liquid's surface has none. */
ffx_status ffx_surface_sample_liquid(ffx_context *context, ffx_surface *surface,
                                     const ffx_band *band, ffx_directions directions);
void ffx_surface_free(ffx_surface *surface);

/* Turns the first `length` of `counts` into offsets, and appends as many points as they add up to.
 * The new points are live and have ids, and are otherwise zero. */
ffx_status ffx_surface_append(ffx_context *context, ffx_surface *surface, size_t length);
/* Gives a new point the mean wave and velocity of the sorted points around it. A height of 0 amid
 * waves would be noise. */
void ffx_surface_interpolate(const ffx_surface *surface, ffx_surface_point *point);
/* Whether a sorted point lies within `radius` of `position`. */
bool ffx_surface_has_point(const ffx_surface *surface, ffx_vec3 position, float radius);

/* Loop bodies over the sorted points. Their job is the ffx_surface. */

/* Sets a point's entry in `counts` to 1 if an older point is too close, and else to 0. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_surface_mark_crowded, (const void *job, ffx_range range));
/* Writes the normals of fitted planes to `spare_vectors`. They point out of the liquid. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_surface_fit_planes, (const void *job, ffx_range range));
/* Averages `spare_vectors` into `normals`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_surface_smooth_normals, (const void *job, ffx_range range));
/* The body of ffx_surface_regularise. A point with a gap beside it gets a 1 in `counts`, and the
 * gap's position in `spare_vectors`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_surface_shift_points, (const void *job, ffx_range range));

#endif
