/* What thick liquid costs: a collapsing column of water, of honey, and of 100 times honey. */
#include "support/bench.h"

#include "scenes/sph/viscous.h"

#include <stdio.h>

static float viscosity;
static double substeps, iterations;

static void *create(ffx_context *context)
{
    substeps = iterations = 0;
    return sph_scene_keep(
        viscous_column((viscous_setup){context, FFX_SPH_DFSPH, viscosity, 3, 0}, 32));
}

static void step(void *scene)
{
    sph_scene_step(scene);
    substeps += viscous_stats(scene).substeps;
    iterations += viscous_stats(scene).viscosity_iterations;
}

static double stage_seconds(const void *scene, const char *name)
{
    double seconds;
    must(ffx_sph_get_stage_time(((const sph_scene *)scene)->sph, name, &seconds));
    return seconds;
}

static void run(const char *title, float thickness)
{
    viscosity = thickness;
    const benchmark bench = {.title = title,
                             .timed_steps = 6,
                             .create = create,
                             .step = step,
                             .count = sph_scene_count,
                             .stage_name = ffx_sph_stage_name,
                             .stage_seconds = stage_seconds,
                             .destroy = sph_scene_free};
    if (bench_run_fastest(&bench).bytes > 0)
        printf("%.1f substeps a frame, %.1f viscosity iterations a substep\n",
               substeps / bench.timed_steps, iterations / substeps);
}

int main(void)
{
    run("DFSPH column of water, the first 6 frames", 1e-6f);
    run("DFSPH column of honey, the first 6 frames", HONEY);
    run("DFSPH column of paste (100 times honey), the first 6 frames", 100 * HONEY);
    return 0;
}
