/* A tank of water stirred by a disc: FLIP in 2D, with a collider that the program moves.
 *
 *     stirred_tank FOLDER
 */
#include "support/example.h"

#include <math.h>

#define SPACING 0.0125f /* Metres. */

static const ffx_box tank = {{0, 0, 0}, {3.2f, 1.8f, 0}};

/* From rest above the water, the disc goes round an ellipse that dips into it. */
static ffx_vec3 disc_position(double time)
{
    const double angle = 2.6 * time * time / (time + 0.5);
    return (ffx_vec3){(float)(1.6 + 0.95 * sin(angle)), (float)(0.68 + 0.34 * cos(angle)), 0};
}

static ffx_particles *pour_water(void)
{
    ffx_particles_config config;
    check(ffx_particles_defaults(&config, sizeof config));
    config.spacing = SPACING;
    config.dimensions = 2;
    ffx_particles *water;
    check(ffx_particles_create(NULL, &config, &water));
    ffx_shape *pool;
    check(ffx_shape_create_box(NULL, tank.lower, (ffx_vec3){tank.upper.x, 0.75f, 1}, &pool));
    check(ffx_particles_fill(water, pool, (ffx_vec3){0, 0, 0}));
    ffx_shape_destroy(pool);
    return water;
}

static ffx_preview *face_the_tank(void)
{
    ffx_preview_config config;
    check(ffx_preview_defaults(&config, sizeof config));
    config.projection = FFX_PROJECTION_ORTHOGRAPHIC;
    check(ffx_preview_frame_box(&config, tank, (ffx_vec3){0, 0, -1}));
    ffx_preview *preview;
    check(ffx_preview_create(NULL, &config, &preview));
    return preview;
}

int main(int argc, char **argv)
{
    film movie = film_start(argc, argv, NULL, 150);
    ffx_particles *water = pour_water();
    ffx_shape *disc;
    check(ffx_shape_create_sphere(NULL, (ffx_vec3){0, 0, 0}, 0.17f, &disc));

    ffx_flip_config config;
    check(ffx_flip_defaults(&config, sizeof config));
    config.domain = tank;
    config.push_apart_passes = 2; /* In 2D, every gap between particles is in plain sight. */
    config.particle_radius = 0.45f * SPACING;
    ffx_flip *flip;
    check(ffx_flip_create(NULL, &config, &flip));
    check(ffx_flip_add_collider(flip, disc));

    ffx_preview *preview = face_the_tank();
    ffx_preview_style style;
    check(ffx_preview_style_defaults(&style, sizeof style));
    style.white_speed = 2.8f; /* Shows the currents. */

    check(ffx_shape_set_pose(disc, disc_position(0), (ffx_quat){0, 0, 0, 1}));
    for (int frame = 0; frame < movie.frames; frame++) {
        /* The solver carries the disc along during the step, but leaves its pose to us. */
        const double time = frame * FRAME_SECONDS;
        const ffx_vec3 from = disc_position(time), to = disc_position(time + FRAME_SECONDS);
        const ffx_vec3 velocity = {(float)((to.x - from.x) / FRAME_SECONDS),
                                   (float)((to.y - from.y) / FRAME_SECONDS), 0};
        check(ffx_shape_set_velocity(disc, velocity, (ffx_vec3){0, 0, 0}));
        check(ffx_flip_step(flip, water, FRAME_SECONDS));
        check(ffx_shape_set_pose(disc, to, (ffx_quat){0, 0, 0, 1}));

        check(ffx_preview_clear(preview));
        check(ffx_preview_draw_tank(preview, tank));
        check(ffx_preview_draw_shape(preview, disc, (ffx_vec3){0.93f, 0.62f, 0.36f}));
        check(ffx_preview_draw_particles(preview, water, &style));
        film_add(&movie, preview);
    }

    ffx_preview_destroy(preview);
    ffx_flip_destroy(flip);
    ffx_shape_destroy(disc);
    ffx_particles_destroy(water);
    return 0;
}
