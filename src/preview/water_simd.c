/* Shades water: what lies behind it, refracted and absorbed, under a reflection of the sky. The
 * model is made to be read at a glance, and works on sRGB values as they are. */
#include "preview/lanes.h"

/* A rational approximation of exp(-x) for x >= 0. */
FFX_INLINE wide decay(wide x)
{
    return 1 / (1 + x * (1 + 0.6f * x));
}

FFX_INLINE wide power_of_two_power(wide base, int squarings)
{
    for (int i = 0; i < squarings; i++)
        base *= base;
    return base;
}

/* The solids, seen through `thickness` metres of water with this normal. */
FFX_INLINE wide3 refracted(const ffx_preview *preview, int x, int y, wide depth, wide3 normal,
                           wide thickness)
{
    const ffx_camera *camera = &preview->camera;
    const wide shift =
        -0.35f * wide_min(thickness, wide_set(preview->clarity)) / lane_widths(camera, depth);
    const wide u = wide_clamp(lane_centers(x) + shift * normal.x, 0, (float)camera->width - 1);
    const wide v = wide_clamp((float)y + 0.5f + shift * normal.y, 0, (float)camera->height - 1);
    uint32_t places[FFX_LANES];
    wide_store_int(places, wide_to_int(v) * (int32_t)preview->stride + wide_to_int(u));
    wide_int bent;
    FFX_UNROLL
    for (int lane = 0; lane < FFX_LANES; lane++) {
        bent[lane] = (int32_t)preview->color[places[lane]];
    }
    /* What stands in front of the water must not appear in it. */
    const wide_int behind = wide_gather(preview->depth, places) > depth;
    const wide_int straight = wide_load_int(preview->color + y * preview->stride + x);
    return lane_unpack((behind & bent) | (~behind & straight));
}

/* Light from behind takes on the water's hue, and gives way to light scattered in the water. */
FFX_INLINE wide3 transmitted(wide3 behind, wide3 color, wide lit, wide optical_depth)
{
    const wide3 tinted = {behind.x * decay(optical_depth * 0.9f * (1 - color.x)),
                          behind.y * decay(optical_depth * 0.3f * (1 - color.y)),
                          behind.z * decay(optical_depth * 0.15f * (1 - color.z))};
    return lane_mix(wide3_scale(color, lit), tinted, decay(0.55f * optical_depth));
}

/* The sky along a ray whose upward component is `height`: bright at the horizon, blue overhead and
 * dim below. */
FFX_INLINE wide3 sky_color(wide height)
{
    const wide3 above = lane_mix(wide3_set(v3(1, 1, 1)), wide3_set(v3(0.45f, 0.65f, 0.92f)),
                                 wide_clamp(1.4f * height - 0.2f, 0, 1));
    return lane_mix(above, wide3_set(v3(0.30f, 0.42f, 0.52f)), wide_clamp(-4 * height, 0, 1));
}

void FFX_SIMD_FUNCTION(ffx_preview_shade_water)(const ffx_preview *preview, int y)
{
    const ffx_camera *camera = &preview->camera;
    const wide3 sky = wide3_set(camera->sky), sun = wide3_set(camera->sun);
    const wide3 lamp = wide3_set(camera->lamp);
    const float view_ray_y = ((float)y + 0.5f - camera->center_y) * camera->spread;
    for (int x = preview->water.rect.x0; x < preview->water.rect.x1; x += FFX_LANES) {
        const ptrdiff_t at = y * preview->stride + x;
        const wide depth = wide_load(preview->water.depth + at);
        const wide gap = wide_load(preview->depth + at) - depth;
        const wide_int visible = (wide_load(preview->water.priority + at) < FFX_FAR) & (gap > 0);
        if (!wide_bits(visible))
            continue;
        const wide3 normal = wide3_load(preview->water.normal, (size_t)at);
        const wide body = preview->water.has_thickness ? wide_load(preview->water.thickness + at)
                                                       : wide_set(3 * preview->clarity);
        const wide thickness = wide_min(body, gap);

        /* Even a film is given some colour, or spray would be invisible. */
        const wide optical_depth = 0.4f + wide_clamp(thickness / preview->clarity, 0, 100);
        const wide lit = 0.8f + 0.35f * wide3_dot(normal, lamp);
        const wide3 below =
            transmitted(refracted(preview, x, y, depth, normal, thickness),
                        lane_unpack(wide_load_int(preview->water.color + at)), lit, optical_depth);

        /* Schlick's Fresnel term, with a power of 3 instead of 5, so that gentle ripples show. */
        const wide3 view_ray =
            lane_unit((wide3){(lane_centers(x) - camera->center_x) * camera->spread,
                              wide_set(view_ray_y), wide_set(1)});
        const wide facing = wide_clamp(-wide3_dot(view_ray, normal), 0, 1), grazing = 1 - facing;
        const wide fresnel = 0.03f + 0.85f * grazing * grazing * grazing;
        const wide3 mirrored = wide3_add_scaled(view_ray, normal, 2 * facing);
        const wide3 color = lane_mix(below, sky_color(wide3_dot(mirrored, sky)), fresnel);

        const wide halo = power_of_two_power(wide_clamp(wide3_dot(mirrored, sun), 0.5f, 1), 3);
        const wide glint = power_of_two_power(wide_max(halo, wide_set(0.3f)), 4);
        const wide lamp_glint =
            power_of_two_power(wide_clamp(wide3_dot(mirrored, lamp), 0.5f, 1), 6);
        const wide shine = wide_clamp(0.16f * halo + 0.9f * glint + 0.45f * lamp_glint, 0, 1);
        lane_put_int((uint32_t *)preview->scratch[0] + at, visible,
                     lane_pack(lane_mix(color, wide3_set(v3_all(1)), shine)));
    }
}
