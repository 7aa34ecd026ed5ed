/* Asks the system for its processors and their features. */
#include "platform/host.h"

#include "platform/process.h"

#include <limits.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <sched.h>
#include <unistd.h>
#endif

int ffx_host_processors(void)
{
#if defined(_WIN32)
    return (int)GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
#else
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
#endif
}

int ffx_host_cpu_quota(void)
{
    /* Microseconds of processor time, and the period that they are for: cgroup v2, or else v1. */
    uint64_t quota = ffx_read_system_number("/sys/fs/cgroup/cpu.max", "", 0);
    uint64_t period = ffx_read_system_number("/sys/fs/cgroup/cpu.max", "", 1);
    if (quota == 0) {
        quota = ffx_read_system_number("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "", 0);
        period = ffx_read_system_number("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "", 0);
    }
    if (quota == 0 || period == 0 || quota / period >= INT_MAX)
        return INT_MAX;
    return (int)((quota + period - 1) / period);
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
