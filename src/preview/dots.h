/* One particle set on its way to the image. Each band of rows takes the particles in a fixed
 * order, so the result does not depend on the threads. */
#ifndef FFX_PREVIEW_DOTS_H
#define FFX_PREVIEW_DOTS_H

#include "particles/particles.h"
#include "preview/preview.h"

typedef struct ffx_drawing {
    ffx_preview *preview;
    const ffx_particles *set;
    const ffx_attribute *normals; /* For splats. */
    ffx_preview_style style;      /* With the look and the radius resolved. */
    ffx_rect rect;                /* Holds every dot. Its left and right lie on whole groups. */
    float largest_dot;            /* Radius in samples. */
} ffx_drawing;

/* What smoothing works on. */
typedef struct ffx_sheet {
    float *depth;
    float *thickness; /* Metres of water along the ray. */
    float *white;     /* That of the nearest dot. */
} ffx_sheet;

/* Shrinks and whitens the dots of particles that have few neighbours. */
ffx_status ffx_preview_mark_spray(const ffx_drawing *drawing);

/* Each of these writes only within `band`. */
FFX_DECLARE_KERNEL(void, ffx_preview_draw_spheres, (const ffx_drawing *drawing, ffx_rect band));
FFX_DECLARE_KERNEL(void, ffx_preview_draw_splats, (const ffx_drawing *drawing, ffx_rect band));
FFX_DECLARE_KERNEL(void, ffx_preview_draw_sheet,
                   (const ffx_drawing *drawing, ffx_rect band, ffx_sheet sheet));
/* One pass of the filter, whose taps are `step` <= FFX_BORDER samples apart. */
FFX_DECLARE_KERNEL(void, ffx_preview_smooth_sheet,
                   (const ffx_drawing *drawing, ffx_rect band, ffx_sheet from, ffx_sheet to,
                    int step));
/* Adds the sheet to the image's water. */
FFX_DECLARE_KERNEL(void, ffx_preview_merge_sheet,
                   (const ffx_drawing *drawing, ffx_rect band, ffx_sheet sheet));

/* A dot of this radius always covers a sample, so distant spray does not flicker. */
#define FFX_SMALLEST_DOT 0.75f

/* How far the surface is smoothed, in particle radii. */
#define FFX_SMOOTHING_REACH 2.6f

#endif
