/* The preview renderer's state. Solids are shaded as they are drawn. Water is kept apart, as
 * buffers of depth, normal and thickness, and is shaded over the solids when the pixels are asked
 * for. See docs/methods/preview.md. */
#ifndef FFX_PREVIEW_PREVIEW_H
#define FFX_PREVIEW_PREVIEW_H

#include "exec/dispatch.h"
#include "preview/camera.h"

#define FFX_FAR 1e18f /* The depth of an empty sample. Its square is still finite. */

enum {
    FFX_BORDER = 32, /* Samples around each plane, so that filters need no test for the edge. */
    FFX_BAND = 32,   /* Rows that one thread draws at a time. */
    FFX_SCRATCH_PLANES = 6,
};

/* Particles as discs on the screen, with a column for each quantity. */
typedef struct ffx_sprites {
    float *x, *y, *depth;
    float *radius;    /* On the screen, in samples. 0 for a sprite that is out of sight. */
    float *whiteness; /* How far the colour has faded to white, from 0 to 1. */
} ffx_sprites;

struct ffx_preview {
    ffx_handle handle;
    ffx_preview_config config;
    ffx_camera camera;
    /* The config's, with its default filled in: the metres of water that make one unit of optical
     * depth. */
    float clarity;

    /* The image's planes, with one value per sample, all lie in `planes`. Colours have red in the
     * lowest byte. */
    ptrdiff_t stride;
    float *planes;
    float *depth;
    uint32_t *color;
    struct {
        ffx_rect rect;      /* Bounds all the water drawn. */
        bool has_thickness; /* False with splats alone, which then count as 3 x `clarity` thick. */
        /* A biased depth. Of two waters, the lower shows. FFX_FAR where there is no water. */
        float *priority;
        float *depth, *normal[3], *thickness;
        uint32_t *color;
    } water;
    float *scratch[FFX_SCRATCH_PLANES];

    /* Scratch for one drawing. */
    ffx_sprites sprites;
    uint32_t *cell_counts;
    struct ffx_view_vertex *vertices;
    ffx_rect *triangle_rects;
};

ffx_status ffx_check_color(const char *name, ffx_vec3 color);

/* FFX_ERROR_LIMIT if drawing `count` things, whose bounds hold `covered` samples together, would
 * take too long. */
ffx_status ffx_check_overdraw(const ffx_preview *preview, uint64_t covered, size_t count,
                              const char *things, const char *way_out);

/* Calls `draw` on each band of FFX_BAND rows of `rect`, in parallel. It must write only there. */
void ffx_preview_for_each_band(const ffx_preview *preview, ffx_rect rect,
                               void (*draw)(const void *job, ffx_rect band), const void *job);

/* Sets a rectangle of a plane, which may reach into the border. */
void ffx_preview_fill(const ffx_preview *preview, float *plane, ffx_rect rect, float value);

/* Shades the water in row `y` over the solids, into scratch[0]. */
FFX_DECLARE_SIMD_FUNCTION(void, ffx_preview_shade_water, (const ffx_preview *preview, int y));

static inline uint32_t pack_color(ffx_vec3 color)
{
    return (uint32_t)(clamp_f(color.x, 0, 1) * 255 + 0.5f) |
           (uint32_t)(clamp_f(color.y, 0, 1) * 255 + 0.5f) << 8 |
           (uint32_t)(clamp_f(color.z, 0, 1) * 255 + 0.5f) << 16;
}

/* The colour of a matt solid, lit by the lamp and a little from the eye. The lamp's light wraps
 * round, so the far side still shows its shape. */
static inline uint32_t shade_solid(const ffx_camera *camera, ffx_vec3 color, ffx_vec3 normal)
{
    const float lit = 0.5f + 0.5f * v3_dot(normal, camera->lamp);
    return pack_color(v3_scale(color, 0.36f + 0.62f * lit * lit + 0.1f * fabsf(normal.z)));
}

#endif
