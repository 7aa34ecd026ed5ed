/* Runs a family of scenes over seeds, and gives them random numbers and scales. */
#include "scenes/families/families.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool holds(const scene_metric *metric)
{
    return !metric->name || fabs(metric->value) <= metric->limit;
}

static void print_seed(const char *name, unsigned seed, const scene_metrics *result, bool passed)
{
    printf("%s %u %s:", name, seed, passed ? "ok" : "FAILS");
    for (const scene_metric *f = result->metrics; f < result->metrics + MAX_METRICS; f++)
        if (f->name)
            printf(" %s %.3g%s", f->name, f->value, holds(f) ? "" : "!");
    printf(" | %s\n", result->scene);
}

static scene_metrics with_limit(scene_metrics result, scene_metric own)
{
    for (scene_metric *f = result.metrics; f < result.metrics + MAX_METRICS; f++)
        if (own.name && f->name && strcmp(f->name, own.name) == 0)
            f->limit = own.limit;
    return result;
}

unsigned family_count_failures(const char *name, scene_family family, ffx_context *context,
                               tank_solver solver, unsigned count)
{
    return family_count_failures_with(name, family, context, solver, count, (scene_metric){0});
}

unsigned family_count_failures_with(const char *name, scene_family family, ffx_context *context,
                                    tank_solver solver, unsigned count, scene_metric own)
{
    const char *chosen = getenv("FFX_TEST_SEEDS");
    unsigned first = 0, end = count, failures = 0, worst_seeds[MAX_METRICS] = {0};
    if (chosen) {
        char *rest;
        first = (unsigned)strtoul(chosen, &rest, 10);
        end = 1 + (*rest == '-' ? (unsigned)strtoul(rest + 1, NULL, 10) : first);
    }
    scene_metric worst[MAX_METRICS] = {0};
    for (unsigned seed = first; seed < end; seed++) {
        const scene_metrics result = with_limit(family(context, solver, seed), own);
        bool passed = true;
        for (int i = 0; i < MAX_METRICS; i++) {
            const scene_metric *metric = &result.metrics[i];
            passed &= holds(metric);
            if (metric->name && (!worst[i].name || isnan(metric->value) ||
                                 fabs(metric->value) > fabs(worst[i].value))) {
                worst[i] = *metric;
                worst_seeds[i] = seed;
            }
        }
        failures += !passed;
        if (chosen || !passed)
            print_seed(name, seed, &result, passed);
    }
    printf("%s: %u of %u seeds fail; worst", name, failures, end - first);
    for (int i = 0; i < MAX_METRICS; i++)
        if (worst[i].name)
            printf("%s %s %.3g (limit %g, seed %u)", i ? "," : "", worst[i].name, worst[i].value,
                   worst[i].limit, worst_seeds[i]);
    printf("\n");
    return failures;
}

float draw_uniform(uint64_t *state, float least, float most)
{
    *state = hash_u64(*state);
    return least + (most - least) * hash_unit(*state);
}

int draw_integer(uint64_t *state, int least, int most)
{
    *state = hash_u64(*state);
    return least + (int)(*state % (uint64_t)(most - least + 1));
}

bool draw_chance(uint64_t *state, float probability)
{
    return draw_uniform(state, 0, 1) < probability;
}

ffx_vec3 draw_direction(uint64_t *state, int dimensions)
{
    const float z = dimensions == 3 ? draw_uniform(state, -1, 1) : 0;
    const float angle = draw_uniform(state, 0, 2 * FFX_PI), radius = sqrtf(1 - z * z);
    return v3(radius * cosf(angle), radius * sinf(angle), z);
}

scene_scale draw_scale(uint64_t *state, int dimensions)
{
    static const int frame_rates[] = {24, 30, 60, 240};
    scene_scale scale = {.dimensions = dimensions};
    if (dimensions == 0)
        scale.dimensions = draw_chance(state, 0.6f) ? 3 : 2;
    scale.spacing =
        draw_chance(state, 0.25f) ? 0.02f : 0.002f * powf(100, draw_uniform(state, 0, 1));
    scale.frame_rate = frame_rates[draw_integer(state, 0, 3)];
    /* Users type round numbers, which put walls exactly on the faces or the centres of cells. */
    const bool whole = draw_chance(state, 0.3f);
    float offset[3] = {0};
    for (int axis = 0; axis < scale.dimensions; axis++)
        offset[axis] = whole ? (float)draw_integer(state, 0, 1) : draw_uniform(state, 0, 2);
    scale.offset = v3(offset[0], offset[1], offset[2]);
    return scale;
}

void describe_scene(scene_metrics *result, const scene_scale *scale, const char *format, ...)
{
    const int length = snprintf(result->scene, sizeof result->scene,
                                "%dD, spacing %.3g, %d fps, offset (%.2f %.2f %.2f), ",
                                scale->dimensions, scale->spacing, scale->frame_rate,
                                scale->offset.x, scale->offset.y, scale->offset.z);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result->scene + length, sizeof result->scene - (size_t)length, format, arguments);
    va_end(arguments);
}

double scaled_frame(const scene_scale *scale)
{
    return sqrt(scale->spacing / 0.02) / scale->frame_rate;
}

float scaled_speed(const scene_scale *scale)
{
    return sqrtf(FFX_STANDARD_GRAVITY * scale->spacing);
}

ffx_vec3 scaled_to_world(const scene_scale *scale, ffx_vec3 point)
{
    return v3_scale(v3_add(point, scale->offset), scale->spacing);
}

ffx_vec3 scaled_from_world(const scene_scale *scale, ffx_vec3 point)
{
    return v3_sub(v3_scale(point, 1 / scale->spacing), scale->offset);
}

liquid_tank scaled_tank(ffx_context *context, tank_solver solver, const scene_scale *scale,
                        ffx_box domain, ffx_vec3 up)
{
    const tank_setup setup = {context, solver, .spacing = scale->spacing,
                              .dimensions = scale->dimensions};
    liquid_tank tank = tank_create(setup, (ffx_box){scaled_to_world(scale, domain.lower),
                                                    scaled_to_world(scale, domain.upper)});
    const ffx_vec3 gravity = v3_scale(up, -FFX_STANDARD_GRAVITY);
    if (tank.flip) {
        ffx_flip_config config;
        must(ffx_flip_get_config(tank.flip, &config, sizeof config));
        config.gravity = gravity;
        must(ffx_flip_set_config(tank.flip, &config));
    } else {
        ffx_sph_config config;
        must(ffx_sph_get_config(tank.sph, &config, sizeof config));
        config.gravity = gravity;
        must(ffx_sph_set_config(tank.sph, &config));
    }
    return tank;
}
