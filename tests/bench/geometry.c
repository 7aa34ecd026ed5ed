/* Times the build of a mesh's distance field, and queries of it. */
#include "core/stages.h"
#include "scenes/geometry_models.h"
#include "support/bench.h"

#include <stdlib.h>
#include <string.h>

enum {
    POINTS = 500000
};

typedef struct scene {
    ffx_context *context;
    ffx_mesh *mesh;
    double build_seconds, query_seconds;
    ffx_vec3 points[POINTS], normals[POINTS];
    float distances[POINTS];
} scene;

static void *create(ffx_context *context)
{
    scene *s = calloc(1, sizeof *s);
    if (!s)
        abort();
    triangle_soup soup = {0};
    soup_add_torus(&soup, 0.7f, 0.3f, 50);
    s->context = context;
    s->mesh = soup_to_mesh(context, &soup);
    ffx_box bounds;
    must(ffx_mesh_get_bounds(s->mesh, &bounds));
    for (size_t i = 0; i < POINTS; i++)
        s->points[i] = random_point(bounds, i);
    return s;
}

static void step(void *data)
{
    scene *s = data;
    const double start = ffx_clock();
    ffx_shape *shape;
    must(ffx_shape_create_mesh(s->context, s->mesh, NULL, &shape));
    s->build_seconds = ffx_clock() - start;
    must(ffx_shape_get_distances(shape, s->points, POINTS, s->distances, s->normals));
    s->query_seconds = ffx_clock() - start - s->build_seconds;
    ffx_shape_destroy(shape);
}

static size_t count(const void *data)
{
    (void)data;
    return POINTS;
}

static const char *stage_name(size_t index)
{
    return index == 0 ? "build" : index == 1 ? "query" : NULL;
}

static double stage_seconds(const void *data, const char *name)
{
    const scene *s = data;
    return strcmp(name, "build") == 0 ? s->build_seconds : s->query_seconds;
}

static void destroy(void *data)
{
    ffx_mesh_destroy(((scene *)data)->mesh);
    free(data);
}

int main(void)
{
    bench_run(&(benchmark){.title = "Mesh shape: build from 10,000 triangles, then query points",
                           .timed_steps = 3,
                           .create = create,
                           .step = step,
                           .count = count,
                           .stage_name = stage_name,
                           .stage_seconds = stage_seconds,
                           .destroy = destroy});
    return 0;
}
