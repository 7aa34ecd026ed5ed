/* A user's program, valid as C99 and as C++11: a block of water falls freely and is drawn. */
#include <libfluidfx.h>

#include <stdio.h>
#include <stdlib.h>

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "failed: %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static void check(ffx_status status)
{
    require(status == FFX_OK, ffx_last_error());
}

int main(void)
{
    enum {
        SIDE = 33
    };
    const ffx_box tank = {{0, 0, 0}, {1, 1, 1}};
    const ffx_vec3 lower = {0.4f, 0.5f, 0.4f}, upper = {0.6f, 0.7f, 0.6f};
    const ffx_vec3 still = {0, 0, 0}, ahead = {0, 0, -1};

    ffx_particles_config particles_config;
    ffx_particles *water;
    ffx_shape *block;
    check(ffx_particles_defaults(&particles_config, sizeof particles_config));
    check(ffx_particles_create(NULL, &particles_config, &water));
    check(ffx_shape_create_box(NULL, lower, upper, &block));
    check(ffx_particles_fill(water, block, still));

    ffx_flip_config flip_config;
    ffx_flip *flip;
    ffx_particles_stats stats;
    check(ffx_flip_defaults(&flip_config, sizeof flip_config));
    flip_config.domain = tank;
    check(ffx_flip_create(NULL, &flip_config, &flip));
    check(ffx_flip_step(flip, water, 0.1));
    check(ffx_particles_get_stats(water, &stats, sizeof stats));
    require(stats.count == 1000, "the block has 1000 particles");
    require(stats.max_speed > 0.93f && stats.max_speed < 1.03f, "it falls at g t");

    ffx_preview_config preview_config;
    ffx_preview *preview;
    uint8_t pixels[SIDE][SIDE][4];
    check(ffx_preview_defaults(&preview_config, sizeof preview_config));
    preview_config.width = preview_config.height = SIDE;
    check(ffx_preview_frame_box(&preview_config, tank, ahead));
    check(ffx_preview_create(NULL, &preview_config, &preview));
    check(ffx_preview_draw_particles(preview, water, NULL));
    check(ffx_preview_get_pixels(preview, (uint8_t *)pixels, sizeof pixels));
    const uint8_t *middle = pixels[SIDE / 2][SIDE / 2];
    require(middle[2] > middle[0] + 40, "the middle of the image is blue");

    ffx_preview_destroy(preview);
    ffx_flip_destroy(flip);
    ffx_shape_destroy(block);
    ffx_particles_destroy(water);
    puts(ffx_version());
    return 0;
}
