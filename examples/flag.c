/* A flag on a pole, in a gusty wind. Halfway through, it is hoisted from half mast to the top. */
#include "support/example.h"

#include <math.h>
#include <stddef.h>

#define POLE_HEIGHT 2.0f
#define FLAG_HEIGHT 0.6f
#define HOIST 0.4f

enum {
    COLUMNS = 46,
    ROWS = 31,
    HOIST_FRAME = 45,
    FRAMES = 120
};

static ffx_vec3 wind_at(double seconds)
{
    return (ffx_vec3){(float)(6 + 1.5 * sin(1.9 * seconds)), 0,
                      (float)(1.2 * sin(4.3 * seconds) + 0.8 * cos(11 * seconds))};
}

/* The first vertex of each row is pinned to the pole. */
static void send_up(ffx_cloth *flag, float top, double seconds)
{
    uint32_t pins[ROWS];
    ffx_vec3 targets[ROWS];
    for (uint32_t row = 0; row < ROWS; row++) {
        pins[row] = row * COLUMNS;
        targets[row] = (ffx_vec3){0, top - FLAG_HEIGHT * (float)row / (ROWS - 1), 0};
    }
    check(ffx_cloth_pin(flag, pins, ROWS));
    check(ffx_cloth_move_pins(flag, pins, targets, ROWS, seconds));
}

static void draw(ffx_preview *preview, const ffx_cloth *flag, const ffx_shape *pole)
{
    check(ffx_preview_clear(preview));
    check(ffx_preview_draw_shape(preview, pole, (ffx_vec3){0.6f, 0.6f, 0.62f}));

    ffx_mesh *mesh;
    check(ffx_cloth_get_mesh(flag, &mesh));
    check(ffx_preview_draw_mesh(preview, mesh, (ffx_vec3){0.85f, 0.2f, 0.16f}));
    ffx_mesh_destroy(mesh);
}

int main(int argc, char **argv)
{
    film movie = film_start(argc, argv, NULL, FRAMES);

    ffx_mesh *sheet;
    check(ffx_mesh_create_grid(NULL, (ffx_vec3){0, POLE_HEIGHT - HOIST, 0}, (ffx_vec3){0.9f, 0, 0},
                               (ffx_vec3){0, -FLAG_HEIGHT, 0}, COLUMNS, ROWS, &sheet));
    ffx_cloth_config config;
    check(ffx_cloth_defaults(&config, sizeof config));
    config.areal_density = 0.12f;
    config.air_density = 1.2f;
    ffx_cloth *flag;
    check(ffx_cloth_create(NULL, sheet, &config, &flag));
    ffx_mesh_destroy(sheet);
    send_up(flag, POLE_HEIGHT - HOIST, FRAME_SECONDS);

    ffx_shape *pole;
    check(ffx_shape_create_capsule(NULL, (ffx_vec3){-0.012f, 0, 0},
                                   (ffx_vec3){-0.012f, POLE_HEIGHT + 0.03f, 0}, 0.012f, &pole));
    ffx_preview_config view;
    check(ffx_preview_defaults(&view, sizeof view));
    view.eye = (ffx_vec3){1.1f, 1.75f, 2.0f};
    view.target = (ffx_vec3){0.4f, 1.45f, 0};
    ffx_preview *preview;
    check(ffx_preview_create(NULL, &view, &preview));

    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame == HOIST_FRAME)
            send_up(flag, POLE_HEIGHT, 1);
        config.wind = wind_at(frame * FRAME_SECONDS);
        check(ffx_cloth_set_config(flag, &config));
        check(ffx_cloth_step(flag, FRAME_SECONDS));
        draw(preview, flag, pole);
        film_add(&movie, preview);
    }

    ffx_preview_destroy(preview);
    ffx_shape_destroy(pole);
    ffx_cloth_destroy(flag);
    return 0;
}
