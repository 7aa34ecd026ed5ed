/* A rollback of a million particles, beside a plain copy of as many bytes. */
#include "core/stages.h"
#include "support/bench.h"

#include <stdlib.h>
#include <string.h>

typedef struct rollback {
    ffx_particles *water;
    ffx_checkpoint *checkpoint;
    char *bytes, *copy;
    size_t size;
    double seconds[3];
} rollback;

static const char *const stage_names[] = {"save", "restore", "memcpy", NULL};

static void *create(ffx_context *context)
{
    rollback *scene = calloc(1, sizeof *scene);
    if (!scene)
        abort();
    scene->water = scene_water(context, 0.01f, 3);
    scene_fill_box(context, scene->water, v3_all(0), v3_all(1));
    ffx_flip_config config;
    must(ffx_flip_defaults(&config, sizeof config));
    config.domain = (ffx_box){{0, 0, 0}, {2, 2, 1}};
    ffx_flip *flip;
    must(ffx_flip_create(context, &config, &flip));
    must(ffx_flip_step(flip, scene->water, 0.01)); /* It puts the ids out of order. */
    must(ffx_checkpoint_create(context, &scene->checkpoint));
    must(ffx_checkpoint_add_particles(scene->checkpoint, "water", scene->water));
    must(ffx_checkpoint_add_flip(scene->checkpoint, "flip", flip));
    ffx_flip_destroy(flip);
    must(ffx_checkpoint_get_size(scene->checkpoint, &scene->size));
    scene->bytes = malloc(scene->size);
    scene->copy = malloc(scene->size);
    return scene;
}

static void step(void *opaque)
{
    rollback *scene = opaque;
    double clock[4] = {ffx_clock()};
    must(ffx_checkpoint_save_bytes(scene->checkpoint, scene->bytes, scene->size, NULL));
    clock[1] = ffx_clock();
    must(ffx_checkpoint_restore_bytes(scene->checkpoint, scene->bytes, scene->size));
    clock[2] = ffx_clock();
    memcpy(scene->copy, scene->bytes, scene->size);
    clock[3] = ffx_clock();
    for (int stage = 0; stage < 3; stage++)
        scene->seconds[stage] = clock[stage + 1] - clock[stage];
}

static size_t count(const void *scene)
{
    return ffx_particles_count(((const rollback *)scene)->water);
}

static const char *stage_name(size_t index)
{
    return ffx_stages_name(stage_names, index);
}

static double stage_seconds(const void *scene, const char *name)
{
    size_t stage = 0;
    while (stage < 2 && strcmp(stage_names[stage], name) != 0)
        stage++;
    return ((const rollback *)scene)->seconds[stage];
}

static void destroy(void *opaque)
{
    rollback *scene = opaque;
    ffx_checkpoint_destroy(scene->checkpoint);
    ffx_particles_destroy(scene->water);
    free(scene->bytes);
    free(scene->copy);
    free(scene);
}

int main(void)
{
    bench_run(&(benchmark){
        .title = "Checkpoint: save to memory, restore, and memcpy of the same 32 MB",
        .warm_up_steps = 2,
        .timed_steps = 20,
        .create = create,
        .step = step,
        .count = count,
        .stage_name = stage_name,
        .stage_seconds = stage_seconds,
        .destroy = destroy,
    });
    return 0;
}
