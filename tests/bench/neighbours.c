/* The cell sort and the neighbour search, on a jittered lattice at a radius of two spacings. */
#include "particles/neighbours.h"
#include "core/stages.h"
#include "particles/particles.h"
#include "support/bench.h"

#include <stdlib.h>

static const float SPACING = 0.02f;
static const char *const STAGE_NAMES[] = {"sort", "reorder", "search", NULL};

typedef struct cloud {
    ffx_particles *set;
    ffx_cells cells;
    ffx_neighbours lists;
    ffx_stages stages;
} cloud;

static void *create(ffx_context *context)
{
    cloud *scene = calloc(1, sizeof *scene);
    if (!scene)
        abort();
    ffx_particles *set = scene_water(context, SPACING, 3);
    scene_fill_box(context, set, v3_all(0), v3(1, 0.8f, 1));
    for (size_t i = 0; i < 3 * set->count; i++)
        set->position[i % 3][i / 3] += 0.5f * SPACING * hash_unit(i);
    *scene = (cloud){.set = set};
    return scene;
}

static void step(void *opaque)
{
    cloud *scene = opaque;
    ffx_particles *set = scene->set;
    ffx_context *context = set->handle.context;
    ffx_stages_start(&scene->stages);
    must(ffx_cells_build(context, &scene->cells, set->position, set->count, 2 * SPACING));
    ffx_stages_lap(&scene->stages, 0);
    ffx_particles_reorder(set, scene->cells.sort.order, set->count);
    ffx_stages_lap(&scene->stages, 1);
    const ffx_neighbour_search search = {&scene->cells, set->position, set->position, set->count,
                                         2 * SPACING};
    must(ffx_neighbours_find(context, &scene->lists, &search));
    ffx_stages_lap(&scene->stages, 2);
}

static size_t count(const void *scene)
{
    return ((const cloud *)scene)->set->count;
}

static const char *stage_name(size_t index)
{
    return ffx_stages_name(STAGE_NAMES, index);
}

static double stage_seconds(const void *scene, const char *name)
{
    double seconds;
    must(ffx_stages_get(&((const cloud *)scene)->stages, STAGE_NAMES, name, &seconds));
    return seconds;
}

static void destroy(void *opaque)
{
    cloud *scene = opaque;
    ffx_neighbours_free(&scene->lists);
    ffx_cells_free(&scene->cells);
    ffx_particles_destroy(scene->set);
    free(scene);
}

int main(void)
{
    bench_run(&(benchmark){.title = "Cell sort and neighbour search",
                           .warm_up_steps = 2,
                           .timed_steps = 10,
                           .create = create,
                           .step = step,
                           .count = count,
                           .stage_name = stage_name,
                           .stage_seconds = stage_seconds,
                           .destroy = destroy});
    return 0;
}
