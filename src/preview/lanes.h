/* What the preview's SIMD kernels share. Their lanes are FFX_LANES samples that lie side by side.
 */
#ifndef FFX_PREVIEW_LANES_H
#define FFX_PREVIEW_LANES_H

#include "math/wide.h"
#include "preview/sprites.h"

/* The x on the screen of the centres of the samples from `x` on. */
FFX_INLINE wide lane_centers(int x)
{
    return wide_from_int(wide_lane_numbers() + x) + 0.5f;
}

FFX_INLINE wide lane_widths(const ffx_camera *camera, wide depth)
{
    return camera->pitch + camera->spread * depth;
}

FFX_INLINE wide3 lane_unit(wide3 v)
{
    return wide3_scale(v, 1 / wide_sqrt(wide3_dot(v, v) + 1e-30f));
}

FFX_INLINE wide3 lane_mix(wide3 a, wide3 b, wide share)
{
    return wide3_add_scaled(a, wide3_sub(b, a), share);
}

FFX_INLINE wide_int lane_byte(wide value)
{
    return wide_to_int(wide_clamp(value, 0, 1) * 255 + 0.5f);
}

FFX_INLINE wide_int lane_pack(wide3 color)
{
    return lane_byte(color.x) | lane_byte(color.y) << 8 | lane_byte(color.z) << 16;
}

FFX_INLINE wide3 lane_unpack(wide_int color)
{
    const wide3 bytes = {wide_from_int(color & 255), wide_from_int(color >> 8 & 255),
                         wide_from_int(color >> 16 & 255)};
    return wide3_scale(bytes, wide_set(1.0f / 255));
}

FFX_INLINE void lane_put(float *to, wide_int mask, wide value)
{
    wide_store(to, wide_select(mask, value, wide_load(to)));
}

FFX_INLINE void lane_put_int(uint32_t *to, wide_int mask, wide_int value)
{
    wide_store_int(to, (mask & value) | (~mask & wide_load_int(to)));
}

/* Writes a water surface to the image, in the `present` lanes whose `priority` is below that of the
 * water already there. */
FFX_INLINE void lane_put_water(const ffx_drawing *drawing, ptrdiff_t at, wide_int present,
                               wide priority, wide depth, wide3 normal, wide whiteness)
{
    const ffx_preview *preview = drawing->preview;
    const wide_int shows = present & (priority < wide_load(preview->water.priority + at));
    const wide3 color = lane_mix(wide3_set(drawing->style.color), wide3_set(v3_all(1)), whiteness);
    lane_put(preview->water.priority + at, shows, priority);
    lane_put(preview->water.depth + at, shows, depth);
    lane_put(preview->water.normal[0] + at, shows, normal.x);
    lane_put(preview->water.normal[1] + at, shows, normal.y);
    lane_put(preview->water.normal[2] + at, shows, normal.z);
    lane_put_int(preview->water.color + at, shows, lane_pack(color));
}

#endif
