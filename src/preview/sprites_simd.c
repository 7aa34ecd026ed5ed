/* Rasterises particles. A sphere is taken to be round on the screen, which in perspective is true
 * only near the middle, but is close for anything as small as a particle. */
#include "preview/lanes.h"

/* One particle, and the samples of a band that it may cover. */
typedef struct sprite {
    size_t index;
    float x, y, depth, radius, whiteness;
    ffx_rect rect;
} sprite;

/* Calls `draw` for each sprite that reaches into the band. */
FFX_INLINE void for_each_sprite(const ffx_drawing *drawing, ffx_rect band, const void *target,
                                void (*draw)(const ffx_drawing *, const sprite *, const void *))
{
    const ffx_sprites sprites = drawing->preview->sprites;
    const size_t count = drawing->set->count;
    const float left = (float)band.x0, right = (float)band.x1;
    const float top = (float)band.y0, bottom = (float)band.y1;
    /* Solvers keep their sets sorted in space, so starting at the nearer end lets more sprites be
     * skipped as hidden. */
    const size_t last = (count - 1) / FFX_LANES * FFX_LANES;
    const bool backwards = sprites.depth[count - 1] < sprites.depth[0];
    for (size_t done = 0; done < count; done += FFX_LANES) {
        const size_t first = backwards ? last - done : done;
        const wide y = wide_load(sprites.y + first), radius = wide_load(sprites.radius + first);
        unsigned bits = wide_bits(wide_before(first, count) & (radius > 0) & (y + radius > top) &
                                  (y - radius < bottom));
        for (; bits; bits &= bits - 1) {
            const size_t i = first + (size_t)__builtin_ctz(bits);
            sprite d = {i,
                        sprites.x[i],
                        sprites.y[i],
                        sprites.depth[i],
                        sprites.radius[i],
                        sprites.whiteness[i],
                        {0}};
            d.rect = (ffx_rect){(int)max_f(d.x - d.radius + 0.5f, left) & -FFX_LANES,
                                (int)max_f(d.y - d.radius + 0.5f, top),
                                (int)min_f(d.x + d.radius + 0.5f, right),
                                (int)min_f(d.y + d.radius + 0.5f, bottom)};
            draw(drawing, &d, target);
        }
    }
}

/* 1 - (distance / radius)^2 on the screen: positive within the sprite. */
FFX_INLINE wide within(const sprite *d, int x, int y)
{
    const float scale = 1 / d->radius, dy = ((float)y + 0.5f - d->y) * scale;
    const wide dx = (lane_centers(x) - d->x) * scale;
    return (1 - dy * dy) - dx * dx;
}

static void fill_band(const ffx_drawing *drawing, float *plane, ffx_rect band, float value)
{
    for (int y = band.y0; y < band.y1; y++)
        for (int x = band.x0; x < band.x1; x += FFX_LANES)
            wide_store(plane + y * drawing->preview->stride + x, wide_set(value));
}

/* Spheres: find the nearest at each sample, then shade that one alone. */

FFX_INLINE void draw_sphere(const ffx_drawing *drawing, const sprite *d, const void *unused)
{
    (void)unused;
    const ptrdiff_t stride = drawing->preview->stride;
    const float radius = drawing->style.radius;
    float *depths = drawing->preview->depth;
    uint32_t *owners = (uint32_t *)drawing->preview->scratch[0];
    for (int x = d->rect.x0; x < d->rect.x1; x += FFX_LANES)
        for (int y = d->rect.y0; y < d->rect.y1; y++) {
            const ptrdiff_t at = y * stride + x;
            const wide inside = within(d, x, y), old = wide_load(depths + at);
            if (!wide_bits((inside > 0) & (old > d->depth - radius)))
                continue;
            const wide depth = d->depth - radius * wide_sqrt(wide_positive_part(inside));
            const wide_int shows = (inside > 0) & (depth < old);
            lane_put(depths + at, shows, depth);
            lane_put_int(owners + at, shows, (wide_int){0} + (int32_t)(d->index + 1));
        }
}

void FFX_SIMD_FUNCTION(ffx_preview_draw_spheres)(const void *job, ffx_rect band)
{
    const ffx_drawing *drawing = job;
    const ffx_preview *preview = drawing->preview;
    const ffx_sprites sprites = preview->sprites;
    const uint32_t *owners = (const uint32_t *)preview->scratch[0];
    fill_band(drawing, preview->scratch[0], band, 0);
    for_each_sprite(drawing, band, NULL, draw_sphere);
    for (int y = band.y0; y < band.y1; y++)
        for (int x = band.x0; x < band.x1; x++) {
            const ptrdiff_t at = y * preview->stride + x;
            if (!owners[at])
                continue;
            const size_t i = owners[at] - 1;
            const float scale = 1 / sprites.radius[i];
            const ffx_vec3 normal = v3(
                ((float)x + 0.5f - sprites.x[i]) * scale, ((float)y + 0.5f - sprites.y[i]) * scale,
                (preview->depth[at] - sprites.depth[i]) / drawing->style.radius);
            const ffx_vec3 color = v3_lerp(drawing->style.color, v3_all(1), sprites.whiteness[i]);
            preview->color[at] = shade_solid(&preview->camera, color, normal);
        }
}

/* The surface: sprites add their thickness, and keep the nearest depth. */

/* The thickness of a layer of particles. A 2D set would be invisible, so it counts as deep. */
FFX_INLINE float layer_thickness(const ffx_drawing *drawing)
{
    const ffx_particles_config *set = &drawing->set->config;
    return set->dimensions == 2 ? 2 * drawing->preview->clarity : set->spacing;
}

/* The thickness at a sprite's centre. Its profile, (1 - r^2)^2, covers pi / 3 radii squared and
 * holds the particle's volume. */
FFX_INLINE float peak_thickness(const ffx_drawing *drawing)
{
    const float share = drawing->set->config.spacing / drawing->style.radius;
    return layer_thickness(drawing) * share * share * (float)(3 / FFX_PI);
}

/* Cutting the outline at a threshold of the summed thickness joins neighbours as metaballs do, and
 * shrinks a lone drop to about its true size. Sprites of a sample or two are left whole. */
static void trim_outline(const ffx_drawing *drawing, ffx_rect band, ffx_fluid_buffers buffers)
{
    const ffx_camera camera = drawing->preview->camera;
    const float level = 0.32f * min_f(layer_thickness(drawing), 4 * peak_thickness(drawing));
    const float radius = drawing->style.radius;
    for (int y = band.y0; y < band.y1; y++)
        for (int x = band.x0; x < band.x1; x += FFX_LANES) {
            const ptrdiff_t at = y * drawing->preview->stride + x;
            const wide samples = radius / lane_widths(&camera, wide_load(buffers.depth + at));
            const wide least = level * wide_clamp(samples - 1.5f, 0, 1);
            lane_put(buffers.depth + at, wide_load(buffers.thickness + at) < least,
                     wide_set(FFX_FAR));
        }
}

FFX_INLINE void draw_fluid_sprite(const ffx_drawing *drawing, const sprite *d, const void *target)
{
    const ffx_fluid_buffers buffers = *(const ffx_fluid_buffers *)target;
    const ffx_preview *preview = drawing->preview;
    const ptrdiff_t stride = preview->stride;
    const float radius = d->radius * sample_width(&preview->camera, d->depth);
    /* Sprites overlap, so that they close up, but their fronts stay where the liquid ends. */
    const float rim =
        max_f(d->depth - 0.5f * drawing->set->config.spacing + 0.75f * radius, radius);
    const float share = drawing->style.radius / radius;
    const float peak = peak_thickness(drawing) * share * share;
    for (int x = d->rect.x0; x < d->rect.x1; x += FFX_LANES)
        for (int y = d->rect.y0; y < d->rect.y1; y++) {
            const ptrdiff_t at = y * stride + x;
            const wide inside = wide_positive_part(within(d, x, y));
            wide_store(buffers.thickness + at,
                       wide_load(buffers.thickness + at) + peak * inside * inside);
        }
    for (int x = d->rect.x0; x < d->rect.x1; x += FFX_LANES) {
        wide farthest = wide_set(0); /* Most sprites are hidden, and this shows it cheaply. */
        for (int y = d->rect.y0; y < d->rect.y1; y++)
            farthest = wide_max(farthest, wide_load(buffers.depth + y * stride + x));
        if (!wide_bits(farthest > rim - radius))
            continue;
        for (int y = d->rect.y0; y < d->rect.y1; y++) {
            const ptrdiff_t at = y * stride + x;
            const wide inside = within(d, x, y), depth = rim - radius * inside;
            const wide_int shows = (inside > 0) & (depth < wide_load(buffers.depth + at));
            lane_put(buffers.depth + at, shows, depth);
            lane_put(buffers.whiteness + at, shows, wide_set(d->whiteness));
        }
    }
}

void FFX_SIMD_FUNCTION(ffx_preview_draw_fluid)(const void *job, ffx_rect band)
{
    const ffx_drawing *drawing = job;
    const ffx_fluid_buffers buffers = drawing->fluid;
    fill_band(drawing, buffers.depth, band, FFX_FAR);
    fill_band(drawing, buffers.thickness, band, 0);
    fill_band(drawing, buffers.whiteness, band, 0);
    for_each_sprite(drawing, band, &buffers, draw_fluid_sprite);
    trim_outline(drawing, band, buffers);
}

/* Splats, after Botsch et al. 2005, "High-quality surface splatting on today's GPUs": find the
 * nearest disc at each sample, then blend the normals of all that lie just behind it. */

enum {
    SPLAT_DEPTH,
    SPLAT_WEIGHT,
    SPLAT_WHITE,
    SPLAT_NORMAL
};

FFX_INLINE void draw_splat(const ffx_drawing *drawing, const sprite *d, bool blend)
{
    const ffx_camera camera = drawing->preview->camera;
    const ptrdiff_t stride = drawing->preview->stride;
    float *const *planes = drawing->preview->scratch;
    const ffx_vec3 normal =
        v3_unit(view_vector(&camera, v3_load(drawing->normals->columns, d->index)));
    const ffx_vec3 view_ray =
        v3((d->x - camera.center_x) * camera.spread, (d->y - camera.center_y) * camera.spread, 1);
    const float facing = -v3_dot(normal, view_ray);
    if (!(facing > 0))
        return;
    /* Depth gained per sample. `facing` is clamped, so that a disc seen edge-on does not vanish. */
    const float width = sample_width(&camera, d->depth), radius = d->radius * width;
    const float slope = width / max_f(facing, 0.15f), flatness = 1 / (radius * radius);

    for (int x = d->rect.x0; x < d->rect.x1; x += FFX_LANES) {
        const wide rise_x = (lane_centers(x) - d->x) * (normal.x * slope);
        for (int y = d->rect.y0; y < d->rect.y1; y++) {
            const ptrdiff_t at = y * stride + x;
            const wide rise = rise_x + ((float)y + 0.5f - d->y) * (normal.y * slope);
            const wide inside = within(d, x, y) - rise * rise * flatness, depth = d->depth + rise;
            const wide nearest = wide_load(planes[SPLAT_DEPTH] + at);
            if (!blend) {
                lane_put(planes[SPLAT_DEPTH] + at, (inside > 0) & (depth < nearest), depth);
                continue;
            }
            const wide_int counts = (inside > 0) & (depth < nearest + 2 * radius);
            if (!wide_bits(counts))
                continue;
            const wide weight = wide_keep(counts, inside * inside);
            const float values[] = {1, d->whiteness, normal.x, normal.y, normal.z};
            FFX_UNROLL
            for (int k = 0; k < 5; k++) {
                float *sum = planes[SPLAT_WEIGHT + k] + at;
                wide_store(sum, wide_load(sum) + weight * values[k]);
            }
        }
    }
}

FFX_INLINE void find_splat(const ffx_drawing *drawing, const sprite *d, const void *unused)
{
    (void)unused;
    draw_splat(drawing, d, false);
}

FFX_INLINE void blend_splat(const ffx_drawing *drawing, const sprite *d, const void *unused)
{
    (void)unused;
    draw_splat(drawing, d, true);
}

void FFX_SIMD_FUNCTION(ffx_preview_draw_splats)(const void *job, ffx_rect band)
{
    const ffx_drawing *drawing = job;
    float *const *planes = drawing->preview->scratch;
    for (int plane = 0; plane < SPLAT_NORMAL + 3; plane++)
        fill_band(drawing, planes[plane], band, plane == SPLAT_DEPTH ? FFX_FAR : 0);
    for_each_sprite(drawing, band, NULL, find_splat);
    for_each_sprite(drawing, band, NULL, blend_splat);

    for (int y = band.y0; y < band.y1; y++)
        for (int x = band.x0; x < band.x1; x += FFX_LANES) {
            const ptrdiff_t at = y * drawing->preview->stride + x;
            const wide weight = wide_load(planes[SPLAT_WEIGHT] + at);
            if (!wide_bits(weight > 0))
                continue;
            const wide depth = wide_load(planes[SPLAT_DEPTH] + at);
            const wide3 normal = wide3_load(planes + SPLAT_NORMAL, (size_t)at);
            lane_put_water(drawing, at, weight > 0, depth, depth, lane_unit(normal),
                           wide_load(planes[SPLAT_WHITE] + at) / weight);
        }
}
