/* Smooths the depth of the sprites into a surface, and finds its normals.
 *
 *
 * The filter is a 3 x 3 kernel with ever wider gaps (Dammertz et al. 2010, "Edge-avoiding a-trous
 * wavelet transform"), so its cost grows only with the logarithm of its width. Taps count in
 * opposite pairs, and only while the pair's depths are nearly in line with the centre's: a slope of
 * any steepness stays where it is, and nothing bleeds across an outline. */
#include "preview/lanes.h"

/* The second difference across a sample. */
FFX_INLINE wide bend_of(const float *center, ptrdiff_t offset)
{
    return wide_load(center - offset) + wide_load(center + offset) - 2 * wide_load(center);
}

FFX_INLINE void smooth_plane(const float *from, float *to, const ptrdiff_t offsets[4],
                             const wide weights[4])
{
    wide sum = wide_load(from);
    FFX_UNROLL
    for (int k = 0; k < 4; k++) {
        sum += weights[k] * bend_of(from, offsets[k]);
    }
    wide_store(to, sum);
}

void FFX_SIMD_FUNCTION(ffx_preview_smooth_fluid)(const void *job, ffx_rect band)
{
    const ffx_drawing *drawing = job;
    const ffx_fluid_buffers from = drawing->fluid, to = drawing->smoothed;
    const int step = drawing->tap_distance;
    const ffx_camera camera = drawing->preview->camera;
    const ptrdiff_t stride = drawing->preview->stride, down = step * stride;
    const ptrdiff_t offsets[4] = {step, down, down + step, down - step};
    const float shares[4] = {0.125f, 0.125f, 0.0625f, 0.0625f};
    const float reach = max_f(FFX_SMOOTHING_RADIUS * drawing->style.radius / (float)step, 1e-30f);
    const float per_bend = 1 / (7 * drawing->style.radius);

    for (int y = band.y0; y < band.y1; y++)
        for (int x = band.x0; x < band.x1; x += FFX_LANES) {
            const ptrdiff_t at = y * stride + x;
            const wide depth = wide_load(from.depth + at);
            const wide_int present = depth < FFX_FAR;
            if (!wide_bits(present)) {
                wide_store(to.depth + at, depth);
                wide_store(to.thickness + at, wide_set(0));
                wide_store(to.whiteness + at, wide_set(0));
                continue;
            }
            /* The pass fades out as its tap distance, in the world, nears the smoothing radius. */
            const wide strength =
                wide_keep(present, wide_clamp(reach / lane_widths(&camera, depth) - 1, 0, 1));
            wide weights[4];
            FFX_UNROLL
            for (int k = 0; k < 4; k++) {
                const wide bend = wide_abs(bend_of(from.depth + at, offsets[k]));
                weights[k] = strength * shares[k] * wide_clamp(2 - 2 * per_bend * bend, 0, 1);
            }
            smooth_plane(from.depth + at, to.depth + at, offsets, weights);
            smooth_plane(from.thickness + at, to.thickness + at, offsets, weights);
            smooth_plane(from.whiteness + at, to.whiteness + at, offsets, weights);
        }
}

/* Depth gained per sample. At an outline it comes from the side that continues the surface. */
FFX_INLINE wide slope_of(const float *center, ptrdiff_t offset, float radius)
{
    const wide before = wide_load(center) - wide_load(center - offset);
    const wide after = wide_load(center + offset) - wide_load(center);
    const wide gentler = wide_select(wide_abs(before) < wide_abs(after), before, after);
    const wide slope =
        wide_select(wide_abs(after - before) < radius, 0.5f * (before + after), gentler);
    return wide_keep(wide_abs(slope) < 0.5f * FFX_FAR, slope);
}

void FFX_SIMD_FUNCTION(ffx_preview_merge_fluid)(const void *job, ffx_rect band)
{
    const ffx_drawing *drawing = job;
    const ffx_fluid_buffers buffers = drawing->fluid;
    const ffx_preview *preview = drawing->preview;
    const ffx_camera camera = preview->camera;
    const float radius = drawing->style.radius, spacing = drawing->set->config.spacing;
    for (int y = band.y0; y < band.y1; y++)
        for (int x = band.x0; x < band.x1; x += FFX_LANES) {
            const ptrdiff_t at = y * preview->stride + x;
            const wide depth = wide_load(buffers.depth + at);
            const wide_int present = depth < FFX_FAR;
            if (!wide_bits(present))
                continue;
            const wide per_width = 1 / lane_widths(&camera, depth);
            const wide along_x = slope_of(buffers.depth + at, 1, radius) * per_width;
            const wide along_y = slope_of(buffers.depth + at, preview->stride, radius) * per_width;
            const wide lean = along_x * (lane_centers(x) - camera.center_x) +
                              along_y * ((float)y + 0.5f - camera.center_y);
            const wide3 normal = lane_unit((wide3){along_x, along_y, -1 - camera.spread * lean});

            const wide thickness = wide_load(buffers.thickness + at);
            const wide whiteness = wide_load(buffers.whiteness + at);
            lane_put_water(drawing, at, present, depth + 2 * spacing, depth, normal, whiteness);
            float *total = preview->water.thickness + at;
            wide_store(total, wide_load(total) + thickness);
        }
}
