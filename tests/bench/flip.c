#include "scenes/flip_tank.h"
#include "support/bench.h"

#include <stdlib.h>

typedef struct timed_tank {
    flip_tank tank;
    double dt;
} timed_tank;

static void *timed(flip_tank tank, double dt)
{
    timed_tank *scene = malloc(sizeof *scene);
    *scene = (timed_tank){tank, dt};
    return scene;
}

static void *reference(ffx_context *context)
{
    return timed(flip_tank_reference(context), 1.0 / 60);
}

static void *dam_break(ffx_context *context)
{
    return timed(flip_tank_dam_break(context, 1.0f / 64, 3, FFX_TRANSFER_FLIP), 1.0 / 120);
}

static void step(void *scene)
{
    timed_tank *self = scene;
    flip_tank_step(self->tank.flip, self->tank.water, self->dt);
}

static size_t count(const void *scene)
{
    return ffx_particles_count(((const timed_tank *)scene)->tank.water);
}

static double stage_seconds(const void *scene, const char *name)
{
    double seconds;
    must(ffx_flip_get_stage_time(((const timed_tank *)scene)->tank.flip, name, &seconds));
    return seconds;
}

static void destroy(void *scene)
{
    flip_tank_destroy(&((timed_tank *)scene)->tank);
    free(scene);
}

static void run(const char *title, void *(*create)(ffx_context *), int steps)
{
    bench_run(&(benchmark){title, 0, steps, create, NULL, step, count, ffx_flip_stage_name,
                           stage_seconds, destroy});
}

int main(void)
{
    run("FLIP 2D reference scene, steps of 1/60 s", reference, 300);
    run("FLIP 3D dam break, steps of 1/120 s", dam_break, 120);
    return 0;
}
