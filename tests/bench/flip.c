/* FLIP's speed on dam breaks, and how it scales with the domain and the spacing. */
#include "scenes/liquid/flip_tank.h"
#include "support/bench.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct timed_tank {
    liquid_tank tank;
    double dt;
} timed_tank;

static void *timed(liquid_tank tank, double dt)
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

static void *fine_dam_break(ffx_context *context)
{
    return timed(flip_tank_dam_break(context, 1.0f / 128, 3, FFX_TRANSFER_FLIP), 1.0 / 240);
}

/* The dam break's tank as six boxes, in the middle of a domain ten times as long each way. */
static void *boxed_dam_break(ffx_context *context)
{
    const ffx_vec3 corner = v3(3, 2, 1), thickness = v3_all(0.25f);
    ffx_flip_config config = flip_tank_config(v3_scale(corner, 5.5f));
    config.domain.lower = v3_scale(corner, -4.5f);
    liquid_tank tank = flip_tank_create(context, &config, 1.0f / 64, 3);
    const ffx_vec3 lower = v3_scale(thickness, -1), upper = v3_add(corner, thickness);
    for (int axis = 0; axis < 3; axis++) {
        const ffx_vec3 across = v3_along(axis, v3_get(upper, axis));
        tank_add_box(&tank, lower, v3_sub(upper, across));
        tank_add_box(&tank, v3_add(lower, across), upper);
    }
    scene_fill_box(context, tank.water, v3_all(0), v3_all(1));
    return timed(tank, 1.0 / 120);
}

static void step(void *scene)
{
    timed_tank *self = scene;
    tank_step(&self->tank, self->dt);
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
    tank_destroy(&((timed_tank *)scene)->tank);
    free(scene);
}

static benchmark scene_of(const char *title, void *(*create)(ffx_context *), int steps)
{
    return (benchmark){title,         0,      steps, create, NULL, step, count, ffx_flip_stage_name,
                       stage_seconds, destroy};
}

static void run(benchmark bench)
{
    bench_run(&bench);
}

static void run_against(bench_cost plain, benchmark bench)
{
    const bench_cost cost = bench_run_fastest(&bench);
    if (plain.bytes > 0 && cost.bytes > 0)
        printf("per particle: %.2f times the plain tank's time, %.2f times its memory\n",
               cost.nanoseconds / plain.nanoseconds, cost.bytes / plain.bytes);
}

int main(void)
{
    run(scene_of("FLIP 2D reference scene, steps of 1/60 s", reference, 300));
    run(scene_of("FLIP 3D dam break, steps of 1/120 s", dam_break, 120));

    const benchmark tank = scene_of("FLIP scaling: the plain tank", dam_break, 120);
    const bench_cost plain = bench_run_fastest(&tank);
    run_against(plain, scene_of("FLIP scaling: six boxes in a domain of 1000 times the volume",
                                boxed_dam_break, 120));
    run_against(plain,
                scene_of("FLIP scaling: half the spacing, steps of 1/240 s", fine_dam_break, 240));
    return 0;
}
