/* Families of scenes that are drawn from a seed and judged by physical laws, for any solver. */
#ifndef TESTS_SCENES_FAMILIES_FAMILIES_H
#define TESTS_SCENES_FAMILIES_FAMILIES_H

#include "scenes/liquid/tank.h"

/* A law holds if the size of `value` is at most `limit`. NaN never passes. */
typedef struct law_figure {
    const char *name;
    double value, limit;
} law_figure;

#define MAX_FIGURES 5

typedef struct law_figures {
    char scene[256];                 /* What was drawn, on one line. */
    law_figure figures[MAX_FIGURES]; /* Those without a name are unused. */
} law_figures;

typedef law_figures (*scene_family)(ffx_context *context, tank_solver solver, unsigned seed);

/* Runs seeds 0 to count - 1, and returns how many broke a law. It prints a line for each of those,
 * and then the worst figures. FFX_TEST_SEEDS=7 or FFX_TEST_SEEDS=20-39 runs those seeds instead,
 * and prints a line for every one. */
unsigned family_count_failures(const char *name, scene_family family, ffx_context *context,
                               tank_solver solver, unsigned count);

/* Each draw advances `state`. C leaves the order of arguments and initialisers open, so a statement
 * may hold only one. */
float draw_uniform(uint64_t *state, float least, float most);
int draw_integer(uint64_t *state, int least, int most);
bool draw_chance(uint64_t *state, float probability);
/* A unit vector in the scene's space. */
ffx_vec3 draw_direction(uint64_t *state, int dimensions);

/* What every family draws. Scenes are laid out in spacings. Their times are given as they would be
 * at a spacing of 2 cm, and scaled so that the Froude number stays the same. */
typedef struct drawn_scale {
    int dimensions;
    float spacing;   /* Metres. */
    int frame_rate;  /* At a spacing of 2 cm. */
    ffx_vec3 offset; /* Of the scene's origin from a node of the grid, in spacings. */
} drawn_scale;

/* With `dimensions` 0, those are drawn too. */
drawn_scale draw_scale(uint64_t *state, int dimensions);
/* Starts the description in `result` with the scale, and goes on as printf would. */
void describe_scene(law_figures *result, const drawn_scale *scale, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The length of a frame, in real seconds. */
double scaled_frame(const drawn_scale *scale);
/* sqrt(g spacing), in m/s. */
float scaled_speed(const drawn_scale *scale);
/* Between spacings from the scene's origin and metres in the world. The axes are the world's. */
ffx_vec3 scaled_to_world(const drawn_scale *scale, ffx_vec3 point);
ffx_vec3 scaled_from_world(const drawn_scale *scale, ffx_vec3 point);

/* An empty tank, whose `domain` is in spacings. Gravity is -9.81 m/s^2 times `up`. */
liquid_tank scaled_tank(ffx_context *context, tank_solver solver, const drawn_scale *scale,
                        ffx_box domain, ffx_vec3 up);

/* How far past a wall's surface a particle has crossed it, in spacings. This covers the error of a
 * mesh's distance field; a particle that did pass a thinner wall soon falls farther. */
#define CROSSING_DEPTH 0.25f

#endif
