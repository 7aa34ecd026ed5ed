/* SPH on the dam break that peers.py races, with the same settings and steps. */
#include "support/bench.h"

#include "scenes/sph/sph_scenes.h"

#include <stdio.h>

#define FRAME 0.01 /* Seconds. The peer's steps are our substeps. */

/* Over the frames of the scene that was made last. */
static double frames, iterations;

static void *create(ffx_context *context, ffx_sph_method method, float spacing, double dt)
{
    ffx_sph_config config = sph_tank_config(v3(3, 2, 1));
    config.method = method;
    config.max_substep = dt;
    config.viscosity = 0.01f;
    config.density_tolerance = 0.0005f;
    config.divergence_tolerance = 0.001f;
    if (method == FFX_SPH_WCSPH)
        config.sound_speed = sqrtf(7 * 100e3f / 1000); /* A Tait stiffness of 100 kPa. */
    frames = iterations = 0;
    return sph_scene_keep(sph_scene_create(context, &config, spacing, 3, v3_all(1)));
}

static void *dfsph(ffx_context *context)
{
    return create(context, FFX_SPH_DFSPH, 0.02f, 0.002);
}

static void *wcsph(ffx_context *context)
{
    return create(context, FFX_SPH_WCSPH, 0.02f, 0.0004);
}

static void *fine_dfsph(ffx_context *context)
{
    return create(context, FFX_SPH_DFSPH, 0.01f, 0.001);
}

static void step(void *scene)
{
    sph_scene *self = scene;
    must(ffx_sph_step(self->sph, self->water, FRAME));
    ffx_sph_stats stats;
    must(ffx_sph_get_stats(self->sph, &stats, sizeof stats));
    frames++;
    iterations += stats.iterations;
}

static double stage_seconds(const void *scene, const char *name)
{
    double seconds;
    must(ffx_sph_get_stage_time(((const sph_scene *)scene)->sph, name, &seconds));
    return seconds;
}

static benchmark scene_of(const char *title, void *(*make)(ffx_context *), int timed_steps)
{
    return (benchmark){.title = title,
                       .timed_steps = timed_steps,
                       .create = make,
                       .step = step,
                       .count = sph_scene_count,
                       .stage_name = ffx_sph_stage_name,
                       .stage_seconds = stage_seconds,
                       .destroy = sph_scene_free};
}

static void run(benchmark bench)
{
    bench_run(&bench);
}

/* The whole step's time, shared among its iterations. 0 if the scene was left out. */
static double nanoseconds_an_iteration(benchmark bench)
{
    const bench_cost cost = bench_run_fastest(&bench);
    if (cost.bytes == 0)
        return 0;
    printf("%.1f iterations a frame; per particle, %.0f ns a frame and %.1f ns an iteration\n",
           iterations / frames, cost.nanoseconds, cost.nanoseconds * frames / iterations);
    return cost.nanoseconds * frames / iterations;
}

int main(void)
{
    run(scene_of("DFSPH dam break, 0.2 s in frames of 5 substeps", dfsph, 20));
    run(scene_of("WCSPH dam break, 0.06 s in frames of 25 substeps", wcsph, 6));

    const double plain = nanoseconds_an_iteration(
        scene_of("DFSPH scaling: 0.05 s in frames of 5 substeps", dfsph, 5));
    const double fine = nanoseconds_an_iteration(scene_of(
        "DFSPH scaling: half the spacing, 0.05 s in frames of 10 substeps", fine_dfsph, 5));
    if (plain > 0 && fine > 0)
        printf("per particle and iteration: %.2f times the time at 125,000 particles\n",
               fine / plain);
    return 0;
}
