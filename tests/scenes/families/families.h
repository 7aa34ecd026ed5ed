/* Families of scenes that are generated from a seed and checked against physical laws, for any
 * solver. */
#ifndef TESTS_SCENES_FAMILIES_FAMILIES_H
#define TESTS_SCENES_FAMILIES_FAMILIES_H

#include "platform/compiler.h"
#include "scenes/liquid/tank.h"

/* A metric passes if the magnitude of `value` is at most `limit`. NaN never passes. */
typedef struct scene_metric {
    const char *name;
    double value, limit;
} scene_metric;

#define MAX_METRICS 6

typedef struct scene_metrics {
    char scene[256];                   /* The random scene, described on one line. */
    scene_metric metrics[MAX_METRICS]; /* Those without a name are unused. */
} scene_metrics;

typedef scene_metrics (*scene_family)(ffx_context *context, tank_solver solver, unsigned seed);

/* Runs seeds 0 to count - 1, and returns how many failed a metric. It prints a line for each of
 * those, and then the worst metrics. FFX_TEST_SEEDS=7 or FFX_TEST_SEEDS=20-39 runs those seeds
 * instead, and prints a line for every one. */
unsigned family_count_failures(const char *name, scene_family family, ffx_context *context,
                               tank_solver solver, unsigned count);

/* The same, but the metric with the name of `own` has its limit. */
unsigned family_count_failures_with(const char *name, scene_family family, ffx_context *context,
                                    tank_solver solver, unsigned count, scene_metric own);

/* Random numbers. Each call advances `state`. C leaves the order of arguments and initialisers
 * open, so a statement may hold only one. */
float draw_uniform(uint64_t *state, float least, float most);
int draw_integer(uint64_t *state, int least, int most);
bool draw_chance(uint64_t *state, float probability);
/* A unit vector in the scene's space. */
ffx_vec3 draw_direction(uint64_t *state, int dimensions);

/* The random scale that every family has. Scenes are laid out in spacings. Their times are given as
 * they would be at a spacing of 2 cm, and scaled so that the Froude number stays the same. */
typedef struct scene_scale {
    int dimensions;
    float spacing;   /* Metres. */
    int frame_rate;  /* At a spacing of 2 cm. */
    ffx_vec3 offset; /* Of the scene's origin from a node of the grid, in spacings. */
} scene_scale;

/* With `dimensions` 0, those are drawn too. */
scene_scale draw_scale(uint64_t *state, int dimensions);
/* Starts the description in `result` with the scale, and goes on as printf would. */
void describe_scene(scene_metrics *result, const scene_scale *scale, const char *format, ...)
    FFX_PRINTF_LIKE(3, 4);

/* The length of a frame, in real seconds. */
double scaled_frame(const scene_scale *scale);
/* sqrt(g spacing), in m/s. */
float scaled_speed(const scene_scale *scale);
/* Between spacings from the scene's origin and metres in the world. The axes are the world's. */
ffx_vec3 scaled_to_world(const scene_scale *scale, ffx_vec3 point);
ffx_vec3 scaled_from_world(const scene_scale *scale, ffx_vec3 point);

/* An empty tank, whose `domain` is in spacings. Gravity is -9.81 m/s^2 times `up`. */
liquid_tank scaled_tank(ffx_context *context, tank_solver solver, const scene_scale *scale,
                        ffx_box domain, ffx_vec3 up);

/* How far past a wall's surface a particle has crossed it, in spacings. This covers the error of a
 * mesh's distance field; a particle that did pass a thinner wall soon falls farther. */
#define CROSSING_DEPTH 0.25f

#endif
