/* Each operator's time on the default threads over its time on one, on idle cores and beside busy
 * processes. The two runs of a scene take turns, so both meet the same load.
 *
 * BENCH_TITLE=word runs only the scenes with that word in their title, BENCH_BUSY=n only that
 * load, and BENCH_SECONDS sets the time for each figure. */
#include "platform/clock.h"
#include "scenes/cloth/cloth_drapes.h"
#include "scenes/cloth/cloth_sheets.h"
#include "scenes/liquid/tank.h"
#include "scenes/sph/sph_scenes.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FRAME (1.0 / 60)
/* Seconds: several time slices, but less than the system takes to move a process. */
#define TURN 0.04

enum {
    MOST_BUSY = 4
};

/* The handles that a scene does without are NULL. */
typedef struct scene {
    liquid_tank tank;
    ffx_cloth *cloth;
    ffx_turbulence *turbulence;
    ffx_mesher *mesher;
    ffx_preview *preview;
} scene;

typedef enum operator_kind {
    FLIP,
    DFSPH,
    WCSPH,
    FLIP_WITH_CLOTH,
    DFSPH_WITH_CLOTH,
    FLAG,
    DRAPE,
    TURBULENCE,
    MESHER,
    PREVIEW
} operator_kind;

static const struct {
    const char *title;
    operator_kind kind;
    int side; /* Particles along the cube of water, or vertices along the cloth. */
} cases[] = {
    {"FLIP, 1,000", FLIP, 10},
    {"FLIP, 8,000", FLIP, 20},
    {"FLIP, 125,000", FLIP, 50},
    {"DFSPH, 1,000", DFSPH, 10},
    {"DFSPH, 4,096", DFSPH, 16},
    {"DFSPH, 27,000", DFSPH, 30},
    {"WCSPH, 1,000", WCSPH, 10},
    {"WCSPH, 4,096", WCSPH, 16},
    {"FLIP on cloth, 1,000", FLIP_WITH_CLOTH, 10},
    {"FLIP on cloth, 27,000", FLIP_WITH_CLOTH, 30},
    {"DFSPH on cloth, 1,000", DFSPH_WITH_CLOTH, 10},
    {"DFSPH on cloth, 8,000", DFSPH_WITH_CLOTH, 20},
    {"Cloth flag, 1,024", FLAG, 32},
    {"Cloth flag, 10,000", FLAG, 100},
    {"Cloth drape, 1,024", DRAPE, 32},
    {"Turbulence, 1,000", TURBULENCE, 10},
    {"Turbulence, 27,000", TURBULENCE, 30},
    {"Mesher, 1,000", MESHER, 10},
    {"Mesher, 64,000", MESHER, 40},
    {"Preview, 1,000", PREVIEW, 10},
    {"Preview, 64,000", PREVIEW, 40},
};

static scene create(ffx_context *context, operator_kind kind, int side)
{
    scene made = {0};
    const ffx_cloth_config fabric = sheet_defaults();
    if (kind == FLAG) {
        made.cloth = sheet_create(context, SHEET_GRID, (uint32_t)side, &fabric);
        sheet_pin_corners(made.cloth, (uint32_t)side, 2);
    } else if (kind == DRAPE) {
        made.cloth = drape_over_sphere(context, (size_t)side, &fabric);
    }
    if (made.cloth)
        return made;
    const tank_solver solver = kind == WCSPH                               ? TANK_WCSPH
                               : kind == DFSPH || kind == DFSPH_WITH_CLOTH ? TANK_DFSPH
                                                                           : TANK_FLIP;
    const bool on_cloth = kind == FLIP_WITH_CLOTH || kind == DFSPH_WITH_CLOTH;
    const float edge = 0.02f * (float)side;
    const ffx_box domain = {v3(0, on_cloth ? -edge : 0, 0), v3(2 * edge, 2 * edge, 2 * edge)};
    made.tank = tank_create(tank_setup_of(context, solver, 3), domain);
    scene_fill_box(context, made.tank.water, v3_all(0.02f), v3_all(0.02f + edge));
    if (on_cloth) {
        made.cloth = sph_sheet_create(context, &fabric, v3_all(0), 2 * edge, (uint32_t)side, true);
        CREATE(coupling, made.tank.coupling, (void)0);
        must(ffx_coupling_add_cloth(made.tank.coupling, made.cloth));
    }
    if (kind >= TURBULENCE)
        tank_run(&made.tank, 0.2);
    if (kind == TURBULENCE)
        CREATE(turbulence, made.turbulence, config.domain = domain);
    if (kind == MESHER)
        CREATE(mesher, made.mesher, config.domain = domain);
    if (kind == PREVIEW)
        CREATE(preview, made.preview, must(ffx_preview_frame_box(&config, domain, v3(-1, -1, -2))));
    return made;
}

static void step(scene *own)
{
    if (own->turbulence) {
        must(ffx_turbulence_step(own->turbulence, own->tank.water, FRAME));
    } else if (own->mesher) {
        ffx_mesh *mesh;
        must(ffx_mesher_build(own->mesher, own->tank.water, NULL, &mesh));
        ffx_mesh_destroy(mesh);
    } else if (own->preview) {
        must(ffx_preview_clear(own->preview));
        must(ffx_preview_draw_particles(own->preview, own->tank.water, NULL));
    } else if (own->tank.water) {
        tank_step(&own->tank, FRAME);
    } else {
        must(ffx_cloth_step(own->cloth, FRAME));
    }
}

static void destroy(scene *own)
{
    ffx_cloth_destroy(own->cloth);
    ffx_turbulence_destroy(own->turbulence);
    ffx_mesher_destroy(own->mesher);
    ffx_preview_destroy(own->preview);
    tank_destroy(&own->tank);
}

typedef struct timing {
    double alone_ms, ratio;
} timing;

static timing measure(operator_kind kind, int side, double duration)
{
    ffx_context *contexts[2];
    scene scenes[2];
    for (int k = 0; k < 2; k++) {
        ffx_context_config config;
        must(ffx_context_defaults(&config, sizeof config));
        config.threads = k == 0 ? 1 : 0;
        must(ffx_context_create(&config, &contexts[k]));
        scenes[k] = create(contexts[k], kind, side);
        step(&scenes[k]);
    }
    double seconds[2] = {0, 0};
    int total_steps = 0;
    for (int round = 0; seconds[0] + seconds[1] < duration; round++) {
        /* The scenes lead in turn, and the leader's time decides how many steps both take. */
        const int leader = round % 2;
        int steps = 0;
        double start = ffx_clock();
        for (; ffx_clock() - start < TURN; steps++)
            step(&scenes[leader]);
        seconds[leader] += ffx_clock() - start;
        start = ffx_clock();
        for (int k = 0; k < steps; k++)
            step(&scenes[1 - leader]);
        seconds[1 - leader] += ffx_clock() - start;
        total_steps += steps;
    }
    for (int k = 0; k < 2; k++) {
        destroy(&scenes[k]);
        ffx_context_destroy(contexts[k]);
    }
    return (timing){1e3 * seconds[0] / total_steps, seconds[1] / seconds[0]};
}

static timing measure_beside(int busy, operator_kind kind, int side, double duration)
{
    const pid_t parent = getpid();
    pid_t children[MOST_BUSY];
    for (int k = 0; k < busy; k++) {
        children[k] = fork();
        if (children[k] < 0)
            exit(EXIT_FAILURE);
        if (children[k] > 0)
            continue;
        while (getppid() == parent)
            for (volatile int spin = 0; spin < 1000000; spin++)
                continue;
        _exit(0);
    }
    const timing found = measure(kind, side, duration);
    for (int k = 0; k < busy; k++) {
        kill(children[k], SIGKILL);
        waitpid(children[k], NULL, 0);
    }
    return found;
}

int main(void)
{
    const char *word = getenv("BENCH_TITLE"), *only_busy = getenv("BENCH_BUSY");
    const char *seconds = getenv("BENCH_SECONDS");
    const double duration = seconds ? strtod(seconds, NULL) : 2;
    printf("\nDefault threads over one thread, beside 0, 1, 2 and 4 busy processes\n");
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        if (word && !strstr(cases[k].title, word))
            continue;
        printf("%-24s", cases[k].title);
        for (int busy = 0; busy <= MOST_BUSY; busy = busy ? 2 * busy : 1) {
            if (only_busy && strtol(only_busy, NULL, 10) != busy)
                continue;
            const timing found = measure_beside(busy, cases[k].kind, cases[k].side, duration);
            if (busy == 0)
                printf("%9.3f ms on one", found.alone_ms);
            printf("%7.2f", found.ratio);
        }
        printf("\n");
        fflush(stdout);
    }
    return 0;
}
