/* The cell sort and the neighbour search of 125,000 points that move a little in each step. */
#include "spatial/neighbours.h"
#include "core/stages.h"
#include "particles/particles.h"
#include "support/bench.h"

#include <stdlib.h>

static const float SPACING = 0.02f;
static const char *const STAGE_NAMES[] = {"sort", "reorder", "search", NULL};

typedef struct cloud {
    ffx_particles *set;
    float radius;
    ffx_cells cells;
    ffx_neighbours lists;
    ffx_stages stages;
} cloud;

/* The disorder and the radius are in spacings. */
static cloud *create(ffx_context *context, int dimensions, float disorder, float radius)
{
    cloud *scene = calloc(1, sizeof *scene);
    if (!scene)
        abort();
    *scene = (cloud){.set = scene_water(context, SPACING, dimensions), .radius = radius * SPACING};
    scene_fill_box(context, scene->set, v3_all(0), dimensions == 3 ? v3_all(1) : v3(10, 5, 0));
    for (size_t i = 0; i < dimensions * scene->set->count; i++)
        scene->set->position[i % dimensions][i / dimensions] +=
            disorder * SPACING * (2 * hash_unit(i) - 1);
    return scene;
}

static void *create_liquid(ffx_context *context)
{
    return create(context, 3, 0.4f, 1.95f);
}

static void *create_lattice(ffx_context *context)
{
    return create(context, 3, 0, 1.95f);
}

static void *create_long_reach(ffx_context *context)
{
    return create(context, 3, 0.4f, 2.5f);
}

static void *create_plane(ffx_context *context)
{
    return create(context, 2, 0.4f, 1.95f);
}

/* The points drift, so that about one in seven changes its cell. */
static void prepare(void *opaque)
{
    ffx_particles *set = ((cloud *)opaque)->set;
    for (int axis = 0; axis < set->config.dimensions; axis++)
        for (size_t i = 0; i < set->count; i++)
            set->position[axis][i] += 0.1f * SPACING;
}

static void step(void *opaque)
{
    cloud *scene = opaque;
    ffx_particles *set = scene->set;
    ffx_context *context = set->handle.context;
    ffx_stages_start(&scene->stages);
    must(ffx_cells_build(context, &scene->cells, set->position, set->count, scene->radius));
    ffx_stages_lap(&scene->stages, 0);
    ffx_particles_reorder(set, scene->cells.sort.order, set->count);
    ffx_stages_lap(&scene->stages, 1);
    const ffx_neighbour_search search = {&scene->cells, set->position, set->position, set->count,
                                         scene->radius};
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

static void run(const char *title, void *(*create_scene)(ffx_context *))
{
    bench_run(&(benchmark){.title = title,
                           .warm_up_steps = 2,
                           .timed_steps = 20,
                           .create = create_scene,
                           .prepare = prepare,
                           .step = step,
                           .count = count,
                           .stage_name = stage_name,
                           .stage_seconds = stage_seconds,
                           .destroy = destroy});
}

int main(void)
{
    run("Cell sort and neighbour search: disordered, radius of 1.95 spacings", create_liquid);
    run("Cell sort and neighbour search: lattice", create_lattice);
    run("Cell sort and neighbour search: radius of 2.5 spacings", create_long_reach);
    run("Cell sort and neighbour search: 2D", create_plane);
    return 0;
}
