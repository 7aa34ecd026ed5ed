/* The stages that draw one particle set, as sprites: discs on the screen. Each band of rows takes
 * the particles in a fixed order, so the result does not depend on the threads. */
#ifndef FFX_PREVIEW_SPRITES_H
#define FFX_PREVIEW_SPRITES_H

#include "particles/view.h"
#include "preview/preview.h"

/* The planes of screen-space fluid rendering, which smoothing works on. */
typedef struct ffx_fluid_buffers {
    float *depth;
    float *thickness; /* Metres of water along the ray. */
    float *whiteness; /* The whiteness of the nearest sprite. */
} ffx_fluid_buffers;

typedef struct ffx_drawing {
    ffx_preview *preview;
    const ffx_particle_view *set;
    const ffx_attribute *normals; /* For splats. */
    ffx_preview_style style;      /* With the look and the radius resolved. */
    ffx_rect rect;        /* Bounds every sprite. Its left and right are multiples of FFX_GROUP. */
    float largest_sprite; /* The largest sprite's radius, in samples. */
    ffx_fluid_buffers fluid, smoothed;
    int tap_distance; /* Samples between the smoothing filter's taps. At most FFX_BORDER. */
} ffx_drawing;

/* Shrinks and whitens the sprites of particles that have few neighbours. */
ffx_status ffx_preview_mark_spray(const ffx_drawing *drawing);

/* Bodies for ffx_preview_for_each_band. Their job is the ffx_drawing. */

/* Draws shaded spheres among the solids. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_preview_draw_spheres, (const void *job, ffx_rect band));
/* Draws oriented discs into the image's water. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_preview_draw_splats, (const void *job, ffx_rect band));
/* Draws the sprites' depth and thickness into `fluid`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_preview_draw_fluid, (const void *job, ffx_rect band));
/* One pass of the smoothing filter, from `fluid` to `smoothed`. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_preview_smooth_fluid, (const void *job, ffx_rect band));
/* Finds the normals of `fluid`, and adds it to the image's water. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_preview_merge_fluid, (const void *job, ffx_rect band));

/* A sprite of this radius, in samples, always covers a sample, so distant spray does not
 * flicker. */
#define FFX_MIN_SPRITE_RADIUS 0.75f

/* How far the surface is smoothed, in units of the style's radius. */
#define FFX_SMOOTHING_RADIUS 2.6f

#endif
