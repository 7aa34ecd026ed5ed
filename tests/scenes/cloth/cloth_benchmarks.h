/* The scenes by which the speed of cloth is judged. They have default settings, and use only what
 * the public interface had in release 1.0, so that they also build against that. */
#ifndef TESTS_SCENES_CLOTH_CLOTH_BENCHMARKS_H
#define TESTS_SCENES_CLOTH_CLOTH_BENCHMARKS_H

#include "scenes/cloth/plain_mesh.h"

#define CLOTH_FRAME (1.0 / 60) /* Seconds. */

enum {
    MAX_CLOTHS = 20,
    MAX_CLOTH_COLLIDERS = 3,
    CALM_FRAMES = 10 /* Before a cape's wearer jumps or turns. */
};

typedef struct cloth_scene {
    ffx_context *context;
    size_t cloth_count, collider_count;
    ffx_cloth *cloths[MAX_CLOTHS];
    plain_mesh rest[MAX_CLOTHS];
    ffx_shape *colliders[MAX_CLOTH_COLLIDERS];
    ffx_coupling *coupling; /* Of several cloths. */
    plain_mesh body;        /* The first collider, if it deforms. */
    ffx_vec3 *body_pose;
} cloth_scene;

typedef struct cloth_benchmark {
    const char *name, *title;
    void (*create)(cloth_scene *scene, int variant);
    /* Tells the library where pins and colliders go in a frame. May be NULL. */
    void (*animate)(cloth_scene *scene, int frame);
    int variant, frames;
    bool has_jolt; /* In the frame after the calm ones. */
} cloth_benchmark;

/* The last has no name. */
extern const cloth_benchmark cloth_benchmarks[];

cloth_scene cloth_scene_create(ffx_context *context, const cloth_benchmark *benchmark);
/* The caller's own work for a frame, which is not the library's cost. */
void cloth_scene_prepare(cloth_scene *scene, int frame);
/* All the library's calls for a frame. */
void cloth_scene_step(cloth_scene *scene, const cloth_benchmark *benchmark, int frame);
void cloth_scene_destroy(cloth_scene *scene);

#endif
