#include "example.h"

#include <errno.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static _Noreturn void fail(const char *subject, const char *reason)
{
    fprintf(stderr, "\n%s: %s\n", subject, reason);
    exit(EXIT_FAILURE);
}

void check(ffx_status status)
{
    if (status != FFX_OK)
        fail("error", ffx_last_error());
}

void *allocate(size_t count, size_t size)
{
    void *block = calloc(count ? count : 1, size);
    if (!block)
        fail("error", "out of memory");
    return block;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static ffx_preview_config config_of(const ffx_preview *preview)
{
    ffx_preview_config config;
    check(ffx_preview_get_config(preview, &config, sizeof config));
    return config;
}

/* Without alpha, which is always 255, there is a quarter less to compress. */
static void paste(ffx_preview *preview, uint8_t *rgb, size_t row_bytes)
{
    const ffx_preview_config config = config_of(preview);
    const size_t width = (size_t)config.width, height = (size_t)config.height;
    uint8_t *rgba = allocate(width * height, 4);
    check(ffx_preview_get_pixels(preview, rgba, width * height * 4));
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            memcpy(rgb + y * row_bytes + 3 * x, rgba + 4 * (y * width + x), 3);
    free(rgba);
}

static void write_row(ffx_preview *const *previews, int count, const char *path)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .height = (png_uint_32)config_of(previews[0]).height,
                       .format = PNG_FORMAT_RGB,
                       .flags = PNG_IMAGE_FLAG_FAST};
    for (int i = 0; i < count; i++) {
        if ((png_uint_32)config_of(previews[i]).height != image.height)
            fail(path, "the previews differ in height");
        image.width += (png_uint_32)config_of(previews[i]).width;
    }
    uint8_t *rgb = allocate((size_t)image.width * image.height, 3), *left = rgb;
    for (int i = 0; i < count; i++) {
        paste(previews[i], left, 3 * (size_t)image.width);
        left += 3 * (size_t)config_of(previews[i]).width;
    }
    if (!png_image_write_to_file(&image, path, 0, rgb, 0, NULL))
        fail(path, image.message);
    free(rgb);
}

void write_png(ffx_preview *preview, const char *path)
{
    write_row(&preview, 1, path);
}

film film_start(int argc, char **argv, const char *options, int frames)
{
    const char *slash = strrchr(argv[0], '/'), *name = slash ? slash + 1 : argv[0];
    if (argc < 2 || argc > (options ? 3 : 2) || argv[1][0] == '-') {
        fprintf(stderr, "usage: %s FOLDER %s\nWrites %d PNG frames into FOLDER.\n", name,
                options ? options : "", frames);
        exit(2);
    }
    if (mkdir(argv[1], 0777) != 0 && errno != EEXIST)
        fail(argv[1], strerror(errno));
    return (film){.name = name, .folder = argv[1], .frames = frames, .started = now()};
}

/* A terminal gets one line that is rewritten; a log gets a line at each quarter. */
static void show_progress(const film *movie)
{
    const int done = movie->written, all = movie->frames, terminal = isatty(STDERR_FILENO);
    if (terminal || 4 * done / all != 4 * (done - 1) / all)
        fprintf(stderr, "%s%-16s frame %3d of %d, %4.1f s%s", terminal ? "\r" : "", movie->name,
                done, all, now() - movie->started, terminal && done < all ? "" : "\n");
}

void film_add_row(film *movie, ffx_preview *const *previews, int count)
{
    const size_t length = strlen(movie->folder) + 32;
    char *path = allocate(length, 1);
    snprintf(path, length, "%s/%04d.png", movie->folder, movie->written++);
    write_row(previews, count, path);
    free(path);
    show_progress(movie);
}

void film_add(film *movie, ffx_preview *preview)
{
    film_add_row(movie, &preview, 1);
}
