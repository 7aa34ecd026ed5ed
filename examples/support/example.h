/* What the examples share: failure, a progress line, and frames written as PNG files. */
#ifndef EXAMPLES_SUPPORT_EXAMPLE_H
#define EXAMPLES_SUPPORT_EXAMPLE_H

#include <libfluidfx.h>

/* The rate at which the demo's page plays the frames. */
#define FRAME_SECONDS (1.0 / 30)

/* Unless `status` is FFX_OK, prints ffx_last_error() and exits. */
void check(ffx_status status);

/* Zeroed memory for the caller to free. Exits if there is none. */
void *allocate(size_t count, size_t size);

/* Writes the preview's image as a PNG file, or exits. */
void write_png(ffx_preview *preview, const char *path);

/* A numbered sequence of frames: FOLDER/0000.png and so on. */
typedef struct film {
    const char *name, *folder;
    int frames, written;
    double started;
} film;

/* Takes the folder from the first argument, and makes it. `options` describes the one further
 * argument that the program takes, or is NULL. Wrong arguments print the usage and exit. */
film film_start(int argc, char **argv, const char *options, int frames);

/* Writes the next frame and updates the progress line. */
void film_add(film *movie, ffx_preview *preview);

/* The same for previews of equal height, side by side. */
void film_add_row(film *movie, ffx_preview *const *previews, int count);

#endif
