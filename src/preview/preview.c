/* The preview's handle, its image planes, and the finished pixels. */
#include "preview/preview.h"

#include "core/accessors.h"
#include "core/limits.h"
#include "core/memory.h"
#include "exec/context.h"
#include "exec/parallel.h"

#include <string.h>

enum {
    PLANES = 9 + FFX_SCRATCH_PLANES
};

static const ffx_preview_config default_config = {
    .size = sizeof(ffx_preview_config),
    .width = 640,
    .height = 360,
    .supersampling = 2,
    .eye = {0, 0, 3},
    .up = {0, 1, 0},
    .field_of_view = 0.6f,
    .background = {0.90f, 0.92f, 0.94f},
};

ffx_status ffx_check_color(const char *name, ffx_vec3 color)
{
    if (!box_contains((ffx_box){v3_all(0), v3_all(1)}, color))
        return ffx_fail(FFX_ERROR_ARGUMENT,
                        "%s is (%g, %g, %g) but red, green and blue must lie between 0 and 1", name,
                        color.x, color.y, color.z);
    return FFX_OK;
}

ffx_status ffx_check_overdraw(const ffx_preview *preview, uint64_t covered, size_t count,
                              const char *things, const char *way_out)
{
    const double image = (double)preview->camera.width * preview->camera.height;
    if ((double)covered <= FFX_MAX_OVERDRAW * image + 64 * (double)count)
        return FFX_OK;
    return ffx_fail(FFX_ERROR_LIMIT,
                    "%zu %s would cover the image %.0f times, but the limit is %d; %s", count,
                    things, (double)covered / image, FFX_MAX_OVERDRAW, way_out);
}

typedef struct band_loop {
    ffx_rect rect;
    void (*draw)(const void *job, ffx_rect band);
    const void *job;
} band_loop;

static void draw_band(const void *data, size_t index, size_t worker)
{
    (void)worker;
    const band_loop *loop = data;
    ffx_rect band = loop->rect;
    band.y0 += (int)index * FFX_BAND;
    band.y1 = min_i(band.y0 + FFX_BAND, band.y1);
    loop->draw(loop->job, band);
}

void ffx_preview_for_each_band(const ffx_preview *preview, ffx_rect rect,
                               void (*draw)(const void *job, ffx_rect band), const void *job)
{
    if (rect_is_empty(rect))
        return;
    const size_t bands = (size_t)(rect.y1 - rect.y0 + FFX_BAND - 1) / FFX_BAND;
    ffx_parallel_tasks(preview->handle.context, bands, rect_area(rect), draw_band,
                       &(band_loop){rect, draw, job});
}

typedef struct fill_job {
    float *plane;
    ptrdiff_t stride;
    float value;
} fill_job;

static void fill_band(const void *data, ffx_rect band)
{
    const fill_job job = *(const fill_job *)data;
    for (int y = band.y0; y < band.y1; y++) {
        float *row = job.plane + y * job.stride;
        FFX_VECTORIZE
        for (int x = band.x0; x < band.x1; x++)
            row[x] = job.value;
    }
}

void ffx_preview_fill(const ffx_preview *preview, float *plane, ffx_rect rect, float value)
{
    ffx_preview_for_each_band(preview, rect, fill_band, &(fill_job){plane, preview->stride, value});
}

static void clear_water(ffx_preview *preview, ffx_rect rect)
{
    ffx_preview_fill(preview, preview->water.priority, rect, FFX_FAR);
    ffx_preview_fill(preview, preview->water.thickness, rect, 0);
    preview->water.rect = (ffx_rect){0};
    preview->water.has_thickness = false;
}

static void clear_solid_band(const void *job, ffx_rect band)
{
    const ffx_preview *preview = job;
    const uint32_t background = pack_color(preview->config.background);
    fill_band(&(fill_job){preview->depth, preview->stride, FFX_FAR}, band);
    for (int y = band.y0; y < band.y1; y++) {
        uint32_t *row = preview->color + y * preview->stride;
        FFX_VECTORIZE
        for (int x = band.x0; x < band.x1; x++)
            row[x] = background;
    }
}

static void clear_solids(const ffx_preview *preview)
{
    const ffx_rect all = {0, 0, preview->camera.width, preview->camera.height};
    ffx_preview_for_each_band(preview, all, clear_solid_band, preview);
}

/* Allocates the planes. A row's length is a multiple of FFX_GROUP, so no vector straddles two
 * rows. */
static ffx_status lay_out_planes(ffx_preview *preview, const ffx_camera *camera)
{
    const ptrdiff_t stride =
        (camera->width + FFX_GROUP - 1) / FFX_GROUP * FFX_GROUP + 2 * FFX_BORDER;
    /* Planes that lie a multiple of 4 KiB apart would contend for the same sets of the cache. */
    const size_t length = ((size_t)stride * (size_t)(camera->height + 2 * FFX_BORDER) | 1023) + 209;
    FFX_TRY(FFX_GROW(preview->handle.context, preview->planes, PLANES * length));

    float *origin = preview->planes + FFX_BORDER * stride + FFX_BORDER;
    size_t plane = 0;
    preview->stride = stride;
    preview->depth = origin + plane++ * length;
    preview->color = (uint32_t *)(origin + plane++ * length);
    preview->water.priority = origin + plane++ * length;
    preview->water.depth = origin + plane++ * length;
    preview->water.thickness = origin + plane++ * length;
    preview->water.color = (uint32_t *)(origin + plane++ * length);
    for (int axis = 0; axis < 3; axis++)
        preview->water.normal[axis] = origin + plane++ * length;
    for (int i = 0; i < FFX_SCRATCH_PLANES; i++)
        preview->scratch[i] = origin + plane++ * length;
    return FFX_OK;
}

FFX_DEFINE_CONFIG_CALLS(preview, default_config)

ffx_status ffx_preview_set_config(ffx_preview *preview, const ffx_preview_config *config)
{
    FFX_ENTER();
    FFX_REQUIRE(preview);
    FFX_REQUIRE(config);
    ffx_preview_config settings = default_config;
    ffx_camera camera;
    FFX_TRY(ffx_struct_read("config", &settings, sizeof settings, config));
    FFX_TRY(ffx_camera_of(&settings, &camera));
    FFX_TRY(ffx_check_not_negative("clarity", settings.clarity));
    FFX_TRY(ffx_check_color("background", settings.background));
    FFX_TRY(lay_out_planes(preview, &camera));

    preview->config = settings;
    preview->camera = camera;
    preview->clarity = settings.clarity > 0 ? settings.clarity : camera.view_height / 12;
    clear_solids(preview);
    clear_water(preview, (ffx_rect){0, 0, camera.width + FFX_GROUP, camera.height});
    return FFX_OK;
}

ffx_status ffx_preview_create(ffx_context *context, const ffx_preview_config *config,
                              ffx_preview **preview)
{
    FFX_ENTER();
    FFX_REQUIRE_OUTPUT(preview);
    ffx_preview *made = ffx_handle_create(context, sizeof *made);
    if (!made)
        return FFX_ERROR_MEMORY;
    const ffx_status status = ffx_preview_set_config(made, config);
    if (status == FFX_OK)
        *preview = made;
    else
        ffx_preview_destroy(made);
    return status;
}

void ffx_preview_destroy(ffx_preview *preview)
{
    if (!preview || !ffx_handle_release(&preview->handle))
        return;
    ffx_free(preview->planes);
    ffx_free(preview->sprites.x);
    ffx_free(preview->sprites.y);
    ffx_free(preview->sprites.depth);
    ffx_free(preview->sprites.radius);
    ffx_free(preview->sprites.whiteness);
    ffx_free(preview->cell_counts);
    ffx_free(preview->vertices);
    ffx_free(preview->triangle_rects);
    ffx_handle_free(&preview->handle);
}

ffx_status ffx_preview_clear(ffx_preview *preview)
{
    FFX_ENTER();
    FFX_REQUIRE(preview);
    clear_solids(preview);
    clear_water(preview, preview->water.rect);
    return FFX_OK;
}

/* Averages squares of `side` x `side` samples into one row of pixels. */
static inline __attribute__((always_inline)) void
average_row(const uint32_t *samples, ptrdiff_t stride, int side, int width, uint8_t *rgba)
{
    const uint32_t count = (uint32_t)(side * side);
    for (int x = 0; x < width; x++, samples += side, rgba += 4) {
        uint32_t red_blue = count / 2 * 0x10001, green = count / 2 * 0x100;
        FFX_UNROLL
        for (uint32_t i = 0; i < count; i++) {
            const uint32_t color = samples[i / side * stride + i % side];
            red_blue += color & 0xff00ff;
            green += color & 0xff00;
        }
        rgba[0] = (uint8_t)((red_blue & 0xffff) / count);
        rgba[1] = (uint8_t)((green >> 8) / count);
        rgba[2] = (uint8_t)((red_blue >> 16) / count);
        rgba[3] = 255;
    }
}

typedef struct pixel_job {
    const ffx_preview *preview;
    uint8_t *rgba;
} pixel_job;

/* Shades the water over the solids in one row of pixels, and averages each pixel's samples. */
static void finish_row(const void *data, size_t index, size_t worker)
{
    (void)worker;
    const pixel_job *job = data;
    const ffx_preview *preview = job->preview;
    const int row = (int)index, side = preview->config.supersampling, width = preview->config.width;
    uint8_t *rgba = job->rgba + index * 4 * (size_t)width;
    const ptrdiff_t stride = preview->stride;
    uint32_t *samples = (uint32_t *)preview->scratch[0];
    for (int y = row * side; y < (row + 1) * side; y++) {
        memcpy(samples + y * stride, preview->color + y * stride,
               (size_t)preview->camera.width * sizeof *samples);
        if (y >= preview->water.rect.y0 && y < preview->water.rect.y1)
            FFX_DISPATCH(preview->handle.context, ffx_preview_shade_water)(preview, y);
    }
    samples += row * side * stride;
    /* A constant `side` spares the inner loop its divisions. */
    if (side == 1)
        average_row(samples, stride, 1, width, rgba);
    else if (side == 2)
        average_row(samples, stride, 2, width, rgba);
    else if (side == 3)
        average_row(samples, stride, 3, width, rgba);
    else
        average_row(samples, stride, 4, width, rgba);
}

ffx_status ffx_preview_get_pixels(ffx_preview *preview, uint8_t *rgba, size_t capacity)
{
    FFX_ENTER();
    FFX_REQUIRE(preview);
    const size_t rows = (size_t)preview->config.height,
                 bytes = 4 * (size_t)preview->config.width * rows;
    FFX_TRY(ffx_check_capacity("rgba", rgba, capacity, bytes));
    ffx_parallel_tasks(preview->handle.context, rows, bytes, finish_row,
                       &(pixel_job){preview, rgba});
    return FFX_OK;
}
