/* One particle set on its way to the image. Each band of rows takes the particles in the set's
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
    float *white;     /* The same, weighted by whiteness. NULL if the style has none. */
} ffx_sheet;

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

/* How far the surface is smoothed, in particle radii. */
#define FFX_SMOOTHING_REACH 2.6f

#endif
