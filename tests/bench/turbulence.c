/* One step of turbulence on a splash whose motion is prescribed. */
#include "scenes/surface/turbulence_liquids.h"
#include "support/bench.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct rippled_splash {
    liquid_splash splash;
    ffx_turbulence *waves;
} rippled_splash;

static float width; /* Of the pool, in metres. */

static void *create(ffx_context *context)
{
    rippled_splash *scene = malloc(sizeof *scene);
    if (!scene)
        abort();
    scene->splash = splash_create(context, width);
    scene->waves = turbulence_from(context, turbulence_config_in(scene->splash.tank));
    return scene;
}

static void move_liquid(void *scene)
{
    splash_advance(&((rippled_splash *)scene)->splash, LIQUID_FRAME);
}

static void step(void *opaque)
{
    rippled_splash *scene = opaque;
    turbulence_run(scene->waves, scene->splash.water, 1);
}

static size_t count(const void *scene)
{
    return turbulence_stats(((const rippled_splash *)scene)->waves).points;
}

static double stage_seconds(const void *scene, const char *name)
{
    double seconds;
    must(ffx_turbulence_get_stage_time(((const rippled_splash *)scene)->waves, name, &seconds));
    return seconds;
}

static void destroy(void *opaque)
{
    rippled_splash *scene = opaque;
    ffx_turbulence_destroy(scene->waves);
    splash_destroy(&scene->splash);
    free(scene);
}

int main(void)
{
    benchmark bench = {
        .title = "Turbulence: sloshing pool with drops, 1/60 s",
        .warm_up_steps = 4,
        .timed_steps = 10,
        .create = create,
        .prepare = move_liquid,
        .step = step,
        .count = count,
        .stage_name = ffx_turbulence_stage_name,
        .stage_seconds = stage_seconds,
        .destroy = destroy,
    };
    width = 2.4f;
    bench_run(&bench);

    bench.title = "Turbulence scaling: the same pool";
    const bench_cost plain = bench_run_fastest(&bench);
    width = 10;
    bench.title = "Turbulence scaling: a million points";
    bench.timed_steps = 3;
    const bench_cost large = bench_run_fastest(&bench);
    if (plain.bytes > 0 && large.bytes > 0)
        printf("per point: %.2f times the time, and %.0f bytes\n",
               large.nanoseconds / plain.nanoseconds, large.bytes);
    return 0;
}
