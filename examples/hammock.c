/* A jet of SPH water fills a sheet of ordinary fabric that hangs by its corners. Then one
 * is let go. */
#include "support/example.h"
#include "support/wet.h"

#include <stddef.h>

#define SPACING 0.015f

enum {
    SIDE = 25, /* Vertices along an edge of the sheet. */
    VERTICES = SIDE * SIDE,
    POUR_FRAMES = 40,
    RELEASE_FRAME = 58,
    FRAMES = 90
};

static const ffx_box room = {{-0.34f, 0, -0.34f}, {0.34f, 0.7f, 0.34f}};
static const uint32_t corners[4] = {0, SIDE - 1, VERTICES - SIDE, VERTICES - 1};

static ffx_cloth *hang_cloth(void)
{
    ffx_mesh *sheet;
    check(ffx_mesh_create_grid(NULL, (ffx_vec3){-0.24f, 0.5f, -0.24f}, (ffx_vec3){0.48f, 0, 0},
                               (ffx_vec3){0, 0, 0.48f}, SIDE, SIDE, &sheet));
    ffx_cloth_config config;
    check(ffx_cloth_defaults(&config, sizeof config));
    config.air_density = 1.2f;
    config.bend_stiffness = 1e-3f;
    ffx_cloth *cloth;
    check(ffx_cloth_create(NULL, sheet, &config, &cloth));
    check(ffx_cloth_pin(cloth, corners, 4));
    ffx_mesh_destroy(sheet);
    return cloth;
}

int main(int argc, char **argv)
{
    film movie = film_start(argc, argv, NULL, FRAMES);
    wet scene = wet_create(room, SPACING, hang_cloth(), FFX_COUPLING_SAMPLES);

    ffx_emitter_config tap_config;
    check(ffx_emitter_defaults(&tap_config, sizeof tap_config));
    tap_config.position = (ffx_vec3){-0.02f, 0.56f, 0};
    tap_config.velocity = (ffx_vec3){0.1f, -0.8f, 0};
    tap_config.radius = 0.038f;
    ffx_emitter *tap;
    check(ffx_emitter_create(NULL, &tap_config, &tap));

    ffx_preview_config view;
    check(ffx_preview_defaults(&view, sizeof view));
    view.eye = (ffx_vec3){0.4f, 0.95f, 1.15f};
    view.target = (ffx_vec3){0, 0.27f, 0};
    ffx_preview *preview;
    check(ffx_preview_create(NULL, &view, &preview));
    ffx_preview_style style;
    check(ffx_preview_style_defaults(&style, sizeof style));
    style.radius = 0.75f * SPACING; /* Much more would show through the cloth. */

    for (int frame = 0; frame < FRAMES; frame++) {
        if (frame < POUR_FRAMES)
            check(ffx_emitter_step(tap, scene.water, FRAME_SECONDS));
        if (frame == RELEASE_FRAME)
            check(ffx_cloth_unpin(scene.cloth, &corners[3], 1));
        wet_step(&scene);
        wet_draw(&scene, preview, &style);
        film_add(&movie, preview);
    }

    ffx_preview_destroy(preview);
    ffx_emitter_destroy(tap);
    wet_destroy(&scene);
    return 0;
}
