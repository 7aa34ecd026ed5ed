/* Times a scene with 1 and 2 threads on each SIMD path, and prints a table of its stages. */
#ifndef TESTS_SUPPORT_BENCH_H
#define TESTS_SUPPORT_BENCH_H

#include "scenes/scene.h"

typedef struct benchmark {
    const char *title;
    int warm_up_steps, timed_steps;
    void *(*create)(ffx_context *context);
    void (*prepare)(void *scene); /* Runs before each step and is not timed. May be NULL. */
    void (*step)(void *scene);
    size_t (*count)(const void *scene); /* Particles, vertices or points. */
    const char *(*stage_name)(size_t index);
    double (*stage_seconds)(const void *scene, const char *name);
    void (*destroy)(void *scene);
} benchmark;

/* For profiling, BENCH_THREADS=n runs only the fastest path, with n threads, and BENCH_TITLE=word
 * runs only the benchmarks with that word in their title. */
void bench_run(const benchmark *bench);

/* What a run cost for each element. Zeros if BENCH_TITLE left it out. */
typedef struct bench_cost {
    double nanoseconds, bytes; /* Of a step, and at the peak. */
} bench_cost;

/* The same with 2 threads on the fastest path only, for large scenes and for comparisons. */
bench_cost bench_run_fastest(const benchmark *bench);

#endif
