/* SPH alone. A step is one frame, which holds many substeps. */
#include "support/bench.h"

#include "scenes/sph_scenes.h"

#include <stdlib.h>

/* The front has just set off, and the whole column is on the move. */
static void *create(ffx_context *context)
{
    const ffx_sph_config config = sph_tank_config(v3(2, 1, 0.4f));
    sph_scene *scene =
        sph_scene_keep(sph_scene_create(context, &config, 0.02f, 3, v3(0.5f, 0.8f, 0.4f)));
    ffx_vec3 *flow = scene_positions(scene->water);
    const size_t count = ffx_particles_count(scene->water);
    for (size_t i = 0; i < count; i++)
        flow[i] = v3(3 * flow[i].x, -3 * flow[i].y, 0);
    must(ffx_particles_set_velocities(scene->water, flow, count));
    free(flow);
    return scene;
}

static double stage_seconds(const void *scene, const char *name)
{
    double seconds;
    must(ffx_sph_get_stage_time(((const sph_scene *)scene)->sph, name, &seconds));
    return seconds;
}

int main(void)
{
    bench_run(
        &(benchmark){.title = "SPH (muller): a collapsing column, 1/60 s in about 65 substeps",
                     .warm_up_steps = 1,
                     .timed_steps = 3,
                     .create = create,
                     .step = sph_scene_step,
                     .count = sph_scene_count,
                     .stage_name = ffx_sph_stage_name,
                     .stage_seconds = stage_seconds,
                     .destroy = sph_scene_free});
    return 0;
}
