/* One second of 10,000 particles that pour on a 40 x 40 cloth, against the two apart. */
#include "support/bench.h"

#include "scenes/sph_scenes.h"

#include <stdio.h>

#define WIDTH 0.72f

static sph_scene *liquid_of(ffx_context *context, float floor)
{
    ffx_sph_config config = sph_tank_config(v3(WIDTH, 1.2f, WIDTH));
    config.domain.lower.y = floor;
    config.density_tolerance = config.divergence_tolerance = 0.01f; /* As for games. */
    sph_scene *scene = sph_scene_keep(sph_scene_create(context, &config, 0.02f, 3, v3_all(0)));
    scene_fill_box(context, scene->water, v3(0.16f, 0.52f, 0.16f), v3(0.56f, 1.02f, 0.56f));
    return scene;
}

static ffx_cloth *sheet_of(ffx_context *context)
{
    return sph_sheet_create(context, NULL, v3(0, 0.5f, 0), WIDTH, 40, true);
}

static void *together(ffx_context *context)
{
    sph_scene *scene = liquid_of(context, 0);
    sph_scene_add_cloth(context, scene, sheet_of(context));
    return scene;
}

/* A floor stands where the cloth would sag to. */
static void *apart(ffx_context *context)
{
    sph_scene *scene = liquid_of(context, 0.4f);
    scene->cloth = sheet_of(context);
    return scene;
}

static void step_apart(void *scene)
{
    sph_scene_step(scene);
    must(ffx_cloth_step(((sph_scene *)scene)->cloth, SPH_FRAME));
}

static double coupled_seconds(const void *scene, const char *name)
{
    double seconds;
    must(ffx_coupling_get_stage_time(((const sph_scene *)scene)->coupling, name, &seconds));
    return seconds;
}

static double liquid_seconds(const void *scene, const char *name)
{
    double seconds;
    must(ffx_sph_get_stage_time(((const sph_scene *)scene)->sph, name, &seconds));
    return seconds;
}

static void check_and_free(void *scene)
{
    printf("\n%zu particles are under the cloth",
           sph_scene_count_under(scene, ((sph_scene *)scene)->cloth));
    sph_scene_free(scene);
}

int main(void)
{
    benchmark bench = {.title = "DFSPH and cloth, coupled: frames of 1/60 s",
                       .timed_steps = 60,
                       .create = together,
                       .step = sph_scene_step,
                       .count = sph_scene_count,
                       .stage_name = ffx_coupling_stage_name,
                       .stage_seconds = coupled_seconds,
                       .destroy = check_and_free};
    const double coupled = bench_run_fastest(&bench).nanoseconds;
    bench.title = "DFSPH and cloth, apart";
    bench.create = apart;
    bench.step = step_apart;
    bench.stage_name = ffx_sph_stage_name;
    bench.stage_seconds = liquid_seconds;
    bench.destroy = sph_scene_free;
    const double alone = bench_run_fastest(&bench).nanoseconds;
    if (coupled > 0 && alone > 0)
        printf("coupling adds %.0f%%\n", 100 * (coupled / alone - 1));
    return 0;
}
