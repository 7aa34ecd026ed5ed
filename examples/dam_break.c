/* A dam breaks round an obstacle: FLIP in 3D. The scene is built in support/dam.c.
 *
 *     dam_break FOLDER [OBSTACLE.obj]
 */
#include "support/dam.h"
#include "support/example.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

/* Marks the particles that lie inside the obstacle. Their ids count from 0. */
static void mark_intruders(const dam *scene, bool *marks)
{
    const size_t count = ffx_particles_count(scene->water);
    ffx_vec3 *positions = allocate(count, sizeof *positions);
    uint64_t *ids = allocate(count, sizeof *ids);
    float *distances = allocate(count, sizeof *distances);
    check(ffx_particles_get_positions(scene->water, positions, count));
    check(ffx_particles_get_ids(scene->water, ids, count));
    check(ffx_shape_get_distances(scene->obstacle, positions, count, distances, NULL));
    for (size_t i = 0; i < count; i++)
        marks[ids[i]] |= distances[i] < 0;
    free(positions);
    free(ids);
    free(distances);
}

int main(int argc, char **argv)
{
    film movie = film_start(argc, argv, "[OBSTACLE.obj]", 120);
    dam scene = dam_create(0.02f, argc > 2 ? argv[2] : NULL);
    ffx_preview *preview = dam_preview(&scene, 640, 360);

    ffx_flip_config config;
    check(ffx_flip_defaults(&config, sizeof config));
    config.domain = scene.tank;
    ffx_flip *flip;
    check(ffx_flip_create(NULL, &config, &flip));
    check(ffx_flip_add_collider(flip, scene.obstacle));

    const size_t count = ffx_particles_count(scene.water);
    bool *intruded = allocate(count, sizeof *intruded);
    for (int frame = 0; frame < movie.frames; frame++) {
        check(ffx_flip_step(flip, scene.water, FRAME_SECONDS));
        mark_intruders(&scene, intruded);
        dam_draw(&scene, preview);
        film_add(&movie, preview);
    }

    size_t intruders = 0;
    for (size_t id = 0; id < count; id++)
        intruders += intruded[id];
    printf("%zu of %zu particles lay inside the obstacle in any frame\n", intruders, count);

    free(intruded);
    ffx_flip_destroy(flip);
    ffx_preview_destroy(preview);
    dam_destroy(&scene);
    return 0;
}
