/* The only file that uses OpenMP's runtime. */
#include "exec/openmp.h"

#include "platform/host.h"
#include "platform/library.h"

#ifdef _OPENMP

#include <omp.h>

int ffx_openmp_default_threads(void)
{
    return omp_get_max_threads();
}

bool ffx_openmp_may_add_threads(void)
{
    return omp_get_active_level() < omp_get_max_active_levels() || !omp_in_parallel();
}

bool ffx_openmp_run_region(size_t count, void (*member)(void *argument, size_t number),
                           void *argument)
{
#pragma omp parallel num_threads(count)
    member(argument, (size_t)omp_get_thread_num());
    return true;
}

/* A host may unload this library. The runtime must stay, for its threads end in their own time. */
__attribute__((constructor)) static void keep_runtime_loaded(void)
{
    ffx_library_pin((ffx_function)omp_get_max_threads);
}

#else

#include <stdlib.h>

int ffx_openmp_default_threads(void)
{
    const char *asked = getenv("OMP_NUM_THREADS");
    const long threads = asked ? strtol(asked, NULL, 10) : 0;
    return threads > 0 && threads < 1 << 30 ? (int)threads : ffx_host_processors();
}

bool ffx_openmp_may_add_threads(void)
{
    return true;
}

bool ffx_openmp_run_region(size_t count, void (*member)(void *argument, size_t number),
                           void *argument)
{
    (void)count;
    (void)member;
    (void)argument;
    return false;
}

#endif
