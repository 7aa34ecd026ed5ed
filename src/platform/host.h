/* What the machine and the host process allow. */
#ifndef FFX_PLATFORM_HOST_H
#define FFX_PLATFORM_HOST_H

#include <libfluidfx.h>
#include <stdbool.h>

/* OpenMP's default, which follows OMP_NUM_THREADS and affinity, capped by the cgroup's quota. */
int ffx_host_threads(void);

/* The fastest SIMD path of this build that the processor has. */
ffx_simd ffx_host_simd(void);

/* Whether a process that had ever started a thread forked this one, or one of its ancestors. */
bool ffx_host_is_forked_child(void);

#endif
