/* One second of 10,000 particles that pour on a 40 x 40 cloth, against the two apart. */
#include "support/bench.h"

#include "scenes/cloth/wet_cloth.h"
#include "scenes/sph/sph_scenes.h"

#include <stdio.h>
#include <stdlib.h>

#define WIDTH 0.72f

typedef struct variant {
    const char *name;
    tank_solver solver;
    bool for_games; /* With the settings that docs/guide/liquid-and-cloth.md recommends. */
    bool ccd, coupled;
} variant;

static variant current;

typedef struct pour {
    liquid_tank tank;
    ffx_cloth *cloth;
} pour;

static void loosen_tolerances(ffx_sph *sph)
{
    ffx_sph_config config;
    must(ffx_sph_get_config(sph, &config, sizeof config));
    config.density_tolerance = config.divergence_tolerance = 0.01f;
    must(ffx_sph_set_config(sph, &config));
}

static void *create(ffx_context *context)
{
    /* Apart, a floor stands where the cloth would sag to. */
    const ffx_box domain = {{0, current.coupled ? 0 : 0.4f, 0}, {WIDTH, 1.2f, WIDTH}};
    ffx_cloth_config fabric;
    must(ffx_cloth_defaults(&fabric, sizeof fabric));
    ffx_coupling_config coupling;
    must(ffx_coupling_defaults(&coupling, sizeof coupling));
    liquid_tank tank = tank_create(tank_setup_of(context, current.solver, 3), domain);
    if (current.for_games) {
        fabric.areal_density = 3;
        fabric.self_collision = 0;
    }
    if (current.for_games && tank.sph)
        loosen_tolerances(tank.sph);
    coupling.method = current.ccd ? FFX_COUPLING_CCD : FFX_COUPLING_SAMPLES;
    scene_fill_box(context, tank.water, v3(0.16f, 0.52f, 0.16f), v3(0.56f, 1.02f, 0.56f));
    ffx_cloth *cloth = sph_sheet_create(context, &fabric, v3(0, 0.5f, 0), WIDTH, 40, true);
    if (current.coupled) {
        must(ffx_coupling_create(context, &coupling, &tank.coupling));
        must(ffx_coupling_add_cloth(tank.coupling, cloth));
    }
    pour *scene = malloc(sizeof *scene);
    *scene = (pour){tank, cloth};
    return scene;
}

static void step(void *scene)
{
    pour *self = scene;
    tank_step(&self->tank, TANK_FRAME);
    if (!current.coupled)
        must(ffx_cloth_step(self->cloth, TANK_FRAME));
}

static size_t count(const void *scene)
{
    return ffx_particles_count(((const pour *)scene)->tank.water);
}

static const char *stage_name(size_t index)
{
    return current.coupled ? ffx_coupling_stage_name(index) : NULL;
}

static double stage_seconds(const void *scene, const char *name)
{
    double seconds;
    must(ffx_coupling_get_stage_time(((const pour *)scene)->tank.coupling, name, &seconds));
    return seconds;
}

static void destroy(void *scene)
{
    pour *self = scene;
    if (current.coupled)
        printf("\n%zu particles are under the cloth",
               sph_scene_count_under(&(sph_scene){.water = self->tank.water}, self->cloth));
    ffx_cloth_destroy(self->cloth);
    tank_destroy(&self->tank);
    free(self);
}

static double nanoseconds(bool coupled)
{
    current.coupled = coupled;
    char title[128];
    snprintf(title, sizeof title, "%s and cloth, %s: frames of 1/60 s", current.name,
             coupled ? "coupled" : "apart");
    const benchmark bench = {.title = title,
                             .timed_steps = 60,
                             .create = create,
                             .step = step,
                             .count = count,
                             .stage_name = stage_name,
                             .stage_seconds = stage_seconds,
                             .destroy = destroy};
    return bench_run_fastest(&bench).nanoseconds;
}

int main(void)
{
    const variant variants[] = {
        {.name = "DFSPH", .solver = TANK_DFSPH},
        {.name = "DFSPH with ccd", .solver = TANK_DFSPH, .ccd = true},
        {.name = "DFSPH for games", .solver = TANK_DFSPH, .for_games = true, .ccd = true},
        {.name = "FLIP for games", .solver = TANK_FLIP, .for_games = true},
    };
    for (size_t k = 0; k < sizeof variants / sizeof *variants; k++) {
        current = variants[k];
        const double coupled = nanoseconds(true), apart = nanoseconds(false);
        if (coupled > 0 && apart > 0)
            printf("coupling adds %.0f%%\n", 100 * (coupled / apart - 1));
    }
    return 0;
}
