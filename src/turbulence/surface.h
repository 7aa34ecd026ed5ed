/* The fine points while a step works on them: their neighbours, ghosts and normals, and the upkeep
 * that keeps them smooth and evenly spread. */
#ifndef FFX_TURBULENCE_SURFACE_H
#define FFX_TURBULENCE_SURFACE_H

#include "spatial/neighbours.h"
#include "turbulence/coarse.h"

/* In point spacings. */
#define FFX_CROWDED 0.67f    /* Of two points that are closer, the younger dies. */
#define FFX_WAVE_RADIUS 2.1f /* Of the Laplacian and of insertion: about 13 neighbours. */

/* What neighbours read from each other, in one load. */
typedef struct ffx_fine_record {
    ffx_vec3 vector;
    float scalar;
} ffx_fine_record;

/* Zeroed, it is empty. */
typedef struct ffx_surface {
    float spacing; /* Between points. */
    float radius;  /* Of normals, regularisation and curvature. At least the wave radius. */
    ffx_fine_point *points;
    size_t count;                     /* With the dead and the ghosts. */
    uint64_t first_birth, next_birth; /* Of the points that are new in this step. */

    /* These describe the first `linked` points, as ffx_surface_link left them. */
    size_t linked;
    ffx_cells cells;
    ffx_neighbours neighbours;
    float *position[3];
    uint32_t *original;       /* The point of which this is a ghost, or itself. */
    ffx_fine_record *places;  /* Positions; those of the dead and of padding are out of reach. */
    ffx_fine_record *normals; /* With 1 / density. */

    /* Scratch. */
    ffx_fine_point *spare_points;
    ffx_fine_record *spare_records;
    uint32_t *counts, *sources, *ranks;
    struct ffx_strip_scouts *strips;
} ffx_surface;

/* Drops the dead, makes the ghosts anew, sorts, and finds neighbours. */
ffx_status ffx_surface_link(ffx_context *context, ffx_surface *surface, const ffx_walls *walls);
/* Kills each point that has an older one too close. */
void ffx_surface_thin(const ffx_context *context, ffx_surface *surface);
void ffx_surface_find_normals(const ffx_context *context, ffx_surface *surface);
/* Smooths and spreads the points, and appends new ones in the gaps. */
ffx_status ffx_surface_relax(ffx_context *context, ffx_surface *surface);
/* Appends points where the liquid's surface has none. */
ffx_status ffx_surface_cover(ffx_context *context, ffx_surface *surface, const ffx_band *band);
void ffx_surface_free(ffx_surface *surface);

/* Turns the first `length` counts into offsets, and appends as many points as they add up to, from
 * index `first` on. These are live and have their birth, and are otherwise 0. */
ffx_status ffx_surface_append(ffx_context *context, ffx_surface *surface, size_t length,
                              size_t *first);
/* Gives `point` the mean wave and velocity of the linked points round it, since zeros would be
 * noise. */
void ffx_surface_inherit(const ffx_surface *surface, ffx_fine_point *point);
/* Whether a linked point lies within `reach` of `place`. */
bool ffx_surface_has_point(const ffx_surface *surface, ffx_vec3 place, float reach);

FFX_DECLARE_KERNEL(void, ffx_surface_mark_crowded,
                   (const ffx_context *context, ffx_surface *surface));
/* From the points' band directions to spare_records. */
FFX_DECLARE_KERNEL(void, ffx_surface_fit_planes,
                   (const ffx_context *context, ffx_surface *surface));
/* From spare_records to normals. */
FFX_DECLARE_KERNEL(void, ffx_surface_smooth_normals,
                   (const ffx_context *context, ffx_surface *surface));
/* Moves the points. Where one has a gap beside it, its count is 1 and its spare record is there. */
FFX_DECLARE_KERNEL(void, ffx_surface_regularise,
                   (const ffx_context *context, ffx_surface *surface));

#endif
