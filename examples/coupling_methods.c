/* The same water lands on a sheet with boundary samples (left) and with contact alone (right). The
 * camera cuts through the middle. */
#include "support/example.h"
#include "support/wet.h"

#define SPACING 0.02f

enum {
    SIDE = 25,
    FRAMES = 90
};

static wet drop_water(ffx_coupling_method method)
{
    ffx_mesh *sheet;
    check(ffx_mesh_create_grid(NULL, (ffx_vec3){-0.3f, 0.2f, -0.3f}, (ffx_vec3){0.6f, 0, 0},
                               (ffx_vec3){0, 0, 0.6f}, SIDE, SIDE, &sheet));
    ffx_cloth_config config;
    check(ffx_cloth_defaults(&config, sizeof config));
    ffx_cloth *cloth;
    check(ffx_cloth_create(NULL, sheet, &config, &cloth));
    ffx_mesh_destroy(sheet);
    for (uint32_t k = 0; k < SIDE; k++)
        check(ffx_cloth_pin(
            cloth, (uint32_t[]){k, (SIDE - 1) * SIDE + k, k * SIDE, k * SIDE + SIDE - 1}, 4));

    wet scene =
        wet_create((ffx_box){{-0.3f, 0, -0.3f}, {0.3f, 0.6f, 0.3f}}, SPACING, cloth, method);
    ffx_shape *block;
    check(ffx_shape_create_box(NULL, (ffx_vec3){-0.2f, 0.2f, -0.2f}, (ffx_vec3){0.2f, 0.32f, 0.2f},
                               &block));
    check(ffx_particles_fill(scene.water, block, (ffx_vec3){0, 0, 0}));
    ffx_shape_destroy(block);
    return scene;
}

int main(int argc, char **argv)
{
    film movie = film_start(argc, argv, NULL, FRAMES);
    wet scenes[2] = {drop_water(FFX_COUPLING_SAMPLES), drop_water(FFX_COUPLING_CCD)};

    ffx_preview_config view;
    check(ffx_preview_defaults(&view, sizeof view));
    view.width = 480;
    view.height = 240;
    view.field_of_view = 0.32f;
    view.eye = (ffx_vec3){0, 0.18f, 1};
    view.target = (ffx_vec3){0, 0.18f, 0};
    view.near_distance = view.eye.z;
    ffx_preview *previews[2];
    for (int k = 0; k < 2; k++)
        check(ffx_preview_create(NULL, &view, &previews[k]));
    ffx_preview_style style;
    check(ffx_preview_style_defaults(&style, sizeof style));
    style.look = FFX_LOOK_SPHERES;

    for (int frame = 0; frame < FRAMES; frame++) {
        for (int k = 0; k < 2; k++) {
            wet_step(&scenes[k]);
            wet_draw(&scenes[k], previews[k], &style);
        }
        film_add_row(&movie, previews, 2);
    }
    for (int k = 0; k < 2; k++) {
        ffx_preview_destroy(previews[k]);
        wet_destroy(&scenes[k]);
    }
    return 0;
}
