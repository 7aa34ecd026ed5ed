/* Draws a tank: a tiled floor, which shows scale and refraction, and twelve edges. */
#include "preview/preview.h"

static const ffx_vec3 tile_colors[2] = {{0.84f, 0.83f, 0.80f}, {0.72f, 0.72f, 0.71f}};
static const ffx_vec3 edge_color = {0.42f, 0.46f, 0.52f};

static int vertical_axis(ffx_vec3 up)
{
    const float x = fabsf(up.x), y = fabsf(up.y), z = fabsf(up.z);
    return y >= x && y >= z ? 1 : z >= x ? 2 : 0;
}

/* Turns the axes round so that `vertical` comes last. */
static inline ffx_vec3 upright(ffx_vec3 v, int vertical)
{
    return vertical == 0 ? v3(v.y, v.z, v.x) : vertical == 1 ? v3(v.z, v.x, v.y) : v;
}

typedef struct floor_job {
    const ffx_preview *preview;
    ffx_vec3 corner;
    ffx_vec3 size; /* With the vertical axis last: see `upright`. */
    int vertical;
} floor_job;

static void draw_floor_band(const void *data, ffx_rect band)
{
    const floor_job job = *(const floor_job *)data;
    const ffx_preview *preview = job.preview;
    const ffx_camera *camera = &preview->camera;
    const float tile = max_f(job.size.x, job.size.y) / 16;
    const float columns = ceilf(job.size.x / tile - 0.01f), rows = ceilf(job.size.y / tile - 0.01f);
    const float per_x = columns / job.size.x, per_y = rows / job.size.y;
    const uint32_t colors[2] = {pack_color(tile_colors[0]), pack_color(tile_colors[1])};
    const ffx_vec3 right = upright(camera->axes[0], job.vertical);
    for (int y = band.y0; y < band.y1; y++) {
        const ffx_ray first = world_ray(camera, 0, y);
        const ffx_vec3 origin = upright(v3_sub(first.origin, job.corner), job.vertical);
        const ffx_vec3 direction = upright(first.direction, job.vertical);
        for (int x = band.x0; x < band.x1; x++) {
            const ptrdiff_t at = y * preview->stride + x;
            const ffx_vec3 from = v3_add_scaled(origin, right, (float)x * camera->pitch);
            const ffx_vec3 along = v3_add_scaled(direction, right, (float)x * camera->spread);
            const float depth = -from.z / along.z;
            const float u = (from.x + depth * along.x) * per_x;
            const float v = (from.y + depth * along.y) * per_y;
            if (u >= 0 && u < columns && v >= 0 && v < rows && depth >= camera->near &&
                depth < preview->depth[at]) {
                preview->depth[at] = depth;
                preview->color[at] = colors[((int)u + (int)v) & 1];
            }
        }
    }
}

static void draw_floor(const ffx_preview *preview, ffx_box box)
{
    const int vertical = vertical_axis(preview->config.up);
    const ffx_vec3 size = upright(v3_sub(box.upper, box.lower), vertical);
    if (!(size.x > 0 && size.y > 0))
        return;
    if (v3_get(preview->config.up, vertical) > 0)
        box.upper = v3_sub(box.upper, v3_along(vertical, size.z));
    else
        box.lower = v3_add(box.lower, v3_along(vertical, size.z));
    const floor_job job = {preview, box.lower, size, vertical};
    ffx_preview_for_each_band(preview, ffx_camera_rect_of_box(&preview->camera, box),
                              draw_floor_band, &job);
}

/* Draws a line one pixel wide, between points in view space. */
static void draw_edge(ffx_preview *preview, ffx_vec3 a, ffx_vec3 b)
{
    const ffx_camera *camera = &preview->camera;
    if (!ffx_camera_clip(camera, &a, &b))
        return;
    const ffx_vec3 from = screen_point(camera, a), span = v3_sub(screen_point(camera, b), from);
    const int major = fabsf(span.y) > fabsf(span.x), minor = 1 - major;
    const int limits[2] = {camera->width, camera->height}, width = preview->config.supersampling;
    const ptrdiff_t strides[2] = {1, preview->stride};
    const float near_a = 1 / sample_width(camera, a.z), near_b = 1 / sample_width(camera, b.z);

    for (int i = 0; i < limits[major]; i++) {
        const float t = ((float)i + 0.5f - v3_get(from, major)) / v3_get(span, major);
        const float side = v3_get(from, minor) + t * v3_get(span, minor) - 0.5f * (float)width;
        if (!(t >= 0 && t <= 1 && side > (float)-width && side < (float)limits[minor]))
            continue;
        /* Depth is not linear on the screen. The line comes forward to stay clear of the floor. */
        const float along = t * near_b / (t * near_b + (1 - t) * near_a);
        float depth = a.z + along * (b.z - a.z);
        depth -= 3 * (float)width * sample_width(camera, depth);
        const int first = (int)floorf(side + 0.5f);
        for (int j = max_i(first, 0); j < min_i(first + width, limits[minor]); j++) {
            const ptrdiff_t at = i * strides[major] + j * strides[minor];
            if (depth < preview->depth[at]) {
                preview->depth[at] = depth;
                preview->color[at] = pack_color(edge_color);
            }
        }
    }
}

ffx_status ffx_preview_draw_tank(ffx_preview *preview, ffx_box box)
{
    FFX_ENTER();
    FFX_REQUIRE(preview);
    FFX_TRY(ffx_check_drawn_box(box));
    draw_floor(preview, box);
    for (int corner = 0; corner < 8; corner++)
        for (int bit = 1; bit < 8; bit *= 2)
            if (!(corner & bit))
                draw_edge(preview, view_point(&preview->camera, corner_of(box, corner)),
                          view_point(&preview->camera, corner_of(box, corner | bit)));
    return FFX_OK;
}
