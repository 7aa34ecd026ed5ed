#include "platform/host.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/single_threaded.h>

/* Reads up to two integers. One that is missing, or is the word "max", reads as 0. */
static void read_integers(const char *path, long long values[2])
{
    char line[64] = "", *rest;
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    values[0] = strtoll(line, &rest, 10);
    values[1] = strtoll(rest, NULL, 10);
}

int ffx_host_threads(void)
{
    long long limit[2]; /* Microseconds of processor time, and the period that they are for. */
    read_integers("/sys/fs/cgroup/cpu.max", limit);
    if (limit[0] <= 0) {
        long long period[2];
        read_integers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", limit);
        read_integers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", period);
        limit[1] = period[0];
    }
    const int threads = omp_get_max_threads();
    if (limit[0] <= 0 || limit[1] <= 0)
        return threads;
    const long long quota = (limit[0] + limit[1] - 1) / limit[1];
    return quota < threads ? (int)quota : threads;
}

ffx_simd ffx_host_simd(void)
{
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? FFX_SIMD_AVX2
                                                                           : FFX_SIMD_BASELINE;
#elif defined(__aarch64__)
    return FFX_SIMD_NEON;
#else
    return FFX_SIMD_BASELINE;
#endif
}

/* Facts about the process, like libgomp's thread pool, whose threads a child does not inherit. */
static atomic_bool forking_with_threads;
static bool forked;

static void before_fork(void)
{
    if (!__libc_single_threaded)
        forking_with_threads = true;
}

static void in_child(void)
{
    forked = forking_with_threads;
}

/* On loading, because the host's own loops may fill the pool before our first call. */
__attribute__((constructor)) static void watch_for_fork(void)
{
    pthread_atfork(before_fork, NULL, in_child);
}

bool ffx_host_is_forked_child(void)
{
    return forked;
}

/* A host may unload us, or a plug-in that holds the archive. The OpenMP runtime must not go too,
 * for its idle workers still run its code. */
__attribute__((constructor)) static void keep_openmp_loaded(void)
{
    Dl_info runtime;
    if (dladdr(__extension__(void *) omp_get_max_threads, &runtime))
        dlopen(runtime.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
