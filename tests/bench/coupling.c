/* SPH with cloth. A step is one frame, which holds many substeps. */
#include "support/bench.h"

#include "scenes/sph_scenes.h"

static void *create(ffx_context *context)
{
    const ffx_sph_config config = sph_tank_config(v3(0.72f, 1.2f, 0.72f));
    sph_scene *scene = sph_scene_keep(sph_scene_create(context, &config, 0.02f, 3, v3_all(0)));
    scene_fill_box(context, scene->water, v3(0.16f, 0.52f, 0.16f), v3(0.56f, 1.02f, 0.56f));
    sph_scene_add_cloth(context, scene,
                        sph_sheet_create(context, NULL, v3(0, 0.5f, 0), 0.72f, 40, true));
    return scene;
}

static double stage_seconds(const void *scene, const char *name)
{
    double seconds;
    must(ffx_coupling_get_stage_time(((const sph_scene *)scene)->coupling, name, &seconds));
    return seconds;
}

int main(void)
{
    bench_run(
        &(benchmark){.title = "Coupling (samples): SPH water lands on a 40 x 40 cloth, 1/60 s",
                     .warm_up_steps = 2,
                     .timed_steps = 4,
                     .create = create,
                     .step = sph_scene_step,
                     .count = sph_scene_count,
                     .stage_name = ffx_coupling_stage_name,
                     .stage_seconds = stage_seconds,
                     .destroy = sph_scene_free});
    return 0;
}
