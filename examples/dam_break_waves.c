/* The dam break twice, side by side: as FLIP leaves it, and with wave turbulence on top.
 *
 *     dam_break_waves FOLDER [OBSTACLE.obj]
 */
#include "support/dam.h"
#include "support/example.h"

int main(int argc, char **argv)
{
    film movie = film_start(argc, argv, "[OBSTACLE.obj]", 100);
    dam scene = dam_create(0.02f, argc > 2 ? argv[2] : NULL);

    ffx_flip_config flip_config;
    check(ffx_flip_defaults(&flip_config, sizeof flip_config));
    flip_config.domain = scene.tank;
    ffx_flip *flip;
    check(ffx_flip_create(NULL, &flip_config, &flip));
    check(ffx_flip_add_collider(flip, scene.obstacle));

    ffx_turbulence_config config;
    check(ffx_turbulence_defaults(&config, sizeof config));
    config.domain = scene.tank;
    config.strength = 1.5f;
    config.inset = 1; /* The points are drawn over the particles, so keep them close. */
    ffx_turbulence *waves;
    check(ffx_turbulence_create(NULL, &config, &waves));
    check(ffx_turbulence_add_collider(waves, scene.obstacle));

    ffx_preview *const views[] = {dam_preview(&scene, 640, 360), dam_preview(&scene, 640, 360)};
    for (int frame = 0; frame < movie.frames; frame++) {
        check(ffx_flip_step(flip, scene.water, FRAME_SECONDS));
        check(ffx_turbulence_step(waves, scene.water, FRAME_SECONDS));

        ffx_particles *ripples;
        check(ffx_turbulence_get_points(waves, &ripples));
        dam_draw(&scene, views[0]);
        dam_draw(&scene, views[1]);
        check(ffx_preview_draw_particles(views[1], ripples, NULL));
        film_add_row(&movie, views, 2);
        ffx_particles_destroy(ripples);
    }

    ffx_preview_destroy(views[0]);
    ffx_preview_destroy(views[1]);
    ffx_turbulence_destroy(waves);
    ffx_flip_destroy(flip);
    dam_destroy(&scene);
    return 0;
}
