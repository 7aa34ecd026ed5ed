#include "support/bench.h"

#include "core/stages.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct measurement {
    char label[32];
    double step_ms, stage_ms[FFX_MAX_STAGES], mean_count, peak_bytes;
} measurement;

static measurement measure(const benchmark *bench, ffx_simd simd, int threads)
{
    ffx_context_config config;
    must(ffx_context_defaults(&config, sizeof config));
    config.simd = simd;
    config.threads = threads;
    ffx_context *context;
    must(ffx_context_create(&config, &context));

    measurement result = {0};
    void *scene = bench->create(context);
    for (int step = -bench->warm_up_steps; step < bench->timed_steps; step++) {
        if (bench->prepare)
            bench->prepare(scene);
        const double start = ffx_clock();
        bench->step(scene);
        if (step < 0)
            continue;
        result.step_ms += 1e3 * (ffx_clock() - start) / bench->timed_steps;
        result.mean_count += (double)bench->count(scene) / bench->timed_steps;
        for (size_t stage = 0; bench->stage_name(stage); stage++)
            result.stage_ms[stage] +=
                1e3 * bench->stage_seconds(scene, bench->stage_name(stage)) / bench->timed_steps;
    }
    bench->destroy(scene);

    static const char *const path_names[] = {"auto", "baseline", "avx2", "neon"};
    ffx_context_stats stats;
    must(ffx_context_get_stats(context, &stats, sizeof stats));
    snprintf(result.label, sizeof result.label, "%s x%d", path_names[stats.simd], threads);
    result.peak_bytes = (double)stats.memory_peak;
    ffx_context_destroy(context);
    return result;
}

static void print_table(const benchmark *bench, const measurement *runs, size_t count)
{
    const measurement *last = &runs[count - 1];
    printf("\n%s\n%.0f elements, %.0f bytes each, %d steps\n%-20s", bench->title, last->mean_count,
           last->peak_bytes / last->mean_count, bench->timed_steps, "ms; path x threads");
    for (size_t run = 0; run < count; run++)
        printf("%13s", runs[run].label);
    for (size_t stage = 0; bench->stage_name(stage); stage++) {
        printf("\n  %-18s", bench->stage_name(stage));
        for (size_t run = 0; run < count; run++)
            printf("%13.3f", runs[run].stage_ms[stage]);
    }
    printf("\n%-20s", "step");
    for (size_t run = 0; run < count; run++)
        printf("%13.3f", runs[run].step_ms);
    printf("\n");
    fflush(stdout);
}

static bool is_wanted(const benchmark *bench)
{
    const char *title = getenv("BENCH_TITLE");
    return !title || strstr(bench->title, title);
}

bench_cost bench_run_fastest(const benchmark *bench)
{
    if (!is_wanted(bench))
        return (bench_cost){0};
    const char *threads = getenv("BENCH_THREADS");
    const measurement run =
        measure(bench, FFX_SIMD_AUTO, threads ? (int)strtol(threads, NULL, 10) : 2);
    print_table(bench, &run, 1);
    return (bench_cost){1e6 * run.step_ms / run.mean_count, run.peak_bytes / run.mean_count};
}

void bench_run(const benchmark *bench)
{
    if (getenv("BENCH_THREADS")) {
        bench_run_fastest(bench);
    } else if (is_wanted(bench)) {
        measurement runs[4];
        for (int run = 0; run < 4; run++)
            runs[run] = measure(bench, run < 2 ? FFX_SIMD_BASELINE : FFX_SIMD_AUTO, 1 + run % 2);
        print_table(bench, runs, 4);
    }
}
