/* One build of the mesher. */
#include "scenes/surface/surfaces.h"
#include "support/bench.h"

#include <stdlib.h>

#define SPACING 0.01f

typedef struct shot {
    ffx_particles *water;
    ffx_mesher *mesher;
} shot;

/* A million scattered particles: a pool, a sheet above it, and spray. */
static void *create(ffx_context *context)
{
    shot *scene = malloc(sizeof *scene);
    if (!scene)
        abort();
    scene->water = scene_water(context, SPACING, 3);
    liquid_add_lattice(scene->water, v3_all(0), (int[]){200, 49, 100}, 1, 0);
    liquid_add_lattice(scene->water, v3(0.2f, 0.8f, 0), (int[]){150, 1, 100}, 0.5f, 0);
    liquid_add_cloud(scene->water, (ffx_box){{0, 0.5f, 0}, {2, 0.7f, 1}}, 5000, 1);
    scene->mesher = mesher_from(context, mesher_config_in((ffx_box){{0, 0, 0}, {2, 2, 1}}));
    return scene;
}

static void build(void *opaque)
{
    shot *scene = opaque;
    ffx_mesh *mesh;
    must(ffx_mesher_build(scene->mesher, scene->water, NULL, &mesh));
    ffx_mesh_destroy(mesh);
}

static size_t count(const void *scene)
{
    return ffx_particles_count(((const shot *)scene)->water);
}

static double stage_seconds(const void *scene, const char *name)
{
    double seconds;
    must(ffx_mesher_get_stage_time(((const shot *)scene)->mesher, name, &seconds));
    return seconds;
}

static void destroy(void *opaque)
{
    shot *scene = opaque;
    ffx_mesher_destroy(scene->mesher);
    ffx_particles_destroy(scene->water);
    free(scene);
}

int main(void)
{
    bench_run(&(benchmark){
        .title = "Mesher: a pool, a sheet and spray",
        .warm_up_steps = 1,
        .timed_steps = 5,
        .create = create,
        .step = build,
        .count = count,
        .stage_name = ffx_mesher_stage_name,
        .stage_seconds = stage_seconds,
        .destroy = destroy,
    });
    return 0;
}
