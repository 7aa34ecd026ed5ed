/* All that the library asks of OpenMP. Each call has an answer in a build without it too. */
#ifndef FFX_EXEC_OPENMP_H
#define FFX_EXEC_OPENMP_H

#include <stdbool.h>
#include <stddef.h>

/* OpenMP's default: OMP_NUM_THREADS, or else the processors that this thread may run on. */
int ffx_openmp_default_threads(void);

/* False within a parallel region of the host's, unless the host has allowed nesting. */
bool ffx_openmp_may_add_threads(void);

/* Calls `member` on each thread of a parallel region, with numbers from 0, which is the caller, to
 * at most `count` - 1, and waits for all. Returns false in a build without OpenMP. */
bool ffx_openmp_run_region(size_t count, void (*member)(void *argument, size_t number),
                           void *argument);

#endif
