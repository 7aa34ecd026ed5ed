/* Times the scenes of cloth_benchmarks.h, and gives the strain that came with each time.
 *
 *   cloth [word]   runs the scenes with that word in their name, or all
 *   cloth --list   names them
 *
 * BENCH_THREADS=n replaces the 2 threads. With 1, the times are that thread's CPU time, which other
 * processes hardly disturb. BENCH_FRAMES=n stops each scene early, and FFX_TEST_FRAMES=folder
 * writes every frame there as OBJ. */
#include "scenes/cloth/cloth_benchmarks.h"
#include "scenes/cloth/cloth_measures.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MAX_FRAMES = 256,
    MAX_STAGES = 32,
    FRAMES_PER_CROSSING_TEST = 10
};

/* A cape that stays caught can cost a second a frame, so it is given up after this. */
#define JOLT_BUDGET_MS 12000
/* A cape is calm again once its frames cost at most this many times what they did before. */
#define CALM_FACTOR 2

typedef struct measurement {
    int frames;
    size_t vertices;
    double ms[MAX_FRAMES], total_ms, worst_ms, stage_ms[MAX_STAGES];
    double greatest_strain, total_mean_strain;
    size_t
        crossings; /* The most in a tested frame, of triangles with each other and with the body. */
} measurement;

static int setting(const char *name, int otherwise)
{
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : otherwise;
}

static double now_ms(int threads)
{
    struct timespec now;
    clock_gettime(threads == 1 ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static void observe(const cloth_scene *scene, const char *name, bool last, measurement *result)
{
    plain_mesh all = {0};
    for (size_t i = 0; i < scene->cloth_count; i++)
        plain_append(&all, &scene->rest[i]);
    ffx_vec3 *positions = calloc(all.vertex_count + 1, sizeof *positions), *next = positions;
    for (size_t i = 0; i < scene->cloth_count; next += scene->rest[i++].vertex_count)
        must(ffx_cloth_get_positions(scene->cloths[i], next, scene->rest[i].vertex_count));

    const cloth_strain strain = measure_strain(&all, positions);
    result->vertices = all.vertex_count;
    result->greatest_strain = fmax(result->greatest_strain, strain.greatest);
    result->total_mean_strain += strain.mean;
    dump_frame(name, result->frames, &all, positions);
    if (scene->body_pose)
        dump_frame("body", result->frames, &scene->body, scene->body_pose);
    if (scene->body_pose && (last || result->frames % FRAMES_PER_CROSSING_TEST == 0))
        result->crossings =
            max_z(result->crossings,
                  count_crossings(&all, positions, &all, positions) +
                      count_crossings(&all, positions, &scene->body, scene->body_pose) +
                      count_crossings(&scene->body, scene->body_pose, &all, positions));
    for (size_t s = 0; s < MAX_STAGES && ffx_cloth_stage_name(s); s++) {
        double seconds;
        must(ffx_cloth_get_stage_time(scene->cloths[0], ffx_cloth_stage_name(s), &seconds));
        result->stage_ms[s] += 1e3 * seconds;
    }
    free(positions);
    plain_free(&all);
}

static measurement measure(const cloth_benchmark *benchmark, int threads)
{
    ffx_context_config config;
    must(ffx_context_defaults(&config, sizeof config));
    config.threads = threads;
    ffx_context *context;
    must(ffx_context_create(&config, &context));
    cloth_scene scene = cloth_scene_create(context, benchmark);

    const int frames = min_i(benchmark->frames, setting("BENCH_FRAMES", MAX_FRAMES));
    measurement result = {0};
    for (bool last = false; !last;) {
        cloth_scene_prepare(&scene, result.frames);
        const double start = now_ms(threads);
        cloth_scene_step(&scene, benchmark, result.frames);
        const double ms = result.ms[result.frames++] = now_ms(threads) - start;
        result.total_ms += ms;
        result.worst_ms = fmax(result.worst_ms, ms);
        last = result.frames >= frames || (benchmark->has_jolt && result.total_ms > JOLT_BUDGET_MS);
        observe(&scene, benchmark->name, last, &result);
    }
    if (scene.body_pose)
        printf("# %s: the body has %zu triangles; at most %zu crossings in a tested frame\n",
               benchmark->name, scene.body.face_count, result.crossings);
    cloth_scene_destroy(&scene);
    ffx_context_destroy(context);
    return result;
}

static int compare_doubles(const void *a, const void *b)
{
    const double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Of the CALM_FRAMES / 2 frames before `end`. */
static double median_before(const measurement *result, int end)
{
    double window[CALM_FRAMES / 2];
    memcpy(window, result->ms + end - CALM_FRAMES / 2, sizeof window);
    qsort(window, CALM_FRAMES / 2, sizeof *window, compare_doubles);
    return window[CALM_FRAMES / 4];
}

static void print_recovery(const char *name, const measurement *result)
{
    const double calm = median_before(result, CALM_FRAMES);
    double worst = 0;
    int calm_from = CALM_FRAMES;
    for (int frame = CALM_FRAMES; frame < result->frames; frame++) {
        worst = fmax(worst, result->ms[frame]);
        if (median_before(result, frame + 1) > CALM_FACTOR * calm)
            calm_from = frame + 1;
    }
    printf("# %s: a calm frame costs %.3f ms, the worst %.1f times that, the last %.1f times; ",
           name, calm, worst / calm, median_before(result, result->frames) / calm);
    printf("%s after %.2f s\n", calm_from < result->frames ? "calm" : "NOT calm",
           (calm_from - CALM_FRAMES) * CLOTH_FRAME);
}

static void print_stages(const char *name, const measurement *result)
{
    double total = 0;
    for (size_t s = 0; s < MAX_STAGES; s++)
        total += result->stage_ms[s];
    if (total == 0)
        return;
    printf("# %s: stages", name);
    for (size_t s = 0; s < MAX_STAGES && ffx_cloth_stage_name(s); s++)
        printf("%s %s %.0f%%", s ? "," : "", ffx_cloth_stage_name(s),
               100 * result->stage_ms[s] / total);
    printf("\n");
}

int main(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    if (strcmp(word, "--list") == 0) {
        for (const cloth_benchmark *b = cloth_benchmarks; b->name; b++)
            puts(b->name);
        return 0;
    }
    const int threads = setting("BENCH_THREADS", 2);
    printf("\nCloth, frames of 1/60 s, threads: %d. Strain is of the sides of faces.\n"
           "%-16s %9s %7s %11s %11s %12s %12s\n",
           threads, "scene", "vertices", "frames", "ms a frame", "worst ms", "top strain %",
           "mean strain %");
    int status = EXIT_FAILURE;
    for (const cloth_benchmark *b = cloth_benchmarks; b->name; b++) {
        if (!strstr(b->name, word))
            continue;
        const measurement result = measure(b, threads);
        printf("%-16s %9zu %7d %11.3f %11.3f %12.2f %12.4f   %s\n", b->name, result.vertices,
               result.frames, result.total_ms / result.frames, result.worst_ms,
               100 * result.greatest_strain, 100 * result.total_mean_strain / result.frames,
               b->title);
        if (b->has_jolt && result.frames >= 2 * CALM_FRAMES)
            print_recovery(b->name, &result);
        if (*word)
            print_stages(b->name, &result);
        fflush(stdout);
        status = EXIT_SUCCESS;
    }
    if (status != EXIT_SUCCESS)
        fprintf(stderr, "No scene has \"%s\" in its name. --list names them.\n", word);
    return status;
}
