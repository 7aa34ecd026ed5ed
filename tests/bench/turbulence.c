#include "scenes/turbulence_liquids.h"
#include "support/bench.h"

#include <stdlib.h>

typedef struct rippled_splash {
    liquid_splash splash;
    ffx_turbulence *waves;
} rippled_splash;

static void *create(ffx_context *context)
{
    rippled_splash *scene = malloc(sizeof *scene);
    if (!scene)
        abort();
    scene->splash = splash_create(context, 2.4f);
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
    bench_run(&(benchmark){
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
    });
    return 0;
}
